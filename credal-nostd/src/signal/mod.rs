//! From samples to the members' input: windows, sensor health and features.

mod features;
mod health;
mod mel;
mod moments;
mod scaling;
mod spectrum;
mod window;

pub use features::{
    Compute, FeatureKind, Features, MAX_CORRELATED, compute_mel, compute_plain, compute_spectral,
};
#[cfg(feature = "tooling")]
pub use features::{SAMPLE_SHIFT, extract_levels, extract_spectral};
pub use health::{Checkup, HealthLimits};
pub use mel::Mel;
pub use scaling::{Scaling, sample};
pub use spectrum::Spectrum;
pub use window::{Stream, Window};
