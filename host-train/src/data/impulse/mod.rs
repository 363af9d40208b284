//! Edge Impulse's exports.

mod labels;
mod sample;

pub use labels::Labels;
pub use sample::{is_sample, read};

use super::text;
use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use std::io::BufReader;
use std::path::Path;

fn parse<T: DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_reader(BufReader::new(text::open(path)?))
        .context("it is not JSON as Edge Impulse exports it")
}
