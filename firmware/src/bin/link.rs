//! The firmware that `host-train verify` drives.

#![no_std]
#![no_main]

use defmt_semihosting as _;
use firmware::board::{self, Clock, FilePort, entry};
use static_cell::ConstStaticCell;

/// Most of the board's RAM, since the model is not known until start-up.
static SCRATCH: ConstStaticCell<[i16; board::SCRATCH_BYTES / 2]> = ConstStaticCell::new([0; _]);

#[entry]
fn main() -> ! {
    board::exit(run().is_some())
}

fn run() -> Option<()> {
    let (clock, memory) = (Clock::take()?, SCRATCH.try_take()?);
    firmware::serve(&mut FilePort::open(), clock, board::model_file(), memory)
        .inspect_err(|_| defmt::error!("the host's files cannot be read or written"))
        .ok()
}
