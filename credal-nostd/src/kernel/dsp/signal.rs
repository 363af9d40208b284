//! The feature extraction's kernels for the DSP extension.

use crate::kernel::operands::{Levels, Twiddle};
use crate::kernel::pair::Pair;
use crate::rows::rows_mut;
use core::arch::asm;
use zerocopy::transmute;

const BOTH_HALVES: u32 = 0x0001_0001;

fn halves(word: u32) -> [i32; 2] {
    [i32::from(word as i16), word as i32 >> 16]
}

/// The levels of `samples`, in seven instructions a sample.
#[inline(never)]
pub fn levels(samples: &[i16]) -> Levels {
    let Some((&first, rest)) = samples.split_first() else {
        return Levels::default();
    };
    let (pairs, odd) = rest.as_chunks::<2>();
    let mut levels = Levels::of(first);
    if !pairs.is_empty() {
        let [mut least, mut most] = [u32::from(first as u16) * BOTH_HALVES; 2];
        // SAFETY: each iteration reads one of `pairs`, and the word that starts a sample before it.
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
        let [even, odd] = halves(least);
        levels.min = even.min(odd);
        let [even, odd] = halves(most);
        levels.max = even.max(odd);
    }
    match (odd, samples) {
        (&[last], &[.., previous, _]) => levels.then(previous, last),
        _ => levels,
    }
}

/// Counts the samples at `min` and at `max`, in four instructions a sample. The even and the odd
/// samples are counted in the two halves of a word, up to 2¹⁶ − 1 each.
#[inline(never)]
pub fn count_ends(samples: &[i16], min: i16, max: i16) -> [usize; 2] {
    let (pairs, odd) = samples.as_chunks::<2>();
    let ends = |end: i16| u32::from(odd.first() == Some(&end));
    let mut at_min = ends(min);
    let mut at_max = ends(max);
    let lowest = min as u16;
    let below_top = max.abs_diff(min).wrapping_sub(1);
    for &pair in pairs {
        let pair: u32 = transmute!(pair);
        // SAFETY: the code touches no memory.
        unsafe {
            asm!(
                // With h = sample − min, the saturating 1 − h is 1 only at the minimum, and the
                // saturating h − (range − 1) is 1 only at the maximum.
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

/// The dot product, in 14 instructions for eight samples.
#[inline(never)]
pub fn dot(a: &[i16], b: &[i16]) -> i64 {
    let Some(b) = b.get(..a.len()) else {
        return 0;
    };
    let (blocks, a_rest) = a.as_chunks::<8>();
    let (_, b_rest) = b.as_chunks::<8>();
    let mut low = 0_u32;
    let mut high = 0_i32;
    if !blocks.is_empty() {
        // SAFETY: each iteration reads one block of both slices, which are equally long.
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

/// Loads the FFT's input in bit-reversed order. RBIT reverses each index in one instruction.
#[inline(never)]
pub fn load_reversed(samples: &[[i16; 2]], bits: u32, offset: i32, data: &mut [Pair]) {
    let scaled = |x: i16| (i32::from(x) << 14 >> (bits % 32)) - offset;
    // The count runs in the top bits, which become the low ones.
    let step = (data.len() / 2).reverse_bits();
    let mut count = 0_usize;
    for &[re, im] in samples {
        if let Some(place) = data.get_mut(count.reverse_bits()) {
            *place = Pair::new(scaled(re), scaled(im));
        }
        count = count.wrapping_add(step);
    }
}

/// A stage of the FFT, in 13 instructions a butterfly.
#[inline(never)]
pub fn butterflies(data: &mut [Pair], span: usize, twiddles: &[Twiddle], stride: usize) {
    let last_angle = span.wrapping_sub(1).saturating_mul(stride);
    if stride == 0 || last_angle >= twiddles.len() {
        return;
    }
    for block in rows_mut(data, 2 * span) {
        // SAFETY: the loop runs `span` times, from `last_angle` down to 0. Each iteration reads that
        // twiddle, and changes one value in each half of `block`, from their ends down.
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
