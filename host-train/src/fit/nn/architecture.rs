//! A network's layers, and the sizes that follow from its input.

use super::{Kernel, Layer};
use anyhow::{Context, Result, ensure};
use credal_nostd::tooling::{Axis, Sweep, limits};
use serde::{Deserialize, Serialize};
use std::fmt::{self, Display};

/// The size of one input or activation. A stream is one row, and a vector one pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shape {
    pub height: usize,
    pub width: usize,
    pub channels: usize,
}

impl Shape {
    pub const fn new(height: usize, width: usize, channels: usize) -> Self {
        Self {
            height,
            width,
            channels,
        }
    }

    /// A vector of `len` values.
    pub const fn flat(len: usize) -> Self {
        Self::new(1, 1, len)
    }

    /// The number of values.
    pub fn values(&self) -> usize {
        self.height * self.width * self.channels
    }

    /// The dimensions of a tensor that holds `count` inputs of this shape.
    pub fn batch(&self, count: usize) -> (usize, usize, usize, usize) {
        (count, self.height, self.width, self.channels)
    }

    /// The output of `sweep`, if it gives `channels` values at each position.
    pub fn after(sweep: &Sweep, channels: usize) -> Self {
        Self::new(sweep.rows.outputs, sweep.columns.outputs, channels)
    }

    /// The movement of `kernel` along both axes; `None` if the kernel does not fit.
    pub fn sweep(&self, kernel: Kernel) -> Option<Sweep> {
        Some(Sweep {
            rows: axis(self.height, kernel)?,
            columns: axis(self.width, kernel)?,
            channels: self.channels,
        })
    }

    /// The movement of a kernel that covers the whole input at once.
    pub fn whole(&self) -> Sweep {
        let axis = |inputs| Axis {
            inputs,
            outputs: 1,
            size: inputs,
            stride: 1,
            padding: 0,
        };
        Sweep {
            rows: axis(self.height),
            columns: axis(self.width),
            channels: self.channels,
        }
    }
}

fn axis(inputs: usize, kernel: Kernel) -> Option<Axis> {
    let travel = (inputs + 2 * kernel.padding).checked_sub(kernel.size)?;
    Some(Axis {
        inputs,
        outputs: travel / kernel.stride + 1,
        size: kernel.size,
        stride: kernel.stride,
        padding: kernel.padding,
    })
}

impl Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}×{}×{}", self.height, self.width, self.channels)
    }
}

/// A chain of layers that the device can run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Architecture {
    /// The size of one input. If the input is one row, kernels move along that row alone.
    pub input: Shape,
    /// The hidden layers, which a dense layer to the logits follows.
    pub hidden: Vec<Layer>,
    /// The number of logits.
    pub classes: usize,
}

/// A layer with the sizes that follow from its input.
#[derive(Clone, Copy, Debug)]
pub struct Stage {
    pub layer: Layer,
    /// The movement of the layer's kernel. A dense layer's input is one pixel.
    pub sweep: Sweep,
    pub output: Shape,
}

impl Stage {
    /// The shape of the layer's weights, as on the device; `None` for a pool.
    pub fn weight_shape(&self) -> Option<Vec<usize>> {
        let rows = self.sweep.rows.size;
        let columns = self.sweep.columns.size;
        match self.layer {
            Layer::Dense(units) => Some(vec![units, self.sweep.channels]),
            Layer::Convolution(filters, _) => {
                Some(vec![filters, rows, columns, self.sweep.channels])
            }
            Layer::Depthwise(_) => Some(vec![rows, columns, self.sweep.channels]),
            Layer::MaxPool(_) | Layer::AveragePool(_) => None,
        }
    }
}

impl Architecture {
    /// Whether any layer is not dense.
    pub fn is_convolutional(&self) -> bool {
        !self
            .hidden
            .iter()
            .all(|layer| matches!(layer, Layer::Dense(_)))
    }

    /// Every layer, the last included. Fails if one does not fit its input, or the device.
    pub fn stages(&self) -> Result<Vec<Stage>> {
        let mut stages = Vec::new();
        let mut input = self.input;
        for &layer in self.hidden.iter().chain([&Layer::Dense(self.classes)]) {
            let stage = self.stage(layer, input).with_context(|| {
                let number = stages.len() + 1;
                format!("layer {number}, {layer}, gets {input} values")
            })?;
            input = stage.output;
            stages.push(stage);
        }
        Ok(stages)
    }

    fn stage(&self, layer: Layer, input: Shape) -> Result<Stage> {
        let sweep = match layer {
            Layer::Dense(_) => Some(Shape::flat(input.values()).whole()),
            Layer::MaxPool(None) | Layer::AveragePool(None) => Some(input.whole()),
            Layer::Convolution(_, kernel)
            | Layer::Depthwise(kernel)
            | Layer::MaxPool(Some(kernel))
            | Layer::AveragePool(Some(kernel)) => match self.input.height {
                1 => axis(input.width, kernel).map(|columns| Sweep {
                    columns,
                    ..input.whole()
                }),
                _ => input.sweep(kernel),
            },
        };
        let sweep = sweep.context("its kernel is larger than that; shrink or pad it")?;
        let channels = match layer {
            Layer::Dense(count) | Layer::Convolution(count, _) => count,
            Layer::Depthwise(_) | Layer::MaxPool(_) | Layer::AveragePool(_) => input.channels,
        };
        let output = Shape::after(&sweep, channels);
        let stage = Stage {
            layer,
            sweep,
            output,
        };
        ensure!(
            stage.weight_shape().is_none() || sweep.patch_len() <= limits::WIDTH,
            "each output would weigh {} of them, and the device takes up to {}; pool or stride \
             before it",
            sweep.patch_len(),
            limits::WIDTH
        );
        ensure!(
            output.values().max(sweep.patch_len()) <= limits::ACTIVATIONS
                && output.height.max(output.width) <= limits::WINDOW,
            "it would give {output}, and the device takes up to {} values; use fewer filters, a \
             smaller kernel or a stride",
            limits::ACTIVATIONS
        );
        Ok(stage)
    }
}
