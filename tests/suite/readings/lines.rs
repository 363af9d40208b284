//! Logs whose lines are not plain CSV, and columns that hold no samples.

use super::{
    hertz, labels, lengths, like, load, load_saying, refuses, text, training, values, with, write,
    write_one,
};
use flate2::{Compression, write::GzEncoder};
use host_train::dataset::{Dataset, Decimal, ExpectedForm, Form, Grouped, ReadOptions};
use host_train::formats::{self, Columns};
use host_train::support::ui::Ui;
use std::io::Write;

const ROWS: usize = 60;

/// A log in which each row is `line`, with its `T`, `X` and `Y` filled in. `T` is a time of day.
fn log(header: &str, line: &str) -> String {
    text(header, ROWS, |row, x| {
        let time = format!("09:15:{:06.3}", row as f64 / 50.0);
        line.replace('X', &format!("{x:.2}"))
            .replace('Y', &format!("{:.2}", 1.0 - x))
            .replace('T', &time)
    })
}

fn stream(name: &str, contents: impl AsRef<[u8]>) -> Dataset {
    let ui = Ui::default();
    let data = formats::load(
        &write_one(name, contents),
        &training(),
        ExpectedForm::Stream(None),
        &ui,
    );
    assert_eq!(ui.warnings(), [""; 0]);
    data.unwrap()
}

#[test]
fn every_format_of_lines_gives_the_clean_files_values() {
    let clean = values(&stream("lines.csv", log("x,y", "X,Y")));
    for (header, line, channels) in [
        ("x y", "X Y", "x y"),
        ("  x     y", "  X   Y ", "x y"),
        ("x \ty", "X \t  Y ", "x y"),
        ("", "begin X Y end", "column2 column3"),
        ("x,y;", "X,Y;", "x y"),
        ("x,y", "X,Y,;", "x y"),
        ("", "(X, Y)", "column1 column2"),
        ("", "x:X,y:Y", "x y"),
        ("booting", "x = X g\ty = Y g", "x y"),
        ("", r#"{"x": X, "y": Y}"#, "x y"),
        ("09:15:00.000 -> x,y", "T -> X,Y", "x y"),
        ("x,y", "[T] X,Y,", "x y"),
        ("", "T > x:X y:Y", "x y"),
        ("", "T -> X\tY", "column1 column2"),
        ("x , y", "X , Y", "x y"),
        ("x,y", "X,Y#", "x y"),
        ("0,1", "X,Y", "column1 column2"),
        (",0,1", "7,X,Y", "0 1"),
        ("--- filters: a, b", "X,Y", "column1 column2"),
        ("", "[T,000] \x1b[0m<inf> imu: x: X, y: Y\x1b[0m", "x y"),
        ("x,spare,y,status,", "X,,Y,0x08,", "x y"),
        ("x,y,gone", "X,Y,nan", "x y"),
        ("time (a),x,time (a),y", "T,X,T,Y", "x y"),
    ] {
        let data = stream("lines.log", log(header, line));
        assert_eq!(values(&data), clean, "{line}");
        assert_eq!(data.channels.join(" "), channels, "{line}");
        let has_clock = line.starts_with(['T', '[']);
        assert_eq!(hertz(&data), has_clock.then_some(50.0), "{line}");
        let (columns, form) = like(&data);
        assert_eq!(
            values(&load(
                &write_one("lines.log", log(header, line)),
                &columns,
                form
            )),
            clean,
            "{line}"
        );
    }
}

#[test]
fn a_devices_own_clock_comes_before_a_monitors_stamps() {
    let log = text("millis,x", ROWS, |row, x| {
        format!("09:15:0{}.000 -> {},{x}", row / 40, 25 * row)
    });
    assert_eq!(hertz(&stream("stamps.txt", log)), Some(40.0));
}

#[test]
fn logs_are_found_under_their_usual_extensions_and_gzipped() {
    let plain = log("time,x,y", "T,X,Y").into_bytes();
    let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
    packed.write_all(&plain).unwrap();
    let packed = packed.finish().unwrap();
    for (extension, bytes) in [
        ("log", &plain),
        ("DAT", &plain),
        ("csv.gz", &packed),
        ("txt.gz", &packed),
    ] {
        let files = ["run_1", "run_2", "sit_1"].map(|name| (format!("{name}.{extension}"), bytes));
        let data = load(
            &write("extensions", files),
            &training(),
            ExpectedForm::Detect,
        );
        assert_eq!(
            (labels(&data), lengths(&data)),
            (vec!["run", "run", "sit"], vec![ROWS; 3])
        );
    }
}

#[test]
fn a_flag_names_a_delimiter_that_no_file_shows() {
    let delimited = |delimiter| {
        with(ReadOptions {
            delimiter: Some(delimiter),
            ..ReadOptions::default()
        })
    };
    let path = write_one("delimited.txt", "512 498\n510 502\n");
    refuses(&path, &training(), &["--delimiter space"]);
    let data = load(&path, &delimited(b' '), ExpectedForm::Table);
    assert_eq!(values(&data), [512.0, 498.0, 510.0, 502.0]);
    let data = load(
        &write_one("delimited.txt", "x/y\n1/2\n"),
        &delimited(b'/'),
        ExpectedForm::Table,
    );
    let (columns, form) = like(&data);
    for later in ["x/y\n1/2\n", "x,y\n1,2\n"] {
        assert_eq!(
            values(&load(&write_one("delimited.txt", later), &columns, form)),
            [1.0, 2.0]
        );
    }
}

#[test]
fn blocks_between_blank_rows_are_independent_recordings_without_a_flag() {
    for (line_end, pause) in [("\n", "\n"), ("\n", ",,\n"), ("\r\r\n", "\r\r\n")] {
        let block = log("", "X,Y").trim_start().replace('\n', line_end);
        let file = format!("x,y{line_end}{}", [&*block; 3].join(pause));
        let folder = write(
            "blocks",
            ["a.csv", "b.csv"].map(|name| (name.into(), &file)),
        );
        let data = load(&folder, &training(), ExpectedForm::Detect);
        assert_eq!((data.form, lengths(&data)), (Form::Stream, vec![ROWS; 6]));
        assert_eq!(Grouped::new(data).count(), 6);
    }
}

#[test]
fn blank_rows_change_nothing_where_the_clock_runs_on() {
    let log = text("time_ms,x", ROWS, |row, x| {
        format!("{}{},{x}", if row % 20 == 0 { "\n" } else { "" }, 20 * row)
    });
    assert_eq!(lengths(&stream("runs-on.csv", log)), [ROWS]);
}

#[test]
fn a_repeated_header_starts_a_recording_and_another_header_is_refused() {
    let part = format!("\u{FEFF}Logger 2.1\n{}", log("time,x,y", "T,X,Y"));
    let data = stream("again.csv", part.repeat(3));
    assert_eq!(lengths(&data), [ROWS; 3]);
    assert_eq!(Grouped::new(data).count(), 3);
    let swapped = write_one("again.csv", part + &log("time,y,x", "T,Y,X"));
    refuses(&swapped, &training(), &["another header, in line 63"]);
}

#[test]
fn a_second_clock_is_no_channel_but_a_ramp_is_in_doubt() {
    let log = |step: f64| {
        text("time_ms,uhr,x", ROWS, |row, x| {
            format!("{},{},{x}", 20 * row, step * row as f64)
        })
    };
    let data = stream("second.csv", log(0.02));
    assert_eq!(
        (&data.channels[..], &data.reading.ignore[..]),
        (&["x".into()][..], &["uhr".into()][..])
    );
    refuses(
        &write_one("second.csv", log(7.0)),
        &training(),
        &["\"uhr\" rises like a clock"],
    );
}

#[test]
fn a_column_that_is_empty_only_at_first_is_not_dropped_unseen() {
    let log = text("x,late", 9000, |row, x| {
        format!("{x},{}", if row < 8000 { "" } else { "1" })
    });
    refuses(
        &write_one("late.csv", log),
        &training(),
        &["line 8002", "--ignore \"late\""],
    );
}

#[test]
fn the_only_column_of_text_is_the_label_unless_the_names_say_otherwise() {
    let folder = |column: &str, names: [&str; 4]| {
        let files = names
            .iter()
            .zip(["left", "right", "left", "right"])
            .map(|(name, text)| {
                (
                    format!("{name}.csv"),
                    log(&format!("time,x,y,{column}"), &format!("T,X,Y,{text}")),
                )
            });
        write("texts", files)
    };
    let classes = |path: &std::path::Path, columns: &Columns| {
        load(path, columns, ExpectedForm::Detect).labels().join(" ")
    };
    let named = ["run_1", "run_2", "sit_1", "sit_2"];
    assert_eq!(
        classes(&folder("side", ["1", "2", "3", "4"]), &training()),
        "left right"
    );
    assert_eq!(
        classes(&folder("Gesture", named), &training()),
        "left right"
    );
    refuses(
        &folder("side", named),
        &training(),
        &["--label \"side\"", "--ignore \"side\""],
    );
    refuses(
        &folder("subject", ["1", "2", "3", "4"]),
        &training(),
        &["--group \"subject\""],
    );
}

#[test]
fn a_word_that_starts_every_line_is_no_label() {
    let files =
        ["run_1.txt", "run_2.txt", "sit_1.txt"].map(|name| (name.into(), log("", "data,X,Y")));
    let folder = write("marker", files);
    let data = load_saying(
        &folder,
        &training(),
        ExpectedForm::Stream(None),
        &["its prefix"],
    );
    assert_eq!(labels(&data), ["run", "run", "sit"]);
    let (columns, form) = like(&data);
    assert_eq!(
        labels(&load(&folder, &columns, form)),
        ["run", "run", "sit"]
    );
}

#[test]
fn esp_idfs_stamps_are_milliseconds() {
    let log = text("I (12) boot: ESP-IDF v5.1", ROWS, |row, x| {
        format!("\x1b[0;32mI ({}) imu: {x},{}\x1b[0m", 59_500 + 10 * row, -x)
    });
    let data = stream("idf.log", log);
    assert_eq!(
        (hertz(&data), lengths(&data), data.channels.len()),
        (Some(100.0), vec![ROWS], 2)
    );
}

#[test]
fn a_label_keeps_whatever_it_is_spelt_with() {
    for (header, label) in [
        ("l,x,y", "rpm=1200"),
        ("", "rpm=1200"),
        ("x,y,l", "C#"),
        ("x,y,l", "l"),
        ("", "None"),
    ] {
        let line = if header.ends_with('l') {
            format!("X,Y,{label}")
        } else {
            format!("{label},X,Y")
        };
        let columns = Columns {
            label: (!header.is_empty()).then(|| "l".into()),
            ..training()
        };
        let data = load(
            &write_one("spelt-label.csv", log(header, &line)),
            &columns,
            ExpectedForm::Stream(None),
        );
        assert_eq!(
            (labels(&data), values(&data).len()),
            (vec![label], 2 * ROWS)
        );
    }
}

#[test]
fn a_comma_within_a_pairs_value_needs_a_flag() {
    let path = write_one("pair-commas.txt", log("", "x:X y:Y").replace('.', ","));
    refuses(&path, &training(), &["--decimal comma"]);
    let commas = with(ReadOptions {
        decimal: Some(Decimal::Comma),
        ..ReadOptions::default()
    });
    let clean = stream("pair-points.txt", log("", "x:X y:Y"));
    assert_eq!(
        values(&load(&path, &commas, ExpectedForm::Stream(None))),
        values(&clean)
    );
}

#[test]
fn a_sample_that_spans_lines_is_refused() {
    refuses(
        &write_one("spans.txt", log("", ">x:X\n>y:Y")),
        &training(),
        &["on one line"],
    );
    let tagged = log("", "[T] <inf> acc: X,Y\n[T] <inf> gyro: Y,X");
    refuses(
        &write_one("spans.txt", tagged),
        &training(),
        &["\"gyro\"", "on one line"],
    );
    let files = ["run_1.txt", "sit_1.txt"].map(|name| (name.into(), log("", "acc,X,Y\ngyro,Y,X")));
    refuses(
        &write("tags", files),
        &training(),
        &["take turns at \"acc\", \"gyro\""],
    );
}
