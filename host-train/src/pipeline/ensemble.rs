//! From the training groups to members, float and int8.

use super::limits::FloatMembers;
use super::plan::Plan;
use super::sides::Sides;
use super::source::Source;
use super::{Settings, alpha, guarding};
use crate::dataset::{Dataset, Form, Grouped};
use crate::fit::grid::Grid;
use crate::fit::nn::{Architecture, Network};
use crate::fit::quantize;
use crate::fit::train::{self, Augmentation, Examples, FeatureRows, Recipe, Task};
use crate::support::ui::Ui;
use anyhow::Result;
use credal_nostd::tooling::{GuardInput, MemberPart};
use rayon::prelude::*;

/// Small sets get more augmented copies, to reach about this many examples.
const AUGMENTED_EXAMPLES: usize = 30_000;
const VARIATION: Augmentation = Augmentation {
    rotation: 15.0,
    gain: 0.1,
    time_stretch: 0.1,
};

/// The members in both forms.
pub struct Ensemble {
    pub float: FloatMembers,
    pub parts: Vec<MemberPart>,
}

impl Ensemble {
    /// Trains, quantises and cuts.
    pub fn fit(
        source: &Source<'_>,
        training: &Grouped,
        architecture: &Architecture,
        settings: &Settings,
        ui: &Ui,
    ) -> Result<Self> {
        let real = source.real(training);
        let examples = source.with_copies(training, &real, copies(real.classes.len()), VARIATION);
        let recipe = recipe(training.data.form, architecture, settings);
        let members = train::fit(&examples, &recipe, ui)?;
        let mut ensemble = Self::quantised(members, Grid::STANDARDISED, &examples)?;
        ensemble.float.dropped =
            alpha::implausible(&ensemble.parts, &real, source.labels.len(), settings, ui)?;
        for &index in ensemble.float.dropped.iter().rev() {
            ensemble.float.members.remove(index);
            ensemble.parts.remove(index);
        }
        Ok(ensemble)
    }

    /// Of `members` that have learnt from `examples`.
    pub fn quantised(members: Vec<Network>, input: Grid, examples: &Examples) -> Result<Self> {
        let features = FeatureRows(&examples.features, input);
        let parts = members
            .par_iter()
            .map(|member| quantize::member(member, &features));
        Ok(Self {
            parts: parts.collect::<Result<_>>()?,
            float: FloatMembers {
                members,
                input,
                dropped: Vec::new(),
            },
        })
    }

    /// What the guard of these members looks at.
    pub fn guard_input(&self, sides: &Sides) -> GuardInput {
        let (architecture, form) = (
            self.float.members[0].architecture(),
            sides.training.data.form,
        );
        guarding::input(architecture, form, self.parts[0].hidden_zero_point())
    }
}

/// Roughly the multiplications that it takes to train on `data`.
pub fn work(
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
