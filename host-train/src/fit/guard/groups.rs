//! Which groups the novelty guard learns from, and which measure it.

use super::centres;
use super::fitting::{self, Familiar, MAX_EXAMPLES};
use super::whiten::Spread;
use crate::dataset::{Grouped, WindowIndex, Windowing};
use crate::fit::calibrate;
use crate::fit::source::ExampleSource;
use crate::fit::train::Examples;
use crate::support::seed::{self, Purpose};
use anyhow::{Context, Result};
use credal_nostd::tooling::{GraphRunner, GuardInput, OwnedGraph, OwnedGuard, TensorId, direction};
use credal_nostd::{Score, StrictLimits};

/// The guard's whitening learns from this many augmented copies of each window.
const COPIES: usize = 2;
/// A guard of normal running moves its windows closer together, up to about this many.
const MOST_OVERLAPPING: usize = 1000;
/// Normal running is taken to have a state for every so many windows, up to this many.
const EXAMPLES_PER_STATE: usize = 16;
const MOST_STATES: usize = 8;

/// A guard, and the level of novelty above which inputs face the strict limits.
pub struct FittedGuard {
    pub guard: OwnedGuard,
    pub strict: StrictLimits,
}

impl FittedGuard {
    /// Fits the guard of a model without members to the `training` groups, which are all normal.
    pub fn of_normal_running(source: &ExampleSource<'_>, training: &Grouped) -> Self {
        let real = &source.real(training);
        // Windows that overlap more still steady the covariance of a short recording.
        let closer = Windowing {
            hop: source
                .windowing
                .hop
                .div_ceil(1 + MOST_OVERLAPPING / real.classes.len()),
            ..source.windowing
        };
        let mut varied =
            fitting::thinned(&source.real_at(training, &training.data.windows(closer)));
        // The whitening is within states. Across them, it would hide all that lies between two.
        let states = (real.classes.len() / EXAMPLES_PER_STATE).clamp(1, MOST_STATES);
        let random = &mut seed::stream(source.seed, Purpose::Centres, 1);
        varied.classes = centres::clusters(&varied.features, states, random);
        let varied = &varied;
        let familiar = Familiar { real, varied };
        Self {
            guard: fitting::fit(
                familiar,
                GuardInput::Features,
                Spread::OfNormalRunning,
                source.seed,
            ),
            strict: StrictLimits::NONE,
        }
    }

    /// A guard of zeros that is as large as one fitted to so many `examples` can be.
    pub fn blank(input: GuardInput, width: usize, examples: usize, classes: usize) -> Self {
        Self {
            guard: fitting::blank(input, width, examples, classes),
            strict: calibrate::strict_level([Score::ZERO].into_iter()),
        }
    }
}

/// How novel familiar windows look to a guard that has not seen their group.
pub struct Novelties {
    /// Each score with its group.
    pub scores: Vec<(Score, usize)>,
    /// The score of each spare window, where the fitted guard has itself learnt from those.
    pub of_spare: Vec<Option<Score>>,
}

/// Windows' features, for a guard that takes those.
pub struct FeatureExamples {
    real: Examples,
    /// The real windows and their augmented copies.
    varied: Examples,
}

impl FeatureExamples {
    /// The examples of all classes but `class`.
    pub fn without(&self, class: usize) -> Self {
        Self {
            real: self.real.without(class),
            varied: self.varied.without(class),
        }
    }
}

/// Fits the guard of one ensemble.
pub struct GuardTraining<'a> {
    input: GuardInput,
    source: &'a ExampleSource<'a>,
    members: GraphRunner,
    /// The first member's last hidden layer.
    hidden: TensorId,
}

impl<'a> GuardTraining<'a> {
    pub fn new(
        input: GuardInput,
        source: &'a ExampleSource<'a>,
        ensemble: &OwnedGraph,
    ) -> Result<Self> {
        Ok(Self {
            input,
            source,
            members: GraphRunner::new(ensemble).context("a member is too large for a model")?,
            hidden: ensemble.hidden().unwrap_or(TensorId::FEATURES),
        })
    }

    /// Fits a guard to the `training` groups.
    pub fn fit(&self, training: &Grouped) -> FittedGuard {
        if self.input == GuardInput::Features {
            return self.fit_to_features(&self.features(training));
        }
        let windows = training.data.audible_windows(self.source.windowing);
        let kept = fitting::thinned_indices(&self.source.classes(training, &windows), MAX_EXAMPLES);
        let real = &self.hidden(
            training,
            &Vec::from_iter(kept.iter().map(|&at| windows[at])),
        );
        self.fitted(Familiar { real, varied: real })
    }

    /// The examples that a guard on the features learns from the `training` groups.
    pub fn features(&self, training: &Grouped) -> FeatureExamples {
        let windows = training.data.audible_windows(self.source.windowing);
        let kept = fitting::thinned_indices(&self.source.classes(training, &windows), MAX_EXAMPLES);
        self.features_at(
            training,
            &Vec::from_iter(kept.iter().map(|&at| windows[at])),
        )
    }

    /// Fits a guard on the features.
    pub fn fit_to_features(
        &self,
        FeatureExamples { real, varied }: &FeatureExamples,
    ) -> FittedGuard {
        self.fitted(Familiar { real, varied })
    }

    fn features_at(&self, groups: &Grouped, windows: &[WindowIndex]) -> FeatureExamples {
        let source = self.source;
        let real = source.real_at(groups, windows);
        let mut varied = real.clone();
        varied.extend(source.copied(groups, &windows.repeat(COPIES), source.copies.of_guard));
        FeatureExamples { real, varied }
    }

    /// Fits a guard, and measures how new groups would look to it. The members have not learnt from
    /// the `spare` groups, which for imported members may be all the data.
    pub fn fit_and_measure(
        &self,
        training: &Grouped,
        spare: Option<&Grouped>,
    ) -> (FittedGuard, Novelties) {
        let windows = |groups: &Grouped| groups.data.audible_windows(self.source.windowing);
        let first_spare = windows(training).len();
        let takes_features = self.input == GuardInput::Features;
        // In a hidden layer, only groups that the member has not seen score as new ones will.
        if let Some(spare) = spare.filter(|_| !takes_features && first_spare > 0) {
            let fitted = self.fit(training);
            let spare = self.hidden(spare, &windows(spare));
            let scores = spare.features.iter().map(|x| fitted.guard.novelty(x));
            let novelties = Novelties {
                scores: scores.zip(spare.groups).collect(),
                of_spare: Vec::new(),
            };
            return (fitted, novelties);
        }
        let all = &spare.into_iter().fold(training.clone(), Grouped::joined);
        if takes_features {
            let FeatureExamples { real, varied } = &self.features_at(all, &windows(all));
            return self.leaving_groups_out(Familiar { real, varied }, first_spare);
        }
        let real = &self.hidden(all, &windows(all));
        self.leaving_groups_out(Familiar { real, varied: real }, first_spare)
    }

    fn spread(&self) -> Spread {
        Spread::of(self.input, self.source.copies.signal)
    }

    fn fitted(&self, familiar: Familiar<'_>) -> FittedGuard {
        let guard = fitting::fit(familiar, self.input, self.spread(), self.source.seed);
        let learnt_from = fitting::thinned(familiar.real).features;
        let strict = calibrate::strict_level(learnt_from.iter().map(|x| guard.novelty(x)));
        FittedGuard { guard, strict }
    }

    /// Examples whose features are what the guard takes of the hidden layer, in each of `windows`.
    fn hidden(&self, groups: &Grouped, windows: &[WindowIndex]) -> Examples {
        self.source.examples(groups, windows, |_, window| {
            let values = self.source.values(groups, window);
            let mut hidden = self.source.front.tensor(&self.members, self.hidden, values);
            if let GuardInput::Direction(zero_point) = self.input {
                direction(&mut hidden, zero_point);
            }
            hidden
        })
    }

    /// Fits a guard to all of `familiar`, and scores each group with one that was fitted without it.
    /// The spare windows start at the index `first_spare`.
    fn leaving_groups_out(
        &self,
        familiar: Familiar<'_>,
        first_spare: usize,
    ) -> (FittedGuard, Novelties) {
        let scores =
            fitting::held_out_scores(familiar, self.input, self.spread(), self.source.seed);
        let scored = scores.iter().zip(&familiar.real.groups);
        let novelties = Novelties {
            scores: scored
                .filter_map(|(&score, &group)| Some((score?, group)))
                .collect(),
            of_spare: scores[first_spare..].to_vec(),
        };
        (self.fitted(familiar), novelties)
    }
}
