//! Which groups the novelty guard learns from, and which measure it.

use super::sides::Sides;
use super::source::Source;
use crate::dataset::{Form, Grouped};
use crate::fit::calibrate;
use crate::fit::guard::{self, Familiar};
use crate::fit::nn::{Architecture, SizedLayer};
use crate::fit::train::{Augmentation, Examples};
use anyhow::{Result, ensure};
use credal_nostd::tooling::{GuardInput, GuardPart, MemberPart, direction};
use credal_nostd::{Score, StrictLimits};
use rayon::prelude::*;

/// New wearers differ most in pace and vigour, so the guard learns to weigh those less. Turned
/// copies would blind it to new classes.
const VARIATION: Augmentation = Augmentation {
    rotation: 0.0,
    gain: 0.3,
    time_stretch: 0.3,
};
const COPIES: usize = 2;
const WIDEST_HIDDEN: usize = 1024;

/// A guard, and the level of novelty above which inputs face the strict limits.
pub struct Fitted {
    pub guard: GuardPart,
    pub strict: StrictLimits,
}

impl Fitted {
    fn new(familiar: Familiar<'_>, input: GuardInput, seed: u64) -> Self {
        let guard = guard::fit(familiar, input, seed);
        let learnt_from = guard::thinned(familiar.real).features;
        let strict = calibrate::strict_level(learnt_from.iter().map(|x| guard.novelty(x)));
        Self { guard, strict }
    }
}

/// How novel familiar windows look to a guard that has not seen their group.
pub struct Novelties {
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
    let is_narrow = |last: &SizedLayer| last.sweep.inputs() <= WIDEST_HIDDEN;
    ensure!(
        takes_features(architecture) || architecture.stages()?.last().is_some_and(is_narrow),
        "for these inputs the guard looks at the last hidden layer, which may have at most \
         {WIDEST_HIDDEN} units; narrow --hidden"
    );
    Ok(())
}

/// A guard of zeros that is as large as the fitted one can be.
pub fn blank(architecture: &Architecture, sides: &Sides) -> Result<Fitted> {
    let input = input(architecture, sides.training.data.form, Some(0));
    let width = match architecture.stages()?.last() {
        Some(last) if input != GuardInput::Features => last.sweep.inputs(),
        _ => architecture.input.values(),
    };
    let windows = |side: &Grouped| side.data.windows(sides.plan.windowing).len();
    let examples = windows(&sides.training) + windows(&sides.calibration);
    Ok(Fitted {
        guard: guard::blank(input, width, examples, architecture.classes),
        strict: calibrate::strict_level([Score::ZERO].into_iter()),
    })
}

/// A guard on `input` around `training`. `first` is the first member.
pub fn fit(
    input: GuardInput,
    source: &Source<'_>,
    first: &MemberPart,
    training: &Grouped,
) -> Fitted {
    if input == GuardInput::Features {
        let real = &source.real(training);
        let varied = &source.with_copies(training, real, COPIES, VARIATION);
        return Fitted::new(Familiar { real, varied }, input, source.seed);
    }
    let real = &hidden(
        input,
        first,
        guard::thinned(&source.inputs(training, first)),
    );
    Fitted::new(Familiar { real, varied: real }, input, source.seed)
}

/// A guard as [`fit`] gives it, and how new groups would look to it. `first` has not learnt from
/// `spare`, which for imported members may be all the data.
pub fn fit_and_measure(
    input: GuardInput,
    source: &Source<'_>,
    first: &MemberPart,
    training: &Grouped,
    spare: Option<&Grouped>,
) -> (Fitted, Novelties) {
    let all = || spare.into_iter().fold(training.clone(), Grouped::joined);
    let first_spare = training.data.windows(source.windowing).len();
    match (input, spare) {
        (GuardInput::Features, _) => {
            let all = all();
            let real = &source.real(&all);
            let varied = &source.with_copies(&all, real, COPIES, VARIATION);
            leaving_groups_out(Familiar { real, varied }, input, first_spare, source.seed)
        }
        // Only groups that the member has not seen score as new ones will.
        (_, Some(spare)) if first_spare > 0 => {
            let fitted = fit(input, source, first, training);
            let spare = hidden(input, first, source.inputs(spare, first));
            let scores = spare.features.iter().map(|x| fitted.guard.novelty(x));
            let novelties = Novelties {
                scores: scores.zip(spare.groups).collect(),
                of_spare: Vec::new(),
            };
            (fitted, novelties)
        }
        _ => {
            let real = &hidden(input, first, source.inputs(&all(), first));
            let familiar = Familiar { real, varied: real };
            leaving_groups_out(familiar, input, first_spare, source.seed)
        }
    }
}

/// `examples`, with what a guard on `input` takes of the member's last hidden layer as features.
fn hidden(input: GuardInput, first: &MemberPart, mut examples: Examples) -> Examples {
    examples.features.par_iter_mut().for_each(|x| {
        *x = first.hidden(x);
        if let GuardInput::Direction(zero_point) = input {
            direction(x, zero_point);
        }
    });
    examples
}

fn leaving_groups_out(
    familiar: Familiar<'_>,
    input: GuardInput,
    first_spare: usize,
    seed: u64,
) -> (Fitted, Novelties) {
    let scores = guard::held_out_scores(familiar, input, seed);
    let scored = scores.iter().zip(&familiar.real.groups);
    let novelties = Novelties {
        scores: scored
            .filter_map(|(&score, &group)| Some((score?, group)))
            .collect(),
        of_spare: scores[first_spare..].to_vec(),
    };
    (Fitted::new(familiar, input, seed), novelties)
}
