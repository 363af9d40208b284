//! Firmware around `credal-nostd`: a server for the link, and the board that it runs on.

#![no_std]

pub mod board;
mod meter;
mod minimal;
mod server;

pub use meter::Meter;
pub use minimal::minimal;
pub use server::serve;
