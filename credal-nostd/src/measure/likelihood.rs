//! Relative likelihood and α-cuts (2024 paper, equations 25 and 26): which members are plausible.

use super::member::IMPOSSIBLE;
use super::{Credal, Storage};
use crate::Error;
use crate::fixed::LOG_BITS;

/// How the likelihoods of single samples are combined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Pooling {
    /// The geometric mean of the likelihoods, which does not depend on how many samples there are.
    #[default]
    PerSample,
    /// The product of the likelihoods, as in the paper. With much data, almost any α keeps only
    /// one member.
    Product,
}

/// The likelihoods of up to `M` members on labelled data.
///
/// ```
/// use credal_nostd::{CredalSet, measure::{Likelihoods, Pooling}};
///
/// let mut set = CredalSet::<2, 2>::new();
/// set.push_probabilities(&[0.8, 0.2])?;
/// set.push_probabilities(&[0.2, 0.8])?;
/// let mut likelihoods = Likelihoods::<2>::new();
/// likelihoods.observe(&set, 0)?;
/// assert!(likelihoods.cut(0.3, Pooling::PerSample)?.eq([true, false])); // 1 and 0.25
/// # Ok::<(), credal_nostd::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Likelihoods<const M: usize> {
    /// Each member's −log₂ likelihood in Q20; `u64::MAX` once it has ruled a true class out.
    surprisals: heapless::Vec<u64, M>,
    samples: u64,
}

impl<const M: usize> Likelihoods<M> {
    /// Creates likelihoods with no samples observed.
    pub const fn new() -> Self {
        Self {
            surprisals: heapless::Vec::new(),
            samples: 0,
        }
    }

    /// Adds a sample whose true class is `truth`. Every `set` has the same members in one order.
    pub fn observe<S: Storage>(&mut self, set: &Credal<S>, truth: usize) -> Result<(), Error> {
        let members = set.members()?;
        let found = set.len();
        if truth >= set.classes() {
            return Err(Error::OutOfRange);
        }
        if self.samples == 0 {
            self.surprisals.resize(found, 0).map_err(|_| Error::Full)?;
        }
        let expected = self.surprisals.len();
        if found != expected {
            return Err(Error::WrongLength { expected, found });
        }
        for (total, member) in self.surprisals.iter_mut().zip(members) {
            *total = match member.surprisals.get(truth) {
                Some(&IMPOSSIBLE) | None => u64::MAX,
                Some(&surprisal) => total.saturating_add(surprisal.into()),
            };
        }
        self.samples = self.samples.saturating_add(1);
        Ok(())
    }

    /// log₂ of each member's likelihood over the best member's: 0 or less, and perhaps −∞.
    pub fn log2_relative(&self, pooling: Pooling) -> Result<impl Iterator<Item = f32>, Error> {
        let best = *self.surprisals.iter().min().ok_or(Error::Empty)?;
        let samples = match pooling {
            Pooling::PerSample => self.samples as f32,
            Pooling::Product => 1.0,
        };
        Ok(self.surprisals.iter().map(move |&total| match total {
            _ if total == best => 0.0,
            u64::MAX => f32::NEG_INFINITY,
            _ => -((total - best) as f32) / (1 << LOG_BITS) as f32 / samples,
        }))
    }

    /// Whether each member's relative likelihood is at least `alpha`, from 0 to 1. The best
    /// member's always is.
    pub fn cut(&self, alpha: f32, pooling: Pooling) -> Result<impl Iterator<Item = bool>, Error> {
        if !(0.0..=1.0).contains(&alpha) {
            return Err(Error::OutOfRange);
        }
        let least = libm::log2f(alpha);
        Ok(self
            .log2_relative(pooling)?
            .map(move |relative| relative >= least))
    }
}
