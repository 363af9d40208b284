//! RISC-V counts instructions itself. QEMU's count is right under `-icount shift=0`.

use core::hint::black_box;
use riscv::register::minstret;

pub struct Counter;

impl Counter {
    pub fn take() -> Option<Self> {
        Some(Self)
    }

    #[inline(never)] // So that every measurement has the same overhead.
    pub fn around(&mut self, work: &mut dyn FnMut()) -> u64 {
        let before = minstret::read64();
        black_box(work)();
        minstret::read64().wrapping_sub(before)
    }
}
