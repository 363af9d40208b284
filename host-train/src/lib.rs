//! Trains, quantises, calibrates, exports and verifies models for [`credal_nostd`].
//!
//! The command line is the supported interface. The other modules are public only for the
//! workspace's tests and benchmarks, and may change in any release. `docs/architecture.md` maps them.

pub mod cli;
#[doc(hidden)]
pub mod dataset;
#[doc(hidden)]
pub mod device;
#[doc(hidden)]
pub mod evaluate;
#[doc(hidden)]
pub mod export;
#[doc(hidden)]
pub mod fit;
#[doc(hidden)]
pub mod formats;
#[doc(hidden)]
pub mod model;
#[doc(hidden)]
pub mod paper;
#[doc(hidden)]
pub mod pipeline;
#[doc(hidden)]
pub mod report;
#[doc(hidden)]
pub mod support;
#[doc(hidden)]
pub mod tflite;
