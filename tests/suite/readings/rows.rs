//! Tables against logs without a clock, and columns that are no sensor's.

use super::{hertz, lengths, load, refuses, text, training, with, write, write_one};
use crate::support::logs;
use host_train::dataset::{ExpectedForm, Form, Grouped, ReadOptions};
use host_train::formats::Columns;
use rand::RngExt;

/// A table of 400 independent rows, sorted by label, with one more column that `cell` fills.
fn table(name: &str, cell: impl Fn(usize) -> String) -> String {
    let random = &mut logs::random(1);
    let rows = (0..400).map(|row| {
        let [u, v, w]: [f32; 3] = random.random();
        format!("{u},{v},{w},{},c{}\n", cell(row), row / 200)
    });
    format!("u,v,w,{name},label\n{}", String::from_iter(rows))
}

#[test]
fn a_log_without_a_clock_is_no_table() {
    let log = text("x,label", 400, |row, x| format!("{x},c{}", row / 200));
    let path = write_one("clockless.csv", log);
    refuses(
        &path,
        &training(),
        &["samples in time", "--window", "--table"],
    );
    assert_eq!(
        lengths(&load(&path, &training(), ExpectedForm::Table)),
        [1; 400]
    );
    let rate = Columns {
        rate: Some(50.0),
        ..training()
    };
    let data = load(&path, &rate, ExpectedForm::Detect);
    assert_eq!((hertz(&data), lengths(&data)), (Some(50.0), vec![200, 200]));
}

#[test]
fn several_files_of_each_class_are_recordings_even_if_they_are_noise() {
    let random = &mut logs::random(0);
    let files = (0..4).map(|index| {
        let rows = (0..50).map(|_| format!("{}\n", random.random::<f32>()));
        let name = format!("{}/{index}.csv", ["hum", "hiss"][index % 2]);
        (name, format!("x\n{}", String::from_iter(rows)))
    });
    let folder = write("noise", files);
    refuses(&folder, &training(), &["several files", "--window 50"]);
    let data = load(&folder, &training(), ExpectedForm::Stream(None));
    assert_eq!(Grouped::new(data).count(), 4);
}

#[test]
fn a_table_may_be_sorted_by_its_label_and_by_a_feature() {
    let sorted = table("size", |row| (row as f64 / 50.0).exp().to_string());
    let data = load(
        &write_one("sorted.csv", sorted),
        &training(),
        ExpectedForm::Detect,
    );
    assert_eq!((data.form, data.channels.len()), (Form::Table, 4));
}

#[test]
fn blank_rows_separate_recordings_unless_the_log_is_double_spaced() {
    for (every, blank, expected) in [
        (40, "\n", &[40, 40, 40][..]),
        (40, "\r\n,,", &[40, 40, 40]),
        (1, "\n", &[120]),
    ] {
        let log = text("x,y,label", 120, |row, x| {
            let end = if row % every == every - 1 { blank } else { "" };
            format!("{x},{},a{end}", -x)
        });
        let data = load(
            &write_one("blank.csv", log),
            &training(),
            ExpectedForm::Stream(None),
        );
        assert_eq!(lengths(&data), expected);
    }
}

#[test]
fn an_identifier_is_known_by_its_name_or_by_its_blocks() {
    for (name, rows_each) in [("UserID", 1), ("who", 40)] {
        let rows = table(name, |row| (row / rows_each * 3 % 5).to_string());
        let path = write_one("identifier.csv", rows);
        refuses(&path, &training(), &[&format!("--group {name:?}")]);
        let grouped = Columns {
            group: Some(name.into()),
            ..training()
        };
        assert_eq!(
            Grouped::new(load(&path, &grouped, ExpectedForm::Detect)).count(),
            5
        );
        let chosen = Columns {
            channels: Some(["u", "v", "w", name].map(String::from).into()),
            ..training()
        };
        assert_eq!(load(&path, &chosen, ExpectedForm::Detect).channels.len(), 4);
    }
}

#[test]
fn a_counter_is_neither_a_channel_nor_the_clock() {
    let path = write_one("counter.csv", table("n", |row| (row % 256).to_string()));
    let data = load(&path, &training(), ExpectedForm::Detect);
    assert_eq!(data.channels, ["u", "v", "w"]);
    assert_eq!(data.form, Form::Table);
}

#[test]
fn a_column_of_a_file_without_a_header_answers_to_its_printed_name() {
    let log = text("", 50, |row, x| format!("{},{},{x}", 20 * row, 7 * row));
    let folder = write(
        "headerless",
        ["a.csv", "b.csv"].map(|name| (name.into(), &log)),
    );
    refuses(&folder, &training(), &["--ignore \"column2\""]);
    let ignoring = with(ReadOptions {
        ignore: vec!["column2".into()],
        ..ReadOptions::default()
    });
    assert_eq!(
        load(&folder, &ignoring, ExpectedForm::Detect).channels,
        ["column3"]
    );
}

#[test]
fn measurements_are_no_classes_but_many_numbered_classes_are() {
    let labelled = |label: fn(usize) -> f64| {
        let rows = text("x,label", 600, |row, x| format!("{x},{}", label(row)));
        write_one("measured.csv", rows)
    };
    for label in [|row| (row % 50) as f64 / 4.0, |row| (row % 300) as f64] {
        refuses(&labelled(label), &training(), &["a measurement"]);
    }
    let data = load(
        &labelled(|row| (row % 50) as f64),
        &training(),
        ExpectedForm::Detect,
    );
    assert_eq!(data.labels().len(), 50);
}
