//! The search for a bound on the error among accepted inputs, of either kind.

use super::search::Search;
use super::target::{Bound, Promise};
use super::{Evidence, certify, estimate};

impl Bound {
    /// The index of the last entry of `grid`, which runs from strict to loose, that keeps within
    /// the bound.
    pub(super) fn loosest(self, grid: &[Evidence]) -> Option<usize> {
        let search = Search::new(grid[0].groups(), self.max_error, self.confidence);
        match self.kind {
            Promise::Estimated => {
                search.loosest(grid, |evidence| estimate::p_value(evidence, self.max_error))
            }
            Promise::Certified => certify::loosest(grid, self.max_error, &search),
        }
    }

    /// The error in `evidence` that this kind of bound is about.
    pub(super) fn seen_error(self, evidence: &Evidence) -> f64 {
        match self.kind {
            Promise::Estimated => evidence.error(),
            Promise::Certified => evidence.error_by_group(),
        }
    }
}
