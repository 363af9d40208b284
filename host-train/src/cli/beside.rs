//! The files that lie beside a model file: its reports, and its float members.

use super::args::LimitArgs;
use super::output;
use crate::model::notes::Notes;
use crate::model::target::{Bound, Target};
use crate::model::weights::{self, WeightsFile};
use crate::report::{Page, Training};
use crate::support::files;
use crate::support::replace::OutputKind;
use crate::support::ui::Ui;
use anyhow::Result;
use credal_nostd::Model;
use serde::Deserialize;
use std::path::{Path, PathBuf};

pub const MODEL_FILE: &str = "model.credal";
pub const JSON_FILE: &str = "report.json";
pub const HTML_FILE: &str = "report.html";

/// What later commands read back from a `report.json`.
#[derive(Deserialize)]
pub struct Saved {
    model: SavedModel,
    #[serde(skip)]
    pub training: Option<Training>,
    calibration: SavedCalibration,
}

#[derive(Deserialize)]
struct SavedModel {
    checksum: String,
}

#[derive(Deserialize)]
struct SavedCalibration {
    bound: Option<Bound>,
}

impl Saved {
    /// The report beside the model file at `path`, if there is one and it is that model's.
    pub fn beside(path: &Path) -> Option<Self> {
        let checksum = Model::parse(&files::read(path).ok()?).ok()?.checksum();
        let json = files::read(&path.with_file_name(JSON_FILE)).ok()?;
        let saved = Self {
            training: serde_json::from_slice(&json).ok(),
            ..serde_json::from_slice(&json).ok()?
        };
        (saved.model.checksum == format!("{checksum:08x}")).then_some(saved)
    }
}

/// New contents for each report that a new model at `path` would make outdated.
pub fn renewed_reports(path: &Path, page: &Page<'_>) -> Result<Vec<(PathBuf, Vec<u8>)>> {
    let mut renewed = Vec::new();
    if path.ends_with(MODEL_FILE) || Saved::beside(path).is_some() {
        let [json, html] = [JSON_FILE, HTML_FILE].map(|name| path.with_file_name(name));
        if OutputKind::Report.is_at(&json) {
            renewed.push((json, output::json(page.report)?.into()));
        }
        if OutputKind::Page.is_at(&html) {
            renewed.push((html, page.render().into()));
        }
    }
    Ok(renewed)
}

/// The target that the flags name, or else that of `model`, which lies at `path`.
pub fn target(flags: &LimitArgs, path: &Path, model: &Model<'_>, ui: &Ui) -> Result<Target> {
    if let Some(target) = flags.target() {
        return Ok(target);
    }
    // A model of format version 1 has no notes, so only its report knows of a bound.
    let reported = Saved::beside(path).and_then(|saved| saved.calibration.bound);
    let target = reported.map_or(Notes::of(model)?.target, Target::Error);
    if let Some(flags) = target.flags() {
        ui.say(format_args!(
            "Keeping the model's target, {flags}; another target or --no-target replaces it"
        ));
    } else if model.format_version() == 1 {
        ui.say(
            "A model of format version 1 does not note its target, so it gets the default limit",
        );
    }
    Ok(target)
}

/// The float members of the model `bytes` at `path` and what it learnt from, if they lie beside it.
pub fn stored(path: &Path, bytes: &[u8], ui: &Ui) -> Option<WeightsFile> {
    let stored = WeightsFile::beside(path, bytes).inspect_err(|error| {
        if path.with_file_name(weights::FILE_NAME).exists() {
            ui.warn(format_args!(
                "cannot tell what the model learnt from by {error:#}"
            ));
        }
    });
    stored.ok()
}
