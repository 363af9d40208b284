//! The search over thresholds for a bound on the error, with Wiens's fallback procedure.
//!
//! The chance of failure is shared among a few starts on the grid. A test that passes hands its
//! share on to the next threshold, and one that fails loses it. The chance that any threshold passes
//! wrongly is therefore at most the sum of the shares.

use super::Evidence;
use super::thresholds::Thresholds;

/// The log-odds of the thresholds where testing may start afresh. A small number of groups affords
/// only the first few starts, so the thresholds where limits usually lie come first.
const STARTS: [f64; 17] = [
    0.0, -1.0, -2.0, -0.3, -3.0, -1.5, -0.65, -4.0, -2.5, -5.0, -1.25, -1.75, -3.5, -6.0, -7.0,
    -8.5, -10.0,
];

/// The steps of the grid where testing starts, and the significance level of each start.
pub struct Search {
    starts: Vec<usize>,
    /// The chance of failure that each start is given.
    pub share: f64,
}

impl Search {
    /// Chooses the starts. They depend on the data only through the number of `groups`.
    pub fn new(groups: f64, max_error: f64, confidence: f64) -> Self {
        let allowed = 1.0 - confidence;
        // The headroom is how far below `allowed` the p-value of a flawless result would lie. Half
        // of it, in logarithms, may go to starts, so with barely enough groups the one start is the
        // loosest policy.
        let headroom = allowed / (1.0 - max_error).powf(groups);
        let count = (headroom.sqrt() as usize).clamp(1, STARTS.len());
        Self {
            starts: STARTS[..count]
                .iter()
                .copied()
                .map(Thresholds::step)
                .collect(),
            share: allowed / count as f64,
        }
    }

    /// The last step of `grid` whose `p_value` passes.
    pub fn loosest(&self, grid: &[Evidence], p_value: impl Fn(&Evidence) -> f64) -> Option<usize> {
        let mut level = 0.0;
        let mut loosest = None;
        for (step, evidence) in grid.iter().enumerate() {
            if self.starts.contains(&step) {
                level += self.share;
            }
            if level > 0.0 && p_value(evidence) <= level {
                loosest = Some(step);
            } else {
                level = 0.0;
            }
        }
        loosest
    }
}
