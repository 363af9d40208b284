//! Reads the JSON or CBOR file of one recording.

use super::json::parse;
use crate::formats::gzip::{self, has_format};
use crate::formats::log::LogFile;
use crate::formats::{Columns, text};
use anyhow::{Result, anyhow, ensure};
use serde::Deserialize;
use serde_json::Value;
use std::io::{BufReader, Read};
use std::path::Path;

#[derive(Deserialize)]
struct SampleFile {
    payload: Payload,
}

#[derive(Deserialize)]
struct Payload {
    /// A number, which in CBOR may be whole or not.
    interval_ms: Value,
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
    has_format(path, &["json"])
        && text::open(path).is_ok_and(|file| file.take(4096).read_to_end(&mut start).is_ok())
        && ["\"payload\"", "\"protected\""].iter().any(|key| {
            start
                .windows(key.len())
                .any(|bytes| bytes == key.as_bytes())
        })
}

pub fn read(path: &Path, columns: &Columns) -> Result<LogFile> {
    if path.metadata()?.len() == 0 {
        return Ok(LogFile::empty(path));
    }
    let SampleFile { payload } = match has_format(path, &["cbor"]) {
        true => ciborium::from_reader(BufReader::new(gzip::open(path)?)).map_err(|error| {
            anyhow!("it is not CBOR as Edge Impulse exports it; export the data as JSON or CSV ({error})")
        })?,
        false => parse(path)?,
    };
    let width = payload.sensors.len();
    let mut values = Vec::new();
    for (index, sample) in payload.values.iter().enumerate() {
        let cells = sample
            .as_array()
            .map_or(std::slice::from_ref(sample), Vec::as_slice);
        ensure!(
            cells.len() == width,
            "sample {index} has {} values for {width} sensors",
            cells.len()
        );
        values.extend(
            cells
                .iter()
                .map(|value| value.as_f64().unwrap_or(f64::NAN) as f32),
        );
    }
    let is_sound = payload.sensors.iter().all(|sensor| sensor.units == "wav");
    let names = payload
        .sensors
        .into_iter()
        .map(|sensor| sensor.name)
        .collect();
    let log = LogFile::of_samples(
        path,
        names,
        &values,
        1000.0 / payload.interval_ms.as_f64().unwrap_or(f64::NAN),
        columns,
    )?;
    Ok(LogFile { is_sound, ..log })
}
