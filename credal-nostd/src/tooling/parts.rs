//! A model's features and guard, owned, and runnable before there is a file.

use super::layers::{DensePart, Packed, pack, pad};
use crate::decide::{Guard, GuardInput, Whitening};
use crate::fixed::Rescale;
use crate::kernel::{LANES, Tile, Twiddle, padded};
use crate::net::Arena;
use crate::rows::rows;
use crate::signal::{
    self, Checkup, Compute, FeatureKind, Features, Mel, SAMPLE_SHIFT, Spectrum, Window,
    compute_mel, compute_plain, compute_spectral, extract_levels, extract_spectral,
};
use crate::{Error, Scaling, Score};
use alloc::{vec, vec::Vec};
use core::f64::consts::TAU;
use zerocopy::little_endian::{I32, U16};

/// The nearest map x ↦ (x + `bias`) × `factor`, for a factor of at least 0.
pub fn rescale(bias: i32, factor: f64) -> Rescale {
    let (fraction, exponent) = libm::frexp(factor);
    let (multiplier, shift) = match exponent {
        _ if exponent < -31 || fraction < 0.5 => return Rescale::ZERO,
        31.. => (i32::MAX, 30),
        // The cast saturates where the fraction rounds up to 1.
        _ => (libm::round(libm::ldexp(fraction, 31)) as i32, exponent),
    };
    Rescale {
        bias,
        multiplier,
        shift: shift as i8,
    }
}

/// The scaling under which a sample stands for `offset` + sample × `step`.
pub fn scaling(step: f32, offset: f32) -> Scaling {
    Scaling {
        step: step.into(),
        offset: offset.into(),
    }
}

/// What [`Model::sample`](crate::Model::sample) gives with `scaling` and the members' `steps`.
pub fn sample(scaling: &Scaling, steps: &[f32], value: f32) -> Result<i16, Error> {
    signal::sample(
        scaling,
        &Vec::from_iter(steps.iter().map(|&step| step.into())),
        value,
    )
}

fn twiddles(points: usize) -> Vec<Twiddle> {
    let twiddle = |k: usize| {
        let (sin, cos) = libm::sincos(TAU * k as f64 / points as f64);
        [cos, sin].map(|value| (libm::round(value * 32768.0) as i16).into())
    };
    (0..points / 2).map(twiddle).collect()
}

/// An owned [`FeatureKind`].
#[derive(Clone, Debug)]
pub enum FeaturePart {
    /// See [`FeatureKind::Samples`].
    Samples,
    /// See [`FeatureKind::Levels`].
    Levels,
    /// Made by [`FeaturePart::spectral`].
    #[non_exhaustive]
    Spectral {
        twiddles: Vec<Twiddle>,
        band_ends: Vec<U16>,
        correlations: bool,
    },
    /// Made by [`FeaturePart::mel`].
    #[non_exhaustive]
    Mel {
        twiddles: Vec<Twiddle>,
        corners: Vec<U16>,
        frames: u16,
        stride: u16,
    },
}

impl FeaturePart {
    /// Spectral features of windows of `window` samples. Each octave is cut into `per_octave`
    /// bands, as far as it has the bins.
    pub fn spectral(window: usize, per_octave: usize, correlations: bool) -> Self {
        let points = window.next_power_of_two();
        let steps = 1..=per_octave * (points.ilog2() as usize).saturating_sub(1);
        let ends =
            steps.map(|step| libm::round(libm::exp2(step as f64 / per_octave as f64)) as u16);
        let mut band_ends: Vec<U16> = ends.filter(|&end| end > 1).map(U16::new).collect();
        band_ends.dedup();
        Self::Spectral {
            twiddles: twiddles(points),
            band_ends,
            correlations,
        }
    }

    /// So many `bands`, evenly spaced in mels up to half of `hertz`, of frames that start `stride`
    /// apart. `frame` is a power of two, within the window and at least four times the bands.
    pub fn mel(window: usize, [frame, stride, bands]: [usize; 3], hertz: f64) -> Self {
        // The mel scale is the logarithm of 700 Hz more than the frequency.
        let knee = 700.0 * frame as f64 / hertz;
        let (lowest, highest) = (1.0 + knee, (frame / 2) as f64 + knee);
        let mut last = 1;
        let corners = (1..=bands + 1).map(|corner| {
            let share = corner as f64 / (bands + 1) as f64;
            let bin = libm::round(lowest * libm::pow(highest / lowest, share) - knee);
            last = (bin as u16).max(last + 1);
            U16::new(last)
        });
        Self::Mel {
            twiddles: twiddles(frame),
            corners: corners.collect(),
            frames: ((window - frame) / stride + 1) as u16,
            stride: stride as u16,
        }
    }

    /// The scales that it needs. They repeat for each sample, or each frame of mel bands.
    pub fn scales(&self, channels: usize, window: usize) -> usize {
        match self.kind() {
            FeatureKind::Samples => channels,
            FeatureKind::Mel(mel) => channels * mel.bands(),
            kind => kind.count(channels, window),
        }
    }

    /// The features of `window` before their scales.
    pub fn unscaled(&self, window: Window<'_>) -> Vec<i32> {
        let (kind, channels) = (self.kind(), window.channels().count());
        if let Self::Samples = self {
            let at = |time| {
                window
                    .channels()
                    .filter_map(move |channel| channel.get(time))
            };
            let samples = (0..window.length).flat_map(at);
            return samples.map(|&x| i32::from(x) << SAMPLE_SHIFT).collect();
        }
        let mut work = vec![0; kind.work(channels, window.length)];
        let checkup = &mut Checkup::new(&[]);
        match kind {
            FeatureKind::Mel(mel) => {
                let mut frames = Vec::new();
                mel.each_frame(window, &mut work, |powers| {
                    frames.extend(powers);
                    Some(())
                });
                return frames;
            }
            FeatureKind::Spectral { .. } => extract_spectral(&kind, window, checkup, &mut work),
            _ => extract_levels(window, checkup, &mut work),
        };
        work.truncate(kind.count(channels, window.length));
        work
    }

    /// The device's features of `window`.
    pub fn scaled(&self, window: Window<'_>, scales: &[Rescale]) -> Vec<i8> {
        let (kind, channels) = (self.kind(), window.channels().count());
        let features = Features {
            kind,
            compute: self.compute(),
            scales: &pack(scales),
        };
        let count = kind.count(channels, window.length);
        let mut work = vec![0; kind.work(channels, window.length)];
        let mut output = vec![0; padded(count)];
        (features.compute)(
            &features,
            window,
            &mut Checkup::new(&[]),
            &mut work,
            &mut output,
        );
        output.truncate(count);
        output
    }

    fn compute(&self) -> Compute {
        match self {
            Self::Spectral { .. } => compute_spectral,
            Self::Mel { .. } => compute_mel,
            Self::Samples | Self::Levels => compute_plain,
        }
    }

    /// The device's view.
    pub fn kind(&self) -> FeatureKind<'_> {
        match self {
            Self::Samples => FeatureKind::Samples,
            Self::Levels => FeatureKind::Levels,
            Self::Spectral {
                twiddles,
                band_ends,
                correlations,
            } => FeatureKind::Spectral {
                spectrum: Spectrum {
                    twiddles,
                    band_ends,
                },
                correlations: *correlations,
            },
            &Self::Mel {
                ref twiddles,
                corners: ref band_ends,
                frames,
                stride,
            } => FeatureKind::Mel(Mel {
                spectrum: Spectrum {
                    twiddles,
                    band_ends,
                },
                frames,
                stride,
            }),
        }
    }
}

/// A novelty guard.
#[derive(Clone, Debug)]
pub struct GuardPart {
    pub(super) input: GuardInput,
    pub(super) whitening: DensePart,
    /// The whitening's tiles, without those above the diagonal.
    pub(super) triangle: Vec<Tile>,
    pub(super) centres: Packed,
    pub(super) lengths: Vec<I32>,
    pub(super) unit: u32,
}

impl GuardPart {
    /// A guard whose novelty is `unit`, below 1, times the squared distance to the nearest centre.
    /// `whitening` is square, and zero above its diagonal.
    pub fn new(input: GuardInput, whitening: DensePart, centres: &[Vec<i8>], unit: f64) -> Self {
        let length = |centre: &Vec<i8>| centre.iter().map(|&x| i32::from(x).pow(2)).sum::<i32>();
        let strips = rows(
            &whitening.weights.tiles,
            whitening.weights.columns.div_ceil(LANES),
        );
        let triangle = strips
            .zip(1..)
            .flat_map(|(strip, kept)| strip.iter().take(kept));
        Self {
            input,
            triangle: triangle.copied().collect(),
            whitening,
            centres: Packed::new(centres),
            lengths: centres.iter().map(|centre| length(centre).into()).collect(),
            unit: libm::round(libm::ldexp(unit, 32)) as u32,
        }
    }

    /// The device's novelty score of `input`, which is what the guard looks at.
    pub fn novelty(&self, input: &[i8]) -> Score {
        let novelty = self.guard().and_then(|guard| {
            guard.novelty(&mut Arena::new(&pad(input), &mut vec![0; guard.words(0)]))
        });
        novelty.unwrap_or(Score::INFINITY)
    }

    fn guard(&self) -> Option<Guard<'_>> {
        Some(Guard {
            input: self.input,
            whitening: Whitening {
                width: self.whitening.weights.columns,
                tiles: &self.triangle,
                requantiser: self.whitening.dense()?.requantiser,
            },
            centres: self.centres.matrix()?,
            lengths: &self.lengths,
            unit: self.unit,
        })
    }
}
