//! The layer under which each class is a round cloud, so that plain distance means something.

use crate::fit::quant_params::QuantParams;
use crate::fit::quantize;
use crate::fit::train::Examples;
use credal_nostd::tooling::OwnedDense;
use nalgebra::{DMatrix, DVector};
use std::collections::BTreeMap;

/// The ridge is added to every variance, as a share of a standardised feature's. Without it, directions that
/// hardly vary in a few training groups dominate the distance.
const RIDGE: f64 = 0.2;
/// The whitened values have room for the training data and this many deviations more.
const MARGIN: f64 = 3.0;

/// The int8 layer, and the whitened value of one step of its output.
///
/// The ridge of a direction, whose values are not standardised, follows their mean variance.
pub fn fit(examples: &Examples, is_direction: bool) -> (OwnedDense, f64) {
    let width = examples.features[0].len();
    let count = examples.features.len();
    let input = QuantParams::STANDARDISED;
    // Each column holds one example.
    let mut points = DMatrix::from_fn(width, count, |row, column| {
        f64::from(examples.features[column][row]) * input.scale
    });
    let centre = points.column_mean();
    points
        .column_iter_mut()
        .for_each(|mut point| point -= &centre);

    let mut sums = BTreeMap::<usize, (DVector<f64>, f64)>::new();
    for (point, &class) in points.column_iter().zip(&examples.classes) {
        let (sum, count) = sums.entry(class).or_insert((DVector::zeros(width), 0.0));
        *sum += point;
        *count += 1.0;
    }
    let mut residuals = points.clone();
    for (mut residual, class) in residuals.column_iter_mut().zip(&examples.classes) {
        residual -= &sums[class].0 / sums[class].1;
    }

    let identity = DMatrix::identity(width, width);
    let covariance = &residuals * residuals.transpose() / count as f64;
    let variance = match is_direction {
        true => (covariance.trace() / width as f64).max(input.scale.powi(2)),
        false => 1.0,
    };
    let whitening = (covariance + &identity * (RIDGE * variance))
        .cholesky()
        .and_then(|factor| factor.l().solve_lower_triangular(&identity))
        .expect("the ridge makes the covariance positive definite");

    let output = QuantParams::symmetric((&whitening * points).amax() + MARGIN, 127);
    let rows: Vec<Vec<f64>> = whitening
        .row_iter()
        .map(|r| r.iter().copied().collect())
        .collect();
    let biases = -(whitening * centre);
    (
        quantize::dense(&rows, biases.as_slice(), input, output, 127),
        output.scale,
    )
}
