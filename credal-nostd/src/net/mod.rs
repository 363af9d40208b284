//! Int8 networks, in TensorFlow Lite Micro's arithmetic.

mod arena;
mod conv;
mod dense;
mod gather;
mod lookup;
mod mean;
mod pool;
mod sweep;

pub use arena::{Arena, Sizes};
pub use conv::{Convolution, Depthwise};
pub use dense::{Dense, Requantiser};
use gather::Gatherer;
pub use lookup::Lookup;
pub use mean::Mean;
pub use pool::{AveragePool, MaxPool};
pub use sweep::{Axis, Sweep};
#[cfg(feature = "tooling")]
pub use sweep::{Patch, Run};

/// A layer with int8 outputs.
pub trait Layer {
    fn sizes(&self) -> Sizes;

    /// Takes the arena's latest values, and leaves its outputs as the latest. `None` only if the
    /// arena is smaller than [`sizes`](Self::sizes) asks.
    fn run(&self, arena: &mut Arena<'_>) -> Option<()>;
}
