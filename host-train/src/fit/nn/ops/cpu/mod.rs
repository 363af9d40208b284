//! Our own operators for the CPU. Each runs on one core, since the members train in parallel.

mod convolution;
mod depthwise;
mod loss;
mod passes;
mod pool;
mod product;
mod sparse;
mod storage;

pub use convolution::convolve;
pub use depthwise::depthwise;
pub use loss::cross_entropy;
pub use pool::max_pool;
pub use storage::{floats, floats_mut};
