//! The generalised Hartley measure, without a buffer of 2^K Möbius masses.
//!
//! Inverting the Möbius transform in equations 10 to 12 of the 2024 paper gives
//! GH = Σ c[|B|] · (p(B) − min p(B)) over the proper subsets B, for any one distribution p, where
//! c[b] = −Σⱼ (−1)ʲ C(K − b, j) log₂(b + j) is positive.

use super::member::Members;
use super::{Credal, MAX_EXPONENTIAL_CLASSES as MAX, Score, Storage};
use crate::Error;
use crate::fixed::UNIT_BITS;

/// The number of classes whose subsets are handled together in one block.
const BLOCK_BITS: usize = 6;
const WEIGHT_BITS: u32 = 60;

impl<S: Storage> Credal<S> {
    /// The generalised Hartley measure of imprecision, in bits.
    ///
    /// Computing it takes time in proportion to 2^K × M, and refuses more than
    /// [`MAX_EXPONENTIAL_CLASSES`](super::MAX_EXPONENTIAL_CLASSES) classes.
    pub fn hartley(&self) -> Result<Score, Error> {
        let members = self.members()?;
        let classes = self.exponential_classes()?;
        let least = least_masses(members.clone(), classes);
        // Rounding leaves each member's total a little off 1. The least keeps every term positive.
        let totals = members.map(|m| m.probabilities.iter().copied().map(u64::from).sum());
        let total: u64 = totals.min().unwrap_or(0);

        let weights = WEIGHTS
            .iter()
            .skip((classes - 1) * classes.saturating_sub(2) / 2);
        // Each class is in C(K − 1, b − 1) of the subsets of size b.
        let mut subsets = 1;
        let mut sum = 0_u128;
        for ((size, least), &weight) in (1..classes as u64).zip(least.iter().skip(1)).zip(weights) {
            sum += u128::from(weight) * u128::from((subsets * total).saturating_sub(*least));
            subsets = subsets * (classes as u64 - size) / size.max(1);
        }
        Ok(Score::from_fixed((sum >> WEIGHT_BITS) as u64, UNIT_BITS))
    }
}

/// Sums the least p(B) of any member over the subsets B of each size. The result is indexed by size.
fn least_masses<'a>(members: impl Members<'a>, classes: usize) -> [u64; MAX + 1] {
    let inner = classes.min(BLOCK_BITS);
    let mut sums = [0; MAX + 1];
    for outer in 0..1_u32 << (classes - inner) {
        let mut least = [i32::MAX; 1 << BLOCK_BITS];
        for member in members.clone() {
            let (low, high) = member
                .probabilities
                .split_at_checked(inner)
                .unwrap_or_default();
            let chosen = high
                .iter()
                .enumerate()
                .map(|(bit, &p)| p * (outer >> bit & 1));
            let mut masses = [chosen.sum::<u32>() as i32; 1 << BLOCK_BITS];
            // Each class doubles the subsets: those without it, and those with it.
            for (bit, &p) in low.iter().enumerate().take(BLOCK_BITS) {
                let (without, with) = masses.split_at_mut_checked(1 << bit).unwrap_or_default();
                with.iter_mut()
                    .zip(without)
                    .for_each(|(with, without)| *with = *without + p as i32);
            }
            least
                .iter_mut()
                .zip(masses)
                .for_each(|(least, mass)| *least = mass.min(*least));
        }
        for (subset, least) in (0..1_u32 << inner).zip(least) {
            if let Some(sum) = sums.get_mut((outer.count_ones() + subset.count_ones()) as usize) {
                *sum += least as u64;
            }
        }
    }
    sums
}

/// The weights c[1] to c[K − 1] for K = 2, 3 and so on, in Q60.
///
/// The alternating sums cancel about K bits, so they are taken from logarithms in Q100.
#[expect(clippy::indexing_slicing, reason = "it runs at compile time")]
static WEIGHTS: [u64; MAX * (MAX - 1) / 2] = {
    const ONE: i128 = 1 << 100;
    // `row[b]` starts as −ln b. For each K, Pascal's rule turns it into c[b] in nats.
    let mut row = [0_i128; MAX + 1];
    let mut n = 2;
    while n <= MAX {
        // ln n − ln (n − 1) = 2 artanh (1 / (2n − 1))
        let odd = 2 * n as i128 - 1;
        let mut power = ONE / odd;
        let mut divisor = 1;
        let mut step = 0;
        while power > 0 {
            step += 2 * power / divisor;
            power /= odd * odd;
            divisor += 2;
        }
        row[n] = row[n - 1] - step;
        n += 1;
    }
    let ln_2 = -row[2];

    let mut weights = [0; MAX * (MAX - 1) / 2];
    let mut first = 0;
    let mut classes = 2;
    while classes <= MAX {
        let mut size = classes - 1;
        while size > 0 {
            row[size] -= row[size + 1];
            weights[first + size - 1] = ((row[size] >> 36 << WEIGHT_BITS) / (ln_2 >> 36)) as u64;
            size -= 1;
        }
        first += classes - 1;
        classes += 1;
    }
    weights
};
