//! Checks gradients against finite differences. Some of candle's gradients are silently wrong, so
//! every one in use is checked, ours and candle's alike.

use super::Learner;
use crate::support::seed::{self, Purpose, Random};
use candle_core::{DType, Device, Result, Shape, Tensor, Var};
use rand::RngExt;

/// The number of a variable's values that are moved, one at a time.
const PROBES: usize = 24;
/// A step may cross a kink of a ReLU or a pool, or drown in rounding, but not all of these do, to
/// both sides.
const STEPS: [f32; 4] = [3e-3, 1e-2, 1e-3, 3e-4];

pub fn random() -> Random {
    seed::stream(1, Purpose::Member, 0)
}

pub fn noise(shape: impl Into<Shape>, random: &mut Random) -> Result<Tensor> {
    let shape = shape.into();
    let values = (0..shape.elem_count()).map(|_| random.random_range(-1.0..1.0_f32));
    Tensor::from_vec(values.collect(), shape, &Device::Cpu)
}

fn values(tensor: &Tensor) -> Result<Vec<f32>> {
    tensor.flatten_all()?.to_vec1()
}

pub fn assert_close(found: &Tensor, expected: &Tensor, what: &str) -> Result<()> {
    assert_eq!(found.dims(), expected.dims(), "{what}");
    for (found, expected) in values(found)?.into_iter().zip(values(expected)?) {
        let is_close = (found - expected).abs() <= 1e-4 * (1.0 + expected.abs());
        assert!(is_close, "{what}: {found} against {expected}");
    }
    Ok(())
}

/// A sum of `output` in which each value has a weight of its own, the same at every call.
pub fn weighted_sum(output: &Tensor) -> Result<Tensor> {
    let weights = noise(output.shape(), &mut seed::stream(2, Purpose::Member, 0))?;
    let weights = weights.to_device(output.device())?;
    (output * weights)?.to_dtype(DType::F64)?.sum_all()
}

/// Checks the gradient of `output`'s [`weighted_sum`] by each of `variables`.
pub fn check(variables: &[(String, Var)], output: impl Fn() -> Result<Tensor>) -> Result<()> {
    let gradients = weighted_sum(&output()?)?.backward()?;
    for (name, variable) in variables {
        let analytic = values(gradients.get(variable).expect(name))?;
        let largest = analytic.iter().fold(0.0_f32, |most, x| most.max(x.abs()));
        assert!(largest > 0.0, "{name} has no gradient to check");
        let start = values(variable)?;
        let moved = |index: usize, step: f32| {
            let mut values = start.clone();
            values[index] += step;
            variable.set(&Tensor::from_vec(values, variable.shape(), &Device::Cpu)?)?;
            weighted_sum(&output()?)?.to_scalar::<f64>()
        };
        for index in (0..start.len()).step_by(start.len().div_ceil(PROBES)) {
            let expected = analytic[index];
            let mut slopes = Vec::new();
            let is_close = |slope: &f32| (slope - expected).abs() <= 0.01 * largest;
            for step in STEPS {
                if !slopes.iter().any(is_close) {
                    let down = moved(index, -step)?;
                    let still = moved(index, 0.0)?;
                    let up = moved(index, step)?;
                    slopes.extend(
                        [(up - down) / 2.0, up - still, still - down]
                            .map(|rise| rise as f32 / step),
                    );
                }
            }
            assert!(
                slopes.iter().any(is_close),
                "{name}[{index}]: {slopes:?} against {expected}"
            );
        }
        moved(0, 0.0)?;
    }
    Ok(())
}

/// Checks every weight of `learner` on random inputs of `shape`.
pub fn check_learner(learner: &impl Learner, shape: impl Into<Shape>) -> Result<()> {
    let inputs = noise(shape, &mut random())?;
    let mut variables = learner.variables();
    variables.retain(|(name, _)| !name.contains("running"));
    check(&variables, || learner.logits(&inputs, true))
}
