//! The forward pass's matrix product, with the bias and the activation, in SIMD registers.
//!
//! All functions of this file are inlined into `pulp`'s dispatch, which is what enables the SIMD
//! instructions.

use pulp::Simd;

/// The number of rows in a product is a multiple of this.
pub const ROW_GROUP: usize = 6;

/// The filters and their biases, transposed into panels of up to three vectors' width.
pub struct Filters {
    /// Each panel's width in vectors, and its rows: the biases, then each weight.
    panels: Vec<(usize, Vec<f32>)>,
    count: usize,
    len: usize,
}

impl Filters {
    pub fn pack<S: Simd>(weights: &[f32], biases: &[f32]) -> Self {
        let count = biases.len();
        let len = weights.len() / biases.len();
        let mut panels = Vec::new();
        let mut first = 0;
        while first < count {
            // A panel of one vector has too few sums to hide the latency.
            let vectors = match (count - first).div_ceil(S::F32_LANES) {
                4 => 2,
                left => left.min(3),
            };
            let width = vectors * S::F32_LANES;
            let mut panel = vec![0.0; (1 + len) * width];
            let (bias_row, weight_rows) = panel.split_at_mut(width);
            let filters = weights.chunks_exact(len).zip(biases).skip(first);
            for (lane, (filter, &bias)) in filters.take(width).enumerate() {
                bias_row[lane] = bias;
                for (row, &weight) in weight_rows.chunks_exact_mut(width).zip(filter) {
                    row[lane] = weight;
                }
            }
            panels.push((vectors, panel));
            first += width;
        }
        Self { panels, count, len }
    }

    /// Fills each row of `sums`, which is padded to whole vectors, from that row of `patches`,
    /// whose rows are `stride` apart. No sum is below `floor`.
    #[inline(always)]
    pub fn apply<S: Simd>(
        &self,
        simd: S,
        patches: &[f32],
        stride: usize,
        floor: f32,
        sums: &mut [f32],
    ) {
        let (sums, _) = S::as_mut_simd_f32s(sums);
        let mut pass = Pass {
            simd,
            patches,
            stride,
            len: self.len,
            floor,
            width: self.count.div_ceil(S::F32_LANES),
            first: 0,
        };
        for (vectors, panel) in &self.panels {
            let (panel, _) = S::as_simd_f32s(panel);
            // The sums and their operands must fit the sixteen registers of AVX2, with one to spare.
            match vectors {
                3 => pass.run::<3, 3>(panel, sums),
                2 => pass.run::<6, 2>(panel, sums),
                _ => pass.run::<6, 1>(panel, sums),
            }
            pass.first += vectors;
        }
    }
}

/// One panel's pass over all the patches.
struct Pass<'a, S> {
    simd: S,
    patches: &'a [f32],
    stride: usize,
    len: usize,
    floor: f32,
    /// The vectors in a row of sums.
    width: usize,
    /// The index of the panel's first vector in a row of sums.
    first: usize,
}

impl<S: Simd> Pass<'_, S> {
    #[inline(always)]
    fn run<const ROWS: usize, const VECTORS: usize>(
        &self,
        panel: &[S::f32s],
        output: &mut [S::f32s],
    ) {
        let simd = self.simd;
        let (panel, _) = panel.as_chunks::<VECTORS>();
        let biases = panel[0];
        let weights = &panel[1..][..self.len];
        let groups = self.patches.chunks(ROWS * self.stride);
        for (patches, output) in groups.zip(output.chunks_exact_mut(ROWS * self.width)) {
            let mut rows = [&patches[..weights.len()]; ROWS];
            for (index, row) in rows.iter_mut().enumerate() {
                *row = &patches[index * self.stride..][..weights.len()];
            }
            let mut sums = [biases; ROWS];
            for tap in 0..weights.len() {
                for row in 0..ROWS {
                    let x = simd.splat_f32s(rows[row][tap]);
                    for (sum, &weight) in sums[row].iter_mut().zip(&weights[tap]) {
                        *sum = simd.mul_add_e_f32s(x, weight, *sum);
                    }
                }
            }
            let floor = simd.splat_f32s(self.floor);
            for (index, sums) in sums.into_iter().enumerate() {
                let places = &mut output[index * self.width + self.first..][..VECTORS];
                for (place, sum) in places.iter_mut().zip(sums) {
                    *place = simd.max_f32s(floor, sum);
                }
            }
        }
    }
}
