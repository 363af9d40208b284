//! Turns labelled recordings into examples, real or augmented.

use super::augment::{Augmentation, Augmenter};
use super::preprocess::FrontEnd;
use super::train::{Examples, TrainingExamples};
use crate::dataset::{Grouped, Signal, WindowIndex, Windowing};
use crate::support::seed::{self, Purpose};
use rayon::prelude::*;
use std::mem;

/// There is one outlier for this many other examples.
const EXAMPLES_PER_OUTLIER: usize = 9;

/// The changed copies that a model learns from. The default is none.
#[derive(Clone, Copy, Debug, Default)]
pub struct Copies {
    /// How the members' copies vary.
    pub of_members: Option<Augmentation>,
    /// How the guard's copies vary. It learns to weigh those directions less.
    pub of_guard: Option<Augmentation>,
    /// Whether the members learn to be unsure of outliers.
    pub has_outliers: bool,
    /// The kind of signal, which decides what an outlier is.
    pub signal: Signal,
}

/// Makes examples through one front end.
pub struct ExampleSource<'a> {
    pub front: &'a FrontEnd,
    pub labels: &'a [String],
    pub windowing: Windowing,
    pub copies: Copies,
    pub seed: u64,
}

impl ExampleSource<'_> {
    /// The features of each window of `groups`.
    pub fn real(&self, groups: &Grouped) -> Examples {
        self.real_at(groups, &groups.data.windows(self.windowing))
    }

    /// What the members learn from: these `windows` of `groups`, so many `copies` of each, and outliers.
    pub fn for_members(
        &self,
        groups: &Grouped,
        windows: &[WindowIndex],
        copies: usize,
    ) -> TrainingExamples {
        let mut all = self.real_at(groups, windows);
        all.extend(self.copied(groups, &windows.repeat(copies), self.copies.of_members));

        let count =
            usize::from(self.copies.has_outliers) * all.classes.len() / EXAMPLES_PER_OUTLIER;
        let spread = Vec::from_iter((0..count).map(|at| windows[at * windows.len() / count]));
        let augmenter = Augmenter::new(&groups.data, self.windowing.window);
        let mut outliers = self.examples(groups, &spread, |index, window| {
            let random = &mut seed::stream(self.seed, Purpose::Outlier, index);
            (self.front).features(&augmenter.outlier(window, self.copies.signal, random))
        });
        let outlier_origins = mem::replace(&mut outliers.classes, vec![self.labels.len(); count]);
        all.extend(outliers);
        TrainingExamples {
            all,
            real: windows.len(),
            outlier_origins,
        }
    }

    /// The features of these `windows` of `groups`.
    pub fn real_at(&self, groups: &Grouped, windows: &[WindowIndex]) -> Examples {
        self.examples(groups, windows, |_, window| {
            self.front.features(self.values(groups, window))
        })
    }

    /// A changed copy of each of `windows`; none without an `augmentation`.
    pub fn copied(
        &self,
        groups: &Grouped,
        windows: &[WindowIndex],
        augmentation: Option<Augmentation>,
    ) -> Examples {
        let Some(augmentation) = augmentation else {
            return Examples::default();
        };
        let augmenter = Augmenter::new(&groups.data, self.windowing.window);
        self.examples(groups, windows, |index, window| {
            let random = &mut seed::stream(self.seed, Purpose::Augment, index);
            (self.front).features(&augmenter.copy(window, augmentation, random))
        })
    }

    /// An example for each of `windows`, whose `features` come from its index and its position.
    pub fn examples(
        &self,
        groups: &Grouped,
        windows: &[WindowIndex],
        features: impl Fn(usize, WindowIndex) -> Vec<i8> + Sync,
    ) -> Examples {
        let indexed = windows.par_iter().enumerate();
        Examples {
            features: indexed
                .map(|(index, &window)| features(index, window))
                .collect(),
            classes: self.classes(groups, windows),
            groups: windows
                .iter()
                .map(|window| groups.groups[window.recording])
                .collect(),
        }
    }

    /// The class of each of `windows`. A label that the model lacks gets the class after the last.
    pub fn classes(&self, groups: &Grouped, windows: &[WindowIndex]) -> Vec<usize> {
        let class = |window: &WindowIndex| {
            let label = groups.data.recordings[window.recording].label.as_deref();
            (self.labels.iter())
                .take_while(|known| Some(known.as_str()) != label)
                .count()
        };
        windows.iter().map(class).collect()
    }

    /// The values in one window of `groups`.
    pub fn values<'d>(&self, groups: &'d Grouped, window: WindowIndex) -> &'d [f32] {
        groups.data.values(window, self.windowing.window)
    }
}
