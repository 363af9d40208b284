//! Counts the verdicts on the inputs of each class or group.

use super::Page;
use crate::dataset::Recording;
use crate::fit::calibrate::ScoredCase;
use credal_nostd::{Reason, Verdict};
use std::collections::{BTreeMap, HashMap};

/// The verdicts on the inputs of one class or group.
#[derive(Default)]
pub struct VerdictCounts {
    pub name: String,
    pub inputs: usize,
    /// The number of inputs accepted as each class.
    pub answers: BTreeMap<usize, usize>,
    /// The number of inputs accepted with a wrong class.
    pub wrong: usize,
    /// The number of inputs whose best guess is wrong, by that guess.
    pub mistakes: BTreeMap<usize, usize>,
    reasons: HashMap<Reason, usize>,
}

impl VerdictCounts {
    pub fn accepted(&self) -> usize {
        self.answers.values().sum()
    }

    pub fn abstained(&self, reason: Reason) -> usize {
        self.reasons.get(&reason).copied().unwrap_or(0)
    }

    /// Divides `count` by the number of inputs.
    pub fn share(&self, count: usize) -> f64 {
        count as f64 / self.inputs as f64
    }

    /// The share that got no right answer, where a wrong one counts double.
    pub fn trouble(&self) -> f64 {
        self.share(self.inputs - self.accepted() + 2 * self.wrong)
    }
}

impl Page<'_> {
    /// A tally for each class, in the model's order, and then for each label that the model lacks.
    pub(super) fn classes(&self) -> Vec<VerdictCounts> {
        let label =
            |recording: &Recording| recording.label.as_deref().unwrap_or_default().to_owned();
        self.tallies(|case, recording| {
            (
                (case.truth.unwrap_or(usize::MAX), label(recording)),
                label(recording),
            )
        })
    }

    /// A tally for each group.
    pub(super) fn groups(&self) -> Vec<VerdictCounts> {
        let names = self.shown.data.names();
        self.tallies(|case, _| (case.group, names[case.group].clone()))
    }

    fn tallies<K: Ord>(
        &self,
        key: impl Fn(&ScoredCase, &Recording) -> (K, String),
    ) -> Vec<VerdictCounts> {
        let mut tallies = BTreeMap::new();
        for (case, place) in self.shown.cases.iter().zip(&self.shown.places) {
            let (key, name) = key(case, &self.shown.data.data.recordings[place.recording]);
            let tally = tallies.entry(key).or_insert(VerdictCounts {
                name,
                ..VerdictCounts::default()
            });
            tally.inputs += 1;
            if case.is_wrong() {
                *tally.mistakes.entry(case.scores.class).or_default() += 1;
            }
            match self.model.policy().judge(case.scores).verdict {
                Verdict::Abstain { reason, .. } => *tally.reasons.entry(reason).or_default() += 1,
                Verdict::Accept { .. } => {
                    *tally.answers.entry(case.scores.class).or_default() += 1;
                    tally.wrong += usize::from(case.is_wrong());
                }
                // `Verdict` is non-exhaustive, and no other verdict is an answer.
                _ => {}
            }
        }
        tallies.into_values().collect()
    }
}
