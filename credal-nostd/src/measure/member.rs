//! One member's distribution, in integers.

/// The surprisal of a class whose probability is exactly 0.
pub const IMPOSSIBLE: u32 = u32::MAX;

/// A member's distribution, as probabilities and as their logarithms. A probability too small for
/// Q30 still has its logarithm.
#[derive(Clone, Copy)]
pub struct Distribution<'a> {
    /// The most probable class, found before any rounding.
    pub vote: usize,
    /// Each class's probability, in Q30.
    pub probabilities: &'a [u32],
    /// Each class's −log₂ probability, in Q20, or [`IMPOSSIBLE`].
    pub surprisals: &'a [u32],
}

impl Distribution<'_> {
    #[inline]
    pub fn probability(&self, class: usize) -> u32 {
        self.probabilities.get(class).copied().unwrap_or(0)
    }

    /// The probability of the most probable class.
    #[inline]
    pub fn top(&self) -> u32 {
        self.probability(self.vote)
    }
}

/// An iterator over a set's members that can be cloned for another pass.
pub trait Members<'a>: Iterator<Item = Distribution<'a>> + Clone {}

impl<'a, T: Iterator<Item = Distribution<'a>> + Clone> Members<'a> for T {}

/// The memory that a new [`Distribution`] is written to.
pub struct DistributionMut<'a> {
    pub vote: &'a mut u32,
    pub probabilities: &'a mut [u32],
    pub surprisals: &'a mut [u32],
}

/// The index and value of the first of the largest `values`.
#[inline]
pub fn argmax<T: PartialOrd>(values: impl Iterator<Item = T>) -> Option<(usize, T)> {
    values
        .enumerate()
        .reduce(|best, next| if next.1 > best.1 { next } else { best })
}

/// The least and the greatest of `values`.
#[inline]
pub fn ends<T: Copy + Default + Ord>(mut values: impl Iterator<Item = T>) -> [T; 2] {
    let first = values.next().unwrap_or_default();
    values.fold([first; 2], |[least, most], value| {
        [least.min(value), most.max(value)]
    })
}
