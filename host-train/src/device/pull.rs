//! Fetches the windows that a device was least sure of, and saves them to be labelled.

use super::Port;
use super::field::{self, KeptWindow, RemoteSensor};
use crate::evaluate::labelling;
use crate::formats::LogFormat;
use anyhow::{Result, ensure};
use credal_nostd::Model;
use credal_nostd::link::Tally;
use std::path::Path;

/// A device's counts of verdicts, and the windows that it keeps.
pub struct Pulled {
    pub tally: Tally,
    /// The kept windows, the most uncertain first.
    pub windows: Vec<KeptWindow>,
    format: LogFormat,
}

impl Pulled {
    /// Asks the device on `port`, which must run `model`, the file at `model_path`. `group` is the text
    /// for the saved files' group column.
    pub fn fetch(
        port: &mut Port,
        model: &Model<'_>,
        model_path: &Path,
        group: Option<&str>,
    ) -> Result<Self> {
        let held =
            (port.checksum()).map_or("no model".into(), |sum| format!("the model {sum:08x}"));
        ensure!(
            port.checksum() == Some(model.checksum()),
            "the device holds {held}, and {} is {:08x}",
            model_path.display(),
            model.checksum()
        );
        let sensor = RemoteSensor::of(port)?;
        let mut format = labelling::format(model, "", group);
        format.period_us = format.period_us.and(Some(sensor.period_us.into()));
        let (tally, windows) = field::pull(port)?;
        Ok(Self {
            tally,
            windows,
            format,
        })
    }

    /// Saves each window in `folder`, and returns the files' names.
    pub fn save(&self, model: &Model<'_>, folder: &Path) -> Result<Vec<String>> {
        let save = |kept: &KeptWindow| {
            let fits = kept.values.len() == model.window() * model.channels()
                && kept.decision.scores.class < model.classes();
            ensure!(fits, "the device sent a window that is not of this model");
            labelling::save(folder, &self.format, &kept.values)
        };
        self.windows.iter().map(save).collect()
    }
}
