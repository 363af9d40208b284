//! The cross-entropy loss for the CPU, as one operator. Built from candle's, it would take a dozen
//! small tensors in each direction, and a third of a small network's training time.

use super::storage::{floats, gradient_of};
use candle_core::{CpuStorage, CustomOp1, Layout, Result, Shape, Tensor};
use std::sync::OnceLock;

/// The mean over the batch of the cross-entropy between each row of `targets` and the softmax of the
/// same row of `logits`.
pub fn cross_entropy(logits: &Tensor, targets: Vec<f32>) -> Result<Tensor> {
    logits.contiguous()?.apply_op1(CpuCrossEntropy {
        targets,
        gradient: OnceLock::new(),
    })
}

struct CpuCrossEntropy {
    targets: Vec<f32>,
    /// The gradient of the loss, which the forward pass finds on its way.
    gradient: OnceLock<Vec<f32>>,
}

impl CustomOp1 for CpuCrossEntropy {
    fn name(&self) -> &'static str {
        "cross-entropy"
    }

    fn cpu_fwd(&self, logits: &CpuStorage, layout: &Layout) -> Result<(CpuStorage, Shape)> {
        let (batch, classes) = layout.shape().dims2()?;
        let weight = (1.0 / batch as f64) as f32;
        let mut gradient = vec![0.0; batch * classes];
        let rows = floats(logits, layout)?
            .chunks(classes)
            .zip(self.targets.chunks(classes));
        let losses = (rows.zip(gradient.chunks_mut(classes)))
            .map(|((logits, targets), gradient)| row_loss(logits, targets, weight, gradient));
        let loss = losses.sum();
        self.gradient.get_or_init(|| gradient);
        Ok((CpuStorage::F32(vec![loss]), ().into()))
    }

    fn bwd(&self, logits: &Tensor, _: &Tensor, gradient: &Tensor) -> Result<Option<Tensor>> {
        let factor = gradient.to_scalar::<f32>()?;
        let unit = self.gradient.get_or_init(Vec::new);
        gradient_of(logits, unit.iter().map(|value| value * factor).collect())
    }
}

/// One example's loss times `weight`. Its gradient goes to `gradient`.
fn row_loss(logits: &[f32], targets: &[f32], weight: f32, gradient: &mut [f32]) -> f32 {
    let max = logits.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    for (exponential, logit) in gradient.iter_mut().zip(logits) {
        *exponential = (logit - max).exp();
    }
    let partition: f32 = gradient.iter().sum();
    let mass: f32 = targets.iter().map(|target| weight * target).sum();
    for (value, target) in gradient.iter_mut().zip(targets) {
        *value = mass / partition * *value - weight * target;
    }
    // The gradient through the maximum takes up the rounding error, so that the row sums to 0.
    let excess: f32 = gradient.iter().sum();
    for (value, _) in gradient
        .iter_mut()
        .zip(logits)
        .filter(|(_, logit)| **logit == max)
    {
        *value -= excess;
    }
    let log_partition = partition.ln();
    let terms = logits.iter().zip(targets);
    terms
        .map(|(logit, target)| weight * target * (log_partition - (logit - max)))
        .sum()
}
