//! The examples that the members learn from.

use super::Inputs;
use crate::fit::quant_params::QuantParams;
use anyhow::Result;
use candle_core::{Device, Tensor};

/// Windows as the device's int8 features, with their classes.
#[derive(Clone, Debug, Default)]
pub struct Examples {
    pub features: Vec<Vec<i8>>,
    pub classes: Vec<usize>,
    pub groups: Vec<usize>,
}

impl Examples {
    /// The examples at `indices`.
    pub fn select(&self, indices: impl Iterator<Item = usize>) -> Self {
        let mut selected = Self::default();
        for index in indices {
            selected.features.push(self.features[index].clone());
            selected.classes.push(self.classes[index]);
            selected.groups.push(self.groups[index]);
        }
        selected
    }

    /// Appends the examples of `other`.
    pub fn extend(&mut self, other: Self) {
        self.features.extend(other.features);
        self.classes.extend(other.classes);
        self.groups.extend(other.groups);
    }
}

/// Rows of features, which float members take as the values that they stand for under these
/// parameters.
pub struct FeatureRows<'a>(pub &'a [Vec<i8>], pub QuantParams);

impl Inputs for FeatureRows<'_> {
    fn values(&self) -> usize {
        self.0.first().map_or(1, Vec::len)
    }

    fn batch(&self, indices: &[usize]) -> Result<Tensor> {
        let real: [f32; 256] = std::array::from_fn(|byte| self.1.value(byte as i8) as f32);
        let mut values = Vec::with_capacity(indices.len() * self.values());
        for &index in indices {
            values.extend(self.0[index].iter().map(|&x| real[usize::from(x as u8)]));
        }
        Ok(Tensor::from_vec(values, (indices.len(), ()), &Device::Cpu)?)
    }
}
