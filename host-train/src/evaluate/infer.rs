//! Runs a model over data with the device's own classifier.

use crate::dataset::{Dataset, WindowIndex, Windowing};
use anyhow::{Context, Result};
use credal_nostd::link::Measures;
use credal_nostd::tooling::{self, DriftMonitor};
use credal_nostd::{Classifier, Decision, Model};
use rayon::prelude::*;

/// All that the classifier computes for one window.
#[derive(Clone, Debug, PartialEq)]
pub struct Trace {
    /// The members' input.
    pub features: Vec<i8>,
    /// The members' logits, member after member.
    pub logits: Vec<i16>,
    /// The measures under each of [`Measures::LOSSES`].
    pub measures: [Measures; 4],
    /// The scores and the verdict.
    pub decision: Decision,
    /// The index of the feature that lies furthest from its mean in training.
    pub most_unusual_feature: usize,
}

/// A window and its trace.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// Where the window lies.
    pub place: WindowIndex,
    /// What the classifier made of the window.
    pub trace: Trace,
}

/// How `model` cuts recordings.
pub fn windowing(model: &Model<'_>) -> Windowing {
    Windowing {
        window: model.window(),
        hop: model.hop(),
    }
}

/// Converts `values` to the samples that the device takes.
pub fn samples(model: &Model<'_>, values: &[f32]) -> Result<Vec<i16>> {
    let pairs = values.iter().zip((0..model.channels()).cycle());
    Ok(pairs
        .map(|(&value, channel)| model.sample(channel, value))
        .collect::<Result<_, _>>()?)
}

/// The outcome of every window of `data`, in order. The drift monitor starts afresh with each file.
pub fn run(model: &Model<'_>, data: &Dataset) -> Result<Vec<Outcome>> {
    run_on(model, data, data.windows(windowing(model)))
}

/// The outcomes that can be held against the labels of `data`: those of its audible windows.
pub fn run_labelled(model: &Model<'_>, data: &Dataset) -> Result<Vec<Outcome>> {
    run_on(model, data, data.audible_windows(windowing(model)))
}

fn run_on(model: &Model<'_>, data: &Dataset, windows: Vec<WindowIndex>) -> Result<Vec<Outcome>> {
    let scratch = || vec![0; model.scratch_bytes()];
    let outcome = |scratch: &mut Vec<u8>, place| {
        let samples = samples(model, data.values(place, model.window()))?;
        let trace = trace(model, &samples, scratch)?;
        Ok(Outcome { place, trace })
    };
    let windows = windows.into_par_iter();
    let mut outcomes = windows
        .map_init(scratch, outcome)
        .collect::<Result<Vec<_>>>()?;
    let source = |outcome: &Outcome| &data.recordings[outcome.place.recording].source;
    for of_file in outcomes.chunk_by_mut(|a, b| source(a) == source(b)) {
        monitor_drift(model, of_file.iter_mut().map(|outcome| &mut outcome.trace));
    }
    Ok(outcomes)
}

/// Sets the drift flags of `traces`, as a device does that takes them in turn after a reset.
pub fn monitor_drift<'a>(model: &Model<'_>, traces: impl Iterator<Item = &'a mut Trace>) {
    let limit = tooling::drift_limit(model);
    let mut monitor = DriftMonitor::default();
    for Trace { decision, .. } in traces {
        decision.drift = monitor.update(limit, &decision.scores);
    }
}

/// The trace of one window of `values`, after a reset.
pub fn window(model: &Model<'_>, values: &[f32]) -> Result<Trace> {
    trace(
        model,
        &samples(model, values)?,
        &mut vec![0; model.scratch_bytes()],
    )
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
        measures: match model.members() {
            0 => [Measures::ZERO; _],
            _ => Measures::all(classifier.set())?,
        },
        most_unusual_feature: classifier.most_unusual_feature().unwrap_or(0),
    })
}

/// Turns a model's integer logits into real ones.
pub struct RealLogits {
    steps: Vec<f64>,
    classes: usize,
}

impl RealLogits {
    /// Takes the logit scales of `model`'s members.
    pub fn new(model: &Model<'_>) -> Self {
        Self {
            steps: tooling::logit_scales(model)
                .map(|scale| scale.to_f64())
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
