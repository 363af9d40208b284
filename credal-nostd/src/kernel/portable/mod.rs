//! The kernels for any core, which define the others.

mod net;
mod signal;

pub use net::{accumulate, copy_rows, depthwise, fill, greatest, products, requantise, requantise_wide};
pub use signal::{butterflies, count_ends, dot, levels, load_reversed};
