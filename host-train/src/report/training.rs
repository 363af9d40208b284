//! The report beside a model: how it was trained, and how its limits were set.

use super::summary::MUCH_ERROR;
use super::{Calibration, Facts, Quantisation, ReportNames, Summary};
use crate::dataset::Grouped;
use crate::evaluate::infer;
use crate::model::target::Target;
use crate::model::weights::WeightsFile;
use crate::pipeline::{Recalibrated, Settings, Trained};
use crate::support::ui::{Ui, exact_percent, percent};
use anyhow::{Result, ensure};
use credal_nostd::Model;
use serde::{Deserialize, Serialize};

/// The contents of `report.json`.
#[derive(Debug, Serialize)]
pub struct TrainingReport {
    pub model: Facts,
    /// The record of the model's training, if that is known.
    #[serde(flatten)]
    pub training: Option<Training>,
    /// Whether the calibration's figures are from the folds' models rather than from this one.
    pub cross_validated: bool,
    /// The figures on groups that the members who scored them had not seen.
    pub calibration: Calibration,
    /// The reason that the target was not met, if it was not.
    pub unmet: Option<String>,
    /// The figures on the test data, which had no part in the model.
    pub test: Option<Summary>,
    /// The effect of quantisation on the test data, or without any on the calibration groups.
    /// `None` for imported members, which have no float form.
    pub quantisation: Option<Quantisation>,
    /// The warnings of the run, each of which may make the results worse than they look.
    pub warnings: Vec<String>,
}

/// The part of a report that stays when the model is recalibrated.
#[derive(Debug, Serialize, Deserialize)]
pub struct Training {
    seed: u64,
    training_inputs: usize,
    training_groups: usize,
    /// The members that `--alpha` dropped, numbered from 0.
    dropped_members: Vec<usize>,
    /// The share of familiar inputs that the guard is expected to flag.
    pub false_alarms: f64,
}

impl TrainingReport {
    /// Measures a newly trained or imported model, on `test` too if there is any.
    pub fn new(trained: &Trained, settings: &Settings, test: Option<&Grouped>) -> Result<Self> {
        let model = Model::parse(&trained.model)?;
        let held_out = &trained.held_out;
        let measured = test.unwrap_or(&held_out.data);
        let outcomes = infer::run(&model, &measured.data)?;
        ensure!(
            !outcomes.is_empty(),
            "no test recording holds a window; pass a shorter --window"
        );
        let met = trained.unmet.is_none().then_some(settings.target);
        let names = ReportNames::of(&model, &held_out.data);
        let summary = |test| {
            let summary = Summary::of(&model, test, &outcomes);
            summary.counting_seen(&trained.float.seen, &model, test, &outcomes)
        };
        Ok(Self {
            model: Facts::new(&model)?,
            training: Some(Training {
                seed: settings.seed,
                training_inputs: trained.training_inputs,
                training_groups: trained.training_groups,
                dropped_members: trained.dropped.clone(),
                false_alarms: trained.false_alarms,
            }),
            cross_validated: trained.cross_validated,
            calibration: Calibration::new(&held_out.cases, model.policy(), &names, met),
            unmet: trained.unmet.as_ref().map(ToString::to_string),
            test: test.map(summary),
            quantisation: Quantisation::new(&model, &trained.float, &measured.data, &outcomes)?,
            warnings: Vec::new(),
        })
    }

    /// The report of a model with `new` limits for `target`. No earlier figure or bound is in it.
    pub fn recalibrated(
        new: &Recalibrated,
        target: Target,
        mut training: Option<Training>,
        float: Option<&WeightsFile>,
    ) -> Result<Self> {
        let model = Model::parse(&new.model)?;
        let held_out = &new.held_out;
        if let Some((training, rate)) = training.as_mut().zip(new.false_alarms) {
            training.false_alarms = rate;
        }
        let names = ReportNames::of(&model, &held_out.data);
        let data = &held_out.data.data;
        let quantisation = match float {
            Some(float) => Quantisation::new(&model, float, data, &infer::run(&model, data)?)?,
            None => None,
        };
        Ok(Self {
            model: Facts::new(&model)?,
            training,
            cross_validated: false,
            calibration: Calibration::new(&held_out.cases, model.policy(), &names, Some(target)),
            unmet: None,
            test: None,
            quantisation,
            warnings: Vec::new(),
        })
    }

    /// Whether the test data has more error among accepted than the calibration's bound allows.
    pub fn breaks_bound(&self) -> bool {
        let both = self.test_error().zip(self.calibration.bound);
        both.is_some_and(|(error, bound)| error > bound.max_error)
    }

    /// Whether the test data has more error among accepted than the calibration groups make likely.
    /// No advice may then rest on those groups.
    pub fn is_contradicted(&self) -> bool {
        let likely = self.calibration.summary.error_accepted_estimated_bound;
        self.test_error()
            .is_some_and(|error| error > likely.min(MUCH_ERROR))
    }

    fn test_error(&self) -> Option<f64> {
        self.test.as_ref()?.error_accepted
    }

    /// Warns of figures that make the model of little use, and takes in all warnings so far.
    pub fn check(&mut self, ui: &Ui) {
        self.calibration.check(ui);
        if let Some(test) = self.test.as_ref().filter(|_| self.unmet.is_none()) {
            match (test.error_accepted, self.calibration.bound) {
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
            test.check_classes("test data", ui);
        }
        self.warnings = ui.warnings();
    }
}
