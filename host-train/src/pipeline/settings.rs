//! What the user asks for.

use crate::dataset::{Dataset, Signal};
use crate::device::Budget;
use crate::fit::calibrate::target::Target;
use crate::fit::nn::LayerSpec;
use candle_core::Device;
use credal_nostd::Loss;
use credal_nostd::measure::Pooling;
use credal_nostd::tooling::Kernels;

/// What the members see.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arch {
    /// Dense layers take a [set of features](FeatureSet) of each window.
    Features,
    /// Dense layers take the values themselves.
    Mlp,
    /// Convolutions take the values.
    Cnn,
    /// Depthwise-separable convolutions take the values.
    Separable,
    /// Convolutions take a log-mel spectrogram.
    Mel,
}

/// Whether the members have their first layers in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trunk {
    /// The members are heads on one trunk. Each has its last hidden layer to itself.
    Shared,
    /// The members are whole networks.
    Separate,
}

/// The features that dense members take of a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FeatureSet {
    /// Statistics, band powers and correlations.
    Spectral,
    /// The spectral features, and those of order and direction.
    Motion,
    /// The level and the variance in each part of the window.
    Segments,
    /// The spectral features, and kurtosis, crest factor and an envelope spectrum.
    Vibration,
    /// The cepstra of the window's loud part.
    Word,
}

impl FeatureSet {
    /// The set's name, as `--features` takes it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Spectral => "spectral",
            Self::Motion => "motion",
            Self::Segments => "segments",
            Self::Vibration => "vibration",
            Self::Word => "word",
        }
    }
}

/// How to train. `None` leaves a choice to the data.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The samples in a window.
    pub window: Option<usize>,
    /// The samples from one window to the next.
    pub hop: Option<usize>,
    /// The number of windows that a decision is the mean of.
    pub smooth: Option<usize>,
    /// The label of all that is no event, for a model of events.
    pub background: Option<String>,
    /// What the members see.
    pub arch: Option<Arch>,
    /// The features of [`Arch::Features`].
    pub features: Option<FeatureSet>,
    /// Whether other windows, features and augmentations than the usual ones are tried.
    pub search: bool,
    /// Whether all the data is normal running, so that the model is a guard without members.
    pub normal: bool,
    /// Whether each class is left out in turn for the report, however long that takes.
    pub unseen_classes: bool,
    /// The frequency bands in each octave.
    pub bands_per_octave: Option<usize>,
    /// The layers before the dense ones.
    pub layers: Option<Vec<LayerSpec>>,
    /// The width of each dense hidden layer.
    pub hidden: Option<Vec<usize>>,
    /// The size of the ensemble.
    pub members: usize,
    /// Whether the members share a trunk.
    pub trunk: Option<Trunk>,
    /// The code that the members run on.
    pub kernels: Option<Kernels>,
    /// What the ensemble shrinks to fit.
    pub budget: Budget,
    /// The passes over the training windows and their augmented copies.
    pub epochs: Option<usize>,
    /// Whether streams get augmented copies.
    pub augment: bool,
    /// The source of all randomness.
    pub seed: u64,
    /// Where the members train.
    pub device: Device,
    /// Members less likely than this, relative to the best, are dropped.
    pub alpha: f32,
    /// How the samples' likelihoods are combined for `alpha`.
    pub pooling: Pooling,
    /// What the limits on uncertainty are set for.
    pub target: Target,
    /// The loss for EU.
    pub eu_loss: Loss,
    /// The loss for upper AU.
    pub au_loss: Loss,
    /// The share of familiar windows that the guard may flag.
    pub false_alarms: Option<f64>,
}

impl Settings {
    /// Whether the model will smooth or find events, so that a change of label must not interrupt it.
    pub(crate) fn follows_streams(&self) -> bool {
        self.smooth > Some(1) || self.background.is_some()
    }

    /// Whether the members that were asked for cannot take the rows of a table.
    pub(crate) fn needs_windows(&self) -> bool {
        self.arch.is_some_and(|arch| arch != Arch::Mlp)
            || self.features.is_some()
            || self.layers.is_some()
    }

    /// The architecture that was asked for, or else the usual one for signals or images.
    pub(crate) fn arch_for(&self, data: &Dataset) -> Arch {
        let is_sound = data.is_sound || data.signal(None) == Signal::Sound;
        self.arch.unwrap_or(match self.layers {
            Some(_) if is_sound => Arch::Mel,
            Some(_) => Arch::Cnn,
            None if data.form.is_image() => Arch::Cnn,
            None => Arch::Features,
        })
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            window: None,
            hop: None,
            smooth: None,
            background: None,
            arch: None,
            features: None,
            search: true,
            normal: false,
            unseen_classes: false,
            bands_per_octave: None,
            layers: None,
            hidden: None,
            members: 5,
            trunk: None,
            kernels: None,
            budget: Budget::default(),
            epochs: None,
            augment: true,
            seed: 0,
            device: Device::Cpu,
            alpha: 0.0,
            pooling: Pooling::default(),
            target: Target::default(),
            eu_loss: Loss::default(),
            au_loss: Loss::default(),
            false_alarms: None,
        }
    }
}
