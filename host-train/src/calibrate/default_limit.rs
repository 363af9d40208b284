//! The default limit: accept up to the score at which answers stop being right often enough.

use super::Case;
use super::case::class_counts;
use super::grid::Grid;

/// An answer is worth giving while those at its score are wrong less often than this.
pub const MOST_LOCAL_ERROR: f64 = 0.15;
/// Where few inputs have a score, the members' own probability stands in for them. It counts as
/// this many inputs, spread evenly over the scores from 0 to 1.
const PRIOR_INPUTS: f64 = 20.0;
/// A class with fewer inputs weighs less than the others, so that no single input sets the limit.
const FEWEST_FOR_FULL_WEIGHT: usize = 20;

/// The step of `grid` for the default limit.
///
/// The rule must hold both for the data's own mix of classes and for an even mix. Otherwise a
/// common class would hide the errors on a rare one.
pub fn step(cases: &[Case], grid: &Grid, classes: usize) -> usize {
    let entering = grid.entering(cases);
    let counts = class_counts(cases, classes);
    let present = counts.iter().filter(|&&count| count > 0).count();
    let even_share = cases.len() as f64 / present as f64;
    let balanced = |case: &Case| match case.truth {
        Some(class) => {
            even_share / counts[class].max(FEWEST_FOR_FULL_WEIGHT.min(even_share as usize)) as f64
        }
        None => 1.0,
    };
    best_step(&entering, |_| 1.0).min(best_step(&entering, balanced))
}

/// The step up to which the errors lie furthest below [`MOST_LOCAL_ERROR`] of the answers. It is
/// where an isotonic regression of the error on the score crosses that level.
fn best_step(entering: &[Vec<&Case>], weight: impl Fn(&Case) -> f64) -> usize {
    let (mut best, mut most) = (0, f64::NEG_INFINITY);
    let (mut margin, mut previous) = (0.0, 0.0);
    for (step, cases) in entering.iter().enumerate() {
        let threshold = Grid::threshold(step);
        margin += PRIOR_INPUTS * (threshold - previous) * (MOST_LOCAL_ERROR - threshold);
        previous = threshold;
        for case in cases {
            margin += weight(case) * (MOST_LOCAL_ERROR - f64::from(case.is_wrong()));
        }
        if margin > most {
            (best, most) = (step, margin);
        }
    }
    best
}
