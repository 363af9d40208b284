//! Edge Impulse's exports: samples as JSON, and the labels of any files in `info.labels`.

use super::log::{Log, Run};
use super::{Columns, text};
use crate::files::has_extension;
use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::collections::HashMap;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

const LABELS: &str = "info.labels";

#[derive(Deserialize)]
struct Sample {
    payload: Payload,
}

#[derive(Deserialize)]
struct Payload {
    interval_ms: f64,
    sensors: Vec<Sensor>,
    /// A list for each sample, or with one sensor perhaps a bare number.
    values: Vec<Value>,
}

#[derive(Deserialize)]
struct Sensor {
    name: String,
}

/// Whether `path` is a sample, and not some other JSON file such as a report.
pub fn is_sample(path: &Path) -> bool {
    let mut start = Vec::new();
    has_extension(path, "json")
        && text::open(path).is_ok_and(|file| file.take(4096).read_to_end(&mut start).is_ok())
        && ["\"payload\"", "\"protected\""]
            .iter()
            .any(|key| text::decode(&start).contains(key))
}

fn parse<T: DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_reader(BufReader::new(text::open(path)?))
        .context("it is not JSON as Edge Impulse exports it")
}

pub fn read(path: &Path, columns: &Columns) -> Result<Log> {
    let Sample { payload } = parse(path)?;
    let (width, mut values) = (payload.sensors.len(), Vec::new());
    for (index, sample) in payload.values.iter().enumerate() {
        let own = sample
            .as_array()
            .map_or(std::slice::from_ref(sample), Vec::as_slice);
        let numbers = own.iter().filter_map(|value| Some(value.as_f64()? as f32));
        values.extend(numbers.filter(|value| value.is_finite()));
        ensure!(
            own.len() == width && values.len() == (index + 1) * width,
            "sample {index} is {sample}, but must have a finite number for each of {width} sensors"
        );
    }
    let names = payload
        .sensors
        .into_iter()
        .map(|sensor| sensor.name)
        .collect();
    Log::of_samples(path, names, &values, 1000.0 / payload.interval_ms, columns)
}

#[derive(Deserialize)]
struct List {
    files: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    path: PathBuf,
    label: Label,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
enum Label {
    #[serde(rename = "label")]
    Whole {
        label: String,
    },
    #[serde(rename = "multi-label")]
    Parts {
        labels: Vec<Part>,
    },
    Unlabeled,
}

/// Its last index is included.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Part {
    label: String,
    start_index: usize,
    end_index: usize,
}

/// The lists of labels that have been looked for, by their folders.
#[derive(Default)]
pub struct Labels(HashMap<PathBuf, HashMap<PathBuf, Label>>);

impl Labels {
    /// Labels `log`, which has rows, if a list in its folder or the one above has it.
    pub fn apply(&mut self, log: &mut Log) -> Result<bool> {
        for folder in log.path.ancestors().skip(1).take(2) {
            let list = folder.join(LABELS);
            if !self.0.contains_key(folder) {
                let files = list.is_file().then(|| parse::<List>(&list)).transpose();
                let files = files
                    .with_context(|| list.display().to_string())?
                    .into_iter()
                    .flat_map(|list| list.files);
                self.0.insert(
                    folder.into(),
                    files
                        .map(|entry| (folder.join(entry.path), entry.label))
                        .collect(),
                );
            }
            match self.0[folder].get(&log.path) {
                None => continue,
                Some(Label::Unlabeled) => {}
                Some(Label::Whole { label }) => log.label_all(label),
                Some(Label::Parts { labels }) => {
                    let rows = log.values.len() / log.channels.len();
                    let runs = runs(labels, rows);
                    log.runs = runs
                        .with_context(|| format!("{}: {}", list.display(), log.path.display()))?;
                }
            }
            return Ok(true);
        }
        Ok(false)
    }
}

/// Runs that cover all `rows`; those outside the `parts` have no label.
fn runs(parts: &[Part], rows: usize) -> Result<Vec<Run>> {
    let run = |rows, label: Option<&str>| Run {
        rows,
        label: label.map(Into::into),
        group: None,
    };
    let (mut runs, mut end) = (Vec::new(), 0);
    for part in parts {
        if part.start_index < end || part.start_index > part.end_index || part.start_index >= rows {
            bail!("its labels overlap, or lie outside its {rows} samples");
        }
        runs.push(run(end..part.start_index, None));
        end = part.end_index.saturating_add(1).min(rows);
        runs.push(run(part.start_index..end, Some(&part.label)));
    }
    runs.push(run(end..rows, None));
    runs.retain(|run| !run.rows.is_empty());
    Ok(runs)
}
