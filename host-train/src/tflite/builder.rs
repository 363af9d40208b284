//! The device's layers as operators.
//!
//! A model file has multipliers, and a graph has 32-bit scales that a runtime derives them from.
//! So each layer is given back with the multipliers that the runtime will find.

use super::graph::{self, Graph, Operator, Options, Quantum, Tensor};
use super::schema::{Activation, Code, Type};
use anyhow::{Result, bail, ensure};
use credal_nostd::tooling::{
    self, Axis, DensePart, LayerPart, Mean, OutputRange, Rescale, Sweep, limits,
};

/// The scale of an activation whose real one the model file does not know. With a power of two,
/// every runtime derives the same multipliers, in whatever precision it works.
pub const NOMINAL_SCALE: f32 = 1.0 / 32.0;
/// Micro refuses a `CONCATENATION` of more tensors than this.
const MOST_CONCATENATED: usize = 10;

/// A graph under construction.
#[derive(Default)]
pub struct Builder {
    pub graph: Graph,
}

impl Builder {
    pub fn activation(&mut self, shape: &[usize], quantum: Quantum) -> usize {
        self.tensor(
            shape,
            Type::INT8,
            vec![quantum.scale],
            quantum.zero_point,
            Vec::new(),
        )
    }

    /// Adds an operator, and gives its output, which has `shape`.
    fn apply(
        &mut self,
        code: Code,
        inputs: &[usize],
        options: Options,
        shape: &[usize],
        quantum: Quantum,
    ) -> usize {
        let output = self.activation(shape, quantum);
        self.graph.operators.push(Operator {
            code,
            custom: String::new(),
            inputs: inputs.iter().copied().map(Some).collect(),
            outputs: vec![output],
            options,
        });
        output
    }

    /// Adds `layer` behind `input`. Gives its output, and the layer that computes exactly that.
    pub fn layer(&mut self, input: usize, layer: &LayerPart) -> Result<(usize, LayerPart)> {
        let mut layer = layer.clone();
        let output = match &mut layer {
            LayerPart::Dense(dense) => self.dense(input, dense, None)?,
            LayerPart::Convolution {
                sweep,
                fill,
                filters,
            } => {
                let (rows, mut scales, range) = (filters.rows(), filters.scales(), filters.range());
                let shape = [
                    rows.len(),
                    sweep.rows.size,
                    sweep.columns.size,
                    sweep.channels,
                ];
                let weights = Weights {
                    shape: &shape,
                    axis: 0,
                    values: &rows.concat(),
                    range,
                };
                let output =
                    self.convolution(Code::CONV_2D, input, (sweep, fill), &weights, &mut scales)?;
                *filters = DensePart::new(&rows, scales, range);
                output
            }
            LayerPart::Depthwise {
                sweep,
                fill,
                weights,
                scales,
                range,
            } => {
                let shape = [1, sweep.rows.size, sweep.columns.size, sweep.channels];
                let weights = Weights {
                    shape: &shape,
                    axis: 3,
                    values: weights,
                    range: *range,
                };
                self.convolution(
                    Code::DEPTHWISE_CONV_2D,
                    input,
                    (sweep, fill),
                    &weights,
                    scales,
                )?
            }
            LayerPart::MaxPool(sweep) => self.pool(Code::MAX_POOL_2D, input, sweep)?,
            LayerPart::AveragePool(sweep) => self.pool(Code::AVERAGE_POOL_2D, input, sweep)?,
            // NPUs round `MEAN` each in its own way, and a convolution as Micro does.
            &mut LayerPart::Mean(Mean {
                pixels,
                channels,
                scale,
                range,
            }) => {
                ensure!(
                    pixels * channels <= limits::WIDTH && pixels <= limits::WINDOW,
                    "a MEAN is exported for up to {} values, not {pixels} pixels of {channels} channels; pool before it",
                    limits::WIDTH
                );
                let whole = |side| graph::axis(side, side, 1, false);
                let sums = LayerPart::Depthwise {
                    sweep: Sweep {
                        rows: whole(1),
                        columns: whole(pixels),
                        channels,
                    },
                    fill: 0,
                    weights: vec![1; pixels * channels],
                    scales: vec![scale; channels],
                    range,
                };
                return self.layer(input, &sums);
            }
        };
        Ok((output, layer))
    }

    /// Adds a dense layer, whose output has `scale` if that is known, and makes `layer` exact.
    ///
    /// The operator is a 1×1 convolution of one pixel. Micro from before September 2024 silently
    /// ignores all but the first scale of a `FULLY_CONNECTED`.
    pub fn dense(
        &mut self,
        input: usize,
        layer: &mut DensePart,
        scale: Option<f32>,
    ) -> Result<usize> {
        let (rows, mut scales, range) = (layer.rows(), layer.scales(), layer.range());
        let input = self.reshaped(input, &[1, 1, 1, rows[0].len()])?;
        let weights = Weights {
            shape: &[rows.len(), 1, 1, rows[0].len()],
            axis: 0,
            values: &rows.concat(),
            range,
        };
        let (quantum, activation) = output(range, scale)?;
        let inputs = self.operands(input, &weights, &mut scales, quantum)?;
        *layer = DensePart::new(&rows, scales, range);
        let options = Options {
            activation,
            strides: [1, 1],
            ..Options::default()
        };
        Ok(self.apply(
            Code::CONV_2D,
            &inputs,
            options,
            &[1, 1, 1, rows.len()],
            quantum,
        ))
    }

    /// The values of `input` in the shape (1, values).
    pub fn flattened(&mut self, input: usize) -> Result<usize> {
        self.reshaped(input, &[1, self.graph.tensors[input].len()])
    }

    /// The flat `inputs`, which share one scale, one after the other.
    pub fn concatenated(&mut self, inputs: &[usize]) -> Result<usize> {
        if let &[only] = inputs {
            return Ok(only);
        }
        if inputs.len() > MOST_CONCATENATED {
            let parts = inputs.chunks(MOST_CONCATENATED);
            let parts: Result<Vec<_>> = parts.map(|part| self.concatenated(part)).collect();
            return self.concatenated(&parts?);
        }
        let values = inputs.iter().map(|&input| self.graph.tensors[input].len());
        let (shape, quantum) = ([1, values.sum()], self.quantum(inputs[0])?);
        Ok(self.apply(
            Code::CONCATENATION,
            inputs,
            Options::default(),
            &shape,
            quantum,
        ))
    }

    fn tensor(
        &mut self,
        shape: &[usize],
        kind: Type,
        scales: Vec<f32>,
        zero_point: i8,
        data: Vec<u8>,
    ) -> usize {
        self.graph.tensors.push(Tensor {
            name: format!("t{}", self.graph.tensors.len()),
            shape: shape.into(),
            kind,
            zero_points: vec![zero_point.into(); scales.len()],
            scales,
            axis: 0,
            data,
        });
        self.graph.tensors.len() - 1
    }

    fn integers(
        &mut self,
        shape: &[usize],
        values: impl IntoIterator<Item = i32>,
        scales: Vec<f32>,
    ) -> usize {
        self.tensor(
            shape,
            Type::INT32,
            scales,
            0,
            values.into_iter().flat_map(i32::to_le_bytes).collect(),
        )
    }

    fn quantum(&self, tensor: usize) -> Result<Quantum> {
        self.graph.tensors[tensor].quantum()
    }

    fn reshaped(&mut self, input: usize, shape: &[usize]) -> Result<usize> {
        if self.graph.tensors[input].shape == shape {
            return Ok(input);
        }
        // The members share one reshaped copy of the graph's input.
        let earlier = self.graph.operators.iter().find(|own| {
            (own.code, own.inputs[0]) == (Code::RESHAPE, Some(input))
                && self.graph.tensors[own.outputs[0]].shape == shape
        });
        if let Some(earlier) = earlier {
            return Ok(earlier.outputs[0]);
        }
        let sides = self.integers(
            &[shape.len()],
            shape.iter().map(|&side| side as i32),
            Vec::new(),
        );
        Ok(self.apply(
            Code::RESHAPE,
            &[input, sides],
            Options::default(),
            shape,
            self.quantum(input)?,
        ))
    }

    /// The input, the weights and the biases. `scales` become those that a runtime derives.
    fn operands(
        &mut self,
        input: usize,
        weights: &Weights<'_>,
        scales: &mut [Rescale],
        output: Quantum,
    ) -> Result<[usize; 3]> {
        let from = self.quantum(input)?;
        let (ratio, count) = (
            f64::from(from.scale) / f64::from(output.scale),
            scales.len(),
        );
        let mut sums = vec![0; count];
        for (index, &weight) in weights.values.iter().enumerate() {
            let output = if weights.axis == 0 {
                index / (weights.values.len() / count)
            } else {
                index % count
            };
            sums[output] += i32::from(weight);
        }
        let (mut steps, mut biases) = (Vec::new(), Vec::new());
        for (scale, sum) in scales.iter_mut().zip(sums) {
            let (step, folded) = (
                (scale.factor() / ratio) as f32,
                i32::from(from.zero_point) * sum,
            );
            let bias = scale.bias.saturating_add(folded);
            *scale = tooling::rescale(
                bias - folded,
                f64::from(from.scale) * f64::from(step) / f64::from(output.scale),
            );
            steps.push(step);
            biases.push(bias);
        }
        let products = steps.iter().map(|step| step * from.scale).collect();
        let bytes = weights.values.iter().map(|&weight| weight as u8).collect();
        let tensor = self.tensor(weights.shape, Type::INT8, steps, 0, bytes);
        self.graph.tensors[tensor].axis = weights.axis;
        Ok([input, tensor, self.integers(&[count], biases, products)])
    }

    /// The input of an operator that sweeps, padded first if neither `same` nor `valid` will do.
    fn swept(&mut self, input: usize, sweep: &Sweep) -> Result<(usize, Options)> {
        let axes = [sweep.rows, sweep.columns];
        let mut input =
            self.reshaped(input, &[1, axes[0].inputs, axes[1].inputs, sweep.channels])?;
        let mode = mode(sweep);
        if mode.is_none() {
            let [top, left] = axes.map(|axis| axis.padding);
            let [height, width] = axes.map(|axis| {
                ((axis.outputs - 1) * axis.stride + axis.size).max(axis.padding + axis.inputs)
            });
            let amounts = [
                0,
                0,
                top,
                height - top - axes[0].inputs,
                left,
                width - left - axes[1].inputs,
                0,
                0,
            ];
            let amounts = self.integers(&[4, 2], amounts.map(|amount| amount as i32), Vec::new());
            let shape = [1, height, width, sweep.channels];
            input = self.apply(
                Code::PAD,
                &[input, amounts],
                Options::default(),
                &shape,
                self.quantum(input)?,
            );
        }
        let options = Options {
            is_same: mode == Some(true),
            // NPUs limit strides, even along an axis where the kernel never moves.
            strides: axes.map(|axis| {
                if axis.size == axis.inputs && mode == Some(false) {
                    1
                } else {
                    axis.stride
                }
            }),
            size: axes.map(|axis| axis.size),
            ..Options::default()
        };
        Ok((input, options))
    }

    fn convolution(
        &mut self,
        code: Code,
        input: usize,
        (sweep, fill): (&Sweep, &mut i8),
        weights: &Weights<'_>,
        scales: &mut [Rescale],
    ) -> Result<usize> {
        let ((input, options), (quantum, activation)) =
            (self.swept(input, sweep)?, output(weights.range, None)?);
        *fill = self.quantum(input)?.zero_point;
        let inputs = self.operands(input, weights, scales, quantum)?;
        let shape = [1, sweep.rows.outputs, sweep.columns.outputs, scales.len()];
        Ok(self.apply(
            code,
            &inputs,
            Options {
                activation,
                ..options
            },
            &shape,
            quantum,
        ))
    }

    fn pool(&mut self, code: Code, input: usize, sweep: &Sweep) -> Result<usize> {
        let quantum = self.quantum(input)?;
        // `PAD` adds zeros, which take no part in a pool only if no value is less.
        ensure!(
            mode(sweep).is_some() || (code == Code::MAX_POOL_2D && quantum.zero_point == i8::MIN),
            "TensorFlow Lite has no {code} with this padding; train without `p` on that pool"
        );
        let (input, options) = self.swept(input, sweep)?;
        let shape = [1, sweep.rows.outputs, sweep.columns.outputs, sweep.channels];
        Ok(self.apply(code, &[input], options, &shape, quantum))
    }
}

/// A layer's weights as its operator takes them, and its output's range.
struct Weights<'a> {
    shape: &'a [usize],
    /// That of the outputs.
    axis: i32,
    values: &'a [i8],
    range: OutputRange,
}

/// Whether `sweep` is TensorFlow's `same` or else its `valid`, if it is either.
fn mode(sweep: &Sweep) -> Option<bool> {
    let fits = |own: Axis, is_same| own == graph::axis(own.inputs, own.size, own.stride, is_same);
    [false, true]
        .into_iter()
        .find(|&is_same| fits(sweep.rows, is_same) && fits(sweep.columns, is_same))
}

/// The output and the activation that clamp to `range`.
fn output(range: OutputRange, scale: Option<f32>) -> Result<(Quantum, Activation)> {
    let [zero_point, min, max] = [range.zero_point, range.min, range.max].map(|value| value.get());
    let (scale, activation) = match (min, max, scale) {
        (-128, 127, _) if i8::try_from(zero_point).is_ok() => {
            (scale.unwrap_or(NOMINAL_SCALE), Activation::NONE)
        }
        (_, 127, _) if min == zero_point => (scale.unwrap_or(NOMINAL_SCALE), Activation::RELU),
        (.., None) if min == zero_point && max > min => {
            (6.0 / f32::from(max - min), Activation::RELU6)
        }
        _ => bail!("no activation of TensorFlow Lite clamps to {min}..{max} about {zero_point}"),
    };
    Ok((
        Quantum {
            scale,
            zero_point: zero_point as i8,
        },
        activation,
    ))
}
