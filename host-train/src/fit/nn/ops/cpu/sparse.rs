//! The backward pass's matrix products. Behind a ReLU and a max pool nine gradients in ten are 0,
//! and skipping those is worth more than the best dense kernel.

use pulp::Simd;

/// The entries of a matrix that are not 0, row by row.
#[derive(Default)]
pub struct Sparse {
    /// Each entry's column and value. Entries past the last row's end are unspecified.
    entries: Vec<(u32, f32)>,
    ends: Vec<usize>,
}

impl Sparse {
    /// Replaces the entries with those of `matrix`, whose rows have `width` values.
    #[inline(always)]
    pub fn set(&mut self, matrix: &[f32], width: usize) {
        self.fill(matrix.len(), matrix.chunks_exact(width).map(<[f32]>::iter));
    }

    /// Replaces the entries with those of the transpose of `matrix`.
    #[inline(always)]
    pub fn set_transposed(&mut self, matrix: &[f32], width: usize) {
        let column = |column| matrix.chunks_exact(width).map(move |row| &row[column]);
        self.fill(matrix.len(), (0..width).map(column));
    }

    #[inline(always)]
    fn fill<'a>(&mut self, len: usize, rows: impl Iterator<Item = impl Iterator<Item = &'a f32>>) {
        self.entries.resize(len.max(self.entries.len()), (0, 0.0));
        self.ends.clear();
        let entries = self.entries.as_mut_slice();
        let mut end = 0;
        for row in rows {
            for (column, &value) in row.enumerate() {
                // Every value is written and zeros are then overwritten, since no processor could
                // predict a branch here.
                entries[end] = (column as u32, value);
                end += usize::from(value != 0.0);
            }
            self.ends.push(end);
        }
    }

    /// Adds each row's entries to its place in `sums`.
    #[inline(always)]
    pub fn add_row_sums(&self, sums: &mut [f32]) {
        let mut start = 0;
        for (&end, sum) in self.ends.iter().zip(sums) {
            *sum = self.entries[start..end]
                .iter()
                .fold(*sum, |sum, (_, value)| sum + value);
            start = end;
        }
    }

    /// Adds this matrix times `dense` to `output`. The rows of both have `width` values, which is a
    /// whole number of vectors.
    #[inline(always)]
    pub fn add_product<S: Simd>(&self, simd: S, dense: &[f32], width: usize, output: &mut [f32]) {
        let (dense, _) = S::as_simd_f32s(dense);
        let (output, _) = S::as_mut_simd_f32s(output);
        let width = width / S::F32_LANES;
        let mut first = 0;
        // Take one band of `dense` at a time, so that it stays in the cache.
        while first < width {
            let dense = &dense[first..];
            let output = &mut output[first..];
            first += match width - first {
                8.. => self.add_band::<S, 8>(simd, dense, width, output),
                4.. => self.add_band::<S, 4>(simd, dense, width, output),
                3 => self.add_band::<S, 3>(simd, dense, width, output),
                2 => self.add_band::<S, 2>(simd, dense, width, output),
                _ => self.add_band::<S, 1>(simd, dense, width, output),
            };
        }
    }

    #[inline(always)]
    fn add_band<S: Simd, const VECTORS: usize>(
        &self,
        simd: S,
        dense: &[S::f32s],
        width: usize,
        output: &mut [S::f32s],
    ) -> usize {
        let mut start = 0;
        for (&end, output) in self.ends.iter().zip(output.chunks_mut(width)) {
            let output = &mut output.as_chunks_mut::<VECTORS>().0[0];
            let mut sums = *output;
            for &(row, value) in &self.entries[start..end] {
                let value = simd.splat_f32s(value);
                let first = row as usize * width;
                for (sum, &x) in sums.iter_mut().zip(&dense[first..first + VECTORS]) {
                    *sum = simd.mul_add_e_f32s(value, x, *sum);
                }
            }
            *output = sums;
            start = end;
        }
        VECTORS
    }
}
