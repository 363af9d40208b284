//! Counts instructions. QEMU runs with `-icount`, so that its clocks follow them exactly.

#[cfg(target_arch = "riscv32")]
mod minstret;
#[cfg(target_arch = "arm")]
mod systick;

use super::stack;
use credal_app::Meter;
#[cfg(target_arch = "riscv32")]
use minstret::InstructionCounter;
#[cfg(target_arch = "arm")]
use systick::InstructionCounter;

/// The board's [`Meter`].
pub struct Clock {
    counter: InstructionCounter,
    /// The count for an empty call, which is subtracted from every measurement.
    overhead: u64,
}

impl Clock {
    /// Takes the core's counter over. A second call may return `None`.
    pub fn take() -> Option<Self> {
        let mut counter = InstructionCounter::take()?;
        let overhead = counter.measure(&mut || ());
        Some(Self { counter, overhead })
    }
}

impl Meter for Clock {
    const COUNTS_CYCLES: bool = false;

    fn count(&mut self, call: &mut dyn FnMut()) -> u64 {
        self.counter.measure(call).saturating_sub(self.overhead)
    }

    fn stack(call: &mut dyn FnMut()) -> u32 {
        stack::depth(call)
    }
}
