//! Recordings with a file for each sensor, files that only describe data, and mixed rates.

use super::{
    hertz, labels, lengths, like, load, load_saying, refuses, training, values, with, write,
};
use host_train::dataset::{Dataset, ExpectedForm, LabelSource, ReadOptions};
use host_train::formats::Columns;
use std::f64::consts::TAU;
use std::path::PathBuf;

/// Two seconds of `signal` at so many `hertz`, from the second `start` on.
fn log(column: &str, start: f64, hertz: usize, signal: impl Fn(f64) -> f64) -> String {
    let row = |row| {
        let time = row as f64 / hertz as f64;
        format!("{:.4},{:.5}\n", start + time, signal(time))
    };
    format!(
        "time_s,{column}\n{}",
        String::from_iter((0..2 * hertz).map(row))
    )
}

fn slow(time: f64) -> f64 {
    (TAU * 3.0 * time).sin()
}

/// The slow wave with one of 70 Hz, which at 50 Hz would pass for 20 Hz.
fn slow_and_fast(time: f64) -> f64 {
    slow(time) + (TAU * 70.0 * time).sin()
}

/// Four recordings of two classes. Each has the `files` that its number gives, in whose paths `@` stands
/// for the class and `#` for that number.
fn recordings<const N: usize>(
    name: &str,
    files: impl Fn(usize) -> [(&'static str, String); N],
) -> PathBuf {
    let named = (0..4).flat_map(|number| {
        let path = move |path: &str| {
            path.replace('@', ["run", "sit"][number / 2])
                .replace('#', &number.to_string())
        };
        files(number).map(|(name, text)| (path(name), text))
    });
    write(name, named)
}

fn two_sensors(
    name: &str,
    paths: [&'static str; 2],
    columns: [&str; 2],
    start: fn(usize) -> f64,
) -> PathBuf {
    recordings(name, |number| {
        let first = log(columns[0], start(number), 50, slow);
        [
            (paths[0], first),
            (
                paths[1],
                log(columns[1], start(number) + 0.002, 50, |time| -slow(time)),
            ),
        ]
    })
}

#[track_caller]
fn assert_joined(data: &Dataset, channels: &str) {
    assert_eq!(data.channels.join(" "), channels);
    assert_eq!(
        (labels(data), lengths(data)),
        (vec!["run", "run", "sit", "sit"], vec![100; 4])
    );
    assert!(values(data).chunks(2).all(|pair| pair[0] == -pair[1]));
}

fn by_folder(files: &[&str]) -> Columns {
    Columns {
        label_source: Some(LabelSource::Folder),
        ..with(ReadOptions {
            files: files.iter().map(|&glob| glob.into()).collect(),
            ..ReadOptions::default()
        })
    }
}

#[test]
fn sensors_are_joined_by_their_names_or_by_their_columns() {
    for (paths, columns, channels) in [
        (
            ["@/#/Accelerometer.csv", "@/#/Gyroscope.csv"],
            ["x", "x"],
            "acc_x gyro_x",
        ),
        (["@/acc_#.csv", "@/gyr_#.csv"], ["ax", "gx"], "ax gx"),
        (
            ["@/#_Accel_12.5Hz.csv", "@/#_Gyro_25Hz.csv"],
            ["x", "x"],
            "acc_x gyro_x",
        ),
        (
            ["@/#_50Hz_acc.csv", "@/#_50Hz_gyro.csv"],
            ["x", "x"],
            "acc_x gyro_x",
        ),
        (
            ["@/#/acc-0901.csv", "@/#/gyro-0902.csv"],
            ["x", "x"],
            "acc_x gyro_x",
        ),
        (
            ["accel/@.#.csv", "gyro/@.#.csv"],
            ["x", "x"],
            "acc_x gyro_x",
        ),
        (
            ["@/#/Light.csv", "@/#/Linear Motion.csv"],
            ["lux", "x"],
            "lux x",
        ),
    ] {
        let folder = two_sensors("joined", paths, columns, |_| 0.0);
        let data = load(&folder, &training(), ExpectedForm::Detect);
        assert_joined(&data, channels);
        let (columns, form) = like(&data);
        assert_joined(&load(&folder, &columns, form), channels);
    }
}

#[test]
fn channels_choose_the_sensors_and_their_order() {
    let folder = two_sensors(
        "chosen",
        ["@/#/acc.csv", "@/#/gyro.csv"],
        ["x", "x"],
        |_| 0.0,
    );
    let chosen = |names: &str| Columns {
        channels: Some(names.split(' ').map(String::from).collect()),
        ..training()
    };
    let second_row = |names: &str| {
        let data = load(&folder, &chosen(names), ExpectedForm::Detect);
        let (columns, form) = like(&data);
        assert_eq!(values(&load(&folder, &columns, form)), values(&data));
        Vec::from_iter(
            values(&data)
                .chunks(data.channels.len())
                .nth(1)
                .unwrap()
                .iter()
                .map(|value| value.signum()),
        )
    };
    assert_eq!(second_row("gyro_x acc_x"), [-1.0, 1.0]);
    assert_eq!(second_row("gyro_x"), [-1.0]);
    refuses(&folder, &chosen("x"), &["--files \"acc.*\""]);
}

#[test]
fn files_with_the_same_columns_and_times_are_joined_only_when_listed() {
    let paths = ["@/#_hip.csv", "@/#_wrist.csv"];
    let folder = two_sensors("timed", paths, ["x", "x"], |number| {
        60.0 * (1 + number) as f64
    });
    refuses(
        &folder,
        &by_folder(&[]),
        &["cover the same time", "--files \"*_hip.*,*_wrist.*\""],
    );
    assert_joined(
        &load(
            &folder,
            &by_folder(&["*hip*", "*wrist*"]),
            ExpectedForm::Detect,
        ),
        "hip_x wrist_x",
    );
    assert_eq!(
        load(&folder, &by_folder(&["*"]), ExpectedForm::Detect)
            .recordings
            .len(),
        8
    );
    // Clocks that start afresh show nothing.
    let afresh = two_sensors("timed", paths, ["x", "x"], |_| 0.0);
    assert_eq!(
        load(&afresh, &by_folder(&[]), ExpectedForm::Detect)
            .recordings
            .len(),
        8
    );
}

/// The largest distance of every `step`th value from the slow wave at 50 Hz, away from both ends.
fn distance_from_slow(values: &[f32], step: usize) -> f64 {
    let samples = values.iter().step_by(step).enumerate().skip(10).take(80);
    samples
        .map(|(at, &value)| (f64::from(value) - slow(at as f64 / 50.0)).abs())
        .fold(0.0, f64::max)
}

#[test]
fn a_faster_sensor_is_filtered_and_rows_without_a_partner_are_dropped() {
    let folder = recordings("faster", |_| {
        [
            ("@/#/acc.csv", log("a", 0.0, 50, slow)),
            ("@/#/gyro.csv", log("g", 0.0, 200, slow_and_fast)),
        ]
    });
    let data = load(&folder, &training(), ExpectedForm::Detect);
    assert!(distance_from_slow(&data.recordings[0].values[1..], 2) < 0.05);

    let folder = recordings("later", |_| {
        [
            ("@/#/acc.csv", log("a", 0.0, 50, slow)),
            ("@/#/gyro.csv", log("g", 0.2, 50, |time| slow(time + 0.2))),
        ]
    });
    let data = load_saying(
        &folder,
        &training(),
        ExpectedForm::Detect,
        &["40 rows for which another sensor has no sample"],
    );
    assert_eq!(
        (data.recordings[0].first_row, lengths(&data)),
        (10, vec![90; 4])
    );
    assert!(
        values(&data)
            .chunks(2)
            .all(|pair| (pair[0] - pair[1]).abs() < 1e-4)
    );

    let folder = recordings("apart", |_| {
        [
            ("@/#/acc.csv", log("a", 0.0, 50, slow)),
            ("@/#/gyro.csv", log("g", 9.0, 50, slow)),
        ]
    });
    refuses(&folder, &training(), &["do not cover the same time"]);
}

#[test]
fn descriptions_are_passed_over_but_a_log_of_other_channels_is_not() {
    let with_file = |name: &'static str, text: String| {
        recordings("notes", move |_| {
            [("@/#.csv", log("x", 0.0, 50, slow)), (name, text.clone())]
        })
    };
    for (name, text) in [
        (
            "@/#/meta/time.csv",
            "event,experiment time\nSTART,0\nPAUSE,3\n",
        ),
        ("Annotation.csv", ""),
        ("About.csv", "version,device\n3,phone\n"),
        ("Contents.csv", &"Two tones, one slow\n".repeat(20)),
    ] {
        let data = load_saying(
            &with_file(name, text.into()),
            &training(),
            ExpectedForm::Detect,
            &["assing over", name.rsplit('/').next().unwrap()],
        );
        assert_eq!(lengths(&data), [100; 4]);
    }
    refuses(
        &with_file("sit/9.csv", log("y", 50.0, 50, slow)),
        &training(),
        &["sit/9.csv", "no column \"x\""],
    );
}

#[test]
fn a_rate_resamples_without_aliasing_or_delay_and_is_remembered() {
    let folder = recordings("mixed", |number| match number {
        0 => [("@/#.csv", log("x", 0.0, 50, slow))],
        1 => [("@/#.csv", log("x", 0.0, 125, slow))],
        2 => [("@/#.csv", log("x", 0.0, 200, slow_and_fast))],
        _ => [("@/#.csv", log("x", 0.0, 25, slow))],
    });
    let at_fifty = Columns {
        rate: Some(50.0),
        ..training()
    };
    let data = load_saying(
        &folder,
        &at_fifty,
        ExpectedForm::Detect,
        &["logs at 25 Hz lack"],
    );
    assert_eq!((hertz(&data), lengths(&data)), (Some(50.0), vec![100; 4]));
    for recording in &data.recordings {
        let distance = distance_from_slow(&recording.values, 1);
        assert!(distance < 0.05, "{}: {distance}", recording.source);
    }
    assert_eq!(data.recordings[2].row(10), 40);
    let (columns, form) = like(&data);
    assert_eq!(values(&load(&folder, &columns, form)), values(&data));
}

#[test]
fn labels_come_from_whichever_sensor_has_them_and_must_agree() {
    let labelled = |column: &str, change: usize| {
        let text = log(&format!("{column},kind"), 0.0, 50, slow);
        let label = |row: usize| {
            if row == 0 {
                ""
            } else if row <= change {
                ",a"
            } else {
                ",b"
            }
        };
        String::from_iter(
            text.lines()
                .enumerate()
                .map(|(row, line)| format!("{line}{}\n", label(row))),
        )
    };
    let by_kind = Columns {
        label: Some("kind".into()),
        ..training()
    };
    let folder = recordings("labelled", |_| {
        [
            ("#_acc.csv", log("x", 0.0, 50, slow)),
            ("#_gyro.csv", labelled("y", 30)),
        ]
    });
    let data = load(&folder, &by_kind, ExpectedForm::Detect);
    assert_eq!(
        (labels(&data), lengths(&data)),
        (["a", "b"].repeat(4), [30, 70].repeat(4))
    );
    let folder = recordings("labelled", |_| {
        [
            ("#_acc.csv", labelled("x", 60)),
            ("#_gyro.csv", labelled("y", 30)),
        ]
    });
    refuses(&folder, &by_kind, &["labels differ in 30 rows"]);
}
