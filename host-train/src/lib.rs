//! Trains, quantises, calibrates, exports and verifies models for [`credal_nostd`].
//!
//! The command line is the supported interface. These modules are public for the workspace's
//! tests and benchmarks, and may change in any release. `docs/architecture.md` maps them.

pub mod cli;
pub mod dataset;
pub mod device;
pub mod evaluate;
pub mod export;
pub mod fit;
pub mod formats;
pub mod model;
pub mod paper;
pub mod pipeline;
pub mod report;
pub mod support;
pub mod tflite;
