//! The reports that lie beside a model file.

use super::output;
use crate::files;
use crate::replace::Output;
use crate::report::{Page, Training};
use crate::target::Bound;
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
    #[serde(flatten)]
    pub training: Option<Training>,
    pub calibration: SavedCalibration,
}

#[derive(Deserialize)]
struct SavedModel {
    checksum: String,
}

#[derive(Deserialize)]
pub struct SavedCalibration {
    pub bound: Option<Bound>,
}

impl Saved {
    /// The report beside the model file at `path`, if there is one and it is that model's.
    pub fn beside(path: &Path) -> Option<Self> {
        let checksum = Model::parse(&files::read(path).ok()?).ok()?.checksum();
        let json = files::read(&path.with_file_name(JSON_FILE)).ok()?;
        let saved: Self = serde_json::from_slice(&json).ok()?;
        (saved.model.checksum == format!("{checksum:08x}")).then_some(saved)
    }
}

/// New contents for each report that a new model at `path` would make outdated.
pub fn renewed(path: &Path, page: &Page<'_>) -> Result<Vec<(PathBuf, Vec<u8>)>> {
    let mut renewed = Vec::new();
    if path.ends_with(MODEL_FILE) || Saved::beside(path).is_some() {
        let [json, html] = [JSON_FILE, HTML_FILE].map(|name| path.with_file_name(name));
        if Output::Report.is_at(&json) {
            renewed.push((json, output::json(page.report)?.into()));
        }
        if Output::Page.is_at(&html) {
            renewed.push((html, page.render().into()));
        }
    }
    Ok(renewed)
}
