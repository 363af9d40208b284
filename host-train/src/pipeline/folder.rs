//! The folder of a model: the model file, its weights file and its two reports.

use super::{Settings, Trained};
use crate::dataset::{Dataset, Grouped};
use crate::fit::calibrate::HeldOut;
use crate::model::weights::{self, WeightsFile};
use crate::report::{NormalPage, NormalReport, Page, TrainingReport};
use crate::support::files;
use crate::support::replace::OutputKind;
use crate::support::ui::Ui;
use anyhow::{Result, bail};
use credal_nostd::Model;
use std::path::{Path, PathBuf};

pub const MODEL_FILE: &str = "model.credal";
pub const JSON_FILE: &str = "report.json";
pub const HTML_FILE: &str = "report.html";
/// The subfolder for a model whose target is not met.
const UNMET: &str = "unmet";

/// A folder that a new model may be written into.
pub struct OutputFolder<'a>(&'a Path);

impl<'a> OutputFolder<'a> {
    /// Fails if a model's files cannot be written into `path`, or would replace a user's file.
    pub fn check(path: &'a Path, force: bool) -> Result<Self> {
        files::check_folder(path)?;
        for folder in [path.into(), path.join(UNMET)] {
            OutputKind::Model.check(&folder.join(MODEL_FILE), force)?;
            OutputKind::Weights.check(&folder.join(weights::FILE_NAME), force)?;
            OutputKind::Report.check(&folder.join(JSON_FILE), force)?;
            OutputKind::Page.check(&folder.join(HTML_FILE), force)?;
        }
        Ok(Self(path))
    }

    /// Measures `trained`, and writes its files. If its target is unmet, they go into a subfolder and
    /// the call fails.
    pub fn deliver(
        &self,
        trained: &Trained,
        settings: &Settings,
        test: Option<&Grouped>,
        ui: &Ui,
    ) -> Result<TrainingReport> {
        let mut report = trained.report(settings, test)?;
        report.check(ui);
        let Some(unmet) = &trained.unmet else {
            files::write_all(&contents(self.0, trained, settings, test, &report)?)?;
            return Ok(report);
        };
        let kept = self.0.join(UNMET);
        files::write_all(&contents(&kept, trained, settings, test, &report)?)?;
        let calibrating = trained.held_out.data.count();
        let training = trained.training.training_groups;
        let split = match trained.cross_validated || training == 0 {
            true => String::new(),
            false => format!(
                " Only {calibrating} of the {} groups calibrate.",
                calibrating + training
            ),
        };
        bail!(
            "{unmet}.{split} The model, without limits on uncertainty, is in {}, for `calibrate` on \
             new data",
            kept.display()
        );
    }

    /// Writes the files of a model of normal running.
    pub fn deliver_normal(
        &self,
        file: &[u8],
        weights: &WeightsFile,
        report: &NormalReport,
        examples: &Dataset,
    ) -> Result<()> {
        let model = &Model::parse(file)?;
        let reports = [
            report.to_json()?,
            NormalPage {
                model,
                report,
                examples,
            }
            .render(),
        ];
        files::write_all(&named(self.0, file, weights, reports)?)
    }

    /// Says where the model was written.
    pub fn announce(&self, ui: &Ui) {
        ui.say(format_args!(
            "Wrote {} and {HTML_FILE}",
            self.0.join(MODEL_FILE).display()
        ));
    }
}

/// The files of a new classifier.
fn contents(
    folder: &Path,
    trained: &Trained,
    settings: &Settings,
    test: Option<&Grouped>,
    report: &TrainingReport,
) -> Result<Vec<(PathBuf, Vec<u8>)>> {
    let model = &Model::parse(&trained.model)?;
    let test = test
        .map(|test| HeldOut::score(model, test.clone()))
        .transpose()?;
    let page = Page {
        model,
        report,
        shown: test.as_ref().unwrap_or(&trained.held_out),
        examples: &trained.held_out.data.data,
        budget: settings.budget,
    };
    let reports = [report.to_json()?, page.render()];
    named(folder, &trained.model, &trained.float, reports)
}

/// Each file of a model with its path in `folder`. The model file is last, so that it lands last.
fn named(
    folder: &Path,
    model: &[u8],
    weights: &WeightsFile,
    [json, html]: [String; 2],
) -> Result<Vec<(PathBuf, Vec<u8>)>> {
    Ok(vec![
        (folder.join(weights::FILE_NAME), weights.to_bytes(model)?),
        (folder.join(JSON_FILE), json.into()),
        (folder.join(HTML_FILE), html.into()),
        (folder.join(MODEL_FILE), model.into()),
    ])
}
