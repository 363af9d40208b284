//! What a file holds, as plain data.

use super::schema::{Activation, Code, Type};
use anyhow::{Context, Result, ensure};
use credal_nostd::tooling::Axis;

/// Every index of a tensor in it is valid.
#[derive(Default)]
pub struct Graph {
    pub tensors: Vec<Tensor>,
    /// In the order that they run.
    pub operators: Vec<Operator>,
    pub inputs: Vec<usize>,
    pub outputs: Vec<usize>,
}

#[derive(Clone)]
pub struct Tensor {
    pub name: String,
    pub shape: Vec<usize>,
    pub kind: Type,
    /// One, or one for each index along `axis`.
    pub scales: Vec<f32>,
    pub zero_points: Vec<i64>,
    pub axis: i32,
    /// Empty unless it is a constant.
    pub data: Vec<u8>,
}

pub struct Operator {
    pub code: Code,
    /// Empty unless it is not built in.
    pub custom: String,
    /// An optional input may be left out.
    pub inputs: Vec<Option<usize>>,
    pub outputs: Vec<usize>,
    pub options: Options,
}

/// Those of any operator. Pairs are height and width.
#[derive(Clone, Copy, Default)]
pub struct Options {
    pub is_same: bool,
    pub strides: [usize; 2],
    pub size: [usize; 2],
    pub is_dilated: bool,
    pub activation: Activation,
    pub beta: f32,
}

/// What the integers of an activation stand for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quantum {
    /// The value of one step.
    pub scale: f32,
    /// The integer that stands for 0.
    pub zero_point: i8,
}

impl Tensor {
    pub fn len(&self) -> usize {
        self.shape
            .iter()
            .fold(1, |len, &side| len.saturating_mul(side))
    }

    /// That of an int8 activation.
    pub fn quantum(&self) -> Result<Quantum> {
        let quantum = match (&self.scales[..], &self.zero_points[..]) {
            (&[scale], &[zero_point]) if scale.is_normal() && scale > 0.0 => {
                (zero_point.try_into().ok()).map(|zero_point| Quantum { scale, zero_point })
            }
            _ => None,
        };
        quantum.with_context(|| {
            format!(
                "the tensor {:?} has no valid scale and zero point",
                self.name
            )
        })
    }

    /// The values of an int32 constant.
    pub fn integers(&self) -> Result<Vec<i32>> {
        ensure!(
            self.kind == Type::INT32 && self.data.len() == self.len().saturating_mul(4),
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
pub fn axis(inputs: usize, size: usize, stride: usize, is_same: bool) -> Axis {
    let starts = if is_same {
        inputs
    } else {
        (inputs + 1).saturating_sub(size)
    };
    let outputs = starts.div_ceil(stride);
    let padding = (outputs.saturating_sub(1) * stride + size).saturating_sub(inputs) / 2;
    Axis {
        inputs,
        outputs,
        size,
        stride,
        padding,
    }
}
