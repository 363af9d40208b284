//! Operators as the device's layers, with the integers that TensorFlow Lite Micro derives.

use super::graph::{self, Graph, Operator, Quantum, Tensor};
use super::schema::{Activation, Code, Type};
use anyhow::{Context, Result, bail, ensure};
use credal_nostd::tooling::{
    self, Axis, DensePart, LayerPart, Mean, OutputRange, Rescale, Sweep, limits,
};

const SHAPES: &str = "its tensors' shapes do not fit together; convert it for a batch of 1";
/// Far more than a microcontroller holds. Spreading grouped filters out could exceed any memory.
const MOST_WEIGHTS: usize = 1 << 26;

/// An operator, with the activations that go into and come out of it.
pub struct Step<'a> {
    pub graph: &'a Graph,
    pub operator: &'a Operator,
    pub input: &'a Tensor,
    pub output: &'a Tensor,
}

/// A member's layers so far.
#[derive(Default)]
pub struct Layers {
    parts: Vec<LayerPart>,
    /// The padding before and after each axis that is longer than 1, for the next convolution.
    padding: Option<Vec<[usize; 2]>>,
}

impl Layers {
    pub fn takes(code: Code) -> bool {
        [
            Code::FULLY_CONNECTED,
            Code::CONV_2D,
            Code::DEPTHWISE_CONV_2D,
            Code::MAX_POOL_2D,
            Code::AVERAGE_POOL_2D,
            Code::MEAN,
            Code::REDUCE_MAX,
            Code::PAD,
            Code::RESHAPE,
            Code::EXPAND_DIMS,
            Code::SQUEEZE,
        ]
        .contains(&code)
    }

    /// Adds `step`, whose activations are int8.
    pub fn push(&mut self, step: &Step<'_>) -> Result<()> {
        let sizes = [step.input, step.output].map(Tensor::len);
        ensure!(
            sizes
                .iter()
                .all(|size| (1..=limits::ACTIVATIONS).contains(size)),
            "a layer takes and gives from 1 to {} values",
            limits::ACTIVATIONS
        );
        match step.operator.code {
            Code::RESHAPE | Code::EXPAND_DIMS | Code::SQUEEZE => {
                ensure!(sizes[0] == sizes[1], SHAPES);
                if self.padding.is_some() && long_sides(step.input) != long_sides(step.output) {
                    self.check_unpadded()?;
                }
            }
            Code::CONV_2D | Code::DEPTHWISE_CONV_2D => {
                self.parts.push(step.convolution(self.padding.take())?)
            }
            code => {
                self.check_unpadded()?;
                match code {
                    Code::PAD => self.padding = Some(step.padding()?),
                    Code::FULLY_CONNECTED => self.parts.push(step.dense()?),
                    Code::MAX_POOL_2D | Code::AVERAGE_POOL_2D => self.parts.extend(step.pool()?),
                    Code::MEAN | Code::REDUCE_MAX => self.parts.push(step.reduction()?),
                    _ => bail!("it may stand only at an end of the network"),
                }
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Vec<LayerPart>> {
        self.check_unpadded().map(|()| self.parts)
    }

    fn check_unpadded(&self) -> Result<()> {
        ensure!(
            self.padding.is_none(),
            "only a convolution may follow PAD; use padding=\"same\""
        );
        Ok(())
    }
}

fn long_sides(tensor: &Tensor) -> Vec<usize> {
    tensor
        .shape
        .iter()
        .copied()
        .filter(|&side| side > 1)
        .collect()
}

impl Step<'_> {
    fn operand(&self, index: usize) -> Option<&Tensor> {
        Some(&self.graph.tensors[(*self.operator.inputs.get(index)?)?])
    }

    fn weights(&self) -> Result<(&Tensor, Vec<i8>)> {
        let tensor = self.operand(1).context("it has no weights")?;
        ensure!(
            tensor.kind == Type::INT8
                && (1..=MOST_WEIGHTS).contains(&tensor.len())
                && tensor.data.len() == tensor.len()
                && tensor.zero_points.iter().all(|&point| point == 0),
            "its weights are not plain symmetric int8; convert it without sparsity or 4-bit weights"
        );
        Ok((tensor, tensor.data.iter().map(|&byte| byte as i8).collect()))
    }

    /// The scale of each of `rows`, with the input's zero point folded into its bias.
    fn scales(&self, weights: &Tensor, rows: &[Vec<i8>]) -> Result<Vec<Rescale>> {
        let (input, output) = (self.input.quantum()?, self.output.quantum()?);
        let biases = self
            .operand(2)
            .map_or(Ok(vec![0; rows.len()]), Tensor::integers)?;
        ensure!(
            biases.len() == rows.len()
                && [1, rows.len()].contains(&weights.scales.len())
                && weights
                    .scales
                    .iter()
                    .all(|scale| scale.is_finite() && *scale >= 0.0),
            "it needs a bias and a valid scale for each output"
        );
        // Micro multiplies in 32 bits for a dense layer of one scale, and otherwise in 64.
        let is_short = self.operator.code == Code::FULLY_CONNECTED && weights.scales.len() == 1;
        let scale = |((row, bias), &step): ((&Vec<i8>, i32), &f32)| {
            let product = match is_short {
                true => f64::from(input.scale * step),
                false => f64::from(input.scale) * f64::from(step),
            };
            let sum: i64 = row.iter().copied().map(i64::from).sum();
            let bias = (i64::from(bias) - i64::from(input.zero_point) * sum).try_into();
            let bias = bias
                .ok()
                .filter(|_| product.is_finite())
                .context("a bias or a scale overflows")?;
            Ok(tooling::rescale(bias, product / f64::from(output.scale)))
        };
        rows.iter()
            .zip(biases)
            .zip(weights.scales.iter().cycle())
            .map(scale)
            .collect()
    }

    fn range(&self) -> Result<OutputRange> {
        let Quantum { scale, zero_point } = self.output.quantum()?;
        let at = |value: f32| ((value / scale).round() + f32::from(zero_point)) as i8;
        let (min, max) = match self.operator.options.activation {
            Activation::NONE => (i8::MIN, i8::MAX),
            Activation::RELU => (zero_point, i8::MAX),
            Activation::RELU6 => (zero_point, at(6.0)),
            _ => bail!("its fused activation is not supported; train with ReLU or ReLU6"),
        };
        Ok(range(zero_point, min, max))
    }

    fn dense(&self) -> Result<LayerPart> {
        let (tensor, weights) = self.weights()?;
        ensure!(
            tensor.shape == [self.output.len(), self.input.len()],
            "a dense layer must take its whole input; flatten that first, or use Conv1D(n, 1)"
        );
        ensure!(
            tensor.shape.iter().all(|&side| side <= limits::WIDTH),
            "a dense layer takes and gives up to {} values, not {:?}; pool before it",
            limits::WIDTH,
            tensor.shape
        );
        let rows = Vec::from_iter(weights.chunks(self.input.len()).map(Vec::from));
        Ok(LayerPart::Dense(DensePart::new(
            &rows,
            self.scales(tensor, &rows)?,
            self.range()?,
        )))
    }

    /// How a kernel of `size` moves from the input to the output.
    fn sweep(&self, size: [usize; 2]) -> Result<Sweep> {
        let (&[1, height, width, channels], options) =
            (&self.input.shape[..], self.operator.options)
        else {
            bail!(SHAPES);
        };
        ensure!(
            !options.is_dilated,
            "dilation is not supported; use strides or a larger kernel"
        );
        let lengths = [size, options.strides, [height, width]].concat();
        ensure!(
            lengths
                .iter()
                .all(|length| (1..=limits::WINDOW).contains(length)),
            "its sides, kernel and strides must be from 1 to {}",
            limits::WINDOW
        );
        let axis =
            |at: usize, inputs| graph::axis(inputs, size[at], options.strides[at], options.is_same);
        let (rows, columns) = (axis(0, height), axis(1, width));
        ensure!(
            matches!(self.output.shape[..], [1, a, b, _] if [a, b] == [rows.outputs, columns.outputs]),
            SHAPES
        );
        Ok(Sweep {
            rows,
            columns,
            channels,
        })
    }

    fn padding(&self) -> Result<Vec<[usize; 2]>> {
        let amounts = self.operand(1).context(SHAPES)?.integers()?;
        let amounts = amounts
            .as_chunks()
            .0
            .iter()
            .map(|pair: &[i32; 2]| pair.map(|n| n as u32 as usize));
        let grown = amounts
            .clone()
            .zip(&self.input.shape)
            .map(|([a, b], side)| a + side + b);
        ensure!(grown.eq(self.output.shape.iter().copied()), SHAPES);
        Ok(amounts
            .zip(&self.output.shape)
            .filter(|(_, side)| **side > 1)
            .map(|(pair, _)| pair)
            .collect())
    }

    fn convolution(&self, padding: Option<Vec<[usize; 2]>>) -> Result<LayerPart> {
        let (tensor, weights) = self.weights()?;
        let &[first, height, width, last] = &tensor.shape[..] else {
            bail!(SHAPES);
        };
        let mut sweep = self.sweep([height, width])?;
        if let Some(padding) = padding {
            absorb(&mut sweep, padding)?;
        }
        // A depthwise convolution is one with a group for each channel, but for its weights' order.
        let (rows, depth): (Vec<Vec<i8>>, _) = match self.operator.code {
            Code::CONV_2D => (
                weights
                    .chunks(weights.len() / first)
                    .map(Vec::from)
                    .collect(),
                last,
            ),
            _ => {
                ensure!(first == 1, SHAPES);
                let filter = |index| weights[index..].iter().copied().step_by(last).collect();
                ((0..last).map(filter).collect(), 1)
            }
        };
        let groups = sweep.channels / depth;
        ensure!(
            sweep.channels.is_multiple_of(depth)
                && rows.len().is_multiple_of(groups)
                && self.output.shape[3] == rows.len(),
            SHAPES
        );
        ensure!(
            sweep.patch_len() <= limits::WIDTH && sweep.patch_len() * rows.len() <= MOST_WEIGHTS,
            "a kernel may cover up to {} values",
            limits::WIDTH
        );
        let (scales, range) = (self.scales(tensor, &rows)?, self.range()?);
        let fill = self.input.quantum()?.zero_point;
        if self.operator.code == Code::DEPTHWISE_CONV_2D && rows.len() == groups {
            return Ok(LayerPart::Depthwise {
                sweep,
                fill,
                weights,
                scales,
                range,
            });
        }
        // Each filter gets zeros on the channels of the other groups.
        let spread = |(index, row): (usize, &Vec<i8>)| {
            let (mut full, start) = (
                vec![0; sweep.patch_len()],
                index / (rows.len() / groups) * depth,
            );
            for (pixel, own) in full.chunks_mut(sweep.channels).zip(row.chunks(depth)) {
                pixel[start..][..depth].copy_from_slice(own);
            }
            full
        };
        let filters = DensePart::new(
            &Vec::from_iter(rows.iter().enumerate().map(spread)),
            scales,
            range,
        );
        // A 1×1 convolution of one pixel is a dense layer, and `export` writes those so.
        let sides = [sweep.rows, sweep.columns].map(|axis| [axis.inputs, axis.size, axis.outputs]);
        if sides == [[1; 3]; 2] && rows.len() <= limits::WIDTH {
            return Ok(LayerPart::Dense(filters));
        }
        Ok(LayerPart::Convolution {
            sweep,
            fill,
            filters,
        })
    }

    /// The pool, and a layer for its activation unless that changes nothing.
    fn pool(&self) -> Result<Vec<LayerPart>> {
        let (sweep, range) = (self.sweep(self.operator.options.size)?, self.range()?);
        ensure!(self.output.shape[3] == sweep.channels, SHAPES);
        let mut layers = vec![match self.operator.code {
            Code::MAX_POOL_2D => LayerPart::MaxPool(sweep),
            _ => LayerPart::AveragePool(sweep),
        }];
        if (range.min.get(), range.max.get()) != (-128, 127) {
            let each = |inputs| graph::axis(inputs, 1, 1, false);
            layers.push(LayerPart::Depthwise {
                sweep: Sweep {
                    rows: each(sweep.rows.outputs),
                    columns: each(sweep.columns.outputs),
                    ..sweep
                },
                fill: 0,
                weights: vec![1; sweep.channels],
                scales: vec![
                    tooling::rescale(-i32::from(range.zero_point.get()), 1.0);
                    sweep.channels
                ],
                range,
            });
        }
        Ok(layers)
    }

    /// The mean or the greatest value over all axes but the channels'.
    fn reduction(&self) -> Result<LayerPart> {
        let (shape, channels) = (&self.input.shape, self.output.len());
        let axes = self.operand(1).context(SHAPES)?.integers()?;
        let is_reduced = |axis: usize| {
            axes.iter()
                .any(|own| own.rem_euclid(shape.len() as i32) as usize == axis)
        };
        let kept = (0..shape.len()).filter(|&axis| !is_reduced(axis) && shape[axis] > 1);
        ensure!(
            shape.last() == Some(&channels) && kept.eq((channels > 1).then(|| shape.len() - 1)),
            "it must reduce every axis but the last, as global pooling does"
        );
        let (input, output) = (self.input.quantum()?, self.output.quantum()?);
        let pixels = self.input.len() / channels;
        ensure!(
            channels <= limits::WIDTH,
            "it takes up to {} channels",
            limits::WIDTH
        );
        if self.operator.code == Code::REDUCE_MAX {
            ensure!(
                input == output && pixels <= limits::WINDOW,
                "use MaxPooling instead"
            );
            let whole = |side| graph::axis(side, side, 1, false);
            return Ok(LayerPart::MaxPool(Sweep {
                rows: whole(1),
                columns: whole(pixels),
                channels,
            }));
        }
        // Micro divides the multiplier by the count, after shifting it as far as that allows.
        let bias = -i32::from(input.zero_point) * pixels as i32;
        let mut scale = tooling::rescale(bias, f64::from(input.scale) / f64::from(output.scale));
        let shift = (pixels.ilog2() as i8).min(31 + scale.shift);
        scale.multiplier = ((i64::from(scale.multiplier) << shift) / pixels as i64) as i32;
        scale.shift -= shift;
        Ok(LayerPart::Mean(Mean {
            pixels,
            channels,
            scale,
            range: self.range()?,
        }))
    }
}

/// Makes the `padding` of the input's axes that are longer than 1 the convolution's own.
fn absorb(sweep: &mut Sweep, padding: Vec<[usize; 2]>) -> Result<()> {
    let mut padding = padding.into_iter();
    let axes: [&mut Axis; 2] = [&mut sweep.rows, &mut sweep.columns];
    for (axis, [before, after]) in axes
        .into_iter()
        .filter(|axis| axis.inputs > 1)
        .zip(&mut padding)
    {
        axis.inputs -= before + after;
        axis.padding += before;
        ensure!(
            axis.padding < axis.size
                && (axis.outputs - 1) * axis.stride < axis.inputs + axis.padding,
            "the PAD before it is as wide as its kernel; pad less"
        );
    }
    ensure!(
        padding.all(|pair| pair == [0; 2]),
        "the PAD before it adds channels; pad only rows and columns"
    );
    Ok(())
}

/// A last layer whose logits are less their zero point, so that the scale alone makes them real.
pub fn centred(last: &DensePart) -> DensePart {
    let OutputRange {
        zero_point,
        min,
        max,
    } = last.range();
    let range = OutputRange {
        zero_point: 0.into(),
        min: min - zero_point,
        max: max - zero_point,
    };
    DensePart::new(&last.rows(), last.scales(), range)
}

pub fn range(zero_point: i8, min: i8, max: i8) -> OutputRange {
    let [zero_point, min, max] = [zero_point, min, max].map(|value| i16::from(value).into());
    OutputRange {
        zero_point,
        min,
        max,
    }
}
