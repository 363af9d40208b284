//! Labelled data, scored by members that have not learnt from it.

use super::{ScoredCase, cases};
use crate::dataset::{Grouped, WindowIndex};
use crate::evaluate::infer::{self, RealLogits};
use anyhow::Result;
use credal_nostd::Model;

/// The scores of held-out data. `cases`, `places` and `logits` have an entry for each input, in the
/// same order.
#[derive(Clone, Debug)]
pub struct HeldOut {
    /// The recordings that the inputs lie in.
    pub data: Grouped,
    /// Each input's scores, true class and group.
    pub cases: Vec<ScoredCase>,
    /// Each input's position in `data`.
    pub places: Vec<WindowIndex>,
    /// Each input's real logits, member after member.
    pub logits: Vec<Vec<f32>>,
}

impl HeldOut {
    /// Runs `model` on every input of `data`.
    pub fn score(model: &Model<'_>, data: Grouped) -> Result<Self> {
        let outcomes = infer::run(model, &data.data)?;
        let real = RealLogits::new(model);
        let logits = outcomes.iter().map(|outcome| {
            let logits = real.of(&outcome.trace).into_iter().flatten();
            logits.map(|logit| logit as f32).collect()
        });
        Ok(Self {
            cases: cases(model, &data, &outcomes),
            places: outcomes.iter().map(|outcome| outcome.place).collect(),
            logits: logits.collect(),
            data,
        })
    }

    /// Appends the inputs of `other`, which shares no group with `self`.
    pub fn joined(mut self, other: Self) -> Self {
        let first_group = self.data.count();
        let first_recording = self.data.groups.len();
        self.cases.extend(other.cases.iter().map(|case| ScoredCase {
            group: first_group + case.group,
            ..*case
        }));
        self.places
            .extend(other.places.iter().map(|place| WindowIndex {
                recording: first_recording + place.recording,
                ..*place
            }));
        self.logits.extend(other.logits);
        self.data = self.data.joined(&other.data);
        self
    }
}
