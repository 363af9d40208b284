//! The device's end of the link.

mod meter;
mod replay;
mod server;

pub use meter::{Meter, Unmetered};
pub use server::{Field, Server};
