//! From scores to a verdict.

mod guard;
mod policy;
mod verdict;
mod whitening;

pub use guard::{Guard, GuardInput, direction};
pub use policy::{Limit, Policy};
pub use verdict::{Decision, Reason, Scores, Verdict};
pub use whitening::Whitening;
