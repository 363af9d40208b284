//! All that is decided about an ensemble before it is trained.

use super::choice::Choice;
use super::features::MEL_BANDS;
use super::layers;
use super::plan::{Plan, check_limit};
use crate::dataset::{Dataset, Form};
use crate::fit::guard;
use crate::fit::nn::{Architecture, TensorShape};
use crate::fit::train::{Recipe, Task};
use crate::pipeline::{Arch, FeatureSet, Settings, Trunk};
use anyhow::{Result, ensure};
use credal_nostd::tooling::{Kernels, limits};

/// Small sets get more augmented copies, to reach about this many examples, or this many values if
/// that comes first.
const AUGMENTED_EXAMPLES: usize = 30_000;
const AUGMENTED_VALUES: usize = 120_000_000;
/// Copying a window's value and taking its features lasts about as long as this many of training's
/// multiplications.
const WORK_PER_VALUE: usize = 125;

/// A [`Choice`], worked out for one data set.
#[derive(Clone)]
pub struct Design {
    pub choice: Choice,
    pub arch: Arch,
    pub plan: Plan,
    pub architecture: Architecture,
    pub members: usize,
    pub trunk: Trunk,
    pub kernels: Kernels,
    task: Task,
}

impl Design {
    /// Works `choice` out for `data`. Fails if no model could hold the result.
    pub fn new(data: &Dataset, choice: Choice, settings: &Settings) -> Result<Self> {
        let arch = arch(data, choice.window, settings)?;
        let plan = Plan::new(data, choice, arch, settings)?;
        let inputs = plan.feature_count(data);
        let most = match arch {
            Arch::Features | Arch::Mlp => limits::WIDTH,
            Arch::Cnn | Arch::Separable | Arch::Mel => limits::ACTIVATIONS,
        };
        check_limit(
            inputs,
            most,
            "inputs; shorten --window or use another --arch",
        )?;
        let channels = data.channels.len();
        let input = match (data.form, arch) {
            (_, Arch::Mel) => {
                TensorShape::new(1, inputs / (channels * MEL_BANDS), channels * MEL_BANDS)
            }
            (_, Arch::Features | Arch::Mlp) => TensorShape::flat(inputs),
            (Form::Images { height, width }, _) => TensorShape::new(height, width, channels),
            _ => TensorShape::new(1, choice.window, channels),
        };
        let trunk = match settings.trunk {
            _ if settings.members == 1 => Trunk::Separate,
            None if data.form.is_image() && arch != Arch::Mlp => Trunk::Shared,
            asked => asked.unwrap_or(Trunk::Separate),
        };
        let architecture = layers::architecture(arch, input, plan.labels.len(), trunk, settings);
        architecture.stages()?;
        guard::input::width(&architecture)?;
        Ok(Self {
            choice,
            arch,
            plan,
            architecture,
            members: settings.members,
            trunk,
            kernels: settings.kernels.unwrap_or_default(),
            task: match data.form {
                Form::Table => Task::Table,
                Form::Images { .. } => Task::Images,
                _ if (arch, choice.features) == (Arch::Features, FeatureSet::Word) => Task::Words,
                Form::Stream | Form::Windows(_) => Task::Stream,
            },
        })
    }

    /// This design with heads on one trunk. Fails if no model could hold the result.
    pub fn with_shared_trunk(&self, settings: &Settings) -> Result<Self> {
        let Architecture { input, classes, .. } = self.architecture;
        let architecture = layers::architecture(self.arch, input, classes, Trunk::Shared, settings);
        architecture.stages()?;
        Ok(Self {
            architecture,
            trunk: Trunk::Shared,
            ..self.clone()
        })
    }

    /// The number of the first layers that the members share.
    pub fn shared_layers(&self) -> usize {
        match self.trunk {
            Trunk::Shared => self.architecture.hidden.len() - 1,
            Trunk::Separate => 0,
        }
    }

    /// How the members are trained.
    pub fn recipe<'a>(&'a self, settings: &'a Settings) -> Recipe<'a> {
        Recipe {
            members: self.members,
            architecture: &self.architecture,
            trunk: self.shared_layers(),
            epochs: settings.epochs,
            most_steps: None,
            task: self.task,
            seed: settings.seed,
            device: &settings.device,
        }
    }

    /// The augmented copies of each window of `data` that the members learn from.
    pub fn copies(&self, data: &Dataset) -> usize {
        let windows = data.audible_windows(self.plan.windowing).len();
        let is_augmented = self.choice.augmentation.is_some();
        let values = data.channels.len() * self.choice.window;
        let examples = AUGMENTED_EXAMPLES.min(AUGMENTED_VALUES / values);
        usize::from(is_augmented) * (examples / windows.max(1)).clamp(2, 24)
    }

    /// Roughly the multiplications that it takes to train on `data`.
    pub fn multiplications(&self, data: &Dataset, settings: &Settings) -> Result<f64> {
        let examples = data.audible_windows(self.plan.windowing).len() * (1 + self.copies(data));
        let values = examples * data.channels.len() * self.choice.window;
        Ok(self.recipe(settings).work(examples)? + (WORK_PER_VALUE * values) as f64)
    }
}

/// The architecture that was asked for, if it suits the data, or else the usual one.
fn arch(data: &Dataset, window: usize, settings: &Settings) -> Result<Arch> {
    let arch = match settings.arch_for(data) {
        Arch::Features if window == 1 && settings.arch.is_none() => Arch::Mlp,
        arch => arch,
    };
    ensure!(
        settings.features.is_none() || arch == Arch::Features,
        "--features is for windows of a signal under --arch features"
    );
    ensure!(
        settings.layers.is_none() || !matches!(arch, Arch::Features | Arch::Mlp),
        "--layers needs --arch cnn; --hidden sets the dense layers"
    );
    ensure!(
        window > 1 || arch == Arch::Mlp,
        "every --arch but mlp needs windows or images of more than one sample; if each row holds a \
         whole window, give its channels with --axes, and if each holds one sample, pass --window"
    );
    ensure!(
        !matches!(arch, Arch::Features | Arch::Mel) || !data.form.is_image(),
        "--arch features and mel are for signals; images take cnn, separable or mlp"
    );
    Ok(arch)
}
