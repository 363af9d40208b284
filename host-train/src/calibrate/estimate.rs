//! The *estimated* bound on the error among accepted inputs: Korn and Graubard's interval.
//!
//! Errors come in runs, so a group's inputs count as fewer independent ones. How many fewer is
//! estimated from the spread between the groups, which is why this is no guarantee.

use super::Evidence;
use statrs::distribution::{Beta, ContinuousCDF, StudentsT};

/// Beyond this many degrees of freedom Student's distribution hardly changes.
const MOST_FREEDOM: f64 = 10_000.0;

/// The one-sided upper bound on the error among accepted inputs. It is 1 unless two groups have
/// an accepted input, since one group shows no spread.
pub fn upper_bound(evidence: &Evidence, confidence: f64) -> f64 {
    let (groups, accepted) = (
        evidence.sum(|tally| f64::from(tally.accepted > 0)),
        evidence.accepted(),
    );
    if groups < 2.0 {
        return 1.0;
    }
    let error = evidence.error();
    let residuals =
        evidence.sum(|tally| (tally.wrong as f64 - error * tally.accepted as f64).powi(2));
    let variance = groups / (groups - 1.0) * residuals / accepted.powi(2);
    let independent = match variance > 0.0 {
        true => (error * (1.0 - error) / variance).min(accepted),
        false => accepted,
    };
    // The variance itself is known only as well as there are groups.
    let t = |count: f64| {
        let student = StudentsT::new(0.0, 1.0, (count - 1.0).min(MOST_FREEDOM));
        student.map_or(1.0, |student| student.inverse_cdf(confidence))
    };
    let effective = independent * (t(accepted) / t(groups)).powi(2).min(1.0);
    let Ok(beta) = Beta::new(error * effective + 1.0, (1.0 - error) * effective) else {
        return 1.0;
    };
    // Bisection, which ends whatever the parameters.
    let halve = |(low, high): (f64, f64), _| match low.midpoint(high) {
        middle if beta.cdf(middle) < confidence => (middle, high),
        middle => (low, middle),
    };
    (0..30).fold((error, 1.0), halve).1
}

/// The last of `grid` whose bound is at most `max_error`.
pub fn loosest(grid: &[Evidence], max_error: f64, confidence: f64) -> Option<usize> {
    grid.iter().rposition(|evidence| {
        evidence.wrong() < max_error * evidence.accepted()
            && upper_bound(evidence, confidence) <= max_error
    })
}
