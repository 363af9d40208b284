//! The feature extraction's kernels for Helium.

use crate::kernel::dsp;
use crate::kernel::operands::{LANES, Levels, Twiddle};
use crate::kernel::pair::Pair;

/// The levels of `samples`, in seven instructions for eight samples.
#[inline(never)]
pub fn levels(samples: &[i16]) -> Levels {
    let Some((&first, rest)) = samples.split_first() else {
        return Levels::default();
    };
    let mut levels = Levels::of(first);
    // SAFETY: tail predication limits the loads to `rest`, and to the sample before each of those.
    unsafe {
        vectors!(
            "wlstp.16 lr, {len}, 3f",
            "2:",
            "vldrh.u16 q1, [{at}, #-2]",
            "vldrh.u16 q0, [{at}], #16",
            "vaddva.s16 r2, q0",
            "vminv.s16 {min}, q0",
            "vmaxv.s16 {max}, q0",
            "vabav.s16 {steps}, q0, q1",
            "letp lr, 2b",
            "3:",
            len = in(reg) rest.len(),
            at = inout(reg) rest.as_ptr() => _,
            min = inout(reg) levels.min,
            max = inout(reg) levels.max,
            steps = inout(reg) levels.steps,
            inout("r2") levels.sum,
        );
    }
    levels
}

#[inline(never)]
pub fn count_ends(samples: &[i16], min: i16, max: i16) -> [usize; 2] {
    let [mut at_min, mut at_max] = [0; 2];
    // SAFETY: tail predication limits the loads to `samples`.
    unsafe {
        vectors!(predicated [
            "vmov.i16 q1, #1",
            "wlstp.16 lr, {len}, 3f",
            "2:",
            "vldrh.u16 q0, [{at}], #16",
            "vpt.i16 eq, q0, {min}",
            "vaddvat.u16 r2, q1",
            "vpt.i16 eq, q0, {max}",
            "vaddvat.u16 r4, q1",
            "letp lr, 2b",
            "3:",
        ]
            len = in(reg) samples.len(),
            at = inout(reg) samples.as_ptr() => _,
            min = in(reg) i32::from(min),
            max = in(reg) i32::from(max),
            inout("r2") at_min,
            inout("r4") at_max,
        );
    }
    [at_min, at_max]
}

#[inline]
pub fn dot(a: &[i16], b: &[i16]) -> i64 {
    let mut low = 0_u32;
    let mut high = 0_i32;
    // SAFETY: tail predication limits the loads to the samples that both slices have.
    unsafe {
        vectors!(
            "wlstp.16 lr, {len}, 3f",
            "2:",
            "vldrh.u16 q0, [{a}], #16",
            "vldrh.u16 q1, [{b}], #16",
            "vmlaldava.s16 r2, r3, q0, q1",
            "letp lr, 2b",
            "3:",
            len = in(reg) a.len().min(b.len()),
            a = inout(reg) a.as_ptr() => _,
            b = inout(reg) b.as_ptr() => _,
            inout("r2") low,
            inout("r3") high,
        );
    }
    i64::from(high) << 32 | i64::from(low)
}

/// Loads the FFT's input in 16-bit lanes. Their wrapping gives the same bits as the portable
/// kernel's truncation.
#[inline(never)]
pub fn load_reversed(samples: &[[i16; 2]], bits: u32, offset: i32, data: &mut [Pair]) {
    if data.is_empty() {
        return;
    }
    // SAFETY: tail predication limits the loads to `samples`. The stores use indices of ⌊log₂ len⌋
    // bits, which lie in `data`.
    unsafe {
        vectors!(
            "wlstp.32 lr, {len}, 3f",
            "2:",
            "vldrh.u16 q0, [{samples}], #16",
            "vshl.s16 q0, {shift}",
            "vsub.i16 q0, q0, {offset}",
            "vidup.u32 q1, r2, #1",
            "vbrsr.32 q1, q1, {index_bits}",
            "vstrw.32 q0, [{data}, q1, uxtw #2]",
            "letp lr, 2b",
            "3:",
            len = in(reg) samples.len(),
            samples = inout(reg) samples.as_ptr() => _,
            data = in(reg) data.as_mut_ptr(),
            index_bits = in(reg) data.len().ilog2(),
            shift = in(reg) 14 - (bits % 32) as i32,
            offset = in(reg) offset,
            inout("r2") 0 => _,
        );
    }
}

/// A stage of the FFT, in 11 instructions for four butterflies. The multiplications saturate where
/// the portable ones wrap, but no valid model has a twiddle that makes them overflow.
#[inline(never)]
pub fn butterflies(data: &mut [Pair], span: usize, twiddles: &[Twiddle], stride: usize) {
    let last_angle = span.wrapping_sub(1).saturating_mul(stride);
    let blocks = data.len().checked_div(span).unwrap_or(0) / 2;
    if !twiddles.as_ptr().addr().is_multiple_of(4)
        || last_angle >= twiddles.len()
        || !span.is_multiple_of(LANES)
        || blocks == 0
    {
        return dsp::butterflies(data, span, twiddles, stride);
    }
    // SAFETY: the code gathers aligned twiddles up to `last_angle`. For every four of the `span`
    // angles, it changes four values in each half of each of the whole `blocks`.
    unsafe {
        vectors!(
            "2:",
            "vidup.u32 q0, r2, #1",
            "vmul.i32 q0, q0, {stride}",
            "vldrw.u32 q3, [{twiddles}, q0, uxtw #2]",
            "mov {low}, {data}",
            "dls lr, {blocks}",
            "3:",
            "add {high}, {low}, {span}, lsl #2",
            "vldrw.u32 q1, [{high}]",
            "vqdmladh.s16 q2, q1, q3",
            "vldrw.u32 q0, [{low}]",
            "vqdmlsdhx.s16 q2, q1, q3",
            "vhadd.s16 q1, q0, q2",
            "vstrw.32 q1, [{low}]",
            "vhsub.s16 q1, q0, q2",
            "vstrw.32 q1, [{high}]",
            "add {low}, {high}, {span}, lsl #2",
            "le lr, 3b",
            "add {data}, #16",
            "cmp r2, {span}",
            "bne 2b",
            data = inout(reg) data.as_mut_ptr() => _,
            twiddles = in(reg) twiddles.as_ptr(),
            span = in(reg) span,
            stride = in(reg) stride,
            blocks = in(reg) blocks,
            low = out(reg) _,
            high = out(reg) _,
            inout("r2") 0 => _,
        );
    }
}
