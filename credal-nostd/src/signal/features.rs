//! The members' input: features of a window, scaled to int8.

use super::moments::{Levels, Moments};
use super::{Spectrum, Window};
use crate::fixed::{Rescale, log2};

/// The most channels whose correlations can be features.
pub const MAX_CORRELATED: usize = 16;
/// Samples gain fractional bits, so that a feature's centre can lie between two counts.
pub const SAMPLE_SHIFT: u32 = 8;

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
                channels * (5 + spectrum.band_ends.len()) + usize::from(*correlations) * pairs
            }
        }
    }

    /// The places that [`extract`](Self::extract) needs to work in.
    pub fn work_len(&self) -> usize {
        match self {
            Self::Spectral { spectrum, .. } => spectrum.twiddles.len(),
            Self::Samples | Self::Levels => 0,
        }
    }

    /// Gives `emit` each feature in turn, not yet scaled.
    pub fn extract(&self, window: Window<'_>, work: &mut [[i16; 2]], emit: &mut dyn FnMut(i32)) {
        if let Self::Samples = self {
            for time in 0..window.length {
                for &sample in window.channels().filter_map(|channel| channel.get(time)) {
                    emit(i32::from(sample) << SAMPLE_SHIFT);
                }
            }
            return;
        }
        let mut correlated = heapless::Vec::<Moments<'_>, MAX_CORRELATED>::new();
        for samples in window.channels() {
            let Levels {
                sum,
                min,
                max,
                steps,
            } = Levels::of(samples);
            emit(sum);
            emit(min << SAMPLE_SHIFT);
            emit(max << SAMPLE_SHIFT);
            if let Self::Spectral {
                spectrum,
                correlations,
            } = self
            {
                let moments = Moments::new(samples, sum);
                emit(moments.log_variance as i32);
                // A quarter of a count at each step keeps a flat channel in range.
                emit(log2(u64::from(steps) + samples.len() as u64 / 4) as i32);
                let mean = sum.checked_div(samples.len() as i32).unwrap_or(0);
                let peak = max.abs_diff(mean).max(min.abs_diff(mean));
                spectrum.log_powers(samples, mean, peak, work, emit);
                if *correlations {
                    // A valid model correlates no more channels than fit.
                    let _ = correlated.push(moments);
                }
            }
        }
        let mut later = correlated.iter();
        while let Some(first) = later.next() {
            for second in later.clone() {
                emit(first.correlation(second));
            }
        }
    }
}

/// Features with their scales.
#[derive(Clone, Copy)]
pub struct Features<'a> {
    /// Which features.
    pub kind: FeatureKind<'a>,
    /// One for each feature; for [`FeatureKind::Samples`], one for each channel.
    pub scales: &'a [Rescale],
}

impl Features<'_> {
    /// Fills `output` with the window's features.
    pub fn compute(&self, window: Window<'_>, work: &mut [[i16; 2]], output: &mut [i8]) {
        let mut places = output.iter_mut().zip(self.scales.iter().cycle());
        self.kind.extract(window, work, &mut |feature| {
            if let Some((place, scale)) = places.next() {
                *place = scale.apply(feature).clamp(-127, 127) as i8;
            }
        });
    }
}
