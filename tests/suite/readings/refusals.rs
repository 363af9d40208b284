//! Bad logs are refused with their file, line and cause, and doubtful ones get a warning.

use super::{
    assert_says, lengths, like, load, load_saying, refuses, refuses_as, training, with, write,
    write_one,
};
use crate::support::{folder, logs};
use host_train::dataset::{ExpectedForm, ReadOptions};
use host_train::formats::Columns;
use host_train::support::ui::Ui;
use std::fs;

#[test]
fn a_bad_table_is_refused_with_its_line() {
    let cases: [(&[u8], &[&str]); _] = [
        (b"", &["empty"]),
        (b"a,b,label\n", &["no rows"]),
        (b"a,b,label\n0,5,1,2,x\n", &["line 2", "this row has 5"]),
        (
            b"a,a,label\n1,2,x\n",
            &["line 1", "two columns are named \"a\""],
        ),
        (
            b"a,b,label\n\n\n3,oops,y\n3,,y\n1,2,x\n1,2,x\n",
            &["line 4", "\"b\"", "\"oops\""],
        ),
        (
            b"a,b,label\r\n\r\n3,,y\r\n3,,y\r\n1,2,x\r\n",
            &["line 3", "\"b\" is empty"],
        ),
        (
            b"a,b,label\r1,2,x\r3,NaN,y\r3,NaN,y\r1,2,x",
            &["line 3", "not a finite number"],
        ),
        (
            b"a\0,\0b\0\n\x001\0,\x002\0\n\0",
            &["UTF-16 without its mark"],
        ),
        (
            b"Druck\n3,25\n3,5\n4,75\n",
            &["one column", "--decimal comma"],
        ),
        (
            b"time,a,label\n9,1,x\n8,2,x\n7,1,x\n6,3,x\n5,1,x\n",
            &["oldest row first"],
        ),
        (
            b"time,a,label\n9,1,x\n9,2,x\n9,1,x\n9,3,x\n9,1,x\n",
            &["stands still"],
        ),
    ];
    for (text, words) in cases {
        refuses(
            &write_one("bad.csv", text),
            &training(),
            &[words, &["bad.csv"]].concat(),
        );
    }
}

fn log(rows: &str) -> String {
    format!("{}\n{rows}", logs::HEADER)
}

#[test]
fn rates_are_never_mixed_silently() {
    let wave = logs::wave(5.0, 200, &mut logs::random(0));
    let slow = logs::rows(&wave, "x", 0, 20);
    let fast = logs::rows(&wave[..90], "x", 4000, 10);
    let (columns, form) = like(&load(
        &write_one("slow.csv", log(&slow)),
        &training(),
        ExpectedForm::Detect,
    ));
    for (name, rows, words) in [
        (
            "fast.csv",
            fast.clone(),
            &["100 Hz", "model's is 50 Hz"][..],
        ),
        (
            "slowest.txt",
            logs::rows(&wave, "x", 0, 20_000),
            &["0.05 Hz"],
        ),
        (
            "both.csv",
            slow.clone() + &fast,
            &["both.csv, line", "50 Hz"],
        ),
    ] {
        refuses_as(&write_one(name, log(&rows)), &columns, form, words);
    }
    let files = [
        ("fast.csv".into(), log(&fast)),
        ("slow.csv".into(), log(&slow)),
    ];
    refuses(
        &write("rates", files),
        &training(),
        &["fast.csv", "100 Hz", "50 Hz", "slow.csv"],
    );
}

#[test]
fn no_recording_spans_a_gap_a_reversal_or_a_change_of_label() {
    let wave = logs::wave(5.0, 70, &mut logs::random(0));
    let pieces = [("a", 0), ("a", 1420), ("a", 100), ("b", 1500)]
        .map(|(label, start)| logs::rows(&wave, label, start, 20));
    let path = write_one("breaks.csv", log(&pieces.concat()));
    let says = ["line 72: there is a gap", "line 142: time runs backwards"];
    let data = load_saying(&path, &training(), ExpectedForm::Detect, &says);
    let first_rows = Vec::from_iter(data.recordings.iter().map(|recording| recording.first_row));
    assert_eq!(first_rows, [0, 70, 140, 210]);
    assert_eq!(lengths(&data), [70; 4]);
}

#[test]
fn files_with_other_channels_are_refused() {
    let files = [
        ("a.csv".into(), "tiny,large,label\n1,2,x\n"),
        ("b.csv".into(), "tiny,large,more,label\n1,2,3,y\n"),
    ];
    refuses(
        &write("channels", files),
        &training(),
        &["b.csv", "\"more\"", "--ignore"],
    );
}

#[test]
fn a_test_log_that_overlaps_a_training_log_gets_a_warning() {
    let folder = folder("overlap");
    logs::waves(&folder.join("data"), 3, 0);
    logs::waves(&folder.join("new"), 1, 1);
    let warnings = || {
        let [data, new] =
            ["data", "new"].map(|name| load(&folder.join(name), &training(), ExpectedForm::Detect));
        let ui = Ui::recording();
        new.check_apart_from(&data, 128, "test", &ui);
        ui.transcript()
    };
    assert_eq!(warnings(), "");
    let text = fs::read_to_string(folder.join("data/slow-1.csv")).unwrap();
    let later = Vec::from_iter(text.lines().skip(78)).join("\n");
    fs::write(folder.join("new/cut.csv"), log(&later)).unwrap();
    assert_says(&warnings(), &["test data shares rows of 1 recording"]);
}

#[test]
fn each_column_that_is_no_sensor_is_refused_with_a_flag_that_works() {
    let row = |row: u64| {
        let subject = row / 100;
        let stamp = 1_700_000_000_000 + 20 * row;
        format!(
            "{},{stamp},{subject},{},{}\n",
            20_000 * row,
            row * row % 101,
            subject % 2
        )
    };
    let rows = String::from_iter((0..800).map(row));
    let path = write_one(
        "no-sensors.csv",
        format!("time,epoc,subject,u,label\n{rows}"),
    );
    refuses(&path, &training(), &["--ignore \"epoc\""]);
    let ignoring = with(ReadOptions {
        ignore: vec!["epoc".into()],
        ..ReadOptions::default()
    });
    refuses(&path, &ignoring, &["--group \"subject\""]);

    let grouped = Columns {
        group: Some("subject".into()),
        ..ignoring
    };
    let data = load(&path, &grouped, ExpectedForm::Detect);
    assert_eq!(data.channels, ["u"]);
    let ui = Ui::recording();
    data.check_for_training(&ui);
    assert_says(&ui.transcript(), &["rises by 20000", "--time-unit"]);
}
