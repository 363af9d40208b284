//! How much of each class a model would accept, had that class been left out of training.
//!
//! Every such answer is wrong, so this shows which kinds of new input the model cannot catch.

use super::assemble::Assembly;
use super::design::Design;
use super::ensemble::Ensemble;
use crate::dataset::{Grouped, Recording};
use crate::evaluate::infer;
use crate::fit::calibrate;
use crate::fit::guard::GuardTraining;
use crate::fit::nn;
use crate::fit::train::{Recipe, TrainingExamples};
use crate::pipeline::Settings;
use crate::report::UnseenClass;
use crate::support::ui::Ui;
use anyhow::Result;
use credal_nostd::tooling::{GuardInput, OwnedGraph, OwnedModel};
use credal_nostd::{Model, StrictLimits, Verdict};

/// Dense members are trained in brief: so many, for so many steps.
const MEMBERS: usize = 3;
const STEPS: usize = 800;
/// Unless the user asks, the trainings may take this many multiplications, or about ten seconds.
const MOST_WORK: f64 = 5e10;

/// A finished model, and what it was made from.
pub struct Finished<'a> {
    pub model: &'a OwnedModel,
    /// The level of the strict limits as the guard gave it, before any calibration.
    pub strict_level: StrictLimits,
    pub design: &'a Design,
    pub assembly: &'a Assembly<'a>,
    pub training: &'a Grouped,
    pub examples: &'a TrainingExamples,
}

impl Finished<'_> {
    /// Trains without each class in turn, and holds that class against the model's own limits. The
    /// result is empty if that would take too long, or would leave no guard.
    pub fn unseen_classes(&self, ui: &Ui) -> Result<Vec<UnseenClass>> {
        let settings = self.assembly.settings;
        let labels = &self.design.plan.labels;
        let takes_features = self.model.guard.input == GuardInput::Features;
        let each = recipe(self.design, settings).work(self.examples.all.classes.len())?;
        let is_affordable = settings.unseen_classes || labels.len() as f64 * each <= MOST_WORK;
        if !is_affordable || (labels.len() == 2 && !takes_features) {
            return Ok(Vec::new());
        }
        let bar = ui.bar("Leaving classes out", labels.len());
        bar.tick();
        let source = self.design.plan.source(self.assembly.front, settings.seed);
        let no_members = OwnedGraph::default();
        let of_features = GuardTraining::new(GuardInput::Features, &source, &no_members)?;
        let features = takes_features.then(|| of_features.features(self.training));
        let measure = |class: usize| {
            let is_unseen =
                |recording: &Recording| recording.label.as_deref() == Some(&labels[class]);
            let mut design = self.design.clone();
            design.plan.labels.remove(class);
            design.architecture.classes -= 1;
            let assembly = Assembly {
                plan: &design.plan,
                ..*self.assembly
            };
            let data = &self.training.data;
            // With one class left, only the guard can decide.
            let ensemble = match design.architecture.classes {
                1 => Ensemble::imported(OwnedGraph::default(), GuardInput::Features),
                _ => {
                    let examples = self.examples.without(class);
                    let recipe = recipe(&design, settings);
                    Ensemble::train(&examples, &recipe, data.form, settings, &Ui::default())?
                }
            };
            let without = match &features {
                Some(features) => {
                    let guard = of_features.fit_to_features(&features.without(class));
                    assembly.model(ensemble.graph, guard, data)
                }
                None => {
                    assembly.with_guard(&ensemble, &self.training.filter(|r, _| !is_unseen(r)))?
                }
            };
            let outcomes = infer::run_labelled(
                &Model::parse(&without.to_bytes()?)?,
                &data.filter(is_unseen),
            )?;
            let policy = &self.model.policy;
            let accepted = outcomes.iter().filter(|outcome| {
                let mut scores = outcome.trace.decision.scores;
                scores.novelty =
                    calibrate::rescaled(scores.novelty, &without.policy.strict, &self.strict_level);
                matches!(policy.judge(scores).verdict, Verdict::Accept { .. })
            });
            bar.inc(1);
            Ok(UnseenClass {
                label: labels[class].clone(),
                accepted: accepted.count() as f64 / outcomes.len().max(1) as f64,
            })
        };
        nn::each_member(labels.len(), &settings.device, measure)
    }
}

fn recipe<'a>(design: &'a Design, settings: &'a Settings) -> Recipe<'a> {
    Recipe {
        members: design.members.min(MEMBERS),
        // Convolutions that are trained in brief would tell nothing of the model.
        most_steps: (!design.architecture.is_convolutional()).then_some(STEPS),
        ..design.recipe(settings)
    }
}
