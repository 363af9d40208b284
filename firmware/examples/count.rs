//! Checks the meter against loops and frames of known size.

#![no_std]
#![no_main]

use core::hint::black_box;
use credal_app::Meter;
use defmt_semihosting as _;
use firmware::board::{self, Clock, entry};

#[entry]
fn main() -> ! {
    let Some(mut clock) = Clock::take() else {
        board::exit(false)
    };
    // The last loop is long enough for SysTick to wrap several times.
    for turns in [0, 1, 1_000, 10_000_000] {
        let instructions = clock.count(&mut || spin(turns));
        defmt::info!("turns {=u32} instructions {=u64}", turns, instructions);
    }
    let bytes = Clock::stack(&mut || _ = black_box(&mut [0_u8; 1000]));
    defmt::info!("frame 1000 stack {=u32}", bytes);
    board::exit(true)
}

/// Runs a loop of two instructions for each turn.
#[allow(unsafe_code)]
fn spin(turns: u32) {
    // SAFETY: the loop only counts a register down.
    #[cfg(target_arch = "riscv32")]
    unsafe {
        core::arch::asm!(
            "2: addi {0}, {0}, -1",
            "bgez {0}, 2b",
            inout(reg) turns => _,
            options(nomem, nostack),
        );
    }
    // SAFETY: the loop only counts a register down.
    #[cfg(target_arch = "arm")]
    unsafe {
        core::arch::asm!(
            "2: subs {0}, #1",
            "bcs 2b",
            inout(reg) turns => _,
            options(nomem, nostack),
        );
    }
}
