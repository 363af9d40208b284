//! A file's network as a member: the chain of operators from its input to its logits.

use super::graph::{Graph, Operator, Quantum, Tensor};
use super::lower::{Layers, Step, centred, range};
use super::read;
use super::schema::{Code, Type};
use anyhow::{Context, Result, bail, ensure};
use credal_nostd::LogitScale;
use credal_nostd::tooling::{self, DensePart, LayerPart, MemberPart, limits};
use std::collections::HashMap;

const FULL_INTEGER: &str = "convert it with a representative_dataset and \
    target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]";

/// An int8 network.
#[derive(Clone, Debug)]
pub struct Member {
    /// Of one input.
    pub shape: Vec<usize>,
    /// What its int8 input stands for.
    pub input: Quantum,
    /// The number of logits.
    pub classes: usize,
    /// Up to the int8 logits.
    layers: Vec<LayerPart>,
    /// Those of the logits.
    zero_point: i8,
    logit_scale: LogitScale,
}

impl Member {
    /// Reads a `.tflite` file.
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let graph = &read::read(bytes)?;
        let (&[input], &[output]) = (&graph.inputs[..], &graph.outputs[..]) else {
            bail!(
                "it has {} inputs and {} outputs, but a member has one of each; convert each \
                 member on its own",
                graph.inputs.len(),
                graph.outputs.len()
            );
        };
        let chain = chain(graph, input, output)?;
        let (steps, beta) = without_ends(&chain);
        let (first, last) = steps
            .first()
            .zip(steps.last())
            .context("it has no layers")?;
        for tensor in steps.iter().flat_map(|step| [step.input, step.output]) {
            let kind = tensor.kind;
            ensure!(
                kind == Type::INT8,
                "its activations are {kind}, not int8; {FULL_INTEGER}"
            );
        }
        let mut layers = Layers::default();
        for step in steps {
            layers
                .push(step)
                .with_context(|| format!("its operator {}", step.operator.code))?;
        }

        let (shape, logits) = (&graph.tensors[input].shape, last.output.quantum()?);
        let classes = last.output.len();
        ensure!(
            (2..=limits::CLASSES).contains(&classes) && last.output.shape.last() == Some(&classes),
            "its output has the shape {:?}, but a classifier gives one logit for each of 2 to {} \
             classes; end it with Dense(classes), and convert it for a batch of 1",
            last.output.shape,
            limits::CLASSES
        );
        let [1, shape @ ..] = &shape[..] else {
            bail!("its input has the shape {shape:?}; convert it for a batch of 1");
        };
        ensure!(
            (1..=limits::WINDOW_VALUES).contains(&graph.tensors[input].len()),
            "its input has the shape {shape:?}, but a model takes up to {} values",
            limits::WINDOW_VALUES
        );
        Ok(Self {
            shape: shape.into(),
            input: first.input.quantum()?,
            classes,
            layers: layers.finish()?,
            zero_point: logits.zero_point,
            logit_scale: LogitScale::new(logits.scale * beta)
                .context("its logits' scale is not between 1e-9 and 1000")?,
        })
    }

    /// Whether some layer is not dense.
    pub fn is_convolutional(&self) -> bool {
        self.layers
            .iter()
            .any(|layer| !matches!(layer, LayerPart::Dense(_)))
    }

    /// Its layers, whose logits are TensorFlow Lite's less their zero point. If they are to be its
    /// last hidden layer, or do not come from a dense one, a layer that copies them follows.
    pub fn part(&self, hides_logits: bool) -> MemberPart {
        let mut hidden = self.layers.clone();
        let last = match hidden
            .pop_if(|layer| !hides_logits && matches!(layer, LayerPart::Dense(_)))
        {
            Some(LayerPart::Dense(last)) => centred(&last),
            _ => {
                let row =
                    |class| Vec::from_iter((0..self.classes).map(|other| i8::from(other == class)));
                let copy = tooling::rescale(-i32::from(self.zero_point), 1.0);
                let (rows, range) = (
                    Vec::from_iter((0..self.classes).map(row)),
                    range(self.zero_point, i8::MIN, i8::MAX),
                );
                centred(&DensePart::new(&rows, vec![copy; self.classes], range))
            }
        };
        MemberPart {
            lookup: None,
            hidden,
            last,
            logit_scale: self.logit_scale,
        }
    }
}

/// The operators that the values pass through. Those that only compute a shape lie off this path.
fn chain(graph: &Graph, input: usize, output: usize) -> Result<Vec<Step<'_>>> {
    let makers = graph
        .operators
        .iter()
        .flat_map(|own| own.outputs.iter().map(move |&tensor| (tensor, own)));
    let (mut makers, mut steps, mut tensor) =
        (HashMap::<_, _>::from_iter(makers), Vec::new(), output);
    let mut unsupported = Vec::new();
    while tensor != input
        && let Some(operator) = makers.remove(&tensor)
    {
        // An operator that we lack may have a constant as its first input.
        let is_variable = |&index: &usize| graph.tensors[index].data.is_empty();
        let Some(from) = operator.inputs.iter().flatten().copied().find(is_variable) else {
            break;
        };
        unsupported
            .extend(Some(operator).filter(|own| !Layers::takes(own.code) && !is_end(own.code)));
        steps.push(Step {
            graph,
            operator,
            input: &graph.tensors[from],
            output: &graph.tensors[tensor],
        });
        tensor = from;
    }
    if let Some(first) = unsupported.last() {
        bail!(refusal(first));
    }
    ensure!(
        tensor == input,
        "its output does not come from its input; convert it again"
    );
    steps.reverse();
    Ok(steps)
}

fn is_end(code: Code) -> bool {
    [Code::QUANTIZE, Code::DEQUANTIZE, Code::SOFTMAX].contains(&code)
}

/// `steps` without the conversions at both ends and a final softmax, and that softmax's factor.
fn without_ends<'s, 'g>(mut steps: &'s [Step<'g>]) -> (&'s [Step<'g>], f32) {
    // Between uint8 and int8 of one scale, only the zero point moves.
    let converts = |step: &Step<'_>, outer: &Tensor| match outer.kind {
        Type::FLOAT32 => [Code::QUANTIZE, Code::DEQUANTIZE].contains(&step.operator.code),
        Type::UINT8 => {
            step.operator.code == Code::QUANTIZE && step.input.scales == step.output.scales
        }
        _ => false,
    };
    if let [first, rest @ ..] = steps
        && converts(first, first.input)
    {
        steps = rest;
    }
    if let [rest @ .., last] = steps
        && converts(last, last.output)
    {
        steps = rest;
    }
    // A flatten may follow the softmax.
    let mut rest = steps;
    while let [before @ .., last] = rest {
        match last.operator.code {
            Code::SOFTMAX => return (before, last.operator.options.beta),
            Code::RESHAPE | Code::SQUEEZE => rest = before,
            _ => break,
        }
    }
    (steps, 1.0)
}

fn refusal(operator: &Operator) -> String {
    let name = match operator.custom.as_str() {
        "" => operator.code.to_string(),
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
             use Conv1D(n, 1) for a dense layer on each step, and do without skip connections"
        }
        "\"ethos-u\"" => "import the file that went into Vela",
        "CONCATENATION" => "import each member as a file of its own, built as one chain of layers",
        "SPACE_TO_BATCH_ND" => "use strides or a larger kernel in place of dilation",
        _ => "build the network as one chain of dense layers, convolutions, pools and reshapes",
    };
    format!(
        "its operator {name} is not supported; {cure}. Or run it with your own runtime, and set \
         limits on its logits with `calibrate --outputs`"
    )
}
