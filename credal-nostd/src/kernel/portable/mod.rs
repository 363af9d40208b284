//! The kernels for any core, which define the others.

mod bytes;
mod net;
mod signal;

pub use bytes::{copy_rows, fill, keep_greater};
pub use net::{accumulate, depthwise, products, requantise, requantise_wide};
pub use signal::{butterflies, count_ends, dot, levels, load_reversed};
