//! Labels from names, Edge Impulse's exports, sound and `.ts` files.

use crate::support::{folder, logs, number, read_json, run};
use host_train::device::Board;
use hound::{SampleFormat, WavSpec, WavWriter};
use rand::RngExt;
use serde_json::json;
use std::f64::consts::TAU;
use std::fs;
use std::path::Path;

const QUICK: &str = "--members 2 --out out";

fn write(path: &Path, contents: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, contents).unwrap();
}

/// Each class's label with six waves of it, and each wave's number.
fn waves(seed: u64) -> Vec<(&'static str, usize, Vec<f64>)> {
    let random = &mut logs::random(seed);
    let takes = logs::CLASSES
        .into_iter()
        .flat_map(|class| (0..6).map(move |take| (class, take)));
    takes
        .map(|((label, hertz), take)| (label, take, logs::wave(hertz, 200, random)))
        .collect()
}

/// A log of `wave` without a column of labels.
fn unlabelled(wave: &[f64]) -> String {
    logs::log(wave, "")
        .replace(",label", "")
        .replace(",\n", "\n")
}

fn test_accuracy(folder: &Path) -> f64 {
    number(&read_json(folder.join("out/report.json"))["test"]["accuracy"])
}

#[test]
fn labels_come_from_folders_or_prefixes_and_the_other_folders_are_groups() {
    for (pattern, flags, says) in [
        ("LABEL/TAKE.csv", "", "its folder"),
        (
            "LABEL/by-PLACE/TAKE.csv",
            "",
            "\"by-0\", \"by-1\", \"by-2\" are the groups",
        ),
        ("LABEL_0TAKE.tsv", "", "its prefix"),
        (
            "hallPLACE/LABEL.165TAKE.csv",
            "",
            "\"hall2\" are the groups",
        ),
        (
            "hallPLACE/LABEL_xTAKE.txt",
            "--label-from first-word",
            "3 classes",
        ),
    ] {
        let folder = folder("names");
        for (label, take, wave) in waves(0) {
            let name = pattern
                .replace("LABEL", label)
                .replace("TAKE", &take.to_string())
                .replace("PLACE", &(take % 3).to_string());
            write(&folder.join("data").join(name), unlabelled(&wave));
        }
        let words = [says, "\"slow\"  ", "never change: \"fixed\""];
        run(&folder, &format!("train data {flags} {QUICK}"))
            .succeeds()
            .says(&words);
        let rows = run(&folder, "predict out/model.credal data").rows();
        assert!(
            rows.iter()
                .all(|row| row["source"].contains(&row["label"]) && row["label"] == row["class"]),
            "{pattern}"
        );
    }
}

#[test]
fn an_edge_impulse_export_trains_on_one_part_and_is_tested_on_the_other() {
    let folder = folder("impulse");
    let sample = |wave: &[f64], interval| {
        let values = Vec::from_iter(wave.iter().map(|x| [*x, 9.8 - x]));
        json!({"protected": {"ver": "v1"}, "payload": {"interval_ms": interval, "sensors": [{"name": "accX"}, {"name": "accY"}], "values": values}}).to_string()
    };
    let mut files = Vec::new();
    for (part, seed) in [("training", 0), ("testing", 1)] {
        for (label, take, wave) in waves(seed) {
            // Relabelled in the studio: the list is right, and the name is not.
            let path = format!("{part}/old.{label}{take}.json");
            write(&folder.join("data").join(&path), sample(&wave, 20));
            files.push(json!({"path": path, "label": {"type": "label", "label": label}}));
        }
    }
    let mixed = [
        logs::wave(2.0, 150, &mut logs::random(2)),
        logs::wave(8.0, 300, &mut logs::random(2)),
    ]
    .concat();
    write(
        &folder.join("data/testing/mixed.1.json"),
        sample(&mixed, 20),
    );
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

    write(&folder.join("bad.json"), sample(&[1.0, f64::NAN], 20));
    run(&folder, "predict out/model.credal bad.json")
        .fails(&["bad.json", "sample 1 is [null,null]"]);
    write(&folder.join("bad.json"), sample(&mixed, 10));
    run(&folder, "predict out/model.credal bad.json").fails(&["100 Hz"]);
}

/// Half a second of a tone that glides up or down, or stays, in 16-bit counts.
fn glide(class: usize, seed: u64) -> Vec<i16> {
    let random = &mut logs::random(seed);
    let (pitch, size) = (
        random.random_range(1200.0..1800.0),
        random.random_range(2000.0..9000.0),
    );
    let sample = |index: u16| {
        let time = f64::from(index) / 8000.0 - 0.25;
        let turns = pitch * time + [1500.0, -1500.0, 0.0][class] * time * time;
        (size * (TAU * turns).sin() + random.random_range(-300.0..300.0)) as i16
    };
    (0..4000).map(sample).collect()
}

fn wav(path: &Path, samples: &[i16], (channels, sample_rate, bits_per_sample): (u16, u32, u16)) {
    write(path, "");
    let sample_format = if bits_per_sample == 32 {
        SampleFormat::Float
    } else {
        SampleFormat::Int
    };
    let mut out = WavWriter::create(
        path,
        WavSpec {
            channels,
            sample_rate,
            bits_per_sample,
            sample_format,
        },
    )
    .unwrap();
    for &sample in samples {
        match sample_format {
            SampleFormat::Float => out.write_sample(f32::from(sample) / 32768.0).unwrap(),
            SampleFormat::Int => out
                .write_sample(i32::from(sample) << (bits_per_sample - 16))
                .unwrap(),
        }
    }
    out.finalize().unwrap();
}

#[test]
fn sound_trains_on_mel_bands_that_every_core_computes_alike() {
    for channels in [1, 2] {
        let folder = folder("sound");
        for index in 0..150 {
            let (part, class) = (if index < 120 { "train" } else { "test" }, index % 3);
            // In stereo, only the right channel tells.
            let (noise, own) = (glide(2, 1000 + index as u64), glide(class, index as u64));
            let samples = noise
                .iter()
                .zip(&own)
                .flat_map(|(&left, &right)| [left, right].into_iter().skip(2 - channels));
            let path = format!("data/{part}/{}/{index}.wav", ["up", "down", "level"][class]);
            wav(
                &folder.join(path),
                &Vec::from_iter(samples),
                (channels as u16, 8000, 16),
            );
        }
        run(&folder, "train data --epochs 6 --members 2 --out out")
            .succeeds()
            .says(&["at 8000 Hz", "window 4000"]);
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

        let predict = |format| {
            wav(
                &folder.join("new.wav"),
                &glide(0, 7).repeat(channels),
                format,
            );
            run(&folder, "predict out/model.credal new.wav")
        };
        let [short, long, float] =
            [16, 24, 32].map(|bits| predict((channels as u16, 8000, bits)).succeeds().out);
        assert!(short == long && short == float);
        predict((channels as u16, 8500, 16)).fails(&["8500 Hz", "8000 Hz"]);
        predict((3 - channels as u16, 8000, 16)).fails(&["new.wav", "mono"]);
        write(
            &folder.join("new.wav"),
            &fs::read(folder.join("data/train/up/0.wav")).unwrap()[..999],
        );
        run(&folder, "predict out/model.credal new.wav").fails(&["new.wav", "not a whole WAV"]);
    }
}

#[test]
fn ts_files_of_even_or_uneven_series_train_with_their_own_split() {
    for step in [0, 7] {
        let folder = folder("series");
        for (name, seed) in [("W_TRAIN.ts", 0), ("W_TEST.ts", 1)] {
            let line = |(label, take, wave): (&str, usize, Vec<f64>)| {
                let own = |gain: f64| {
                    Vec::from_iter(wave[take * step..].iter().map(|x| (gain * x).to_string()))
                        .join(",")
                };
                format!("{}:{}:{label}\r\n", own(1.0), own(-3.0))
            };
            let header = "# waves\n@problemName W\n@timeStamps false\n@classLabel true slow medium fast\n@data\n";
            write(
                &folder.join("W").join(name),
                header.to_owned() + &String::from_iter(waves(seed).into_iter().map(line)),
            );
        }
        run(&folder, &format!("train W {QUICK}"))
            .succeeds()
            .says(&["2 channels", "testing on W/W_TEST.ts"]);
        assert!(test_accuracy(&folder) > 0.9);
        for (text, words) in [
            (
                "@classLabel true a\n@data\n1,?:2,3:a\n",
                ["line 3", "\"?\""],
            ),
            (
                "@classLabel true a\n@data\n1,2:a\n",
                ["line 3", "1 channels"],
            ),
            ("@timeStamps true\n", ["line 1", "time stamps"]),
        ] {
            write(&folder.join("bad.ts"), text);
            run(&folder, "predict out/model.credal bad.ts").fails(&words);
        }
    }
}

#[test]
fn only_parts_that_are_all_named_as_such_make_a_split() {
    for (parts, says) in [
        (
            ["train", "val", "test"],
            &[
                "testing on data/test\n",
                "data/val is not read",
                "3 classes",
            ][..],
        ),
        (
            ["Training", "Training", "valid"],
            &["testing on data/valid\n", "3 classes"],
        ),
        (
            ["bus", "train", "walk"],
            &["its folder: \"bus\", \"train\", \"walk\""],
        ),
    ] {
        let folder = folder("parts");
        for (label, take, wave) in waves(0) {
            let path = folder.join(format!("data/{}/{label}/{take}.csv", parts[take % 3]));
            write(&path, unlabelled(&wave));
        }
        run(&folder, &format!("train data {QUICK} --coverage 0.8"))
            .succeeds()
            .says(says);
        let rows = run(&folder, "predict out/model.credal data").rows();
        assert!(
            rows.iter()
                .all(|row| !["val", "valid", ""].contains(&&*row["label"]))
        );
    }
    let folder = folder("parts");
    for (name, seed) in [("data/train.csv", 0), ("data/test.csv", 1)] {
        write(&folder.join(name), logs::table(&["a", "b"], 80, 0.5, seed));
    }
    run(&folder, &format!("train data {QUICK}"))
        .succeeds()
        .says(&["testing on data/test.csv"]);
}

#[test]
fn folders_stay_the_groups_however_few_and_silence_makes_no_recording_known() {
    let folder = folder("few-folders");
    for (part, seed) in [("old", 0), ("new", 1)] {
        for (label, take, wave) in waves(seed) {
            let rows = [vec![0.0; 40], wave]
                .concat()
                .into_iter()
                .map(|x| format!("{x}\n"));
            let path = format!("{part}/{label}/{part}{}/{take}.csv", take % 2);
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
