//! What the host knows of a model file beyond what a device reads.

pub mod notes;
pub mod target;
pub mod weights;
