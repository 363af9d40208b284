//! Reads the JSON file of one recording.

use super::json::parse;
use crate::formats::log::LogFile;
use crate::formats::{Columns, text};
use crate::support::files::has_extension;
use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::Value;
use std::io::Read;
use std::path::Path;

#[derive(Deserialize)]
struct SampleFile {
    payload: Payload,
}

#[derive(Deserialize)]
struct Payload {
    interval_ms: f64,
    sensors: Vec<SampleChannel>,
    /// The samples. Each is a list of numbers, or with one sensor perhaps a bare number.
    values: Vec<Value>,
}

#[derive(Deserialize)]
struct SampleChannel {
    name: String,
    /// The sensor's unit, which is `wav` for a microphone.
    #[serde(default)]
    units: Value,
}

/// Whether `path` is a sample, and not some other JSON file such as a report.
pub fn is_sample(path: &Path) -> bool {
    let mut start = Vec::new();
    has_extension(path, "json")
        && text::open(path).is_ok_and(|file| file.take(4096).read_to_end(&mut start).is_ok())
        && ["\"payload\"", "\"protected\""].iter().any(|key| {
            start
                .windows(key.len())
                .any(|bytes| bytes == key.as_bytes())
        })
}

pub fn read(path: &Path, columns: &Columns) -> Result<LogFile> {
    let SampleFile { payload } = parse(path)?;
    let width = payload.sensors.len();
    let mut values = Vec::new();
    for (index, sample) in payload.values.iter().enumerate() {
        let cells = sample
            .as_array()
            .map_or(std::slice::from_ref(sample), Vec::as_slice);
        let numbers = cells
            .iter()
            .filter_map(|value| Some(value.as_f64()? as f32));
        values.extend(numbers.filter(|value| value.is_finite()));
        ensure!(
            cells.len() == width && values.len() == (index + 1) * width,
            "sample {index} is {sample}, but must have a finite number for each of {width} sensors"
        );
    }
    let is_sound = payload.sensors.iter().all(|sensor| sensor.units == "wav");
    let names = payload
        .sensors
        .into_iter()
        .map(|sensor| sensor.name)
        .collect();
    let log = LogFile::of_samples(path, names, &values, 1000.0 / payload.interval_ms, columns)?;
    Ok(LogFile { is_sound, ..log })
}
