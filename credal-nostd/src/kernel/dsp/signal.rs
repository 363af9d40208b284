//! The features' kernels.

use crate::kernel::operands::{Levels, Twiddle};
use crate::kernel::pair::Pair;
use crate::rows::rows_mut;
use core::arch::asm;
use zerocopy::transmute;

const BOTH_HALVES: u32 = 0x0001_0001;

fn halves(word: u32) -> [i32; 2] {
    [i32::from(word as i16), word as i32 >> 16]
}

/// Seven instructions a sample.
#[inline(never)]
pub fn levels(samples: &[i16]) -> Levels {
    let Some((&first, rest)) = samples.split_first() else {
        return Levels::default();
    };
    let (pairs, odd) = rest.as_chunks::<2>();
    let mut levels = Levels::of(first);
    if !pairs.is_empty() {
        let [mut least, mut most] = [u32::from(first as u16) * BOTH_HALVES; 2];
        // SAFETY: each turn reads one of `pairs`, and the word that starts a sample before it.
        unsafe {
            asm!(
                "2:",
                "ldr {before}, [{at}, #2]",
                "ldr {pair}, [{at}, #4]!",
                "smlad {sum}, {pair}, {ones}, {sum}",
                "ssub16 {rise}, {pair}, {least}",
                "sel {least}, {least}, {pair}",
                "ssub16 {rise}, {pair}, {most}",
                "sel {most}, {pair}, {most}",
                "ssub16 {rise}, {pair}, {before}",
                "ssub16 {before}, {before}, {pair}",
                "sel {rise}, {before}, {rise}",
                "uxtah {steps}, {steps}, {rise}",
                "add {steps}, {steps}, {rise}, lsr #16",
                "subs {count}, #1",
                "bne 2b",
                at = inout(reg) samples.as_ptr().wrapping_sub(1) => _,
                count = inout(reg) pairs.len() => _,
                ones = in(reg) BOTH_HALVES,
                sum = inout(reg) levels.sum,
                steps = inout(reg) levels.steps,
                least = inout(reg) least,
                most = inout(reg) most,
                pair = out(reg) _,
                before = out(reg) _,
                rise = out(reg) _,
                options(pure, readonly, nostack),
            );
        }
        let ([a, b], [c, d]) = (halves(least), halves(most));
        (levels.min, levels.max) = (a.min(b), c.max(d));
    }
    match (odd, samples) {
        (&[last], &[.., previous, _]) => levels.then(previous, last),
        _ => levels,
    }
}

/// Four instructions a sample. Each half of a count takes up to 2¹⁶ − 1 samples.
#[inline(never)]
pub fn count_ends(samples: &[i16], min: i16, max: i16) -> [usize; 2] {
    let (pairs, odd) = samples.as_chunks::<2>();
    let ends = |end: i16| u32::from(odd.first() == Some(&end));
    let (mut at_min, mut at_max) = (ends(min), ends(max));
    let (lowest, below_top) = (min as u16, max.abs_diff(min).wrapping_sub(1));
    for &pair in pairs {
        let pair: u32 = transmute!(pair);
        // SAFETY: it touches no memory.
        unsafe {
            asm!(
                // Of the height h above the minimum, 1 − h and h − (range − 1) saturate to 0 or are 1.
                "usub16 {pair}, {pair}, {lowest}",
                "uqsub16 {is_min}, {ones}, {pair}",
                "uqsub16 {pair}, {pair}, {below_top}",
                "add {at_min}, {is_min}",
                "add {at_max}, {pair}",
                pair = inout(reg) pair => _,
                lowest = in(reg) u32::from(lowest) * BOTH_HALVES,
                below_top = in(reg) u32::from(below_top) * BOTH_HALVES,
                ones = in(reg) BOTH_HALVES,
                at_min = inout(reg) at_min,
                at_max = inout(reg) at_max,
                is_min = out(reg) _,
                options(pure, nomem, nostack),
            );
        }
    }
    let total = |count: u32| ((count & 0xFFFF) + (count >> 16)) as usize;
    [total(at_min), total(at_max)]
}

/// Eight samples in 14 instructions.
#[inline(never)]
pub fn dot(a: &[i16], b: &[i16]) -> i64 {
    let Some(b) = b.get(..a.len()) else {
        return 0;
    };
    let ((blocks, a_rest), (_, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let (mut low, mut high) = (0_u32, 0_i32);
    if !blocks.is_empty() {
        // SAFETY: each turn reads one block of both slices, which are equally long.
        unsafe {
            asm!(
                "2:",
                ".rept 4",
                "ldr {x}, [{a}], #4",
                "ldr {y}, [{b}], #4",
                "smlald {low}, {high}, {x}, {y}",
                ".endr",
                "subs {count}, #1",
                "bne 2b",
                a = inout(reg) a.as_ptr() => _,
                b = inout(reg) b.as_ptr() => _,
                count = inout(reg) blocks.len() => _,
                low = inout(reg) low,
                high = inout(reg) high,
                x = out(reg) _,
                y = out(reg) _,
                options(pure, readonly, nostack),
            );
        }
    }
    let rest = a_rest.iter().zip(b_rest);
    rest.fold(i64::from(high) << 32 | i64::from(low), |sum, (&a, &b)| {
        sum + i64::from(a) * i64::from(b)
    })
}

/// These cores reverse a word's bits in one instruction.
#[inline(never)]
pub fn load_reversed(samples: &[[i16; 2]], bits: u32, offset: i32, data: &mut [Pair]) {
    let scaled = |x: i16| (i32::from(x) << 14 >> (bits % 32)) - offset;
    // The count runs in the top bits, which become the low ones.
    let (step, mut count) = ((data.len() / 2).reverse_bits(), 0_usize);
    for &[re, im] in samples {
        if let Some(place) = data.get_mut(count.reverse_bits()) {
            *place = Pair::new(scaled(re), scaled(im));
        }
        count = count.wrapping_add(step);
    }
}

/// A butterfly in 13 instructions.
#[inline(never)]
pub fn butterflies(data: &mut [Pair], span: usize, twiddles: &[Twiddle], stride: usize) {
    let last_angle = span.wrapping_sub(1).saturating_mul(stride);
    if stride == 0 || last_angle >= twiddles.len() {
        return;
    }
    for block in rows_mut(data, 2 * span) {
        // SAFETY: it takes `span` turns, from `last_angle` down to 0. Each reads that twiddle, and
        // changes one value in each half of `block`, from their ends down.
        unsafe {
            asm!(
                "2:",
                "ldr {a}, [{low}, #-4]!",
                "ldr {b}, [{low}, {span}, lsl #2]",
                "ldr {twiddle}, [{twiddles}, {angle}, lsl #2]",
                "smusdx {im}, {twiddle}, {b}",
                "smuad {b}, {twiddle}, {b}",
                "lsls {im}, #1",
                "pkhtb {b}, {im}, {b}, asr #15",
                "shadd16 {im}, {a}, {b}",
                "shsub16 {b}, {a}, {b}",
                "str {im}, [{low}]",
                "str {b}, [{low}, {span}, lsl #2]",
                "subs {angle}, {stride}",
                "bhs 2b",
                low = inout(reg) block.as_mut_ptr().wrapping_add(span) => _,
                angle = inout(reg) last_angle => _,
                twiddles = in(reg) twiddles.as_ptr(),
                span = in(reg) span,
                stride = in(reg) stride,
                a = out(reg) _,
                b = out(reg) _,
                im = out(reg) _,
                twiddle = out(reg) _,
                options(nostack),
            );
        }
    }
}
