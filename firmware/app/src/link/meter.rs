//! A board's means of measuring a call's time and stack.

/// Measures calls. A method returns 0 for what the board cannot measure.
pub trait Meter {
    /// Whether [`count`](Self::count) gives cycles, rather than an emulator's instructions.
    const COUNTS_CYCLES: bool = true;

    /// Runs `call` and returns the cycles or the instructions that it took.
    fn count(&mut self, call: &mut dyn FnMut()) -> u64 {
        call();
        0
    }

    /// Runs `call` and returns the bytes of stack that it took.
    fn stack(call: &mut dyn FnMut()) -> u32 {
        call();
        0
    }
}

/// The [`Meter`] of a board that measures nothing.
pub struct Unmetered;

impl Meter for Unmetered {}
