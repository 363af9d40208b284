//! Reads the data that `train` learns from, and the data that it tests on.

use crate::dataset::{Dataset, ExpectedForm, Form, Grouped};
use crate::formats::{self, Columns, PresetSplit};
use crate::pipeline::Settings;
use crate::support::ui::{Ui, list};
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};

/// Where the data lies, and how it is read.
pub struct TrainingFiles {
    pub data: PathBuf,
    /// The test data, in place of any that `data` has of its own.
    pub test: Option<PathBuf>,
    /// The labels of the test data, if that is an array.
    pub test_labels: Option<PathBuf>,
    pub columns: Columns,
    pub layout: ExpectedForm,
}

impl TrainingFiles {
    /// Reads the labelled training data, and any test data.
    pub fn load(&self, settings: &Settings, ui: &Ui) -> Result<(Dataset, Option<Grouped>)> {
        let (path, test) = self.paths(ui);
        let columns = Columns {
            needs_labels: true,
            for_training: true,
            for_bound: settings.target.is_bound(),
            ..self.columns.clone()
        };
        let mut data = formats::load(&path, &columns, self.layout, ui)?;
        data.reading.single_samples = settings.window == Some(1) && data.rate.is_none();
        let data = data
            .labelled(ui)
            .with_context(|| path.display().to_string())?;
        let test = test.map(|path| load_test(&path, &data, settings, self, ui));
        let test = test.transpose()?;
        Ok((data, test))
    }

    /// The paths of the training data and of any test data.
    fn paths(&self, ui: &Ui) -> (PathBuf, Option<PathBuf>) {
        let Some(split) = PresetSplit::detect(&self.data) else {
            return (self.data.clone(), self.test.clone());
        };
        let test = self.test.clone().unwrap_or(split.test);
        ui.say(format_args!(
            "Learning from {}, and testing on {}",
            split.training.display(),
            test.display()
        ));
        if let Some(spare) = split.spare {
            ui.say(format_args!(
                "{} is not read; `calibrate` can set new limits on it",
                spare.display()
            ));
        }
        (split.training, Some(test))
    }
}

/// The labelled data at `path`, read as `training` was.
fn load_test(
    path: &Path,
    training: &Dataset,
    settings: &Settings,
    files: &TrainingFiles,
    ui: &Ui,
) -> Result<Grouped> {
    let columns = Columns {
        usual_label: training.label_column.clone(),
        usual_group: training.group_column.clone(),
        channels: Some(training.channels.clone()),
        usual: training.reading.clone(),
        label_file: files.test_labels.clone(),
        label: None,
        group: None,
        group_file: None,
        needs_labels: true,
        ..files.columns.clone()
    };
    let layout = match training.form {
        Form::Table => ExpectedForm::Table,
        Form::Images { height, width } => ExpectedForm::Images([height, width]),
        Form::Stream | Form::Windows(_) => ExpectedForm::Stream(training.likely_rate()),
    };
    let test = formats::load(path, &columns, layout, ui)?
        .labelled(ui)
        .and_then(|test| {
            let test = if files.test.is_none() {
                known_only(&test, training, ui)
            } else {
                test
            };
            test.check_lengths(settings.window_for(training), ui)?;
            test.check_labels(&training.labels(), ui);
            test.check_apart_from(training, settings.window_for(training), "test", ui);
            Ok(Grouped::new(test))
        });
    test.with_context(|| format!("the test data {}", path.display()))
}

/// `test` without the labels that `training` lacks. Edge Impulse's test splits keep mixed recordings under labels of their own.
fn known_only(test: &Dataset, training: &Dataset, ui: &Ui) -> Dataset {
    let classes = training.labels();
    let (known, others): (Vec<_>, Vec<_>) = test
        .labels()
        .into_iter()
        .partition(|label| classes.contains(label));
    if known.is_empty() || others.is_empty() {
        return test.clone();
    }
    ui.warn(format_args!(
        "leaving {} out of the test, since training has no such class; `evaluate --unfamiliar` takes a folder of such files",
        list(&others)
    ));
    test.filter(|recording| {
        !others
            .iter()
            .any(|other| recording.label.as_deref() == Some(other))
    })
}
