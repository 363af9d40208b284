//! The four losses, each with its entropy H and its divergence D.

use super::member::{Distribution, IMPOSSIBLE, Members, ends};
use super::{Bounds, Score};
use crate::fixed::{LOG_BITS, ONE, UNIT_BITS, sqrt};

/// The loss that uncertainty is measured in (2024 paper, table 1).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Loss {
    /// Shannon entropy and Kullback-Leibler divergence, in bits.
    Log,
    /// The Brier loss: H = 1 − Σp² and D = Σ(p − q)².
    Brier,
    /// The spherical loss: H = 1 − ‖p‖ and D = ‖p‖ − p·q / ‖q‖. This follows equation 18; table 1
    /// divides by ‖p‖.
    Spherical,
    /// The zero-one loss: H = 1 − max p and D = max p − p\[argmax q\]. It measures uncertainty
    /// about the decision alone.
    #[default]
    ZeroOne,
}

impl Loss {
    /// The paper's four losses, in its order.
    pub const ALL: &[Self] = &[Self::Log, Self::Brier, Self::Spherical, Self::ZeroOne];

    /// The loss's name: `log`, `brier`, `spherical` or `zero-one`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Log => "log",
            Self::Brier => "brier",
            Self::Spherical => "spherical",
            Self::ZeroOne => "zero-one",
        }
    }

    /// The loss to expect from predicting `p` when `p` is true.
    #[inline]
    pub(super) fn entropy(self, p: Distribution<'_>) -> Score {
        match self {
            Self::Log => Score::from_fixed(cross_entropy(p, p), UNIT_BITS + LOG_BITS),
            Self::Brier => complement((overlap(p, p) >> UNIT_BITS) as u32),
            Self::Spherical => complement(norm(p)),
            Self::ZeroOne => complement(p.top()),
        }
    }

    /// The least and the greatest entropy of a member.
    #[inline]
    pub(super) fn entropies<'a>(self, members: impl Members<'a>) -> Bounds {
        let [lower, upper] = match self {
            // The square root is monotonic, so only the two extremes need it.
            Self::Spherical => {
                let [least, most] = ends(members.map(|p| overlap(p, p)));
                [complement(sqrt(most)), complement(sqrt(least))]
            }
            _ => ends(members.map(|p| self.entropy(p))),
        };
        Bounds { lower, upper }
    }

    /// The largest D(p, q) of two members: the extra loss to expect from predicting q when p is
    /// true.
    #[inline]
    pub(super) fn largest_divergence<'a>(self, members: impl Members<'a>) -> Score {
        match self {
            Self::Log => largest_kullback_leibler(members),
            Self::Brier => {
                let distance = |p: Distribution<'_>, q: Distribution<'_>| {
                    let pairs = p.probabilities.iter().zip(q.probabilities);
                    pairs.map(|(a, b)| u64::from(a.abs_diff(*b)).pow(2)).sum()
                };
                Score::from_fixed(largest_of_pairs(members, distance), 2 * UNIT_BITS)
            }
            Self::Spherical => largest_spherical(members),
            Self::ZeroOne => zero_one(members).0,
        }
    }

    /// The loss to expect from predicting `q` when `p` is true. Under the zero-one loss, `q` is the
    /// chance of guessing each class.
    pub(super) fn risk(self, p: Distribution<'_>, q: Distribution<'_>) -> Score {
        let hit = overlap(p, q);
        match self {
            Self::Log => Score::from_fixed(cross_entropy(p, q), UNIT_BITS + LOG_BITS),
            Self::Brier => {
                let risk = (u64::from(ONE).pow(2) + overlap(q, q)).saturating_sub(2 * hit);
                Score::from_fixed(risk, 2 * UNIT_BITS)
            }
            Self::Spherical => complement(hit.checked_div(norm(q).into()).unwrap_or(0) as u32),
            Self::ZeroOne => complement((hit >> UNIT_BITS) as u32),
        }
    }
}

/// The largest `value` of two different `items`, taking each pair once.
#[inline]
fn largest_of_pairs<T: Copy>(
    mut items: impl Iterator<Item = T> + Clone,
    value: impl Fn(T, T) -> u64,
) -> u64 {
    let mut largest = 0;
    while let Some(first) = items.next() {
        for second in items.clone() {
            largest = largest.max(value(first, second));
        }
    }
    largest
}

#[inline]
pub(super) fn complement(value: u32) -> Score {
    Score::from_unit(ONE.saturating_sub(value))
}

/// The dot product of `a` and `b`. `a` sums to 1 in Q30, so the result stays below 2⁶³.
#[inline]
fn dot(a: &[u32], b: &[u32]) -> u64 {
    let products = a.iter().zip(b).map(|(&a, &b)| u64::from(a) * u64::from(b));
    products.sum()
}

/// The dot product p·q in Q60.
#[inline]
fn overlap(p: Distribution<'_>, q: Distribution<'_>) -> u64 {
    dot(p.probabilities, q.probabilities)
}

/// The Euclidean norm ‖p‖ in Q30.
#[inline]
fn norm(p: Distribution<'_>) -> u32 {
    sqrt(overlap(p, p))
}

/// The cross-entropy −Σ p log₂ q in Q50.
#[inline]
fn cross_entropy(p: Distribution<'_>, q: Distribution<'_>) -> u64 {
    dot(p.probabilities, q.surprisals)
}

#[inline]
fn largest_kullback_leibler<'a>(members: impl Members<'a>) -> Score {
    // The divergence is infinite unless all members rule out the same classes.
    let rules_out = |member: Distribution<'_>| {
        member.surprisals.iter().copied().fold(0, u32::max) == IMPOSSIBLE
    };
    let differ = |(p, q): (Distribution<'_>, Distribution<'_>)| {
        let mut pairs = p.surprisals.iter().zip(q.surprisals);
        pairs.any(|(&p, &q)| (p == IMPOSSIBLE) != (q == IMPOSSIBLE))
    };
    if members.clone().any(rules_out) && members.clone().zip(members.clone().skip(1)).any(differ) {
        return Score::INFINITY;
    }
    let excess = members.clone().map(|p| {
        let largest = members
            .clone()
            .map(|q| cross_entropy(p, q))
            .fold(0, u64::max);
        largest.saturating_sub(cross_entropy(p, p))
    });
    Score::from_fixed(excess.fold(0, u64::max), UNIT_BITS + LOG_BITS)
}

/// The largest spherical divergence. Members are taken in blocks, so that few norms are computed
/// twice and memory stays fixed.
#[inline]
fn largest_spherical<'a>(members: impl Members<'a>) -> Score {
    // Both directions are ‖p‖‖q‖ − p·q, over one norm or the other.
    let widen = |largest: u64, (p, a): (Distribution<'_>, u32), (q, b): (Distribution<'_>, u32)| {
        let excess = (u64::from(a) * u64::from(b)).saturating_sub(overlap(p, q));
        let norm = u64::from(a.min(b));
        // Most pairs do not raise the maximum, and need no division.
        if excess > largest * norm {
            excess.checked_div(norm).unwrap_or(0)
        } else {
            largest
        }
    };
    let mut rest = members.map(|member| (member, norm(member)));
    let mut largest = 0;
    loop {
        let mut block = heapless::Vec::<_, 6>::new();
        for later in rest.by_ref().take(block.capacity()) {
            largest = block
                .iter()
                .fold(largest, |largest, &first| widen(largest, first, later));
            let _ = block.push(later);
        }
        if block.is_empty() {
            return Score::from_fixed(largest, UNIT_BITS);
        }
        for later in rest.clone() {
            largest = block
                .iter()
                .fold(largest, |largest, &first| widen(largest, first, later));
        }
    }
}

/// The zero-one EU, and the upper AU, which the same pass gives at little cost.
#[inline]
pub(super) fn zero_one<'a>(members: impl Members<'a>) -> (Score, Score) {
    let mut regret = 0;
    let mut least_top = ONE;
    for p in members.clone() {
        let voted = members.clone().map(|q| p.probability(q.vote));
        regret = regret.max(p.top() - voted.fold(p.top(), u32::min));
        least_top = least_top.min(p.top());
    }
    (Score::from_unit(regret), complement(least_top))
}
