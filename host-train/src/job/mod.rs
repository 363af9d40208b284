//! The whole job: labelled data in, a calibrated model out.

mod alpha;
mod assemble;
mod budget;
mod ensemble;
mod guarding;
mod import;
mod layers;
mod overview;
mod plan;
mod recalibrate;
mod settings;
mod sides;
mod source;

pub use assemble::Trained;
pub use import::Import;
pub use recalibrate::Recalibration;
pub use settings::{Arch, Budget, Settings};

use crate::data::{Dataset, Grouped, Windowing};
use crate::front::FrontEnd;
use crate::nn::Network;
use crate::ui::Ui;
use anyhow::Result;
use ensemble::Ensemble;
use plan::Plan;
use sides::Sides;
use source::Source;

/// Splits `data`, which is all labelled, then trains, quantises and calibrates.
pub fn run(data: &Dataset, settings: &Settings, ui: &Ui) -> Result<Trained> {
    data.check_for_training(ui);
    let (sides, usual) = sides::split(data, settings, ui)?;
    let plan = &sides.plan;
    // Refused now rather than after the training.
    guarding::check(&usual)?;
    let front = FrontEnd::fit(
        &sides.training.data,
        plan.windowing,
        plan.features.clone(),
        ui,
    );
    let (members, architecture) = budget::fit(&usual, &sides, &front, settings, ui)?;
    let settings = &Settings {
        members,
        ..settings.clone()
    };
    let source = Source::new(&front, &sides, settings.seed);
    let ensemble = Ensemble::fit(&source, &sides.training, &architecture, settings, ui)?;
    assemble::trained(ensemble, front, sides, settings, ui)
}

/// Quantises and calibrates `members`, which have learnt from images like those of `training`, as
/// bytes divided by 255, and not from `calibration`.
pub fn adopt(
    members: Vec<Network>,
    labels: Vec<String>,
    [training, calibration]: [Dataset; 2],
    ui: &Ui,
) -> Result<Trained> {
    let settings = Settings::default();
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
    assemble::trained(ensemble, front, sides, &settings, ui)
}
