//! The report of a training run.

use super::calibration::MUCH_ERROR;
use super::{Calibration, Facts, Quantisation, Summary};
use crate::data::Grouped;
use crate::infer;
use crate::job::{Settings, Trained};
use crate::ui::{Ui, exact_percent, percent};
use anyhow::{Result, ensure};
use credal_nostd::Model;
use serde::Serialize;

/// The contents of `report.json`.
#[derive(Debug, Serialize)]
pub struct TrainingReport {
    /// What the model file holds.
    pub model: Facts,
    seed: u64,
    training_inputs: usize,
    training_groups: usize,
    /// The members that `--alpha` dropped, numbered from 0.
    dropped_members: Vec<usize>,
    /// The share of familiar inputs that the guard is expected to flag.
    pub false_alarms: f64,
    /// On the calibration groups, which the members have not seen.
    pub calibration: Calibration,
    /// On the test data, which nothing has seen.
    pub test: Option<Summary>,
    /// On the test data if there is any, and otherwise on the calibration groups. Imported members
    /// have no float form.
    pub quantisation: Option<Quantisation>,
    /// All that may make the figures worse than they look.
    pub warnings: Vec<String>,
}

impl TrainingReport {
    /// Measures what the job made.
    pub fn new(
        trained: &Trained,
        settings: &Settings,
        test: Option<&Grouped>,
        warnings: Vec<String>,
    ) -> Result<Self> {
        let model = Model::parse(&trained.model)?;
        let unseen = test.unwrap_or(&trained.calibration);
        let outcomes = infer::run(&model, &unseen.data)?;
        ensure!(
            !outcomes.is_empty(),
            "no test recording holds a window; pass a shorter --window"
        );
        let met = trained.unmet.is_none().then_some(settings.target);
        Ok(Self {
            model: Facts::new(&model),
            seed: settings.seed,
            training_inputs: trained.training.data.places(infer::windowing(&model)).len(),
            training_groups: trained.training.count(),
            false_alarms: trained.false_alarms,
            dropped_members: trained.dropped.clone(),
            calibration: Calibration::new(&trained.cases, model.policy(), model.classes(), met),
            test: test.map(|test| Summary::of(&model, test, &outcomes)),
            quantisation: Quantisation::new(&model, &trained.float, &unseen.data, &outcomes)?,
            warnings,
        })
    }

    /// Whether the test data has more error among accepted than the calibration's bound allows.
    pub fn breaks_bound(&self) -> bool {
        let both = self.test_error().zip(self.calibration.bound);
        both.is_some_and(|(error, bound)| error > bound.max_error)
    }

    fn test_error(&self) -> Option<f64> {
        self.test.as_ref()?.error_accepted
    }

    /// Warns of figures that make the model of little use, and takes in all warnings so far.
    pub fn check(&mut self, ui: &Ui) {
        self.calibration.check(ui);
        match (self.test_error(), self.calibration.bound) {
            (Some(error), Some(bound)) if self.breaks_bound() => ui.warn(format_args!(
                "on the test data {} of the accepted answers are wrong, above the bound of {}; that \
                 is chance, or the calibration groups do not resemble it",
                percent(error),
                exact_percent(bound.max_error)
            )),
            (Some(error @ MUCH_ERROR..), None) => ui.warn(format_args!(
                "on the test data {} of the accepted answers are wrong; record more that is like it",
                percent(error)
            )),
            _ => {}
        }
        self.warnings = ui.warnings();
    }
}
