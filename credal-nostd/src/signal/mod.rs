//! From samples to the members' input: windows, sensor health, and each kind of features.

mod features;
mod health;
mod mel;
mod moments;
mod plain;
mod scaling;
#[cfg(feature = "tooling")]
mod spec;
mod spectral;
mod spectrum;
mod window;

pub use features::{Extraction, FeatureKind, FeatureSizes, check_features, run_features};
pub use health::{HealthCheck, HealthLimits};
pub use mel::Mel;
pub use plain::Plain;
pub use scaling::{Scaling, sample};
#[cfg(feature = "tooling")]
pub(crate) use spec::feature_spec;
pub use spectral::Spectral;
pub use window::{Stream, Window, WindowShape};
#[cfg(feature = "tooling")]
pub use {mel::LONGEST_MEL_FRAME, plain::SAMPLE_SHIFT, spec::FeatureSpec};
