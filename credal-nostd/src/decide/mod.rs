//! From scores to a verdict.

mod guard;
mod policy;
mod verdict;
mod whitening;

#[cfg(feature = "tooling")]
pub use guard::direction;
pub use guard::{Guard, GuardInput};
pub use policy::{Limit, Policy, StrictLimits};
pub use verdict::{Decision, Reason, Scores, Verdict};
pub use whitening::Whitening;
