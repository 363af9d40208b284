//! The high word of a product. Armv6-M has no instruction for it, and four short products cost
//! half of the compiler's routine.

/// ⌊`a` × `b` / 2³²⌋, for factors of at most 2³¹.
#[inline(always)]
pub(crate) fn high(a: u32, b: u32) -> u32 {
    if cfg!(arm_thumb1) {
        high_by_halves(a, b)
    } else {
        ((u64::from(a) * u64::from(b)) >> 32) as u32
    }
}

/// `a` × `b` / 2³¹, rounded half up, for `b` of at least 0.
#[inline(always)]
pub(crate) fn rounded_q31(a: i32, b: i32) -> i32 {
    if cfg!(arm_thumb1) {
        rounded_by_halves(a, b)
    } else {
        ((i64::from(a) * i64::from(b) + (1 << 30)) >> 31) as i32
    }
}

/// The high and the low 16 bits of `word`.
#[inline(always)]
fn halves(word: u32) -> (u32, u32) {
    (word >> 16, word & 0xFFFF)
}

#[inline(always)]
fn high_by_halves(a: u32, b: u32) -> u32 {
    let (a_high, a_low) = halves(a);
    let (b_high, b_low) = halves(b);
    a_high * b_high + ((a_high * b_low + a_low * b_high + ((a_low * b_low) >> 16)) >> 16)
}

#[inline(always)]
fn rounded_by_halves(a: i32, b: i32) -> i32 {
    let doubled = (b as u32) << 1;
    let (a_high, a_low) = halves(a as u32);
    let (b_high, b_low) = halves(doubled);
    let first = a_high * b_low + ((a_low * b_low) >> 16) + (1 << 15);
    let second = a_low * b_high + (first & 0xFFFF);
    let unsigned = a_high * b_high + (first >> 16) + (second >> 16);
    // Read as unsigned, a negative `a` is 2³² too high.
    unsigned.wrapping_sub((a >> 31) as u32 & doubled) as i32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn halves_give_the_wide_products() {
        let spread = (0..300_u32).map(|step| step.wrapping_mul(0x9E37_79B9));
        let values = spread.chain([1, 0xFFFF, 1 << 30, (1 << 31) - 1, 1 << 31, u32::MAX]);
        for a in values.clone() {
            for b in values.clone() {
                let [c, d] = [a, b].map(|value| value.div_ceil(2));
                assert_eq!(high_by_halves(c, d), high(c, d));
                let a = a as i32;
                let b = (b >> 1) as i32;
                assert_eq!(rounded_by_halves(a, b), rounded_q31(a, b));
            }
        }
    }
}
