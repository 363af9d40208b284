//! Fits each part of a model to data in memory. Nothing here opens a file.

pub mod calibrate;
pub mod grid;
pub(crate) mod guard;
pub mod nn;
pub(crate) mod preprocess;
pub(crate) mod quantize;
pub mod train;
