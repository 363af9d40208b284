//! Runs a finished model over data, and measures the results.

pub mod infer;
pub mod metrics;
pub mod reference;
pub mod score;
