//! Proves that a device computes what the host does.

mod board;
mod firmware;
mod footprint;
pub mod parity;
pub mod qemu;
mod session;

pub use board::Board;
pub use firmware::Firmware;
pub use footprint::Footprint;
pub use session::{Answers, replay};
