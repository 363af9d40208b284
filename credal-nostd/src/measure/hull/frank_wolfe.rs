//! Pairwise Frank-Wolfe for the smooth losses. Each step moves weight to the member that the
//! mixture predicts worst, from the member where a second-order model promises most. Taking it
//! from the best-predicted member instead would zigzag between near-duplicates.

use super::{FLOOR, HullScratch, floats, mix};
use crate::Loss;
use crate::measure::member::{Distribution, Members, argmax};
use core::f32::consts::LOG2_E;

/// The duality gap at which the search ends. For an entropy above 1, the gap is relative.
const GAP: f32 = 4e-6;
const LINE_STEPS: usize = 16;

/// Leaves the best mixture that it finds in `scratch.weights`.
pub fn solve<'a>(
    members: impl Members<'a>,
    loss: Loss,
    scratch: &mut HullScratch<'_>,
    max_steps: usize,
) {
    let HullScratch {
        weights,
        mixture,
        prediction: buffer,
        ..
    } = scratch;
    let first = argmax(members.clone().map(|member| loss.entropy(member))).map(|(index, _)| index);
    for (index, weight) in weights.iter_mut().enumerate() {
        *weight = f32::from(first == Some(index));
    }
    for _ in 0..max_steps {
        mix(members.clone(), weights, mixture);
        let slope = losses(loss, mixture, buffer);
        let candidates =
            members
                .clone()
                .zip(&**weights)
                .enumerate()
                .map(|(index, (member, &weight))| WeightedMember {
                    index,
                    member,
                    weight,
                    risk: floats(member)
                        .zip(&**buffer)
                        .map(|(p, loss)| p * loss)
                        .sum(),
                });
        let mut mean = 0.0;
        let weighed = candidates
            .clone()
            .inspect(|candidate| mean += candidate.weight * candidate.risk);
        let Some(to) = weighed.reduce(|a, b| if b.risk > a.risk { b } else { a }) else {
            return;
        };
        if to.risk - mean <= GAP * mean.max(1.0) {
            return;
        }

        let moves = candidates
            .filter(|from| from.weight > 0.0 && from.risk < to.risk)
            .map(|from| {
                let curvature: f32 = match loss {
                    Loss::Log => to
                        .minus(from)
                        .zip(&**mixture)
                        .map(|(d, q)| LOG2_E * d * d / q)
                        .sum(),
                    _ => to.minus(from).map(|d| slope * d * d).sum(),
                };
                let rise = to.risk - from.risk;
                let step = (rise / curvature).min(from.weight);
                (from, step, step * (rise - step * curvature / 2.0))
            });
        let Some((from, mut step, _)) = moves.reduce(|a, b| if b.2 > a.2 { b } else { a }) else {
            return;
        };
        // The second-order model is exact for the other losses.
        if loss == Loss::Log {
            buffer
                .iter_mut()
                .zip(to.minus(from))
                .for_each(|(place, d)| *place = d);
            step = log_step(mixture, buffer, to.risk - from.risk, from.weight);
        }
        if let Ok([gaining, losing]) = weights.get_disjoint_mut([to.index, from.index]) {
            *gaining = to.weight + step;
            *losing = from.weight - step;
        }
    }
}

#[derive(Clone, Copy)]
struct WeightedMember<'a> {
    index: usize,
    member: Distribution<'a>,
    weight: f32,
    /// The member's expected loss under the mixture, up to a constant.
    risk: f32,
}

impl<'a> WeightedMember<'a> {
    /// The direction in which the mixture moves as weight comes from `other`.
    #[inline]
    fn minus(self, other: Self) -> impl Iterator<Item = f32> + use<'a> {
        floats(self.member)
            .zip(floats(other.member))
            .map(|(p, q)| p - q)
    }
}

/// Writes the loss of predicting `mixture` for each class, up to a constant. Except under the log
/// loss, that is the mixture times a negative slope. Returns the size of the slope.
fn losses(loss: Loss, mixture: &[f32], losses: &mut [f32]) -> f32 {
    let slope = match loss {
        Loss::Spherical => libm::sqrtf(mixture.iter().map(|q| q * q).sum()).recip(),
        _ => 2.0,
    };
    for (place, &q) in losses.iter_mut().zip(mixture) {
        *place = if loss == Loss::Log {
            -log2(q)
        } else {
            -slope * q
        };
    }
    slope
}

/// The line search for the log loss: finds a step up to `max_step` at which entropy has nearly
/// stopped rising from its first `slope`. It uses Newton's method, or bisection where Newton's step
/// would leave the interval.
fn log_step(mixture: &[f32], direction: &[f32], slope: f32, max_step: f32) -> f32 {
    let moved = |step: f32| {
        let pairs = mixture.iter().zip(direction);
        pairs.map(move |(q, &d)| ((q + step * d).max(FLOOR), d))
    };
    let mut low = 0.0;
    let mut high = None;
    let mut step = 0.0;
    let mut rise = slope;
    for _ in 0..LINE_STEPS {
        let curvature: f32 = moved(step).map(|(q, d)| d * d / q).sum();
        let newton = step + rise / (curvature * LOG2_E);
        step = match high {
            None => newton.max(low).min(max_step),
            Some(high) if low < newton && newton < high => newton,
            Some(high) => (low + high) / 2.0,
        };
        rise = -moved(step).map(|(q, d)| d * log2(q)).sum::<f32>();
        if rise.abs() < slope / 16.0 || (rise > 0.0 && step >= max_step) {
            break;
        }
        if rise > 0.0 {
            low = step;
        } else {
            high = Some(step);
        }
    }
    step
}

#[cfg(not(feature = "micromath"))]
use libm::log2f as log2;

#[cfg(feature = "micromath")]
fn log2(x: f32) -> f32 {
    micromath::F32(x).log2().0
}
