//! The two halves of a decision that a classifier and a seam share: from a window to features, and
//! from a credal set to a verdict. The networks run between them.

use crate::decide::DriftMonitor;
use crate::model::features;
use crate::signal::{Extraction, HealthCheck, Window};
use crate::{CredalSlice, Decision, Model, Score, Scores};

/// Fills `features` with those of `window`, and tells whether the sensor was healthy.
#[inline(always)]
pub fn extract(
    model: &Model<'_>,
    window: Window<'_>,
    scratch: &mut [i32],
    features: &mut [i8],
) -> Option<bool> {
    let mut extraction = Extraction {
        window,
        channels: model.channels(),
        health: HealthCheck::new(model.input.health),
        scratch,
        output: features,
    };
    features::extract(model.features.records, model.operators, &mut extraction)?;
    Some(extraction.health.is_healthy())
}

/// The scores of the members' `set`. An empty set has no uncertainty, so that a model without
/// members decides by its guard alone.
#[inline(always)]
pub fn scores(
    model: &Model<'_>,
    set: &CredalSlice<'_>,
    novelty: Score,
    healthy: bool,
) -> Option<Scores> {
    let of_set = match set.is_empty() {
        true => Scores::NONE,
        false => (model.scorer)(&model.policy, set).ok()?,
    };
    Some(Scores {
        healthy,
        novelty,
        ..of_set
    })
}

/// Holds an input's `scores` against the model's policy, and shows them to the drift `monitor`.
#[inline(always)]
pub fn decide(model: &Model<'_>, scores: Scores, monitor: &mut DriftMonitor) -> Decision {
    Decision {
        drift: monitor.update(model.drift, &scores),
        ..model.policy.judge(scores)
    }
}
