//! What a model keeps of its training data: the flags, the clock's step, and the range of values.

use super::{text, write};
use crate::support::{number, run};
use serde_json::json;
use std::collections::BTreeSet;
use std::fs;

/// With a quota, a model is written however poor it is.
const QUICK: &str = "--members 1 --epochs 1 --coverage 0.5 --out out";

/// Six files of two classes in the folder `data`, which `log` makes of each one's class.
fn six_logs(log: impl Fn(usize) -> String) -> impl Iterator<Item = (String, String)> {
    (0..6).map(move |index| (format!("data/c{}/{index}.csv", index % 2), log(index % 2)))
}

#[test]
fn later_commands_and_the_test_data_are_read_with_the_same_flags() {
    // The usual time column comes in bursts, the true one has another name, and 1.500 is 1500.
    let log = |class| {
        text("time;tijd;x", 96, |row, x| {
            let count = (400.0 + 200.0 * x) as usize;
            format!("{};{};{}.{count:03}", row / 8 * 90, 500 * row, 1 + class)
        })
    };
    let folder = write("flags", six_logs(log));
    let flags = "--ignore time --time tijd --time-unit us --decimal comma --window 32 --hop 32";
    run(&folder, &format!("train data --test data {flags} {QUICK}")).succeeds();
    let facts = run(&folder, "inspect out/model.credal --json").json();
    assert_eq!(facts["rate_hz"], 2000.0);
    assert_eq!(facts["channels"][0]["step"], 1.0);
    assert_eq!(
        run(&folder, "predict out/model.credal data").rows().len(),
        18
    );

    // A file's own unit and decimal mark come before the model's.
    let other = text("time_ms,x", 32, |row, _| {
        format!("{},1.125", row as f64 / 2.0)
    });
    fs::write(folder.join("other.csv"), other).unwrap();
    run(&folder, "predict out/model.credal other.csv")
        .succeeds()
        .says(&["rounds 1.125"]);
}

#[test]
fn an_accent_is_the_same_as_one_character_or_as_two() {
    let [typed, split] = ["\u{e9}t\u{e9}", "e\u{301}te\u{301}"];
    let log = |level: usize, group: &str| {
        text("time_ms,x,group", 200, |row, x| {
            format!("{},{},{group}", 20 * row, x + level as f64)
        })
    };
    // In `both`, the second file of the class has the other spelling, and so has its group.
    let sets = [
        ("split", [split; 3]),
        ("typed", [typed; 3]),
        ("both", [split, typed, split]),
    ];
    let mut files = Vec::new();
    for (set, spellings) in sets {
        for (index, spelling) in spellings.into_iter().enumerate() {
            for (label, group, level) in [(spelling, spelling, 0), ("hiver", typed, 5)] {
                let contents = log(level, &format!("{group}{index}"));
                files.push((format!("{set}/{label}/{index}.csv"), contents));
            }
        }
    }
    let folder = write("accents", files);
    let both = run(&folder, "inspect both --label-from folder --json").json();
    let count = |key: &str| both[key].as_array().unwrap().len();
    assert_eq!([count("classes"), count("groups")], [2, 3]);

    // The model keeps the spelling of its data, and with it the order in which Keras would sort them.
    let line = format!("train split --test typed --window 32 {QUICK}");
    assert!(!run(&folder, &line).succeeds().err.contains("has no class"));
    let classes =
        |model: &str| run(&folder, &format!("inspect {model} --json")).json()["classes"].clone();
    assert_eq!(classes("out/model.credal"), json!([split, "hiver"]));
    let rows = run(&folder, "predict out/model.credal typed").rows();
    assert_eq!(
        BTreeSet::from_iter(rows.iter().map(|row| &*row["label"])),
        [split, "hiver"].into()
    );
    for data in [
        "typed".into(),
        format!("typed/{typed}/0.csv --class {typed}"),
    ] {
        run(
            &folder,
            &format!("enrol out/model.credal {data} --out mine.credal"),
        )
        .succeeds();
        assert_eq!(classes("mine.credal"), json!([split, "hiver"]));
    }
    run(
        &folder,
        &format!("train split --background {typed} --window 32 {QUICK}"),
    )
    .succeeds();
}

#[test]
fn a_model_without_a_rate_still_refuses_another_step() {
    let log = |step: usize, level: usize| {
        text("time,x", 96, |row, x| {
            format!("{},{}", step * row, x + level as f64)
        })
    };
    let folder = write("step", six_logs(|class| log(500, 3 * class)));
    run(&folder, &format!("train data {QUICK}"))
        .succeeds()
        .says(&["--time-unit"]);
    assert!(run(&folder, "inspect out/model.credal --json").json()["rate_hz"].is_null());
    run(&folder, "predict out/model.credal data").succeeds();
    fs::write(folder.join("slower.csv"), log(1000, 0)).unwrap();
    run(&folder, "predict out/model.credal slower.csv").fails(&["sample rate"]);
}

#[test]
fn rare_impacts_fit_a_channels_range_and_a_sentinel_does_not_widen_it() {
    let reach = |peak: fn(usize) -> f64| {
        let log = |class| {
            text("time_ms,x", 2000, |row, x| match row % 200 {
                100 if class == 1 => format!("{},{}", 20 * row, peak(row)),
                _ => format!("{},{}", 20 * row, x / 100.0),
            })
        };
        let folder = write("impacts", six_logs(log));
        run(&folder, &format!("train data {QUICK}")).succeeds();
        let facts = run(&folder, "inspect out/model.credal --json").json();
        number(&facts["channels"][0]["step"]) * f64::from(i16::MAX)
    };
    assert!(reach(|row| 30.0 + row as f64 / 1000.0) > 32.0);
    assert!(reach(|_| 4.0) > 4.0);
    assert!(reach(|_| -9999.0) < 1.0);
}
