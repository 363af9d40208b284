//! Calibrations on made-up data whose true risk is known.

use credal_nostd::{CredalSet, Policy, Score};
use host_train::fit::calibrate::target::{Bound, Promise, Target};
use host_train::fit::calibrate::{PolicyFamily, ScoredCase};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

/// Calibrations in each experiment.
pub const TRIALS: u64 = 1000;
/// The error that is asked for.
pub const MAX_ERROR: f64 = 0.05;

/// A population of inputs. Each has a *doubt*, its upper AU, which is uniform from 0 to ½.
#[derive(Clone, Copy, Debug)]
pub struct World {
    /// Groups in one calibration.
    pub groups: usize,
    /// The way in which the inputs of a group depend on one another.
    pub grouping: Grouping,
    /// Whether every input is wrong a little more often than [`MAX_ERROR`], so that any policy
    /// fails: the worst case for a search. Otherwise the chance of an error is 4 × doubt³.
    pub hopeless: bool,
}

/// The way in which inputs depend on one another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grouping {
    /// Each input is its own group.
    Rows,
    /// A group has 10 to 50 inputs, of nearly one doubt and with one draw for all their errors.
    Clusters,
    /// Groups are clusters, and one in ten is ten times as large.
    UnevenClusters,
}

/// The results of many calibrations.
#[derive(Clone, Copy, Debug, Default)]
pub struct TrialSummary {
    /// The share of the calibrations that gave a policy.
    pub granted: f64,
    /// The share of the calibrations that gave a policy whose true risk is too high.
    pub failed: f64,
    /// The mean true coverage of the policies given.
    pub coverage: f64,
}

impl TrialSummary {
    /// Summarises [`TRIALS`] calibrations, given whether each `granted` one failed, and its
    /// coverage.
    pub fn of(granted: &[(bool, f64)]) -> Self {
        Self {
            granted: granted.len() as f64 / TRIALS as f64,
            failed: granted.iter().filter(|(failed, _)| *failed).count() as f64 / TRIALS as f64,
            coverage: granted.iter().map(|(_, coverage)| coverage).sum::<f64>()
                / granted.len().max(1) as f64,
        }
    }
}

impl World {
    /// Calibrates [`TRIALS`] times at 95% confidence.
    pub fn calibrate(self, kind: Promise) -> TrialSummary {
        experiment(
            bound(MAX_ERROR, kind),
            |random| self.sample(random),
            |policy| {
                let threshold = policy.aleatoric.max.to_f64().min(0.5);
                (
                    self.hopeless || threshold.powi(3) > MAX_ERROR,
                    2.0 * threshold,
                )
            },
        )
    }

    fn sample(self, random: &mut ChaCha8Rng) -> Vec<ScoredCase> {
        let mut cases = Vec::new();
        for group in 0..self.groups {
            let (centre, draw): (f64, f64) = random.random();
            let size = match self.grouping {
                Grouping::Rows => 1,
                Grouping::UnevenClusters if random.random_bool(0.1) => {
                    random.random_range(100..=500)
                }
                Grouping::Clusters | Grouping::UnevenClusters => random.random_range(10..=50),
            };
            for _ in 0..size {
                let doubt = (centre + random.random_range(0.0..0.05)).fract() / 2.0;
                let chance = if self.hopeless {
                    1.001 * MAX_ERROR
                } else {
                    4.0 * doubt.powi(3)
                };
                cases.push(case(doubt as f32, draw < chance, group));
            }
        }
        cases
    }
}

/// A case of two classes and one member, whose upper zero-one AU is `doubt`.
pub fn case(doubt: f32, wrong: bool, group: usize) -> ScoredCase {
    let mut set = CredalSet::<2, 1>::new();
    let scores = set
        .push_probabilities(&[1.0 - doubt, doubt])
        .and_then(|()| Policy::zero_one(Score::INFINITY).scores(&set));
    ScoredCase {
        scores: scores.expect("a doubt is a probability"),
        truth: Some(usize::from(wrong)),
        group,
    }
}

/// Draws `count` of the groups of `cases` with replacement. The cases are sorted by group.
pub fn resample(cases: &[ScoredCase], count: usize, random: &mut ChaCha8Rng) -> Vec<ScoredCase> {
    let groups = Vec::from_iter(cases.chunk_by(|a, b| a.group == b.group));
    let drawn = (0..count).filter_map(|group| Some((group, *groups.choose(random)?)));
    drawn
        .flat_map(|(group, cases)| cases.iter().map(move |case| ScoredCase { group, ..*case }))
        .collect()
}

/// The target of at most `max_error` among accepted inputs, at 95% confidence.
pub fn bound(max_error: f64, kind: Promise) -> Target {
    Target::Error(Bound {
        max_error,
        confidence: 0.95,
        kind,
    })
}

/// The zero-one policies that `target` grants on [`TRIALS`] samples.
pub fn policies(
    target: Target,
    sample: impl Fn(&mut ChaCha8Rng) -> Vec<ScoredCase> + Sync,
) -> Vec<Policy> {
    let trial = |seed| {
        let cases = sample(&mut ChaCha8Rng::seed_from_u64(seed));
        let classes = cases.iter().filter_map(|case| case.truth).max()? + 1;
        target.granted(
            &cases,
            &PolicyFamily::of(Policy::zero_one(Score::INFINITY), classes),
        )
    };
    (0..TRIALS).into_par_iter().filter_map(trial).collect()
}

/// Calibrates on [`TRIALS`] samples. `truth` tells whether a policy misses the target, and its
/// coverage.
pub fn experiment(
    target: Target,
    sample: impl Fn(&mut ChaCha8Rng) -> Vec<ScoredCase> + Sync,
    truth: impl Fn(&Policy) -> (bool, f64),
) -> TrialSummary {
    TrialSummary::of(&Vec::from_iter(policies(target, sample).iter().map(truth)))
}
