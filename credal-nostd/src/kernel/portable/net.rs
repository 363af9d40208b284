//! The layers' kernels.

use crate::kernel::operands::{LANES, Matrix, OutputRange, Quad, Scales, Strides};
use crate::rows::rows;

/// The product of `matrix` and `input`.
#[inline(never)]
pub fn products(matrix: &Matrix<'_>, input: &[Quad<i8>], sums: &mut [Quad<i32>]) {
    for (tiles, sums) in rows(matrix.tiles(), matrix.width()).zip(sums) {
        let [mut a, mut b, mut c, mut d] = [0; LANES];
        for (tile, x) in tiles.iter().zip(input) {
            // Written out, so that a build for size keeps the sums in registers.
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

/// For each channel, the sum over the pixels of `weights` times `patch`. There are as many channels
/// as `sums`, and both slices are whole pixels.
#[inline(never)]
pub fn depthwise(weights: &[i8], patch: &[i8], sums: &mut [i32]) {
    let (Some(patch), channels) = (patch.get(..weights.len()), sums.len()) else {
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

/// Each sum rescaled, moved by the zero point and clamped to `range`, which fits `i8`.
#[inline(never)]
pub fn requantise(
    sums: &[Quad<i32>],
    scales: &[Scales],
    range: &OutputRange,
    output: &mut [Quad<i8>],
) {
    each_output(sums, scales, range, output.as_flattened_mut(), |y| y as i8);
}

/// The same for logits, whose range may be wider.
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
    let (min, max, mut places) = (min - zero_point, max - zero_point, output.iter_mut());
    for (sums, scales) in sums.iter().zip(scales) {
        for (scale, &sum) in scales.lanes().zip(sums) {
            let Some(place) = places.next() else { return };
            *place = narrow(scale.apply(sum).max(min).min(max) + zero_point);
        }
    }
}

/// Copies the rows of `from` to those of `to`, from the last.
#[inline(always)]
pub fn copy_rows(from: &[i8], to: &mut [i8], Strides { len, steps }: Strides) {
    let mut copy = || -> Option<()> {
        let (mut source, mut target) = Strides { len, steps }.last_rows(from, to)?;
        loop {
            (to.get_mut(target..)?.get_mut(..len)?).copy_from_slice(from.get(source..)?.get(..len)?);
            source = source.checked_sub(steps[0].get())?;
            target = target.checked_sub(steps[1].get())?;
        }
    };
    copy();
}

#[inline(always)]
pub fn fill(values: &mut [i8], value: i8) {
    values.fill(value);
}

/// The greatest value in each column of `rows`, which are as long as `output`.
#[inline(never)]
pub fn greatest(rows: &[i8], output: &mut [i8]) {
    let width = output.len();
    for ((mut at, place), &(mut most)) in (width..).zip(output).zip(rows) {
        while let Some(&value) = rows.get(at) {
            (most, at) = (most.max(value), at + width);
        }
        *place = most;
    }
}

/// Adds each of `values` to the sum beside it.
#[inline(always)]
pub fn accumulate(values: &[i8], sums: &mut [i32]) {
    for (sum, &value) in sums.iter_mut().zip(values) {
        *sum += i32::from(value);
    }
}
