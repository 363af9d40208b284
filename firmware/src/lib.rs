//! Firmware around `credal-nostd`: a server for the link, and the boards that it runs on.

#![no_std]

pub mod board;
mod meter;
mod server;

pub use meter::Meter;
pub use server::serve;
