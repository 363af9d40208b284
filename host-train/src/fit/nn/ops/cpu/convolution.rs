//! Convolution, of which a dense layer is the simplest case.
//!
//! The operator fuses a max pool that follows, so that the larger activation never leaves the
//! cache.

use super::passes::{Backward, Forward, Patches};
use super::pool::{Pool, scatter};
use super::storage::{floats, gradient_of, with_floats};
use crate::fit::nn::Shape;
use crate::fit::nn::ops::Activation;
use candle_core::{CpuStorage, CustomOp3, Layout, Result, Tensor};
use credal_nostd::tooling::Sweep;
use pulp::{Arch, Simd, WithSimd};
use std::sync::OnceLock;

pub fn convolve(
    input: &Tensor,
    weight: &Tensor,
    bias: &Tensor,
    sweep: &Sweep,
    activation: Activation,
    pool: Option<&Sweep>,
) -> Result<Tensor> {
    let operator = Convolution {
        patches: Patches::new(sweep),
        activation,
        pool: pool.map(Pool::new),
        winners: OnceLock::new(),
        output: Shape::after(pool.unwrap_or(sweep), bias.elem_count()),
    };
    (input.contiguous()?).apply_op3(&weight.contiguous()?, &bias.contiguous()?, operator)
}

struct Convolution {
    patches: Patches,
    activation: Activation,
    pool: Option<Pool>,
    /// The index of each maximum that the pool chose, within its group of images.
    winners: OnceLock<Vec<u32>>,
    output: Shape,
}

impl CustomOp3 for Convolution {
    fn name(&self) -> &'static str {
        "convolution"
    }

    fn cpu_fwd(
        &self,
        input: &CpuStorage,
        input_layout: &Layout,
        weight: &CpuStorage,
        weight_layout: &Layout,
        bias: &CpuStorage,
        bias_layout: &Layout,
    ) -> Result<(CpuStorage, candle_core::Shape)> {
        let output = Arch::new().dispatch(Output {
            operator: self,
            input: floats(input, input_layout)?,
            weight: floats(weight, weight_layout)?,
            bias: floats(bias, bias_layout)?,
        });
        Ok((
            CpuStorage::F32(output),
            self.output.batch(input_layout.dims()[0]).into(),
        ))
    }

    fn bwd(
        &self,
        input: &Tensor,
        weight: &Tensor,
        bias: &Tensor,
        output: &Tensor,
        gradient: &Tensor,
    ) -> Result<(Option<Tensor>, Option<Tensor>, Option<Tensor>)> {
        let mut of_input = vec![
            0.0;
            if input.track_op() {
                input.elem_count()
            } else {
                0
            }
        ];
        let tensors = [input, weight, output, &gradient.contiguous()?];
        let [of_weight, of_bias] = with_floats(tensors, |[input, weight, output, gradient]| {
            Arch::new().dispatch(Gradients {
                operator: self,
                input,
                weight,
                output,
                gradient,
                of_input: &mut of_input,
            })
        })?;
        Ok((
            gradient_of(input, of_input)?,
            gradient_of(weight, of_weight)?,
            gradient_of(bias, of_bias)?,
        ))
    }
}

struct Output<'a> {
    operator: &'a Convolution,
    input: &'a [f32],
    weight: &'a [f32],
    bias: &'a [f32],
}

impl WithSimd for Output<'_> {
    type Output = Vec<f32>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<f32> {
        let (operator, patches) = (self.operator, &self.operator.patches);
        let mut pass = Forward::new(simd, patches, self.weight, self.bias);
        let len = self.input.len() / patches.sweep.inputs() * operator.output.values();
        let (mut output, mut winners, mut sums) = (Vec::with_capacity(len), Vec::new(), Vec::new());
        winners.reserve(operator.pool.as_ref().map_or(0, |_| len));
        for images in self.input.chunks(patches.group() * patches.sweep.inputs()) {
            sums.clear();
            pass.run(images, operator.activation.floor(), &mut sums);
            match &operator.pool {
                Some(pool) => pool.run(&sums, &mut output, &mut winners),
                None => output.extend_from_slice(&sums),
            }
        }
        operator.winners.get_or_init(|| winners);
        output
    }
}

struct Gradients<'a> {
    operator: &'a Convolution,
    input: &'a [f32],
    weight: &'a [f32],
    output: &'a [f32],
    gradient: &'a [f32],
    /// The input's gradient; empty if the input needs none.
    of_input: &'a mut [f32],
}

impl WithSimd for Gradients<'_> {
    /// The gradients of the weights and of the biases.
    type Output = [Vec<f32>; 2];

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let (operator, patches) = (self.operator, &self.operator.patches);
        let mut pass = Backward::new(simd, patches, self.weight);
        let [inputs, outputs] =
            [patches.sweep.inputs(), operator.output.values()].map(|len| len * patches.group());
        let mut of_images = self.of_input.chunks_mut(inputs);
        let mut winners = operator
            .winners
            .get()
            .map_or(&[][..], Vec::as_slice)
            .chunks(outputs);
        let (mut of_output, mut of_sums) = (Vec::new(), Vec::new());

        let results = self
            .output
            .chunks(outputs)
            .zip(self.gradient.chunks(outputs));
        for (images, (output, gradient)) in self.input.chunks(inputs).zip(results) {
            // The activation and the pool commute.
            of_output.resize(output.len(), 0.0);
            for (place, (&output, &gradient)) in
                of_output.iter_mut().zip(output.iter().zip(gradient))
            {
                *place = operator.activation.backward(output, gradient);
            }
            let of_sums = match winners.next() {
                Some(winners) => {
                    let pixels = images.len() / patches.sweep.inputs() * patches.sweep.positions();
                    scatter(
                        &of_output,
                        winners,
                        pixels * operator.output.channels,
                        &mut of_sums,
                    );
                    &of_sums
                }
                None => &of_output,
            };
            pass.run(images, of_sums, of_images.next());
        }
        pass.finish()
    }
}
