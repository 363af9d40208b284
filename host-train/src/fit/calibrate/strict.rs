//! The stricter limits for inputs that are less familiar than most.

use super::{PolicyFamily, ScoredCase};
use credal_nostd::{Score, StrictLimits};

/// An input is less familiar than most if its novelty is above that of this share of the inputs
/// that the guard has learnt from. Held-out groups would make a poorer reference: a few odd ones
/// raise it past the inputs that it should catch.
const FAMILIAR: f64 = 0.95;
/// The guard of a machine fits the recordings that it has learnt from so closely that most new ones lie
/// above that level. Its level is therefore also above this share of the held-out inputs.
const FAMILIAR_VIBRATION: f64 = 0.85;
/// A less familiar input must be as sure as this share of the held-out ones is.
const SURE_SHARE: f64 = 0.65;
/// The same for sound. A microphone hears many more unknown words than known ones, and they differ
/// little from those of a new speaker.
const SURE_SHARE_OF_SOUND: f64 = 0.3;
/// An input within this margin of the surest tenth is sure enough in any case. Where members are sure
/// of nearly everything, smaller differences mean nothing.
const MARGIN: f32 = 0.04;

/// Strict limits that begin above most of `novelties`, and as yet limit nothing.
pub fn strict_level(novelties: impl Iterator<Item = Score>) -> StrictLimits {
    StrictLimits {
        novelty: quantile(novelties, FAMILIAR).unwrap_or(Score::INFINITY),
        ..StrictLimits::NONE
    }
}

/// The `level` of the strict limits, raised as far as the held-out `cases` of vibration ask.
pub fn level_for_vibration(level: Score, cases: &[ScoredCase]) -> Score {
    let novelties = cases.iter().map(|case| case.scores.novelty);
    quantile(novelties, FAMILIAR_VIBRATION).map_or(level, |held_out| held_out.max(level))
}

/// What a `novelty` under one guard would be under another. Each guard has a scale of its own, which
/// its [`strict_level`] shows.
pub fn rescaled(novelty: Score, from: &StrictLimits, to: &StrictLimits) -> Score {
    match to.novelty.to_f32() / from.novelty.to_f32() {
        ratio if ratio.is_normal() => Score::from_f32(ratio * novelty.to_f32()),
        _ => novelty,
    }
}

/// The strict limits in `family`'s losses, from the scores of the `cases` whose class the model
/// has, whether right or wrong. The limits begin at `family`'s level of novelty, if it has one.
pub fn strict_limits(cases: &[ScoredCase], family: &PolicyFamily, is_sound: bool) -> StrictLimits {
    let share = if is_sound {
        SURE_SHARE_OF_SOUND
    } else {
        SURE_SHARE
    };
    let known = cases.iter().filter(|case| case.truth.is_some());
    let scores = known.map(|case| case.scores);
    let thresholds = Vec::from_iter(scores.clone().map(|scores| family.threshold(&scores)));
    let [Some(surest), Some(usual)] =
        [0.1, share].map(|share| quantile(thresholds.iter().copied(), share))
    else {
        return family.strict;
    };
    let policy = family.safe_policy(usual.max(Score::from_f32(surest.to_f32() + MARGIN)));
    StrictLimits {
        novelty: match family.strict.novelty {
            Score::INFINITY => strict_level(scores.map(|scores| scores.novelty)).novelty,
            level => level,
        },
        epistemic: policy.epistemic.max,
        aleatoric: policy.aleatoric.max,
        aleatoric_of_mean: policy.aleatoric_of_mean,
    }
}

fn quantile(scores: impl Iterator<Item = Score>, share: f64) -> Option<Score> {
    let mut scores = Vec::from_iter(scores);
    let rank = (scores.len().checked_sub(1)? as f64 * share).ceil() as usize;
    Some(*scores.select_nth_unstable(rank).1)
}
