//! `train`: from labelled data to a calibrated model.

mod data;

pub use data::TrainingFiles;

use super::folder::OutputFolder;
use super::steps::assemble::Assembly;
use super::steps::ensemble::Ensemble;
use super::steps::{budget, calibration, cross_validation, split};
use super::{Settings, Trained};
use crate::dataset::Dataset;
use crate::fit::guard;
use crate::report::TrainingReport;
use crate::support::ui::Ui;
use anyhow::{Context, Result};

/// Reads `files`, trains a model, and writes it with its report into `out`.
pub fn run(
    files: &TrainingFiles,
    settings: &Settings,
    out: &OutputFolder<'_>,
    ui: &Ui,
) -> Result<TrainingReport> {
    let (data, test) = files.load(settings, ui)?;
    let trained = fit(&data, settings, ui).with_context(|| files.data.display().to_string())?;
    out.deliver(&trained, settings, test.as_ref(), ui)
}

/// Trains, quantises and calibrates a model of `data`, which is all labelled.
pub fn fit(data: &Dataset, settings: &Settings, ui: &Ui) -> Result<Trained> {
    // All that can be refused is refused before any training.
    data.check_for_training(ui);
    let (split, plan, usual) = split::choose(data, settings, ui)?;
    guard::input::width(&usual)?;
    let plan = &plan;
    let front = &plan.front_end(&split.training, ui);
    let assembly = Assembly {
        plan,
        front,
        settings,
    };
    let (members, architecture) = budget::fit(&usual, &split, &assembly, ui)?;
    let settings = &Settings {
        members,
        ..settings.clone()
    };

    let out_of_fold = (split.cross_validates())
        .then(|| cross_validation::scores(&split.training, plan, &architecture, settings, ui))
        .transpose()?;
    let source = plan.source(front, settings.seed);
    let ensemble = Ensemble::train(&source, &split.training, &architecture, settings, ui)?;
    let (model, scoring) = match out_of_fold {
        Some(scores) => {
            let model = assembly.with_guard(&ensemble, &split.training)?;
            let scoring = cross_validation::scoring(&model, &split.training, plan, scores)?;
            (model, scoring)
        }
        None => assembly.with_guard_and_scores(&ensemble, split)?,
    };
    calibration::calibrate(model, ensemble, scoring, settings, ui)
}
