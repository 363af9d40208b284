//! Cross-validation: each group is scored by a whole model that was made without it.

use super::ensemble::Ensemble;
use super::sides::Sides;
use super::source::Source;
use super::{Settings, assemble};
use crate::fit::calibrate::HeldOut;
use crate::fit::nn::{self, Architecture};
use crate::support::ui::Ui;
use anyhow::{Context, Result};
use credal_nostd::Model;

/// The number of folds, unless there are fewer groups.
pub const FOLDS: usize = 5;

/// The out-of-fold scores of the training groups of `sides`, through the device's integers.
pub fn scores(
    sides: &Sides,
    architecture: &Architecture,
    settings: &Settings,
    ui: &Ui,
) -> Result<HeldOut> {
    let folds = sides.training.folds(FOLDS, settings.seed)?;
    let scored = folds.scored();
    let bar = ui.bar("Cross-validating", scored.len());
    bar.tick();
    // What a fold would warn of is said once, for the model that ships.
    let quiet = &Ui::default();
    let score = |index: usize| {
        let (training, calibration) = folds.split(scored[index]);
        if index == 0 {
            let window = sides.plan.windowing.window;
            (calibration.data).check_apart_from(&training.data, window, "calibration", ui);
        }
        let fold = Sides {
            plan: sides.plan.clone(),
            labels: sides.labels.clone(),
            training,
            calibration,
        };
        let front = fold.front_end(quiet);
        let source = Source::new(&front, &fold, settings.seed);
        let ensemble = Ensemble::fit(&source, &fold.training, architecture, settings, quiet)?;
        let guard_input = ensemble.guard_input(&fold);
        let file = assemble::of_training(ensemble.parts, guard_input, front, &fold, settings)?;
        bar.inc(1);
        HeldOut::score(&Model::parse(&file)?, fold.calibration)
    };
    let held_out = nn::each_member(scored.len(), &settings.device, score)?;
    let held_out = (held_out.into_iter().reduce(HeldOut::joined)).context("no fold was scored")?;
    held_out.data.data.check_covers(&sides.labels, ui);
    Ok(held_out)
}
