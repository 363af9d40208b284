//! Kernels that move rows of bytes.

use crate::kernel::dsp::bytes::each_row;
use crate::kernel::operands::Strides;

#[inline(always)]
pub fn fill(values: &mut [i8], value: i8) {
    // SAFETY: tail predication limits the stores to `values`.
    unsafe {
        vectors!(
            "vdup.8 q0, {value}",
            "wlstp.8 lr, {len}, 3f",
            "2:",
            "vstrb.8 q0, [{at}], #16",
            "letp lr, 2b",
            "3:",
            value = in(reg) i32::from(value),
            len = in(reg) values.len(),
            at = inout(reg) values.as_mut_ptr() => _,
        );
    }
}

#[inline(always)]
pub fn copy_rows(from: &[i8], to: &mut [i8], strides: Strides) {
    // SAFETY: tail predication limits the loads and stores to one row.
    unsafe {
        each_row!(
            vectors,
            from,
            to,
            strides,
            [
                "wlstp.8 lr, {len}, 3f",
                "2:",
                "vldrb.u8 q0, [{read}], #16",
                "vstrb.8 q0, [{write}], #16",
                "letp lr, 2b",
                "3:",
            ]
        )
    }
}

#[inline(always)]
pub fn keep_greater(from: &[i8], to: &mut [i8], strides: Strides) {
    // SAFETY: tail predication limits the loads and stores to one row.
    unsafe {
        each_row!(
            vectors,
            from,
            to,
            strides,
            [
                "wlstp.8 lr, {len}, 3f",
                "2:",
                "vldrb.u8 q0, [{read}], #16",
                "vldrb.u8 q1, [{write}]",
                "vmax.s8 q0, q0, q1",
                "vstrb.8 q0, [{write}], #16",
                "letp lr, 2b",
                "3:",
            ]
        )
    }
}
