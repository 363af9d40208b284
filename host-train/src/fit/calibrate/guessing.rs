//! Tests whether a model does better than guessing.

use super::case::class_counts;
use super::{ScoredCase, Unmet};

/// The normal quantile that a guesser's balanced accuracy stays below 19 times in 20.
const Z: f64 = 1.645;

/// Fails if guessing could have reached the balanced accuracy of `cases`.
///
/// Each class counts the same, so always naming the commonest class is guessing too.
pub fn check(cases: &[ScoredCase], classes: usize) -> Result<(), Unmet> {
    let inputs = class_counts(cases, classes);
    let mut right = vec![0.0; classes];
    for case in cases.iter().filter(|case| !case.is_wrong()) {
        right[case.scores.class] += 1.0;
    }
    let chance = (classes as f64).recip();
    let mut present = 0.0;
    let mut recalls = 0.0;
    let mut variance = 0.0;
    for (&inputs, right) in inputs.iter().zip(right).filter(|(inputs, _)| **inputs > 0) {
        present += 1.0;
        recalls += right / inputs as f64;
        variance += chance * (1.0 - chance) / inputs as f64;
    }
    if recalls > present * chance + Z * f64::sqrt(variance) {
        return Ok(());
    }
    Err(Unmet::Guessing {
        balanced_accuracy: recalls / f64::max(present, 1.0),
        classes,
        inputs: cases.len(),
    })
}
