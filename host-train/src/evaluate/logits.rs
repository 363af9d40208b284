//! A model's logits as a file that `score` and `calibrate --outputs` read.

use super::infer::{Outcome, RealLogits};
use crate::formats::outputs;
use anyhow::Result;
use credal_nostd::Model;

/// The real logits of `outcomes`, member after member for each.
pub fn real(model: &Model<'_>, outcomes: &[Outcome]) -> Vec<f32> {
    let real = RealLogits::new(model);
    let logits = outcomes.iter().flat_map(|outcome| real.of(&outcome.trace));
    logits.flatten().map(|logit| logit as f32).collect()
}

/// The [`real`] `logits` as a `.npy` file of shape (inputs, members, classes).
pub fn npy(model: &Model<'_>, logits: &[f32]) -> Result<Vec<u8>> {
    let [members, classes] = [model.members(), model.classes()];
    let shape = [logits.len() / (members * classes), members, classes];
    outputs::npy(shape, logits.iter().copied())
}
