//! One labelled input, as calibration and the reports see it.

use crate::dataset::Grouped;
use crate::evaluate::infer::Outcome;
use credal_nostd::{Model, Policy, Scores, Verdict};

/// An input's scores, with its true class and its group.
#[derive(Clone, Copy, Debug)]
pub struct ScoredCase {
    /// The scores that the device computes for the input.
    pub scores: Scores,
    /// The true class; `None` for a label that the model does not have.
    pub truth: Option<usize>,
    /// The index of the input's group. Inputs of one group are not independent.
    pub group: usize,
}

impl ScoredCase {
    /// Whether the best guess is wrong.
    pub fn is_wrong(&self) -> bool {
        self.truth != Some(self.scores.class)
    }

    /// Whether `policy` accepts the best guess.
    pub fn is_accepted(&self, policy: &Policy) -> bool {
        matches!(policy.judge(self.scores).verdict, Verdict::Accept { .. })
    }
}

/// A case for each of the `outcomes` of `model` on `data`.
pub fn cases(model: &Model<'_>, data: &Grouped, outcomes: &[Outcome]) -> Vec<ScoredCase> {
    let classes: std::collections::HashMap<&str, usize> = model.labels().zip(0..).collect();
    let case = |outcome: &Outcome| {
        let label = data.data.recordings[outcome.place.recording]
            .label
            .as_deref();
        ScoredCase {
            scores: outcome.trace.decision.scores,
            truth: label.and_then(|label| classes.get(label).copied()),
            group: data.groups[outcome.place.recording],
        }
    };
    outcomes.iter().map(case).collect()
}

/// Counts the inputs of each class among `cases`. Labels that the model lacks are not counted.
pub(super) fn class_counts(cases: &[ScoredCase], classes: usize) -> Vec<usize> {
    let mut counts = vec![0; classes];
    for class in cases.iter().filter_map(|case| case.truth) {
        counts[class] += 1;
    }
    counts
}
