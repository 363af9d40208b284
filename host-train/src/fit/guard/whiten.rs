//! The layer under which each class is a round cloud, so that plain distance means something.

use crate::dataset::Signal;
use crate::fit::quant_params::QuantParams;
use crate::fit::quantize;
use crate::fit::train::Examples;
use credal_nostd::tooling::{GuardInput, OwnedDense};
use nalgebra::{DMatrix, DVector};
use std::collections::BTreeMap;

/// The ridge is added to every variance, as a share of a standardised feature's. Without it, directions that
/// hardly vary in a few training groups dominate the distance.
const RIDGE: f64 = 0.2;
/// A machine repeats itself far more closely than a wearer does, so that a change in even a steady
/// direction means something.
const VIBRATION_RIDGE: f64 = 0.005;
/// The whitened values have room for the training data and this many deviations more.
const MARGIN: f64 = 3.0;
/// A model of normal running has more room, so that a fault in a single band still raises the mean
/// over all features.
const NORMAL_MARGIN: f64 = 24.0;
/// Its ridge is large, since it may learn from a few seconds.
const NORMAL_RIDGE: f64 = 0.5;

/// How far the values that a guard takes are spread.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spread {
    /// The values are standardised over all classes.
    Standardised,
    /// The values are standardised features of vibration.
    OfVibration,
    /// The values are a direction's, so that the ridge must follow their mean variance.
    OfDirection,
    /// The values are the features of a model of normal running, which leave room for faults.
    OfNormalRunning,
}

impl Spread {
    /// The spread of what the guard of a model with members takes of a `signal`.
    pub fn of(input: GuardInput, signal: Signal) -> Self {
        match input {
            GuardInput::Features if signal == Signal::Vibration => Self::OfVibration,
            GuardInput::Direction(_) => Self::OfDirection,
            GuardInput::Features | GuardInput::Hidden => Self::Standardised,
        }
    }
}

/// The int8 layer, and the whitened value of one step of its output.
pub fn fit(examples: &Examples, spread: Spread) -> (OwnedDense, f64) {
    let width = examples.features[0].len();
    let count = examples.features.len();
    let (input, margin) = match spread {
        Spread::OfNormalRunning => (QuantParams::NORMAL_RUNNING, NORMAL_MARGIN),
        Spread::Standardised | Spread::OfVibration | Spread::OfDirection => {
            (QuantParams::STANDARDISED, MARGIN)
        }
    };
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
    let ridge = match spread {
        Spread::Standardised => RIDGE,
        Spread::OfVibration => VIBRATION_RIDGE,
        Spread::OfDirection => RIDGE * (covariance.trace() / width as f64).max(input.scale.powi(2)),
        Spread::OfNormalRunning => NORMAL_RIDGE,
    };
    let whitening = (covariance + &identity * ridge)
        .cholesky()
        .and_then(|factor| factor.l().solve_lower_triangular(&identity))
        .expect("the ridge makes the covariance positive definite");

    let output = QuantParams::symmetric((&whitening * points).amax() + margin, 127);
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
