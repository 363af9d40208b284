//! A bound on the error among accepted inputs.

use super::search::Search;
use super::{Evidence, certify, estimate};
use serde::{Deserialize, Serialize};

/// A bound on the error among accepted inputs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bound {
    /// The most error.
    pub max_error: f64,
    /// The chance that the bound is to hold with.
    pub confidence: f64,
    /// What stands behind it.
    pub kind: Promise,
}

/// What stands behind a bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Promise {
    /// [An approximate test](estimate).
    Estimated,
    /// An exact test, on groups that had no other part in the model.
    Certified,
}

impl Promise {
    /// `estimated` or `certified`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Estimated => "estimated",
            Self::Certified => "certified",
        }
    }
}

impl Bound {
    /// The last step of `grid`, which runs from strict to loose, that keeps within the bound.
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
