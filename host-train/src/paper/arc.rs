//! Figure 2 of the 2024 paper: accuracy as the inputs of highest upper AU are rejected.

use super::ensemble::EXPERIMENT;
use super::figure::{Legend, Point, curve};
use super::{Ensembles, PaperFigure, Predictions, Runs};
use crate::evaluate::metrics::rejection_curve;
use anyhow::Result;
use credal_nostd::{Loss, Score};

const LEGEND: Legend = Legend {
    name: "arc",
    title: "Accuracy-rejection curves of upper aleatoric uncertainty",
    subject: "data",
    x: Some("rejected"),
    y: "accuracy",
    panel: |point| point.subject.clone(),
};

/// Trains and saves the ensembles, and measures them.
pub fn figure(ensembles: &Ensembles<'_>, runs: &Runs) -> Result<PaperFigure> {
    ensembles.check_export(runs)?;
    ensembles.check_logits(runs, &[])?;
    let [training, test] = ensembles.open(runs)?;
    let set = ensembles.study.data;
    let points = runs.points(EXPERIMENT, LEGEND.name, ensembles.ui, |run| {
        let trained = ensembles.train(run, &training)?;
        trained.export(&run.folder, &training, ensembles.ui)?;
        let (predictions, sample) = ensembles.predict(run, &trained, set, &test)?;
        let classes = Vec::from_iter(sample.iter().map(|&index| test.classes[index]));
        curves(&set.to_string(), &predictions, &classes)
    })?;
    Ok(PaperFigure::merged(LEGEND, points))
}

fn curves(subject: &str, predictions: &Predictions, classes: &[usize]) -> Result<Vec<Point>> {
    let mut rules = Vec::new();
    for &loss in Loss::ALL {
        let upper =
            predictions.map(|set| Ok((set.best_class()?, set.aleatoric(loss)?.upper.into())))?;
        rules.push((loss.name(), upper));
    }
    rules.extend([
        ("mean-top", predictions.top_probability(usize::MAX)),
        ("single-top", predictions.top_probability(1)),
        // All inputs tie, so the curve is the mean over all orders.
        (
            "random",
            predictions.map(|set| Ok((set.best_class()?, Score::ZERO.into())))?,
        ),
    ]);
    let curves = rules.into_iter().flat_map(|(measure, guesses)| {
        let cases = guesses
            .iter()
            .zip(classes)
            .map(|(&(guess, score), &class)| (score, guess != class));
        curve(subject, measure, rejection_curve(cases.collect()))
    });
    Ok(curves.collect())
}
