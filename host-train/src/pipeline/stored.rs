//! A model that was stored earlier, with what the files beside it tell of it.

use super::folder::JSON_FILE;
use crate::fit::calibrate::target::{Bound, Target};
use crate::model::notes::Notes;
use crate::model::weights::WeightsFile;
use crate::report::Training;
use crate::support::files;
use crate::support::ui::Ui;
use anyhow::Result;
use credal_nostd::Model;
use credal_nostd::tooling::OwnedModel;
use serde::Deserialize;
use std::path::Path;

/// A model file, and its report if that lies beside it.
pub struct StoredModel<'a> {
    pub path: &'a Path,
    pub bytes: Vec<u8>,
    pub report: Option<StoredReport>,
}

/// What later commands read back from a `report.json`.
#[derive(Deserialize)]
pub struct StoredReport {
    model: ReportedModel,
    #[serde(skip)]
    pub training: Option<Training>,
    calibration: ReportedCalibration,
}

#[derive(Deserialize)]
struct ReportedModel {
    checksum: String,
}

#[derive(Deserialize)]
struct ReportedCalibration {
    bound: Option<Bound>,
}

impl<'a> StoredModel<'a> {
    pub fn read(path: &'a Path) -> Result<Self> {
        let bytes = files::read_model(path)?;
        let report = StoredReport::beside(path, Model::parse(&bytes)?.checksum());
        Ok(Self {
            path,
            bytes,
            report,
        })
    }

    /// The target that the model's limits were set for.
    pub fn target(&self, ui: &Ui) -> Result<Target> {
        let model = Model::parse(&self.bytes)?;
        // A model of format version 1 has no notes, so only its report knows of a bound.
        let reported = self
            .report
            .as_ref()
            .and_then(|report| report.calibration.bound);
        let target = reported.map_or(Notes::of(&OwnedModel::of(&model)?)?.target, Target::Error);
        if let Some(flags) = target.flags() {
            ui.say(format_args!(
                "Keeping the model's target, {flags}; another target or --no-target replaces it"
            ));
        } else if model.format_version() == 1 {
            ui.say("A model of format version 1 does not note its target, so it gets the default limit");
        }
        Ok(target)
    }

    /// The model's weights file, if that lies beside it.
    pub fn weights(&self, ui: &Ui) -> Option<WeightsFile> {
        WeightsFile::if_beside(self.path, &self.bytes, ui)
    }
}

impl StoredReport {
    /// The report beside the model file at `path`, if it is of the model that has `checksum`.
    fn beside(path: &Path, checksum: u32) -> Option<Self> {
        let json = files::read(&path.with_file_name(JSON_FILE)).ok()?;
        let report = Self {
            training: serde_json::from_slice(&json).ok(),
            ..serde_json::from_slice(&json).ok()?
        };
        (report.model.checksum == format!("{checksum:08x}")).then_some(report)
    }
}
