//! One event's probability interval, and the two-class measures of Hüllermeier, Destercke and
//! Shaker (2022, supplement, section 3).

use super::entropy::{bits, term};
use super::member::{Distribution, ends};
use super::{Bounds, Credal, Score, Storage};
use crate::Error;
use crate::fixed::{ONE, UNIT_BITS};

/// The interval [a, b] that a probability is known to lie in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Interval {
    /// The ends of the interval in Q30, with `a` ≤ `b`.
    a: u32,
    b: u32,
}

/// The measures of an [`Interval`], under the supplement's names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct TwoClass {
    /// Aleatoric, lower: the least entropy in the interval.
    pub al: Score,
    /// Aleatoric, upper: the greatest entropy in the interval.
    pub au: Score,
    /// Aleatoric, derived: AU − EH.
    pub ad: Score,
    /// Aleatoric, predictive: min(a, 1 − b).
    pub ap: Score,
    /// Epistemic, Hartley: b − a.
    pub eh: Score,
    /// Epistemic, Shannon: AU − AL.
    pub es: Score,
    /// Total, axiomatic: the same as AU.
    pub ta: Score,
    /// Total, predictive: min(1 − a, b).
    pub tp: Score,
}

impl Interval {
    /// The interval from `lower` to `upper`, which must lie in that order within 0 to 1.
    pub fn new(lower: f32, upper: f32) -> Result<Self, Error> {
        if !(0.0 <= lower && lower <= upper && upper <= 1.0) {
            return Err(Error::OutOfRange);
        }
        Ok(Self {
            a: (lower * ONE as f32) as u32,
            b: (upper * ONE as f32) as u32,
        })
    }

    /// The imprecise Dirichlet model after `positives` of `trials`: [n₊, n₊ + s] / (n + s).
    ///
    /// The caution `s` must be positive. The supplement takes 2.
    pub fn imprecise_dirichlet(positives: u32, trials: u32, s: f32) -> Result<Self, Error> {
        if positives > trials || s <= 0.0 {
            return Err(Error::OutOfRange);
        }
        let positives = positives as f32;
        let total = trials as f32 + s;
        Self::new(positives / total, (positives + s) / total)
    }

    /// The lower and the upper probability.
    pub fn bounds(self) -> Bounds {
        Bounds {
            lower: Score::from_unit(self.a),
            upper: Score::from_unit(self.b),
        }
    }

    /// The measures of the event against its complement.
    pub fn measures(self) -> TwoClass {
        let Self { a, b } = self;
        let entropy = |p: u32| bits(term(p) + term(ONE - p));
        let al = entropy(a).min(entropy(b));
        let au = entropy((1 << (UNIT_BITS - 1)).max(a).min(b)).max(al);
        let eh = Score::from_unit(b - a);
        TwoClass {
            al,
            au,
            ad: au.minus(eh),
            ap: Score::from_unit(a.min(ONE - b)),
            eh,
            es: au.minus(al),
            ta: au,
            tp: Score::from_unit((ONE - a).min(b)),
        }
    }
}

impl<S: Storage> Credal<S> {
    /// The least and the greatest probability that a member gives `class`.
    pub fn interval(&self, class: usize) -> Result<Interval, Error> {
        if class >= self.classes() {
            return Err(Error::OutOfRange);
        }
        // Entropy is steep near 1, where the other classes' sum is known more finely.
        let share = |member: Distribution<'_>| match member.probability(class) {
            p if p > ONE / 2 => ONE.saturating_sub(member.probabilities.iter().sum::<u32>() - p),
            p => p,
        };
        let [a, b] = ends(self.members()?.map(share));
        Ok(Interval { a, b })
    }
}
