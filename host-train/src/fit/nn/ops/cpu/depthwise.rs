//! The depthwise convolution for the CPU.

use super::storage::{floats, gradient_of, with_floats};
use crate::fit::nn::TensorShape;
use crate::fit::nn::ops::ActivationFunction;
use candle_core::{CpuStorage, CustomOp3, Layout, Result, Tensor};
use credal_nostd::tooling::ConvGeometry;
use std::ops::Range;

pub fn depthwise(
    input: &Tensor,
    weight: &Tensor,
    bias: &Tensor,
    geometry: &ConvGeometry,
    activation: ActivationFunction,
) -> Result<Tensor> {
    let operator = CpuDepthwise {
        geometry: *geometry,
        activation,
    };
    (input.contiguous()?).apply_op3(&weight.contiguous()?, &bias.contiguous()?, operator)
}

struct CpuDepthwise {
    geometry: ConvGeometry,
    activation: ActivationFunction,
}

impl CustomOp3 for CpuDepthwise {
    fn name(&self) -> &'static str {
        "depthwise"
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
        let input = floats(input, input_layout)?;
        let weight = floats(weight, weight_layout)?;
        let count = input_layout.dims()[0];
        let channels = self.geometry.channels;
        let mut output = floats(bias, bias_layout)?.repeat(count * self.geometry.positions());
        for_each_tap(&self.geometry, count, |tap| {
            add_products(
                &mut output[tap.output],
                &input[tap.input],
                &weight[tap.kernel],
            );
        });
        let floor = self.activation.floor();
        output.iter_mut().for_each(|sum| *sum = sum.max(floor));
        let shape = TensorShape::after(&self.geometry, channels).batch(count);
        Ok((CpuStorage::F32(output), shape.into()))
    }

    fn bwd(
        &self,
        input: &Tensor,
        weight: &Tensor,
        bias: &Tensor,
        output: &Tensor,
        gradient: &Tensor,
    ) -> Result<(Option<Tensor>, Option<Tensor>, Option<Tensor>)> {
        let [mut input_gradient, mut weight_gradient, mut bias_gradient] =
            [input, weight, bias].map(|tensor| vec![0.0; tensor.elem_count()]);
        let count = input.dim(0)?;
        let tensors = [input, weight, output, &gradient.contiguous()?];
        with_floats(tensors, |[input, weight, output, gradient]| {
            let pairs = output.iter().zip(gradient);
            let sums_gradient =
                Vec::from_iter(pairs.map(|(&y, &g)| self.activation.backward(y, g)));
            for pixel in sums_gradient.chunks_exact(self.geometry.channels) {
                (bias_gradient.iter_mut().zip(pixel)).for_each(|(sum, part)| *sum += part);
            }
            for_each_tap(&self.geometry, count, |tap| {
                let sums_gradient = &sums_gradient[tap.output];
                add_products(
                    &mut input_gradient[tap.input.clone()],
                    sums_gradient,
                    &weight[tap.kernel.clone()],
                );
                add_products(
                    &mut weight_gradient[tap.kernel],
                    sums_gradient,
                    &input[tap.input],
                );
            });
        })?;
        Ok((
            gradient_of(input, input_gradient)?,
            gradient_of(weight, weight_gradient)?,
            gradient_of(bias, bias_gradient)?,
        ))
    }
}

#[inline]
fn add_products(sums: &mut [f32], a: &[f32], b: &[f32]) {
    for (sum, (a, b)) in sums.iter_mut().zip(a.iter().zip(b)) {
        *sum += a * b;
    }
}

/// One pixel of the input under one pixel of the kernel, for one pixel of the output.
struct Tap {
    input: Range<usize>,
    kernel: Range<usize>,
    output: Range<usize>,
}

/// Visits every tap of `count` images that does not lie on padding, in order.
#[inline(always)]
fn for_each_tap(geometry: &ConvGeometry, count: usize, mut visit: impl FnMut(Tap)) {
    let channels = geometry.channels;
    let mut taps = Vec::new();
    for (position, patch) in geometry.patches().enumerate() {
        for run in patch.rows() {
            let pixels = (0..run.len).step_by(channels);
            taps.extend(pixels.map(|at| [run.input + at, run.kernel + at, position * channels]));
        }
    }
    let pixel = |start: usize| start..start + channels;
    for image in 0..count {
        let inputs = image * geometry.inputs();
        let outputs = image * geometry.positions() * channels;
        for &[input, kernel, output] in &taps {
            visit(Tap {
                input: pixel(inputs + input),
                kernel: pixel(kernel),
                output: pixel(outputs + output),
            });
        }
    }
}
