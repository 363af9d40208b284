//! Runs a model over data with the device's own classifier.

use crate::dataset::{Dataset, WindowIndex, Windowing};
use anyhow::{Context, Result};
use credal_nostd::link::Measures;
use credal_nostd::tooling;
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
