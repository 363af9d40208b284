//! The built-in smartwatch data. `data/watch-exercises/README.md` gives its source and licence.

use crate::dataset::{Dataset, Form, Rate, Recording};
use anyhow::Result;
use flate2::read::GzDecoder;
use serde::Deserialize;
use std::fmt::Write as _;
use std::io::Read;

const FRAMES: &[u8] = include_bytes!("../../data/watch-exercises/frames.i16le.gz");
const INDEX: &[u8] = include_bytes!("../../data/watch-exercises/recordings.csv");
const CHANNELS: [&str; 6] = ["ax", "ay", "az", "wx", "wy", "wz"];
const RATE_HZ: u8 = 50;

/// The data's licence, which goes with every copy.
pub const LICENCE: &str = include_str!("../../data/watch-exercises/LICENSE.txt");
/// The wearers that the demo's model is tested on, and does not learn from.
pub const TEST_WEARERS: [u8; 2] = [9, 10];
/// The authors of the data, and its licence.
pub const CREDIT: &str = "Burns, Leung, Hardisty, Whyne, Henry and McLachlin (2018), BSD-3-Clause";

#[derive(Deserialize)]
struct IndexRow {
    subject: u8,
    exercise: String,
    side: String,
    first_frame: usize,
    frames: usize,
}

/// Loads the recordings of seven exercises by wearers 1 to 10, grouped by wearer.
pub fn load() -> Result<Dataset> {
    let mut bytes = Vec::new();
    GzDecoder::new(FRAMES).read_to_end(&mut bytes)?;
    let (values, _) = bytes.as_chunks();
    let mut recordings = Vec::new();
    for (session, entry) in csv::Reader::from_reader(INDEX).deserialize().enumerate() {
        let entry: IndexRow = entry?;
        let values = &values[entry.first_frame * CHANNELS.len()..][..entry.frames * CHANNELS.len()];
        recordings.push(Recording {
            source: format!("{:02}-{}-{}.csv", entry.subject, entry.exercise, entry.side).into(),
            first_row: 0,
            label: Some(entry.exercise.into()),
            group: Some(entry.subject.to_string().into()),
            session,
            piece: 0,
            is_item: false,
            is_made_up: false,
            rows_per_sample: 1.0,
            values: values
                .iter()
                .map(|&v| i16::from_le_bytes(v).into())
                .collect(),
        });
    }
    // The order is that in which a folder of their files would be read.
    recordings.sort_by(|a, b| a.source.cmp(&b.source));
    Ok(Dataset {
        channels: CHANNELS.map(String::from).into(),
        recordings,
        form: Form::Stream,
        rate: Some(Rate::exact(RATE_HZ.into())),
        label_column: Some("label".into()),
        group_column: Some("wearer".into()),
        ..Dataset::default()
    })
}

/// Whether one of `wearers` made `recording`.
pub fn worn_by(recording: &Recording, wearers: &[u8]) -> bool {
    let wearer = recording
        .group
        .as_deref()
        .and_then(|group| group.parse().ok());
    wearer.is_some_and(|wearer| wearers.contains(&wearer))
}

/// Formats one of the recordings as a CSV log.
pub fn to_csv(recording: &Recording) -> String {
    let [label, wearer] = [&recording.label, &recording.group].map(|t| t.as_deref().unwrap_or(""));
    let mut text = format!("time_ms,{},label,wearer\n", CHANNELS.join(","));
    for (row, sample) in recording.values.chunks(CHANNELS.len()).enumerate() {
        let sample = Vec::from_iter(sample.iter().map(f32::to_string)).join(",");
        let time = row * 1000 / usize::from(RATE_HZ);
        writeln!(text, "{time},{sample},{label},{wearer}").expect("a string takes any text");
    }
    text
}
