//! Figure 3 of the 2024 paper: an ensemble that asks for the labels of its most uncertain inputs.

use super::datasets::{ImageSet, ImageSplit, Images, Sources};
use super::figure::{Legend, curve};
use super::runs::{self, ExperimentRun};
use super::{PaperFigure, PaperNetwork, Predictions, Runs};
use crate::fit::nn::{self, Learner, Network};
use crate::fit::train::{RateCurve, Schedule, Trainer, TrainingSet};
use crate::support::seed::{self, Purpose};
use crate::support::ui::Ui;
use anyhow::{Context, Result, ensure};
use candle_core::Device;
use credal_nostd::Loss;
use indicatif::ProgressBar;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::collections::HashSet;

const LEGEND: Legend = Legend {
    name: "active",
    title: "Active learning by epistemic uncertainty",
    subject: "data",
    x: Some("labelled"),
    y: "accuracy",
    panel: |point| point.subject.clone(),
};
/// The loss for EU, or none for a random choice.
const STRATEGIES: [Option<Loss>; 3] = [Some(Loss::Log), Some(Loss::ZeroOne), None];
const BATCH: usize = 64;

/// The settings that decide the active learning's result, besides the seed.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct ActiveStudy {
    /// The data set of the pool and the test images.
    pub data: ImageSet,
    /// The number of MLPs in the ensemble.
    pub members: usize,
    /// Passes over the labelled images in each round.
    pub epochs: usize,
    /// The number of times that labels are asked for.
    pub rounds: usize,
    /// The number of labels at the start, and added in each round.
    pub step: usize,
    /// The most images that are taken from each split.
    pub images: Option<usize>,
}

impl ActiveStudy {
    /// The paper's settings, or `quick` ones that only show that everything works.
    pub fn new(data: ImageSet, quick: bool) -> Self {
        let (members, rounds, images) = if quick {
            (3, 3, Some(2000))
        } else {
            (10, 20, None)
        };
        Self {
            data,
            members,
            epochs: 5,
            rounds,
            step: 50,
            images,
        }
    }
}

/// The saved state of one strategy in one run.
#[derive(Serialize, Deserialize)]
struct StrategyProgress {
    /// The images of the pool that have labels.
    labelled: Vec<usize>,
    /// The test accuracy after each round so far.
    accuracies: Vec<f64>,
}

struct ActiveLearning<'a> {
    study: ActiveStudy,
    pool: Images,
    test: Images,
    device: &'a Device,
}

/// Runs active learning with every strategy.
pub fn figure(
    study: ActiveStudy,
    sources: &Sources,
    device: &Device,
    runs: &Runs,
    ui: &Ui,
) -> Result<PaperFigure> {
    let pool = sources.load(study.data, ImageSplit::Train, ui)?;
    let experiment = ActiveLearning {
        study,
        test: sources
            .load(study.data, ImageSplit::Test, ui)?
            .shaped(pool.shape),
        pool,
        device,
    };
    let needed = (study.rounds + 1) * study.step;
    let held = experiment.sample(&experiment.pool).len();
    ensure!(
        needed <= held,
        "the rounds need {needed} images, but the pool has {held}"
    );
    experiment.architecture()?.stages()?;
    let mut settings = serde_json::to_value(study)?;
    settings["checksum_of_the_images"] =
        (experiment.pool.checksum() + &experiment.test.checksum()).into();
    runs.claim(LEGEND.name, &settings)?;

    let points = runs.points(LEGEND.name, LEGEND.name, ui, |run| {
        let bar = ui.bar(
            format!("Run {}", run.number),
            STRATEGIES.len() * (study.rounds + 1),
        );
        let mut points = Vec::new();
        for strategy in STRATEGIES {
            let name = strategy.map_or("random", Loss::name);
            let accuracies = experiment.learn(run, name, strategy, &bar)?;
            let sizes = (1..).map(|round| (round * study.step) as f64);
            points.extend(curve(&study.data.to_string(), name, sizes.zip(accuracies)));
        }
        Ok(points)
    })?;
    Ok(PaperFigure::merged(LEGEND, points))
}

impl ActiveLearning<'_> {
    fn sample(&self, images: &Images) -> Vec<usize> {
        images.spread(self.study.images.unwrap_or(usize::MAX))
    }

    fn architecture(&self) -> Result<nn::Architecture> {
        (PaperNetwork::Mlp.architecture(self.pool.shape, self.pool.labels.len()))
            .context("the MLP is a chain")
    }

    /// The test accuracy at the start and after each round.
    fn learn(
        &self,
        run: &ExperimentRun,
        name: &str,
        strategy: Option<Loss>,
        bar: &ProgressBar,
    ) -> Result<Vec<f64>> {
        let study = self.study;
        let path = run.folder.join(format!("checkpoint-{name}.json"));
        // Every strategy starts alike, and this order breaks its ties.
        let mut order = self.sample(&self.pool);
        order.shuffle(&mut seed::stream(run.seed, Purpose::Draw, 0));
        let mut progress = runs::read(&path)?.unwrap_or_else(|| StrategyProgress {
            labelled: order[..study.step].to_vec(),
            accuracies: Vec::new(),
        });
        ensure!(
            !progress.labelled.is_empty()
                && progress
                    .labelled
                    .iter()
                    .all(|&i| i < self.pool.classes.len()),
            "{} is of other data; delete it",
            path.display()
        );
        bar.inc(progress.accuracies.len() as u64);

        for round in progress.accuracies.len()..=study.rounds {
            let members = self.train(
                &progress.labelled,
                seed::derive(run.seed, Purpose::Round, round),
            )?;
            let members = Vec::from_iter(members.iter().map(|member| member as &dyn Learner));
            progress.accuracies.push(self.accuracy(&members)?);
            if round < study.rounds {
                let labelled = HashSet::<&usize>::from_iter(&progress.labelled);
                let unlabelled = Vec::from_iter(
                    order
                        .iter()
                        .copied()
                        .filter(|index| !labelled.contains(index)),
                );
                let ranked = self.ranked(&members, unlabelled, strategy)?;
                progress
                    .labelled
                    .extend(ranked.into_iter().take(study.step));
            }
            runs::write(&path, &progress)?;
            bar.inc(1);
        }
        Ok(progress.accuracies)
    }

    /// Trains new members from scratch, as the authors' code does in each round.
    fn train(&self, labelled: &[usize], seed: u64) -> Result<Vec<Network>> {
        let training_set = TrainingSet {
            inputs: &self.pool,
            classes: &self.pool.classes,
            chosen: labelled,
        };
        let schedule = Schedule::plain(self.study.epochs, BATCH, RateCurve::Constant);
        nn::each_member(self.study.members, self.device, |index| {
            let seed = seed::derive(seed, Purpose::Member, index);
            let random = &mut seed::stream(seed, Purpose::Weights, 0);
            let member = Network::random(&self.architecture()?, random, self.device)?;
            Trainer::new(&member, schedule, seed, self.device)?
                .finish(training_set, &ProgressBar::hidden())?;
            Ok(member)
        })
    }

    fn accuracy(&self, members: &[&dyn Learner]) -> Result<f64> {
        let sample = self.sample(&self.test);
        let guesses = Predictions::new(members, &self.test, &sample, self.device)?
            .map(|set| set.best_class())?;
        let right = guesses
            .iter()
            .zip(&sample)
            .filter(|&(&guess, &i)| guess == self.test.classes[i]);
        Ok(right.count() as f64 / sample.len() as f64)
    }

    /// Sorts the unlabelled images `unlabelled` so that the most wanted comes first.
    fn ranked(
        &self,
        members: &[&dyn Learner],
        unlabelled: Vec<usize>,
        strategy: Option<Loss>,
    ) -> Result<Vec<usize>> {
        let Some(loss) = strategy else {
            return Ok(unlabelled);
        };
        let scores = Predictions::new(members, &self.pool, &unlabelled, self.device)?
            .map(|set| set.epistemic(loss))?;
        let mut scored = Vec::from_iter(scores.into_iter().zip(unlabelled));
        scored.sort_by_key(|&(score, _)| Reverse(score));
        Ok(scored.into_iter().map(|(_, index)| index).collect())
    }
}
