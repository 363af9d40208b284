//! A model's features and guard, owned, and runnable before there is a file.

use super::layers::{DensePart, Packed, pack, pad};
use crate::decide::{Guard, GuardInput, Whitening};
use crate::fixed::Rescale;
use crate::kernel::{LANES, Tile, Twiddle, padded};
use crate::net::Arena;
use crate::rows::rows;
use crate::signal::{
    Checkup, Extract, FeatureKind, Features, SAMPLE_SHIFT, Spectrum, Window, extract_levels,
    extract_spectral,
};
use crate::{Scaling, Score};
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
}

impl FeaturePart {
    /// Spectral features of windows of `window` samples. Each octave is cut into `per_octave`
    /// bands, as far as it has the bins.
    pub fn spectral(window: usize, per_octave: usize, correlations: bool) -> Self {
        let points = window.next_power_of_two();
        let twiddle = |k: usize| {
            let (sin, cos) = libm::sincos(TAU * k as f64 / points as f64);
            [cos, sin].map(|value| (libm::round(value * 32768.0) as i16).into())
        };
        let steps = 1..=per_octave * (points.ilog2() as usize).saturating_sub(1);
        let ends =
            steps.map(|step| libm::round(libm::exp2(step as f64 / per_octave as f64)) as u16);
        let mut band_ends: Vec<U16> = ends.filter(|&end| end > 1).map(U16::new).collect();
        band_ends.dedup();
        Self::Spectral {
            twiddles: (0..points / 2).map(twiddle).collect(),
            band_ends,
            correlations,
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
        self.extract()(&kind, window, &mut Checkup::new(&[]), &mut work);
        work.truncate(kind.count(channels, window.length));
        work
    }

    /// The device's features of `window`.
    pub fn scaled(&self, window: Window<'_>, scales: &[Rescale]) -> Vec<i8> {
        let (kind, channels) = (self.kind(), window.channels().count());
        let features = Features {
            kind,
            extract: self.extract(),
            scales: &pack(scales),
        };
        let count = kind.count(channels, window.length);
        let mut work = vec![0; kind.work(channels, window.length)];
        let mut output = vec![0; padded(count)];
        features.compute(window, &mut Checkup::new(&[]), &mut work, &mut output);
        output.truncate(count);
        output
    }

    fn extract(&self) -> Extract {
        match self {
            Self::Spectral { .. } => extract_spectral,
            Self::Samples | Self::Levels => extract_levels,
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
