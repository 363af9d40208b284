//! Variances and correlations. None is divided by the length: each feature's own scale absorbs that.

use crate::fixed::{exp2_neg, log2};
use crate::kernel;

/// A channel with its first two moments.
#[derive(Clone, Copy)]
pub struct Moments<'a> {
    pub samples: &'a [i16],
    pub sum: i32,
    /// log₂ (length² × (variance + ¼)) in Q20. The quarter keeps a flat channel in range.
    pub log_variance: u32,
}

impl<'a> Moments<'a> {
    #[inline]
    pub fn new(samples: &'a [i16], sum: i32) -> Self {
        let mut moments = Self {
            samples,
            sum,
            log_variance: 0,
        };
        let floor = (samples.len().pow(2) / 4) as u64;
        moments.log_variance = log2(moments.covariance(&moments).unsigned_abs() + floor);
        moments
    }

    /// Pearson's correlation in Q29.
    #[inline]
    pub fn correlation(&self, other: &Self) -> i32 {
        let covariance = self.covariance(other);
        let log_deviations = (self.log_variance + other.log_variance) / 2;
        quotient(covariance, log_deviations)
    }

    /// length² × covariance.
    fn covariance(&self, other: &Self) -> i64 {
        let products = kernel::dot(self.samples, other.samples);
        self.samples.len() as i64 * products - i64::from(self.sum) * i64::from(other.sum)
    }
}

/// `numerator` / 2^`log_denominator` in Q29, clamped to ±1. The logarithm is in Q20, and saves its
/// callers a root and a division.
#[inline(never)]
pub fn quotient(numerator: i64, log_denominator: u32) -> i32 {
    let size = exp2_neg(log_denominator.saturating_sub(log2(numerator.unsigned_abs())));
    (size / 2) as i32 * numerator.signum() as i32
}
