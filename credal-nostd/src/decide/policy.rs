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
    /// The greatest score that is accepted.
    pub max: Score,
}

/// Lower limits on uncertainty for inputs that are less familiar than most.
///
/// Members stay confident as their inputs drift, so such an input is accepted only with less
/// uncertainty. The limits mean what those of their [`Policy`] do, and never loosen it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct StrictLimits {
    /// The novelty above which the other three limits apply.
    pub novelty: Score,
    /// The most epistemic uncertainty that a less familiar input may have.
    pub epistemic: Score,
    /// The most upper aleatoric uncertainty that a less familiar input may have.
    pub aleatoric: Score,
    /// The most [aleatoric uncertainty of the mean](Scores::aleatoric_of_mean) that it may have.
    pub aleatoric_of_mean: Score,
}

impl StrictLimits {
    /// Limits that apply to no input.
    pub const NONE: Self = Self {
        novelty: Score::INFINITY,
        epistemic: Score::INFINITY,
        aleatoric: Score::INFINITY,
        aleatoric_of_mean: Score::INFINITY,
    };
}

/// Limits on novelty and on both kinds of uncertainty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Policy {
    /// The limit on novelty. A higher score gives [`Reason::Unfamiliar`].
    pub novelty: Score,
    /// The limit on epistemic uncertainty. A higher score gives [`Reason::Disagreement`].
    pub epistemic: Limit,
    /// The limit on upper aleatoric uncertainty. A higher score gives [`Reason::Ambiguous`].
    pub aleatoric: Limit,
    /// The limit on the [aleatoric uncertainty of the mean](Scores::aleatoric_of_mean). A higher
    /// score gives [`Reason::Disagreement`] if there is any epistemic uncertainty, and otherwise
    /// [`Reason::Ambiguous`].
    pub aleatoric_of_mean: Score,
    /// The lower limits on uncertainty for less familiar inputs.
    pub strict: StrictLimits,
}

impl Policy {
    /// A policy with no limit on novelty.
    pub const fn new(epistemic: Limit, aleatoric: Limit) -> Self {
        Self {
            novelty: Score::INFINITY,
            epistemic,
            aleatoric,
            aleatoric_of_mean: Score::INFINITY,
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

    /// Returns this policy with a limit on novelty.
    #[must_use]
    pub const fn with_novelty(self, novelty: Score) -> Self {
        Self { novelty, ..self }
    }

    /// Returns this policy with lower limits for less familiar inputs.
    #[must_use]
    pub const fn with_strict(self, strict: StrictLimits) -> Self {
        Self { strict, ..self }
    }

    /// Gives the verdict on a credal set, without the checks of sensor health and novelty.
    #[inline]
    pub fn decide<S: Storage>(&self, set: &Credal<S>) -> Result<Verdict, Error> {
        Ok(self.judge(self.scores(set)?).verdict)
    }

    /// Returns a reason to abstain if the members so far already rule out accepting.
    ///
    /// A new member never lowers EU or upper AU, so the remaining members need not run. With all
    /// of them the reason might be [`Reason::Disagreement`] rather than [`Reason::Ambiguous`].
    /// There is no early accept: the last member can still disagree.
    #[inline]
    pub fn abstains_early<S: Storage>(&self, set: &Credal<S>) -> Option<Reason> {
        self.rules_out(self.scores(set).ok()?)
    }

    /// The reason to abstain that no further member can remove, given the `scores` of those so far.
    /// A new member can make the mean surer, so its limit does not count.
    #[inline]
    pub(crate) fn rules_out(&self, scores: Scores) -> Option<Reason> {
        self.reason(Scores {
            aleatoric_of_mean: Score::ZERO,
            ..scores
        })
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

    /// Compares `scores` with the limits, in the order of [`Reason::ALL`].
    #[inline]
    pub fn judge(&self, scores: Scores) -> Decision {
        let verdict = match self.reason(scores) {
            Some(reason) => Verdict::Abstain {
                reason,
                best_guess: scores.class,
            },
            None => Verdict::Accept {
                class: scores.class,
            },
        };
        Decision {
            verdict,
            scores,
            drift: false,
        }
    }

    #[inline]
    fn reason(&self, scores: Scores) -> Option<Reason> {
        let mut epistemic = self.epistemic.max;
        let mut aleatoric = self.aleatoric.max;
        let mut of_mean = self.aleatoric_of_mean;
        if scores.novelty > self.strict.novelty {
            epistemic = epistemic.min(self.strict.epistemic);
            aleatoric = aleatoric.min(self.strict.aleatoric);
            of_mean = of_mean.min(self.strict.aleatoric_of_mean);
        }
        let mean_is_unsure = scores.aleatoric_of_mean > of_mean;
        if !scores.healthy {
            Some(Reason::BadInput)
        } else if scores.novelty > self.novelty {
            Some(Reason::Unfamiliar)
        } else if scores.epistemic > epistemic || (mean_is_unsure && scores.epistemic > Score::ZERO)
        {
            Some(Reason::Disagreement)
        } else {
            (mean_is_unsure || scores.aleatoric > aleatoric).then_some(Reason::Ambiguous)
        }
    }
}
