//! A WAV file as a log, in the counts of a 16-bit microphone.

use super::Columns;
use super::log::Log;
use anyhow::{Context, Result, bail, ensure};
use hound::{SampleFormat, WavReader};
use std::path::Path;

/// Float samples may overshoot full scale, and up to this are clipped.
const LOUDEST: f32 = 2.0;

pub fn read(path: &Path, columns: &Columns) -> Result<Log> {
    const CURE: &str =
        "it is not a whole WAV file of PCM or float samples; copy or convert it again";
    let reader = WavReader::open(path).context(CURE)?;
    let format = reader.spec();
    let names: &[&str] = match format.channels {
        1 => &["sound"],
        2 => &["left", "right"],
        channels => bail!("it has {channels} channels; convert it to mono or stereo"),
    };
    if let Some(expected) = &columns.channels {
        ensure!(
            expected.len() == names.len()
                || expected.iter().all(|name| names.contains(&name.as_str())),
            "it has {} channels, but {} are needed; convert all files to mono or all to stereo",
            names.len(),
            expected.len()
        );
    }
    let full = f32::from(format.bits_per_sample).exp2() / 2.0;
    let values: hound::Result<Vec<f32>> = match format.sample_format {
        SampleFormat::Float => reader.into_samples().collect(),
        SampleFormat::Int => reader
            .into_samples()
            .map(|count| count.map(|count: i32| count as f32 / full))
            .collect(),
    };
    let mut values = values.context(CURE)?;
    for (index, value) in values.iter_mut().enumerate() {
        ensure!(
            value.abs() <= LOUDEST,
            "sample {} is {value}, but full scale is 1; scale the sound, or save it as integers",
            index / names.len()
        );
        *value = f32::from((*value * 32768.0).round() as i16);
    }
    // Only their order is known, so they answer to whatever names are asked for.
    let asked = columns
        .channels
        .clone()
        .filter(|asked| asked.len() == names.len());
    let names = asked.unwrap_or_else(|| names.iter().map(|&name| name.into()).collect());
    Log::of_samples(path, names, &values, format.sample_rate.into(), columns)
}
