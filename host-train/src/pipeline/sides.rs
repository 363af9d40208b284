//! The training and the calibration side of the data.

use super::plan::Plan;
use crate::dataset::Grouped;
use crate::fit::preprocess::FrontEnd;
use crate::support::ui::Ui;

/// The data, split, and what will be made of it. Every recording holds a window.
pub struct Sides {
    pub plan: Plan,
    pub labels: Vec<String>,
    pub training: Grouped,
    /// Empty if the training groups are cross-validated.
    pub calibration: Grouped,
}

impl Sides {
    /// The sides of a model whose classes are the training groups' labels.
    pub fn new(plan: Plan, training: Grouped, calibration: Grouped) -> Self {
        Self {
            plan,
            labels: training.data.labels(),
            training,
            calibration,
        }
    }

    pub fn cross_validates(&self) -> bool {
        self.calibration.groups.is_empty()
    }

    /// The front end that fits the training groups.
    pub fn front_end(&self, ui: &Ui) -> FrontEnd {
        let plan = &self.plan;
        FrontEnd::fit(
            &self.training.data,
            plan.windowing,
            plan.features.clone(),
            ui,
        )
    }
}
