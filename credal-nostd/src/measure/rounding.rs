//! Which rounded probabilities count as a distribution, and how their sum is brought to 1.

use crate::Error;

/// How far from 1 any sum of probabilities may be: enough for half floats or three decimals.
const SUM_TOLERANCE: f32 = 0.005;
/// The number of steps from 0 to 1 in the output of an int8 or uint8 softmax.
const STEPS: u16 = 256;
/// How far from a multiple of 1/256 a value printed with three decimals can lie, in steps.
const STEP_TOLERANCE: f32 = 0.13;

/// The correction that makes rounded probabilities sum to 1.
#[derive(Clone, Copy)]
pub enum Correction {
    /// Divide each probability by this sum.
    Divide(f32),
    /// Add this share to each probability.
    Add(f32),
}

impl Correction {
    #[inline]
    pub fn apply(self, probability: f32) -> f32 {
        match self {
            Self::Divide(sum) => probability / sum,
            Self::Add(share) => probability + share,
        }
    }
}

/// The sum of `values`, taken in blocks so that a thousand classes lose no more than a few would.
#[inline]
pub fn sum(values: &[f32]) -> f32 {
    values
        .chunks(32)
        .map(|block| block.iter().sum::<f32>())
        .sum()
}

/// Checks that `probabilities` are a distribution apart from rounding, and returns their correction.
#[inline]
pub fn check(probabilities: &[f32]) -> Result<Correction, Error> {
    let sum = sum(probabilities);
    if !sum.is_finite() {
        Err(Error::NotFinite)
    } else if probabilities.iter().any(|&p| p < 0.0) {
        Err(Error::Negative)
    } else if (sum - 1.0).abs() <= 4.0 * f32::EPSILON {
        // Dividing by a mere rounding error would break ties between two members' values.
        Ok(Correction::Divide(1.0))
    } else if (sum - 1.0).abs() <= SUM_TOLERANCE {
        Ok(Correction::Divide(sum))
    } else if !is_int8_softmax(probabilities) {
        Err(Error::NotNormalised)
    } else if sum > 1.0 {
        Ok(Correction::Divide(sum))
    } else {
        // Many classes that round to 0 can hide most of the probability. Dividing by the sum would
        // give all of it to the top classes, and make an unsure member look sure.
        Ok(Correction::Add((1.0 - sum) / probabilities.len() as f32))
    }
}

/// Whether rounding some distribution to steps of 1/256 can give these non-negative values.
///
/// Each class can lose half a step, and each that is not 0 can have gained as much. One more step
/// allows for the cap at 255/256 and for the kernel's approximate exponential.
#[cold]
fn is_int8_softmax(probabilities: &[f32]) -> bool {
    let whole = usize::from(STEPS);
    let mut total = 0_usize;
    let mut positive = 0;
    for &probability in probabilities {
        let steps = probability * f32::from(STEPS);
        let nearest = ((steps + 0.5) as u16).min(STEPS);
        let slack = if nearest == 0 { 0.0 } else { STEP_TOLERANCE };
        if (steps - f32::from(nearest)).abs() > slack {
            return false;
        }
        total = total.saturating_add(nearest.into());
        positive += usize::from(nearest > 0);
    }
    let rounded = if total > whole {
        positive
    } else {
        probabilities.len()
    };
    total.abs_diff(whole) <= rounded / 2 + 1
}
