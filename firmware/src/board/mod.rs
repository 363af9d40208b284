//! QEMU's boards: microbit (Cortex-M0), mps2-an386 (M4), mps3-an547 (M55) and virt (RV32).

mod clock;
mod files;
mod flash;
mod stack;

pub use clock::Clock;
#[cfg(target_arch = "arm")]
pub use cortex_m_rt::entry;
pub use files::FilePort;
pub use flash::model_file;
#[cfg(target_arch = "riscv32")]
pub use riscv_rt::entry;

use semihosting::process;

/// The bytes of RAM that a program can use as scratch memory and still have enough stack.
pub const SCRATCH_BYTES: usize = if cfg!(board = "microbit") {
    11 << 10
} else {
    3 << 20
};

/// Ends the emulation.
pub fn exit(success: bool) -> ! {
    process::exit(i32::from(!success))
}

/// Nothing here should panic, and a test checks that `minimal` links no path to this handler.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    process::exit(101)
}
