//! Data is read rightly, or refused with its cause and a flag that settles it. Except in
//! `remembered` and `inspect`, these tests train nothing.

mod advice;
mod arrays;
mod clocks;
mod containers;
mod damage;
mod encodings;
mod exports;
mod files;
mod inspect;
mod lines;
mod names;
mod refusals;
mod remembered;
mod row_windows;
mod rows;
mod sensors;
mod sound;
mod spellings;

use crate::support::{assert_says, folder, logs};
use host_train::dataset::{Dataset, ExpectedForm, Form, ReadOptions};
use host_train::formats::{self, Columns};
use host_train::support::ui::Ui;
use std::fs;
use std::path::{Path, PathBuf};

/// A new folder that holds `files`, each a path with its contents.
fn write<C: AsRef<[u8]>>(name: &str, files: impl IntoIterator<Item = (String, C)>) -> PathBuf {
    let folder = folder(&format!("readings-{name}"));
    for (path, contents) in files {
        let path = folder.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }
    folder
}

/// Writes one file into a new folder, and returns its path.
fn write_one(name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
    write(name, [(name.to_owned(), contents)]).join(name)
}

/// A header, and then `rows` lines that `line` makes of a row's number and a slow wave's sample.
fn text(header: &str, rows: usize, line: impl Fn(usize, f64) -> String) -> String {
    let wave = logs::wave(2.0, rows, &mut logs::random(0));
    let lines = wave.iter().enumerate().map(|(row, &x)| line(row, x) + "\n");
    format!("{header}\n{}", String::from_iter(lines))
}

/// What `train` asks for, without any flags.
fn training() -> Columns {
    Columns {
        needs_labels: true,
        for_training: true,
        ..Columns::default()
    }
}

/// What `train` asks for, with the flags in `reading`.
fn with(reading: ReadOptions) -> Columns {
    Columns {
        reading,
        ..training()
    }
}

/// What a later command asks for, with a model that was trained on `data`.
fn like(data: &Dataset) -> (Columns, ExpectedForm) {
    let columns = Columns {
        usual_label: data.label_column.clone(),
        usual_group: data.group_column.clone(),
        channels: Some(data.channels.clone()),
        usual: data.reading.clone(),
        ..Columns::default()
    };
    let form = match data.form {
        Form::Table => ExpectedForm::Table,
        Form::Images { height, width } => ExpectedForm::Images([height, width]),
        Form::Stream | Form::Windows(_) => ExpectedForm::Stream(data.likely_rate()),
    };
    (columns, form)
}

#[track_caller]
fn load(path: &Path, columns: &Columns, expected_form: ExpectedForm) -> Dataset {
    load_saying(path, columns, expected_form, &[])
}

/// Loads `path`, and asserts that the loader's messages have all of `words`.
#[track_caller]
fn load_saying(
    path: &Path,
    columns: &Columns,
    expected_form: ExpectedForm,
    words: &[&str],
) -> Dataset {
    let ui = Ui::recording();
    let data = formats::load(path, columns, expected_form, &ui).unwrap();
    assert_says(&ui.transcript(), words);
    data
}

/// Asserts that reading `path` in any form fails, and that the message has all of `words`.
#[track_caller]
fn refuses(path: &Path, columns: &Columns, words: &[&str]) {
    refuses_as(path, columns, ExpectedForm::Detect, words);
}

/// Asserts that reading `path` as `expected_form` fails, and that the message has all of `words`.
#[track_caller]
fn refuses_as(path: &Path, columns: &Columns, expected_form: ExpectedForm, words: &[&str]) {
    let result = formats::load(path, columns, expected_form, &Ui::default());
    let error = result.map(|data| data.channels).unwrap_err();
    assert_says(&format!("{error:#}"), words);
}

/// The label of each recording; empty for one that has none.
fn labels(data: &Dataset) -> Vec<&str> {
    let labels = data
        .recordings
        .iter()
        .map(|recording| recording.label.as_deref());
    labels.map(Option::unwrap_or_default).collect()
}

/// The values of all recordings, one after another.
fn values(data: &Dataset) -> Vec<f32> {
    data.recordings
        .iter()
        .flat_map(|recording| recording.values.clone())
        .collect()
}

fn lengths(data: &Dataset) -> Vec<usize> {
    Vec::from_iter(
        data.recordings
            .iter()
            .map(|recording| data.length(recording)),
    )
}

fn hertz(data: &Dataset) -> Option<f32> {
    data.rate.map(|rate| rate.hertz)
}
