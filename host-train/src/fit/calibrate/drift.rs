//! The drift monitor's level, from whole held-out groups.
//!
//! Neighbouring inputs are much alike, so no test that takes them as independent would hold. The
//! monitor is instead run over each group in the order of time.

use super::{HeldOut, ScoredCase};
use credal_nostd::Score;
use credal_nostd::tooling::{DriftLimit, DriftMonitor};

/// The flag rises once this many more inputs have been above the level than below it.
const INPUTS: u32 = 6;
/// The flag may be raised on this share of a held-out group's inputs, on average.
const FALSE_ALARMS: f64 = 0.02;
/// A level of this many times the median novelty may raise it on this larger share. A few odd groups
/// would otherwise blind the monitor.
const HIGH_LEVEL: f64 = 2.0;
const FALSE_ALARMS_OF_HIGH: f64 = 0.04;
/// The levels that are tried are this many quantiles of the held-out novelty, from the lowest share
/// up. A lower one would let a run of a class that is always a little unusual raise the flag.
const LEVELS: usize = 64;
const LOWEST_SHARE: f64 = 0.9;
/// Groups that are too small to raise the flag, such as rows, are joined into this many runs.
const RUNS: usize = 10;

/// The drift monitor's settings, and the false alarms to expect from them.
#[derive(Clone, Copy, Debug)]
pub struct DriftCalibration {
    pub limit: DriftLimit,
    /// The estimated share of a new group's inputs on which the flag is raised. Each group is
    /// measured at the level that the others give. `None` if there is only one.
    pub false_alarms: Option<f64>,
}

/// The lowest level at which the held-out groups seldom raise the flag.
pub fn drift_limit(held_out: &HeldOut) -> DriftCalibration {
    let runs = runs(held_out);
    let mut novelties = Vec::from_iter(runs.iter().flatten().map(|case| case.scores.novelty));
    novelties.sort_unstable();
    let Some(last) = novelties.len().checked_sub(1) else {
        return DriftCalibration {
            limit: DriftLimit::NONE,
            false_alarms: None,
        };
    };
    let quantile = |share: f64| novelties[((share * last as f64).ceil() as usize).min(last)];
    let high = HIGH_LEVEL * quantile(0.5).to_f64();
    let limits = Vec::from_iter((0..=LEVELS).map(|step| {
        let share = LOWEST_SHARE + (1.0 - LOWEST_SHARE) * step as f64 / LEVELS as f64;
        limit(quantile(share))
    }));
    // At each limit, the share of each run on which the flag is raised.
    let raised = |&limit| Vec::from_iter(runs.iter().map(|run| share_raised(run, limit)));
    let shares = Vec::from_iter(limits.iter().map(raised));
    let totals = Vec::from_iter(shares.iter().map(|shares| shares.iter().sum::<f64>()));
    let lowest = |without: Option<usize>| {
        let others = runs.len() - usize::from(without.is_some());
        let passes = |&step: &usize| {
            let own = without.map_or(0.0, |run| shares[step][run]);
            let is_high = limits[step].novelty.to_f64() >= high;
            let allowed = if is_high {
                FALSE_ALARMS_OF_HIGH
            } else {
                FALSE_ALARMS
            };
            totals[step] - own <= allowed * others as f64
        };
        (0..LEVELS).find(passes).unwrap_or(LEVELS)
    };
    let left_out = (0..runs.len()).map(|run| shares[lowest(Some(run))][run]);
    DriftCalibration {
        limit: limits[lowest(None)],
        false_alarms: (runs.len() > 1).then(|| left_out.sum::<f64>() / runs.len() as f64),
    }
}

fn limit(novelty: Score) -> DriftLimit {
    DriftLimit {
        novelty,
        inputs: INPUTS,
    }
}

/// The healthy cases of known classes, in runs that each follow the order of time.
fn runs(held_out: &HeldOut) -> Vec<Vec<ScoredCase>> {
    let mut cases = Vec::from_iter(held_out.in_order().iter().map(|&at| held_out.cases[at]));
    cases.retain(|case| case.truth.is_some() && case.scores.healthy);
    let shortest = 2 * INPUTS as usize;
    let are_long = cases.len() >= shortest * held_out.data.count();
    cases.sort_by_key(|case| are_long.then_some(case.group));
    match are_long {
        true => cases
            .chunk_by(|a, b| a.group == b.group)
            .map(Vec::from)
            .collect(),
        false => (cases
            .chunks(cases.len().div_ceil(RUNS).max(shortest))
            .map(Vec::from))
        .collect(),
    }
}

fn share_raised(run: &[ScoredCase], limit: DriftLimit) -> f64 {
    let mut monitor = DriftMonitor::default();
    let raised = run
        .iter()
        .filter(|case| monitor.update(limit, &case.scores));
    raised.count() as f64 / run.len() as f64
}
