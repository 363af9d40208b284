//! From int8 members to a model file, with its guard and its limits.

use super::ensemble::Ensemble;
use super::sides::Sides;
use super::source::Source;
use super::{Settings, guarding};
use crate::calibrate::{self, Case, Family};
use crate::data::Grouped;
use crate::front::FrontEnd;
use crate::grid::Grid;
use crate::infer;
use crate::notes::Notes;
use crate::train::store::Stored;
use crate::ui::Ui;
use anyhow::Result;
use credal_nostd::tooling::{self, Draft, GuardInput, GuardPart, MemberPart};
use credal_nostd::{Limit, Model, Policy, Score};

/// What the job made.
#[derive(Debug)]
pub struct Trained {
    /// The model file.
    pub model: Vec<u8>,
    /// The members before quantisation, and what the model learnt from.
    pub float: Stored,
    /// The members that the α-cut dropped, by their numbers before it.
    pub dropped: Vec<usize>,
    /// The groups that the members learnt from.
    pub training: Grouped,
    /// The groups that set the limits.
    pub calibration: Grouped,
    /// Their windows, with the novelty that they would have had as new groups.
    pub cases: Vec<Case>,
    /// The share of familiar windows that the guard is expected to flag.
    pub false_alarms: f64,
    /// Why the target was not met, if it was not. The model then has no limits on uncertainty.
    pub unmet: Option<anyhow::Error>,
}

/// The model of an `ensemble` that has its float members.
pub fn trained(
    ensemble: Ensemble,
    front: FrontEnd,
    sides: Sides,
    settings: &Settings,
    ui: &Ui,
) -> Result<Trained> {
    let (form, zero_point) = (
        sides.training.data.form,
        ensemble.parts[0].hidden_zero_point(),
    );
    let input = guarding::input(ensemble.members[0].architecture(), form, zero_point);
    let mut trained = model(ensemble.parts, input, front, sides, settings, ui)?;
    (trained.float.members, trained.float.input) = (ensemble.members, ensemble.input);
    Ok(Trained {
        dropped: ensemble.dropped,
        ..trained
    })
}

/// The model of `members`, with a guard on `input`.
pub fn model(
    members: Vec<MemberPart>,
    input: GuardInput,
    front: FrontEnd,
    sides: Sides,
    settings: &Settings,
    ui: &Ui,
) -> Result<Trained> {
    let (training, calibration) = (&sides.training, &sides.calibration);
    let source = Source::new(&front, &sides, settings.seed);
    // The guard may learn from the calibration groups too, since it can still be measured by leaving
    // groups out. But all but the threshold must be fixed without the groups that certify it.
    let spare = (!settings.target.certifies()).then_some(calibration);
    let (guard, held_out) = guarding::fit(input, &source, &members[0], training, spare);
    let learnt_from = spare.into_iter().chain([training]);
    let seen = (learnt_from.flat_map(|side| &side.data.recordings))
        .map(|recording| training.data.fingerprint(recording))
        .collect();

    let unlimited = draft(members, guard, front, &sides, settings).to_bytes()?;
    let model = Model::parse(&unlimited)?;
    let outcomes = infer::run(&model, &calibration.data)?;
    let mut cases = calibrate::cases(&model, calibration, &outcomes);
    for (case, novelty) in cases.iter_mut().zip(held_out.of_spare) {
        case.scores.novelty = novelty.unwrap_or(case.scores.novelty);
    }
    let novelty = calibrate::novelty_limit(held_out.scores, settings.false_alarms, ui)?;
    let family = Family::of(model.policy().with_novelty(novelty.score), model.classes());
    let (policy, unmet) = match settings.target.policy(&cases, &family) {
        Ok(policy) => (policy, None),
        Err(unmet) => (family.policy(Score::INFINITY), Some(unmet)),
    };
    Ok(Trained {
        model: tooling::with_policy(&unlimited, policy)?,
        float: Stored {
            members: Vec::new(),
            input: Grid::STANDARDISED,
            seen,
        },
        dropped: Vec::new(),
        training: sides.training,
        calibration: sides.calibration,
        cases,
        false_alarms: novelty.false_alarms,
        unmet,
    })
}

/// The model, as yet without limits.
pub fn draft(
    members: Vec<MemberPart>,
    guard: GuardPart,
    front: FrontEnd,
    sides: &Sides,
    settings: &Settings,
) -> Draft {
    let (data, windowing) = (&sides.training.data, sides.plan.windowing);
    let unlimited = |loss| Limit {
        loss,
        max: Score::INFINITY,
    };
    Draft {
        window: windowing.window,
        hop: windowing.hop,
        rate_hz: data.rate.map(|rate| rate.hertz),
        rate_guessed: data.rate.is_some_and(|rate| rate.guessed),
        image: data.form.image_size(),
        channel_names: data.channels.clone(),
        scalings: front.scalings,
        steps: front.steps,
        health: front.health,
        labels: sides.labels.clone(),
        label_column: data.label_column.clone().unwrap_or_default(),
        group_column: data.group_column.clone().unwrap_or_default(),
        features: front.features,
        feature_scales: front.feature_scales,
        members,
        guard,
        policy: Policy::new(unlimited(settings.eu_loss), unlimited(settings.au_loss)),
        notes: Notes {
            reading: data.reading.clone(),
        }
        .to_text(),
    }
}
