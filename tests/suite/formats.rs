//! Each format's way from files to a model. The rules of reading are tested in `readings`.

use crate::support::{folder, logs, number, read_json, run};
use host_train::device::Board;
use hound::{SampleFormat, WavSpec, WavWriter};
use rand::RngExt;
use serde_json::json;
use std::f64::consts::TAU;
use std::fs;
use std::path::Path;

const QUICK: &str = "--members 2 --epochs 10 --out out";

fn write(path: &Path, contents: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, contents).unwrap();
}

/// Each class's label with six waves of it, and each wave's number.
fn waves(seed: u64) -> Vec<(&'static str, usize, Vec<f64>)> {
    let random = &mut logs::random(seed);
    let numbered = logs::CLASSES
        .into_iter()
        .flat_map(|class| (0..6).map(move |index| (class, index)));
    numbered
        .map(|((label, hertz), index)| (label, index, logs::wave(hertz, 200, random)))
        .collect()
}

fn test_accuracy(folder: &Path) -> f64 {
    number(&read_json(folder.join("out/report.json"))["test"]["accuracy"])
}

#[test]
fn an_edge_impulse_export_trains_on_one_part_and_is_tested_on_the_other() {
    let folder = folder("impulse");
    let sample = |wave: &[f64]| {
        let values = Vec::from_iter(wave.iter().map(|x| [*x, 9.8 - x]));
        json!({"protected": {"ver": "v1"}, "payload": {"interval_ms": 20, "sensors": [{"name": "accX"}, {"name": "accY"}], "values": values}}).to_string()
    };
    let mut files = Vec::new();
    for (part, seed) in [("training", 0), ("testing", 1)] {
        for (label, index, wave) in waves(seed) {
            // Relabelled in the studio: the list is right, and the name is not.
            let path = format!("{part}/old.{label}{index}.json");
            write(&folder.join("data").join(&path), sample(&wave));
            files.push(json!({"path": path, "label": {"type": "label", "label": label}}));
        }
    }
    let mixed = [
        logs::wave(2.0, 150, &mut logs::random(2)),
        logs::wave(8.0, 300, &mut logs::random(2)),
    ]
    .concat();
    write(&folder.join("data/testing/mixed.1.json"), sample(&mixed));
    let parts = [("slow", 0, 149), ("odd", 300, 449)]
        .map(|(label, start, end)| json!({"label": label, "startIndex": start, "endIndex": end}));
    files.push(
        json!({"path": "testing/mixed.1.json", "label": {"type": "multi-label", "labels": parts}}),
    );
    write(
        &folder.join("data/info.labels"),
        json!({"version": 1, "files": files}).to_string(),
    );

    run(&folder, &format!("train data {QUICK}"))
        .succeeds()
        .says(&[
            "testing on data/testing",
            "at 50 Hz and 3 classes",
            "leaving \"odd\" out",
        ]);
    let report = read_json(folder.join("out/report.json"));
    assert_eq!(
        [&report["test"]["inputs"], &report["test"]["groups"]],
        [37, 19]
    );
    assert!(test_accuracy(&folder) > 0.95);
    let rows = run(
        &folder,
        "predict out/model.credal data/testing/mixed.1.json",
    )
    .rows();
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| [&*row["index"], &row["label"]])),
        [["0", "slow"], ["150", ""], ["300", "odd"]]
    );
    run(&folder, "evaluate out/model.credal data")
        .succeeds()
        .says(&["both are read"]);
}

/// Half a second of a tone that glides up or down, or stays, in 16-bit counts.
fn glide(class: usize, seed: u64) -> Vec<i16> {
    let random = &mut logs::random(seed);
    let pitch = random.random_range(1200.0..1800.0);
    let size = random.random_range(2000.0..9000.0);
    let sample = |index: u16| {
        let time = f64::from(index) / 8000.0 - 0.25;
        let turns = pitch * time + [1500.0, -1500.0, 0.0][class] * time * time;
        (size * (TAU * turns).sin() + random.random_range(-300.0..300.0)) as i16
    };
    (0..4000).map(sample).collect()
}

/// Writes 16-bit `samples` at 8 kHz.
fn wav(path: &Path, samples: &[i16], channels: u16) {
    write(path, "");
    let spec = WavSpec {
        channels,
        sample_rate: 8000,
        bits_per_sample: 16,
        sample_format: SampleFormat::Int,
    };
    let mut out = WavWriter::create(path, spec).unwrap();
    samples
        .iter()
        .for_each(|&sample| out.write_sample(sample).unwrap());
    out.finalize().unwrap();
}

#[test]
fn sound_trains_on_mel_bands_that_every_core_computes_alike() {
    for channels in [1, 2] {
        let folder = folder("sound");
        for index in 0..150 {
            let part = if index < 120 { "train" } else { "test" };
            let class = index % 3;
            // In stereo, only the right channel tells.
            let noise = glide(2, 1000 + index as u64);
            let tone = glide(class, index as u64);
            let samples = noise
                .iter()
                .zip(&tone)
                .flat_map(|(&left, &right)| [left, right].into_iter().skip(2 - channels));
            let path = format!("data/{part}/{}/{index}.wav", ["up", "down", "level"][class]);
            wav(
                &folder.join(path),
                &Vec::from_iter(samples),
                channels as u16,
            );
        }
        run(
            &folder,
            "train data --arch mel --window 4000 --epochs 6 --members 2 --out out",
        )
        .succeeds()
        .says(&["at 8000 Hz"]);
        assert!(test_accuracy(&folder) > 0.9, "{channels}");
        let facts = run(&folder, "inspect out/model.credal --json").json();
        assert!(facts["feature_kind"] == "mel" && facts["channels"][0]["step"] == 1.0);
        // The micro:bit has too little RAM for this window; the kernels' tests give it a shorter one.
        for board in Board::ALL
            .into_iter()
            .filter(|&board| board != Board::Microbit)
        {
            let line = format!(
                "verify out/model.credal data/test --board {} --no-flash-size --json",
                board.machine()
            );
            let report = run(&folder, &line).json();
            assert_eq!([&report["inputs"], &report["mismatches"]], [30, 0]);
        }
    }
}

#[test]
fn a_ts_archive_trains_on_its_first_part_and_leaves_its_validation_part_unread() {
    // With a step, the series differ in length.
    for step in [0, 7] {
        let folder = folder("series");
        for (part, seed) in [("TRAIN", 0), ("TEST", 1), ("VAL", 2)] {
            let line = |(label, index, wave): (&str, usize, Vec<f64>)| {
                let cells = Vec::from_iter(wave[index * step..].iter().map(f64::to_string));
                format!("{}:{label}\n", cells.join(","))
            };
            let lines = String::from_iter(waves(seed).into_iter().map(line));
            let text = format!("@classLabel true slow medium fast\n@data\n{lines}");
            write(&folder.join(format!("W/W_{part}.ts")), text);
        }
        run(&folder, &format!("train W {QUICK}"))
            .succeeds()
            .says(&["testing on W/W_TEST.ts", "W/W_VAL.ts is not read"]);
        assert!(test_accuracy(&folder) > 0.9);
    }
}

#[test]
fn folders_stay_the_groups_however_few_and_silence_makes_no_recording_known() {
    let folder = folder("few-folders");
    for (part, seed) in [("old", 0), ("new", 1)] {
        for (label, index, wave) in waves(seed) {
            let rows = [vec![0.0; 40], wave]
                .concat()
                .into_iter()
                .map(|x| format!("{x}\n"));
            let path = format!("{part}/{label}/{part}{}/{index}.csv", index % 2);
            write(
                &folder.join(path),
                "x\n".to_owned() + &String::from_iter(rows),
            );
        }
    }
    run(
        &folder,
        &format!("train old --group-by-folder --window 64 {QUICK}"),
    )
    .succeeds();
    let again = run(
        &folder,
        "calibrate out/model.credal new --out new.credal --json",
    );
    assert!(!again.err.contains("learnt"), "{}", again.err);
    assert_eq!(again.json()["groups"], 2);
    run(&folder, "evaluate out/model.credal new/slow")
        .succeeds()
        .says(&["lie in none", "--label-from"]);
}
