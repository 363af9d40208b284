//! What `host-train` needs to build models: the pipeline's stages one at a time, and the writer.
//!
//! This module changes with `host-train` and is outside the compatibility promise.

mod describe;
mod layers;
mod parts;
mod read;
mod write;

pub use crate::decide::{GuardInput, direction};
pub use crate::fixed::Rescale;
pub use crate::kernel::{OutputRange, padded};
pub use crate::model::Plan;
pub use crate::model::format::limits;
pub use crate::net::{Axis, Mean, Patch, Run, Sweep};
pub use crate::signal::{FeatureKind, HealthLimits, MAX_CORRELATED, Mel, SAMPLE_SHIFT, Window};
pub use describe::{Description, LayerDescription, MemberDescription};
pub use layers::{DensePart, LayerPart, LookupPart, MemberPart};
pub use parts::{FeaturePart, GuardPart, rescale, sample, scaling};
pub use read::{feature_scales, members, notes};
pub use write::{
    Draft, records, reseal, with_members, with_policy, with_policy_and_notes, without_networks,
};
