//! Calls both ends of the link, on bytes that the compiler cannot see.
//!
//! This program keeps the name of each source file that could panic, for a test to read. It is
//! never run.

#![no_std]
#![no_main]

use core::hint::black_box;
#[cfg(target_arch = "arm")]
use cortex_m_rt::entry;
use credal_app::{Server, Unmetered};
use credal_nostd::Model;
use credal_nostd::link::{Decoder, Packet, Response};
#[cfg(target_arch = "riscv32")]
use riscv_rt::entry;

#[entry]
fn main() -> ! {
    let model = Model::parse(black_box(&[])).ok();
    let mut memory = [0; 1024];
    let mut server = Server::new(model.as_ref(), Unmetered, black_box(&mut memory), 0);
    let mut decoder = Decoder::new();
    loop {
        server.push(black_box(0), None, &mut |frame| _ = black_box(frame));
        black_box(decoder.push::<Packet<Response>>(black_box(0)));
    }
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo<'_>) -> ! {
    loop {
        black_box(info.location());
    }
}

/// Discards the log. The semihosting logger would link a panic of its own.
#[defmt::global_logger]
struct NoLog;

#[allow(unsafe_code)]
// SAFETY: the logger has no state, so no order of calls can harm it.
unsafe impl defmt::Logger for NoLog {
    fn acquire() {}
    unsafe fn flush() {}
    unsafe fn release() {}
    unsafe fn write(_: &[u8]) {}
}
