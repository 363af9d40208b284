//! Set-valued answers: the classes that the members cannot rule out together.

use super::member::Distribution;
use super::{Credal, Storage};
use crate::Error;
use core::cmp::Reverse;

/// The rule by which one class rules another out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Dominance {
    /// One class's lower probability is above the other's upper probability. This rule is the more
    /// cautious.
    Interval,
    /// Every member finds one class more probable than the other.
    Maximality,
}

/// A sort key for a class's probability, which also orders those too small for Q30.
fn rank(member: Distribution<'_>, class: usize) -> (u32, Reverse<Option<u32>>) {
    (
        member.probability(class),
        Reverse(member.surprisals.get(class).copied()),
    )
}

impl<S: Storage> Credal<S> {
    /// The classes that no other rules out, in order. There is always at least one.
    ///
    /// ```
    /// use credal_nostd::{CredalSet, measure::Dominance};
    ///
    /// let mut set = CredalSet::<3, 2>::new(); // sitting, walking, stairs
    /// set.push_probabilities(&[0.1, 0.6, 0.3])?;
    /// set.push_probabilities(&[0.1, 0.3, 0.6])?;
    /// assert!(set.undominated(Dominance::Maximality)?.eq([1, 2])); // walking or stairs
    /// # Ok::<(), credal_nostd::Error>(())
    /// ```
    pub fn undominated(&self, rule: Dominance) -> Result<impl Iterator<Item = usize>, Error> {
        let members = self.members()?;
        let classes = 0..self.classes();
        let column = move |class| members.clone().map(move |member| rank(member, class));
        let highest_lower = classes
            .clone()
            .map(|class| column(class).min())
            .max()
            .flatten();
        Ok(classes.clone().filter(move |&class| {
            let beats = |other| {
                column(other)
                    .zip(column(class))
                    .all(|(other_rank, class_rank)| other_rank > class_rank)
            };
            // Whatever intervals rule out, maximality does too.
            column(class).max() >= highest_lower
                && (rule == Dominance::Interval || !classes.clone().any(beats))
        }))
    }
}
