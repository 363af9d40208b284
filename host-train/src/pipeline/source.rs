//! Labelled recordings as examples, real or augmented.

use super::sides::Sides;
use crate::dataset::{Grouped, WindowIndex, Windowing};
use crate::fit::preprocess::FrontEnd;
use crate::fit::train::{self, Augmentation, Examples};
use crate::support::seed::{self, Purpose};
use credal_nostd::tooling::MemberPart;
use rayon::prelude::*;

/// Makes examples through one front end.
pub struct Source<'a> {
    pub front: &'a FrontEnd,
    pub labels: &'a [String],
    pub windowing: Windowing,
    /// Changes of pace are divided by this, so that they blur the same share of a band.
    pub bands_per_octave: usize,
    /// Whether copies are made at all.
    pub augment: bool,
    pub seed: u64,
}

impl<'a> Source<'a> {
    pub fn new(front: &'a FrontEnd, sides: &'a Sides, seed: u64) -> Self {
        Self {
            front,
            labels: &sides.labels,
            windowing: sides.plan.windowing,
            bands_per_octave: sides.plan.bands_per_octave,
            augment: sides.plan.augment,
            seed,
        }
    }

    /// Each window of `side`.
    pub fn real(&self, side: &Grouped) -> Examples {
        let window = self.windowing.window;
        self.examples(side, 1, |_, place| {
            self.front.features(side.data.values(place, window))
        })
    }

    /// The same, as `member` takes them.
    pub fn inputs(&self, side: &Grouped, member: &MemberPart) -> Examples {
        let window = self.windowing.window;
        self.examples(side, 1, |_, place| {
            self.front.input(member, side.data.values(place, window))
        })
    }

    /// `real`, which is each window of `side`, and `copies` variations of it.
    pub fn with_copies(
        &self,
        side: &Grouped,
        real: &Examples,
        copies: usize,
        variation: Augmentation,
    ) -> Examples {
        let mut examples = real.clone();
        if self.augment {
            let time_stretch = variation.time_stretch / self.bands_per_octave as f64;
            let variation = Augmentation {
                time_stretch,
                ..variation
            };
            examples.extend(self.examples(side, copies, |index, place| {
                let random = &mut seed::stream(self.seed, Purpose::Augment, index);
                let window = self.windowing.window;
                self.front.features(&train::augmented(
                    &side.data, place, window, variation, random,
                ))
            }));
        }
        examples
    }

    fn examples(
        &self,
        side: &Grouped,
        rounds: usize,
        features: impl Fn(usize, WindowIndex) -> Vec<i8> + Sync,
    ) -> Examples {
        let places = side.data.windows(self.windowing).repeat(rounds);
        let class = |place: &WindowIndex| {
            let label = side.data.recordings[place.recording].label.as_deref();
            self.labels
                .iter()
                .take_while(|known| Some(known.as_str()) != label)
                .count()
        };
        Examples {
            features: places
                .par_iter()
                .enumerate()
                .map(|(i, &place)| features(i, place))
                .collect(),
            classes: places.iter().map(class).collect(),
            groups: places
                .iter()
                .map(|place| side.groups[place.recording])
                .collect(),
        }
    }
}
