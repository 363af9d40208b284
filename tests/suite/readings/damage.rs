//! Damage costs only the rows that it touches, up to a share of each file.

use super::{assert_says, lengths, refuses, text, training, write, write_one};
use host_train::dataset::{Dataset, ExpectedForm};
use host_train::formats;
use host_train::support::ui::Ui;
use std::path::Path;

const ROWS: usize = 100;

/// The lines of a clean log, with its header.
fn lines() -> Vec<Vec<u8>> {
    let log = text("time_ms,x,y,label", ROWS, |row, x| {
        format!("{},{x:.3},{:.3},walk", 20 * row + 7, -x)
    });
    log.lines().map(Vec::from).collect()
}

fn load_warned(path: &Path) -> (Dataset, Vec<String>) {
    let ui = Ui::default();
    let data = formats::load(path, &training(), ExpectedForm::Stream(None), &ui).unwrap();
    (data, ui.warnings())
}

#[test]
fn a_damaged_row_ends_a_recording_and_later_rows_keep_their_numbers() {
    let cases: [(&[u8], &str); _] = [
        (b"807,,1,walk", "\"x\" is empty"),
        (b"807,NaN,1,walk", "not a finite number"),
        (b"807,1e39,1,walk", "not a finite number"),
        (
            b"807,0.28-0.94,1,walk",
            "\"0.28-0.94\", which is not a number",
        ),
        (b"807,1,walk", "4 columns but this row has 3"),
        (b"807,1,2,wa827,1,2,walk", "this row has 7"),
        (b"807,\"1,2,walk", "a quote is not closed"),
        (b"807,1,2,wa\x02k", "control character"),
        (b"807,\x83\x41\x83\x43,2,walk", "not a number"),
        (b"Sensor error", "this row has 1"),
    ];
    for (row, cause) in cases {
        let mut lines = lines();
        lines[41] = row.into();
        let (data, warnings) = load_warned(&write_one("damaged.csv", lines.join(&b'\n')));
        assert_eq!(lengths(&data), [40, 59], "{cause}");
        assert_eq!(data.recordings[1].first_row, 41);
        assert!(!data.recordings[1].follows(&data.recordings[0]));
        assert_eq!(warnings.len(), 1, "{warnings:?}");
        assert_says(
            &warnings[0],
            &["1 damaged row", "damaged.csv, line 42", cause],
        );
    }
}

#[test]
fn whatever_ends_a_file_costs_no_whole_row() {
    let whole = lines().join(&b'\n');
    assert_eq!(load_warned(&write_one("ends.csv", &whole)).1, [""; 0]);
    let summary = "\nSamples: 100\nmean,0.5".repeat(10);
    for end in [
        &b"\n2007,0.1"[..],
        b"\n2007,0.1,2,wa",
        b"\nLogging stopped\n",
        summary.as_bytes(),
        b"\n\x1a",
        &[b"\n", &[0; 3 << 20][..]].concat(),
    ] {
        let (data, warnings) = load_warned(&write_one("ends.csv", [&whole, end].concat()));
        assert_eq!(
            (lengths(&data), data.labels()),
            (vec![ROWS], vec!["walk".into()])
        );
        assert_says(&warnings.concat(), &["line 102"]);
    }
}

#[test]
fn a_last_number_that_has_lost_decimals_is_dropped() {
    let log = text("x,y", ROWS, |_, x| format!("{x:.3},{:.3}", -x));
    let (data, warnings) = load_warned(&write_one("cut.csv", &log[..log.len() - 3]));
    assert_eq!(lengths(&data), [ROWS - 1]);
    assert_says(&warnings.concat(), &["cut short"]);
}

#[test]
fn a_header_that_ran_into_the_first_row_keeps_its_whole_names() {
    let rows = text("", ROWS, |row, x| format!("{},{x},{},,0x03", 20 * row, -x));
    let path = write_one(
        "header.csv",
        format!("time_ms,x,y,pres{}", rows.trim_start()),
    );
    let (data, warnings) = load_warned(&path);
    assert_eq!(
        (data.channels.join(" "), lengths(&data)),
        ("x y".into(), vec![ROWS - 1])
    );
    assert_says(&warnings.concat(), &["header is cut short"]);
}

fn with_damage(rows: usize) -> Vec<u8> {
    let mut lines = lines();
    (1..=rows).for_each(|row| lines[10 * row] = b"7,1,,walk".into());
    lines.join(&b'\n')
}

#[test]
fn one_warning_counts_the_damage_of_all_files() {
    let files = [("a.csv", 0), ("b.csv", 2), ("c.csv", 5)]
        .map(|(name, rows)| (name.into(), with_damage(rows)));
    let (_, warnings) = load_warned(&write("damage", files));
    assert_eq!(warnings.len(), 1);
    assert_says(&warnings[0], &["7 damaged rows", "b.csv, line 11"]);
}

#[test]
fn more_than_a_twentieth_is_refused() {
    let words = ["too.csv, line 11", "6 of 100 rows", "5%", "--ignore \"y\""];
    refuses(&write_one("too.csv", with_damage(6)), &training(), &words);
    // Rows of another width are no footer if they go on.
    let other = [lines().join(&b'\n'), b"\n1,2".repeat(40)].concat();
    refuses(
        &write_one("too.csv", other),
        &training(),
        &["40 of 140 rows"],
    );
}

#[test]
fn a_rare_label_in_another_encoding_is_not_taken_for_damage() {
    let mut lines = lines();
    lines[41] = b"807,1,2,\x83\x89\x83\x93\x83\x6a\x83\x93\x83\x4f".into();
    refuses(
        &write_one("rare.csv", lines.join(&b'\n')),
        &training(),
        &["line 42", "--encoding"],
    );
}
