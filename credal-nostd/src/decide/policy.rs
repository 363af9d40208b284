//! The rule that accepts or abstains.

use super::{Decision, Reason, Scores, Verdict};
use crate::measure::{Credal, Storage};
use crate::{Error, Loss, Score};

/// The most uncertainty of one kind that is still accepted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Limit {
    /// The loss that the uncertainty is measured in.
    pub loss: Loss,
    /// A score equal to this passes.
    pub max: Score,
}

/// Limits on novelty and on both kinds of uncertainty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Policy {
    /// Above this, the reason is [`Reason::Unfamiliar`].
    pub novelty: Score,
    /// Above this, the reason is [`Reason::Disagreement`].
    pub epistemic: Limit,
    /// With upper aleatoric uncertainty above this, the reason is [`Reason::Ambiguous`].
    pub aleatoric: Limit,
}

impl Policy {
    /// A policy with no limit on novelty.
    pub const fn new(epistemic: Limit, aleatoric: Limit) -> Self {
        Self {
            novelty: Score::INFINITY,
            epistemic,
            aleatoric,
        }
    }

    /// The default kind of policy: one threshold for both zero-one uncertainties.
    pub const fn zero_one(threshold: Score) -> Self {
        let limit = Limit {
            loss: Loss::ZeroOne,
            max: threshold,
        };
        Self::new(limit, limit)
    }

    /// The same policy with a limit on novelty.
    #[must_use]
    pub const fn with_novelty(self, novelty: Score) -> Self {
        Self { novelty, ..self }
    }

    /// The verdict on a credal set alone.
    #[inline]
    pub fn decide<S: Storage>(&self, set: &Credal<S>) -> Result<Verdict, Error> {
        Ok(self.judge(self.scores(set)?).verdict)
    }

    /// A reason to abstain whatever members are still to come, if there is one yet.
    ///
    /// A new member never lowers EU or upper AU, so the rest need not run. With them the reason
    /// might have been [`Reason::Disagreement`] rather than [`Reason::Ambiguous`]. There is no early
    /// accept: the last member can still disagree.
    #[inline]
    pub fn abstains_early<S: Storage>(&self, set: &Credal<S>) -> Option<Reason> {
        match self.decide(set) {
            Ok(Verdict::Abstain { reason, .. }) => Some(reason),
            Ok(Verdict::Accept { .. }) | Err(_) => None,
        }
    }

    /// A credal set's scores, with a healthy sensor and no novelty. If you measure those two
    /// yourself, set `healthy`, use [`Scores::with_novelty`] and call [`judge`](Self::judge).
    #[inline]
    pub fn scores<S: Storage>(&self, set: &Credal<S>) -> Result<Scores, Error> {
        let mut scores = Scores::zero_one(set)?;
        if self.epistemic.loss != Loss::ZeroOne {
            scores.epistemic = set.epistemic(self.epistemic.loss)?;
        }
        if self.aleatoric.loss != Loss::ZeroOne {
            scores.aleatoric = set.aleatoric(self.aleatoric.loss)?.upper;
        }
        Ok(scores)
    }

    pub(crate) fn is_zero_one(&self) -> bool {
        self.epistemic.loss == Loss::ZeroOne && self.aleatoric.loss == Loss::ZeroOne
    }

    /// Holds `scores` against the limits.
    #[inline]
    pub fn judge(&self, scores: Scores) -> Decision {
        let abstain = |reason| Verdict::Abstain {
            reason,
            best_guess: scores.class,
        };
        let verdict = if !scores.healthy {
            abstain(Reason::BadInput)
        } else if scores.novelty > self.novelty {
            abstain(Reason::Unfamiliar)
        } else if scores.epistemic > self.epistemic.max {
            abstain(Reason::Disagreement)
        } else if scores.aleatoric > self.aleatoric.max {
            abstain(Reason::Ambiguous)
        } else {
            Verdict::Accept {
                class: scores.class,
            }
        };
        Decision { verdict, scores }
    }
}
