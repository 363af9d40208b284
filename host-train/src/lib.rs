//! Trains, quantises, calibrates, exports and verifies models for [`credal_nostd`].
//!
//! The command line is the supported interface. These modules are public for the workspace's
//! tests and benchmarks, and may change in any release. `docs/architecture.md` maps them.

pub mod calibrate;
pub mod cli;
pub mod data;
pub mod device;
pub mod export;
mod files;
mod front;
pub mod grid;
mod guard;
pub mod infer;
pub mod job;
pub mod nn;
pub mod notes;
pub mod outputs;
pub mod paper;
mod quantize;
pub mod reference;
mod replace;
pub mod report;
pub mod score;
pub mod seed;
pub mod sets;
pub mod target;
mod tensor_file;
pub mod tflite;
pub mod train;
pub mod ui;
