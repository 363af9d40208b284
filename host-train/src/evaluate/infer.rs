//! Runs a model over data with the device's own classifier.

use crate::dataset::{Dataset, ExpectedForm, Rate, WindowIndex, Windowing};
use crate::formats::Columns;
use crate::model::notes::Notes;
use crate::support::ui::Ui;
use anyhow::{Context, Result, ensure};
use credal_nostd::link::Measures;
use credal_nostd::tooling::Description;
use credal_nostd::{Classifier, Decision, Model};
use rayon::prelude::*;
use std::path::Path;

/// All that the classifier computes for one window.
#[derive(Clone, Debug, PartialEq)]
pub struct Trace {
    /// The members' input.
    pub features: Vec<i8>,
    /// Member after member.
    pub logits: Vec<i16>,
    /// Under each of [`Measures::LOSSES`].
    pub measures: [Measures; 4],
    /// The scores and the verdict.
    pub decision: Decision,
}

/// A window and its trace.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// Where the window lies.
    pub place: WindowIndex,
    /// What the classifier made of it.
    pub trace: Trace,
}

/// How `model` cuts recordings.
pub fn windowing(model: &Model<'_>) -> Windowing {
    Windowing {
        window: model.window(),
        hop: model.hop(),
    }
}

/// Reads `path` as input for `model`: its channels by name, at its rate, with at least one window.
pub fn load(model: &Model<'_>, path: &Path, columns: &Columns, ui: &Ui) -> Result<Dataset> {
    let data = read(model, path, columns, ui)?;
    data.check_lengths(model.window(), ui)
        .with_context(|| path.display().to_string())?;
    Ok(data)
}

/// As [`load`], but only the recordings that have labels.
pub fn load_labelled(
    model: &Model<'_>,
    path: &Path,
    columns: &Columns,
    ui: &Ui,
) -> Result<Dataset> {
    if crate::formats::PresetSplit::detect(path).is_some() {
        ui.warn(format_args!("{} has a part for training and one for testing, and both are read; name the one that the model has not seen", path.display()));
    }
    let columns = &Columns {
        needs_labels: true,
        ..columns.clone()
    };
    let data = read(model, path, columns, ui)?
        .labelled(ui)
        .and_then(|data| {
            data.check_lengths(model.window(), ui)?;
            data.check_labels(&Vec::from_iter(model.labels().map(String::from)), ui);
            Ok(data)
        });
    data.with_context(|| path.display().to_string())
}

fn read(model: &Model<'_>, path: &Path, columns: &Columns, ui: &Ui) -> Result<Dataset> {
    let description = Description::of(model);
    ensure!(
        description.outside_hidden.is_none(),
        "the model has no networks, since it is for a seam; name the twin that was exported with it"
    );
    let usual = |name: &str| Some(name.to_owned()).filter(|name| !name.is_empty());
    let columns = Columns {
        usual_label: usual(description.label_column),
        usual_group: usual(description.group_column),
        channels: Some(model.channel_names().map(String::from).collect()),
        usual: Notes::of(model)?.reading,
        ..columns.clone()
    };
    let layout = match (
        model.image_size(),
        model.window(),
        model.hop(),
        model.rate_hz(),
    ) {
        (Some(size), ..) => ExpectedForm::Images(size.into()),
        (None, 1, 1, None) if !columns.usual.single_samples => ExpectedForm::Table,
        (.., None) => ExpectedForm::Stream(columns.usual.time_step.map(Rate::of_step)),
        (.., rate) => ExpectedForm::Stream(rate.map(|hertz| Rate {
            hertz,
            guessed: description.rate_guessed,
        })),
    };
    let data = crate::formats::load(path, &columns, layout, ui)?;
    let data = data.with_classes_named(&Vec::from_iter(model.labels().map(String::from)), ui);
    check_counts(model, &data, ui);
    Ok(data)
}

/// Warns of a fraction in a channel that `model` takes as raw counts.
fn check_counts(model: &Model<'_>, data: &Dataset, ui: &Ui) {
    let counts = model
        .scalings()
        .iter()
        .enumerate()
        .filter(|(_, s)| (s.step(), s.offset()) == (1.0, 0.0));
    let mut values =
        counts.flat_map(|(channel, _)| data.column(channel).map(move |value| (channel, value)));
    if let Some((channel, (recording, sample, value))) =
        values.find(|(_, (.., value))| value.fract() != 0.0)
    {
        ui.warn(format_args!(
            "the model was trained on whole counts of {:?}, and rounds {value} at {}; check the \
             units",
            data.channels[channel],
            recording.locate(sample),
        ));
    }
}

/// `values` as the samples that the device takes.
pub fn samples(model: &Model<'_>, values: &[f32]) -> Result<Vec<i16>> {
    let pairs = values.iter().zip((0..model.channels()).cycle());
    Ok(pairs
        .map(|(&value, channel)| model.sample(channel, value))
        .collect::<Result<_, _>>()?)
}

/// The outcome of every window of `data`, in order. Each window starts from a reset.
pub fn run(model: &Model<'_>, data: &Dataset) -> Result<Vec<Outcome>> {
    let scratch = || vec![0; model.scratch_bytes()];
    let outcome = |scratch: &mut Vec<u8>, place| {
        let samples = samples(model, data.values(place, model.window()))?;
        let trace = trace(model, &samples, scratch)?;
        Ok(Outcome { place, trace })
    };
    data.windows(windowing(model))
        .into_par_iter()
        .map_init(scratch, outcome)
        .collect()
}

fn trace(model: &Model<'_>, samples: &[i16], scratch: &mut [u8]) -> Result<Trace> {
    let mut classifier = Classifier::new(model, scratch)?;
    let mut decision = None;
    for sample in samples.chunks(model.channels()) {
        decision = classifier.push(sample)?;
    }
    Ok(Trace {
        decision: decision.context("a full window gave no decision")?,
        features: classifier.features().to_vec(),
        logits: classifier.logits().to_vec(),
        measures: Measures::all(classifier.set())?,
    })
}

/// Turns a model's integer logits into real ones.
pub struct RealLogits {
    steps: Vec<f64>,
    classes: usize,
}

impl RealLogits {
    /// For the members of `model`.
    pub fn new(model: &Model<'_>) -> Self {
        let members = Description::of(model).members;
        Self {
            steps: members
                .iter()
                .map(|member| member.logit_scale.to_f64())
                .collect(),
            classes: model.classes(),
        }
    }

    /// Each member's logits.
    pub fn of(&self, trace: &Trace) -> Vec<Vec<f64>> {
        let members = trace.logits.chunks(self.classes).zip(&self.steps);
        members
            .map(|(row, step)| row.iter().map(|&x| f64::from(x) * step).collect())
            .collect()
    }
}
