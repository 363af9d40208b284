//! Measures a call's stack by painting the free stack first.

#![allow(unsafe_code)]

use core::hint::black_box;
use core::ptr;

const PAINT: u32 = 0xC5ED_A15A;
/// The size of the painted area, which is more stack than the library takes for any model.
const PAINTED_BYTES: usize = 2048;

/// Runs `call` and returns how far below this function's frame it wrote.
///
/// The loops make no calls, since a callee's frame would lie in the paint.
#[inline(never)]
pub fn depth(call: &mut dyn FnMut()) -> u32 {
    let top: usize;
    // SAFETY: the instruction only reads the stack pointer.
    #[cfg(target_arch = "riscv32")]
    unsafe {
        core::arch::asm!("mv {}, sp", out(reg) top, options(nomem, preserves_flags))
    };
    // SAFETY: the instruction only reads the stack pointer.
    #[cfg(target_arch = "arm")]
    unsafe {
        core::arch::asm!("mov {}, sp", out(reg) top, options(nomem, preserves_flags))
    };
    let bottom = top - PAINTED_BYTES;

    let mut address = bottom;
    while address < top {
        // SAFETY: the words below the stack pointer are free RAM; `SCRATCH_BYTES` leaves more than
        // these between the stack and the statics.
        unsafe { ptr::with_exposed_provenance_mut::<u32>(address).write_volatile(PAINT) };
        address += size_of::<u32>();
    }
    black_box(call)();

    address = bottom;
    while address < top {
        // SAFETY: these are the words painted above.
        if unsafe { ptr::with_exposed_provenance::<u32>(address).read_volatile() } != PAINT {
            break;
        }
        address += size_of::<u32>();
    }
    (top - address) as u32
}
