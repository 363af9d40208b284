//! Edge Impulse's exports.

mod json;
mod labels;
mod sample;

pub use labels::LabelLists;
pub use sample::{is_sample, read};
