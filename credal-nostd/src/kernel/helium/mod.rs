//! Helium (Cortex-M52, M55 and M85): sixteen bytes at a time.
//!
//! The build script selects these only for cores that have the instructions. Loads of bytes work at
//! any alignment; those of wider lanes need their lanes aligned. Rust cannot name the predicate
//! register, so a kernel that sets it is never inlined: the calling convention lets a callee change it.

#![allow(unsafe_code)]

/// `asm!` that may change q0 to q3 and the loop counter, which is lr.
macro_rules! vectors {
    ($($arguments:tt)*) => {
        core::arch::asm!(
            $($arguments)*
            out("lr") _,
            out("d0") _, out("d1") _, out("d2") _, out("d3") _,
            out("d4") _, out("d5") _, out("d6") _, out("d7") _,
            options(nostack),
        )
    };
}

mod bytes;
mod net;
mod signal;

pub use bytes::{copy_rows, fill, keep_greater};
pub use net::{accumulate, depthwise, products, requantise, requantise_wide};
pub use signal::{butterflies, count_ends, dot, levels, load_reversed};
