//! From samples to the members' input: windows, sensor health and features.

mod features;
mod health;
mod moments;
mod scaling;
mod spectrum;
mod window;

#[cfg(feature = "tooling")]
pub use features::SAMPLE_SHIFT;
pub use features::{
    Extract, FeatureKind, Features, MAX_CORRELATED, extract_levels, extract_spectral,
};
pub use health::{Checkup, HealthLimits};
pub use scaling::Scaling;
pub use spectrum::Spectrum;
pub use window::{Stream, Window};
