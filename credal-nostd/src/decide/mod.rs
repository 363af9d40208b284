//! From scores to a verdict.

mod policy;
mod record;
mod verdict;

pub use policy::{Limit, Policy, StrictLimits};
pub use record::{POLICY_TAG, STRICT_TAG};
pub use verdict::{Decision, Reason, Scores, Verdict};
