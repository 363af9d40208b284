//! Counts instructions. QEMU runs with `-icount`, so that its clocks follow them exactly.

#[cfg(target_arch = "riscv32")]
mod minstret;
#[cfg(target_arch = "arm")]
mod systick;

use super::stack;
use credal_app::Meter;
#[cfg(target_arch = "riscv32")]
use minstret::Counter;
#[cfg(target_arch = "arm")]
use systick::Counter;

/// The board's [`Meter`].
pub struct Clock {
    counter: Counter,
    /// What measuring an empty call gives.
    overhead: u64,
}

impl Clock {
    /// Takes the core's counter over, which works once.
    pub fn take() -> Option<Self> {
        let mut counter = Counter::take()?;
        let overhead = counter.around(&mut || ());
        Some(Self { counter, overhead })
    }
}

impl Meter for Clock {
    const COUNTS_CYCLES: bool = false;

    fn count(&mut self, work: &mut dyn FnMut()) -> u64 {
        self.counter.around(work).saturating_sub(self.overhead)
    }

    fn stack(work: &mut dyn FnMut()) -> u32 {
        stack::depth(work)
    }
}
