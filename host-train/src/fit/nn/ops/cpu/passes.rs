//! A convolution's two passes, as matrix products over blocks of patches.

use super::product::{Filters, ROW_GROUP};
use super::sparse::Sparse;
use credal_nostd::tooling::{ConvGeometry, Patch};
use pulp::Simd;
use std::borrow::Cow;

/// The number of patches that are unfolded at a time, so that they stay in the cache.
const BLOCK: usize = 16 * ROW_GROUP;
/// A run this short is copied at this length, which takes no call.
const SHORT_RUN: usize = 8;

/// The position of each patch in an image.
pub struct Patches {
    pub geometry: ConvGeometry,
    patches: Vec<Patch>,
}

impl Patches {
    pub fn new(geometry: &ConvGeometry) -> Self {
        Self {
            geometry: *geometry,
            patches: geometry.patches().collect(),
        }
    }

    /// The number of images to take at a time, so that their patches about fill a block.
    pub fn group(&self) -> usize {
        (BLOCK / self.patches.len()).max(1)
    }

    /// The block of patches from number `first` of the batch on, each with its image's offset.
    #[inline(always)]
    fn block(&self, first: usize, rows: usize) -> impl Iterator<Item = (usize, &Patch)> {
        let images = first / self.patches.len()..;
        let skipped = first % self.patches.len();
        let of_image = move |image| {
            (self.patches.iter()).map(move |patch| (image * self.geometry.inputs(), patch))
        };
        images.flat_map(of_image).skip(skipped).take(rows)
    }

    /// Copies a block's patches into rows that are `stride` apart. The values between the rows are
    /// unspecified.
    #[inline(always)]
    fn unfold(&self, input: &[f32], first: usize, rows: usize, stride: usize, block: &mut [f32]) {
        let len = self.geometry.patch_len();
        for (row, (offset, patch)) in self.block(first, rows).enumerate() {
            let image = &input[offset..];
            let row = &mut block[row * stride..];
            let is_whole = patch.covered() == len;
            if !is_whole {
                row[..len].fill(0.0);
            }
            for run in patch.rows() {
                let from = &image[run.input..];
                let to = &mut row[run.kernel..];
                match (from.first_chunk::<SHORT_RUN>(), to.first_chunk_mut()) {
                    // The next run overwrites the excess.
                    (Some(from), Some(to)) if is_whole && run.len <= SHORT_RUN => *to = *from,
                    _ => to[..run.len].copy_from_slice(&from[..run.len]),
                }
            }
        }
    }

    /// The adjoint of [`unfold`](Self::unfold).
    #[inline(always)]
    fn fold(&self, block: &[f32], first: usize, rows: usize, stride: usize, input: &mut [f32]) {
        for (row, (offset, patch)) in block.chunks(stride).zip(self.block(first, rows)) {
            for run in patch.rows() {
                let sums = &mut input[offset + run.input..][..run.len];
                for (sum, part) in sums.iter_mut().zip(&row[run.kernel..]) {
                    *sum += part;
                }
            }
        }
    }
}

/// The forward pass, with its scratch memory.
pub struct Forward<'a, S> {
    simd: S,
    patches: &'a Patches,
    filters: Filters,
    count: usize,
    block: Vec<f32>,
    sums: Vec<f32>,
}

impl<'a, S: Simd> Forward<'a, S> {
    pub fn new(simd: S, patches: &'a Patches, weight: &[f32], bias: &[f32]) -> Self {
        Self {
            simd,
            patches,
            filters: Filters::pack::<S>(weight, bias),
            count: bias.len(),
            block: vec![0.0; BLOCK * patches.geometry.patch_len()],
            sums: vec![0.0; BLOCK * bias.len().next_multiple_of(S::F32_LANES)],
        }
    }

    /// Appends the sums for `images` to `output`, raised to at least `floor`.
    #[inline(always)]
    pub fn run(&mut self, images: &[f32], floor: f32, output: &mut Vec<f32>) {
        let geometry = self.patches.geometry;
        let total = images.len() / geometry.inputs() * geometry.positions();
        let stride = geometry.patch_len();
        let sums_stride = self.sums.len() / BLOCK;
        for first in (0..total).step_by(BLOCK) {
            let rows = BLOCK.min(total - first);
            self.patches
                .unfold(images, first, rows, stride, &mut self.block);
            let sums = &mut self.sums[..rows.next_multiple_of(ROW_GROUP) * sums_stride];
            self.filters
                .apply(self.simd, &self.block, stride, floor, sums);
            for row in sums.chunks_exact(sums_stride).take(rows) {
                output.extend_from_slice(&row[..self.count]);
            }
        }
    }
}

/// The backward pass, with its scratch memory and the gradients so far.
pub struct Backward<'a, S> {
    simd: S,
    patches: &'a Patches,
    /// The length of a filter, padded to whole vectors.
    stride: usize,
    weight: Cow<'a, [f32]>,
    weight_gradient: Vec<f32>,
    bias_gradient: Vec<f32>,
    block: Vec<f32>,
    sparse: Sparse,
}

impl<'a, S: Simd> Backward<'a, S> {
    pub fn new(simd: S, patches: &'a Patches, weight: &'a [f32]) -> Self {
        let len = patches.geometry.patch_len();
        let count = weight.len() / len;
        let stride = len.next_multiple_of(S::F32_LANES);
        Self {
            simd,
            patches,
            stride,
            weight: restrided(weight.into(), len, stride),
            weight_gradient: vec![0.0; count * stride],
            bias_gradient: vec![0.0; count],
            block: vec![0.0; BLOCK * stride],
            sparse: Sparse::default(),
        }
    }

    /// Accumulates the gradients of the weights and biases from the gradient of the sums for
    /// `images`, and adds the images' gradient to `images_gradient`.
    #[inline(always)]
    pub fn run(
        &mut self,
        images: &[f32],
        sums_gradient: &[f32],
        mut images_gradient: Option<&mut [f32]>,
    ) {
        let simd = self.simd;
        let stride = self.stride;
        let count = self.bias_gradient.len();
        for (index, sums_gradient) in sums_gradient.chunks(BLOCK * count).enumerate() {
            let first = index * BLOCK;
            let rows = sums_gradient.len() / count;
            self.patches
                .unfold(images, first, rows, stride, &mut self.block);
            self.sparse.set_transposed(sums_gradient, count);
            self.sparse.add_row_sums(&mut self.bias_gradient);
            self.sparse
                .add_product(simd, &self.block, stride, &mut self.weight_gradient);
            if let Some(images_gradient) = &mut images_gradient {
                self.block[..rows * stride].fill(0.0);
                self.sparse.set(sums_gradient, count);
                self.sparse
                    .add_product(simd, &self.weight, stride, &mut self.block);
                self.patches
                    .fold(&self.block, first, rows, stride, images_gradient);
            }
        }
    }

    /// The gradients of the weights and of the biases.
    pub fn finish(self) -> [Vec<f32>; 2] {
        let len = self.patches.geometry.patch_len();
        [
            restrided(self.weight_gradient.into(), self.stride, len).into_owned(),
            self.bias_gradient,
        ]
    }
}

/// Copies `matrix` with its rows of `from` values cut or padded to `to`.
fn restrided(matrix: Cow<'_, [f32]>, from: usize, to: usize) -> Cow<'_, [f32]> {
    if from == to {
        return matrix;
    }
    let mut other = vec![0.0; matrix.len() / from * to];
    let len = from.min(to);
    for (new, old) in other.chunks_exact_mut(to).zip(matrix.chunks_exact(from)) {
        new[..len].copy_from_slice(&old[..len]);
    }
    other.into()
}
