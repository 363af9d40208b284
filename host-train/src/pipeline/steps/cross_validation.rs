//! Cross-validation: each group is scored by a whole model that was made without it.

use super::assemble::Assembly;
use super::calibration::Scoring;
use super::ensemble::Ensemble;
use super::plan::Plan;
use super::split::FOLDS;
use crate::dataset::{Grouped, Resolution, Seen};
use crate::fit::calibrate::HeldOut;
use crate::fit::nn::{self, Architecture};
use crate::pipeline::Settings;
use crate::support::ui::Ui;
use anyhow::{Context, Result};
use credal_nostd::Model;
use credal_nostd::tooling::OwnedModel;

/// The out-of-fold scores of `groups`, in the device's integers.
pub fn scores(
    groups: &Grouped,
    plan: &Plan,
    architecture: &Architecture,
    settings: &Settings,
    ui: &Ui,
) -> Result<HeldOut> {
    let folds = groups.folds(FOLDS, settings.seed)?;
    let scored = folds.scored();
    let bar = ui.bar("Cross-validating", scored.len());
    bar.tick();
    // What a fold would warn of is said once, for the model that ships.
    let quiet = &Ui::default();
    let score = |index: usize| {
        let (training, held_out) = folds.split(scored[index]);
        if index == 0 {
            let window = plan.windowing.window;
            (held_out.data).check_apart_from(&training.data, window, "calibration", ui);
        }
        // A fold's plan has the classes of the whole model, even if the fold lacks one.
        let front = &plan.front_end(&training, quiet);
        let source = plan.source(front, settings.seed);
        let ensemble = Ensemble::train(&source, &training, architecture, settings, quiet)?;
        let model = Assembly {
            plan,
            front,
            settings,
        }
        .with_guard(&ensemble, &training)?;
        bar.inc(1);
        HeldOut::score(&Model::parse(&model.to_bytes()?)?, held_out)
    };
    let held_out = nn::each_member(scored.len(), &settings.device, score)?;
    let held_out = (held_out.into_iter().reduce(HeldOut::joined)).context("no fold was scored")?;
    held_out.data.data.check_covers(&plan.labels, ui);
    Ok(held_out)
}

/// Pairs the out-of-fold scores `held_out` with a `model` that has learnt from all the `groups`.
pub fn scoring(
    model: &OwnedModel,
    groups: &Grouped,
    plan: &Plan,
    held_out: HeldOut,
) -> Result<Scoring> {
    let file = model.to_bytes()?;
    let novelties = held_out
        .cases
        .iter()
        .map(|case| (case.scores.novelty, case.group));
    Ok(Scoring {
        seen: Seen::of(&groups.data, Resolution::of(&Model::parse(&file)?)),
        training_inputs: groups.data.windows(plan.windowing).len(),
        training_groups: groups.count(),
        cross_validated: true,
        novelties: novelties.collect(),
        training_cases: None,
        held_out,
    })
}
