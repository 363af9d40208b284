//! Measures over the convex hull of the members.
//!
//! Only upper AU, and with it upper entropy, grows from the members to their hull for every loss.
//! A search in `f32` proposes a mixture and a prediction. The bracket then comes from the integer
//! measures, so it holds however well or badly the search did.

mod frank_wolfe;
mod simplex;

use super::member::{Distribution, DistributionMut};
use super::rounding::{self, Correction};
use super::{Bounds, Credal, Decomposition, Loss, Score, Storage, convert};
use crate::Error;
use crate::fixed::{ONE, UNIT_BITS};
use zerocopy::transmute_mut;

/// The least share of a class in a proposal, which keeps its logarithm finite.
const FLOOR: f32 = 1e-12;

/// The number of words of scratch memory that [`Credal::hull`] needs.
pub const fn hull_words(classes: usize, members: usize) -> usize {
    let tableau = classes
        .saturating_add(1)
        .saturating_mul(members.saturating_add(1));
    tableau
        .saturating_add(classes.saturating_mul(4))
        .saturating_add(members.saturating_mul(2))
}

/// A credal set taken as all mixtures of its members. Its measures use floating point.
#[derive(Debug)]
pub struct Hull<'a, S> {
    set: &'a Credal<S>,
    scratch: &'a mut [u32],
    max_steps: usize,
}

impl<S: Storage> Credal<S> {
    /// The members' convex hull. `scratch` needs [`hull_words`] words, with any contents.
    ///
    /// ```
    /// use credal_nostd::{CredalSet, Loss, measure::hull_words};
    ///
    /// let mut set = CredalSet::<2, 2>::new();
    /// set.push_probabilities(&[1.0, 0.0])?;
    /// set.push_probabilities(&[0.0, 1.0])?;
    /// let mut scratch = [0; hull_words(2, 2)];
    /// let bracket = set.hull(&mut scratch)?.upper_aleatoric(Loss::Log)?;
    /// assert!(bracket.lower.to_f32() > 0.9999 && bracket.upper.to_f32() < 1.0001);
    /// # Ok::<(), credal_nostd::Error>(())
    /// ```
    pub fn hull<'a>(&'a self, scratch: &'a mut [u32]) -> Result<Hull<'a, S>, Error> {
        let words = hull_words(self.classes(), self.members()?.count());
        let needed = words.saturating_mul(size_of::<u32>());
        Ok(Hull {
            set: self,
            scratch: scratch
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
        let mut scratch = HullScratch::new(self.scratch, self.set.classes(), self.set.len())
            .ok_or(Error::Empty)?;
        match loss {
            Loss::ZeroOne => simplex::solve(members.clone(), &mut scratch, self.max_steps),
            _ => frank_wolfe::solve(members.clone(), loss, &mut scratch, self.max_steps),
        }
        // Make the weights a valid mixture, even if the search failed or was cut short.
        scratch
            .weights
            .iter_mut()
            .for_each(|weight| *weight = bounded(*weight));
        if scratch.weights.iter().sum::<f32>() < 0.5 {
            scratch.weights.fill(1.0);
        }
        mix(members.clone(), scratch.weights, scratch.mixture);

        let mixture = to_distribution(scratch.mixture, scratch.rest)?;
        let reached = loss.entropy(mixture);
        let prediction = match loss {
            Loss::ZeroOne => to_distribution(scratch.prediction, scratch.rest)?,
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

/// The hull's scratch memory, divided into the solvers' buffers.
struct HullScratch<'a> {
    /// Each member's share of the mixture, in any scale.
    weights: &'a mut [f32],
    mixture: &'a mut [f32],
    /// The chance of predicting each class under the zero-one loss, in any scale.
    prediction: &'a mut [f32],
    /// The remaining words, which a solver divides further.
    rest: &'a mut [u32],
}

impl<'a> HullScratch<'a> {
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

/// Clamps `value` between 0 and a size that cannot overflow a sum. NaN gives 0.
fn bounded(value: f32) -> f32 {
    if value > 0.0 { value.min(1e9) } else { 0.0 }
}

/// A member's probabilities as floats.
#[inline]
fn floats(member: Distribution<'_>) -> impl Iterator<Item = f32> + Clone {
    member
        .probabilities
        .iter()
        .map(|&p| p as i32 as f32 / ONE as f32)
}

#[inline]
fn mix<'a>(members: impl Iterator<Item = Distribution<'a>>, weights: &[f32], mixture: &mut [f32]) {
    mixture.fill(FLOOR);
    for (member, &weight) in members.zip(weights).filter(|(_, weight)| **weight > 0.0) {
        mixture
            .iter_mut()
            .zip(floats(member))
            .for_each(|(q, p)| *q += weight * p);
    }
}

/// Normalises `shares` into an integer distribution, which is stored in `words`.
fn to_distribution<'a>(
    shares: &mut [f32],
    words: &'a mut [u32],
) -> Result<Distribution<'a>, Error> {
    let (probabilities, rest) = words
        .split_at_mut_checked(shares.len())
        .ok_or(Error::Empty)?;
    let surprisals = rest.get_mut(..shares.len()).ok_or(Error::Empty)?;
    shares
        .iter_mut()
        .for_each(|share| *share = bounded(*share).max(FLOOR));
    let mut vote = 0;
    let slot = DistributionMut {
        vote: &mut vote,
        probabilities,
        surprisals,
    };
    convert::from_probabilities(slot, shares, Correction::Divide(rounding::sum(shares)));
    Ok(Distribution {
        vote: vote as usize,
        probabilities,
        surprisals,
    })
}
