//! Data in memory, whatever file it came from.

use super::Reading;
use crate::formats::Columns;
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

/// An unbroken run of samples with one label. Each row of a table is a recording of its own.
#[derive(Clone, Debug)]
pub struct Recording {
    /// The file's path, relative to the data's folder.
    pub source: Arc<str>,
    /// The first sample's row among the file's rows of data, from 0.
    pub first_row: usize,
    /// The true class, if known.
    pub label: Option<Arc<str>>,
    /// The group column's value, if there is one.
    pub group: Option<Arc<str>>,
    /// The same for recordings in one file, and in files that continue one another in time.
    pub take: usize,
    /// Whether it is one entry of an array, or a picture, so that its samples are not rows.
    pub is_item: bool,
    /// The samples in turn, each with a finite value for every channel, in the user's units.
    pub values: Vec<f32>,
}

impl Recording {
    /// The `index`th input of the file `source`, for a form other than a stream.
    pub fn item(source: Arc<str>, index: usize, label: Option<Arc<str>>, values: Vec<f32>) -> Self {
        Self {
            source,
            first_row: index,
            label,
            group: None,
            take: 0,
            is_item: true,
            values,
        }
    }

    /// The row of the file that holds `sample`, from 0.
    pub fn row(&self, sample: usize) -> usize {
        self.first_row + if self.is_item { 0 } else { sample }
    }

    /// Where `sample` is, for a message.
    pub fn locate(&self, sample: usize) -> String {
        match self.is_item {
            true => format!("input {} of {}", self.first_row, self.source),
            false => format!("data row {} of {}", self.row(sample) + 1, self.source),
        }
    }
}

/// A sample rate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rate {
    /// Samples in a second.
    pub hertz: f32,
    /// Whether the time column's unit was guessed, so that this may be off by factors of 1000.
    pub guessed: bool,
}

/// What a recording is. In every form but a stream, it is one input, independent of the others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    /// Samples in time, to be cut into windows.
    #[default]
    Stream,
    /// A row of a table.
    Table,
    /// A window of this many samples.
    Windows(usize),
    /// An image, whose samples are its pixels, row by row.
    Images {
        /// Its rows.
        height: usize,
        /// The pixels in each.
        width: usize,
    },
}

impl Form {
    /// The samples in each recording, unless that varies.
    pub fn item_length(self) -> Option<usize> {
        match self {
            Self::Stream => None,
            Self::Table => Some(1),
            Self::Windows(length) => Some(length),
            Self::Images { height, width } => Some(height * width),
        }
    }

    /// The height and the width, if these are images.
    pub fn image_size(self) -> Option<(usize, usize)> {
        match self {
            Self::Images { height, width } => Some((height, width)),
            _ => None,
        }
    }

    /// Whether these are images.
    pub fn is_image(self) -> bool {
        self.image_size().is_some()
    }

    /// What one input is called.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Stream | Self::Windows(_) => "window",
            Self::Table => "row",
            Self::Images { .. } => "image",
        }
    }
}

/// Recordings of the same channels.
#[derive(Clone, Debug, Default)]
pub struct Dataset {
    /// The channels' names.
    pub channels: Vec<String>,
    /// In the order of the files and their rows.
    pub recordings: Vec<Recording>,
    /// What the recordings are.
    pub form: Form,
    /// The sample rate, if it is known.
    pub rate: Option<Rate>,
    /// Whether it came from WAV files.
    pub is_sound: bool,
    /// The name of the label column, or what stands for the names that held the labels.
    pub label_column: Option<String>,
    /// The name of the group column, if there was one.
    pub group_column: Option<String>,
    /// The other flags that it was read with.
    pub reading: Reading,
}

/// How recordings are cut into windows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Windowing {
    /// Samples in a window.
    pub window: usize,
    /// Samples from one window's start to the next's.
    pub hop: usize,
}

/// Where a window lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WindowIndex {
    /// The index of its recording.
    pub recording: usize,
    /// Its first sample in that recording.
    pub start: usize,
}

impl Windowing {
    /// The first sample of each window in a recording of `length` samples.
    pub fn starts(self, length: usize) -> impl ExactSizeIterator<Item = usize> {
        (0..(length + 1).saturating_sub(self.window)).step_by(self.hop)
    }
}

impl Dataset {
    /// Inputs from a file that has no names for its `channels`.
    pub fn of_items(form: Form, channels: usize, recordings: Vec<Recording>) -> Self {
        let names: &[&str] = match (form.is_image(), channels) {
            (true, 1) => &["grey"],
            (true, 3) => &["red", "green", "blue"],
            _ => &[],
        };
        let name = |index| {
            names
                .get(index)
                .map_or_else(|| format!("x{index}"), |&name: &&str| name.into())
        };
        Self {
            channels: (0..channels).map(name).collect(),
            label_column: recordings
                .iter()
                .any(|r| r.label.is_some())
                .then(|| "label".into()),
            group_column: recordings
                .iter()
                .any(|r| r.group.is_some())
                .then(|| "group".into()),
            recordings,
            form,
            ..Self::default()
        }
    }

    /// The sample rate, or the likeliest if the unit of time is in doubt.
    pub fn likely_rate(&self) -> Option<Rate> {
        self.rate.or(self.reading.time_step.map(Rate::of_step))
    }

    /// With the channels' names that `columns` expects, if any, since only their order is known.
    pub(crate) fn named_as(self, columns: &Columns) -> Self {
        Self {
            channels: columns.channels.clone().unwrap_or(self.channels),
            ..self
        }
    }

    /// As much as holds the first `windows` windows, which are at least one.
    pub fn first(mut self, windows: usize, windowing: Windowing) -> Self {
        if let Some(last) = self.windows(windowing).get(windows - 1) {
            self.recordings.truncate(last.recording + 1);
            let values = (last.start + windowing.window) * self.channels.len();
            self.recordings[last.recording].values.truncate(values);
        }
        self
    }

    /// The number of samples in `recording`.
    pub fn length(&self, recording: &Recording) -> usize {
        recording.values.len() / self.channels.len()
    }

    /// Every value of `channel`, with its recording and its sample in that.
    pub fn column(&self, channel: usize) -> impl Iterator<Item = (&Recording, usize, f32)> + Clone {
        self.recordings.iter().flat_map(move |recording| {
            let values = recording
                .values
                .iter()
                .skip(channel)
                .step_by(self.channels.len());
            values
                .enumerate()
                .map(move |(sample, &value)| (recording, sample, value))
        })
    }

    /// A hash of `recording`'s first row number and first few samples, as stored files have it.
    pub fn fingerprint(&self, recording: &Recording) -> u64 {
        static CRC: crc::Crc<u64> = crc::Crc::<u64>::new(&crc::CRC_64_XZ);
        let mut digest = CRC.digest();
        digest.update(&(recording.first_row as u64).to_le_bytes());
        // A stream may have grown or been cut since, and may start with silence.
        let mut samples = Vec::from_iter(recording.values.chunks(self.channels.len()));
        if self.form == Form::Stream {
            samples.dedup();
            samples.truncate(64);
        }
        for value in samples.into_iter().flatten() {
            digest.update(&value.to_le_bytes());
        }
        digest.finalize()
    }

    /// Every window, in order.
    pub fn windows(&self, windowing: Windowing) -> Vec<WindowIndex> {
        let places = self.recordings.iter().enumerate().flat_map(|(index, r)| {
            windowing
                .starts(self.length(r))
                .map(move |start| WindowIndex {
                    recording: index,
                    start,
                })
        });
        places.collect()
    }

    /// The values of `length` samples from `place` on.
    pub fn values(&self, place: WindowIndex, length: usize) -> &[f32] {
        let width = self.channels.len();
        &self.recordings[place.recording].values[place.start * width..][..length * width]
    }

    /// Some of `recording`'s samples, as a recording.
    pub fn excerpt(&self, recording: &Recording, samples: Range<usize>) -> Recording {
        let width = self.channels.len();
        Recording {
            source: recording.source.clone(),
            first_row: recording.row(samples.start),
            label: recording.label.clone(),
            group: recording.group.clone(),
            take: recording.take,
            is_item: recording.is_item,
            values: recording.values[samples.start * width..samples.end * width].to_vec(),
        }
    }

    /// Other recordings of the same channels.
    pub fn with_recordings(&self, recordings: Vec<Recording>) -> Self {
        Self {
            channels: self.channels.clone(),
            recordings,
            form: self.form,
            rate: self.rate,
            is_sound: self.is_sound,
            label_column: self.label_column.clone(),
            group_column: self.group_column.clone(),
            reading: self.reading.clone(),
        }
    }

    /// The recordings that `keep` holds for.
    pub fn filter(&self, keep: impl Fn(&Recording) -> bool) -> Self {
        self.with_recordings(
            self.recordings
                .iter()
                .filter(|r| keep(r))
                .cloned()
                .collect(),
        )
    }

    /// The distinct labels: numbers first, by value, then the rest by their text.
    pub fn labels(&self) -> Vec<String> {
        let labels = self.recordings.iter().filter_map(|r| r.label.as_deref());
        let mut labels = Vec::from_iter(BTreeSet::from_iter(labels));
        let number = |label: &str| label.parse().ok().filter(|x: &f64| x.is_finite());
        labels.sort_by(|a, b| {
            let [a, b] = [a, b].map(|label| number(label).unwrap_or(f64::INFINITY));
            a.total_cmp(&b)
        });
        labels.into_iter().map(String::from).collect()
    }
}
