//! Measures over the convex hull of the members.
//!
//! Only upper AU, and with it upper entropy, grows from the members to their hull for every loss.
//! A search in `f32` proposes a mixture and a prediction. The bracket then comes from the integer
//! measures, so it holds however well or badly the search did.

mod frank_wolfe;
mod simplex;

use super::distribution::{self, Correction};
use super::member::{Member, Slot};
use super::{Bounds, Credal, Decomposition, Loss, Score, Storage, convert};
use crate::Error;
use crate::fixed::{ONE, UNIT_BITS};
use zerocopy::transmute_mut;

/// The least share of a class in a proposal, which keeps its logarithm finite.
const FLOOR: f32 = 1e-12;

/// The words of work memory that [`Credal::hull`] needs.
pub const fn hull_words(classes: usize, members: usize) -> usize {
    let tableau = classes
        .saturating_add(1)
        .saturating_mul(members.saturating_add(1));
    tableau
        .saturating_add(classes.saturating_mul(4))
        .saturating_add(members.saturating_mul(2))
}

/// A credal set taken as all mixtures of its members. It uses floating point.
#[derive(Debug)]
pub struct Hull<'a, S> {
    set: &'a Credal<S>,
    work: &'a mut [u32],
    max_steps: usize,
}

impl<S: Storage> Credal<S> {
    /// The members' convex hull. `work` needs [`hull_words`] words, with any contents.
    ///
    /// ```
    /// use credal_nostd::{CredalSet, Loss, measure::hull_words};
    ///
    /// let mut set = CredalSet::<2, 2>::new();
    /// set.push_probabilities(&[1.0, 0.0])?;
    /// set.push_probabilities(&[0.0, 1.0])?;
    /// let mut work = [0; hull_words(2, 2)];
    /// let bracket = set.hull(&mut work)?.upper_aleatoric(Loss::Log)?;
    /// assert!(bracket.lower.to_f32() > 0.9999 && bracket.upper.to_f32() < 1.0001);
    /// # Ok::<(), credal_nostd::Error>(())
    /// ```
    pub fn hull<'a>(&'a self, work: &'a mut [u32]) -> Result<Hull<'a, S>, Error> {
        let words = hull_words(self.classes(), self.members()?.count());
        let needed = words.saturating_mul(size_of::<u32>());
        Ok(Hull {
            set: self,
            work: work
                .get_mut(..words)
                .ok_or(Error::ScratchTooSmall { needed })?,
            max_steps: 1000,
        })
    }
}

impl<S: Storage> Hull<'_, S> {
    /// Caps the search, which takes up to 1000 steps by default. Fewer give a wider bracket.
    #[must_use]
    pub fn with_max_steps(self, max_steps: usize) -> Self {
        Self { max_steps, ..self }
    }

    /// A bracket around the greatest entropy, under `loss`, of any mixture.
    ///
    /// The lower end is a mixture's entropy. The upper end is the members' largest expected loss
    /// under one prediction, which no mixture's entropy can exceed.
    pub fn upper_aleatoric(&mut self, loss: Loss) -> Result<Bounds, Error> {
        let members = self.set.members()?;
        let mut work =
            Work::new(self.work, self.set.classes(), self.set.len()).ok_or(Error::Empty)?;
        match loss {
            Loss::ZeroOne => simplex::solve(members.clone(), &mut work, self.max_steps),
            _ => frank_wolfe::solve(members.clone(), loss, &mut work, self.max_steps),
        }
        // Whatever a search that failed or was cut short has left, this makes it a mixture.
        work.weights
            .iter_mut()
            .for_each(|weight| *weight = bounded(*weight));
        if work.weights.iter().sum::<f32>() < 0.5 {
            work.weights.fill(1.0);
        }
        mix(members.clone(), work.weights, work.mixture);

        let mixture = exactly(work.mixture, work.rest)?;
        let reached = loss.entropy(mixture);
        let prediction = match loss {
            Loss::ZeroOne => exactly(work.prediction, work.rest)?,
            _ => mixture,
        };
        let lower = reached.max(self.set.aleatoric(loss)?.upper);
        let upper = members
            .map(|member| loss.risk(member, prediction))
            .fold(lower, Score::max);
        // Each class's probability may have lost a step of 2⁻³⁰, which is worth up to 32 in entropy.
        let rounding = Score::from_fixed(32 * self.set.classes() as u64, UNIT_BITS);
        Ok(Bounds {
            lower,
            upper: upper.plus(rounding),
        })
    }

    /// The least and the greatest Shannon entropy in the hull (2024 paper, equation 13). The
    /// greatest is the lower end of its [bracket](Self::upper_aleatoric).
    pub fn entropy(&mut self) -> Result<Bounds, Error> {
        Ok(Bounds {
            lower: self.set.aleatoric(Loss::Log)?.lower,
            upper: self.upper_aleatoric(Loss::Log)?.lower,
        })
    }

    /// Equation 14: upper entropy, of which [Hartley's measure](Credal::hartley) is epistemic.
    pub fn split_by_hartley(&mut self) -> Result<Decomposition, Error> {
        let hartley = self.set.hartley()?;
        let total = self.entropy()?.upper.max(hartley);
        Ok(Decomposition::with_aleatoric(total, total.minus(hartley)))
    }

    /// Equation 15: upper entropy, of which lower entropy is aleatoric.
    pub fn split_by_lower_entropy(&mut self) -> Result<Decomposition, Error> {
        let Bounds { lower, upper } = self.entropy()?;
        Ok(Decomposition::with_aleatoric(upper, lower))
    }
}

/// The work memory, divided.
struct Work<'a> {
    /// Each member's share of the mixture, in any scale.
    weights: &'a mut [f32],
    mixture: &'a mut [f32],
    /// For the zero-one loss, the chance of predicting each class, in any scale.
    prediction: &'a mut [f32],
    /// For a solver to divide further.
    rest: &'a mut [u32],
}

impl<'a> Work<'a> {
    fn new(words: &'a mut [u32], classes: usize, members: usize) -> Option<Self> {
        let (weights, rest) = words.split_at_mut_checked(members)?;
        let (mixture, rest) = rest.split_at_mut_checked(classes)?;
        let (prediction, rest) = rest.split_at_mut_checked(classes)?;
        Some(Self {
            weights: transmute_mut!(weights),
            mixture: transmute_mut!(mixture),
            prediction: transmute_mut!(prediction),
            rest,
        })
    }
}

/// From 0 to a size that cannot overflow a sum. NaN gives 0.
fn bounded(value: f32) -> f32 {
    if value > 0.0 { value.min(1e9) } else { 0.0 }
}

/// A member's probabilities as floats.
#[inline]
fn floats(member: Member<'_>) -> impl Iterator<Item = f32> + Clone {
    member
        .probabilities
        .iter()
        .map(|&p| p as i32 as f32 / ONE as f32)
}

#[inline]
fn mix<'a>(members: impl Iterator<Item = Member<'a>>, weights: &[f32], mixture: &mut [f32]) {
    mixture.fill(FLOOR);
    for (member, &weight) in members.zip(weights).filter(|(_, weight)| **weight > 0.0) {
        mixture
            .iter_mut()
            .zip(floats(member))
            .for_each(|(q, p)| *q += weight * p);
    }
}

/// `shares` as a distribution in integers, held in `words`.
fn exactly<'a>(shares: &mut [f32], words: &'a mut [u32]) -> Result<Member<'a>, Error> {
    let (probabilities, rest) = words
        .split_at_mut_checked(shares.len())
        .ok_or(Error::Empty)?;
    let surprisals = rest.get_mut(..shares.len()).ok_or(Error::Empty)?;
    shares
        .iter_mut()
        .for_each(|share| *share = bounded(*share).max(FLOOR));
    let mut vote = 0;
    let slot = Slot {
        vote: &mut vote,
        probabilities,
        surprisals,
    };
    convert::from_probabilities(slot, shares, Correction::Divide(distribution::sum(shares)));
    Ok(Member {
        vote: vote as usize,
        probabilities,
        surprisals,
    })
}
