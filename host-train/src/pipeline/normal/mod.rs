//! `train --normal`: from normal running alone to a guard without members.

mod limits;
mod lone_states;
mod recalibrate;

pub use recalibrate::recalibrate;

use super::folder::OutputFolder;
use super::steps::assemble::Assembly;
use super::steps::choice::Choice;
use super::steps::plan::{Plan, check_limit};
use super::steps::split::{self, FOLDS};
use super::steps::{budget, overview};
use super::train::TrainingFiles;
use super::{Arch, FeatureSet, Settings};
use crate::dataset::{Dataset, Grouped, Resolution, Seen, Signal};
use crate::device::Footprint;
use crate::fit::calibrate::HeldOut;
use crate::fit::guard::FittedGuard;
use crate::fit::preprocess::FrontEnd;
use crate::fit::quant_params::QuantParams;
use crate::model::notes::Notes;
use crate::model::weights::WeightsFile;
use crate::report::{Alarms, NormalReport};
use crate::support::ui::{Ui, list};
use anyhow::{Context, Result, bail, ensure};
use credal_nostd::Model;
use credal_nostd::tooling::{OwnedGraph, OwnedModel};
use rayon::prelude::*;

/// The label of the model's only class.
const LABEL: &str = "normal";
/// The guard's size is the square of its features, so that more would not suit a microcontroller.
const MOST_FEATURES: usize = 512;

/// Reads `files`, fits a guard, and writes it with its report into `out`.
pub fn run(
    files: &TrainingFiles,
    settings: &Settings,
    out: &OutputFolder<'_>,
    ui: &Ui,
) -> Result<NormalReport> {
    let (data, test) = files.load(settings, ui)?;
    let (mut model, scored) =
        fit(as_normal(data, ui), settings, ui).with_context(|| files.data.display().to_string())?;
    let seen = Seen::of(
        &scored.data.data,
        Resolution::of(&Model::parse(&model.to_bytes()?)?),
    );
    let notes = Notes {
        seen: seen.sketch(),
        ..Notes::of(&model)?
    };
    notes.store(&mut model);
    let examples = scored.data.data.longest_recording();
    let mut report = limits::set(&mut model, scored, settings.false_alarms, ui)?;

    let file = model.to_bytes()?;
    let model = &Model::parse(&file)?;
    let test = test.map(|test| Alarms::new(model, &HeldOut::score(model, test)?));
    report.test = test.transpose()?;
    let weights = WeightsFile {
        members: Vec::new(),
        input: QuantParams::NORMAL_RUNNING,
        seen,
    };
    out.deliver_normal(&file, &weights, &report, &examples)?;
    Ok(report)
}

/// Labels all of `data` as normal, with a warning if its own labels say otherwise.
fn as_normal(data: Dataset, ui: &Ui) -> Dataset {
    let labels = data.labels();
    if labels.len() > 1 {
        ui.warn(format_args!(
            "taking all of {} as normal running; a fault among them will never be flagged",
            list(labels)
        ));
    }
    data.with_one_label(LABEL)
}

/// The model of `data`, as yet without limits, and each group's scores under a model without it.
fn fit(data: Dataset, settings: &Settings, ui: &Ui) -> Result<(OwnedModel, HeldOut)> {
    ensure!(
        !data.form.is_image(),
        "--normal is for signals and tables, not for images"
    );
    data.check_for_training(ui);
    settings.check_window(&data, ui);
    let plans = plans(&data, settings)?;
    let windowing = plans[0].windowing;
    data.check_lengths(windowing.window, ui)?;
    overview::data(&data, windowing, ui);
    let usable = data.filter(|recording| data.length(recording) >= windowing.window);
    let all = &split::grouped(usable, windowing, settings.target, ui);
    let folds = all.folds(FOLDS, settings.seed)?;
    overview::folds(all, folds.scored().len(), windowing, ui);

    let plan = affordable(&plans, all, settings)?;
    let model = guard(plan, all, settings, ui);
    let mut scored = cross_validated(plan, all, settings)?;
    if let Some(finer) = lone_states::cut(&model, &scored, ui)? {
        scored = cross_validated(plan, &finer, settings)?;
    }
    Ok((model, scored))
}

/// The scores of each of the `groups` under a guard that has not learnt from it.
fn cross_validated(plan: &Plan, groups: &Grouped, settings: &Settings) -> Result<HeldOut> {
    let folds = groups.folds(FOLDS, settings.seed)?;
    let score = |fold| {
        let [training, held_out] = <[_; 2]>::from(folds.split(fold)).map(|side| Grouped {
            data: side.data.with_one_label(LABEL),
            ..side
        });
        let file = guard(plan, &training, settings, &Ui::default()).to_bytes()?;
        HeldOut::score(&Model::parse(&file)?, held_out)
    };
    let scored: Vec<_> = folds
        .scored()
        .into_par_iter()
        .map(score)
        .collect::<Result<_>>()?;
    scored
        .into_iter()
        .reduce(HeldOut::joined)
        .context("no fold was scored")
}

/// The usual plan for `data`, and then any plainer one that a budget may ask for.
fn plans(data: &Dataset, settings: &Settings) -> Result<Vec<Plan>> {
    let usual = Choice::usual(data, settings);
    let sets: &[_] = match (settings.features, data.signal(Some(usual.window))) {
        (Some(FeatureSet::Motion | FeatureSet::Segments | FeatureSet::Word), _) => {
            bail!("--normal takes --features spectral or vibration")
        }
        (Some(FeatureSet::Vibration), _) => &[FeatureSet::Vibration],
        (None, Signal::Vibration) => &[FeatureSet::Vibration, FeatureSet::Spectral],
        _ => &[FeatureSet::Spectral],
    };
    let plan = |&features| {
        let choice = Choice {
            features,
            augmentation: None,
            ..usual
        };
        let plan = Plan::new(data, choice, Arch::Features, settings)?;
        let what = "features for --normal; --ignore some channels";
        check_limit(plan.feature_count(data), MOST_FEATURES, what)?;
        Ok(plan)
    };
    let mut plans = Vec::from_iter(sets.iter().map(plan));
    // If none suits the data, the plainest says why.
    if plans.len() > 1 && plans[0].is_err() {
        plans.drain(..1);
    }
    plans.into_iter().collect()
}

/// The first of `plans` whose model fits the budget.
fn affordable<'a>(plans: &'a [Plan], all: &Grouped, settings: &Settings) -> Result<&'a Plan> {
    let budget = settings.budget;
    if !budget.is_limited() {
        return Ok(&plans[0]);
    }
    let mut smallest = Vec::new();
    for plan in plans {
        smallest = budget::at_full_size(guard(plan, all, settings, &Ui::default()), settings)?;
        if budget.holds(&Model::parse(&smallest)?) {
            return Ok(plan);
        }
    }
    let footprint = Footprint::of(&Model::parse(&smallest)?, budget.board);
    bail!(
        "the model does not fit on a {}: it takes {} bytes of flash and {} of RAM. Allow more, \
         --ignore channels, or lower --window or --bands-per-octave",
        budget.board.core(),
        footprint.flash(),
        footprint.ram()
    )
}

/// The model of the `training` groups, without limits.
fn guard(plan: &Plan, training: &Grouped, settings: &Settings, ui: &Ui) -> OwnedModel {
    let front = &FrontEnd::of_normal_running(&training.data, plan.windowing, &plan.features, ui);
    let guard = FittedGuard::of_normal_running(&plan.source(front, settings.seed), training);
    let assembly = Assembly {
        plan,
        front,
        kernels: Default::default(),
        settings,
    };
    assembly.model(OwnedGraph::default(), guard, &training.data)
}
