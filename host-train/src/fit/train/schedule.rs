//! The length of training, its learning rate and its regularisation.

use std::f64::consts::PI;

/// The settings of the training loop.
#[derive(Clone, Copy, Debug)]
pub struct Schedule {
    /// Passes over the data.
    pub epochs: usize,
    /// The most examples in a step.
    pub batch: usize,
    /// The highest learning rate that the curve reaches.
    pub learning_rate: f64,
    /// The course of the learning rate over the training.
    pub curve: RateCurve,
    /// The decoupled weight decay, as in AdamW.
    pub weight_decay: f64,
    /// The share of each label that is spread over all classes.
    pub label_smoothing: f32,
    /// The deviation of the noise that is added to the inputs.
    pub noise: f32,
    /// Whether each epoch takes more of the rare classes than the data has.
    pub balanced: bool,
}

/// The course of the learning rate.
#[derive(Clone, Copy, Debug)]
pub enum RateCurve {
    /// The learning rate never changes.
    Constant,
    /// Half a cosine down to 0, which moves once an epoch.
    CosineByEpoch,
    /// A line up from 0 over this share of the steps, then half a cosine down.
    WarmCosine(f64),
}

impl Schedule {
    /// PyTorch's defaults for Adam, and nothing else.
    pub fn plain(epochs: usize, batch: usize, curve: RateCurve) -> Self {
        Self {
            epochs,
            batch,
            learning_rate: 1e-3,
            curve,
            weight_decay: 0.0,
            label_smoothing: 0.0,
            noise: 0.0,
            balanced: false,
        }
    }

    /// The steps in an epoch over `examples`.
    pub fn batches(&self, examples: usize) -> usize {
        examples.div_ceil(self.batch)
    }

    /// The learning rate once `epoch` epochs, and the share `within` of the next, are done.
    pub fn rate_at(&self, epoch: usize, within: f64) -> f64 {
        let cosine = |done: f64| (1.0 + (PI * done).cos()) / 2.0;
        let done = (epoch as f64 + within) / self.epochs as f64;
        self.learning_rate
            * match self.curve {
                RateCurve::Constant => 1.0,
                RateCurve::CosineByEpoch => cosine(epoch as f64 / self.epochs as f64),
                RateCurve::WarmCosine(warm) if done < warm => done / warm,
                RateCurve::WarmCosine(warm) => cosine((done - warm) / (1.0 - warm)),
            }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_curve_passes_through_its_landmarks() {
        let share =
            |curve, epoch, within| Schedule::plain(4, 1, curve).rate_at(epoch, within) * 1e3;
        for (found, expected) in [
            (share(RateCurve::Constant, 3, 0.5), 1.0),
            (share(RateCurve::CosineByEpoch, 0, 0.9), 1.0),
            (share(RateCurve::CosineByEpoch, 2, 0.9), 0.5),
            (share(RateCurve::WarmCosine(0.25), 0, 0.5), 0.5),
            (share(RateCurve::WarmCosine(0.25), 2, 0.5), 0.5),
            (share(RateCurve::WarmCosine(0.0), 0, 0.0), 1.0),
        ] {
            assert!(
                (found - expected).abs() < 1e-12,
                "{found} against {expected}"
            );
        }
    }
}
