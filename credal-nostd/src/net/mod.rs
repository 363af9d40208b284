//! Int8 networks, in TensorFlow Lite Micro's arithmetic.

mod conv;
mod dense;
mod kernel;
mod matrix;
mod pool;
mod sweep;

pub use conv::{Convolution, Depthwise};
pub use dense::{Dense, OutputRange};
pub use matrix::{Matrix, padded};
pub use pool::{average_pool, max_pool};
#[cfg(feature = "tooling")]
pub use sweep::Run;
pub use sweep::{Axis, Patch, Sweep};

/// The side of a [`Tile`].
pub const LANES: usize = 4;

/// Four rows of four weights. A word holds one row, which suits Arm's dual multiply-accumulate,
/// and a load of the input serves four rows.
pub type Tile = [[i8; LANES]; LANES];
