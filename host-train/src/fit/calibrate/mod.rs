//! Chooses limits from scores on data that the members have not seen.

mod bound;
mod case;
mod certify;
mod default_limit;
mod drift;
pub mod estimate;
mod evidence;
mod family;
mod guessing;
mod held_out;
mod novelty;
mod policy;
mod risk;
mod search;
mod strict;
pub mod target;
mod thresholds;
mod unmet;

pub use case::{ScoredCase, cases};
pub use drift::{DriftCalibration, drift_limit};
pub use evidence::{Evidence, GroupTally};
pub use family::PolicyFamily;
pub use held_out::HeldOut;
pub use novelty::{NoveltyLimit, USUAL_FALSE_ALARMS, normal_limit, novelty_limit};
pub use strict::{level_for_vibration, rescaled, strict_level, strict_limits};
pub use unmet::{MoreGroups, Offer, Unmet};
