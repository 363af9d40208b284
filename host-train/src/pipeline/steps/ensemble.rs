//! From the training groups to members, float and int8.

use super::plan::Plan;
use crate::dataset::{Dataset, Form, Grouped};
use crate::fit::nn::{Architecture, Network};
use crate::fit::quant_params::QuantParams;
use crate::fit::source::ExampleSource;
use crate::fit::train::{self, Augmentation, Examples, FeatureRows, Recipe, Task};
use crate::fit::{alpha, guard, quantize};
use crate::pipeline::Settings;
use crate::support::ui::Ui;
use anyhow::Result;
use credal_nostd::tooling::{GuardInput, OwnedGraph};
use rayon::prelude::*;

/// Small sets get more augmented copies, to reach about this many examples.
const AUGMENTED_EXAMPLES: usize = 30_000;
const AUGMENTATION: Augmentation = Augmentation {
    rotation: 15.0,
    gain: 0.1,
    time_stretch: 0.1,
};

/// A model's members.
pub struct Ensemble {
    /// The int8 networks.
    pub graph: OwnedGraph,
    /// What the guard of these members looks at.
    pub guard_input: GuardInput,
    /// The members before quantisation; none if they were imported.
    pub float: Vec<Network>,
    /// What the device's features stand for to the float members.
    pub input: QuantParams,
    /// The members that the α-cut dropped, by their numbers before it.
    pub dropped: Vec<usize>,
}

impl Ensemble {
    /// Trains members on the `training` groups, quantises them and drops the implausible ones.
    pub fn train(
        source: &ExampleSource<'_>,
        training: &Grouped,
        architecture: &Architecture,
        settings: &Settings,
        ui: &Ui,
    ) -> Result<Self> {
        let form = training.data.form;
        let real = source.real(training);
        let examples =
            source.with_copies(training, &real, copies(real.classes.len()), AUGMENTATION);
        let float = train::fit(&examples, &recipe(form, architecture, settings), ui)?;
        let all = Self::quantise(float, QuantParams::STANDARDISED, &examples, form)?;
        if settings.alpha == 0.0 {
            return Ok(all);
        }
        let dropped = alpha::implausible(&all.graph, &real, settings.alpha, settings.pooling, ui)?;
        let numbered = all.float.into_iter().enumerate();
        let kept =
            numbered.filter_map(|(index, member)| (!dropped.contains(&index)).then_some(member));
        let kept = Self::quantise(kept.collect(), all.input, &examples, form)?;
        Ok(Self { dropped, ..kept })
    }

    /// Quantises `float` members, which have learnt from `examples` of data that has `form`.
    pub fn quantise(
        float: Vec<Network>,
        input: QuantParams,
        examples: &Examples,
        form: Form,
    ) -> Result<Self> {
        let features = FeatureRows(&examples.features, input);
        let members = float
            .par_iter()
            .map(|member| quantize::member(member, &features));
        let graph = quantize::side_by_side(members.collect::<Result<Vec<_>>>()?);
        Ok(Self {
            guard_input: guard::input::of_trained(float[0].architecture(), form, &graph),
            graph,
            float,
            input,
            dropped: Vec::new(),
        })
    }

    /// Members that were quantised elsewhere.
    pub fn imported(graph: OwnedGraph, guard_input: GuardInput) -> Self {
        Self {
            graph,
            guard_input,
            float: Vec::new(),
            input: QuantParams::STANDARDISED,
            dropped: Vec::new(),
        }
    }
}

/// Roughly the multiplications that it takes to train on `data`.
pub fn multiplications(
    data: &Dataset,
    plan: &Plan,
    architecture: &Architecture,
    settings: &Settings,
) -> Result<f64> {
    let inputs = data.windows(plan.windowing).len();
    let examples = inputs * (1 + usize::from(plan.augment) * copies(inputs));
    recipe(data.form, architecture, settings).work(examples)
}

/// The augmented copies of each of so many `inputs`.
fn copies(inputs: usize) -> usize {
    (AUGMENTED_EXAMPLES / inputs).clamp(2, 24)
}

fn recipe<'a>(form: Form, architecture: &'a Architecture, settings: &'a Settings) -> Recipe<'a> {
    Recipe {
        members: settings.members,
        architecture,
        epochs: settings.epochs,
        task: match form {
            Form::Table => Task::Table,
            Form::Stream | Form::Windows(_) => Task::Stream,
            Form::Images { .. } => Task::Images,
        },
        seed: settings.seed,
        device: &settings.device,
    }
}
