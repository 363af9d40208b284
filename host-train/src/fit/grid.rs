//! What quantised integers stand for.

use credal_nostd::tooling::OutputRange;
use serde::{Deserialize, Serialize};

/// Integers from `min` to `max` that stand for (integer − `zero_point`) × `step`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grid {
    /// The value of one step.
    pub step: f64,
    /// The integer that stands for 0.
    pub zero_point: i16,
    /// The least integer.
    pub min: i16,
    /// The greatest.
    pub max: i16,
}

impl Grid {
    /// Features in standard deviations, which are clipped at four.
    pub const STANDARDISED: Self = Self::symmetric(4.0, 127);

    /// The integers up to ±`max`, which stand for ±`reach`.
    pub const fn symmetric(reach: f64, max: i16) -> Self {
        Self {
            step: reach / max as f64,
            zero_point: 0,
            min: -max,
            max,
        }
    }

    /// All of `i8`, for 0 to `reach`; clamping to it is the ReLU.
    pub const fn rectified(reach: f64) -> Self {
        Self {
            step: reach / 255.0,
            zero_point: -128,
            min: -128,
            max: 127,
        }
    }

    /// What `integer` stands for.
    pub fn value(&self, integer: i8) -> f64 {
        (f64::from(integer) - f64::from(self.zero_point)) * self.step
    }

    /// As a layer's record has it.
    pub fn range(&self) -> OutputRange {
        OutputRange {
            zero_point: self.zero_point.into(),
            min: self.min.into(),
            max: self.max.into(),
        }
    }
}
