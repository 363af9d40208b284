//! What each feature measures, so that the host can name it.

use alloc::vec::Vec;

/// What one feature measures.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Meaning {
    /// The channel, or the first of a pair.
    pub channel: usize,
    /// What is measured of it.
    pub quantity: Quantity,
}

impl Meaning {
    /// All the `quantities` of the first channel, then those of the second, and so on.
    pub(super) fn of_each_channel(channels: usize, quantities: &[Quantity]) -> Vec<Self> {
        let of_channel = |channel| {
            quantities
                .iter()
                .map(move |&quantity| Self { channel, quantity })
        };
        (0..channels).flat_map(of_channel).collect()
    }
}

/// A quantity of one channel. A band's edges are in cycles per sample.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quantity {
    /// A sample itself.
    Value,
    /// The sum of the samples.
    Mean,
    /// The least sample.
    Minimum,
    /// The greatest sample.
    Maximum,
    /// The logarithm of the variance.
    Variance,
    /// The logarithm of the mean step from one sample to the next.
    Step,
    /// The logarithm of the power in a band.
    Band([f64; 2]),
    /// The correlation with another channel.
    Correlation(usize),
    /// The logarithm of the kurtosis.
    Kurtosis,
    /// The logarithm of the crest factor.
    Crest,
    /// The logarithm of the envelope's relative power in a band.
    EnvelopeBand([f64; 2]),
}
