//! The features of order and direction against their definitions.

use super::{common, features, two_channels};
use credal_nostd::tooling::FeatureSpec;
use proptest::prelude::*;

const Q29: f64 = (1 << 29) as f64;

/// The centred sums of the newest whole blocks, oldest first.
fn blocks(samples: &[i16]) -> Vec<f64> {
    let sum = |block: &[i16]| block.iter().copied().map(f64::from).sum::<f64>();
    let sums = Vec::from_iter(
        samples
            .rchunks_exact(samples.len().div_ceil(32))
            .rev()
            .map(sum),
    );
    let mean = sums.iter().sum::<f64>() / sums.len() as f64;
    sums.iter().map(|sum| sum - mean).collect()
}

fn moment(values: &[f64], order: i32) -> f64 {
    values.iter().map(|value| value.powi(order)).sum()
}

fn skewness(values: &[f64]) -> f64 {
    moment(values, 3) / moment(values, 2).powf(1.5)
}

proptest! {
    #![proptest_config(common::seeded(128))]

    #[test]
    fn they_match_their_definitions(samples in two_channels()) {
        let length = samples.len() / 2;
        let found = features(&FeatureSpec::motion(length, true), &samples, length);
        let [a, b] = [&samples[..length], &samples[length..]].map(blocks);
        let steps = |x: &[f64]| Vec::from_iter(x.windows(2).map(|pair| pair[1] - pair[0]));
        let area: f64 = (0..a.len()).map(|t| (a[..t].iter().sum::<f64>() + a[t] / 2.0) * b[t]).sum();
        let lead = area / (moment(&a, 2) * moment(&b, 2)).sqrt() / 16.0;
        let expected = [skewness(&a), skewness(&steps(&a)), skewness(&b), skewness(&steps(&b)), lead];
        for (found, expected) in found.iter().zip(expected) {
            prop_assert!((found / Q29 - expected).abs() < 0.02, "{} for {expected}", found / Q29);
        }
    }
}

#[test]
fn a_circle_and_its_reverse_have_opposite_leads() {
    let lead = |turn: f64| {
        let waves = [f64::cos, f64::sin].into_iter();
        let samples =
            waves.flat_map(|wave| (0..64).map(move |t| (900.0 * wave(turn * f64::from(t))) as i16));
        features(&FeatureSpec::motion(64, true), &Vec::from_iter(samples), 64)[4] / Q29
    };
    // One turn in 32 blocks gives an area of 32 / 2π.
    let turn = std::f64::consts::TAU / 64.0;
    assert!((16.0 * lead(turn) - 5.09).abs() < 0.1 && (16.0 * lead(-turn) + 5.09).abs() < 0.1);
}
