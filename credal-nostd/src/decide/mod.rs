//! From scores to a verdict.

mod guard;
mod policy;
mod verdict;

pub use guard::{Guard, GuardInput, direction};
pub use policy::{Limit, Policy};
pub use verdict::{Decision, Reason, Scores, Verdict};
