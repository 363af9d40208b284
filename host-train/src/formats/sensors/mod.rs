//! Recordings that have a file for each sensor.

mod join;
mod names;
mod sets;

pub use join::{channel_name, join};
pub use names::{by_times, by_words};
pub use sets::FileSets;
