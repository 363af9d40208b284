//! The front end of a model of normal running. It leaves room for faults, which may be far larger
//! than anything in the training data.

use super::{FrontEnd, health, mean_and_deviation, scaling};
use crate::dataset::{Dataset, Windowing};
use crate::fit::quant_params::QuantParams;
use crate::support::ui::Ui;
use credal_nostd::tooling::{FeatureSpec, Meaning, Quantity, Rescale, SAMPLE_SHIFT};

/// The samples span this many times the training data's range.
const HEADROOM: f64 = 64.0;

// A short recording can be steadier than its machine ever is again. So no feature counts as
// steadier than these deviations.
/// A logarithm's least deviation: a quarter of a bit, or 0.75 dB, in Q20.
const LEAST_OF_LOGARITHM: f64 = 0.25 * (1 << 20) as f64;
/// A correlation's least deviation, in Q29.
const LEAST_OF_CORRELATION: f64 = 0.1 * (1 << 29) as f64;
/// The least deviations of a mean and of an extreme, as shares of the channel's range in a window.
const LEAST_OF_MEAN: f64 = 0.04;
const LEAST_OF_EXTREME: f64 = 0.1;

/// A feature's deviation within a state counts as at least this share of that over all states, so that
/// every state lies well within the feature's range.
const LEAST_SHARE: f64 = 0.2;

impl FrontEnd {
    /// Fits the front end to `data`, which is all normal and has at least one window.
    pub fn of_normal_running(
        data: &Dataset,
        windowing: Windowing,
        features: &[FeatureSpec],
        ui: &Ui,
    ) -> Self {
        let (scalings, has_events) = scaling::fit(data, HEADROOM, ui);
        let length = windowing.window;
        let mut front = Self::unfitted(length, scalings, features);
        let windows = front.windows(data, windowing);
        front.health = health::fit(&windows, length);
        health::allow_any_size(&mut front.health);

        let mut ranges = vec![0.0; data.channels.len()];
        for window in &windows {
            for (samples, range) in window.chunks(length).zip(&mut ranges) {
                let ends = samples.iter().max().zip(samples.iter().min());
                let own = ends.map_or(0, |(max, min)| max.abs_diff(*min));
                *range += f64::from(own) / windows.len() as f64;
            }
        }
        let least = |Meaning { channel, quantity }| match quantity {
            Quantity::Value => 0.0,
            Quantity::Mean => LEAST_OF_MEAN * ranges[channel] * length as f64,
            Quantity::Minimum | Quantity::Maximum => {
                LEAST_OF_EXTREME * ranges[channel] * f64::from(1 << SAMPLE_SHIFT)
            }
            Quantity::Correlation(_) => LEAST_OF_CORRELATION,
            Quantity::Variance
            | Quantity::Step
            | Quantity::Band(_)
            | Quantity::Kurtosis
            | Quantity::Crest
            | Quantity::EnvelopeBand(_) => LEAST_OF_LOGARITHM,
        };
        front.fit_scales(&windows, |meaning, values| {
            let [mean, deviation] = mean_and_deviation(values, has_events);
            let deviation =
                deviation_within_states(values, deviation).max(meaning.map_or(0.0, least));
            let factor = (QuantParams::NORMAL_RUNNING.scale * deviation).recip();
            Rescale::new(-mean.round() as i32, factor)
        });
        front
    }
}

/// How far `values` vary from one window to the next but one, which it does not overlap. A machine's
/// states may lie far apart, so that their `overall` deviation would hide a fault.
fn deviation_within_states(values: &[f64], overall: f64) -> f64 {
    let steps = values.windows(3).map(|near| (near[2] - near[0]).abs());
    let mut steps = Vec::from_iter(steps);
    steps.sort_unstable_by(f64::total_cmp);
    // The median distance of two normal values is about their deviation.
    let median = steps.get(steps.len() / 2).copied().unwrap_or(overall);
    median.clamp(LEAST_SHARE * overall, overall)
}
