//! RISC-V counts instructions itself. QEMU's count is right under `-icount shift=0`.

use core::hint::black_box;
use riscv::register::minstret;

pub struct InstructionCounter;

impl InstructionCounter {
    pub fn take() -> Option<Self> {
        Some(Self)
    }

    #[inline(never)] // Every measurement must have the same overhead.
    pub fn measure(&mut self, call: &mut dyn FnMut()) -> u64 {
        let before = minstret::read64();
        black_box(call)();
        minstret::read64().wrapping_sub(before)
    }
}
