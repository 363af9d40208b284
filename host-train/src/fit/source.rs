//! Turns labelled recordings into examples, real or augmented.

use super::preprocess::FrontEnd;
use super::train::{self, Augmentation, Examples};
use crate::dataset::{Grouped, WindowIndex, Windowing};
use crate::support::seed::{self, Purpose};
use rayon::prelude::*;

/// Makes examples through one front end.
pub struct ExampleSource<'a> {
    pub front: &'a FrontEnd,
    pub labels: &'a [String],
    pub windowing: Windowing,
    /// A time stretch is divided by this, so that it blurs the same share of a band.
    pub bands_per_octave: usize,
    /// Whether augmented copies are made at all.
    pub augment: bool,
    pub seed: u64,
}

impl ExampleSource<'_> {
    /// The features of each window of `groups`.
    pub fn real(&self, groups: &Grouped) -> Examples {
        self.examples(groups, &groups.data.windows(self.windowing), |_, window| {
            self.front.features(self.values(groups, window))
        })
    }

    /// The `real` examples of `groups`, and so many augmented `copies` of each.
    pub fn with_copies(
        &self,
        groups: &Grouped,
        real: &Examples,
        copies: usize,
        mut augmentation: Augmentation,
    ) -> Examples {
        let mut examples = real.clone();
        if self.augment {
            augmentation.time_stretch /= self.bands_per_octave as f64;
            let length = self.windowing.window;
            let windows = groups.data.windows(self.windowing).repeat(copies);
            examples.extend(self.examples(groups, &windows, |index, window| {
                let random = &mut seed::stream(self.seed, Purpose::Augment, index);
                let values = train::augmented(&groups.data, window, length, augmentation, random);
                self.front.features(&values)
            }));
        }
        examples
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
