//! Every flag that a refusal advises works when it is pasted into a shell.

use super::{text, write};
use crate::support::{HOST_TRAIN, Run, npy, run};
use regex_lite::Regex;
use std::path::Path;
use std::process::Command;

/// The most characters in a line of a refusal.
const LONGEST: usize = 260;

type Files = Vec<(String, Vec<u8>)>;

/// A log at each of `paths`, whose lines `line` makes of the file's number, the row and a wave's sample.
fn logs(paths: &str, header: &str, line: impl Fn(usize, usize, f64) -> String) -> Files {
    let log = |(file, path): (usize, &str)| {
        (
            format!("data/{path}.csv"),
            text(header, 80, |row, x| line(file, row, x)).into(),
        )
    };
    paths.split(' ').enumerate().map(log).collect()
}

fn timed(paths: &str) -> Files {
    logs(paths, "time_ms,x", |_, row, x| format!("{},{x}", 20 * row))
}

/// Four logs of two classes with a further column, which `cell` fills from the file's number and the row.
fn with_column(name: &str, cell: impl Fn(usize, usize) -> String) -> Files {
    let header = format!("time_ms,x,\"{name}\"");
    logs("run/1 run/2 sit/1 sit/2", &header, |file, row, x| {
        format!("{},{x},{}", 20 * row, cell(file, row))
    })
}

fn inspect(folder: &Path, words: &str) -> Run {
    let line = format!("'{HOST_TRAIN}' inspect {words}");
    Run::of(Command::new("sh").args(["-c", &line]).current_dir(folder))
}

/// Checks that `inspect` with `words` is refused, and succeeds with each flag that it advises.
#[track_caller]
fn assert_advice_works(files: Files, words: &str, flags: usize) {
    let folder = write("advice", files);
    let refusal = inspect(&folder, words).fails(&["error: "]).err;
    let refusal = refusal.split_once("error: ").unwrap().1;
    assert!(
        refusal.lines().all(|line| line.chars().count() <= LONGEST),
        "{refusal}"
    );
    let help = run(&folder, "inspect --help").succeeds().out;
    let advice = Regex::new(r#"(--[a-z-]+)([ =]("[^"]*"|'[^']*'|[0-9.]+\b|folder|prefix|first-word|space|comma|point))?"#).unwrap();
    let mut pasted = 0;
    for flag in advice.captures_iter(refusal) {
        assert!(help.contains(&flag[1]), "{refusal}");
        // A flag that is named without its value only points the way.
        if flag.get(2).is_some() || !help.contains(&format!("{} <", &flag[1])) {
            let second = inspect(&folder, &format!("{words} {}", &flag[0]));
            assert_eq!(
                second.code,
                Some(0),
                "{refusal}\n{}: {}",
                &flag[0],
                second.err
            );
            pasted += 1;
        }
    }
    assert_eq!(pasted, flags, "{refusal}");
}

#[test]
fn every_advised_flag_works_when_pasted() {
    let ramp = |_, row: usize| (7 * row).to_string();
    let four = "run/1 run/2 sit/1 sit/2";
    let stray = vec![(
        "data/sit/x, [1].csv".into(),
        text("y", 80, |_, x| x.to_string()).into(),
    )];
    let wider = logs("sit/3", "time_ms,x,y", |_, row, x| {
        format!("{},{x},{x}", 20 * row)
    });
    let cases = [
        (with_column("ramp", ramp), 2),
        (with_column("$cost, `net`!", ramp), 2),
        (with_column("-x", ramp), 2),
        (with_column("subject", |file, _| (file % 2).to_string()), 2),
        (
            with_column("side", |file, _| ["left", "right"][file % 2].into()),
            3,
        ),
        (
            with_column("sparse", |_, row| ["1", "", "", "2", ""][row % 5].into()),
            1,
        ),
        (
            logs(four, "", |_, row, x| {
                format!("{},{},{x}", 20 * row, 7 * row)
            }),
            2,
        ),
        (logs(four, "x", |_, _, x| x.to_string()), 2),
        (
            logs(four, "time_ms,x", |file, row, x| {
                format!("{},{x}", [20, 5][file / 3] * row)
            }),
            1,
        ),
        (
            logs(four, "time_ms;x", |_, row, _| {
                format!("{};1.{:03}", 20 * row, row * 37 % 100)
            }),
            2,
        ),
        (timed("tilt_up tilt_down rest"), 2),
        (timed("ann/sit_1 ann/run_1 bo/sit_1 bo/run_1"), 2),
        (timed("p1_sit p1_run p2_sit p2_run"), 3),
        (timed("ann_sit_1 ann_run_1 bo_sit_1 bo_run_1 bo_run_2"), 3),
        (timed("run_1/log run_2/log sit_1/log"), 2),
        (
            timed("run/1_acc run/2_acc sit/1_acc sit/2_acc sit/3_gyro"),
            1,
        ),
        (
            logs(
                "run/1_hip run/1_arm sit/2_hip sit/2_arm",
                "time_ms,x,label",
                |file, row, x| format!("{},{x},c{}", 60_000 * (1 + file / 2) + 20 * row, file / 2),
            ),
            2,
        ),
        (
            timed("acc_fault/1 acc_fault/2 gyro_fault/1 gyro_fault/2 normal/1"),
            2,
        ),
        (timed("jog_9/1 jog_9/2 jog_16/1 wlk_7/1 wlk_7/2"), 2),
        (timed("body_x body_y body_z"), 1),
        (
            logs("1_acc 1_gyro", "", |_, row, x| {
                format!("{},{},c{},{x}", 20 * row, row / 40 * 7, row / 20 % 2)
            }),
            2,
        ),
        (
            logs("rows", "", |_, row, x| {
                format!("{}{}", row % 2, format!(",{x}").repeat(40))
            }),
            1,
        ),
        ([timed(four), stray].concat(), 1),
        ([timed(four), wider].concat(), 2),
    ];
    for (files, flags) in cases {
        assert_advice_works(files, "data", flags);
    }
    assert_advice_works(
        timed("run_1 run_2 sit_1 sit_2 spare"),
        "data --names '{label}_*'",
        1,
    );
    assert_advice_works(
        logs(four, "", |_, row, _| format!("{} 498", 500 + row % 7)),
        "data --window 8",
        2,
    );
    let array = npy::bytes(npy::F64, [4, 12, 50], |[n, c, t]| (n + c * t) as f64);
    assert_advice_works(vec![("x.npy".into(), array)], "x.npy", 2);
}
