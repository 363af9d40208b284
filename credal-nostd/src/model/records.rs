//! Reading and checking the records around the members.

use super::format::{self, limits};
use super::layers::matrix;
use super::reader::{Reader, size};
use crate::decide::{Guard, GuardInput, Whitening};
use crate::kernel::{LANES, Scales};
use crate::net::Requantiser;
use crate::signal::{
    Compute, FeatureKind, Features, HealthLimits, MAX_CORRELATED, Mel, Scaling, Spectrum,
    compute_mel, compute_plain, compute_spectral,
};
use crate::{Limit, LogitScale, Policy, Score, StrictLimits};
use core::iter;
use zerocopy::little_endian::{F32, U16, U32};

/// The sensor's side of a model.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub window: usize,
    pub hop: usize,
    pub rate_hz: f32,
    pub rate_guessed: bool,
    pub scalings: &'a [Scaling],
    pub health: &'a [HealthLimits],
    /// The steps of imported members' inputs, if they differ.
    pub steps: &'a [F32],
}

pub fn input<'a>(reader: &mut Reader<'a>) -> Option<Input<'a>> {
    let header: &format::InputHeader = reader.value()?;
    let channels = size(header.channels, limits::CHANNELS)?;
    let input = Input {
        window: size(header.window, limits::WINDOW)?,
        hop: size(header.hop, limits::HOP)?,
        rate_hz: header.rate_hz.get(),
        rate_guessed: header.rate_guessed != 0,
        scalings: reader.slice(channels)?,
        health: reader.slice(channels)?,
        steps: reader.slice((reader.0.len() / size_of::<F32>()).min(limits::MEMBERS))?,
    };
    let valid = channels * input.window <= limits::WINDOW_VALUES
        && header.rate_guessed == u32::from(input.rate_guessed)
        && input.rate_hz.to_bits() < f32::INFINITY.to_bits()
        && input.scalings.iter().all(Scaling::is_valid)
        && input.health.iter().all(HealthLimits::is_valid);
    valid.then_some(input)
}

/// The height and the width.
pub fn image(reader: &mut Reader<'_>, input: &Input<'_>) -> Option<(usize, usize)> {
    let record: &format::ImageRecord = reader.value()?;
    let (height, width) = (
        size(record.height, limits::WINDOW)?,
        size(record.width, limits::WINDOW)?,
    );
    (height * width == input.window && input.hop == input.window).then_some((height, width))
}

/// The labels, the channels' names, and the names of the label and group columns.
#[derive(Clone, Copy)]
pub struct Names<'a> {
    pub classes: usize,
    texts: Reader<'a>,
}

impl<'a> Names<'a> {
    /// Checked here rather than when parsing, so that only firmware that prints names links the
    /// check. Text that is not UTF-8 reads as U+FFFD.
    pub fn texts(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let mut texts = self.texts;
        iter::from_fn(move || Some(str::from_utf8(texts.text()?).unwrap_or("\u{FFFD}")))
    }
}

pub fn names<'a>(reader: &mut Reader<'a>, channels: usize) -> Option<Names<'a>> {
    let header: &format::NamesHeader = reader.value()?;
    let names = Names {
        classes: size(header.classes, limits::CLASSES)?,
        texts: *reader,
    };
    for _ in 0..names.classes + channels + 2 {
        reader.text()?;
    }
    Some(names)
}

pub fn plain<'a>(reader: &mut Reader<'a>, input: &Input<'_>) -> Option<Features<'a>> {
    let (header, channels) = (
        reader.value::<format::FeaturesHeader>()?,
        input.scalings.len(),
    );
    let (kind, count) = match (header.kind.get(), header.reserved.get()) {
        (format::FEATURE_SAMPLES, 0) => (FeatureKind::Samples, channels),
        (format::FEATURE_LEVELS, 0) => {
            (FeatureKind::Levels, FeatureKind::Levels.count(channels, 1))
        }
        _ => return None,
    };
    features(reader, kind, compute_plain, count)
}

pub fn spectral<'a>(reader: &mut Reader<'a>, input: &Input<'_>) -> Option<Features<'a>> {
    let (header, channels) = (
        reader.value::<format::SpectrumHeader>()?,
        input.scalings.len(),
    );
    let kind = FeatureKind::Spectral {
        spectrum: spectrum(reader, input.window, header.bands.get().into())?,
        correlations: match (header.correlations.get(), channels) {
            (0, _) => false,
            (1, ..=MAX_CORRELATED) => true,
            _ => return None,
        },
    };
    features(
        reader,
        kind,
        compute_spectral,
        kind.count(channels, input.window),
    )
}

pub fn mel<'a>(reader: &mut Reader<'a>, input: &Input<'_>) -> Option<Features<'a>> {
    let header: &format::MelHeader = reader.value()?;
    let (frame, bands) = (
        size(header.frame, Mel::LONGEST_FRAME)?,
        size(header.bands, Mel::LONGEST_FRAME)?,
    );
    let mel = Mel {
        spectrum: spectrum(reader, frame, bands + 1)?,
        frames: header.frames.get(),
        stride: header.stride.get(),
    };
    let width = bands * input.scalings.len();
    let last = usize::from(mel.frames).checked_sub(1)? * usize::from(mel.stride);
    let valid = frame.is_power_of_two()
        && bands.is_multiple_of(LANES)
        && last + frame <= input.window
        && width.saturating_mul(mel.frames.into()) <= limits::ACTIVATIONS;
    features(reader, FeatureKind::Mel(mel), compute_mel, width).filter(|_| valid)
}

/// With the `count` scales that end the record.
#[inline]
fn features<'a>(
    reader: &mut Reader<'a>,
    kind: FeatureKind<'a>,
    compute: Compute,
    count: usize,
) -> Option<Features<'a>> {
    let scales: &[Scales] = reader.slice(count.div_ceil(LANES))?;
    scales.iter().all(Scales::is_valid).then_some(Features {
        kind,
        compute,
        scales,
    })
}

fn spectrum<'a>(reader: &mut Reader<'a>, window: usize, bands: usize) -> Option<Spectrum<'a>> {
    let spectrum = Spectrum {
        twiddles: reader.slice(window.next_power_of_two() / 2)?,
        band_ends: reader.slice(bands)?,
    };
    spectrum.is_valid().then_some(spectrum)
}

/// What stands in for members that an outside runtime has.
#[derive(Clone, Copy)]
pub struct Outside {
    pub members: usize,
    /// The values that the guard needs of the first member's last hidden layer.
    pub hidden: usize,
    pub logit_scale: LogitScale,
}

pub fn outside(reader: &mut Reader<'_>) -> Option<Outside> {
    let record: &format::OutsideRecord = reader.value()?;
    Some(Outside {
        members: size(record.members, limits::MEMBERS)?,
        hidden: Some(record.hidden.get() as usize).filter(|&hidden| hidden <= limits::WIDTH)?,
        logit_scale: LogitScale::from_bits(record.logit_scale.get())?,
    })
}

/// `features` and `hidden` are the widths of the two inputs that a guard may take.
pub fn guard<'a>(reader: &mut Reader<'a>, features: usize, hidden: usize) -> Option<Guard<'a>> {
    let header: &format::GuardHeader = reader.value()?;
    let (input, width) = match (
        header.input.get(),
        i8::try_from(header.zero_point.get()).ok()?,
    ) {
        (format::GUARD_ON_FEATURES, 0) => (GuardInput::Features, features),
        (format::GUARD_ON_HIDDEN, 0) => (GuardInput::Hidden, hidden),
        (format::GUARD_ON_DIRECTION, zero_point) => (GuardInput::Direction(zero_point), hidden),
        _ => return None,
    };
    let width = size(u32::try_from(width).ok()?, limits::WIDTH)?;
    let whitening = Whitening {
        width,
        tiles: reader.slice(Whitening::tile_count(width))?,
        requantiser: Requantiser {
            scales: reader.slice(width.div_ceil(LANES))?,
            range: &header.range,
        },
    };
    let count = size(header.centres, limits::WIDTH)?;
    let guard = Guard {
        input,
        whitening,
        centres: matrix(reader, count, width)?,
        lengths: reader.slice(count)?,
        unit: header.unit.get(),
    };
    (header.reserved == 0 && whitening.is_valid() && guard.centres.is_valid()).then_some(guard)
}

pub fn policy(reader: &mut Reader<'_>) -> Option<Policy> {
    let record: &format::PolicyRecord = reader.value()?;
    let limit = |loss: U16, max: U32| {
        Some(Limit {
            loss: *format::LOSSES.get(usize::from(loss.get()))?,
            max: Score::from_bits(max.get()),
        })
    };
    let policy = Policy::new(
        limit(record.epistemic_loss, record.epistemic)?,
        limit(record.aleatoric_loss, record.aleatoric)?,
    );
    Some(policy.with_novelty(Score::from_bits(record.novelty.get())))
}

pub fn strict_limits(reader: &mut Reader<'_>) -> Option<StrictLimits> {
    let record: &format::StrictRecord = reader.value()?;
    Some(StrictLimits {
        novelty: Score::from_bits(record.novelty.get()),
        epistemic: Score::from_bits(record.epistemic.get()),
        aleatoric: Score::from_bits(record.aleatoric.get()),
    })
}
