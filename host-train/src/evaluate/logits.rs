//! A model's logits as a file that `score` and `calibrate --outputs` read.

use super::infer::{Outcome, RealLogits};
use crate::formats::outputs;
use anyhow::Result;
use credal_nostd::Model;

/// The real logits of `outcomes` as a `.npy` file of shape (inputs, members, classes).
pub fn npy(model: &Model<'_>, outcomes: &[Outcome]) -> Result<Vec<u8>> {
    let real = RealLogits::new(model);
    let logits = outcomes
        .iter()
        .flat_map(|outcome| real.of(&outcome.trace))
        .flatten();
    let shape = [outcomes.len(), model.members(), model.classes()];
    outputs::npy(shape, logits.map(|logit| logit as f32))
}
