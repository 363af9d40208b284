//! Indexes a slice without a check. The test that looks for panic routines must find one here.

#![no_std]
#![no_main]

use core::hint::black_box;
use firmware::board::{self, entry};

#[entry]
#[allow(clippy::indexing_slicing)]
fn main() -> ! {
    board::exit(board::model_file()[black_box(0)] == 0)
}
