//! From scores to a verdict.

mod drift;
mod policy;
mod record;
mod verdict;

pub use drift::{DRIFT_TAG, DriftLimit, DriftMonitor};
pub use policy::{Limit, Policy, StrictLimits};
pub use record::{LIMITS_TAG, POLICY_TAG};
pub use verdict::{Decision, Reason, Scores, Verdict};
