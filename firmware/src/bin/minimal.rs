//! Its size is the flash figure that `host-train verify` reports for a model of dense layers.

#![no_std]
#![no_main]

use cortex_m_rt::entry;

#[entry]
fn main() -> ! {
    firmware::minimal(&[])
}
