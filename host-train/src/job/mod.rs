//! The whole job: labelled data in, a calibrated model out.

mod alpha;
mod assemble;
mod budget;
mod ensemble;
mod guarding;
mod layers;
mod plan;
mod recalibrate;
mod settings;
mod sides;
mod source;

pub use assemble::Trained;
pub use recalibrate::Recalibration;
pub use settings::{Arch, Budget, Settings};

use crate::data::{Dataset, Grouped, Windowing};
use crate::front::FrontEnd;
use crate::nn::Network;
use crate::ui::Ui;
use anyhow::Result;
use credal_nostd::tooling::FeaturePart;
use ensemble::Ensemble;
use plan::Plan;
use sides::Sides;
use source::Source;

/// Splits `data`, which is all labelled, then trains, quantises and calibrates.
pub fn run(data: &Dataset, settings: &Settings, ui: &Ui) -> Result<Trained> {
    data.check_for_training(ui);
    let mut sides = sides::split(data, settings, ui)?;
    let plan = &sides.plan;
    // Refused now rather than after the training.
    guarding::check(&plan.architecture)?;
    let front = FrontEnd::fit(
        &sides.training.data,
        plan.windowing,
        plan.features.clone(),
        ui,
    );
    let members;
    (members, sides.plan.architecture) = budget::fit(&sides, &front, settings, ui)?;
    let settings = &Settings {
        members,
        ..settings.clone()
    };
    let source = Source::new(&front, &sides, settings.seed);
    let ensemble = Ensemble::fit(&source, &sides.training, &sides.plan, settings, ui)?;
    assemble::model(ensemble, front, sides, settings, ui)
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
    let plan = Plan {
        windowing: Windowing {
            window,
            hop: window,
        },
        features: FeaturePart::Samples,
        architecture: members[0].architecture().clone(),
        bands_per_octave: 1,
        augment: false,
    };
    let (front, input) = FrontEnd::of_bytes(&training, plan.windowing, ui);
    let sides = Sides {
        plan,
        labels,
        training: Grouped::new(training),
        calibration: Grouped::new(calibration),
    };
    let examples = Source::new(&front, &sides, settings.seed).real(&sides.training);
    let ensemble = Ensemble::quantised(members, input, &examples)?;
    assemble::model(ensemble, front, sides, &settings, ui)
}
