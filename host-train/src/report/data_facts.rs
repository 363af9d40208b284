//! What was read of some data, for `inspect`.

use super::TextTable;
use crate::dataset::{Dataset, Form, Grouped, Recording};
use crate::support::ui::{count, list};
use serde::{Serialize, Serializer};
use std::collections::{BTreeMap, BTreeSet};

/// The most classes that the table lists.
const MOST_CLASSES: usize = 40;

/// The form, the channels, the classes, the groups and the recordings of a data set.
#[derive(Serialize)]
pub struct DataFacts {
    #[serde(serialize_with = "form_name")]
    form: Form,
    channels: Vec<String>,
    rate_hz: Option<f32>,
    time_column: Option<String>,
    classes: Vec<ClassFacts>,
    /// The column or the part of the names that the groups come from, if there is one.
    group_column: Option<String>,
    groups: Vec<String>,
    recordings: Vec<RecordingFacts>,
}

#[derive(Serialize)]
struct ClassFacts {
    /// The class; none for the recordings without a label.
    label: Option<String>,
    recordings: usize,
    samples: usize,
    groups: usize,
}

#[derive(Serialize)]
struct RecordingFacts {
    source: String,
    /// The first sample's row among the file's rows of data, from 0.
    index: usize,
    label: Option<String>,
    /// The index of its group.
    group: usize,
    samples: usize,
}

fn form_name<S: Serializer>(form: &Form, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(match form {
        Form::Stream => "stream",
        Form::Table => "table",
        Form::Windows(_) => "windows",
        Form::Images { .. } => "images",
    })
}

impl DataFacts {
    /// Takes the facts of `data`.
    pub fn new(data: Dataset) -> Self {
        let grouped = Grouped::new(data);
        let data = &grouped.data;
        let facts = |(recording, &group): (&Recording, &usize)| RecordingFacts {
            source: recording.source.to_string(),
            index: recording.first_row,
            label: recording.label.as_deref().map(String::from),
            group,
            samples: data.length(recording),
        };
        let recordings = Vec::from_iter(data.recordings.iter().zip(&grouped.groups).map(facts));
        let mut by_class = BTreeMap::<_, Vec<_>>::new();
        for recording in &recordings {
            by_class
                .entry(&recording.label)
                .or_default()
                .push(recording);
        }
        let class = |label: Option<String>| {
            let own = by_class.get(&label)?;
            Some(ClassFacts {
                recordings: own.len(),
                samples: own.iter().map(|recording| recording.samples).sum(),
                groups: BTreeSet::from_iter(own.iter().map(|recording| recording.group)).len(),
                label,
            })
        };
        Self {
            form: data.form,
            channels: data.channels.clone(),
            rate_hz: data.rate.map(|rate| rate.hertz),
            classes: data
                .labels()
                .into_iter()
                .map(Some)
                .chain([None])
                .filter_map(class)
                .collect(),
            time_column: data.time_column.clone(),
            group_column: data.group_column.clone(),
            groups: grouped.names(),
            recordings,
        }
    }

    /// The facts for people. Long lists are cut short.
    pub fn table(&self) -> TextTable {
        let mut table = TextTable::default();
        let noun = if self.form == Form::Stream {
            "recording"
        } else {
            self.form.noun()
        };
        table.row(
            "form",
            match self.form {
                Form::Stream => "samples in time".into(),
                Form::Table => "a table, in which each row is one input".into(),
                Form::Windows(samples) => format!("windows of {}", count(samples, "sample")),
                Form::Images { height, width } => format!("images {height} high and {width} wide"),
            },
        );
        table.row(
            "channels",
            format_args!("{}: {}", self.channels.len(), list(&self.channels)),
        );
        if matches!(self.form, Form::Stream | Form::Windows(_)) {
            table.row(
                "rate",
                self.rate_hz
                    .map_or("unknown; --rate states it".into(), |hertz| {
                        format!("{hertz} Hz")
                    }),
            );
        }
        if let Some(name) = &self.time_column {
            table.row("time column", format_args!("{name:?}"));
        }
        let files = BTreeSet::from_iter(self.recordings.iter().map(|recording| &recording.source));
        let lengths = self.recordings.iter().map(|recording| recording.samples);
        let lengths = match (lengths.clone().min(), lengths.max(), self.form) {
            (Some(least), Some(most), Form::Stream) if least < most => {
                format!(" of {least} to {most} samples")
            }
            (Some(length), _, Form::Stream) => format!(" of {}", count(length, "sample")),
            _ => String::new(),
        };
        table.row(
            format_args!("{noun}s"),
            format_args!(
                "{}{lengths}, from {}",
                self.recordings.len(),
                count(files.len(), "file")
            ),
        );
        table.row(
            "groups",
            match (&self.group_column, self.form) {
                (Some(_), _) => format!("{}: {}", self.groups.len(), list(&self.groups)),
                (None, Form::Stream) => format!(
                    "{}, one for each file or separate block of rows",
                    self.groups.len()
                ),
                (None, _) => format!("none, so each {noun} counts as independent"),
            },
        );
        table.row(
            "classes",
            self.classes
                .iter()
                .filter(|class| class.label.is_some())
                .count(),
        );
        for class in self.classes.iter().take(MOST_CLASSES) {
            let samples = match self.form {
                Form::Stream => format!(", {}", count(class.samples, "sample")),
                _ => String::new(),
            };
            table.row(
                class
                    .label
                    .as_ref()
                    .map_or("  no label".into(), |label| format!("  {label:?}")),
                format_args!(
                    "{} in {}{samples}",
                    count(class.recordings, noun),
                    count(class.groups, "group")
                ),
            );
        }
        table
    }
}
