//! A model's members as one graph, and the twin that computes the same integers.

use super::builder::{Builder, NOMINAL_SCALE};
use super::graph::{self, Quantum};
use super::lower::{centred, range};
use super::write;
use crate::fit::quantize::LOGIT_HEADROOM;
use anyhow::{Context, Result};
use credal_nostd::tooling::{
    self, DensePart, Description, GuardInput, LayerPart, LookupPart, MemberPart, OutputRange,
    Rescale, Sweep,
};
use credal_nostd::{LogitScale, Model};

/// An ensemble for an outside runtime.
pub struct Export {
    /// The `.tflite` file.
    pub graph: Vec<u8>,
    /// A model file whose members give the graph's integers. Its limits are still the old ones.
    pub twin: Vec<u8>,
    /// That of all the graph's logits.
    pub logit_scale: LogitScale,
    /// The longest stride of any operator.
    pub stride: usize,
}

impl Export {
    /// That of the model `file`. No data has a say in it.
    pub fn of(file: &[u8]) -> Result<Self> {
        let model = Model::parse(file)?;
        let mut members = tooling::members(&model).context("its members cannot be exported")?;
        for member in &mut members {
            let lookup = member.lookup.take();
            member
                .hidden
                .splice(..0, lookup.map(|lookup| from_features(&lookup, &model)));
        }
        let logits = common_logits(&members);
        let logit_scale =
            LogitScale::new(logits.scale).context("its logits have no usable range")?;

        let mut builder = Builder::default();
        let (shape, zero_point) = input(&members[0]);
        let input = builder.activation(
            &shape,
            Quantum {
                scale: NOMINAL_SCALE,
                zero_point,
            },
        );
        let (mut outputs, mut hidden) = (Vec::new(), Vec::new());
        for member in &mut members {
            let mut tensor = input;
            for layer in &mut member.hidden {
                (tensor, *layer) = builder.layer(tensor, layer)?;
            }
            hidden.push(tensor);
            (member.last, member.logit_scale) = (narrowed(member, logits), logit_scale);
            let output = builder.dense(tensor, &mut member.last, Some(logits.scale))?;
            outputs.push(builder.flattened(output)?);
            member.last = centred(&member.last);
        }
        let mut results = vec![builder.concatenated(&outputs)?];
        if Description::of(&model).guard_input != GuardInput::Features {
            results.push(match members[0].hidden.last() {
                Some(LayerPart::Dense(_)) => builder.flattened(hidden[0])?,
                _ => hidden[0],
            });
        }

        let mut graph = builder.graph;
        (graph.inputs, graph.outputs) = (vec![input], results);
        for (&tensor, name) in graph
            .inputs
            .iter()
            .chain(&graph.outputs)
            .zip(["input", "logits", "hidden"])
        {
            graph.tensors[tensor].name = name.into();
        }
        Ok(Self {
            graph: write::write(
                &graph,
                &format!("The members of the credal model {:08x}", model.checksum()),
            ),
            twin: tooling::with_members(file, &members)
                .context("its twin is larger than a model may be")?,
            logit_scale,
            stride: graph
                .operators
                .iter()
                .flat_map(|own| own.options.strides)
                .max()
                .unwrap_or(1),
        })
    }
}

/// The shape that `member`'s first layer takes, and the zero point that its first padding holds.
fn input(member: &MemberPart) -> (Vec<usize>, i8) {
    let shape = match member.hidden.first() {
        None => vec![1, member.last.rows()[0].len()],
        Some(LayerPart::Dense(layer)) => vec![1, layer.rows()[0].len()],
        Some(LayerPart::Mean(mean)) => vec![1, 1, mean.pixels, mean.channels],
        Some(
            LayerPart::Convolution { sweep, .. }
            | LayerPart::Depthwise { sweep, .. }
            | LayerPart::MaxPool(sweep)
            | LayerPart::AveragePool(sweep),
        ) => vec![1, sweep.rows.inputs, sweep.columns.inputs, sweep.channels],
    };
    let zero_point = member.hidden.iter().find_map(|layer| match layer {
        LayerPart::Convolution { fill, .. } | LayerPart::Depthwise { fill, .. } => Some(*fill),
        LayerPart::MaxPool(_) | LayerPart::AveragePool(_) => None,
        LayerPart::Dense(_) | LayerPart::Mean(_) => Some(0),
    });
    (shape, zero_point.unwrap_or(0))
}

/// The layer that comes nearest to an imported member's `lookup` from the features, since the graph
/// has only those.
fn from_features(lookup: &LookupPart, model: &Model<'_>) -> LayerPart {
    const WEIGHT: f64 = 127.0;
    let (table, channels) = (&lookup.table, model.channels());
    let last = table.len() - 1;
    let slope = (f64::from(table[last]) - f64::from(table[0])) / last.max(1) as f64;
    let zero_point = table[(-i32::from(lookup.first)).clamp(0, last as i32) as usize];
    let undo = |scale: Rescale| {
        let per_sample = scale.factor() * f64::from(1 << tooling::SAMPLE_SHIFT);
        let bias = -f64::from(scale.bias) * scale.factor() * WEIGHT;
        tooling::rescale(bias.round() as i32, slope / per_sample / WEIGHT)
    };
    let (height, width) = model.image_size().unwrap_or((1, model.window()));
    let each = |inputs| graph::axis(inputs, 1, 1, false);
    LayerPart::Depthwise {
        sweep: Sweep {
            rows: each(height),
            columns: each(width),
            channels,
        },
        fill: 0,
        weights: vec![WEIGHT as i8; channels],
        scales: tooling::feature_scales(model, channels)
            .into_iter()
            .map(undo)
            .collect(),
        range: range(zero_point, i8::MIN, i8::MAX),
    }
}

/// The int8 values that span the logits of all `members`, as far as those reached in training.
fn common_logits(members: &[MemberPart]) -> Quantum {
    let (mut least, mut most) = (0.0_f64, 0.0_f64);
    for member in members {
        let OutputRange {
            zero_point,
            min,
            max,
        } = member.last.range();
        let [min, max] = [min, max].map(|end| f64::from(end.get()) - f64::from(zero_point.get()));
        let headroom = if max - min > 255.0 {
            LOGIT_HEADROOM
        } else {
            1.0
        };
        let step = member.logit_scale.to_f64() / headroom;
        (least, most) = (least.min(min * step), most.max(max * step));
    }
    let scale = (most - least) / 255.0;
    Quantum {
        scale: scale as f32,
        zero_point: (-128.0 - least / scale).round() as i8,
    }
}

/// `member`'s last layer, for `logits`.
fn narrowed(member: &MemberPart, logits: Quantum) -> DensePart {
    let (last, ratio) = (
        &member.last,
        member.logit_scale.to_f64() / f64::from(logits.scale),
    );
    let scales = last
        .scales()
        .into_iter()
        .map(|own| tooling::rescale(own.bias, own.factor() * ratio));
    let is_rectified = last.range().min == last.range().zero_point;
    let min = if is_rectified {
        logits.zero_point
    } else {
        i8::MIN
    };
    DensePart::new(
        &last.rows(),
        scales.collect(),
        range(logits.zero_point, min, i8::MAX),
    )
}
