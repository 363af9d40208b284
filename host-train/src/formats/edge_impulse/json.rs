//! Parses the JSON files of an export.

use crate::formats::text::{self, limit::ShortLines};
use anyhow::{Result, anyhow};
use serde::de::DeserializeOwned;
use std::io::BufReader;
use std::path::Path;

pub fn parse<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let input = BufReader::new(ShortLines::new(text::open(path)?));
    serde_json::from_reader(input).map_err(|error| match error.is_io() {
        true => anyhow!(error),
        false => anyhow!(
            "it is not JSON as Edge Impulse exports it, and no other layout of JSON is read; save \
             each recording as a CSV file ({error})"
        ),
    })
}
