//! Reads data as `train` would, and says what it found, without any training.

use super::Settings;
use super::train::TrainingFiles;
use crate::dataset::{Dataset, Form, Grouped};
use crate::report::DataFacts;
use crate::support::ui::{Ui, list};
use anyhow::Result;
use serde::Serialize;

/// What `train` would read.
#[derive(Serialize)]
pub struct Survey {
    /// The data to learn from.
    #[serde(flatten)]
    pub training: DataFacts,
    /// The part for testing, if the data comes split.
    pub test: Option<DataFacts>,
    /// All that `train` would warn of or stop at before it starts.
    pub problems: Vec<String>,
}

/// Reads `files`. Fails where they cannot be read; all else that is wrong is among the problems.
pub fn run(files: &TrainingFiles, settings: &Settings, ui: &Ui) -> Result<Survey> {
    let (data, test) = files.as_read(settings, ui)?;
    match data.clone().labelled(ui) {
        Ok(labelled) => check(labelled, settings, ui),
        Err(error) => ui.warn(error),
    }
    Ok(Survey {
        training: DataFacts::new(data),
        test: test.map(DataFacts::new),
        problems: ui.warnings(),
    })
}

/// Warns of what would make a poor model of `data`, or none.
fn check(data: Dataset, settings: &Settings, ui: &Ui) {
    data.check_for_training(ui);
    if let [only] = &data.labels()[..] {
        ui.warn(format_args!(
            "the only class is {only:?}, so only `train --normal` can learn from it"
        ));
    }
    // Short sounds are padded to a window.
    if data.form == Form::Stream && !data.holds_short_sounds() {
        settings.check_window(&data, ui);
        data.check_lengths(settings.window_for(&data), ui)
            .unwrap_or_else(|error| ui.warn(error));
    }
    let lone = Grouped::new(data).single_group_classes();
    if !lone.is_empty() {
        ui.warn(format_args!(
            "{} lie in one group each, so no model can be measured fairly on them; record each class in several",
            list(lone)
        ));
    }
}
