//! The wire form of the library's types that messages carry.
//!
//! Those types may gain fields and variants, but the link's bytes must not change. Each is
//! therefore serialised as its `Wire` type below, whose fields and order are fixed by
//! `docs/reference/link.md`. A new field is not sent, and a new variant does not compile until it
//! has a wire form.

use crate::{Bounds, Decision, Reason, Score, Scores, Verdict};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Implements serde's traits for each public type by converting to and from its wire type.
macro_rules! serialise_as {
    ($($public:ty => $wire:ty,)+) => {$(
        impl Serialize for $public {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                <$wire>::from(*self).serialize(serializer)
            }
        }

        impl<'de> Deserialize<'de> for $public {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                <$wire>::deserialize(deserializer).map(Self::from)
            }
        }
    )+};
}

serialise_as! {
    Bounds => WireBounds,
    Decision => WireDecision,
    Reason => WireReason,
    Score => WireScore,
    Scores => WireScores,
    Verdict => WireVerdict,
}

/// A score in steps of 2⁻²⁰.
#[derive(Serialize, Deserialize)]
struct WireScore(u32);

impl From<Score> for WireScore {
    fn from(score: Score) -> Self {
        Self(score.to_bits())
    }
}

impl From<WireScore> for Score {
    fn from(wire: WireScore) -> Self {
        Self::from_bits(wire.0)
    }
}

#[derive(Serialize, Deserialize)]
struct WireBounds {
    lower: WireScore,
    upper: WireScore,
}

impl From<Bounds> for WireBounds {
    fn from(bounds: Bounds) -> Self {
        Self {
            lower: bounds.lower.into(),
            upper: bounds.upper.into(),
        }
    }
}

impl From<WireBounds> for Bounds {
    fn from(wire: WireBounds) -> Self {
        Self {
            lower: wire.lower.into(),
            upper: wire.upper.into(),
        }
    }
}

#[derive(Serialize, Deserialize)]
enum WireReason {
    BadInput,
    Unfamiliar,
    Disagreement,
    Ambiguous,
}

impl From<Reason> for WireReason {
    fn from(reason: Reason) -> Self {
        match reason {
            Reason::BadInput => Self::BadInput,
            Reason::Unfamiliar => Self::Unfamiliar,
            Reason::Disagreement => Self::Disagreement,
            Reason::Ambiguous => Self::Ambiguous,
        }
    }
}

impl From<WireReason> for Reason {
    fn from(wire: WireReason) -> Self {
        match wire {
            WireReason::BadInput => Self::BadInput,
            WireReason::Unfamiliar => Self::Unfamiliar,
            WireReason::Disagreement => Self::Disagreement,
            WireReason::Ambiguous => Self::Ambiguous,
        }
    }
}

/// Postcard writes a `usize` as a varint, so a class has the same bytes on every core.
#[derive(Serialize, Deserialize)]
enum WireVerdict {
    Accept {
        class: usize,
    },
    Abstain {
        reason: WireReason,
        best_guess: usize,
    },
}

impl From<Verdict> for WireVerdict {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Accept { class } => Self::Accept { class },
            Verdict::Abstain { reason, best_guess } => Self::Abstain {
                reason: reason.into(),
                best_guess,
            },
        }
    }
}

impl From<WireVerdict> for Verdict {
    fn from(wire: WireVerdict) -> Self {
        match wire {
            WireVerdict::Accept { class } => Self::Accept { class },
            WireVerdict::Abstain { reason, best_guess } => Self::Abstain {
                reason: reason.into(),
                best_guess,
            },
        }
    }
}

#[derive(Serialize, Deserialize)]
struct WireScores {
    class: usize,
    healthy: bool,
    novelty: WireScore,
    epistemic: WireScore,
    aleatoric: WireScore,
}

impl From<Scores> for WireScores {
    fn from(scores: Scores) -> Self {
        Self {
            class: scores.class,
            healthy: scores.healthy,
            novelty: scores.novelty.into(),
            epistemic: scores.epistemic.into(),
            aleatoric: scores.aleatoric.into(),
        }
    }
}

impl From<WireScores> for Scores {
    fn from(wire: WireScores) -> Self {
        Self {
            class: wire.class,
            healthy: wire.healthy,
            novelty: wire.novelty.into(),
            epistemic: wire.epistemic.into(),
            aleatoric: wire.aleatoric.into(),
            ..Self::NONE
        }
    }
}

#[derive(Serialize, Deserialize)]
struct WireDecision {
    verdict: WireVerdict,
    scores: WireScores,
}

impl From<Decision> for WireDecision {
    fn from(decision: Decision) -> Self {
        Self {
            verdict: decision.verdict.into(),
            scores: decision.scores.into(),
        }
    }
}

impl From<WireDecision> for Decision {
    fn from(wire: WireDecision) -> Self {
        Self {
            verdict: wire.verdict.into(),
            scores: wire.scores.into(),
            drift: false,
        }
    }
}
