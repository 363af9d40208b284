//! Shannon entropy of the members' mean, and its bounds over the box of their probability intervals.

use super::member::{Members, ends};
use super::{Bounds, Credal, Decomposition, Loss, MAX_EXPONENTIAL_CLASSES, Score, Storage};
use crate::Error;
use crate::fixed::{LOG_BITS, ONE, UNIT_BITS, log2};

/// −p log₂ p in Q50, for `p` in Q30.
#[inline]
pub(super) fn term(p: u32) -> u64 {
    u64::from(p) * u64::from((UNIT_BITS << LOG_BITS).saturating_sub(log2(p.into())))
}

/// A sum of [`term`]s as a score.
pub(super) fn bits(terms: u64) -> Score {
    Score::from_fixed(terms, UNIT_BITS + LOG_BITS)
}

/// The least and the greatest probability that a member gives each class.
fn intervals<'a>(
    members: impl Members<'a>,
    classes: usize,
) -> impl Iterator<Item = [u32; 2]> + Clone {
    (0..classes).map(move |class| ends(members.clone().map(|member| member.probability(class))))
}

impl<S: Storage> Credal<S> {
    /// The Bayesian baseline (2024 paper, equations 5 to 7): the entropy of the members' mean, the
    /// mean of their entropies, and the difference, which is the mutual information.
    pub fn bayesian(&self) -> Result<Decomposition, Error> {
        let members = self.members()?;
        let count = self.len() as u64;
        let mean = |sum: u64| (sum + count / 2).checked_div(count).unwrap_or(0) as u32;
        let columns = (0..self.classes()).map(|class| {
            term(mean(
                members
                    .clone()
                    .map(|m| u64::from(m.probability(class)))
                    .sum(),
            ))
        });
        let total = bits(columns.sum());
        let entropies = members.map(|member| u64::from(Loss::Log.entropy(member).to_bits()));
        let aleatoric = Score::from_bits(mean(entropies.sum()));
        Ok(Decomposition::with_aleatoric(total, aleatoric))
    }

    /// The greatest entropy of any distribution within the classes' probability intervals.
    pub fn box_upper_entropy(&self) -> Result<Score, Error> {
        let intervals = intervals(self.members()?, self.classes());
        // Water-filling: each class is as near to one level as its interval lets it be.
        let filled = |level: u32| {
            intervals
                .clone()
                .map(move |[lower, upper]| level.max(lower).min(upper))
        };
        let mut level = 0;
        for bit in (0..=UNIT_BITS).rev() {
            if filled(level | 1 << bit).map(u64::from).sum::<u64>() <= ONE.into() {
                level |= 1 << bit;
            }
        }
        Ok(bits(filled(level).map(term).sum()).max(self.aleatoric(Loss::Log)?.upper))
    }

    /// The least entropy of any distribution within the classes' probability intervals.
    ///
    /// The search tries every vertex, since the greedy method can be half a bit off. It therefore
    /// refuses more than [`MAX_EXPONENTIAL_CLASSES`] classes.
    pub fn box_lower_entropy(&self) -> Result<Score, Error> {
        let mut bounds = heapless::Vec::<ClassInterval, MAX_EXPONENTIAL_CLASSES>::new();
        for [lower, upper] in intervals(self.members()?, self.exponential_classes()?) {
            // The push cannot fail, since the number of classes was just checked.
            let _ = bounds.push(ClassInterval {
                lower,
                width: (upper - lower).into(),
                term: term(lower) as i64,
                gain: term(upper) as i64 - term(lower) as i64,
            });
        }
        let spare = i64::from(ONE)
            - bounds
                .iter()
                .map(|interval| i64::from(interval.lower))
                .sum::<i64>();
        let mut spare = spare
            .min(bounds.iter().map(|interval| interval.width).sum())
            .max(0);
        let mut terms: i64 = bounds.iter().map(|interval| interval.term).sum();

        // At a vertex some classes are raised to their upper ends, and one takes the rest. A Gray
        // code raises or lowers one class at each step.
        let mut raised = 0_u32;
        let mut least = i64::MAX;
        for step in 1..=1_u32 << bounds.len() {
            for (class, interval) in bounds.iter().enumerate() {
                if raised >> class & 1 == 0 && (0..=interval.width).contains(&spare) {
                    least = least
                        .min(terms - interval.term + term(interval.lower + spare as u32) as i64);
                }
            }
            let class = step.trailing_zeros();
            raised ^= 1 << class;
            if let Some(interval) = bounds.get(class as usize) {
                let sign = if raised >> class & 1 == 1 { 1 } else { -1 };
                spare -= sign * interval.width;
                terms += sign * interval.gain;
            }
        }
        let Bounds { lower, .. } = self.aleatoric(Loss::Log)?;
        Ok(bits(least.max(0) as u64).min(lower))
    }
}

/// One class's interval in Q30, with its entropy [`term`] at the lower end and the change up to
/// the upper.
struct ClassInterval {
    lower: u32,
    width: i64,
    term: i64,
    gain: i64,
}
