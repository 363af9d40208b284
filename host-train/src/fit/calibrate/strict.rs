//! The stricter limits for inputs that are less familiar than most.

use super::{PolicyFamily, ScoredCase};
use credal_nostd::{Score, StrictLimits};

/// An input is less familiar than most if its novelty is above that of this share of the inputs
/// that the guard has learnt from. Held-out groups would make a poorer reference: a few odd ones
/// raise it past the inputs that it should catch.
const FAMILIAR: f64 = 0.95;
/// A less familiar input must be as sure as the median held-out one, or within this margin of the
/// surest tenth. Where members are sure of nearly everything, smaller differences mean nothing.
const MARGIN: f32 = 0.04;

/// Strict limits that begin above most of `novelties`, and as yet limit nothing.
pub fn strict_level(novelties: impl Iterator<Item = Score>) -> StrictLimits {
    StrictLimits {
        novelty: quantile(novelties, FAMILIAR).unwrap_or(Score::INFINITY),
        ..StrictLimits::NONE
    }
}

/// The strict limits in `family`'s losses, from the scores of the `cases` whose class the model
/// has, whether right or wrong. The limits begin at `family`'s level of novelty, if it has one.
pub fn strict_limits(cases: &[ScoredCase], family: &PolicyFamily) -> StrictLimits {
    let known = cases.iter().filter(|case| case.truth.is_some());
    let scores = known.map(|case| case.scores);
    let thresholds = Vec::from_iter(scores.clone().map(|scores| family.threshold(&scores)));
    let [Some(surest), Some(median)] =
        [0.1, 0.5].map(|share| quantile(thresholds.iter().copied(), share))
    else {
        return family.strict;
    };
    let policy = family.safe_policy(median.max(Score::from_f32(surest.to_f32() + MARGIN)));
    StrictLimits {
        novelty: match family.strict.novelty {
            Score::INFINITY => strict_level(scores.map(|scores| scores.novelty)).novelty,
            level => level,
        },
        epistemic: policy.epistemic.max,
        aleatoric: policy.aleatoric.max,
    }
}

fn quantile(scores: impl Iterator<Item = Score>, share: f64) -> Option<Score> {
    let mut scores = Vec::from_iter(scores);
    let rank = (scores.len().checked_sub(1)? as f64 * share).ceil() as usize;
    Some(*scores.select_nth_unstable(rank).1)
}
