//! An ensemble's logits, and their way through the device's measures.

use crate::evaluate::reference::ReferenceSet;
use crate::fit::nn::{self, Learner};
use crate::fit::train::{self, Inputs};
use anyhow::{Result, ensure};
use candle_core::Device;
use credal_nostd::{CredalSlice, Error, Loss, Score};
use rayon::prelude::*;

/// The device's measures may be this far from the reference, and this share of it.
const TOLERANCE: f64 = 1e-4;

/// An uncertainty of any kind, in a form that can be sorted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank(u64);

impl Rank {
    /// Ranks by the bits of `doubt`, since floats from 0 up have the order of their bits.
    fn of(doubt: f64) -> Self {
        Self(doubt.to_bits())
    }
}

impl From<Score> for Rank {
    fn from(score: Score) -> Self {
        Self::of(score.to_f64())
    }
}

/// An ensemble's logits, indexed by member, input and class.
pub struct Predictions(pub Vec<Vec<Vec<f32>>>);

impl Predictions {
    /// Runs `members`, which lie on `device`, on the inputs at `indices`.
    pub fn new(
        members: &[&dyn Learner],
        inputs: &dyn Inputs,
        indices: &[usize],
        device: &Device,
    ) -> Result<Self> {
        let logits = |member: usize| train::logits(members[member], inputs, indices, device);
        nn::each_member(members.len(), device, logits).map(Self)
    }

    /// The number of classes.
    pub fn classes(&self) -> usize {
        self.0[0][0].len()
    }

    fn members(&self, input: usize) -> impl Iterator<Item = &[f32]> {
        self.0.iter().map(move |member| member[input].as_slice())
    }

    /// Applies `measure` to each input's credal set.
    pub fn map<T: Send>(
        &self,
        measure: impl Fn(&CredalSlice<'_>) -> Result<T, Error> + Sync,
    ) -> Result<Vec<T>> {
        let words = || vec![0; CredalSlice::words(self.classes(), self.0.len())];
        let measured = (0..self.0[0].len())
            .into_par_iter()
            .map_init(words, |words, input| {
                let mut set = CredalSlice::new(self.classes(), words);
                self.members(input)
                    .try_for_each(|logits| set.push_logits(logits))?;
                measure(&set)
            });
        Ok(measured.collect::<Result<_, _>>()?)
    }

    /// The baseline without a credal set: for the mean of the first `members`, each input's best
    /// guess, ranked by the probability of the other classes. Summing those keeps all the precision
    /// of `f64`.
    pub fn top_probability(&self, members: usize) -> Vec<(usize, Rank)> {
        let top = |input| {
            let mean = ReferenceSet::from_f32_logits(self.members(input).take(members));
            let guess = mean.class();
            let others = (0..self.classes()).filter(|&class| class != guess);
            let doubt = others.fold(0.0, |sum, class| sum + mean.probability(class));
            (guess, Rank::of(doubt))
        };
        (0..self.0[0].len()).map(top).collect()
    }

    /// The greatest distance of the device's EU and AU, under any loss, from the `f64` reference,
    /// relative where that is above 1. Fails if it is more than rounding explains.
    pub fn check_against_reference(&self) -> Result<f64> {
        let mut greatest = 0.0_f64;
        for &loss in Loss::ALL {
            let measures = self.map(|set| Ok((set.epistemic(loss)?, set.aleatoric(loss)?)))?;
            for (input, (epistemic, aleatoric)) in measures.into_iter().enumerate() {
                let exact = ReferenceSet::from_f32_logits(self.members(input)).uncertainty(loss);
                for (found, exact) in [
                    (epistemic, exact.epistemic),
                    (aleatoric.lower, exact.lower),
                    (aleatoric.upper, exact.upper),
                ] {
                    let distance = (found.to_f64() - exact).abs() / exact.max(1.0);
                    ensure!(
                        distance <= TOLERANCE,
                        "on input {input} the device's {} measure is {found}, and the reference's {exact}",
                        loss.name()
                    );
                    greatest = greatest.max(distance);
                }
            }
        }
        Ok(greatest)
    }

    /// The logits as a `.npy` file that `score` reads.
    pub fn npy(&self) -> Result<Vec<u8>> {
        let inputs = self.0[0].len();
        let logits = (0..inputs).flat_map(|input| self.members(input).flatten().copied());
        crate::formats::outputs::npy([inputs, self.0.len(), self.classes()], logits)
    }
}
