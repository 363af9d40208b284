//! The network layers' portable kernels.

use crate::kernel::operands::{LANES, Matrix, OutputRange, Quad, Scales};
use crate::rows::rows;

/// Writes the product of `matrix` and `input` to `sums`.
#[inline(never)]
pub fn products(matrix: &Matrix<'_>, input: &[Quad<i8>], sums: &mut [Quad<i32>]) {
    for (tiles, sums) in rows(matrix.tiles(), matrix.width()).zip(sums) {
        let [mut a, mut b, mut c, mut d] = [0; LANES];
        for (tile, x) in tiles.iter().zip(input) {
            // The sum is unrolled, so that a build for size keeps the sums in registers.
            let dot = |w: &Quad<i8>| {
                i32::from(w[0]) * i32::from(x[0])
                    + i32::from(w[1]) * i32::from(x[1])
                    + i32::from(w[2]) * i32::from(x[2])
                    + i32::from(w[3]) * i32::from(x[3])
            };
            a += dot(&tile[0]);
            b += dot(&tile[1]);
            c += dot(&tile[2]);
            d += dot(&tile[3]);
        }
        *sums = [a, b, c, d];
    }
}

/// Sums `weights` times `patch` over the pixels, for each channel. There are as many channels as
/// `sums`, and both slices hold whole pixels.
#[inline(never)]
pub fn depthwise(weights: &[i8], patch: &[i8], sums: &mut [i32]) {
    let channels = sums.len();
    let Some(patch) = patch.get(..weights.len()) else {
        return;
    };
    for (mut tap, place) in sums.iter_mut().enumerate() {
        let mut sum = 0;
        while let (Some(&weight), Some(&x)) = (weights.get(tap), patch.get(tap)) {
            sum += i32::from(weight) * i32::from(x);
            tap += channels;
        }
        *place = sum;
    }
}

/// Rescales each sum, adds the zero point and clamps the result to `range`, which fits `i8`.
#[inline(never)]
pub fn requantise(
    sums: &[Quad<i32>],
    scales: &[Scales],
    range: &OutputRange,
    output: &mut [Quad<i8>],
) {
    each_output(sums, scales, range, output.as_flattened_mut(), |y| y as i8);
}

/// Requantises to `i16`, for logits, whose range may be wider than `i8`.
#[inline(never)]
pub fn requantise_wide(
    sums: &[Quad<i32>],
    scales: &[Scales],
    range: &OutputRange,
    output: &mut [i16],
) {
    each_output(sums, scales, range, output, |y| y as i16);
}

#[inline(always)]
fn each_output<T>(
    sums: &[Quad<i32>],
    scales: &[Scales],
    range: &OutputRange,
    output: &mut [T],
    narrow: impl Fn(i32) -> T,
) {
    let [zero_point, min, max] = range.get();
    let min = min - zero_point;
    let max = max - zero_point;
    let mut places = output.iter_mut();
    for (sums, scales) in sums.iter().zip(scales) {
        for (scale, &sum) in scales.lanes().zip(sums) {
            let Some(place) = places.next() else { return };
            *place = narrow(scale.apply(sum).max(min).min(max) + zero_point);
        }
    }
}

/// Adds each of `values` to the element of `sums` with the same index.
#[inline(always)]
pub fn accumulate(values: &[i8], sums: &mut [i32]) {
    for (sum, &value) in sums.iter_mut().zip(values) {
        *sum += i32::from(value);
    }
}
