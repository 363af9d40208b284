//! A file's network as a member: the operations that lead from its input to its logits.

use super::file::{self, ElementType, OpCode, Operation, Subgraph, Tensor};
use super::lowering::{Lowering, Padding, SHAPES};
use super::ops::{self, dense};
use crate::fit::quant_params::QuantParams;
use anyhow::{Context, Result, bail, ensure};
use credal_nostd::LogitScale;
use credal_nostd::tooling::{
    OutputRange, OwnedDense, OwnedGraph, OwnedLayer, Rescale, TensorId, limits,
};
use std::collections::{HashMap, HashSet};

const FULL_INTEGER: &str = "convert it with a representative_dataset and \
    target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]";
const DISCONNECTED: &str = "its output does not come from its input; convert it again";
const UNPADDED: &str = "only a convolution may follow PAD; use padding=\"same\"";

/// The most operations in one network, which is far more than a microcontroller runs.
const MOST_OPERATIONS: usize = 1024;

/// The operators that leave the values as they lie.
const RESHAPES: [OpCode; 3] = [OpCode::RESHAPE, OpCode::EXPAND_DIMS, OpCode::SQUEEZE];
/// The operators that may stand at an end of a network, and are left out.
const ENDS: [OpCode; 3] = [OpCode::QUANTIZE, OpCode::DEQUANTIZE, OpCode::SOFTMAX];

/// An int8 network from a `.tflite` file.
#[derive(Clone, Debug)]
pub struct ImportedNetwork {
    /// The shape of one input.
    pub shape: Vec<usize>,
    /// What the int8 input stands for.
    pub input: QuantParams,
    /// The number of logits.
    pub classes: usize,
    /// The layers, of which the last gives the int8 logits.
    layers: OwnedGraph,
    logit_zero_point: i8,
    logit_scale: LogitScale,
}

/// An operation on the way from the input to the output, with the activations that it joins.
struct Link<'a> {
    operation: &'a Operation,
    inputs: Vec<usize>,
    output: usize,
}

/// An activation of the file, as a tensor of the device's graph.
#[derive(Clone)]
struct Lowered {
    tensor: TensorId,
    /// What a `PAD` has added, and the next convolution must do itself.
    padding: Option<Padding>,
}

impl ImportedNetwork {
    /// Reads a `.tflite` file.
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let subgraph = &file::read(bytes)?;
        let (&[input], &[output]) = (&subgraph.inputs[..], &subgraph.outputs[..]) else {
            bail!(
                "it has {} inputs and {} outputs, but a member has one of each; convert each \
                 member on its own",
                subgraph.inputs.len(),
                subgraph.outputs.len()
            );
        };
        let links = links(subgraph, input, output)?;
        let (links, beta) = without_ends(subgraph, &links);
        let (first, last) = links
            .first()
            .zip(links.last())
            .context("it has no layers")?;
        ensure!(
            links.len() <= MOST_OPERATIONS,
            "it has {} operations, and a member may have up to {MOST_OPERATIONS}",
            links.len()
        );
        let layers = lower(subgraph, links)?;

        let logits = &subgraph.tensors[last.output];
        let logit_params = logits.quant_params()?;
        let classes = logits.len();
        ensure!(
            (2..=limits::CLASSES).contains(&classes) && logits.shape.last() == Some(&classes),
            "its output has the shape {:?}, but a classifier gives one logit for each of 2 to {} \
             classes; end it with Dense(classes), and convert it for a batch of 1",
            logits.shape,
            limits::CLASSES
        );
        let shape = &subgraph.tensors[input].shape;
        let [1, shape @ ..] = &shape[..] else {
            bail!("its input has the shape {shape:?}; convert it for a batch of 1");
        };
        ensure!(
            (1..=limits::WINDOW_VALUES).contains(&subgraph.tensors[input].len()),
            "its input has the shape {shape:?}, but a model takes up to {} values",
            limits::WINDOW_VALUES
        );
        ensure!(
            subgraph.tensors[input].len() == subgraph.tensors[first.inputs[0]].len(),
            SHAPES
        );
        ensure!(
            !takes_channels_first(&layers, shape),
            "its input has the shape {shape:?}, with the channels first, but a device takes one \
             sample or pixel after another; convert it for an input with the channels last"
        );
        Ok(Self {
            shape: match *shape {
                // A grey image lies in the same order whether its one channel comes first or last.
                [1, height, width] if height == width => vec![height, width, 1],
                _ => shape.into(),
            },
            input: subgraph.tensors[first.inputs[0]].quant_params()?,
            classes,
            layers,
            logit_zero_point: logit_params.zero_point,
            logit_scale: LogitScale::new(logit_params.scale as f32 * beta)
                .context("its logits' scale is not between 1e-9 and 1000")?,
        })
    }

    /// Whether some layer is a convolution, a pool or the like.
    pub fn is_convolutional(&self) -> bool {
        let mut layers = self.layers.nodes.iter().map(|node| &node.layer);
        layers.any(|layer| !matches!(layer, OwnedLayer::Dense(_) | OwnedLayer::Add(_)))
    }

    /// The network as a graph of one member, whose logits are TensorFlow Lite's less their zero point.
    ///
    /// A dense layer that copies the logits follows if they do not come from a dense layer, or if
    /// `logits_as_hidden` asks that they be the last hidden layer, for the guard.
    pub fn to_member(&self, logits_as_hidden: bool) -> OwnedGraph {
        let mut graph = self.layers.clone();
        let (mut last, hidden) = match graph.nodes.last().map(|node| (&node.layer, node.inputs[0]))
        {
            Some((OwnedLayer::Dense(last), hidden)) if !logits_as_hidden => {
                let last = last.clone();
                graph.nodes.pop();
                (last, hidden)
            }
            _ => (self.copy_of_logits(), TensorId(graph.nodes.len())),
        };
        dense::centre(&mut last);
        graph.push_member(last, hidden, self.logit_scale);
        graph
    }

    fn copy_of_logits(&self) -> OwnedDense {
        let row = |class| Vec::from_iter((0..self.classes).map(|other| i8::from(other == class)));
        let copy = Rescale::new(-i32::from(self.logit_zero_point), 1.0);
        OwnedDense::new(
            &Vec::from_iter((0..self.classes).map(row)),
            &vec![copy; self.classes],
            OutputRange::new(self.logit_zero_point, i8::MIN, i8::MAX),
        )
    }
}

/// Whether `layers` start by moving the short first axis of their input, which has `shape`, to the end.
fn takes_channels_first(layers: &OwnedGraph, shape: &[usize]) -> bool {
    let Some(OwnedLayer::Transpose(first)) = layers.nodes.first().map(|node| &node.layer) else {
        return false;
    };
    let moved = first.shape[usize::from(first.axes[3])];
    matches!(*shape, [channels, .., last] if moved == channels && (2..last).contains(&channels))
}

/// The operations that the values pass through, in order. Those that only compute a shape are left
/// out.
fn links(subgraph: &Subgraph, input: usize, output: usize) -> Result<Vec<Link<'_>>> {
    let mut needed = HashSet::from([output]);
    let mut links = Vec::new();
    let mut unsupported = None;
    for operation in subgraph.operations.iter().rev() {
        let mut outputs = operation.outputs.iter();
        let Some(&output) = outputs.find(|&&tensor| tensor != input && needed.remove(&tensor))
        else {
            continue;
        };
        let code = operation.code;
        let arity = ops::importer(code).map(|(_, arity)| arity).or_else(|| {
            (code == OpCode::PAD || RESHAPES.contains(&code) || ENDS.contains(&code)).then_some(1)
        });
        // An operator that we lack may have a constant as its first input.
        let is_variable = |&index: &usize| subgraph.tensors[index].data.is_empty();
        let variables = operation
            .inputs
            .iter()
            .flatten()
            .copied()
            .filter(is_variable);
        let inputs = Vec::from_iter(variables.take(arity.unwrap_or(1)));
        let leading = operation.inputs.iter().take(inputs.len()).copied();
        if arity != Some(inputs.len()) || !leading.eq(inputs.iter().copied().map(Some)) {
            unsupported = Some(operation);
        }
        needed.extend(&inputs);
        links.push(Link {
            operation,
            inputs,
            output,
        });
    }
    if let Some(first) = unsupported {
        bail!(refusal(first));
    }
    ensure!(needed == HashSet::from([input]), DISCONNECTED);
    links.reverse();
    Ok(links)
}

/// `links` without the conversions at both ends and a final softmax, and that softmax's factor.
fn without_ends<'s, 'g>(subgraph: &Subgraph, mut links: &'s [Link<'g>]) -> (&'s [Link<'g>], f32) {
    let tensors = &subgraph.tensors;
    let converts = |link: &Link<'_>, outer: usize| match tensors[outer].kind {
        ElementType::FLOAT32 => {
            [OpCode::QUANTIZE, OpCode::DEQUANTIZE].contains(&link.operation.code)
        }
        // Between uint8 and int8 of one scale, only the zero point moves.
        ElementType::UINT8 => {
            link.operation.code == OpCode::QUANTIZE
                && tensors[link.inputs[0]].scales == tensors[link.output].scales
        }
        _ => false,
    };
    if let [first, rest @ ..] = links
        && converts(first, first.inputs[0])
    {
        links = rest;
    }
    if let [rest @ .., last] = links
        && converts(last, last.output)
    {
        links = rest;
    }
    // A flatten may follow the softmax.
    let mut rest = links;
    while let [before @ .., last] = rest {
        match last.operation.code {
            OpCode::SOFTMAX => return (before, last.operation.options.beta),
            OpCode::RESHAPE | OpCode::SQUEEZE => rest = before,
            _ => break,
        }
    }
    (links, 1.0)
}

/// The device's layers for `links`, of which there is at least one.
fn lower(subgraph: &Subgraph, links: &[Link<'_>]) -> Result<OwnedGraph> {
    for &index in links
        .iter()
        .flat_map(|link| link.inputs.iter().chain([&link.output]))
    {
        let kind = subgraph.tensors[index].kind;
        ensure!(
            kind == ElementType::INT8,
            "its activations are {kind}, not int8; {FULL_INTEGER}"
        );
    }
    let mut graph = OwnedGraph::default();
    let mut latest = Lowered {
        tensor: TensorId::FEATURES,
        padding: None,
    };
    let mut lowered = HashMap::from([(links[0].inputs[0], latest.clone())]);
    for link in links {
        let inputs = link.inputs.iter().map(|index| lowered.get(index).cloned());
        let inputs: Vec<_> = inputs.collect::<Option<_>>().context(DISCONNECTED)?;
        latest = lower_link(subgraph, link, inputs, &mut graph)
            .with_context(|| format!("its operator {}", link.operation.code))?;
        lowered.insert(link.output, latest.clone());
    }
    ensure!(latest.padding.is_none(), UNPADDED);
    Ok(graph)
}

/// Appends the layers for one operation to `graph`, and returns its output.
fn lower_link(
    subgraph: &Subgraph,
    link: &Link<'_>,
    mut inputs: Vec<Lowered>,
    graph: &mut OwnedGraph,
) -> Result<Lowered> {
    let mut op = Lowering {
        subgraph,
        operation: link.operation,
        input: &subgraph.tensors[link.inputs[0]],
        output: &subgraph.tensors[link.output],
        padding: inputs[0].padding.take(),
    };
    let sizes = [op.input.len(), op.output.len()];
    ensure!(
        sizes
            .iter()
            .all(|size| (1..=limits::ACTIVATIONS).contains(size)),
        "a layer takes and gives from 1 to {} values",
        limits::ACTIVATIONS
    );
    let mut tensors = Vec::from_iter(inputs.iter().map(|input| input.tensor));
    let padding = match link.operation.code {
        code if RESHAPES.contains(&code) => {
            ensure!(sizes[0] == sizes[1], SHAPES);
            ensure!(
                op.padding.is_none() || long_sides(op.input) == long_sides(op.output),
                UNPADDED
            );
            op.padding.take()
        }
        OpCode::PAD => Some(padding(&op)?),
        code => {
            let (import, _) =
                ops::importer(code).context("it may stand only at an end of the network")?;
            for layer in import(&mut op)? {
                tensors = vec![graph.push(layer, &tensors)];
            }
            None
        }
    };
    ensure!(
        op.padding.is_none() && inputs.iter().all(|input| input.padding.is_none()),
        UNPADDED
    );
    Ok(Lowered {
        tensor: tensors[0],
        padding,
    })
}

fn long_sides(tensor: &Tensor) -> Vec<usize> {
    tensor
        .shape
        .iter()
        .copied()
        .filter(|&side| side > 1)
        .collect()
}

/// What a `PAD` adds to each axis of its output that is longer than 1.
fn padding(op: &Lowering<'_>) -> Result<Padding> {
    let amounts = op.operand(1).context(SHAPES)?.integers()?;
    let pairs = amounts.as_chunks().0.iter();
    let pairs = pairs.map(|pair: &[i32; 2]| pair.map(|amount| amount as u32 as usize));
    let grown = (pairs.clone().zip(&op.input.shape)).map(|([a, b], side)| a + side + b);
    ensure!(grown.eq(op.output.shape.iter().copied()), SHAPES);
    let long = pairs.zip(&op.output.shape).filter(|(_, side)| **side > 1);
    Ok(long.map(|(pair, _)| pair).collect())
}

/// The message for an operation that cannot be imported, with the usual cure.
fn refusal(operation: &Operation) -> String {
    let name = match operation.custom.as_str() {
        "" => operation.code.to_string(),
        custom => format!("{custom:?}"),
    };
    let cure = match name.as_str() {
        "LOGISTIC" => "use ReLU between layers, and end with a softmax over two or more units",
        "TANH" | "ELU" | "GELU" | "HARD_SWISH" | "LEAKY_RELU" | "PRELU" => {
            "train with ReLU or ReLU6 instead"
        }
        "RELU" | "RELU6" => "put the activation straight after a convolution or a dense layer",
        "ADD" | "SUB" | "MUL" | "DIV" => {
            "rescale and normalise outside the model, put batch normalisation before the activation, \
             and use Conv1D(n, 1) for a dense layer on each step"
        }
        "\"ethos-u\"" => "import the file that went into Vela",
        "CONCATENATION" => "import each member as a file of its own, without concatenated branches",
        "SPACE_TO_BATCH_ND" => "use strides or a larger kernel in place of dilation",
        _ => "build the network of dense layers, convolutions, pools, sums and reshapes",
    };
    format!(
        "its operator {name} is not supported; {cure}. Or run it with your own runtime, and set \
         limits on its logits with `calibrate --outputs`"
    )
}
