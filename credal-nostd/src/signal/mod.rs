//! From samples to the members' input: windows, sensor health and features.

mod features;
mod health;
mod moments;
mod scaling;
mod spectrum;
mod window;

#[cfg(feature = "tooling")]
pub use features::SAMPLE_SHIFT;
pub use features::{FeatureKind, Features, MAX_CORRELATED};
pub use health::{HealthLimits, is_healthy};
pub use scaling::Scaling;
pub use spectrum::Spectrum;
pub use window::{Stream, Window};
#[cfg(feature = "tooling")]
pub use {health::Condition, spectrum::Twiddle};
