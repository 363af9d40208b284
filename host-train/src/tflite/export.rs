//! A model's members as one subgraph, and the twin that computes the same integers.

use super::builder::{Builder, NOMINAL_SCALE};
use super::file;
use super::ops::{self, convolution, dense};
use crate::fit::quant_params::QuantParams;
use crate::fit::quantize::LOGIT_HEADROOM;
use anyhow::{Context, Result, bail, ensure};
use credal_nostd::tooling::{
    AveragePool, GuardInput, MaxPool, MemberOutput, OutputRange, Outside, OwnedDense,
    OwnedDepthwise, OwnedGraph, OwnedLayer, OwnedLookup, OwnedMembers, OwnedModel, Rescale,
    SAMPLE_SHIFT, TensorId,
};
use credal_nostd::{LogitScale, Model};

const UNFIT: &str = "its members cannot be exported";

/// An ensemble for an outside runtime.
pub struct NpuExport {
    /// The `.tflite` file.
    pub graph: Vec<u8>,
    /// A model file whose members give the graph's integers. Its limits are still the old ones.
    pub twin: Vec<u8>,
    /// What a seam must know of the graph.
    outside: Outside,
    /// The longest stride of any operator.
    pub stride: usize,
}

impl NpuExport {
    /// Exports `model`. No data has a say in the result.
    pub fn of(model: &Model<'_>) -> Result<Self> {
        let mut twin = OwnedModel::of(model)?;
        let graph = twin.graph().filter(|graph| !graph.members.is_empty());
        let mut graph = graph.context(UNFIT)?.clone();
        for node in &mut graph.nodes {
            if let (OwnedLayer::Lookup(lookup), [TensorId::FEATURES]) = (&node.layer, &*node.inputs)
            {
                node.layer = from_features(lookup, &twin)?.into();
            }
        }
        let logits = common_logits(&graph);
        let logit_scale =
            LogitScale::new(logits.scale as f32).context("its logits have no usable range")?;

        let mut builder = Builder::default();
        let (shape, zero_point) = input(&graph).context(UNFIT)?;
        let scale = NOMINAL_SCALE;
        // The subgraph's index of each of the graph's tensors.
        let mut tensors = vec![builder.activation(&shape, QuantParams { scale, zero_point })];
        let mut outputs = Vec::new();
        for node in &mut graph.nodes {
            let input = tensors[node.inputs[0].0];
            let is_this = |member: &&mut MemberOutput| member.logits.0 == tensors.len();
            let output = match (graph.members.iter_mut().find(is_this), &mut node.layer) {
                (Some(member), OwnedLayer::Dense(last)) => {
                    narrow(last, member.logit_scale, logits);
                    member.logit_scale = logit_scale;
                    let output = dense::export(&mut builder, input, last, Some(logits.scale))?;
                    dense::centre(last);
                    outputs.push(builder.flattened(output)?);
                    output
                }
                (_, layer) => ops::export(&mut builder, input, layer)?,
            };
            tensors.push(output);
        }
        let mut results = vec![builder.concatenated(&outputs)?];
        if twin.guard.input != GuardInput::Features {
            let hidden = graph.hidden().context(UNFIT)?;
            results.push(match graph.writer(hidden).map(|node| &node.layer) {
                Some(OwnedLayer::Dense(_)) => builder.flattened(tensors[hidden.0])?,
                _ => tensors[hidden.0],
            });
        }

        let mut subgraph = builder.subgraph;
        subgraph.inputs = vec![tensors[0]];
        subgraph.outputs = results;
        let ends = subgraph.inputs.iter().chain(&subgraph.outputs);
        for (&tensor, name) in ends.zip(["input", "logits", "hidden"]) {
            subgraph.tensors[tensor].name = name.into();
        }
        let description = format!("The members of the credal model {:08x}", model.checksum());
        let strides = (subgraph.operations.iter()).flat_map(|operation| operation.options.strides);
        twin.members = OwnedMembers::Graph(graph);
        Ok(Self {
            graph: file::write(&subgraph, &description),
            twin: twin
                .to_bytes()
                .context("its twin is larger than a model may be")?,
            outside: Outside {
                members: model.members(),
                hidden: twin.guard.hidden_values(),
                logit_scale,
            },
            stride: strides.max().unwrap_or(1),
        })
    }

    /// The model file for a seam: the twin as it now is, without its networks.
    pub fn seam(&self) -> Result<Vec<u8>> {
        let mut seam = OwnedModel::from_bytes(&self.twin)?;
        seam.members = OwnedMembers::Outside(self.outside);
        Ok(seam.to_bytes()?)
    }
}

/// The shape that the first layer takes, and the zero point that the first padding holds.
fn input(graph: &OwnedGraph) -> Option<(Vec<usize>, i8)> {
    let first = &graph.nodes.first()?.layer;
    let geometry = match first {
        OwnedLayer::Convolution(layer) => Some(layer.geometry),
        OwnedLayer::Depthwise(layer) => Some(layer.geometry),
        OwnedLayer::MaxPool(MaxPool(geometry)) | OwnedLayer::AveragePool(AveragePool(geometry)) => {
            Some(*geometry)
        }
        _ => None,
    };
    let shape = match (geometry, first) {
        (Some(image), _) => vec![1, image.rows.inputs, image.columns.inputs, image.channels],
        (_, OwnedLayer::Mean(mean)) => vec![1, 1, mean.pixels, mean.channels],
        _ => vec![1, first.sizes()?.inputs],
    };
    let mut layers = graph.nodes.iter().map(|node| &node.layer);
    let zero_point = match layers.find(|layer| layer.output_range().is_some())? {
        OwnedLayer::Convolution(layer) => layer.pad_value,
        OwnedLayer::Depthwise(layer) => layer.pad_value,
        _ => 0,
    };
    Some((shape, zero_point))
}

/// The layer that comes nearest to an imported member's `lookup` from the features, since the
/// subgraph has only those.
fn from_features(lookup: &OwnedLookup, model: &OwnedModel) -> Result<OwnedDepthwise> {
    const WEIGHT: f64 = 127.0;
    let [samples] = &model.features[..] else {
        bail!(UNFIT);
    };
    ensure!(
        samples.spec.name(model.window_shape()) == Some("samples"),
        UNFIT
    );
    let table = &lookup.table;
    let last = table.len() - 1;
    let slope = (f64::from(table[last]) - f64::from(table[0])) / last.max(1) as f64;
    let zero_point = table[(-i32::from(lookup.first)).clamp(0, last as i32) as usize];
    let undo = |scale: &Rescale| {
        let per_sample = scale.factor() * f64::from(1 << SAMPLE_SHIFT);
        let bias = -f64::from(scale.bias) * scale.factor() * WEIGHT;
        Rescale::new(bias.round() as i32, slope / per_sample / WEIGHT)
    };
    Ok(convolution::elementwise(
        model.image.unwrap_or((1, model.window)).into(),
        WEIGHT as i8,
        samples.scales.iter().map(undo).collect(),
        OutputRange::new(zero_point, i8::MIN, i8::MAX),
    ))
}

/// The int8 parameters that span the logits of all the members, as far as those reached in training.
fn common_logits(graph: &OwnedGraph) -> QuantParams {
    let mut least = 0.0_f64;
    let mut most = 0.0_f64;
    for member in &graph.members {
        let last = graph.writer(member.logits);
        let Some(range) = last.and_then(|node| node.layer.output_range()) else {
            continue;
        };
        let [min, max] = [range.min, range.max]
            .map(|end| f64::from(end.get()) - f64::from(range.zero_point.get()));
        let headroom = if max - min > 255.0 {
            LOGIT_HEADROOM
        } else {
            1.0
        };
        let step = member.logit_scale.to_f64() / headroom;
        least = least.min(min * step);
        most = most.max(max * step);
    }
    let scale = (most - least) / 255.0;
    QuantParams {
        // A file holds scales in 32 bits.
        scale: f64::from(scale as f32),
        zero_point: (-128.0 - least / scale).round() as i8,
    }
}

/// Makes a member's `last` layer, whose logits have `logit_scale`, give int8 `logits` instead.
fn narrow(last: &mut OwnedDense, logit_scale: LogitScale, logits: QuantParams) {
    let ratio = logit_scale.to_f64() / logits.scale;
    let scales = last.scales().into_iter();
    last.set_scales(&Vec::from_iter(
        scales.map(|scale| Rescale::new(scale.bias, scale.factor() * ratio)),
    ));
    let is_rectified = last.range.min == last.range.zero_point;
    last.range = logits.range(
        if is_rectified {
            logits.zero_point
        } else {
            i8::MIN
        },
        i8::MAX,
    );
}
