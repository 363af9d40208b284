//! A reference for the device's measures, in plain `f64` and straight from the losses. The
//! reference shares no arithmetic with the device.

use credal_nostd::Loss;

/// A credal set, as each member's natural log-probabilities.
#[derive(Clone, Debug)]
pub struct ReferenceSet(Vec<Vec<f64>>);

/// A set's uncertainty under one loss.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Uncertainty {
    pub epistemic: f64,
    /// The lower bound on aleatoric uncertainty.
    pub lower: f64,
    /// The upper bound on aleatoric uncertainty.
    pub upper: f64,
}

impl ReferenceSet {
    /// Builds the set from each member's logits.
    pub fn from_logits(members: &[Vec<f64>]) -> Self {
        let log_softmax = |logits: &Vec<f64>| {
            let top = logits[argmax(logits)];
            let log_sum = logits.iter().map(|x| (x - top).exp()).sum::<f64>().ln();
            logits.iter().map(|x| (x - top) - log_sum).collect()
        };
        Self(members.iter().map(log_softmax).collect())
    }

    /// Builds the set from each member's `f32` logits, as a network gives them.
    pub fn from_f32_logits<'a>(members: impl Iterator<Item = &'a [f32]>) -> Self {
        let wide = members.map(|logits| logits.iter().copied().map(f64::from).collect());
        Self::from_logits(&wide.collect::<Vec<_>>())
    }

    /// Builds the set from each member's probabilities.
    pub fn from_probabilities(members: &[Vec<f64>]) -> Self {
        let logs = members.iter().map(|p| p.iter().map(|p| p.ln()).collect());
        Self::from_logits(&logs.collect::<Vec<_>>())
    }

    /// The class with the highest mean probability.
    pub fn class(&self) -> usize {
        argmax(&Vec::from_iter(
            (0..self.0[0].len()).map(|class| self.probability(class)),
        ))
    }

    /// The members' mean probability of `class`.
    pub fn probability(&self, class: usize) -> f64 {
        self.0.iter().map(|member| member[class].exp()).sum::<f64>() / self.0.len() as f64
    }

    /// The epistemic uncertainty and both bounds on the aleatoric, under `loss`.
    pub fn uncertainty(&self, loss: Loss) -> Uncertainty {
        let losses: Vec<Vec<f64>> = self.0.iter().map(|q| losses(loss, q)).collect();
        let mut epistemic = 0.0_f64;
        let mut lower = f64::INFINITY;
        let mut upper = 0.0_f64;
        for (truth, truth_losses) in self.0.iter().zip(&losses) {
            let entropy = risk(truth, truth_losses);
            lower = lower.min(entropy);
            upper = upper.max(entropy);
            for other in &losses {
                epistemic = epistemic.max(risk(truth, other) - entropy);
            }
        }
        Uncertainty {
            epistemic,
            lower,
            upper,
        }
    }
}

/// The loss of predicting `log_q`, for each class that may occur (2024 paper, eqs. 17 to 24).
fn losses(loss: Loss, log_q: &[f64]) -> Vec<f64> {
    let squares: f64 = log_q.iter().map(|x| (2.0 * x).exp()).sum();
    let vote = argmax(log_q);
    let of_class = |(class, log_q): (usize, &f64)| match loss {
        Loss::Log => -log_q / std::f64::consts::LN_2,
        Loss::Brier => squares - 2.0 * log_q.exp() + 1.0,
        Loss::Spherical => 1.0 - log_q.exp() / squares.sqrt(),
        Loss::ZeroOne => f64::from(class != vote),
        // `Loss` is non-exhaustive; the tests take every one of `Loss::ALL` through here.
        _ => unreachable!("the reference has no {} loss", loss.name()),
    };
    log_q.iter().enumerate().map(of_class).collect()
}

/// The mean of `losses` when `log_p` is true. An impossible class adds nothing.
fn risk(log_p: &[f64], losses: &[f64]) -> f64 {
    let possible = log_p
        .iter()
        .zip(losses)
        .filter(|(log_p, _)| log_p.is_finite());
    possible
        .map(|(log_p, &loss)| {
            if loss.is_finite() {
                log_p.exp() * loss
            } else {
                loss
            }
        })
        .sum()
}

fn argmax(values: &[f64]) -> usize {
    (0..values.len()).fold(0, |best, index| {
        if values[index] > values[best] {
            index
        } else {
            best
        }
    })
}
