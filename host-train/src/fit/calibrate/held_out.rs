//! Labelled data, scored by members that have not learnt from it.

use super::{ScoredCase, cases};
use crate::dataset::{Grouped, Recording, WindowIndex};
use crate::evaluate::infer::{self, Outcome, RealLogits};
use anyhow::Result;
use credal_nostd::Model;

/// The scores of held-out data. Each list has an entry for each input, in the same order.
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
    /// Each input's most unusual feature.
    pub unusual_features: Vec<usize>,
}

impl HeldOut {
    /// Runs `model` on every input of `data`.
    pub fn score(model: &Model<'_>, data: Grouped) -> Result<Self> {
        let outcomes = infer::run_labelled(model, &data.data)?;
        Ok(Self::of(model, data, &outcomes))
    }

    /// The scores in the `outcomes` of `model` on `data`.
    pub fn of(model: &Model<'_>, data: Grouped, outcomes: &[Outcome]) -> Self {
        let real = RealLogits::new(model);
        let logits = outcomes.iter().map(|outcome| {
            let logits = real.of(&outcome.trace).into_iter().flatten();
            logits.map(|logit| logit as f32).collect()
        });
        Self {
            cases: cases(model, &data, outcomes),
            places: outcomes.iter().map(|outcome| outcome.place).collect(),
            logits: logits.collect(),
            unusual_features: outcomes
                .iter()
                .map(|o| o.trace.most_unusual_feature)
                .collect(),
            data,
        }
    }

    /// The indices of the inputs, file by file and in the order of time.
    pub fn in_order(&self) -> Vec<usize> {
        let mut order = Vec::from_iter(0..self.places.len());
        order.sort_by_key(|&index| {
            let recording = self.recording(index);
            (&recording.source, recording.row(self.places[index].start))
        });
        order
    }

    /// The recording that the input at `index` lies in.
    pub fn recording(&self, index: usize) -> &Recording {
        &self.data.data.recordings[self.places[index].recording]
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
        self.unusual_features.extend(other.unusual_features);
        self.data = self.data.joined(&other.data);
        self
    }
}
