//! Data augmentation: copies of a window as another wearer, mounting or speed might have given it.

use crate::dataset::{Dataset, WindowIndex};
use crate::support::seed::Random;
use nalgebra::{Rotation3, Vector3};
use rand::RngExt;
use rand_distr::StandardNormal;

/// The strength of each augmentation, as a standard deviation.
#[derive(Clone, Copy, Debug)]
pub struct Augmentation {
    /// The deviation of the rotation about each axis, in degrees.
    pub rotation: f32,
    /// The deviation of the logarithm of each channel's gain.
    pub gain: f32,
    /// The deviation of the logarithm of the playback speed.
    pub time_stretch: f64,
}

/// A randomly augmented copy of the window at `place`, in the user's units.
pub fn augmented(
    data: &Dataset,
    place: WindowIndex,
    window: usize,
    augmentation: Augmentation,
    random: &mut Random,
) -> Vec<f32> {
    let width = data.channels.len();
    let speed = (random.sample::<f64, _>(StandardNormal) * augmentation.time_stretch).exp();
    let mut values = resampled(data, place, window, speed, random);
    let mut normal = || random.sample::<f32, _>(StandardNormal);

    // All triples get the same rotation, since the sensors share a housing.
    let rotation = Rotation3::new(Vector3::from_fn(|_, _| {
        normal() * augmentation.rotation.to_radians()
    }));
    let triples = triples(&data.channels);
    for sample in values.chunks_mut(width) {
        for triple in &triples {
            let rotated = rotation * Vector3::from(triple.map(|channel| sample[channel]));
            triple
                .iter()
                .zip(&rotated)
                .for_each(|(&channel, &value)| sample[channel] = value);
        }
    }
    // The gain scales a channel about its mean, since the channel's zero may mean nothing.
    for channel in 0..width {
        let gain = (normal() * augmentation.gain).exp();
        let mean = values.iter().skip(channel).step_by(width).sum::<f32>() / window as f32;
        for value in values.iter_mut().skip(channel).step_by(width) {
            *value = mean + gain * (*value - mean);
        }
    }
    values
}

/// A window from near `place`, resampled at `speed` as far as that fits within the same recording.
fn resampled(
    data: &Dataset,
    place: WindowIndex,
    window: usize,
    speed: f64,
    random: &mut Random,
) -> Vec<f32> {
    let recording = &data.recordings[place.recording];
    let width = data.channels.len();
    let last = (data.length(recording) - 1) as f64;
    let steps = (window - 1) as f64;
    let speed = speed.min(last / steps);
    let start = place.start as f64 + random.random_range(-0.25..0.25) * steps;
    let start = start.min(last - speed * steps).max(0.0);

    let sample = |row: f64| &recording.values[row.min(last) as usize * width..][..width];
    let values = (0..window).flat_map(|step| {
        let time = start + speed * step as f64;
        let pairs = sample(time.floor()).iter().zip(sample(time.ceil()));
        pairs.map(move |(a, b)| a + (b - a) * time.fract() as f32)
    });
    values.collect()
}

/// Finds the triples of channels whose names differ only in an x, a y and a z.
fn triples(names: &[String]) -> Vec<[usize; 3]> {
    let names: Vec<String> = names.iter().map(|name| name.to_lowercase()).collect();
    let triple = |(x, name): (usize, &String)| {
        name.match_indices('x').find_map(|(at, _)| {
            let sibling = |axis| {
                let sibling = format!("{}{axis}{}", &name[..at], &name[at + 1..]);
                names.iter().position(|name| *name == sibling)
            };
            Some([x, sibling('y')?, sibling('z')?])
        })
    };
    names.iter().enumerate().filter_map(triple).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn triples_are_found_by_name_in_any_order() {
        let names = [
            "flexX", "gyro_z", "flexY", "gyro_x", "lux", "flexZ", "gyro_y", "x", "y",
        ];
        assert_eq!(triples(&names.map(String::from)), [[0, 2, 5], [3, 6, 1]]);
    }
}
