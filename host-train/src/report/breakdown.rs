//! Results for each class, and for the worst group.

use crate::dataset::Grouped;
use crate::fit::calibrate::{GroupTally, ScoredCase};
use credal_nostd::{Model, Policy};
use serde::Serialize;

/// The names that a report gives to classes and groups.
#[derive(Clone, Debug)]
pub struct ReportNames {
    pub classes: Vec<String>,
    pub groups: Vec<String>,
}

impl ReportNames {
    /// The classes of `model`, and the groups of `data`.
    pub fn of(model: &Model<'_>, data: &Grouped) -> Self {
        Self {
            classes: model.labels().map(String::from).collect(),
            groups: data.names(),
        }
    }
}

/// One class's inputs under a policy.
#[derive(Clone, Debug, Default, Serialize)]
pub struct ClassResult {
    pub label: String,
    /// The inputs that have this label.
    pub inputs: usize,
    /// The class's inputs that are accepted as this class.
    pub accepted_rightly: usize,
    /// The class's inputs that are accepted as another class.
    pub accepted_wrongly: usize,
    /// The inputs with another label that are accepted as this class.
    pub false_answers: usize,
}

impl ClassResult {
    /// A result for each of the model's classes, in its order.
    pub fn all(cases: &[ScoredCase], policy: &Policy, names: &ReportNames) -> Vec<Self> {
        let blank = |label: &String| Self {
            label: label.clone(),
            ..Self::default()
        };
        let mut results = Vec::from_iter(names.classes.iter().map(blank));
        for case in cases {
            let accepted = case.is_accepted(policy);
            let wrong = case.is_wrong();
            results[case.scores.class].false_answers += usize::from(accepted && wrong);
            if let Some(class) = case.truth {
                results[class].inputs += 1;
                results[class].accepted_rightly += usize::from(accepted && !wrong);
                results[class].accepted_wrongly += usize::from(accepted && wrong);
            }
        }
        results
    }

    /// Divides `count` by the number of the class's inputs.
    pub fn share(&self, count: usize) -> f64 {
        count as f64 / self.inputs as f64
    }

    /// The share of the accepted answers with this label that is wrong; NaN if there are none.
    pub fn error_as_answer(&self) -> f64 {
        self.false_answers as f64 / (self.false_answers + self.accepted_rightly) as f64
    }
}

/// The group with the largest share of its inputs wrong and accepted.
#[derive(Clone, Debug, Serialize)]
pub struct WorstGroup {
    /// The group's name, or that of its first file.
    pub name: String,
    pub inputs: usize,
    pub accepted: usize,
    /// The group's inputs that are accepted with a wrong class.
    pub wrong: usize,
}

impl WorstGroup {
    /// Finds the worst group, and among equally bad ones the one that accepts least. `None` if
    /// every input is its own group.
    pub fn of(cases: &[ScoredCase], policy: &Policy, names: &ReportNames) -> Option<Self> {
        let mut tallies = vec![GroupTally::default(); names.groups.len()];
        for case in cases {
            let tally = &mut tallies[case.group];
            let accepted = case.is_accepted(policy);
            tally.inputs += 1;
            tally.accepted += usize::from(accepted);
            tally.wrong += usize::from(accepted && case.is_wrong());
        }
        if tallies.iter().all(|tally| tally.inputs <= 1) {
            return None;
        }
        let badness = |tally: &GroupTally| {
            [tally.wrong, tally.inputs - tally.accepted]
                .map(|count| count as f64 / tally.inputs as f64)
        };
        let groups = (tallies.iter().zip(&names.groups)).filter(|(tally, _)| tally.inputs > 0);
        let (tally, name) =
            groups.reduce(|worst, group| match badness(group.0) > badness(worst.0) {
                true => group,
                false => worst,
            })?;
        Some(Self {
            name: name.clone(),
            inputs: tally.inputs,
            accepted: tally.accepted,
            wrong: tally.wrong,
        })
    }
}
