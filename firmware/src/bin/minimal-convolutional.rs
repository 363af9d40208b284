//! Its size is the flash figure that `host-train verify` reports for a model of any other layers.

#![no_std]
#![no_main]

use cortex_m_rt::entry;
use credal_nostd::Operator;

#[entry]
fn main() -> ! {
    firmware::minimal(Operator::ALL)
}
