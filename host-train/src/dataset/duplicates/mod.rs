//! Finds samples that occur twice: within a data set, between two, or in what a model learnt from.

mod copies;
mod hashing;
mod overlap;
mod repeats;
mod seen;

pub use seen::{Resolution, Seen};
