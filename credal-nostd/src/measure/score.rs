//! The number that every measure gives.

use crate::fixed::{LOG_BITS, UNIT_BITS};
use core::fmt;

const STEPS_PER_UNIT: u32 = 1 << LOG_BITS;

/// An amount of uncertainty or novelty: 0 to 4096 in steps of 2⁻²⁰, or infinite.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Score(u32);

impl Score {
    /// The score of no uncertainty.
    pub const ZERO: Self = Self(0);
    /// The score above every other. As a limit, it lets everything pass.
    pub const INFINITY: Self = Self(u32::MAX);
    const LARGEST_FINITE: u32 = u32::MAX - 1;

    /// The score of `bits` steps of 2⁻²⁰; `u32::MAX` is infinity.
    pub const fn from_bits(bits: u32) -> Self {
        Self(bits)
    }

    /// The inverse of [`from_bits`](Self::from_bits).
    pub const fn to_bits(self) -> u32 {
        self.0
    }

    /// The nearest score, for a limit. NaN and negative values give the strictest, 0, and 4096 or
    /// more gives infinity.
    pub const fn from_f32(value: f32) -> Self {
        let half_steps = (value * (2 * STEPS_PER_UNIT) as f32) as u64;
        match half_steps.div_ceil(2) {
            steps @ ..0xFFFF_FFFF => Self(steps as u32),
            _ => Self::INFINITY,
        }
    }

    /// The score as a real number.
    pub const fn to_f32(self) -> f32 {
        match self {
            Self::INFINITY => f32::INFINITY,
            Self(steps) => steps as f32 / STEPS_PER_UNIT as f32,
        }
    }

    /// The score as a real number, exactly.
    pub const fn to_f64(self) -> f64 {
        match self {
            Self::INFINITY => f64::INFINITY,
            Self(steps) => steps as f64 / STEPS_PER_UNIT as f64,
        }
    }

    /// The finite score nearest to `value` × 2^−`bits`, for `bits` above 20.
    #[inline]
    pub(crate) fn from_fixed(value: u64, bits: u32) -> Self {
        let steps = (value >> (bits - LOG_BITS - 1)).div_ceil(2);
        Self(steps.min(Self::LARGEST_FINITE.into()) as u32)
    }

    /// The score nearest to a Q30 value.
    #[inline]
    pub(crate) fn from_unit(value: u32) -> Self {
        Self((value >> (UNIT_BITS - LOG_BITS - 1)).div_ceil(2))
    }

    /// The sum, which is infinite only if a term is.
    pub(crate) fn plus(self, other: Self) -> Self {
        match self.max(other) {
            Self::INFINITY => Self::INFINITY,
            _ => Self(self.0.saturating_add(other.0).min(Self::LARGEST_FINITE)),
        }
    }

    /// The difference of finite scores, or 0.
    pub(crate) fn minus(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }

    /// Splits a finite score into whole units and millionths, so that printing links no floating
    /// point.
    fn decimal(self) -> Option<(u32, u32)> {
        let millionths = (u64::from(self.0 % STEPS_PER_UNIT) * 1_000_000) >> (LOG_BITS - 1);
        (self != Self::INFINITY).then_some((self.0 >> LOG_BITS, millionths.div_ceil(2) as u32))
    }
}

impl From<Score> for f32 {
    fn from(score: Score) -> Self {
        score.to_f32()
    }
}

/// A score prints with six decimals, or as `inf`.
impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.decimal() {
            Some((whole, millionths)) => write!(f, "{whole}.{millionths:06}"),
            None => f.write_str("inf"),
        }
    }
}

impl fmt::Debug for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(feature = "defmt")]
impl defmt::Format for Score {
    fn format(&self, f: defmt::Formatter<'_>) {
        match self.decimal() {
            Some((whole, millionths)) => defmt::write!(f, "{=u32}.{=u32:06}", whole, millionths),
            None => defmt::write!(f, "inf"),
        }
    }
}

/// The ends of a range of scores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Bounds {
    /// The least score in the range.
    pub lower: Score,
    /// The greatest score in the range.
    pub upper: Score,
}

/// Total uncertainty as the sum of two kinds, in bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Decomposition {
    /// The sum of the aleatoric and the epistemic part.
    pub total: Score,
    /// The part that more data would not remove.
    pub aleatoric: Score,
    /// The part that more data could remove.
    pub epistemic: Score,
}

impl Decomposition {
    /// Splits `total` given its aleatoric part, which rounding may have put a step above it.
    pub(crate) fn with_aleatoric(total: Score, aleatoric: Score) -> Self {
        Self {
            total: total.max(aleatoric),
            aleatoric,
            epistemic: total.minus(aleatoric),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use alloc::string::ToString;

    #[test]
    fn floats_round_to_nearest_and_clamp() {
        let bits = |value| Score::from_f32(value).to_bits();
        assert_eq!([bits(0.25), bits(4e-7), bits(6e-7)], [1 << 18, 0, 1]);
        assert_eq!([bits(-1.0), bits(f32::NAN)], [0, 0]);
        assert_eq!([bits(4096.0), bits(f32::INFINITY)], [u32::MAX; 2]);
    }

    #[test]
    fn prints_as_a_real_number() {
        assert_eq!(Score::from_f32(3.015625).to_string(), "3.015625");
        assert_eq!(Score::from_bits((1 << 20) - 1).to_string(), "0.999999");
        assert_eq!(Score::INFINITY.to_string(), "inf");
    }
}
