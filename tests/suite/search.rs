//! The search for better defaults, the features of motion, and the report on unseen classes.

use crate::support::{folder, logs, number, read_json, run};
use rand::RngExt;
use serde_json::Value;
use std::f64::consts::TAU;
use std::fs;
use std::path::PathBuf;

/// A class, with its two channels at a phase that counts turns.
type Movement = (&'static str, fn(f64) -> [f64; 2]);

/// A folder whose `logs` has six recordings of each of the `movements`, of about one turn a second.
fn recorded(name: &str, movements: &[Movement]) -> PathBuf {
    let folder = folder(name);
    fs::create_dir(folder.join("logs")).unwrap();
    let random = &mut logs::random(0);
    for (take, (label, movement)) in movements
        .iter()
        .cycle()
        .take(6 * movements.len())
        .enumerate()
    {
        let pace = random.random_range(0.019..0.021);
        let start: f64 = random.random();
        let row = |time: u32| {
            let values = movement(start + pace * f64::from(time));
            let [u, v] =
                values.map(|value| (500.0 * (value + random.random_range(-0.1..0.1))).round());
            format!("{},{u},{v},{label}\n", 20 * time)
        };
        let text = format!(
            "time_ms,u,v,label\n{}",
            String::from_iter((0..600).map(row))
        );
        fs::write(folder.join(format!("logs/{take}.csv")), text).unwrap();
    }
    folder
}

fn circle(phase: f64) -> [f64; 2] {
    [(TAU * phase).cos(), (TAU * phase).sin()]
}

fn changes(report: &Value) -> Vec<&str> {
    let trials = report["search"]["trials"].as_array().unwrap().iter();
    trials
        .map(|trial| trial["change"].as_str().unwrap())
        .collect()
}

#[test]
fn the_default_tells_a_movement_from_its_reverse_and_says_which_unseen_class_would_pass() {
    let folder = recorded(
        "search-direction",
        &[
            ("left", circle),
            ("right", |phase| circle(-phase)),
            ("shake", |phase| [circle(9.0 * phase)[0]; 2]),
        ],
    );
    let train = |flags: &str| {
        run(
            &folder,
            &format!("train logs --epochs 10 --members 2 --out out {flags}"),
        )
        .succeeds();
        read_json(folder.join("out/report.json"))
    };
    let report = train("");
    assert_eq!(report["calibration"]["accuracy"], 1.0);
    assert_eq!(changes(&report), ["none"]);

    // A spectrum cannot tell the two circles apart, so each passes for the other.
    let report = train("--features spectral --no-search --coverage 0.95");
    assert!(report["search"].is_null() && number(&report["calibration"]["accuracy"]) < 0.9);
    let accepted = |class: usize| number(&report["unseen_classes"][class]["accepted"]);
    assert!(
        accepted(0) > 0.7 && accepted(1) > 0.7 && accepted(2) == 0.0,
        "{report}"
    );
}

#[test]
fn copies_that_blur_the_classes_are_dropped_and_flags_fix_their_part() {
    let folder = recorded(
        "search-size",
        &[
            ("small", circle),
            ("large", |phase| circle(phase).map(|x| 1.03 * x)),
        ],
    );
    let line =
        "train logs --epochs 40 --members 2 --coverage 0.5 --window 64 --features motion --out out";
    run(&folder, line)
        .succeeds()
        .says(&["Brier score", "Chose window 64; motion features; no copies"]);
    let report = read_json(folder.join("out/report.json"));
    assert_eq!(
        changes(&report),
        ["none", "no copies", "copies with gain 8%, pace 8%"]
    );
    let page = fs::read_to_string(folder.join("out/report.html")).unwrap();
    assert!(page.contains("What was tried") && page.contains("no copies"));

    run(&folder, &format!("{line} --no-search")).succeeds();
    let accuracy = |report: &Value| number(&report["calibration"]["accuracy"]);
    assert!(accuracy(&report) > accuracy(&read_json(folder.join("out/report.json"))) + 0.1);
}
