//! Recordings and the data set that holds them, whatever files they came from.

use super::{Form, Rate, ReadOptions};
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
    /// The rows of the file for each sample, which is 1 unless the log was resampled.
    pub rows_per_sample: f64,
    /// The true class, if known.
    pub label: Option<Arc<str>>,
    /// The group column's value, if there is one.
    pub group: Option<Arc<str>>,
    /// The number of the logging session. Recordings share it if they lie in one run of a file,
    /// or in files that continue one another in time.
    pub session: usize,
    /// The recording's number in its file. It is one more than that of the recording before only if no
    /// gap lies between the two.
    pub piece: usize,
    /// Whether the recording is one entry of an array, or a picture, so that its samples are not
    /// rows.
    pub is_item: bool,
    /// Whether the samples are in no file, but were made to surround a clip.
    pub is_made_up: bool,
    /// The samples in turn, each with a finite value for every channel, in the user's units.
    pub values: Vec<f32>,
}

impl Recording {
    /// Makes a recording of the `index`th input of the file `source`, for a form other than a
    /// stream.
    pub fn item(source: Arc<str>, index: usize, label: Option<Arc<str>>, values: Vec<f32>) -> Self {
        Self {
            source,
            first_row: index,
            rows_per_sample: 1.0,
            label,
            group: None,
            session: 0,
            piece: 0,
            is_item: true,
            is_made_up: false,
            values,
        }
    }

    /// The row of the file that holds `sample`, from 0.
    pub fn row(&self, sample: usize) -> usize {
        match self.is_item {
            true => self.first_row,
            false => self.first_row + (sample as f64 * self.rows_per_sample).round() as usize,
        }
    }

    /// Describes where `sample` lies in its file, for a message.
    pub fn locate(&self, sample: usize) -> String {
        match self.is_item {
            true => format!("input {} of {}", self.first_row, self.source),
            false => format!("data row {} of {}", self.row(sample) + 1, self.source),
        }
    }
}

/// Recordings of the same channels.
#[derive(Clone, Debug, Default)]
pub struct Dataset {
    /// The names of the channels, in the order of their values.
    pub channels: Vec<String>,
    /// The recordings, in the order of the files and their rows.
    pub recordings: Vec<Recording>,
    /// Whether the recordings are a stream, rows, windows or images.
    pub form: Form,
    /// The sample rate, if it is known.
    pub rate: Option<Rate>,
    /// The rate of the files, if the samples were resampled from that.
    pub resampled_from_hertz: Option<f32>,
    /// Whether the files say that the samples are a microphone's.
    pub is_sound: bool,
    /// The name of the label column, or what stands for the names that held the labels.
    pub label_column: Option<String>,
    /// The name of the group column, if there was one.
    pub group_column: Option<String>,
    /// The name of the time column, if there was one.
    pub time_column: Option<String>,
    /// The other options that the data was read with.
    pub reading: ReadOptions,
}

impl Dataset {
    /// Makes a data set of inputs from a file that has no names for its `channels`.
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

    /// Gives the channels the expected names, if there are any, for a file that knows only their
    /// order.
    pub(crate) fn named_as(self, channels: Option<&[String]>) -> Self {
        Self {
            channels: channels.map_or(self.channels, Vec::from),
            ..self
        }
    }

    /// The number of samples in `recording`.
    pub fn length(&self, recording: &Recording) -> usize {
        recording.values.len() / self.channels.len()
    }

    /// Every value of `channel`, with its recording and its sample's index in that recording.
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

    /// Copies a range of `recording`'s samples into a new recording.
    pub fn excerpt(&self, recording: &Recording, samples: Range<usize>) -> Recording {
        let width = self.channels.len();
        Recording {
            source: recording.source.clone(),
            first_row: recording.row(samples.start),
            rows_per_sample: recording.rows_per_sample,
            label: recording.label.clone(),
            group: recording.group.clone(),
            session: recording.session,
            piece: recording.piece,
            is_item: recording.is_item,
            is_made_up: recording.is_made_up,
            values: recording.values[samples.start * width..samples.end * width].to_vec(),
        }
    }

    /// Makes a data set like this one, but with other recordings.
    pub fn with_recordings(&self, recordings: Vec<Recording>) -> Self {
        Self {
            channels: self.channels.clone(),
            recordings,
            form: self.form,
            rate: self.rate,
            resampled_from_hertz: self.resampled_from_hertz,
            is_sound: self.is_sound,
            label_column: self.label_column.clone(),
            group_column: self.group_column.clone(),
            time_column: self.time_column.clone(),
            reading: self.reading.clone(),
        }
    }

    /// Copies the recordings that pass `keep`.
    pub fn filter(&self, keep: impl Fn(&Recording) -> bool) -> Self {
        self.with_recordings(
            self.recordings
                .iter()
                .filter(|r| keep(r))
                .cloned()
                .collect(),
        )
    }

    /// Copies the longest recording alone.
    pub fn longest_recording(&self) -> Self {
        let longest = self.recordings.iter().max_by_key(|r| r.values.len());
        self.with_recordings(longest.into_iter().cloned().collect())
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
