//! What a model file holds.

use super::{Limits, TextTable};
use crate::fit::nn::{self, Kernel};
use crate::model::notes::Notes;
use crate::model::target::Target;
use anyhow::Result;
use credal_nostd::Model;
use credal_nostd::tooling::{Description, FeatureKind, GuardInput, LayerDescription, Sweep};
use serde::Serialize;

/// A model's description. The fields are the keys of `inspect --json`.
#[derive(Debug, Serialize)]
pub struct Facts {
    format_version: u32,
    checksum: String,
    classes: Vec<String>,
    channels: Vec<Channel>,
    /// Those of imported members, if they differ.
    input_steps: Vec<f32>,
    window: usize,
    hop: usize,
    rate_hz: Option<f32>,
    /// The height and the width.
    image: Option<(usize, usize)>,
    features: usize,
    feature_kind: &'static str,
    members: usize,
    /// For each member.
    layers: Vec<Vec<Layer>>,
    guard: Guard,
    policy: Limits,
    /// What the policy was set for, unless that was not met.
    target: Option<Target>,
    model_bytes: usize,
    scratch_bytes: usize,
    scratch: Scratch,
    operators: Vec<&'static str>,
}

/// The bytes of each part.
#[derive(Debug, Serialize)]
struct Scratch {
    window: usize,
    features: usize,
    layers: usize,
    logits: usize,
    set: usize,
}

#[derive(Debug, Serialize)]
struct Channel {
    name: String,
    step: f32,
    offset: f32,
}

#[derive(Debug, PartialEq, Serialize)]
struct Layer {
    kind: &'static str,
    inputs: usize,
    outputs: usize,
    /// As `--layers` takes it, for a convolution or a pool.
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
}

impl Layer {
    fn new(layer: &LayerDescription) -> Self {
        let kernel = |Sweep { columns, .. }: Sweep| Kernel {
            size: columns.size,
            stride: columns.stride,
            padding: columns.padding,
        };
        let pool = |sweep: Sweep| {
            (sweep.patch_len() != sweep.inputs() || sweep.positions() > 1).then(|| kernel(sweep))
        };
        let plain = |kind, inputs, outputs| Self {
            kind,
            inputs,
            outputs,
            text: None,
        };
        let (kind, sweep, channels, layer) = match *layer {
            LayerDescription::Mean(inputs, outputs) => return plain("mean", inputs, outputs),
            LayerDescription::Lookup(values) => return plain("lookup", values, values),
            LayerDescription::Dense(inputs, outputs) => return plain("dense", inputs, outputs),
            LayerDescription::Convolution(sweep, filters) => (
                "conv",
                sweep,
                filters,
                nn::LayerSpec::Convolution(filters, kernel(sweep)),
            ),
            LayerDescription::Depthwise(sweep) => (
                "depthwise",
                sweep,
                sweep.channels,
                nn::LayerSpec::Depthwise(kernel(sweep)),
            ),
            LayerDescription::MaxPool(sweep) => (
                "max",
                sweep,
                sweep.channels,
                nn::LayerSpec::MaxPool(pool(sweep)),
            ),
            LayerDescription::AveragePool(sweep) => (
                "avg",
                sweep,
                sweep.channels,
                nn::LayerSpec::AveragePool(pool(sweep)),
            ),
        };
        Self {
            kind,
            inputs: sweep.inputs(),
            outputs: sweep.positions() * channels,
            text: Some(layer.to_string()),
        }
    }
}

#[derive(Debug, Serialize)]
struct Guard {
    input: &'static str,
    centres: usize,
}

impl Facts {
    /// Describes `model`.
    pub fn new(model: &Model<'_>) -> Result<Self> {
        let inside = Description::of(model);
        let channels = model
            .channel_names()
            .zip(model.scalings())
            .map(|(name, scaling)| Channel {
                name: name.into(),
                step: scaling.step(),
                offset: scaling.offset(),
            });
        Ok(Self {
            format_version: model.format_version(),
            checksum: format!("{:08x}", model.checksum()),
            classes: model.labels().map(String::from).collect(),
            channels: channels.collect(),
            input_steps: inside.steps.clone(),
            window: model.window(),
            hop: model.hop(),
            rate_hz: model.rate_hz(),
            image: model.image_size(),
            features: inside.feature_count,
            feature_kind: match inside.features {
                FeatureKind::Samples => "samples",
                FeatureKind::Levels => "levels",
                FeatureKind::Spectral { .. } => "spectral",
                FeatureKind::Mel(_) => "mel",
            },
            members: model.members(),
            layers: (inside.members.iter())
                .map(|m| m.layers.iter().map(Layer::new).collect())
                .collect(),
            guard: Guard {
                input: match inside.guard_input {
                    GuardInput::Features => "features",
                    GuardInput::Hidden => "hidden",
                    GuardInput::Direction(_) => "direction",
                },
                centres: inside.guard_centres,
            },
            policy: model.policy().into(),
            target: Some(Notes::of(model)?)
                .filter(|notes| !notes.unmet)
                .map(|notes| notes.target),
            model_bytes: model.file_bytes(),
            scratch_bytes: model.scratch_bytes(),
            scratch: Scratch {
                window: inside.scratch.window,
                features: inside.scratch.features,
                layers: inside.scratch.arena,
                logits: inside.scratch.logits,
                set: inside.scratch.set,
            },
            operators: inside.operators().into_iter().collect(),
        })
    }

    /// The same, for people.
    pub fn table(&self) -> TextTable {
        let mut table = TextTable::default();
        table
            .row(
                "model",
                format_args!("{}, format {}", self.checksum, self.format_version),
            )
            .row("classes", format_args!("{:?}", self.classes));
        for Channel { name, step, offset } in &self.channels {
            let rule = match (step, offset) {
                (1.0, 0.0) => "raw counts".into(),
                _ if self.input_steps.len() > 1 => format!(
                    "sample = the sum of round(value / step) over {:?}",
                    self.input_steps
                ),
                _ => format!("sample = (value - {offset}) / {step}"),
            };
            table.row(format_args!("channel {name:?}"), rule);
        }
        let rate = self
            .rate_hz
            .map_or(String::new(), |rate| format!(", at {rate} Hz"));
        match self.image {
            Some((height, width)) => {
                table.row("image", format_args!("{height} high, {width} wide"))
            }
            None => table.row(
                "window",
                format_args!("{}, hop {}{rate}", self.window, self.hop),
            ),
        };
        table.row(
            "features",
            format_args!("{} ({})", self.features, self.feature_kind),
        );
        if self.layers.is_empty() {
            table.row(
                "members",
                format_args!("{}, in an outside runtime", self.members),
            );
        }
        for alike in self.layers.chunk_by(|a, b| a == b) {
            let layers = alike[0].iter().map(|l| {
                let name = l.text.as_deref().unwrap_or(l.kind);
                format!("{name} {}→{}", l.inputs, l.outputs)
            });
            table.row(
                "members",
                format_args!("{} × {}", alike.len(), Vec::from_iter(layers).join(", ")),
            );
        }
        table.row(
            "guard",
            format_args!("{} centres ({})", self.guard.centres, self.guard.input),
        );
        self.policy.extend(&mut table);
        if let Some(target) = self.target.map_or(Some("not met".into()), Target::flags) {
            table.row("target", target);
        }
        let Scratch {
            window,
            features,
            layers,
            logits,
            set,
        } = self.scratch;
        table
            .row("model bytes", self.model_bytes)
            .row("scratch bytes", self.scratch_bytes)
            .row("  of which", format_args!("window {window}, features {features}, layers {layers}, logits {logits}, set {set}"));
        if !self.operators.is_empty() {
            table.row("operators", self.operators.join(", "));
        }
        table
    }
}
