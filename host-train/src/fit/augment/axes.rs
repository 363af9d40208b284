//! Channels that are the x, y and z of a vector, and what a change of mounting does to them.

use super::normal;
use crate::support::seed::Random;
use nalgebra::{Rotation3, Vector3};

/// The sensors of three axes among a data set's channels.
pub struct Axes {
    /// The number of all channels.
    width: usize,
    triples: Vec<Triple>,
}

#[derive(Debug, PartialEq)]
struct Triple {
    channels: [usize; 3],
    /// Whether the names are a gyroscope's. A rate of turn grows with the pace, and a mirror
    /// reverses it.
    is_gyroscope: bool,
}

impl Axes {
    /// Finds the triples of channels whose `names` differ only in an x, a y and a z.
    pub fn of(names: &[String]) -> Self {
        let names: Vec<String> = names.iter().map(|name| name.to_lowercase()).collect();
        let triple = |(x, name): (usize, &String)| {
            name.match_indices('x').find_map(|(at, _)| {
                let (before, after) = (&name[..at], &name[at + 1..]);
                let sibling = |axis| {
                    let sibling = format!("{before}{axis}{after}");
                    names.iter().position(|name| *name == sibling)
                };
                Some(Triple {
                    channels: [x, sibling('y')?, sibling('z')?],
                    is_gyroscope: is_gyroscope(before, after),
                })
            })
        };
        Self {
            width: names.len(),
            triples: names.iter().enumerate().filter_map(triple).collect(),
        }
    }

    /// Whether there is any sensor of three axes.
    pub fn are_known(&self) -> bool {
        !self.triples.is_empty()
    }

    /// Turns all the sensors alike, since they share a housing, by about so many `degrees` about each axis.
    pub(super) fn turn(&self, values: &mut [f32], degrees: f32, random: &mut Random) {
        if degrees > 0.0 {
            let angles = Vector3::from_fn(|_, _| normal(random) * degrees.to_radians());
            let rotation = Rotation3::new(angles);
            self.change(values, |_, vector| rotation * vector);
        }
    }

    /// Mirrors the movement along `axis`.
    pub(super) fn mirror(&self, values: &mut [f32], axis: usize) {
        self.change(values, |triple, mut vector| {
            vector[axis] = -vector[axis];
            if triple.is_gyroscope { -vector } else { vector }
        });
    }

    /// Gives the rates of turn that a movement has at `speed` times its pace.
    pub(super) fn speed_up(&self, values: &mut [f32], speed: f32) {
        self.change(values, |triple, vector| match triple.is_gyroscope {
            true => vector * speed,
            false => vector,
        });
    }

    fn change(&self, values: &mut [f32], change: impl Fn(&Triple, Vector3<f32>) -> Vector3<f32>) {
        for triple in &self.triples {
            for sample in values.chunks_mut(self.width) {
                let changed = change(triple, triple.channels.map(|at| sample[at]).into());
                for (&at, &value) in triple.channels.iter().zip(&changed) {
                    sample[at] = value;
                }
            }
        }
    }
}

/// Whether the parts of a name `before` and `after` its axis are those of a gyroscope.
fn is_gyroscope(before: &str, after: &str) -> bool {
    let says = |word| before.contains(word) || after.contains(word);
    matches!(before.trim_end_matches(['_', '.', ' ', '-']), "g" | "w")
        || ["gyr", "omega", "rotationrate", "angular"]
            .into_iter()
            .any(says)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn triples_are_found_by_name_in_any_order() {
        let names = [
            "flexX", "gyro_z", "flexY", "gyro_x", "lux", "flexZ", "gyro_y", "x", "y",
        ];
        let found = Axes::of(&names.map(String::from)).triples;
        let found = Vec::from_iter(found.iter().map(|one| (one.channels, one.is_gyroscope)));
        assert_eq!(found, [([0, 2, 5], false), ([3, 6, 1], true)]);
    }

    #[test]
    fn a_mirror_reverses_one_acceleration_and_the_turns_about_the_other_axes() {
        let names = ["x (g)", "y (g)", "z (g)", "gx", "gy", "gz"];
        let mut values = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0];
        Axes::of(&names.map(String::from)).mirror(&mut values, 1);
        assert_eq!(values, [1.0, -2.0, 3.0, -4.0, 5.0, -6.0]);
    }
}
