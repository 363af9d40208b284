//! The fixed grid of thresholds that calibration chooses from. The grid does not depend on the
//! data.

use super::{PolicyFamily, ScoredCase};
use credal_nostd::{Policy, Score};
use std::ops::Range;

/// The thresholds are evenly spaced in log-odds over this range, and the last is a half.
const LOG_ODDS: Range<f64> = -12.0..0.0;
const STEPS: usize = 342;

/// A family's safe policy at each threshold, from strict to loose.
pub struct Thresholds(pub Vec<Policy>);

impl Thresholds {
    pub fn of(family: &PolicyFamily) -> Self {
        let policy = |step| family.safe_policy(Score::from_f32(Self::threshold(step) as f32));
        Self((0..STEPS).map(policy).collect())
    }

    pub fn threshold(step: usize) -> f64 {
        let share = step as f64 / (STEPS - 1) as f64;
        let log_odds = LOG_ODDS.start + (LOG_ODDS.end - LOG_ODDS.start) * share;
        (1.0 + (-log_odds).exp()).recip()
    }

    /// The step whose threshold has these log-odds.
    pub fn step(log_odds: f64) -> usize {
        let share = (log_odds - LOG_ODDS.start) / (LOG_ODDS.end - LOG_ODDS.start);
        (share * (STEPS - 1) as f64) as usize
    }

    /// Lists, for each step, the cases that it accepts and the step before does not.
    pub fn entering<'a>(&self, cases: &'a [ScoredCase]) -> Vec<Vec<&'a ScoredCase>> {
        let mut entering = vec![Vec::new(); STEPS];
        for case in cases {
            // The policies are nested, so a case is accepted from some step on, or never.
            let step = self.0.partition_point(|policy| !case.is_accepted(policy));
            if let Some(cases) = entering.get_mut(step) {
                cases.push(case);
            }
        }
        entering
    }
}
