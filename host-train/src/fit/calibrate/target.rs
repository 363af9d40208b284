//! The targets that a user can set for the limits.

use serde::{Deserialize, Serialize};

/// The goal that the limits on uncertainty are set for.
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

    /// Whether a bound is promised, on the error or on the risk.
    pub fn is_bound(self) -> bool {
        matches!(self, Self::Error(_) | Self::Risk(_))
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
}

/// A bound on the error among accepted inputs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bound {
    /// The largest allowed error among accepted inputs.
    pub max_error: f64,
    /// The chance that the bound is to hold with.
    pub confidence: f64,
    pub kind: Promise,
}

/// The kind of test that supports a bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Promise {
    /// An approximate test supports the bound.
    Estimated,
    /// An exact test supports the bound, on groups that had no other part in the model.
    Certified,
}

impl Promise {
    /// The word for the promise in messages: `estimated` or `certified`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Estimated => "estimated",
            Self::Certified => "certified",
        }
    }
}
