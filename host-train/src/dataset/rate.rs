//! Sample rates, and when two count as the same.

use super::TimeUnit;

/// Rates that differ by a larger factor are different rates.
const RATE_TOLERANCE: f64 = 1.15;
/// Rates of this many hertz or more come from crystals, and 44.1 kHz must not pass for 48.
const SOUND_HERTZ: f64 = 4000.0;
const SOUND_TOLERANCE: f64 = 1.02;

/// The rate at which a stream was sampled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rate {
    /// The number of samples in a second.
    pub hertz: f32,
    /// Whether the time column's unit was guessed, so that the rate may be off by factors of 1000.
    pub guessed: bool,
}

impl Rate {
    /// A rate that rests on no guess.
    pub fn exact(hertz: f32) -> Self {
        Self {
            hertz,
            guessed: false,
        }
    }

    /// The likeliest rate of a time column that rises by `step` in an unknown unit.
    pub fn of_step(step: f32) -> Self {
        let step = f64::from(step);
        Self {
            hertz: four_digits((step * TimeUnit::likeliest(step).seconds()).recip()),
            guessed: true,
        }
    }

    /// Whether two rates agree, or could agree if a guessed unit of time is wrong.
    pub(crate) fn agrees_with(self, other: Self) -> bool {
        let [a, b] = [self.hertz, other.hertz].map(f64::from);
        let unit_factor = 1000_f64.powf((a / b).log(1000.0).round());
        is_same_hertz(a, b)
            || ((self.guessed || other.guessed) && is_same_hertz(a / unit_factor, b))
    }
}

/// Whether two frequencies differ by no more than the clocks of two loggers may.
pub(crate) fn is_same_hertz(a: f64, b: f64) -> bool {
    let tolerance = if a.min(b) >= SOUND_HERTZ {
        SOUND_TOLERANCE
    } else {
        RATE_TOLERANCE
    };
    a.max(b) <= tolerance * a.min(b)
}

/// Rounds a measured rate or step to four significant digits.
pub(crate) fn four_digits(value: f64) -> f32 {
    let scale = 10_f64.powf(3.0 - value.log10().floor());
    ((value * scale).round() / scale) as f32
}
