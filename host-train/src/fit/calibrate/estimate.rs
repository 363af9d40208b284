//! The *estimated* bound on the error among accepted inputs, by Gaffke's test.
//!
//! A policy meets the error E if the groups' mean of (wrong − E × accepted) is at most 0. The test
//! gives the groups random exponential weights, and adds one group that is wholly wrong, since a few
//! groups that all did well say little about the next. It is an estimate for two reasons: the added
//! group is only as large as that of a typical accepted input, and the weighted sums are taken as
//! gamma variables.
//! Where each input is its own group, it is the exact binomial test.

use super::Evidence;
use statrs::function::beta::checked_beta_reg;

/// Neighbouring thresholds accept nearly the same inputs, and a search over all of them is about as
/// lucky as one over this many independent ones.
const INDEPENDENT_THRESHOLDS: f64 = 20.0;

/// The p-value of the hypothesis that more than `max_error` of the accepted inputs are wrong.
pub(super) fn p_value(evidence: &Evidence, max_error: f64) -> f64 {
    if evidence.wrong() >= max_error * evidence.accepted() {
        return 1.0;
    }
    let mut above = WeightedSum::default();
    let mut below = WeightedSum::default();
    for &(tally, groups) in &evidence.0 {
        let excess = tally.wrong as f64 - max_error * tally.accepted as f64;
        let side = if excess > 0.0 { &mut above } else { &mut below };
        side.add(excess.abs(), groups);
    }
    let typical_size = evidence.sum(|tally| (tally.accepted as f64).powi(2)) / evidence.accepted();
    above.add((1.0 - max_error) * typical_size, 1.0);
    // The chance that one gamma variable exceeds another.
    let ratio = above.scale() / (above.scale() + below.scale());
    checked_beta_reg(below.shape(), above.shape(), ratio).unwrap_or(1.0)
}

/// The one-sided upper bound on the error among accepted inputs, for a policy that was chosen
/// without them.
pub fn upper_bound(evidence: &Evidence, confidence: f64) -> f64 {
    let halve = |(low, high): (f64, f64), _| match low.midpoint(high) {
        middle if p_value(evidence, middle) > 1.0 - confidence => (middle, high),
        middle => (low, middle),
    };
    (0..30).fold((0.0, 1.0), halve).1
}

/// The [`upper_bound`] for a policy that the errors in `evidence` helped to choose. The choice
/// favours lucky thresholds, so the chance of failure is divided among the independent ones.
pub fn upper_bound_after_search(evidence: &Evidence, confidence: f64) -> f64 {
    upper_bound(evidence, 1.0 - (1.0 - confidence) / INDEPENDENT_THRESHOLDS)
}

/// A sum of values with exponential weights, as the gamma variable of the same mean and variance.
#[derive(Default)]
struct WeightedSum {
    mean: f64,
    variance: f64,
}

impl WeightedSum {
    fn add(&mut self, value: f64, times: f64) {
        self.mean += times * value;
        self.variance += times * value * value;
    }

    fn scale(&self) -> f64 {
        self.variance / self.mean
    }

    fn shape(&self) -> f64 {
        self.mean / self.scale()
    }
}
