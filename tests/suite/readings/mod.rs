//! Data is read rightly, or refused with its cause and a flag that settles it.

mod clocks;
mod encodings;
mod files;
mod remembered;
mod rows;

use crate::support::{folder, logs};
use host_train::dataset::{Dataset, Layout, Reading};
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

/// A new folder that holds one file.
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

fn with(reading: Reading) -> Columns {
    Columns {
        reading,
        ..training()
    }
}

#[track_caller]
fn load(path: &Path, columns: &Columns, layout: Layout) -> Dataset {
    formats::load(path, columns, layout, &Ui::default()).unwrap()
}

/// Asserts that reading `path` fails, and that the message has all of `words`.
#[track_caller]
fn refuses(path: &Path, columns: &Columns, words: &[&str]) {
    let result = formats::load(path, columns, Layout::Detect, &Ui::default());
    let message = format!("{:#}", result.map(|data| data.channels).unwrap_err());
    for word in words {
        assert!(message.contains(word), "{word:?} is not in: {message}");
    }
}

fn lengths(data: &Dataset) -> Vec<usize> {
    Vec::from_iter(data.recordings.iter().map(|own| data.length(own)))
}

fn hertz(data: &Dataset) -> Option<f32> {
    data.rate.map(|rate| rate.hertz)
}
