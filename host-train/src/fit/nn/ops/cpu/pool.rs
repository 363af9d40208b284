//! Max pooling for the CPU.

use super::storage::{floats, gradient_of, with_floats};
use crate::fit::nn::TensorShape;
use candle_core::{CpuStorage, CustomOp1, Layout, Result, Tensor};
use credal_nostd::tooling::{ConvGeometry, PatchRow};
use std::sync::OnceLock;

/// The number of channels that are compared at once, in registers.
const LANES: usize = 8;

/// The offsets of the input's pixels under each position of the kernel.
pub struct Pool {
    geometry: ConvGeometry,
    pixels: Vec<Vec<usize>>,
}

impl Pool {
    pub fn new(geometry: &ConvGeometry) -> Self {
        let pixels = geometry.patches().map(|patch| {
            let starts =
                |run: PatchRow| (run.input..run.input + run.len).step_by(geometry.channels);
            patch.rows().flat_map(starts).collect()
        });
        Self {
            geometry: *geometry,
            pixels: pixels.collect(),
        }
    }

    /// Appends the greatest values of `images` to `output`, and their indices there to `argmax`.
    #[inline(always)]
    pub fn run(&self, images: &[f32], output: &mut Vec<f32>, argmax: &mut Vec<u32>) {
        let channels = self.geometry.channels;
        let mut done = output.len();
        output.resize(
            done + images.len() / self.geometry.inputs() * self.pixels.len() * channels,
            0.0,
        );
        argmax.resize(output.len(), 0);
        for image in (0..images.len()).step_by(self.geometry.inputs()) {
            for pixels in &self.pixels {
                let output = &mut output[done..];
                let argmax = &mut argmax[done..];
                if channels < LANES {
                    for channel in 0..channels {
                        greatest::<1>(images, image, pixels, channel, output, argmax);
                    }
                } else {
                    for channel in (0..channels).step_by(LANES) {
                        // The last lanes overlap those before them.
                        let channel = channel.min(channels - LANES);
                        greatest::<LANES>(images, image, pixels, channel, output, argmax);
                    }
                }
                done += channels;
            }
        }
    }
}

/// Pools `N` channels of one pixel of the output, from `channel` on.
#[inline(always)]
fn greatest<const N: usize>(
    images: &[f32],
    image: usize,
    pixels: &[usize],
    channel: usize,
    output: &mut [f32],
    argmax: &mut [u32],
) {
    let mut most = [f32::MIN; N];
    let mut starts = [0; N];
    for pixel in pixels {
        let start = image + pixel + channel;
        let values = &images[start..start + N];
        for lane in 0..N {
            let wins = values[lane] > most[lane];
            starts[lane] = if wins { start as u32 } else { starts[lane] };
            most[lane] = if wins { values[lane] } else { most[lane] };
        }
    }
    let output = &mut output[channel..channel + N];
    let argmax = &mut argmax[channel..channel + N];
    for lane in 0..N {
        output[lane] = most[lane];
        argmax[lane] = starts[lane].wrapping_add(lane as u32);
    }
}

/// Makes `input_gradient` the gradient of a pool's `len` inputs, given that of its output.
#[inline(always)]
pub fn scatter(output_gradient: &[f32], argmax: &[u32], len: usize, input_gradient: &mut Vec<f32>) {
    input_gradient.clear();
    input_gradient.resize(len, 0.0);
    let input_gradient = input_gradient.as_mut_slice();
    for (&index, gradient) in argmax.iter().zip(output_gradient) {
        input_gradient[index as usize] += gradient;
    }
}

pub fn max_pool(input: &Tensor, geometry: &ConvGeometry) -> Result<Tensor> {
    input.contiguous()?.apply_op1(CpuMaxPool {
        pool: Pool::new(geometry),
        argmax: OnceLock::new(),
    })
}

struct CpuMaxPool {
    pool: Pool,
    argmax: OnceLock<Vec<u32>>,
}

impl CustomOp1 for CpuMaxPool {
    fn name(&self) -> &'static str {
        "max-pool"
    }

    fn cpu_fwd(
        &self,
        input: &CpuStorage,
        layout: &Layout,
    ) -> Result<(CpuStorage, candle_core::Shape)> {
        let geometry = &self.pool.geometry;
        let mut output = Vec::new();
        let mut argmax = Vec::new();
        if u32::try_from(layout.shape().elem_count()).is_err() {
            candle_core::bail!("the batch is too large to pool; lower --batch");
        }
        self.pool
            .run(floats(input, layout)?, &mut output, &mut argmax);
        self.argmax.get_or_init(|| argmax);
        let shape = TensorShape::after(geometry, geometry.channels).batch(layout.dims()[0]);
        Ok((CpuStorage::F32(output), shape.into()))
    }

    fn bwd(&self, input: &Tensor, _: &Tensor, gradient: &Tensor) -> Result<Option<Tensor>> {
        let argmax = self.argmax.get_or_init(Vec::new);
        let mut input_gradient = Vec::new();
        with_floats([&gradient.contiguous()?], |[gradient]| {
            scatter(gradient, argmax, input.elem_count(), &mut input_gradient);
        })?;
        gradient_of(input, input_gradient)
    }
}
