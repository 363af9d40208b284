//! Which groups the novelty guard learns from, and which measure it.

use super::fitting::{self, Familiar};
use crate::dataset::{Grouped, WindowIndex};
use crate::fit::calibrate;
use crate::fit::source::ExampleSource;
use crate::fit::train::{Augmentation, Examples};
use anyhow::{Context, Result};
use credal_nostd::tooling::{GraphRunner, GuardInput, OwnedGraph, OwnedGuard, TensorId, direction};
use credal_nostd::{Score, StrictLimits};

/// New wearers differ most in pace and vigour, so the guard learns to weigh those less. Rotated
/// copies would blind it to new classes.
const AUGMENTATION: Augmentation = Augmentation {
    rotation: 0.0,
    gain: 0.3,
    time_stretch: 0.3,
};
const COPIES: usize = 2;

/// A guard, and the level of novelty above which inputs face the strict limits.
pub struct FittedGuard {
    pub guard: OwnedGuard,
    pub strict: StrictLimits,
}

impl FittedGuard {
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
            let real = &self.source.real(training);
            let varied = &self
                .source
                .with_copies(training, real, COPIES, AUGMENTATION);
            return self.fitted(Familiar { real, varied });
        }
        let windows = training.data.windows(self.source.windowing);
        let kept = fitting::thinned_indices(&self.source.classes(training, &windows));
        let real = &self.hidden(
            training,
            &Vec::from_iter(kept.iter().map(|&at| windows[at])),
        );
        self.fitted(Familiar { real, varied: real })
    }

    /// Fits a guard, and measures how new groups would look to it. The members have not learnt from
    /// the `spare` groups, which for imported members may be all the data.
    pub fn fit_and_measure(
        &self,
        training: &Grouped,
        spare: Option<&Grouped>,
    ) -> (FittedGuard, Novelties) {
        let windows = |groups: &Grouped| groups.data.windows(self.source.windowing);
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
            let real = &self.source.real(all);
            let varied = &self.source.with_copies(all, real, COPIES, AUGMENTATION);
            return self.leaving_groups_out(Familiar { real, varied }, first_spare);
        }
        let real = &self.hidden(all, &windows(all));
        self.leaving_groups_out(Familiar { real, varied: real }, first_spare)
    }

    fn fitted(&self, familiar: Familiar<'_>) -> FittedGuard {
        let guard = fitting::fit(familiar, self.input, self.source.seed);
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
        let scores = fitting::held_out_scores(familiar, self.input, self.source.seed);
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
