//! The defaults that bend to the data: the window, the kind of features and the augmentation.

use super::features::{self, SHORTEST_SPECTRAL};
use crate::dataset::{Dataset, Signal};
use crate::fit::augment::{Augmentation, Axes};
use crate::fit::guard::input::WIDEST_FEATURES;
use crate::pipeline::{Arch, FeatureSet, Settings};
use credal_nostd::tooling::WindowShape;

// Each margin is the share by which an alternative must lower the Brier score.

/// A longer window answers later and takes more memory and time.
const MARGIN_OF_LONGER: f64 = 0.2;
/// Varied copies prepare for changes that the held-out groups may not show.
const MARGIN_OF_LESS_VARIED: f64 = 0.1;
/// The other alternatives cost nothing, but must beat the luck of a trial.
const MARGIN: f64 = 0.04;

/// What the search may change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Choice {
    pub window: usize,
    /// The features, for the architecture that takes any.
    pub features: FeatureSet,
    pub augmentation: Option<Augmentation>,
}

/// One part of a [`Choice`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    Window(usize),
    Features(FeatureSet),
    Augmentation(Option<Augmentation>),
}

/// A change to one part of the usual choice.
#[derive(Clone, Copy, Debug)]
pub struct Alternative {
    pub part: Part,
    /// The share by which the change must lower the Brier score to be kept.
    pub margin: f64,
}

impl Choice {
    /// What the user asks for, and otherwise what usually suits signals like those of `data`.
    pub fn usual(data: &Dataset, settings: &Settings) -> Self {
        let window = settings.window_for(data);
        let (features, augmentation) = match data.signal(Some(window)) {
            Signal::Motion if settings.arch_for(data) == Arch::Features => {
                (FeatureSet::Motion, Augmentation::MOTION)
            }
            Signal::Motion => (FeatureSet::Motion, Augmentation::SLIGHT_MOTION),
            Signal::Vibration => (FeatureSet::Vibration, Augmentation::STEADY),
            Signal::Sound => (FeatureSet::Word, Augmentation::SOUND),
        };
        let is_augmented = settings.augment && window >= SHORTEST_SPECTRAL && !data.form.is_image();
        let mut choice = Self {
            window,
            features: settings.features.unwrap_or(features),
            augmentation: is_augmented.then_some(augmentation),
        };
        if settings.features.is_none() && !choice.suits(data, settings) {
            choice.features = FeatureSet::Spectral;
        }
        choice
    }

    /// This choice with one `part` changed.
    pub fn with(mut self, part: Part) -> Self {
        match part {
            Part::Window(window) => self.window = window,
            Part::Features(features) => self.features = features,
            Part::Augmentation(augmentation) => self.augmentation = augmentation,
        }
        self
    }

    /// Whether the window is long enough for the features, and the guard can take them all.
    pub fn suits(&self, data: &Dataset, settings: &Settings) -> bool {
        let shape = WindowShape {
            channels: data.channels.len(),
            length: self.window,
        };
        let bands = features::bands_per_octave(shape, settings);
        let specs = features::of_set(self.features, shape, bands, data);
        specs.is_ok_and(|specs| features::count(&specs, shape) <= WIDEST_FEATURES)
    }

    /// The changes worth a trial, in the parts that the user has left open. No window may be longer
    /// than `longest`.
    pub fn alternatives(
        &self,
        data: &Dataset,
        longest: usize,
        settings: &Settings,
    ) -> Vec<Alternative> {
        let signal = data.signal(Some(self.window));
        let mut all = Vec::new();
        let mut add = |part, margin| all.push(Alternative { part, margin });
        // A word's features do not depend on how much silence surrounds it.
        if settings.fixed_window(data).is_none() && signal != Signal::Sound {
            if self.window / 2 >= SHORTEST_SPECTRAL {
                add(Part::Window(self.window / 2), MARGIN);
            }
            if 2 * self.window <= longest {
                add(Part::Window(2 * self.window), MARGIN_OF_LONGER);
            }
        }
        let sets: &[_] = match signal {
            _ if settings.features.is_some() => &[],
            Signal::Sound => &[FeatureSet::Spectral],
            _ => &[
                FeatureSet::Spectral,
                FeatureSet::Motion,
                FeatureSet::Vibration,
            ],
        };
        for &set in sets.iter().filter(|&&set| set != self.features) {
            // Spectral features are a part of the others, so they can only show the guard less.
            let is_plainer = set == FeatureSet::Spectral;
            let margin = if is_plainer {
                MARGIN_OF_LESS_VARIED
            } else {
                MARGIN
            };
            add(Part::Features(set), margin);
        }
        if let Some(usual) = self.augmentation {
            let mut vary = |other, margin| add(Part::Augmentation(other), margin);
            match signal {
                Signal::Motion => {
                    vary(None, MARGIN_OF_LESS_VARIED);
                    vary(Some(Augmentation::SLIGHT_MOTION), MARGIN_OF_LESS_VARIED);
                    for axis in (0..3).filter(|_| Axes::of(&data.channels).are_known()) {
                        let mirror = Some(axis);
                        vary(Some(Augmentation { mirror, ..usual }), MARGIN);
                    }
                }
                Signal::Vibration => vary(None, MARGIN_OF_LESS_VARIED),
                Signal::Sound => vary(Some(Augmentation::SLIGHT_SOUND), MARGIN_OF_LESS_VARIED),
            }
        }
        all.retain(|other| self.with(other.part).suits(data, settings));
        all
    }
}
