//! One log, as people and their programs save it.

use super::{
    assert_says, labels, like, load, load_saying, refuses, refuses_as, training, values, with,
    write, write_one,
};
use crate::support::logs;
use host_train::dataset::{Decimal, ExpectedForm, ReadOptions};
use host_train::formats::{self, Columns};
use host_train::support::ui::Ui;

/// The rows of a clean log, without its header.
fn cells() -> Vec<Vec<String>> {
    let rows = logs::rows(&logs::wave(5.0, 130, &mut logs::random(3)), "médium", 0, 20);
    rows.lines()
        .map(|row| row.split(',').map(String::from).collect())
        .collect()
}

fn text(header: &str, row: impl Fn(&[String]) -> String) -> String {
    String::from_iter(
        [header.to_owned()]
            .into_iter()
            .chain(cells().iter().map(|cells| row(cells) + "\n")),
    )
}

fn timed(name: &str, spell: fn(f64) -> String) -> String {
    let header = format!("{name},tiny,large,fixed,label\n");
    text(&header, |row| {
        format!(
            "{},{}",
            spell(row[0].parse::<f64>().unwrap() / 1000.0),
            row[1..].join(",")
        )
    })
}

#[test]
fn every_spelling_gives_the_clean_files_result() {
    let clean = text(&format!("{}\n", logs::HEADER), |row| row.join(","));
    let german = clean.replace(',', ";").replace('.', ",");
    let utf16 = |unit: fn(u16) -> [u8; 2]| {
        Vec::from_iter(
            format!("\u{FEFF}{}", clean.replace(',', "\t"))
                .encode_utf16()
                .flat_map(unit),
        )
    };
    let texts = [
        german.clone(),
        format!(
            "sep=;\n{}",
            german.replace(";9", ";9.").replace(";8", ";8.")
        ),
        german.replace(';', "\t"),
        text("time_ms,tiny,large,fixed,label\n", |row| {
            format!("\"{}\"", row.join("\",\"").replace('.', ","))
        }),
        format!("\u{FEFF}{}", clean.replace('\n', "\r\n")),
        clean.replace('\n', "\r"),
        clean.replace('\n', ",\n\n,,,,,\n"),
        clean.replace(',', " , "),
        format!("Logger 7, firmware 2.1\n\n{clean}"),
        format!("Bench test,,,,\nRate,50,,,\n,,,,\n{clean}"),
        format!("# made by savetxt\n# {clean}# end\n"),
        text("time_ms,tiny,large,fixed,label\nms,V,Pa,V,\n", |row| {
            row.join(",")
        }),
        text("", |row| row.join(",")),
        text("", |row| row[1..].join("\t")),
        text("LABEL,Fixed,TINY,Time (ms),large\n", |row| {
            [4, 3, 1, 0, 2].map(|at| &*row[at]).join(",")
        }),
        text(",time_ms,tiny,large,fixed,label\n", |row| {
            format!("7,{}", row.join(","))
        }),
        timed("Time [s]", |seconds| format!("{seconds:.2}")),
        timed("timeStamp", |seconds| {
            format!("{:.0}", 1.7e12 + seconds * 1e3)
        }),
        timed("time_us", |seconds| format!("{:.0}", seconds * 1e6)),
        timed("datetime", |seconds| {
            format!("2024-03-01T09:15:{seconds:06.3}Z")
        }),
        timed("Date,Uhrzeit", |seconds| {
            format!("01.03.2024,09:15:{seconds:06.3}")
        }),
        timed("when", |seconds| format!("3/1/2024 9:15:{seconds:05.2} PM")),
    ];
    let windows = Vec::from_iter(german.chars().map(|c| c as u8));
    let files = texts.map(String::into_bytes).into_iter().chain([
        windows,
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ]);
    let expected = load(
        &write_one("spelt.csv", &clean),
        &training(),
        ExpectedForm::Detect,
    );
    assert_eq!(labels(&expected), ["médium"]);
    assert_eq!(values(&expected).len(), 3 * 130);
    let (columns, form) = like(&expected);
    for bytes in files {
        let start = String::from_utf8_lossy(&bytes[..200]);
        let ui = Ui::default();
        let found =
            formats::load(&write_one("spelt.csv", &bytes), &columns, form, &ui).expect(&start);
        assert_eq!(labels(&found), labels(&expected), "{start}");
        assert_eq!(values(&found), values(&expected), "{start}");
        assert_eq!(ui.warnings(), [""; 0], "{start}");
    }
    // The spelt times are read, and not just passed over.
    let slow = timed("when", |seconds| format!("09:15:{:06.3}", 2.0 * seconds));
    refuses_as(&write_one("spelt.csv", slow), &columns, form, &["25 Hz"]);
}

fn with_decimal(decimal: Decimal) -> Columns {
    with(ReadOptions {
        decimal: Some(decimal),
        ..ReadOptions::default()
    })
}

#[test]
fn what_is_ambiguous_is_refused_and_a_flag_settles_it() {
    let row = |row| {
        format!(
            "{}.{:03};{};{}\n",
            1 + row % 2,
            row * 37 % 100,
            row % 7,
            row % 2
        )
    };
    let rows = String::from_iter((0..60).map(row));
    let path = write_one("ambiguous.csv", format!("a;b;label\n{rows}"));
    refuses(
        &path,
        &training(),
        &["ambiguous.csv, line 2", "1 or 1000", "--decimal"],
    );
    for (decimal, value) in [(Decimal::Comma, 2037.0), (Decimal::Point, 2.037)] {
        let data = load(&path, &with_decimal(decimal), ExpectedForm::Detect);
        assert_eq!(data.recordings[1].values, [value, 1.0]);
    }

    let path = write_one("ambiguous.csv", rows.replace(';', ","));
    let unlabelled = load_saying(
        &path,
        &training(),
        ExpectedForm::Detect,
        &["there is no header"],
    );
    let error = unlabelled.labelled(&Ui::default()).unwrap_err();
    assert_says(&error.to_string(), &["--label"]);
    let third = Columns {
        label: Some("3".into()),
        ..training()
    };
    let data = load(&path, &third, ExpectedForm::Detect);
    assert_eq!(data.channels, ["column1", "column2"]);

    let (columns, form) = like(&data);
    assert_eq!(labels(&load(&path, &columns, form)), ["0", "1"].repeat(30));
    let wider = write_one("ambiguous.csv", "1,2,3,4\n5,6,7,8\n");
    refuses_as(
        &wider,
        &columns,
        form,
        &["no header", "4 columns", "--ignore"],
    );
}

/// A table whose two channels have these `names`.
fn table(names: &str) -> String {
    let table = String::from_utf8(logs::table(&["a", "b"], 80, 0.5, 0)).unwrap();
    table.replace("u,v", names)
}

#[test]
fn no_column_or_row_is_lost_without_a_word() {
    let path = write_one(
        "lost.csv",
        table("t,rh") + "# paused, battery low, resumed\n1,1,NaN\n",
    );
    let data = load_saying(
        &path,
        &training(),
        ExpectedForm::Detect,
        &["\"t\" hold times"],
    );
    assert_eq!(data.channels, ["rh"]);
    let ui = Ui::recording();
    assert_eq!(data.labelled(&ui).unwrap().recordings.len(), 80);
    assert_says(&ui.transcript(), &["1 row without a label"]);

    let both = Columns {
        channels: Some(vec!["t".into(), "rh".into()]),
        ..training()
    };
    let data = load(&path, &both, ExpectedForm::Detect);
    assert_eq!(data.channels, ["t", "rh"]);
    assert_eq!(data.labels(), ["a", "b"]);
}

#[test]
fn channels_that_numbers_name_are_found_in_another_order() {
    let read =
        |text: &str, columns: &Columns, form| load(&write_one("numbered.csv", text), columns, form);
    let (columns, form) = like(&read(&table("410,435"), &training(), ExpectedForm::Detect));
    for text in ["435,410\n0.1,1.1\n0.2,0.1\n", "1.1,0.1\n0.1,0.2\n"] {
        assert_eq!(values(&read(text, &columns, form)), [1.1, 0.1, 0.1, 0.2]);
    }
}

#[test]
fn a_flag_makes_one_column_of_numbers_with_decimal_commas() {
    let files = [("low", 3), ("high", 9)].map(|(label, whole)| {
        let rows = String::from_iter((0..40).map(|row| format!("{whole},{}\n", row * 37 % 100)));
        (format!("{label}.csv"), format!("Druck\n{rows}"))
    });
    let data = load(
        &write("one-column", files),
        &with_decimal(Decimal::Comma),
        ExpectedForm::Table,
    );
    assert_eq!(data.channels, ["Druck"]);
    assert_eq!(data.recordings[1].values, [9.37]);
}
