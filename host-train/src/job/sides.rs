//! The training and the calibration side of the data.

use super::plan::Plan;
use super::{Settings, overview};
use crate::data::{Dataset, Grouped};
use crate::nn::Architecture;
use crate::ui::{Ui, list};
use anyhow::{Context, Result, bail, ensure};
use std::collections::BTreeSet;

/// The share of the groups that calibrates.
const SHARE: f64 = 0.25;
/// More groups than this would hardly move the limits, and serve the members better.
const MOST_GROUPS: usize = 5000;
/// A certificate needs more. The share ignores the error asked for, so that advice on that holds.
pub const CERTIFYING_SHARE: f64 = 0.5;

/// The data, split, and what will be made of it. Every recording holds a window.
pub struct Sides {
    pub plan: Plan,
    pub labels: Vec<String>,
    pub training: Grouped,
    pub calibration: Grouped,
}

/// With the architecture that suits the data.
pub fn split(data: &Dataset, settings: &Settings, ui: &Ui) -> Result<(Sides, Architecture)> {
    let ((plan, architecture), training, calibration) = match settings.target.certifies() {
        // A certificate needs whole groups, drawn blind, that have no say even in the classes or
        // the window.
        true => {
            let (training, calibration) =
                Grouped::new(data.clone()).split_blind(CERTIFYING_SHARE, settings.seed)?;
            let plan = planned(&training.data, settings, ui)
                .context("in the groups drawn for training")?;
            let window = plan.0.windowing.window;
            calibration.data.check_lengths(window, ui)?;
            let usable =
                |side: Grouped| side.filter(|recording, _| data.length(recording) >= window);
            (plan, usable(training), usable(calibration))
        }
        false => {
            let plan = planned(data, settings, ui)?;
            let usable = data.filter(|recording| data.length(recording) >= plan.0.windowing.window);
            let grouped = Grouped::for_training(usable, plan.0.windowing, ui);
            let share = SHARE.min(MOST_GROUPS as f64 / grouped.count() as f64);
            let (training, calibration) = grouped.split_by_class(share, settings.seed)?;
            (plan, training, calibration)
        }
    };
    let labels = training.data.labels();
    overview::sides(&training, &calibration, plan.windowing, ui);
    calibration
        .data
        .check_apart_from(&training.data, "calibration", ui);
    calibration.data.check_covers(&labels, ui);
    calibration.data.check_labels(&labels, ui);
    Ok((
        Sides {
            plan,
            labels,
            training,
            calibration,
        },
        architecture,
    ))
}

/// The plan for `data`, in which every class has a window.
fn planned(data: &Dataset, settings: &Settings, ui: &Ui) -> Result<(Plan, Architecture)> {
    let labels = data.labels();
    ensure!(
        labels.len() >= 2,
        "every row has the label {}, and a classifier needs at least two",
        list(&labels)
    );
    let (plan, architecture) = Plan::new(data, labels.len(), settings, ui)?;
    let window = plan.windowing.window;
    data.check_lengths(window, ui)?;
    let usable = data
        .recordings
        .iter()
        .filter(|recording| data.length(recording) >= window);
    let present = BTreeSet::from_iter(usable.filter_map(|recording| recording.label.as_deref()));
    let mut labelled = data
        .recordings
        .iter()
        .filter_map(|r| Some((r.label.as_deref()?, r)));
    if let Some((label, recording)) = labelled.find(|(label, _)| !present.contains(*label)) {
        bail!(
            "no recording of {label:?}, as at {}, holds a window of {window} samples; correct the \
             label, or pass a shorter --window",
            recording.locate(0)
        );
    }
    overview::data(data, plan.windowing, ui);
    Ok((plan, architecture))
}
