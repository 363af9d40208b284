//! From int8 members to a model file with its guard, as yet without limits.

use super::Settings;
use super::guarding::{self, Fitted};
use super::limits::Scored;
use super::sides::Sides;
use super::source::Source;
use crate::dataset::{Resolution, Seen};
use crate::fit::calibrate::HeldOut;
use crate::fit::preprocess::FrontEnd;
use crate::model::notes::Notes;
use anyhow::Result;
use credal_nostd::tooling::{Draft, GuardInput, MemberPart};
use credal_nostd::{Limit, Model, Policy, Score};

/// The model file of `members`, whose guard on `input` learns from the training groups alone.
pub fn of_training(
    members: Vec<MemberPart>,
    input: GuardInput,
    front: FrontEnd,
    sides: &Sides,
    settings: &Settings,
) -> Result<Vec<u8>> {
    let source = Source::new(&front, sides, settings.seed);
    let guard = guarding::fit(input, &source, &members[0], &sides.training);
    Ok(draft(members, guard, front, sides, settings).to_bytes()?)
}

/// The model of `members`, which have not learnt from the calibration groups, and its scores there.
pub fn of_split(
    members: Vec<MemberPart>,
    input: GuardInput,
    front: FrontEnd,
    sides: Sides,
    settings: &Settings,
) -> Result<Scored> {
    let source = Source::new(&front, &sides, settings.seed);
    // The guard may learn from the calibration groups too, since it can still be measured by leaving
    // groups out. But all but the threshold must be fixed without the groups that certify it.
    let spare = (!settings.target.certifies()).then_some(&sides.calibration);
    let (guard, novelty) =
        guarding::fit_and_measure(input, &source, &members[0], &sides.training, spare);
    let file = draft(members, guard, front, &sides, settings).to_bytes()?;
    let model = Model::parse(&file)?;

    let windowing = sides.plan.windowing;
    let seen = match spare {
        Some(spare) => Seen::of(
            &sides.training.clone().joined(spare).data,
            Resolution::of(&model),
        ),
        None => Seen::of(&sides.training.data, Resolution::of(&model)),
    };
    let training_inputs = sides.training.data.windows(windowing).len();
    let training_groups = sides.training.count();
    let mut held_out = HeldOut::score(&model, sides.calibration)?;
    for (case, novelty) in held_out.cases.iter_mut().zip(novelty.of_spare) {
        case.scores.novelty = novelty.unwrap_or(case.scores.novelty);
    }
    let training_cases = (settings.target.certifies())
        .then(|| HeldOut::score(&model, sides.training).map(|scored| scored.cases))
        .transpose()?;
    Ok(Scored {
        model: file,
        seen,
        training_inputs,
        training_groups,
        held_out,
        cross_validated: false,
        novelties: novelty.scores,
        training_cases,
    })
}

/// The model, as yet without limits.
pub fn draft(
    members: Vec<MemberPart>,
    Fitted { guard, strict }: Fitted,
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
        policy: Policy::new(unlimited(settings.eu_loss), unlimited(settings.au_loss))
            .with_strict(strict),
        notes: Notes {
            reading: data.reading.clone(),
            ..Notes::default()
        }
        .to_text(),
    }
}
