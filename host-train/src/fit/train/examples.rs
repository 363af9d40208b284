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

    /// The examples of all classes but `class`. The later classes move down by one.
    pub fn without(&self, class: usize) -> Self {
        let mut rest = self.select((0..self.classes.len()).filter(|&at| self.classes[at] != class));
        (rest.classes.iter_mut()).for_each(|other| *other -= usize::from(*other > class));
        rest
    }

    /// Appends the examples of `other`.
    pub fn extend(&mut self, other: Self) {
        self.features.extend(other.features);
        self.classes.extend(other.classes);
        self.groups.extend(other.groups);
    }
}

/// All that the members learn from.
pub struct TrainingExamples {
    /// The real windows, then their augmented copies, and then outliers, which have the class after
    /// the last.
    pub all: Examples,
    /// The number of real windows.
    pub real: usize,
    /// The class of the window that each outlier was made from.
    pub outlier_origins: Vec<usize>,
}

impl TrainingExamples {
    /// The examples that owe nothing to `class`. The later classes move down by one.
    pub fn without(&self, class: usize) -> Self {
        let classes = &self.all.classes;
        let known = &classes[..classes.len() - self.outlier_origins.len()];
        let origins = known.iter().chain(&self.outlier_origins).enumerate();
        let kept = origins.filter_map(|(at, &origin)| (origin != class).then_some(at));
        let others = self.outlier_origins.iter().filter(|&&other| other != class);
        Self {
            all: self.all.select(kept).without(class),
            real: known[..self.real]
                .iter()
                .filter(|&&other| other != class)
                .count(),
            outlier_origins: others
                .map(|&other| other - usize::from(other > class))
                .collect(),
        }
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
