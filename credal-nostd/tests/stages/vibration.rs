//! Kurtosis, crest factor and the envelope spectrum against their definitions.

use super::{Q20, centred, common, features};
use credal_nostd::tooling::{FeatureSpec, Quantity, WindowShape};
use proptest::prelude::*;

const LENGTH: usize = 1024;

proptest! {
    #![proptest_config(common::seeded(64))]

    #[test]
    fn kurtosis_and_crest_factor_match_their_definitions(
        noise in prop::collection::vec(any::<i16>(), LENGTH),
        quiet in 0..7_u32,
        impact in 0..4000_i16,
    ) {
        let mut samples = Vec::from_iter(noise.iter().map(|x| x >> quiet));
        samples.iter_mut().step_by(100).for_each(|x| *x = x.saturating_add(impact));
        let found = features(&FeatureSpec::vibration(LENGTH, 1), &samples, LENGTH);
        let values = centred(&samples);
        let sum = |order| values.iter().map(|x| x.powi(order)).sum::<f64>();
        let peak = values.iter().fold(0.0_f64, |peak, x| peak.max(x.abs()));
        prop_assert!((found[0] / Q20 - (sum(4) / sum(2).powi(2)).log2()).abs() < 0.05);
        prop_assert!((found[1] / Q20 - 14.0 - (peak * peak / sum(2)).log2()).abs() < 0.05);
    }
}

#[test]
fn the_envelope_peaks_at_the_rate_of_the_impacts_whatever_the_amplitude() {
    let spec = FeatureSpec::vibration(LENGTH, 4);
    let meanings = spec.meanings(WindowShape {
        channels: 1,
        length: LENGTH,
    });
    for period in [29.0, 61.0, 150.0] {
        let of_size = |size: f64| {
            let ring =
                |time: f64| size * (-4.0 * (time / period).fract()).exp() * (2.1 * time).sin();
            let samples = Vec::from_iter((0..LENGTH).map(|time| ring(time as f64) as i16));
            features(&spec, &samples, LENGTH)
        };
        let [faint, strong] = [700.0, 30_000.0].map(of_size);
        let peak = (2..faint.len())
            .max_by(|&a, &b| faint[a].total_cmp(&faint[b]))
            .unwrap();
        let Quantity::EnvelopeBand([low, high]) = meanings[peak].quantity else {
            panic!("{:?}", meanings[peak]);
        };
        assert!(
            (low..high).contains(&period.recip()),
            "{period}: {low} to {high}"
        );
        assert!((faint[peak] - strong[peak]).abs() / Q20 < 0.05);
    }
}
