//! What the user asks of the limits, and the policy that meets it.

use super::grid::Grid;
use super::unmet::LEAST_COVERAGE;
use super::{Bound, Case, Evidence, Family, Promise, Unmet, default_limit, risk};
use credal_nostd::{Policy, Score};
use serde::{Deserialize, Serialize};

/// What the limits on uncertainty are set for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Target {
    /// Limits that follow how often the answers at each score are right.
    #[default]
    Default,
    /// The strictest limits that accept this share. At 1, only health and the guard abstain.
    Coverage(f64),
    /// The loosest limits that keep the error among accepted inputs within a bound.
    Error(Bound),
    /// The loosest limits under which at most this share of a new group's inputs is expected to be
    /// wrong and accepted.
    Risk(f64),
}

impl Target {
    /// The bound on the error among accepted inputs, if that is what is asked for.
    pub fn bound(self) -> Option<Bound> {
        match self {
            Self::Error(bound) => Some(bound),
            Self::Default | Self::Coverage(_) | Self::Risk(_) => None,
        }
    }

    /// Whether a bound is to be certified. Nothing else may then learn from the cases.
    pub fn certifies(self) -> bool {
        self.bound()
            .is_some_and(|bound| bound.kind == Promise::Certified)
    }

    /// Whether a share of the inputs is to be accepted, however poor the answers.
    pub fn is_quota(self) -> bool {
        matches!(self, Self::Coverage(_))
    }

    /// The flags that ask for this target; none for the default.
    pub fn flags(self) -> Option<String> {
        match self {
            Self::Default => None,
            Self::Coverage(coverage) => Some(format!("--coverage {coverage}")),
            Self::Risk(max_risk) => Some(format!("--max-risk {max_risk}")),
            Self::Error(bound) => Some(format!(
                "--max-error {} --confidence {}{}",
                bound.max_error,
                bound.confidence,
                if self.certifies() { " --certify" } else { "" }
            )),
        }
    }

    /// The policy of `family` that meets the target on `cases`, of which there is at least one.
    pub fn granted(self, cases: &[Case], family: &Family) -> Option<Policy> {
        let grid = Grid::of(family);
        let step = match self {
            Self::Coverage(coverage) => return Some(for_coverage(cases, family, coverage)),
            Self::Default => default_limit::step(cases, &grid, family.classes)
                .filter(|&step| Evidence::of(cases, &grid.0[step]).coverage() >= LEAST_COVERAGE),
            Self::Error(bound) => bound.loosest(&Evidence::on_grid(cases, &grid)),
            Self::Risk(max_risk) => risk::loosest(&Evidence::on_grid(cases, &grid), max_risk),
        };
        step.map(|step| grid.0[step])
    }

    /// The [granted](Self::granted) policy, or why there is none and what can be had instead.
    pub fn policy(self, cases: &[Case], family: &Family) -> Result<Policy, Unmet> {
        self.granted(cases, family).ok_or_else(|| {
            let grid = Grid::of(family);
            match self {
                Self::Error(bound) => Unmet::error(bound, &Evidence::on_grid(cases, &grid)),
                Self::Risk(max_risk) => Unmet::risk(max_risk, &Evidence::on_grid(cases, &grid)),
                Self::Default | Self::Coverage(_) => Unmet::unreliable(cases, family, &grid),
            }
        })
    }
}

/// The strictest policy that accepts `coverage`, or the loosest if health and the guard pass less.
fn for_coverage(cases: &[Case], family: &Family, coverage: f64) -> Policy {
    let loosest = family.policy(Score::INFINITY);
    if coverage >= 1.0 {
        return loosest;
    }
    let passing = cases.iter().filter(|case| case.is_accepted(&loosest));
    let mut thresholds = Vec::from_iter(passing.map(|case| family.threshold(&case.scores)));
    thresholds.sort_unstable();
    let wanted = ((coverage * cases.len() as f64 - 1e-9).ceil() as usize).max(1);
    (thresholds.get(wanted - 1)).map_or(loosest, |&threshold| family.policy(threshold))
}
