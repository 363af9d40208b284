//! Counts of accepted and wrong answers in each group, on which every bound is based.

use super::ScoredCase;
use super::thresholds::Thresholds;
use credal_nostd::Policy;
use std::collections::BTreeMap;

/// One group's inputs under one policy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct GroupTally {
    pub inputs: usize,
    pub accepted: usize,
    /// The inputs that are accepted with a wrong class.
    pub wrong: usize,
}

/// Each tally that occurs, with the number of groups that have it.
#[derive(Clone, Debug, PartialEq)]
pub struct Evidence(pub Vec<(GroupTally, f64)>);

impl Evidence {
    /// Tallies the groups of `cases` under `policy`.
    pub fn of(cases: &[ScoredCase], policy: &Policy) -> Self {
        let mut counter = EvidenceCounter::new(cases);
        cases
            .iter()
            .filter(|case| case.is_accepted(policy))
            .for_each(|case| counter.accept(case));
        counter.evidence()
    }

    /// Tallies the groups of `cases` under each policy of `grid`.
    pub(super) fn on_grid(cases: &[ScoredCase], grid: &Thresholds) -> Vec<Self> {
        let mut counter = EvidenceCounter::new(cases);
        let steps = grid.entering(cases).into_iter().map(|entering| {
            entering.iter().for_each(|case| counter.accept(case));
            counter.evidence()
        });
        steps.collect()
    }

    /// The error among accepted inputs when every group weighs the same, as in a certificate.
    pub fn error_by_group(&self) -> f64 {
        let mean = |count: fn(&GroupTally) -> usize| {
            self.sum(|tally| count(tally) as f64 / tally.inputs as f64)
        };
        mean(|tally| tally.wrong) / mean(|tally| tally.accepted)
    }

    /// The mean over groups of the share of a group's inputs that is accepted wrongly.
    pub fn risk(&self) -> f64 {
        self.sum(|tally| tally.wrong as f64 / tally.inputs as f64) / self.groups()
    }

    /// The sum of `value` over the groups.
    pub fn sum(&self, value: impl Fn(&GroupTally) -> f64) -> f64 {
        self.0
            .iter()
            .map(|(tally, groups)| groups * value(tally))
            .sum()
    }

    /// The number of groups.
    pub fn groups(&self) -> f64 {
        self.sum(|_| 1.0)
    }

    /// The number of accepted inputs in all groups.
    pub fn accepted(&self) -> f64 {
        self.sum(|tally| tally.accepted as f64)
    }

    /// The number of inputs that are accepted with a wrong class, in all groups.
    pub fn wrong(&self) -> f64 {
        self.sum(|tally| tally.wrong as f64)
    }

    /// The share of the accepted inputs that is wrong; NaN if there are none.
    pub fn error(&self) -> f64 {
        self.wrong() / self.accepted()
    }

    /// The share of the inputs that is accepted.
    pub fn coverage(&self) -> f64 {
        self.accepted() / self.sum(|tally| tally.inputs as f64)
    }

    /// The evidence from `factor` times as many groups of the same kinds.
    pub fn scaled(&self, factor: f64) -> Self {
        Self(
            self.0
                .iter()
                .map(|&(tally, groups)| (tally, groups * factor))
                .collect(),
        )
    }
}

/// Updates the groups' tallies while cases are accepted one by one.
struct EvidenceCounter {
    tallies: Vec<GroupTally>,
    groups: BTreeMap<GroupTally, usize>,
}

impl EvidenceCounter {
    fn new(cases: &[ScoredCase]) -> Self {
        let count = cases.iter().map(|case| case.group + 1).max().unwrap_or(0);
        let mut tallies = vec![GroupTally::default(); count];
        let mut groups = BTreeMap::new();
        cases
            .iter()
            .for_each(|case| tallies[case.group].inputs += 1);
        for &tally in tallies.iter().filter(|tally| tally.inputs > 0) {
            *groups.entry(tally).or_default() += 1;
        }
        Self { tallies, groups }
    }

    fn accept(&mut self, case: &ScoredCase) {
        let tally = &mut self.tallies[case.group];
        match self.groups.remove(tally) {
            Some(groups @ 2..) => self.groups.insert(*tally, groups - 1),
            _ => None,
        };
        tally.accepted += 1;
        tally.wrong += usize::from(case.is_wrong());
        *self.groups.entry(*tally).or_default() += 1;
    }

    fn evidence(&self) -> Evidence {
        Evidence(
            self.groups
                .iter()
                .map(|(&tally, &groups)| (tally, groups as f64))
                .collect(),
        )
    }
}
