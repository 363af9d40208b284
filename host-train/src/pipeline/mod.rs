//! The whole job: labelled data in, a calibrated model out.

mod alpha;
mod assemble;
mod budget;
mod ensemble;
mod folds;
mod guarding;
mod import;
mod layers;
mod limits;
pub mod outputs;
mod overview;
mod plan;
mod recalibrate;
mod settings;
mod sides;
mod source;
mod split;

pub use import::Import;
pub use limits::Trained;
pub use recalibrate::{Recalibrated, Recalibration};
pub use settings::{Arch, Budget, Settings};

use crate::dataset::{Dataset, Grouped, Windowing};
use crate::fit::nn::Network;
use crate::fit::preprocess::FrontEnd;
use crate::model::target::Target;
use crate::support::ui::Ui;
use anyhow::Result;
use ensemble::Ensemble;
use limits::Scored;
use plan::Plan;
use sides::Sides;
use source::Source;

/// The share of the inputs that a model from the papers' experiments accepts.
const ADOPTED_COVERAGE: f64 = 0.8;

/// Trains, quantises and calibrates a model of `data`, which is all labelled.
pub fn run(data: &Dataset, settings: &Settings, ui: &Ui) -> Result<Trained> {
    data.check_for_training(ui);
    let (sides, usual) = split::sides(data, settings, ui)?;
    // Refused now rather than after the training.
    guarding::check(&usual)?;
    let front = sides.front_end(ui);
    let (members, architecture) = budget::fit(&usual, &sides, &front, settings, ui)?;
    let settings = &Settings {
        members,
        ..settings.clone()
    };
    let held_out = (sides.cross_validates())
        .then(|| folds::scores(&sides, &architecture, settings, ui))
        .transpose()?;

    let source = Source::new(&front, &sides, settings.seed);
    let ensemble = Ensemble::fit(&source, &sides.training, &architecture, settings, ui)?;
    let guard_input = ensemble.guard_input(&sides);
    let scored = match held_out {
        Some(held_out) => {
            let model =
                assemble::of_training(ensemble.parts, guard_input, front, &sides, settings)?;
            Scored::out_of_fold(model, &sides, held_out)?
        }
        None => assemble::of_split(ensemble.parts, guard_input, front, sides, settings)?,
    };
    scored.calibrate(ensemble.float, settings, ui)
}

/// Quantises and calibrates `members`, which have learnt from images like those of `training`, as
/// bytes divided by 255, and not from `calibration`.
pub fn adopt(
    members: Vec<Network>,
    labels: Vec<String>,
    [training, calibration]: [Dataset; 2],
    ui: &Ui,
) -> Result<Trained> {
    // The experiments keep their model however short the training was.
    let settings = Settings {
        target: Target::Coverage(ADOPTED_COVERAGE),
        ..Settings::default()
    };
    let window = settings.window_for(&training);
    let plan = Plan::of_samples(Windowing {
        window,
        hop: window,
    });
    let (front, input) = FrontEnd::of_bytes(&training, plan.windowing, ui);
    let sides = Sides {
        plan,
        labels,
        training: Grouped::new(training),
        calibration: Grouped::new(calibration),
    };
    let examples = Source::new(&front, &sides, settings.seed).real(&sides.training);
    let ensemble = Ensemble::quantised(members, input, &examples)?;
    let guard_input = ensemble.guard_input(&sides);
    let scored = assemble::of_split(ensemble.parts, guard_input, front, sides, &settings)?;
    scored.calibrate(ensemble.float, &settings, ui)
}
