//! The features of a word see what is said, and not where or how loudly.

use super::features;
use credal_nostd::tooling::FeatureSpec;

const LENGTH: usize = 8000;

/// The cepstra of a buzz of `duration` samples from `start` on, whose resonance glides `from` one
/// angle a sample `to` another.
fn cepstra([from, to]: [f64; 2], start: usize, duration: usize, size: f64) -> Vec<f64> {
    let mut samples = vec![0; LENGTH];
    for (time, sample) in samples[start..][..duration].iter_mut().enumerate() {
        let resonance = from + (to - from) * time as f64 / duration as f64;
        let harmonics = (1..30).map(|harmonic| {
            let angle = 0.1 * f64::from(harmonic);
            (angle * time as f64 + f64::from(harmonic * harmonic)).sin()
                / (1.0 + 30.0 * (angle - resonance).powi(2))
        });
        *sample = (size * harmonics.sum::<f64>()) as i16;
    }
    let mel = FeatureSpec::mel(LENGTH, [256, 128, 24], 8000.0);
    features(&FeatureSpec::word(&mel, [10, 9]), &samples, LENGTH).split_off(1)
}

#[test]
fn a_word_is_far_nearer_to_itself_moved_slowed_or_softened_than_to_another() {
    let rising = [0.4, 2.4];
    let original = cepstra(rising, 500, 3000, 4000.0);
    let distance = |other: Vec<f64>| {
        let squares = original.iter().zip(other).map(|(a, b)| (a - b).powi(2));
        squares.sum::<f64>().sqrt()
    };
    let to_another = distance(cepstra([2.4, 0.4], 500, 3000, 4000.0));
    for (start, duration, size) in [(4321, 3000, 4000.0), (0, 4500, 4000.0), (500, 3000, 200.0)] {
        let share = distance(cepstra(rising, start, duration, size)) / to_another;
        assert!(share < 0.25, "{share} for {start}, {duration} and {size}");
    }
}
