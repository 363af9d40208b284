//! The square root, rounded down.

/// ⌊√`x`⌋ for `x` below 2⁶².
#[inline]
pub(crate) fn sqrt(x: u64) -> u32 {
    if cfg!(any(target_arch = "x86_64", target_arch = "aarch64")) {
        by_float(x)
    } else {
        by_digits(x)
    }
}

/// Uses the FPU's square root, and corrects it where it is off by one.
#[inline]
fn by_float(x: u64) -> u32 {
    let near = libm::sqrt(x as i64 as f64) as i64 as u64;
    (near + u64::from((near + 1).pow(2) <= x) - u64::from(near.pow(2) > x)) as u32
}

/// Finds the root bit by bit, which takes far less flash than `u64::isqrt` and no division.
fn by_digits(x: u64) -> u32 {
    (0..31).rev().fold(0_u32, |root, bit| {
        let trial = root | 1 << bit;
        if u64::from(trial).pow(2) <= x {
            trial
        } else {
            root
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_ways_are_exact_around_squares() {
        for root in (1..1_u64 << 31)
            .step_by(10_007)
            .chain([1 << 30, (1 << 31) - 1])
        {
            for x in [root * root - 1, root * root, root * root + 2 * root] {
                assert_eq!([by_float(x), by_digits(x)], [x.isqrt() as u32; 2]);
            }
        }
    }
}
