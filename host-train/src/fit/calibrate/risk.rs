//! Conformal risk control over groups (Angelopoulos et al. 2022).
//!
//! The risk is the expected share of a new group's inputs that is wrong and accepted. The risk only
//! grows as limits loosen, so the search over thresholds needs no correction.

use super::Evidence;

/// The risk that `evidence` supports: the groups' mean, with one more group that is wholly wrong.
pub fn supported(evidence: &Evidence) -> f64 {
    let groups = evidence.groups();
    (groups * evidence.risk() + 1.0) / (groups + 1.0)
}

/// The last step of `grid` that keeps within `max_risk`, unless that accepts nothing.
pub fn loosest(grid: &[Evidence], max_risk: f64) -> Option<usize> {
    grid.iter()
        .rposition(|evidence| supported(evidence) <= max_risk)
        .filter(|&step| grid[step].accepted() > 0.0)
}

/// The fewest groups that can support `max_risk`, if none of them has a wrong answer accepted.
pub fn fewest_groups(max_risk: f64) -> usize {
    (max_risk.recip() - 1.0 - 1e-9).ceil() as usize
}
