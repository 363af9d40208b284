//! Tables with a whole window in each row.

use super::{like, load, refuses, training, values, write_one};
use crate::support::logs;
use host_train::dataset::{Dataset, ExpectedForm, Form};
use host_train::formats::Columns;
use rand::RngExt;
use std::path::PathBuf;

const SAMPLES: usize = 48;

/// Sixty labelled rows, in which `value` fills each of `width` columns from a random phase.
fn rows(name: &str, header: &[String], width: usize, value: impl Fn(usize, f64) -> f64) -> PathBuf {
    let random = &mut logs::random(0);
    let mut text = String::from_iter(header.iter().map(|name| format!("{name},")));
    text += if header.is_empty() { "" } else { "label\n" };
    for row in 0..60 {
        let phase = random.random_range(0.0..6.3);
        text.extend((0..width).map(|column| {
            format!(
                "{:.3},",
                value(column, phase) + random.random_range(-0.1..0.1)
            )
        }));
        text += ["a\n", "b\n"][row % 2];
    }
    write_one(name, text)
}

fn wave(sample: usize, phase: f64) -> f64 {
    (sample as f64 / 2.0 + phase).sin()
}

/// Three channels that take turns, around 0, 5 and 10.
fn three(column: usize, phase: f64) -> f64 {
    wave(column / 3, phase) + 5.0 * (column % 3) as f64
}

#[track_caller]
fn assert_three_channels(data: &Dataset) {
    assert_eq!(
        (data.form, data.channels.len()),
        (Form::Windows(SAMPLES), 3)
    );
    assert!(
        (values(data).iter().enumerate())
            .all(|(at, value)| (value - 5.0 * (at % 3) as f32).abs() < 1.2)
    );
}

#[test]
fn rows_without_names_are_windows_of_the_channels_that_they_show() {
    let one = load(
        &rows("one.csv", &[], SAMPLES, wave),
        &training(),
        ExpectedForm::Detect,
    );
    assert_eq!((one.form, one.channels.len()), (Form::Windows(SAMPLES), 1));
    let path = rows("three.csv", &[], 3 * SAMPLES, three);
    let data = load(&path, &training(), ExpectedForm::Detect);
    assert_three_channels(&data);
    let (columns, form) = like(&data);
    std::fs::write(path.with_file_name("about.csv"), "Three axes\nat rest").unwrap();
    assert_eq!(
        values(&load(path.parent().unwrap(), &columns, form)),
        values(&data)
    );
    assert_eq!(
        load(&path, &training(), ExpectedForm::Table).form,
        Form::Table
    );
}

#[test]
fn names_give_the_channels_in_either_order_and_a_plain_log_fits_them() {
    let name = |axis: usize, sample: usize| format!("a{}_{sample}", ["x", "y", "z"][axis]);
    let in_turns = Vec::from_iter((0..3 * SAMPLES).map(|column| name(column % 3, column / 3)));
    let in_blocks =
        Vec::from_iter((0..3 * SAMPLES).map(|column| name(column / SAMPLES, column % SAMPLES)));
    let data = load(
        &rows("turns.csv", &in_turns, 3 * SAMPLES, three),
        &training(),
        ExpectedForm::Detect,
    );
    assert_three_channels(&data);
    let (columns, form) = like(&data);
    let blocks = |column, phase| three(3 * (column % SAMPLES) + column / SAMPLES, phase);
    assert_three_channels(&load(
        &rows("blocks.csv", &in_blocks, 3 * SAMPLES, blocks),
        &columns,
        form,
    ));
    let log = write_one("plain.csv", "az,ay,ax\n3,2,1\n6,5,4\n");
    assert_eq!(
        values(&load(&log, &columns, form)),
        [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]
    );
}

#[test]
fn spectra_and_features_stay_tables_unless_windows_are_asked_for() {
    let spectra = rows("spectra.csv", &[], SAMPLES, |column, phase| {
        wave(column, 0.0) * (1.0 + phase)
    });
    assert_eq!(
        load(&spectra, &training(), ExpectedForm::Detect).form,
        Form::Table
    );
    let noise = rows("noise.csv", &[], SAMPLES, |_, _| 0.0);
    assert_eq!(
        load(&noise, &training(), ExpectedForm::Detect).form,
        Form::Table
    );
    let for_signals = Columns {
        needs_windows: true,
        ..training()
    };
    assert_eq!(
        load(&spectra, &for_signals, ExpectedForm::Detect).form,
        Form::Windows(SAMPLES)
    );
}

#[test]
fn channels_that_may_take_turns_need_a_flag() {
    let path = rows("doubt.csv", &[], 2 * SAMPLES, |column, phase| {
        wave(column / 2, phase + 2.5 * (column % 2) as f64)
    });
    refuses(&path, &training(), &["--axes 1 or --axes 2"]);
    let axes = |axes| Columns {
        axes: Some(axes),
        ..training()
    };
    assert_eq!(
        load(&path, &axes(2), ExpectedForm::Detect).form,
        Form::Windows(SAMPLES)
    );
    refuses(&path, &axes(5), &["96 values"]);
}

#[test]
fn numbered_sensors_with_a_clock_stay_a_stream() {
    let names =
        (0..3 * SAMPLES).map(|column| format!("{}{}", ["x", "y", "z"][column % 3], column / 3));
    let header = Vec::from_iter(["time_ms".into()].into_iter().chain(names));
    let row = std::cell::Cell::new(0.0);
    let value = |column: usize, phase| match column.checked_sub(1) {
        Some(column) => three(column, phase),
        None => row.replace(row.get() + 20.0),
    };
    let path = rows("timed.csv", &header, header.len(), value);
    assert_eq!(
        load(&path, &training(), ExpectedForm::Detect)
            .channels
            .len(),
        3 * SAMPLES
    );
}

#[test]
fn a_file_of_labels_serves_rows_of_text_too() {
    let labels = write_one("row-labels.txt", "a\nb\nb\n");
    let columns = Columns {
        label_file: Some(labels),
        axes: Some(1),
        ..training()
    };
    let data = load(
        &write_one("rows.txt", "1 2\n3 4\n5 6\n"),
        &columns,
        ExpectedForm::Detect,
    );
    assert_eq!(
        (data.form, super::labels(&data)),
        (Form::Windows(2), vec!["a", "b", "b"])
    );
}
