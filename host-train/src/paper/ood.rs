//! Table 2 of the 2024 paper: how well epistemic uncertainty tells another data set apart.

use super::datasets::{ImageSet, ImageSplit};
use super::ensemble::EXPERIMENT;
use super::figure::{Legend, Point};
use super::{Ensembles, PaperFigure, Predictions, Rank, Runs};
use crate::evaluate::metrics::auroc;
use anyhow::{Result, ensure};
use credal_nostd::Loss;
use credal_nostd::measure::{MAX_EXPONENTIAL_CLASSES, hull_words};
use std::collections::HashMap;

const LEGEND: Legend = Legend {
    name: "ood",
    title: "Out-of-distribution detection by epistemic uncertainty",
    subject: "unfamiliar",
    x: None,
    y: "AUROC",
    panel: |point| format!("against {}", point.subject),
};

/// The sets that the paper holds against `familiar`, or that are most like them.
fn usual_unfamiliar(familiar: ImageSet) -> Vec<ImageSet> {
    let mut sets = match familiar {
        ImageSet::FashionMnist | ImageSet::Mnist | ImageSet::Kmnist => {
            vec![ImageSet::FashionMnist, ImageSet::Mnist, ImageSet::Kmnist]
        }
        ImageSet::Food101 | ImageSet::Cifar100 | ImageSet::Svhn => {
            vec![ImageSet::Svhn, ImageSet::Cifar100]
        }
    };
    sets.retain(|&set| set != familiar);
    sets
}

/// Trains the ensembles, unless `arc` has, and measures them against each of `unfamiliar`, or
/// against the usual sets if that is empty.
pub fn figure(
    ensembles: &Ensembles<'_>,
    unfamiliar: &[ImageSet],
    runs: &Runs,
) -> Result<PaperFigure> {
    let familiar = ensembles.study.data;
    let ui = ensembles.ui;
    let mut unfamiliar = match unfamiliar {
        [] => usual_unfamiliar(familiar),
        named => named.to_vec(),
    };
    unfamiliar.sort_unstable();
    unfamiliar.dedup();
    ensure!(
        !unfamiliar.contains(&familiar),
        "--unfamiliar names {familiar}, which is the --data"
    );
    ensembles.check_logits(runs, &unfamiliar)?;
    // Load all data first, so that a missing set is refused before the training starts.
    let others = unfamiliar
        .iter()
        .map(|&set| ensembles.sources.load(set, ImageSplit::Test, ui));
    let others = others.collect::<Result<Vec<_>>>()?;
    let [training, test] = ensembles.open(runs)?;
    if training.labels.len() > MAX_EXPONENTIAL_CLASSES {
        ui.warn(format_args!(
            "hartley is left out, since it takes at most {MAX_EXPONENTIAL_CLASSES} classes"
        ));
    }

    let mut points = Vec::new();
    let mut familiar_scores = HashMap::new();
    for (&set, images) in unfamiliar.iter().zip(others) {
        let images = images.shaped(training.shape);
        // The checksum keeps the results on a sample and on the whole set apart.
        let name = format!("ood-{set}-{}", images.checksum());
        points.extend(runs.points(EXPERIMENT, &name, ui, |run| {
            let trained = ensembles.train(run, &training)?;
            let scores = |set, images| columns(&ensembles.predict(run, &trained, set, images)?.0);
            let low = match familiar_scores.remove(&run.number) {
                Some(low) => low,
                None => scores(familiar, &test)?,
            };
            let point = |((measure, low), (_, high)): (&Column, Column)| Point {
                subject: set.to_string(),
                measure: measure.to_string(),
                x: None,
                value: auroc(low.clone(), &high),
            };
            let points = low.iter().zip(scores(set, &images)?).map(point).collect();
            familiar_scores.insert(run.number, low);
            Ok(points)
        })?);
    }
    Ok(PaperFigure::merged(LEGEND, points))
}

/// A measure's name, and each input's score.
type Column = (&'static str, Vec<Rank>);

fn columns(predictions: &Predictions) -> Result<Vec<Column>> {
    let mut columns = Vec::new();
    for &loss in Loss::ALL {
        columns.push((
            loss.name(),
            predictions.map(|set| Ok(set.epistemic(loss)?.into()))?,
        ));
    }
    if predictions.classes() <= MAX_EXPONENTIAL_CLASSES {
        columns.push(("hartley", predictions.map(|set| Ok(set.hartley()?.into()))?));
    }
    let entropy_range = predictions.map(|set| {
        let mut scratch = vec![0; hull_words(set.classes(), set.len())];
        Ok(set
            .hull(&mut scratch)?
            .split_by_lower_entropy()?
            .epistemic
            .into())
    });
    let doubt = |members| {
        predictions
            .top_probability(members)
            .into_iter()
            .map(|(_, doubt)| doubt)
            .collect()
    };
    columns.extend([
        ("entropy-range", entropy_range?),
        (
            "mutual-information",
            predictions.map(|set| Ok(set.bayesian()?.epistemic.into()))?,
        ),
        ("mean-top", doubt(usize::MAX)),
        ("single-top", doubt(1)),
    ]);
    Ok(columns)
}
