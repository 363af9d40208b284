//! The names of files, their layouts, and the limits on a line.

use super::{
    labels, like, load, load_saying, refuses, text, training, values, with, write, write_one,
};
use crate::support::{npy, run};
use host_train::dataset::{ExpectedForm, Form, Grouped, LabelSource, ReadOptions};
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
fn names_that_only_one_reading_fits_need_no_flag() {
    for (paths, classes, groups) in [
        (
            "side_up side_down hard_tap soft_tap still",
            "hard_tap side_down side_up soft_tap still",
            5,
        ),
        (
            "p1/sit_1 p1/run_1 p2/sit_1 p2/run_1 p3/sit_1 p3/run_1",
            "run sit",
            3,
        ),
    ] {
        let data = load(
            &logs("sure", paths, |_| 0),
            &training(),
            ExpectedForm::Detect,
        );
        assert_eq!(data.labels().join(" "), classes);
        assert_eq!(Grouped::new(data).count(), groups);
    }
}

#[test]
fn patterns_pick_the_files_and_give_labels_and_groups_and_are_remembered() {
    let folder = logs(
        "patterns",
        "A-sit-1 A-run-2 B-sit-3 old/B-run-4 draft",
        |_| 0,
    );
    let reading = ReadOptions {
        files: vec!["?-*".into(), "!OLD".into()],
        names: Some("{group}-{label}-*".into()),
        ..ReadOptions::default()
    };
    let data = load(&folder, &with(reading), ExpectedForm::Detect);
    let (columns, form) = like(&data);
    for data in [
        load_saying(&folder, &columns, form, &["the model's --files"]),
        data,
    ] {
        assert_eq!(labels(&data), ["run", "sit", "sit"]);
        assert_eq!(Grouped::new(data).names(), ["A", "B"]);
    }
    let other = load(&logs("unlike", "x y", |_| 0), &columns, form);
    assert_eq!(labels(&other), ["", ""]);
}

#[test]
fn a_typed_accent_in_a_pattern_matches_a_name_from_macos() {
    let names = "e\u{301}-sit \u{e9}-run u\u{308}-hop \u{fc}-jog";
    let folder = logs("accents", names, |_| 0);
    for (left_out, pattern) in [
        ("!\u{fc}*", "\u{e9}-{label}"),
        ("!u\u{308}*", "e\u{301}-{label}"),
    ] {
        let reading = ReadOptions {
            files: vec![left_out.into()],
            names: Some(pattern.into()),
            ..ReadOptions::default()
        };
        let data = load(&folder, &with(reading), ExpectedForm::Detect);
        assert_eq!(data.labels(), ["run", "sit"]);
    }
}

#[test]
fn a_blank_first_file_does_not_let_the_others_keep_their_own_columns() {
    let files = [
        ("a.csv", "\n"),
        ("b.csv", "x,y\n1,2\n"),
        ("c.csv", "y,x\n4,3\n"),
    ];
    let folder = write("blank", files.map(|(name, text)| (name.into(), text)));
    let data = load(&folder, &training(), ExpectedForm::Table);
    assert_eq!(values(&data), [1.0, 2.0, 3.0, 4.0]);
}

#[test]
fn a_format_that_is_not_read_is_named() {
    for (name, cause) in [
        ("a.mat", "a MATLAB file"),
        ("a.xls", "save it as .xlsx or CSV"),
        ("a.tar.gz", "an archive"),
        ("a.json", "no other layout of JSON"),
        ("a.npy", "name the file itself"),
        ("a.xyz", "\"*.xyz\""),
        ("a.dat", "as binary files"),
    ] {
        let folder = write("formats", [(name.to_owned(), "\x01\x02a")]);
        refuses(&folder, &training(), &[cause]);
    }
    let folder = logs("mixed", "run sit", |_| 0);
    std::fs::copy(folder.join("run.csv"), folder.join("hop.txt")).unwrap();
    let both = with(ReadOptions {
        files: vec!["*.csv".into(), "*.txt".into()],
        ..ReadOptions::default()
    });
    assert_eq!(
        load(&folder, &both, ExpectedForm::Detect).labels(),
        ["hop", "run", "sit"]
    );
    std::fs::write(folder.join("walk.mat"), "").unwrap();
    load_saying(
        &folder,
        &training(),
        ExpectedForm::Detect,
        &["walk.mat is a MATLAB file"],
    );
}

#[test]
fn an_arrays_channels_come_first_where_few_meet_many_samples() {
    let array = npy::bytes(npy::F64, [4, 3, 50], |[n, c, t]| (n + c * t) as f64);
    let path = write_one("first.npy", array);
    let data = load(&path, &training(), ExpectedForm::Detect);
    assert_eq!(data.form, Form::Windows(50));
    assert_eq!(data.recordings[1].values[6..9], [1.0, 3.0, 5.0]);
    let (columns, form) = like(&data);
    assert_eq!(values(&load(&path, &columns, form)), values(&data));
    let short = Columns {
        window: Some(3),
        ..training()
    };
    assert_eq!(
        load(&path, &short, ExpectedForm::Stream(None)).form,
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
