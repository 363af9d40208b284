//! Reads the data that `train` learns from, and the data that it tests on.

use crate::dataset::ONLY_NORMAL;
use crate::dataset::{Dataset, ExpectedForm, Form, Grouped, Rate};
use crate::formats::{self, Columns, PresetSplit};
use crate::pipeline::{FeatureSet, Settings};
use crate::support::ui::{Ui, list};
use anyhow::{Context, Result, anyhow};
use std::path::{Path, PathBuf};

/// Faster sound is resampled to this rate, which holds all of speech.
const SOUND_HERTZ: f32 = 16_000.0;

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
    /// Reads the training data and any test data. All is labelled, unless it is normal running.
    pub fn load(&self, settings: &Settings, ui: &Ui) -> Result<(Dataset, Option<Grouped>)> {
        let (path, test) = self.paths(ui);
        let mut data = self.read(&path, settings, ui)?;
        data.reading.single_samples = settings.window == Some(1) && data.rate.is_none();
        if !settings.normal {
            let labelled = labelled(data, settings, ui)
                .and_then(|data| with_sound_prepared(data, settings, ui));
            data = labelled.with_context(|| path.display().to_string())?;
        }
        let test = test.map(|path| load_test(&path, &data, settings, self, ui));
        let test = test.transpose()?;
        Ok((data, test))
    }

    /// The training data and any test data as the files have them, with or without labels.
    pub fn as_read(&self, settings: &Settings, ui: &Ui) -> Result<(Dataset, Option<Dataset>)> {
        let (path, test) = self.paths(ui);
        let data = self.read(&path, settings, ui)?;
        let test = test.map(|path| self.read_test(&path, &data, settings, ui));
        let test = test.transpose()?;
        Ok((data, test))
    }

    fn read(&self, path: &Path, settings: &Settings, ui: &Ui) -> Result<Dataset> {
        let columns = Columns {
            needs_labels: !settings.normal,
            for_training: true,
            for_bound: settings.target.is_bound(),
            window: settings.window,
            needs_windows: settings.needs_windows(),
            ..self.columns.clone()
        };
        let data = formats::load(path, &columns, self.layout, ui)?;
        Ok(data.with_labels_spelt_like(settings.background.as_slice()))
    }

    /// Reads the test data at `path` as `training` was read.
    fn read_test(
        &self,
        path: &Path,
        training: &Dataset,
        settings: &Settings,
        ui: &Ui,
    ) -> Result<Dataset> {
        let mut columns = Columns {
            usual_label: training.label_column.clone(),
            usual_group: training.group_column.clone(),
            channels: Some(training.channels.clone()),
            usual: training.reading.clone(),
            label_file: self.test_labels.clone(),
            label: None,
            group: None,
            group_file: None,
            needs_labels: !settings.normal,
            ..self.columns.clone()
        };
        // The training data's patterns apply where they fit, since the test data may be laid out otherwise.
        (columns.reading.files, columns.reading.names) = (Vec::new(), None);
        let layout = match training.form {
            Form::Table => ExpectedForm::Table,
            Form::Images { height, width } => ExpectedForm::Images([height, width]),
            _ if training.reading.is_sound() => ExpectedForm::Stream(None),
            Form::Stream | Form::Windows(_) => ExpectedForm::Stream(training.likely_rate()),
        };
        let test = formats::load(path, &columns, layout, ui)?;
        Ok(test.with_labels_spelt_like(&training.labels()))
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

/// `data`, resampled and padded if it holds words or other short sounds.
fn with_sound_prepared(mut data: Dataset, settings: &Settings, ui: &Ui) -> Result<Dataset> {
    let is_sound = match settings.features {
        Some(FeatureSet::Word) => true,
        Some(FeatureSet::Motion | FeatureSet::Segments | FeatureSet::Vibration) => false,
        Some(FeatureSet::Spectral) | None => data.holds_short_sounds(),
    };
    let Some(Rate { hertz, .. }) = data.rate.filter(|_| is_sound) else {
        return Ok(data);
    };
    data.reading.sound_hertz = Some(hertz);
    // A window that the user gives counts the user's own samples.
    if settings.window.is_none() {
        data = data.resampled(hertz, hertz.min(SOUND_HERTZ), ui)?;
    }
    let window = settings.window_for(&data);
    Ok(padded(data, window, settings, ui))
}

/// The recordings of `data` that have labels, or that lie between events.
fn labelled(data: Dataset, settings: &Settings, ui: &Ui) -> Result<Dataset> {
    match &settings.background {
        Some(background) => data.labelled_for_events(background, ui),
        None => (data.labelled(ui)).map_err(|error| anyhow!("{error}. {ONLY_NORMAL}")),
    }
}

/// `data` with its short clips of sound padded. Those of events get background around them instead.
fn padded(data: Dataset, window: usize, settings: &Settings, ui: &Ui) -> Dataset {
    match settings.background {
        Some(_) => data,
        None => data.padded(window, settings.follows_streams(), ui),
    }
}

/// The test data at `path`, prepared as `training` was.
fn load_test(
    path: &Path,
    training: &Dataset,
    settings: &Settings,
    files: &TrainingFiles,
    ui: &Ui,
) -> Result<Grouped> {
    let window = settings.window_for(training);
    let test = files
        .read_test(path, training, settings, ui)?
        .like_sound(&training.reading, training.rate.map(|rate| rate.hertz), ui)
        .and_then(|test| {
            let mut test = padded(test, window, settings, ui);
            if !settings.normal {
                test = labelled(test, settings, ui)?;
                if files.test.is_none() {
                    test = known_only(&test, training, ui);
                }
                test.check_labels(&training.labels(), ui);
            }
            if settings.background.is_none() {
                test.check_runs(window, settings.follows_streams(), ui)?;
            }
            test.check_apart_from(training, window, "test", ui);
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
