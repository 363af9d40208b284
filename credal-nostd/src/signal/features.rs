//! The members' input: features of a window, scaled to int8.

use super::moments::Moments;
use super::{Checkup, Mel, Spectrum, Window};
use crate::fixed::log2;
use crate::kernel::{self, LANES, Levels, OutputRange, Scales, padded};
use crate::rows::{rows, rows_mut};
use zerocopy::little_endian::I16;
use zerocopy::transmute_mut;

/// The most channels whose correlations can be features.
pub const MAX_CORRELATED: usize = 16;
/// Samples gain fractional bits, so that a feature's centre can lie between two counts.
pub const SAMPLE_SHIFT: u32 = 8;
/// A channel's features before its band powers.
const STATISTICS: usize = 5;
const RANGE: OutputRange = OutputRange {
    zero_point: I16::ZERO,
    min: I16::new(-127),
    max: I16::new(127),
};

/// Which features are taken.
#[derive(Clone, Copy)]
pub enum FeatureKind<'a> {
    /// The samples themselves, in the order that they came.
    Samples,
    /// Each channel's mean, minimum and maximum.
    Levels,
    /// Each channel's levels, log variance, log mean step and log band powers.
    Spectral {
        /// The bands.
        spectrum: Spectrum<'a>,
        /// Whether the correlation of each pair of channels follows.
        correlations: bool,
    },
    /// For each short frame in turn, each channel's log-mel bands.
    Mel(Mel<'a>),
}

impl FeatureKind<'_> {
    /// The number of features.
    pub fn count(&self, channels: usize, length: usize) -> usize {
        match self {
            Self::Samples => channels * length,
            Self::Levels => channels * 3,
            Self::Spectral {
                spectrum,
                correlations,
            } => {
                let pairs = channels * channels.saturating_sub(1) / 2;
                channels * (STATISTICS + spectrum.band_ends.len())
                    + usize::from(*correlations) * pairs
            }
            Self::Mel(mel) => usize::from(mel.frames) * channels * mel.bands(),
        }
    }

    /// The words that computing them works in.
    pub fn work(&self, channels: usize, length: usize) -> usize {
        match self {
            Self::Samples => 0,
            Self::Levels => padded(self.count(channels, length)),
            Self::Spectral { spectrum, .. } => {
                padded(self.count(channels, length)) + spectrum.twiddles.len()
            }
            Self::Mel(mel) => channels * mel.bands() + mel.frame(),
        }
    }
}

/// Puts a window's levels, not yet scaled, at the front of `work`.
pub fn extract_levels(
    window: Window<'_>,
    checkup: &mut Checkup<'_>,
    work: &mut [i32],
) -> Option<()> {
    for (samples, places) in window.channels().zip(work.as_chunks_mut().0) {
        *places = of_levels(checkup.measure(samples));
    }
    Some(())
}

/// The same for spectral features.
pub fn extract_spectral(
    kind: &FeatureKind<'_>,
    window: Window<'_>,
    checkup: &mut Checkup<'_>,
    work: &mut [i32],
) -> Option<()> {
    let FeatureKind::Spectral {
        spectrum,
        correlations,
    } = kind
    else {
        return None;
    };
    let fft_at = work.len().checked_sub(spectrum.twiddles.len())?;
    let (features, fft) = work.split_at_mut_checked(fft_at)?;
    let (each, mut used) = (STATISTICS + spectrum.band_ends.len(), 0);
    for (samples, places) in window.channels().zip(rows_mut(features, each)) {
        let (levels, (statistics, powers)) =
            (checkup.measure(samples), places.split_first_chunk_mut()?);
        let [sum, min, max] = of_levels(levels);
        let log_variance = Moments::new(samples, sum).log_variance;
        // A quarter of a count at each step keeps a flat channel in range.
        let log_steps = log2((levels.steps + samples.len() as u32 / 4).into());
        *statistics = [sum, min, max, log_variance as i32, log_steps as i32];
        spectrum.log_powers(samples, levels, transmute_mut!(&mut *fft), powers)?;
        used += each;
    }
    if *correlations {
        let (own, pairs) = features.split_at_mut_checked(used)?;
        correlate(window, rows(own, each), pairs)?;
    }
    Some(())
}

fn of_levels(Levels { sum, min, max, .. }: Levels) -> [i32; 3] {
    [sum, min << SAMPLE_SHIFT, max << SAMPLE_SHIFT]
}

/// Each pair's correlation, given each channel's `own` features.
#[inline]
fn correlate<'a>(
    window: Window<'a>,
    own: impl Iterator<Item = &'a [i32]> + Clone,
    correlations: &mut [i32],
) -> Option<()> {
    let mut later = window.channels().zip(own).map_while(|(samples, own)| {
        let &[sum, _, _, log_variance] = own.first_chunk()?;
        let log_variance = log_variance as u32;
        Some(Moments {
            samples,
            sum,
            log_variance,
        })
    });
    let mut places = correlations.iter_mut();
    while let Some(first) = later.next() {
        for second in later.clone() {
            *places.next()? = first.correlation(&second);
        }
    }
    Some(())
}

/// Features with their scales.
#[derive(Clone, Copy)]
pub struct Features<'a> {
    pub kind: FeatureKind<'a>,
    /// That of their kind.
    pub compute: Compute,
    /// One for each feature; for the samples or mel bands, those of one sample or frame.
    pub scales: &'a [Scales],
}

/// Fills the last argument, which is padded, with a window's features, and shows the checkup each
/// channel. The words to work in are exactly as many as [`FeatureKind::work`] says.
pub type Compute =
    fn(&Features<'_>, Window<'_>, &mut Checkup<'_>, &mut [i32], &mut [i8]) -> Option<()>;

/// The [`Compute`] for samples and for levels.
pub fn compute_plain(
    features: &Features<'_>,
    window: Window<'_>,
    checkup: &mut Checkup<'_>,
    work: &mut [i32],
    output: &mut [i8],
) -> Option<()> {
    if let FeatureKind::Samples = features.kind {
        return features.scale_samples(window, checkup, output);
    }
    extract_levels(window, checkup, work).map(|()| features.scale(work, output))
}

/// The [`Compute`] for spectral features.
pub fn compute_spectral(
    features: &Features<'_>,
    window: Window<'_>,
    checkup: &mut Checkup<'_>,
    work: &mut [i32],
    output: &mut [i8],
) -> Option<()> {
    extract_spectral(&features.kind, window, checkup, work).map(|()| features.scale(work, output))
}

/// The [`Compute`] for mel bands.
pub fn compute_mel(
    features: &Features<'_>,
    window: Window<'_>,
    checkup: &mut Checkup<'_>,
    work: &mut [i32],
    output: &mut [i8],
) -> Option<()> {
    let FeatureKind::Mel(mel) = features.kind else {
        return None;
    };
    for samples in window.channels() {
        checkup.measure(samples);
    }
    let mut frames = rows_mut(output, window.channels().count() * mel.bands());
    mel.each_frame(window, work, |powers| {
        frames.next().map(|frame| features.scale(powers, frame))
    })
}

impl Features<'_> {
    #[inline(always)]
    fn scale(&self, values: &[i32], output: &mut [i8]) {
        kernel::requantise(
            values.as_chunks().0,
            self.scales,
            &RANGE,
            output.as_chunks_mut().0,
        );
    }

    fn scale_samples(
        &self,
        window: Window<'_>,
        checkup: &mut Checkup<'_>,
        output: &mut [i8],
    ) -> Option<()> {
        let ([_, min, max], channels) = (RANGE.get(), window.channels().count());
        for (channel, samples) in window.channels().enumerate() {
            checkup.measure(samples);
            let scale = self
                .scales
                .get(channel / LANES)?
                .lanes()
                .nth(channel % LANES)?;
            let mut at = channel;
            for &sample in samples {
                let feature = scale.apply(i32::from(sample) << SAMPLE_SHIFT);
                *output.get_mut(at)? = feature.max(min).min(max) as i8;
                at += channels;
            }
        }
        Some(())
    }
}
