//! The report beside a model of normal running.

use super::{Alarms, Facts};
use serde::Serialize;

/// The contents of `report.json` for a model without members.
#[derive(Debug, Serialize)]
pub struct NormalReport {
    pub model: Facts,
    /// The false alarms on normal running that the guard has not learnt from. Each group meets the
    /// limit that the others give.
    pub calibration: Alarms,
    /// The estimated share of a new group's inputs on which drift is raised.
    pub drift_false_alarms: Option<f64>,
    /// What is flagged in the test data, which had no part in the model.
    pub test: Option<Alarms>,
    /// The warnings of the run, each of which may make the results worse than they look.
    pub warnings: Vec<String>,
}

impl NormalReport {
    /// The text of `report.json`.
    pub fn to_json(&self) -> serde_json::Result<String> {
        Ok(serde_json::to_string_pretty(self)? + "\n")
    }
}
