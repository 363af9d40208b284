//! What a file holds, as plain data.

use super::schema::{ElementType, FusedActivation, OpCode};
use crate::fit::quant_params::QuantParams;
use anyhow::{Context, Result, ensure};
use credal_nostd::tooling::ConvAxis;

/// A network as TensorFlow Lite holds it. Every index of a tensor in it is valid.
#[derive(Default)]
pub struct Subgraph {
    pub tensors: Vec<Tensor>,
    /// The operations, in the order that they run.
    pub operations: Vec<Operation>,
    pub inputs: Vec<usize>,
    pub outputs: Vec<usize>,
}

#[derive(Clone)]
pub struct Tensor {
    pub name: String,
    pub shape: Vec<usize>,
    pub kind: ElementType,
    /// One scale, or one for each index along `axis`.
    pub scales: Vec<f32>,
    pub zero_points: Vec<i64>,
    pub axis: i32,
    /// The values of a constant; empty for any other tensor.
    pub data: Vec<u8>,
}

/// One use of an operator.
pub struct Operation {
    pub code: OpCode,
    /// The name of a custom operator; empty for a built-in one.
    pub custom: String,
    /// The input tensors, of which an optional one may be left out.
    pub inputs: Vec<Option<usize>>,
    pub outputs: Vec<usize>,
    pub options: Options,
}

/// The options of any operator. Pairs are height and width.
#[derive(Clone, Copy, Default)]
pub struct Options {
    pub is_same: bool,
    pub strides: [usize; 2],
    pub size: [usize; 2],
    pub is_dilated: bool,
    pub activation: FusedActivation,
    pub beta: f32,
}

impl Tensor {
    pub fn len(&self) -> usize {
        self.shape
            .iter()
            .fold(1, |len, &side| len.saturating_mul(side))
    }

    /// The scale and the zero point of an int8 activation.
    pub fn quant_params(&self) -> Result<QuantParams> {
        let quant_params = match (&self.scales[..], &self.zero_points[..]) {
            (&[scale], &[zero_point]) if scale.is_normal() && scale > 0.0 => {
                (zero_point.try_into().ok()).map(|zero_point| QuantParams {
                    scale: scale.into(),
                    zero_point,
                })
            }
            _ => None,
        };
        quant_params.with_context(|| {
            format!(
                "the tensor {:?} has no valid scale and zero point",
                self.name
            )
        })
    }

    /// The values of an int32 constant.
    pub fn integers(&self) -> Result<Vec<i32>> {
        ensure!(
            self.kind == ElementType::INT32 && self.data.len() == self.len().saturating_mul(4),
            "the tensor {:?} is not an int32 constant",
            self.name
        );
        Ok(self
            .data
            .as_chunks()
            .0
            .iter()
            .map(|&word| i32::from_le_bytes(word))
            .collect())
    }
}

/// How TensorFlow moves a kernel of `size` over `inputs`, with `same` padding or with none.
pub fn axis(inputs: usize, size: usize, stride: usize, is_same: bool) -> ConvAxis {
    let starts = if is_same {
        inputs
    } else {
        (inputs + 1).saturating_sub(size)
    };
    let outputs = starts.div_ceil(stride);
    let padding = (outputs.saturating_sub(1) * stride + size).saturating_sub(inputs) / 2;
    ConvAxis {
        inputs,
        outputs,
        size,
        stride,
        padding,
    }
}
