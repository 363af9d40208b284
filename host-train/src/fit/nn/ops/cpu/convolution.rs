//! Convolution, of which a dense layer is the simplest case.
//!
//! The operator fuses a max pool that follows, so that the larger activation never leaves the
//! cache.

use super::passes::{Backward, Forward, Patches};
use super::pool::{Pool, scatter};
use super::storage::{floats, gradient_of, with_floats};
use crate::fit::nn::TensorShape;
use crate::fit::nn::ops::ActivationFunction;
use candle_core::{CpuStorage, CustomOp3, Layout, Result, Tensor};
use credal_nostd::tooling::ConvGeometry;
use pulp::{Arch, Simd, WithSimd};
use std::sync::OnceLock;

pub fn convolve(
    input: &Tensor,
    weight: &Tensor,
    bias: &Tensor,
    geometry: &ConvGeometry,
    activation: ActivationFunction,
    pool: Option<&ConvGeometry>,
) -> Result<Tensor> {
    let operator = CpuConvolution {
        patches: Patches::new(geometry),
        activation,
        pool: pool.map(Pool::new),
        argmax: OnceLock::new(),
        output: TensorShape::after(pool.unwrap_or(geometry), bias.elem_count()),
    };
    (input.contiguous()?).apply_op3(&weight.contiguous()?, &bias.contiguous()?, operator)
}

struct CpuConvolution {
    patches: Patches,
    activation: ActivationFunction,
    pool: Option<Pool>,
    /// The index of each maximum that the pool chose, within its group of images.
    argmax: OnceLock<Vec<u32>>,
    output: TensorShape,
}

impl CustomOp3 for CpuConvolution {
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
        let output = Arch::new().dispatch(ForwardJob {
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
        let mut input_gradient = vec![
            0.0;
            if input.track_op() {
                input.elem_count()
            } else {
                0
            }
        ];
        let tensors = [input, weight, output, &gradient.contiguous()?];
        let [weight_gradient, bias_gradient] =
            with_floats(tensors, |[input, weight, output, gradient]| {
                Arch::new().dispatch(BackwardJob {
                    operator: self,
                    input,
                    weight,
                    output,
                    gradient,
                    input_gradient: &mut input_gradient,
                })
            })?;
        Ok((
            gradient_of(input, input_gradient)?,
            gradient_of(weight, weight_gradient)?,
            gradient_of(bias, bias_gradient)?,
        ))
    }
}

struct ForwardJob<'a> {
    operator: &'a CpuConvolution,
    input: &'a [f32],
    weight: &'a [f32],
    bias: &'a [f32],
}

impl WithSimd for ForwardJob<'_> {
    type Output = Vec<f32>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<f32> {
        let operator = self.operator;
        let patches = &self.operator.patches;
        let mut pass = Forward::new(simd, patches, self.weight, self.bias);
        let len = self.input.len() / patches.geometry.inputs() * operator.output.values();
        let mut output = Vec::with_capacity(len);
        let mut argmax = Vec::new();
        let mut sums = Vec::new();
        argmax.reserve(operator.pool.as_ref().map_or(0, |_| len));
        for images in self
            .input
            .chunks(patches.group() * patches.geometry.inputs())
        {
            sums.clear();
            pass.run(images, operator.activation.floor(), &mut sums);
            match &operator.pool {
                Some(pool) => pool.run(&sums, &mut output, &mut argmax),
                None => output.extend_from_slice(&sums),
            }
        }
        operator.argmax.get_or_init(|| argmax);
        output
    }
}

struct BackwardJob<'a> {
    operator: &'a CpuConvolution,
    input: &'a [f32],
    weight: &'a [f32],
    output: &'a [f32],
    gradient: &'a [f32],
    /// The input's gradient; empty if the input needs none.
    input_gradient: &'a mut [f32],
}

impl WithSimd for BackwardJob<'_> {
    /// The gradients of the weights and of the biases.
    type Output = [Vec<f32>; 2];

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let operator = self.operator;
        let patches = &self.operator.patches;
        let mut pass = Backward::new(simd, patches, self.weight);
        let [inputs, outputs] =
            [patches.geometry.inputs(), operator.output.values()].map(|len| len * patches.group());
        let mut images_gradient = self.input_gradient.chunks_mut(inputs);
        let mut argmax = operator
            .argmax
            .get()
            .map_or(&[][..], Vec::as_slice)
            .chunks(outputs);
        let mut output_gradient = Vec::new();
        let mut sums_gradient = Vec::new();

        let results = self
            .output
            .chunks(outputs)
            .zip(self.gradient.chunks(outputs));
        for (images, (output, gradient)) in self.input.chunks(inputs).zip(results) {
            // The activation and the pool commute.
            output_gradient.resize(output.len(), 0.0);
            for (place, (&output, &gradient)) in
                output_gradient.iter_mut().zip(output.iter().zip(gradient))
            {
                *place = operator.activation.backward(output, gradient);
            }
            let sums_gradient = match argmax.next() {
                Some(argmax) => {
                    let pixels =
                        images.len() / patches.geometry.inputs() * patches.geometry.positions();
                    scatter(
                        &output_gradient,
                        argmax,
                        pixels * operator.output.channels,
                        &mut sums_gradient,
                    );
                    &sums_gradient
                }
                None => &output_gradient,
            };
            pass.run(images, sums_gradient, images_gradient.next());
        }
        pass.finish()
    }
}
