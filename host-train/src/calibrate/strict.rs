//! The stricter limits for inputs that are less familiar than most.

use super::{Case, Family};
use credal_nostd::{Score, StrictLimits};

/// An input is less familiar than most if its novelty is above this share of the familiar inputs'.
const FAMILIAR: f64 = 0.95;
/// Such an input must be as sure as the surest this share of the familiar inputs.
const SUREST: f64 = 0.5;

/// The strict limits in `family`'s losses, from the scores of `cases` whose class the model has.
/// Whether they are right or wrong has no say.
pub fn strict_limits(cases: &[Case], family: &Family) -> StrictLimits {
    let familiar = || cases.iter().filter(|case| case.truth.is_some());
    let novelty = quantile(familiar().map(|case| case.scores.novelty), FAMILIAR);
    let thresholds = familiar().map(|case| family.threshold(&case.scores));
    let Some((novelty, threshold)) = novelty.zip(quantile(thresholds, SUREST)) else {
        return StrictLimits::NONE;
    };
    let policy = family.safe_policy(threshold);
    StrictLimits {
        novelty,
        epistemic: policy.epistemic.max,
        aleatoric: policy.aleatoric.max,
    }
}

fn quantile(scores: impl Iterator<Item = Score>, share: f64) -> Option<Score> {
    let mut scores = Vec::from_iter(scores);
    let rank = (scores.len().checked_sub(1)? as f64 * share).ceil() as usize;
    Some(*scores.select_nth_unstable(rank).1)
}
