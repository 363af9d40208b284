//! The insides of a model, for the host to print and to check.

use crate::decide::GuardInput;
use crate::model::format::{self, Tag};
use crate::model::reader::Reader;
use crate::model::{Plan, layers};
use crate::net::Sweep;
use crate::signal::FeatureKind;
use crate::{LogitScale, Model};
use alloc::{collections::BTreeSet, vec::Vec};

/// What a model holds beyond its public accessors.
pub struct Description<'a> {
    /// The training data's label column.
    pub label_column: &'a str,
    /// The training data's group column, or nothing.
    pub group_column: &'a str,
    /// Whether the unit of time behind the model's rate was guessed.
    pub rate_guessed: bool,
    /// Which features.
    pub features: FeatureKind<'a>,
    /// How many.
    pub feature_count: usize,
    /// The ensemble; empty if an outside runtime has it.
    pub members: Vec<MemberDescription>,
    /// Its part of the file.
    pub member_bytes: usize,
    /// In that case, the values that the guard needs of the runtime's hidden layer.
    pub outside_hidden: Option<usize>,
    /// The steps of imported members' inputs, if they differ.
    pub steps: Vec<f32>,
    /// What the guard looks at.
    pub guard_input: GuardInput,
    /// The guard's centres.
    pub guard_centres: usize,
    /// The parts of the scratch memory.
    pub scratch: Plan,
    is_zero_one: bool,
}

/// One network.
pub struct MemberDescription {
    /// From the features to the logits.
    pub layers: Vec<LayerDescription>,
    /// The value of one step of the logits.
    pub logit_scale: LogitScale,
}

/// One layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LayerDescription {
    /// With its inputs and outputs.
    Dense(usize, usize),
    /// With its number of filters.
    Convolution(Sweep, usize),
    /// One filter for each channel.
    Depthwise(Sweep),
    /// The greatest values.
    MaxPool(Sweep),
    /// The means.
    AveragePool(Sweep),
    /// The mean of all pixels, with its inputs and outputs.
    Mean(usize, usize),
    /// An imported member's input, of so many values.
    Lookup(usize),
}

impl LayerDescription {
    fn read((tag, mut contents): (Tag, Reader<'_>)) -> Option<Self> {
        let reader = &mut contents;
        Some(match tag {
            format::CONVOLUTION => {
                let layer = layers::convolution(reader)?;
                Self::Convolution(layer.sweep, layer.filters.weights.rows())
            }
            format::DEPTHWISE => Self::Depthwise(layers::depthwise(reader)?.sweep),
            format::MAX_POOL => Self::MaxPool(layers::pool(reader)?),
            format::AVERAGE_POOL => Self::AveragePool(layers::pool(reader)?),
            format::MEAN => {
                let layer = layers::mean(reader)?;
                Self::Mean(layer.pixels * layer.channels, layer.channels)
            }
            format::LOOKUP => Self::Lookup(layers::lookup(reader)?.values),
            _ => {
                let weights = layers::dense(reader)?.weights;
                Self::Dense(weights.columns(), weights.rows())
            }
        })
    }
}

impl<'a> Description<'a> {
    /// The names of the [`Operator`](crate::Operator)s that the model needs.
    pub fn operators(&self) -> BTreeSet<&'static str> {
        let layers = self.members.iter().flat_map(|member| &member.layers);
        let name = |layer: &LayerDescription| match layer {
            LayerDescription::Dense(..) => None,
            LayerDescription::Convolution(..) => Some("CONVOLUTION"),
            LayerDescription::Depthwise(_) => Some("DEPTHWISE"),
            LayerDescription::MaxPool(_) => Some("MAX_POOL"),
            LayerDescription::AveragePool(_) => Some("AVERAGE_POOL"),
            LayerDescription::Mean(..) => Some("MEAN"),
            LayerDescription::Lookup(_) => Some("LOOKUP"),
        };
        let others = [
            Some(match self.features {
                FeatureKind::Samples | FeatureKind::Levels => "SAMPLES",
                FeatureKind::Spectral { .. } => "SPECTRUM",
                FeatureKind::Mel(_) => "MEL",
            }),
            (!self.is_zero_one).then_some("LOSSES"),
        ];
        layers.map(name).chain(others).flatten().collect()
    }

    /// Describes `model`.
    pub fn of(model: &Model<'a>) -> Self {
        let mut columns = model.names.texts().skip(model.classes() + model.channels());
        let networks = || model.networks().filter(|_| model.has_networks());
        let members = networks().map(|member| {
            let layers = member.layers.records().filter_map(LayerDescription::read);
            MemberDescription {
                layers: layers.collect(),
                logit_scale: member.logit_scale,
            }
        });
        let headers = size_of::<format::RecordHeader>() + size_of::<format::MemberHeader>();
        Self {
            label_column: columns.next().unwrap_or_default(),
            group_column: columns.next().unwrap_or_default(),
            rate_guessed: model.input.rate_guessed,
            features: model.features.kind,
            feature_count: model.feature_count(),
            members: members.collect(),
            member_bytes: networks()
                .map(|member| headers + member.layers.0.0.len())
                .sum(),
            outside_hidden: model.outside().map(|outside| outside.hidden),
            steps: model.input.steps.iter().map(|step| step.get()).collect(),
            guard_input: model.guard.input,
            guard_centres: model.guard.centres.rows(),
            scratch: model.plan(),
            is_zero_one: model.policy().is_zero_one(),
        }
    }
}
