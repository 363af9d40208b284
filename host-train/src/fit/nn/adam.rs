//! Adam with decoupled weight decay, as PyTorch's `AdamW`. Unlike candle's, its state can be saved,
//! and on the CPU a step makes no temporary tensors.

use super::ops::cpu::{floats, floats_mut};
use candle_core::backprop::GradStore;
use candle_core::{CpuStorage, InplaceOp2, InplaceOp3, Layout, Result, Tensor, Var};
use pulp::Arch;

const BETAS: [f64; 2] = [0.9, 0.999];
const EPSILON: f64 = 1e-8;
/// Smaller moments become 0 before they are subnormal, which many processors are slow at.
const NEGLIGIBLE: f32 = 1e-30;

/// The running means of a variable's gradient and of its square.
pub type AdamMoments = [Var; 2];

/// The Adam optimiser's state for a network's variables.
#[derive(Debug)]
pub struct Adam {
    /// Each variable with its name and its moments.
    pub variables: Vec<(String, Var, AdamMoments)>,
    /// The number of steps taken so far.
    pub steps: u64,
}

/// The factors of one update.
#[derive(Clone, Copy)]
struct AdamStep {
    /// The share of each variable that weight decay leaves.
    decay: f64,
    /// The learning rate times the first moment's bias correction.
    rate: f64,
    /// The second moment's bias correction.
    second: f64,
}

impl Adam {
    /// Creates the state before the first step, with all moments at 0.
    pub fn new(variables: Vec<(String, Var)>) -> Result<Self> {
        let with_moments = |(name, variable): (String, Var)| {
            let zeros = || Var::zeros(variable.shape(), variable.dtype(), variable.device());
            let moments = [zeros()?, zeros()?];
            Ok((name, variable, moments))
        };
        Ok(Self {
            variables: variables
                .into_iter()
                .map(with_moments)
                .collect::<Result<_>>()?,
            steps: 0,
        })
    }

    /// Moves each variable that has a gradient.
    pub fn step(&mut self, gradients: &GradStore, rate: f64, weight_decay: f64) -> Result<()> {
        self.steps += 1;
        let step = AdamStep::new(self.steps, rate, weight_decay);
        for (_, variable, moments) in &self.variables {
            match gradients.get(variable) {
                Some(gradient) if variable.device().is_cpu() => {
                    step.in_place(variable, moments, gradient)?
                }
                Some(gradient) => step.ordinary(variable, moments, gradient)?,
                None => {}
            }
        }
        Ok(())
    }
}

impl AdamStep {
    fn new(number: u64, rate: f64, weight_decay: f64) -> Self {
        let [first, second] = BETAS.map(|beta| (1.0 - beta.powf(number as f64)).recip());
        Self {
            decay: 1.0 - rate * weight_decay,
            rate: rate * first,
            second,
        }
    }

    fn in_place(
        self,
        variable: &Var,
        [first, second]: &AdamMoments,
        gradient: &Tensor,
    ) -> Result<()> {
        let gradient = gradient.contiguous()?;
        first.inplace_op2(&gradient, &Average::<0>)?;
        second.inplace_op2(&gradient, &Average::<1>)?;
        variable.inplace_op3(first, second, &self)
    }

    fn ordinary(
        self,
        variable: &Var,
        [first, second]: &AdamMoments,
        gradient: &Tensor,
    ) -> Result<()> {
        let average = |mean: &Var, value: &Tensor, beta: f64| {
            mean.set(&((mean.as_detached_tensor() * beta)? + (value * (1.0 - beta))?)?)
        };
        average(first, gradient, BETAS[0])?;
        average(second, &gradient.sqr()?, BETAS[1])?;
        let [old, first, second] = [variable, first, second].map(Var::as_detached_tensor);
        let size = ((second * self.second)?.sqrt()? + EPSILON)?;
        variable.set(&((old * self.decay)? - ((first * self.rate)? / size)?)?)
    }
}

/// Updates the moment at this index of [`AdamMoments`].
struct Average<const MOMENT: usize>;

impl<const MOMENT: usize> InplaceOp2 for Average<MOMENT> {
    fn name(&self) -> &'static str {
        "adam-moment"
    }

    fn cpu_fwd(
        &self,
        means: &mut CpuStorage,
        means_layout: &Layout,
        gradient: &CpuStorage,
        gradient_layout: &Layout,
    ) -> Result<()> {
        let pairs =
            (floats_mut(means, means_layout)?.iter_mut()).zip(floats(gradient, gradient_layout)?);
        let old = BETAS[MOMENT] as f32;
        let new = (1.0 - BETAS[MOMENT]) as f32;
        Arch::new().dispatch(|| {
            for (mean, &gradient) in pairs {
                let value = if MOMENT == 0 {
                    gradient
                } else {
                    gradient * gradient
                };
                let updated = old * *mean + new * value;
                *mean = if updated.abs() < NEGLIGIBLE {
                    0.0
                } else {
                    updated
                };
            }
        });
        Ok(())
    }
}

impl InplaceOp3 for AdamStep {
    fn name(&self) -> &'static str {
        "adam-step"
    }

    fn cpu_fwd(
        &self,
        values: &mut CpuStorage,
        values_layout: &Layout,
        first: &CpuStorage,
        first_layout: &Layout,
        second: &CpuStorage,
        second_layout: &Layout,
    ) -> Result<()> {
        let values = floats_mut(values, values_layout)?;
        let moments = (floats(first, first_layout)?.iter()).zip(floats(second, second_layout)?);
        let [decay, rate, correction, epsilon] =
            [self.decay, self.rate, self.second, EPSILON].map(|x| x as f32);
        Arch::new().dispatch(move || {
            for (value, (first, second)) in values.iter_mut().zip(moments) {
                *value = decay * *value - rate * first / ((correction * second).sqrt() + epsilon);
            }
        });
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::super::gradient_check::{assert_close, noise, random};
    use super::*;
    use candle_nn::{AdamW, Optimizer, ParamsAdamW};

    #[test]
    fn both_routes_follow_candles_adamw() -> Result<()> {
        let lr = 0.05;
        let weight_decay = 0.1;
        let start = noise((3, 7), &mut random())?;
        let loss = |variable: &Var| (variable.sqr()?.sqr()? - variable.as_tensor())?.sum_all();
        let reference = Var::from_tensor(&start)?;
        let parameters = ParamsAdamW {
            lr,
            weight_decay,
            ..ParamsAdamW::default()
        };
        let mut candles = AdamW::new(vec![reference.clone()], parameters)?;
        for _ in 0..20 {
            candles.backward_step(&loss(&reference)?)?;
        }
        for route in [AdamStep::in_place, AdamStep::ordinary] {
            let adam = Adam::new(vec![(String::new(), Var::from_tensor(&start)?)])?;
            let (_, variable, moments) = &adam.variables[0];
            for number in 1..=20 {
                let gradients = loss(variable)?.backward()?;
                let step = AdamStep::new(number, lr, weight_decay);
                route(step, variable, moments, gradients.get(variable).unwrap())?;
            }
            assert_close(variable, &reference, "Adam")?;
        }
        Ok(())
    }
}
