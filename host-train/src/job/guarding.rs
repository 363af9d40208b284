//! Which groups the novelty guard learns from, and which measure it.

use super::sides::Sides;
use super::source::Source;
use crate::data::{Form, Grouped};
use crate::guard::{self, Familiar};
use crate::nn::{Architecture, Stage};
use crate::train::{Examples, Variation};
use anyhow::{Result, ensure};
use credal_nostd::Score;
use credal_nostd::tooling::{GuardInput, GuardPart, MemberPart, direction};
use rayon::prelude::*;

/// New wearers differ most in pace and vigour, so the guard learns to weigh those less. Turned
/// copies would blind it to new classes.
const VARIATION: Variation = Variation {
    turn: 0.0,
    gain: 0.3,
    pace: 0.3,
};
const COPIES: usize = 2;
const WIDEST_HIDDEN: usize = 1024;

/// How novel familiar windows look to a guard that has not seen their group.
pub struct HeldOut {
    /// Each score with its group.
    pub scores: Vec<(Score, usize)>,
    /// The score of each spare window, where the guard itself has seen it.
    pub of_spare: Vec<Option<Score>>,
}

/// Whether the guard looks at the features. Convolutions suit inputs whose values mean little one
/// by one.
fn takes_features(architecture: &Architecture) -> bool {
    architecture.input.values() <= guard::MAX_WIDTH && !architecture.is_convolutional()
}

/// What the guard looks at, given the `zero_point` of the last hidden layer.
pub fn input(architecture: &Architecture, form: Form, zero_point: Option<i8>) -> GuardInput {
    match zero_point {
        _ if takes_features(architecture) => GuardInput::Features,
        Some(zero_point) if form.is_image() => GuardInput::Direction(zero_point),
        _ => GuardInput::Hidden,
    }
}

/// Fails if `architecture` can have no guard.
pub fn check(architecture: &Architecture) -> Result<()> {
    let is_narrow = |last: &Stage| last.sweep.inputs() <= WIDEST_HIDDEN;
    ensure!(
        takes_features(architecture) || architecture.stages()?.last().is_some_and(is_narrow),
        "for these inputs the guard looks at the last hidden layer, which may have at most \
         {WIDEST_HIDDEN} units; narrow --hidden"
    );
    Ok(())
}

/// A guard of zeros that is as large as the fitted one can be.
pub fn blank(architecture: &Architecture, sides: &Sides) -> Result<GuardPart> {
    let input = input(architecture, sides.training.data.form, Some(0));
    let width = match architecture.stages()?.last() {
        Some(last) if input != GuardInput::Features => last.sweep.inputs(),
        _ => architecture.input.values(),
    };
    let windows = |side: &Grouped| side.data.places(sides.plan.windowing).len();
    let examples = windows(&sides.training) + windows(&sides.calibration);
    Ok(guard::blank(input, width, examples, architecture.classes))
}

/// `first` is the first member, which has not learnt from `spare`. For imported members, that may
/// be all the data.
pub fn fit(
    input: GuardInput,
    source: &Source<'_>,
    first: &MemberPart,
    training: &Grouped,
    spare: Option<&Grouped>,
) -> (GuardPart, HeldOut) {
    let hidden = |mut examples: Examples| {
        examples.features.par_iter_mut().for_each(|x| {
            *x = first.hidden(x);
            if let GuardInput::Direction(zero_point) = input {
                direction(x, zero_point);
            }
        });
        examples
    };
    let all = || spare.map_or_else(|| training.clone(), |spare| training.joined(spare));
    let first_spare = training.data.places(source.windowing).len();
    match (input, spare) {
        (GuardInput::Features, _) => {
            let all = all();
            let real = &source.real(&all);
            let varied = &source.with_copies(&all, real, COPIES, VARIATION);
            leaving_groups_out(Familiar { real, varied }, input, first_spare, source.seed)
        }
        // Only groups that the member has not seen score as new ones will.
        (_, Some(spare)) if first_spare > 0 => {
            let (
                real,
                Examples {
                    features, groups, ..
                },
            ) = (
                &hidden(guard::thinned(&source.inputs(training, first))),
                hidden(source.inputs(spare, first)),
            );
            let guard = guard::fit(Familiar { real, varied: real }, input, source.seed);
            let scores = features
                .iter()
                .map(|x| guard.novelty(x))
                .zip(groups)
                .collect();
            (
                guard,
                HeldOut {
                    scores,
                    of_spare: Vec::new(),
                },
            )
        }
        _ => {
            let real = &hidden(source.inputs(&all(), first));
            leaving_groups_out(
                Familiar { real, varied: real },
                input,
                first_spare,
                source.seed,
            )
        }
    }
}

fn leaving_groups_out(
    familiar: Familiar<'_>,
    input: GuardInput,
    first_spare: usize,
    seed: u64,
) -> (GuardPart, HeldOut) {
    let scores = guard::held_out_scores(familiar, input, seed);
    let scored = scores.iter().zip(&familiar.real.groups);
    let held_out = HeldOut {
        scores: scored
            .filter_map(|(&score, &group)| Some((score?, group)))
            .collect(),
        of_spare: scores[first_spare..].to_vec(),
    };
    (guard::fit(familiar, input, seed), held_out)
}
