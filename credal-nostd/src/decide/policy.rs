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

/// Lower limits on uncertainty for inputs that are less familiar than most.
///
/// Members stay confident as their inputs drift, so such an input must be surer to be accepted.
/// The limits are in the losses of their [`Policy`], and never loosen it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct StrictLimits {
    /// The other two limits apply to inputs whose novelty is above this.
    pub novelty: Score,
    /// The most epistemic uncertainty that such an input may have.
    pub epistemic: Score,
    /// The most upper aleatoric uncertainty that such an input may have.
    pub aleatoric: Score,
}

impl StrictLimits {
    /// Limits that apply to no input.
    pub const NONE: Self = Self {
        novelty: Score::INFINITY,
        epistemic: Score::INFINITY,
        aleatoric: Score::INFINITY,
    };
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
    /// The limits for less familiar inputs. They give the same two reasons.
    pub strict: StrictLimits,
}

impl Policy {
    /// A policy with no limit on novelty.
    pub const fn new(epistemic: Limit, aleatoric: Limit) -> Self {
        Self {
            novelty: Score::INFINITY,
            epistemic,
            aleatoric,
            strict: StrictLimits::NONE,
        }
    }

    /// A policy with one threshold for both zero-one uncertainties.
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

    /// The same policy with lower limits for less familiar inputs.
    #[must_use]
    pub const fn with_strict(self, strict: StrictLimits) -> Self {
        Self { strict, ..self }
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
        let (mut epistemic, mut aleatoric) = (self.epistemic.max, self.aleatoric.max);
        if scores.novelty > self.strict.novelty {
            epistemic = epistemic.min(self.strict.epistemic);
            aleatoric = aleatoric.min(self.strict.aleatoric);
        }
        let verdict = if !scores.healthy {
            abstain(Reason::BadInput)
        } else if scores.novelty > self.novelty {
            abstain(Reason::Unfamiliar)
        } else if scores.epistemic > epistemic {
            abstain(Reason::Disagreement)
        } else if scores.aleatoric > aleatoric {
            abstain(Reason::Ambiguous)
        } else {
            Verdict::Accept {
                class: scores.class,
            }
        };
        Decision { verdict, scores }
    }
}
