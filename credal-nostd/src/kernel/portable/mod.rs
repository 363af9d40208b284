//! The kernels for any core. Every other family must give the same results.

mod bytes;
mod net;
mod signal;

pub use bytes::{copy_rows, fill, keep_greater};
pub use net::{accumulate, depthwise, products, requantise, requantise_wide};
pub use signal::{butterflies, count_ends, dot, levels, load_reversed};
