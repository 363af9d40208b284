//! The last step of training and importing: the limits.

use super::Settings;
use super::sides::Sides;
use crate::dataset::{Resolution, Seen};
use crate::fit::calibrate::{self, HeldOut, PolicyFamily, ScoredCase, Unmet};
use crate::fit::grid::Grid;
use crate::fit::nn::Network;
use crate::model::notes::Notes;
use crate::model::weights::WeightsFile;
use crate::support::ui::Ui;
use anyhow::Result;
use credal_nostd::{Model, Score};

/// What the job made.
#[derive(Debug)]
pub struct Trained {
    /// The model file.
    pub model: Vec<u8>,
    /// The members before quantisation, and what the model learnt from.
    pub float: WeightsFile,
    /// The members that the α-cut dropped, by their numbers before it.
    pub dropped: Vec<usize>,
    /// The inputs that the members learnt from.
    pub training_inputs: usize,
    /// The groups that those lie in.
    pub training_groups: usize,
    /// The scores that set the limits.
    pub held_out: HeldOut,
    /// Whether those scores come from the folds' models, and this one has learnt from every group.
    pub cross_validated: bool,
    /// The share of familiar windows that the guard is expected to flag.
    pub false_alarms: f64,
    /// Why the target was not met, if it was not. The model then has no limits on uncertainty.
    pub unmet: Option<Unmet>,
}

/// The members before quantisation.
pub struct FloatMembers {
    pub members: Vec<Network>,
    /// What the device's features stand for to them.
    pub input: Grid,
    /// The members that the α-cut dropped.
    pub dropped: Vec<usize>,
}

impl FloatMembers {
    /// Imported members have no float form.
    pub const NONE: Self = Self {
        members: Vec::new(),
        input: Grid::STANDARDISED,
        dropped: Vec::new(),
    };
}

/// A model without limits, and the scores to set them from.
pub struct Scored {
    pub model: Vec<u8>,
    pub seen: Seen,
    pub training_inputs: usize,
    pub training_groups: usize,
    pub held_out: HeldOut,
    pub cross_validated: bool,
    /// The novelty and the group of familiar inputs, under guards that have not seen them.
    pub novelties: Vec<(Score, usize)>,
    /// For a certificate, these set the strict limits in place of the held-out cases.
    pub training_cases: Option<Vec<ScoredCase>>,
}

impl Scored {
    /// A `model` of all the training groups of `sides`, with their out-of-fold scores.
    pub fn out_of_fold(model: Vec<u8>, sides: &Sides, held_out: HeldOut) -> Result<Self> {
        let (data, windowing) = (&sides.training.data, sides.plan.windowing);
        let novelties = (held_out.cases.iter()).map(|case| (case.scores.novelty, case.group));
        Ok(Self {
            seen: Seen::of(data, Resolution::of(&Model::parse(&model)?)),
            model,
            training_inputs: data.windows(windowing).len(),
            training_groups: sides.training.count(),
            cross_validated: true,
            novelties: novelties.collect(),
            training_cases: None,
            held_out,
        })
    }

    /// Sets the guard's limit, the strict limits, and those that meet the target.
    pub fn calibrate(self, float: FloatMembers, settings: &Settings, ui: &Ui) -> Result<Trained> {
        let model = Model::parse(&self.model)?;
        let novelty = calibrate::novelty_limit(self.novelties, settings.false_alarms, ui)?;
        let unlimited = model.policy().with_novelty(novelty.score);
        let (cases, target) = (&self.held_out.cases, settings.target);
        let mut family = PolicyFamily::of(unlimited, model.classes());
        let usual = self.training_cases.as_ref().unwrap_or(cases);
        family.strict = calibrate::strict_limits(usual, &family);
        let (policy, unmet) = match target.model_policy(cases, &family) {
            Ok(policy) => (policy, None),
            Err(unmet) => (unlimited, Some(unmet)),
        };
        let notes = Notes {
            target,
            unmet: unmet.is_some(),
            // Imported members have learnt from none of this data.
            seen: match float.members.is_empty() {
                true => String::new(),
                false => self.seen.sketch(),
            },
            ..Notes::of(&model)?
        };
        Ok(Trained {
            model: notes.write(&self.model, policy)?,
            float: WeightsFile {
                members: float.members,
                input: float.input,
                seen: self.seen,
            },
            dropped: float.dropped,
            training_inputs: self.training_inputs,
            training_groups: self.training_groups,
            held_out: self.held_out,
            cross_validated: self.cross_validated,
            false_alarms: novelty.false_alarms,
            unmet,
        })
    }
}
