//! `calibrate`: new limits for a stored model, and new reports beside it.

use super::folder::{HTML_FILE, JSON_FILE, MODEL_FILE};
use super::steps::recalibration::{Recalibrated, Recalibration};
use super::stored::StoredModel;
use crate::dataset::Grouped;
use crate::device::Budget;
use crate::evaluate::infer;
use crate::fit::calibrate::target::Target;
use crate::formats::Columns;
use crate::model::inputs;
use crate::model::weights::WeightsFile;
use crate::report::{Calibration, Facts, Page, Quantisation, Training, TrainingReport};
use crate::support::files;
use crate::support::replace::OutputKind;
use crate::support::ui::Ui;
use anyhow::Result;
use credal_nostd::{Loss, Model, tooling};
use std::path::Path;

/// The data that new limits are set on, and what is asked of them. `None` keeps what the model has.
pub struct NewLimits<'a> {
    /// Labelled data that the model has not learnt from.
    pub data: &'a Path,
    pub columns: Columns,
    pub target: Option<Target>,
    pub eu_loss: Option<Loss>,
    pub au_loss: Option<Loss>,
    /// The share of familiar inputs that the guard may flag.
    pub false_alarms: Option<f64>,
}

impl NewLimits<'_> {
    /// What must change in the limits of `stored`.
    pub(super) fn change(&self, stored: &StoredModel<'_>, ui: &Ui) -> Result<Recalibration> {
        Ok(Recalibration {
            target: self.target.map_or_else(|| stored.target(ui), Ok)?,
            eu_loss: self.eu_loss,
            au_loss: self.au_loss,
            false_alarms: self.false_alarms,
        })
    }
}

/// Gives the model at `path` new `limits`, and writes it to `out`.
pub fn run(path: &Path, limits: &NewLimits<'_>, out: &Path, ui: &Ui) -> Result<Calibration> {
    let stored = StoredModel::read(path)?;
    let old = Model::parse(&stored.bytes)?;
    let data = inputs::load_labelled(&old, limits.data, &limits.columns, ui)?;
    let change = limits.change(&stored, ui)?;
    let weights = stored.weights(ui);
    let new = change.run(&stored.bytes, Grouped::new(data), weights.as_ref(), ui)?;

    let model = &Model::parse(&new.model)?;
    warn_of_firmware_changes(&old, model, ui);
    let training = stored.report.and_then(|report| report.training);
    let mut report = report(&new, change.target, training, weights.as_ref())?;
    report.check(ui);
    let page = Page {
        model,
        report: &report,
        shown: &new.held_out,
        examples: &new.held_out.data.data,
        budget: Budget::default(),
    };
    write(out, &new.model, [report.to_json()?, page.render()], ui)?;
    Ok(report.calibration)
}

fn warn_of_firmware_changes(old: &Model<'_>, new: &Model<'_>, ui: &Ui) {
    if !tooling::operators(new).is_subset(&tooling::operators(old)) {
        ui.warn("these losses take about 4.5 KB more flash on a device; export the model again");
    }
    if new.format_version() > old.format_version() {
        ui.warn(format_args!(
            "the model now has format version {}; build the firmware with this release's library",
            new.format_version()
        ));
    }
}

/// The report of a model with `new` limits for `target`. No earlier figure or bound is in it.
fn report(
    new: &Recalibrated,
    target: Target,
    mut training: Option<Training>,
    weights: Option<&WeightsFile>,
) -> Result<TrainingReport> {
    let model = Model::parse(&new.model)?;
    if let Some(training) = &mut training {
        training.false_alarms = new.false_alarms.unwrap_or(training.false_alarms);
        training.drift_false_alarms = new.drift_false_alarms;
        // These were measured under the old limits.
        training.unseen_classes.clear();
        training.smoothing.clear();
    }
    let data = &new.held_out.data.data;
    Ok(TrainingReport {
        model: Facts::new(&model)?,
        training,
        cross_validated: false,
        calibration: Calibration::of(&model, &new.held_out, Some(target)),
        unmet: None,
        test: None,
        test_events: None,
        quantisation: match weights {
            Some(weights) => Quantisation::new(&model, weights, data, &infer::run(&model, data)?)?,
            None => None,
        },
        warnings: Vec::new(),
    })
}

/// Writes the model `file` to `path`. The `json` and the `html` replace each report that this would
/// make outdated.
pub(super) fn write(path: &Path, file: &[u8], [json, html]: [String; 2], ui: &Ui) -> Result<()> {
    let mut outputs = Vec::new();
    let has_report = StoredModel::read(path).is_ok_and(|stored| stored.report.is_some());
    let reports = [
        (JSON_FILE, OutputKind::Report, json),
        (HTML_FILE, OutputKind::Page, html),
    ];
    for (name, kind, text) in reports {
        let beside = path.with_file_name(name);
        if (path.ends_with(MODEL_FILE) || has_report) && kind.is_at(&beside) {
            outputs.push((beside, text.into()));
        }
    }
    outputs.push((path.into(), file.into()));
    files::write_all(&outputs)?;
    for (path, _) in outputs {
        ui.say(format_args!("Wrote {}", path.display()));
    }
    Ok(())
}
