//! The names of files, their layouts, and the limits on a line.

use super::{load, refuses, text, training, write, write_one};
use crate::support::{npy, run};
use host_train::dataset::{ExpectedForm, Form, Grouped, LabelSource};
use host_train::formats::Columns;
use std::path::PathBuf;

/// A log at each of the `paths`, whose clock starts at `start` of the file's position.
fn logs(name: &str, paths: &str, start: fn(usize) -> usize) -> PathBuf {
    let files = paths.split(' ').enumerate().map(|(index, path)| {
        let line = |row, x| format!("{},{x}", start(index) + 20 * row);
        (format!("{path}.csv"), text("time_ms,x", 40, line))
    });
    write(name, files)
}

#[test]
fn names_that_give_two_sets_of_classes_are_refused_with_both() {
    for (paths, guess, classes) in [
        (
            "tilt_up tilt_down rest",
            "first-word",
            "rest tilt_down tilt_up",
        ),
        ("ann/sit_1 ann/run_1 bo/sit_1 bo/run_1", "folder", "run sit"),
        (
            "p1_sit p1_run p2_sit p2_run",
            "first-word",
            "p1_run p1_sit p2_run p2_sit",
        ),
    ] {
        let folder = logs("rivals", paths, |_| 0);
        let guess = format!("--label-from {guess}");
        refuses(&folder, &training(), &[&guess, "--label-from prefix"]);
        let named = Columns {
            label_source: Some(LabelSource::Prefix),
            ..training()
        };
        assert_eq!(
            load(&folder, &named, ExpectedForm::Detect)
                .labels()
                .join(" "),
            classes
        );
    }
    for paths in [
        "sit_ann sit_bo run_ann run_bo",
        "sit/log_1 sit/log_2 run/log_1",
    ] {
        let data = load(
            &logs("rivals", paths, |_| 0),
            &training(),
            ExpectedForm::Detect,
        );
        assert_eq!(data.labels(), ["run", "sit"]);
    }
}

#[test]
fn two_folders_are_two_groups() {
    let paths = "sit/ann/1 sit/ann/2 sit/bo/1 run/ann/1 run/bo/1 run/bo/2";
    let data = load(
        &logs("two", paths, |_| 0),
        &training(),
        ExpectedForm::Detect,
    );
    assert_eq!(Grouped::new(data).groups, [0, 1, 1, 0, 0, 1]);
}

#[test]
fn two_sensors_do_not_pass_for_two_recordings() {
    let named = logs("sensors", "sit/1_acc sit/1_gyro run/1_acc", |_| 0);
    refuses(&named, &training(), &["different sensors"]);
    let paths = "sit/wrist sit/hip run/wrist run/hip";
    let timed = logs("sensors", paths, |file| 60_000 * (1 + file / 2));
    refuses(&timed, &training(), &["cover the same time"]);
}

#[test]
fn a_layout_that_is_not_read_is_named() {
    for (name, contents, cause) in [
        ("a.txt", "1.5 2 3\n4 5.5 6\n", "spaces separate"),
        ("a.txt", "x:1,y:2\nx:3,y:4\n", "name:value"),
        (
            "a.txt",
            "9:15:02.040 -> 1,2\n9:15:02.060 -> 3,4\n",
            "serial monitor",
        ),
        ("a.txt", "a,1.5,2;\na,3,4;\n", "a semicolon ends each line"),
        (
            "a.csv",
            "x,y\n1,2\n3,4\nx,y\n5,6\n7,8\n9,1\n",
            "header is repeated",
        ),
        ("a.csv", "x,y,z\n1,,0x3\n2,,0x3\n", "--ignore \"y,z\""),
        ("a.mat", "MATLAB", "a MATLAB file"),
        ("a.cbor", "", "a CBOR file"),
    ] {
        let folder = write("layouts", [(name.to_owned(), contents)]);
        refuses(&folder, &training(), &[cause]);
    }
}

#[test]
fn an_array_with_its_channels_first_needs_a_flag() {
    let array = npy::bytes(npy::F64, [4, 3, 50], |[n, c, t]| (n + c * t) as f64);
    let path = write_one("first.npy", array);
    refuses(&path, &training(), &["channels come first", "--window 3"]);
    assert_eq!(
        load(&path, &training(), ExpectedForm::Stream(None)).form,
        Form::Windows(3)
    );
}

#[test]
fn every_text_reader_limits_a_line() {
    let rows = "1,2,a\n".repeat(20_000);
    let long = "7".repeat((1 << 20) + 1);
    for (text, cause) in [
        (long.clone(), "1 MiB"),
        (
            format!("x,y,label\n{rows}{long}\n"),
            "line 20002: a line may have up to 1 MiB",
        ),
        (
            format!("x,y,label\n1,2,\"a\n{}", rows.repeat(10)),
            "line 2: a quote is not closed",
        ),
    ] {
        refuses(&write_one("long.csv", text), &training(), &[cause]);
    }
    let path = write_one("long.csv", long);
    run(path.parent().unwrap(), "score long.csv").fails(&["1 MiB"]);
    let labelled = Columns {
        label_file: Some(path),
        ..training()
    };
    let array = write_one("long.npy", npy::bytes(npy::F64, [2, 2], |_| 0.0));
    refuses(&array, &labelled, &["1 MiB"]);
    for name in ["long.ts", "long.json"] {
        let path = write_one(name, " ".repeat(65 << 20));
        refuses(&path, &training(), &["64 MiB"]);
        std::fs::remove_file(path).unwrap();
    }
}
