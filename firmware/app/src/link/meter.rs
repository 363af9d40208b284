//! What a board can tell of a call's cost.

/// Measures calls. What it cannot measure is 0.
pub trait Meter {
    /// Whether [`count`](Self::count) gives cycles, rather than an emulator's instructions.
    const COUNTS_CYCLES: bool = true;

    /// Runs `work` and returns the cycles or the instructions that it took.
    fn count(&mut self, work: &mut dyn FnMut()) -> u64 {
        work();
        0
    }

    /// Runs `work` and returns the bytes of stack that it took.
    fn stack(work: &mut dyn FnMut()) -> u32 {
        work();
        0
    }
}

/// For a core that counts nothing.
pub struct Unmetered;

impl Meter for Unmetered {}
