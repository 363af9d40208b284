//! The network layers' kernels for Helium.

use crate::kernel::operands::{LANES, Matrix, OutputRange, Quad, Scales};
use crate::kernel::{dsp, portable};

/// The number of bytes in a vector register.
const BYTES: usize = 16;

/// The matrix-vector product, in ten instructions for 64 multiply-accumulates.
#[inline(never)]
pub fn products(matrix: &Matrix<'_>, input: &[Quad<i8>], sums: &mut [Quad<i32>]) {
    let weights = matrix.tiles().as_ptr();
    let width = matrix.width();
    let strips = matrix.strips();
    if !weights.addr().is_multiple_of(4) || input.len() < width || sums.len() < strips {
        return portable::products(matrix, input, sums);
    }
    // A strip is whole groups of four tiles, and then a tail of one to four.
    let groups = (width - 1) / LANES;
    // SAFETY: for each strip, of which there is at least one, the code reads `width` aligned tiles
    // and `width` elements of `input`, and writes one of `sums`. The predicate limits the
    // tail's loads to the tiles and the inputs that exist.
    unsafe {
        vectors!(predicated [
            "vctp.32 {tail}",
            "add r2, {x}, {groups}, lsl #4",
            "vpst",
            "vldrbt.u8 q5, [r2]",
            // q4 holds the addresses of the tail's tiles, which are 16 bytes apart. VIDUP steps by
            // at most 8, so it counts in halved addresses.
            "add r2, {weights}, {groups}, lsl #6",
            "lsrs r2, #1",
            "vidup.u32 q4, r2, #8",
            "vshl.i32 q4, q4, #1",
            "2:",
            "vpstttt",
            "vldrwt.u32 q0, [q4]",
            "vldrwt.u32 q1, [q4, #4]",
            "vldrwt.u32 q2, [q4, #8]",
            "vldrwt.u32 q3, [q4, #12]",
            "vmladav.s8 r0, q0, q5",
            "vmladav.s8 r2, q1, q5",
            "vmladav.s8 r4, q2, q5",
            "vmladav.s8 r8, q3, q5",
            "wls lr, {groups}, 4f",
            "3:",
            "vld40.32 {{q0, q1, q2, q3}}, [{weights}]",
            "vld41.32 {{q0, q1, q2, q3}}, [{weights}]",
            "vld42.32 {{q0, q1, q2, q3}}, [{weights}]",
            "vld43.32 {{q0, q1, q2, q3}}, [{weights}]!",
            "vldrb.u8 q6, [{x}], #16",
            "vmladava.s8 r0, q0, q6",
            "vmladava.s8 r2, q1, q6",
            "vmladava.s8 r4, q2, q6",
            "vmladava.s8 r8, q3, q6",
            "le lr, 3b",
            "4:",
            "stmia {sums}!, {{r0, r2, r4, r8}}",
            "sub {x}, {x}, {groups}, lsl #4",
            "add {weights}, {weights}, {tail}, lsl #4",
            "vadd.i32 q4, q4, {strip_bytes}",
            "subs {strips}, #1",
            "bne 2b",
        ]
            weights = inout(reg) weights => _,
            x = inout(reg) input.as_ptr() => _,
            sums = inout(reg) sums.as_mut_ptr() => _,
            strips = inout(reg) strips => _,
            groups = in(reg) groups,
            strip_bytes = in(reg) width * BYTES,
            tail = in(reg) width - LANES * groups,
            out("r0") _, out("r2") _, out("r4") _, out("r8") _,
            out("d8") _, out("d9") _, out("d10") _, out("d11") _, out("d12") _, out("d13") _,
        );
    }
}

/// The depthwise sums, sixteen channels at a time. The last block may overlap the one before.
#[inline(never)]
pub fn depthwise(weights: &[i8], patch: &[i8], sums: &mut [i32]) {
    let channels = sums.len();
    if channels < BYTES || weights.len() < channels || patch.len() < weights.len() {
        return dsp::depthwise(weights, patch, sums);
    }
    for start in (0..channels).step_by(BYTES) {
        let start = start.min(channels - BYTES);
        // SAFETY: the code reads channels `start..start + 16` of each whole pixel of `weights` and
        // `patch`, which have at least one pixel, and writes the sums of those channels.
        unsafe {
            vectors!(
                "vmov.i32 q4, #0\n vmov q5, q4\n vmov q6, q4\n vmov q7, q4",
                "dls lr, {pixels}",
                "2:",
                "vldrb.u8 q0, [{weights}]",
                "add {weights}, {channels}",
                "vldrb.u8 q1, [{patch}]",
                "add {patch}, {channels}",
                // Widening twice deals the channels out to four vectors, which VST4 undoes.
                "vmullb.s8 q2, q0, q1",
                "vmullt.s8 q3, q0, q1",
                "vmovlb.s16 q0, q2\n vadd.i32 q4, q4, q0",
                "vmovlb.s16 q0, q3\n vadd.i32 q5, q5, q0",
                "vmovlt.s16 q0, q2\n vadd.i32 q6, q6, q0",
                "vmovlt.s16 q0, q3\n vadd.i32 q7, q7, q0",
                "le lr, 2b",
                "vst40.32 {{q4, q5, q6, q7}}, [{sums}]",
                "vst41.32 {{q4, q5, q6, q7}}, [{sums}]",
                "vst42.32 {{q4, q5, q6, q7}}, [{sums}]",
                "vst43.32 {{q4, q5, q6, q7}}, [{sums}]",
                weights = inout(reg) weights.as_ptr().wrapping_add(start) => _,
                patch = inout(reg) patch.as_ptr().wrapping_add(start) => _,
                sums = in(reg) sums.as_mut_ptr().wrapping_add(start),
                channels = in(reg) channels,
                pixels = in(reg) weights.len() / channels,
                out("d8") _, out("d9") _, out("d10") _, out("d11") _,
                out("d12") _, out("d13") _, out("d14") _, out("d15") _,
            );
        }
    }
}

/// The requantising loop, in 17 instructions for four outputs. `$store` narrows and stores them.
macro_rules! requantise {
    ($sums:ident, $scales:ident, $range:ident, $output:ident, $store:literal) => {
        let [zero_point, min, max] = $range.get();
        // SAFETY: tail predication limits the loop to the lanes that all three slices have.
        unsafe {
            vectors!(predicated [
                "vdup.32 q3, {min}",
                "vdup.32 q4, {max}",
                "wlstp.32 lr, {count}, 3f",
                "2:",
                "vldrw.u32 q0, [{sums}], #16",
                "vldrb.u8 q1, [r1], #16",
                "vqadd.s32 q0, q0, q1",
                "vldrb.u8 q1, [r1], #16",
                "vldrb.s32 q2, [r1], #4",
                "vpt.s32 gt, q2, zr",
                "vqshlt.s32 q0, q0, q2",
                "vqrdmulh.s32 q0, q0, q1",
                // One less for a negative value turns rounding half up into half away from zero.
                "vpttt.s32 lt, q2, zr",
                "vshrt.s32 q1, q0, #31",
                "vaddt.i32 q0, q0, q1",
                "vrshlt.s32 q0, q0, q2",
                "vqadd.s32 q0, q0, {zero_point}",
                "vmax.s32 q0, q0, q3",
                "vmin.s32 q0, q0, q4",
                $store,
                "letp lr, 2b",
                "3:",
            ]
                count = in(reg) $output.len().min(LANES * $sums.len().min($scales.len())),
                sums = inout(reg) $sums.as_ptr() => _,
                zero_point = in(reg) zero_point,
                min = in(reg) min,
                max = in(reg) max,
                // Widening loads and narrowing stores take only the low registers.
                inout("r1") $scales.as_ptr() => _,
                inout("r3") $output.as_mut_ptr() => _,
                out("d8") _, out("d9") _,
            );
        }
    };
}

#[inline(never)]
pub fn requantise(
    sums: &[Quad<i32>],
    scales: &[Scales],
    range: &OutputRange,
    output: &mut [Quad<i8>],
) {
    let output = output.as_flattened_mut();
    requantise!(sums, scales, range, output, "vstrb.32 q0, [r3], #4");
}

#[inline(never)]
pub fn requantise_wide(
    sums: &[Quad<i32>],
    scales: &[Scales],
    range: &OutputRange,
    output: &mut [i16],
) {
    requantise!(sums, scales, range, output, "vstrh.32 q0, [r3], #8");
}

#[inline(always)]
pub fn accumulate(values: &[i8], sums: &mut [i32]) {
    // SAFETY: tail predication limits the loop to the elements that both slices have.
    unsafe {
        vectors!(
            "wlstp.32 lr, {len}, 3f",
            "2:",
            "vldrb.s32 q0, [r1], #4",
            "vldrw.u32 q1, [{sums}]",
            "vadd.i32 q0, q0, q1",
            "vstrw.32 q0, [{sums}], #16",
            "letp lr, 2b",
            "3:",
            len = in(reg) values.len().min(sums.len()),
            sums = inout(reg) sums.as_mut_ptr() => _,
            // A widening load takes only the low registers.
            inout("r1") values.as_ptr() => _,
        );
    }
}
