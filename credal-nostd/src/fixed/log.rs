//! Base-2 logarithm and exponential, each good to two parts in a million.
//!
//! Both keep their products within 32 bits, which is all that a Cortex-M0 multiplies.

use super::{LOG_BITS, ONE, UNIT_BITS};
use core::f64::consts::LN_2;

const INDEX_BITS: u32 = 6;
const STEPS: usize = 1 << INDEX_BITS;

/// 2⁻ˣ in Q30 at each step of [0, 1).
static EXP2_NEG: [u32; STEPS] = table(false);
/// log₂ (1 + x) in Q30 at each step of [0, 1], and one more for the last step's curvature.
static LOG2_1P: [u32; STEPS + 2] = table(true);

#[expect(clippy::indexing_slicing, reason = "it runs at compile time")]
const fn table<const LEN: usize>(logarithm: bool) -> [u32; LEN] {
    let mut table = [0; LEN];
    let mut step = 0;
    while step < LEN {
        let x = step as f64 / STEPS as f64;
        let y = match logarithm {
            true => series_log2_1p(x),
            false => series_exp2_neg(x),
        };
        table[step] = (y * ONE as f64 + 0.5) as u32;
        step += 1;
    }
    table
}

/// 2⁻ˣ in Q30, for `x` in Q20. The result never grows with `x`.
#[inline(always)]
pub(crate) fn exp2_neg(x: u32) -> u32 {
    const BETWEEN_BITS: u32 = LOG_BITS - INDEX_BITS;
    // 1 − 2⁻ᵗ is close to t (ln 2 − t ln² 2 / 2). CURVE is 0.3% less, for the cubic term.
    const SLOPE: u32 = (LN_2 * (1_u64 << 32) as f64) as u32;
    const CURVE: u32 = (LN_2 * LN_2 / 2.0 * 0.997 * (1 << (32 - LOG_BITS)) as f64) as u32;
    let index = (x >> BETWEEN_BITS) as usize % STEPS;
    let start = EXP2_NEG.get(index).copied().unwrap_or(0);
    let t = x % (1 << BETWEEN_BITS);
    let fall = (t * ((SLOPE - t * CURVE) >> 14)) >> 15; // Q23
    let fraction = start - (((start >> 15) * fall) >> 8);
    fraction >> (x >> LOG_BITS).min(31)
}

/// log₂ `x` in Q20, and 0 for 0.
#[cfg_attr(target_os = "none", inline(never))] // On a device, flash costs more than a call.
#[cfg_attr(not(target_os = "none"), inline)]
pub(crate) fn log2(x: u64) -> u32 {
    let (top, rest, below) = match ((x >> 32) as u32, x as u32) {
        (0, low) => (low | u32::from(low == 0), 0, 0),
        (high, low) => (high, low, 32),
    };
    let whole = top.ilog2();
    let below_leading_one = (top << (31 - whole) << 1) | rest >> whole;

    // Interpolate with the parabola through three table entries.
    let index = (below_leading_one >> (32 - INDEX_BITS)) as usize;
    let Some(&[y0, y1, y2]) = LOG2_1P.get(index..index + 3) else {
        return 0;
    };
    let t = below_leading_one << INDEX_BITS >> 16;
    let bend = (y1 - y0) - (y2 - y1);
    let slope = (y1 - y0) + (((0x1_0000 - t) * (bend >> 3)) >> 14);
    let fraction = y0 + ((t * ((slope + (1 << 8)) >> 9)) >> 7);
    let drop = UNIT_BITS - LOG_BITS;
    ((whole + below) << LOG_BITS) + ((fraction + (1 << (drop - 1))) >> drop)
}

const fn series_exp2_neg(x: f64) -> f64 {
    let mut sum = 1.0;
    let mut term = 1.0;
    let mut n = 1.0;
    while n < 20.0 {
        term *= -x * LN_2 / n;
        sum += term;
        n += 1.0;
    }
    sum
}

/// log₂(1 + x), from ln(1 + x) = 2 artanh(x / (2 + x)), whose series converges quickly.
const fn series_log2_1p(x: f64) -> f64 {
    let z = x / (2.0 + x);
    let mut sum = 0.0;
    let mut power = z;
    let mut n = 1.0;
    while n < 40.0 {
        sum += power / n;
        power *= z * z;
        n += 2.0;
    }
    2.0 * sum / LN_2
}

#[cfg(test)]
mod tests {
    use super::*;

    const STEP: f64 = 1.0 / (1 << LOG_BITS) as f64;

    #[test]
    fn exp2_is_accurate_and_never_grows() {
        let mut previous = ONE;
        for x in 0..3 << LOG_BITS {
            let value = exp2_neg(x);
            let exact = libm::exp2(-f64::from(x) * STEP) * f64::from(ONE);
            assert!((f64::from(value) / exact - 1.0).abs() < 8e-7, "at {x}");
            assert!(value <= previous, "at {x}");
            previous = value;
        }
        assert_eq!([exp2_neg(0), exp2_neg(u32::MAX)], [ONE, 0]);
    }

    #[test]
    fn log2_is_accurate_at_every_size() {
        let mut x = 1_u64;
        while let Some(next) = x.checked_add(1 + x / 10_000) {
            let error = f64::from(log2(x)) * STEP - libm::log2(x as f64);
            assert!(error.abs() < 2e-6, "at {x}: {error}");
            x = next;
        }
        assert_eq!([log2(0), log2(1), log2(1 << 63)], [0, 0, 63 << LOG_BITS]);
    }
}
