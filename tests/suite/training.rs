//! What `train` makes of good data.

use crate::support::{Run, WAVES, command, folder, logs, number, read_json, run};
use serde_json::json;
use std::fs;

const QUICK: &str = "--members 2 --epochs 1 --coverage 0.8 --out out";

#[test]
fn channels_of_any_size_are_learnt_from_raw_values() {
    let report = read_json(WAVES.join("out/report.json"));
    assert!(number(&report["test"]["accuracy"]) > 0.97, "{report}");
    assert_eq!(report["test"]["verdicts"]["bad-input"], 0);
    assert_eq!(report["quantisation"]["classes_changed"], 0);
    assert_eq!(
        (&report["training_groups"], &report["calibration"]["groups"]),
        (&json!(24), &json!(24))
    );
    let coverage = number(&report["calibration"]["coverage"]);
    assert!(coverage >= 0.95, "{coverage}");
}

#[test]
fn the_seed_alone_fixes_the_files_whatever_the_threads() {
    let train = |out: &str, seed: u8, threads: &str| {
        let line = format!("train train --window 64 --epochs 1 --seed {seed} --out {out}");
        Run::of(command(&WAVES, &line).env("RAYON_NUM_THREADS", threads)).succeeds();
        ["model.credal", "members.safetensors"]
            .map(|name| fs::read(WAVES.join(out).join(name)).unwrap())
    };
    let first = train("one", 7, "1");
    assert!(first == train("four", 7, "4"));
    assert!(first[0] != train("other", 8, "1")[0]);
}

#[test]
fn a_time_column_shows_a_stream_and_its_window_fits_the_recordings() {
    run(&WAVES, "train train --members 1 --epochs 1 --out default")
        .succeeds()
        .says(&["50 Hz", "window 128, hop 64"]);

    let folder = folder("short-recordings");
    let random = &mut logs::random(0);
    for (index, (label, level)) in [("low", 0.0), ("high", 9.0)]
        .into_iter()
        .cycle()
        .take(40)
        .enumerate()
    {
        let wave = Vec::from_iter(logs::wave(2.0, 7, random).iter().map(|x| x + level));
        fs::write(folder.join(format!("{index}.csv")), logs::log(&wave, label)).unwrap();
    }
    run(&folder, "train . --members 2 --out out")
        .succeeds()
        .says(&["window 7"]);
    let report = read_json(folder.join("out/report.json"));
    assert_eq!(report["model"]["feature_kind"], "levels");
    assert_eq!(report["calibration"]["accuracy"], 1.0);
}

#[test]
fn a_table_trains_by_rows_and_keeps_its_labels() {
    let folder = folder("table");
    fs::write(
        folder.join("t.csv"),
        logs::table(&["2", "10", "7", "30"], 400, 0.8, 0),
    )
    .unwrap();
    run(&folder, "train t.csv --members 2 --out out")
        .succeeds()
        .says(&["A table of 2 channels", "100 rows in 100 groups"]);
    assert_eq!(
        run(&folder, "inspect out/model.credal --json").json()["classes"],
        json!(["2", "7", "10", "30"])
    );
    let rows = run(&folder, "predict out/model.credal t.csv").rows();
    assert_eq!(rows.len(), 400);
    for (index, row) in rows.iter().enumerate() {
        assert_eq!(
            (&row["index"], &row["label"]),
            (&index.to_string(), &row["class"])
        );
    }
}

#[test]
fn wide_inputs_get_a_guard_on_the_hidden_layer() {
    run(
        &WAVES,
        "train train --window 80 --arch mlp --hidden 24,10 --members 2 --epochs 1 --out wide",
    )
    .succeeds();
    let facts = run(&WAVES, "inspect wide/model.credal --json").json();
    assert_eq!(
        (&facts["features"], &facts["guard"]["input"]),
        (&json!(240), &json!("hidden"))
    );
    assert_eq!(
        facts["layers"][1][1],
        json!({"kind": "dense", "inputs": 24, "outputs": 10})
    );
    assert_eq!(
        run(
            &WAVES,
            "verify wide/model.credal test --no-flash-size --json"
        )
        .json()["mismatches"],
        0
    );
}

#[test]
fn one_recording_of_each_class_is_cut_with_a_warning() {
    let folder = folder("one-take");
    logs::waves(&folder, 1, 0);
    run(&folder, &format!("train . --window 32 {QUICK}"))
        .succeeds()
        .says(&["optimistic", "in 12 groups", "supports"]);
}

#[test]
fn files_that_continue_one_another_are_one_group() {
    let folder = folder("continued");
    let random = &mut logs::random(0);
    for (take, (label, hertz)) in logs::CLASSES.into_iter().cycle().take(9).enumerate() {
        for part in 0..2 {
            let rows = logs::rows(
                &logs::wave(hertz, 100, random),
                label,
                take * 60_000 + part * 2000,
                20,
            );
            fs::write(
                folder.join(format!("{part}-{take}.csv")),
                format!("{}\n{rows}", logs::HEADER),
            )
            .unwrap();
        }
    }
    run(&folder, &format!("train . --window 32 {QUICK}"))
        .succeeds()
        .says(&["18 files continue one another as 9"]);
}

#[test]
fn a_class_missing_from_calibration_is_named() {
    let folder = folder("rare-class");
    let table = [
        logs::table(&["a", "b", "c"], 90, 0.5, 0),
        b"1,1,rare\n".to_vec(),
    ]
    .concat();
    fs::write(folder.join("t.csv"), table).unwrap();
    run(&folder, &format!("train t.csv {QUICK}"))
        .succeeds()
        .says(&["calibration groups lack \"rare\""]);
}

#[test]
fn an_unmet_target_fails_keeps_the_members_and_spares_the_earlier_model() {
    let folder = folder("unmet");
    fs::write(folder.join("t.csv"), logs::table(&["a", "b"], 200, 0.5, 0)).unwrap();
    run(&folder, &format!("train t.csv {QUICK}")).succeeds();
    let earlier = || {
        ["model.credal", "members.safetensors"]
            .map(|name| fs::read(folder.join("out").join(name)).unwrap())
    };
    let before = earlier();
    run(&folder, "train t.csv --seed 1 --max-error 0.001 --out out")
        .fails(&["0.1% cannot be estimated", "out/unmet"]);
    assert!(before == earlier());
    assert_eq!(
        run(&folder, "inspect out/unmet/model.credal --json").json()["policy"]["au_limit"],
        "inf"
    );
}

#[test]
fn ten_classes_of_two_recordings_each_still_set_the_guard() {
    let folder = folder("ten-classes");
    let random = &mut logs::random(0);
    for take in 0..20 {
        let log = logs::log(
            &logs::wave(1.0 + 2.0 * f64::from(take / 2), 200, random),
            &format!("c{}", take / 2),
        );
        fs::write(folder.join(format!("{take:02}.csv")), log).unwrap();
    }
    run(&folder, &format!("train . --window 32 {QUICK}")).succeeds();
    assert!(number(&read_json(folder.join("out/report.json"))["false_alarms"]) <= 0.01);
}

#[test]
fn a_few_sentinels_neither_crush_a_channel_nor_pass_for_readings() {
    let folder = folder("sentinels");
    let table = logs::table(&["a", "b"], 600, 0.9, 0);
    fs::write(folder.join("clean.csv"), &table).unwrap();
    fs::write(
        folder.join("t.csv"),
        [&table[..], b"-9999,0,a\n-9999,0,b\n-9999,0,a\n"].concat(),
    )
    .unwrap();
    run(&folder, "train t.csv --members 2 --out out")
        .succeeds()
        .says(&["such as -9999 in \"u\" at data row 60"]);
    assert!(
        number(&run(&folder, "evaluate out/model.credal clean.csv --json").json()["accuracy"])
            > 0.99
    );

    let rows = (0..200).map(|row| format!("{},{}\n", 500 + row % 2 * 40 + row % 7, row % 2));
    fs::write(
        folder.join("counts.csv"),
        "u,label\n".to_owned() + &String::from_iter(rows),
    )
    .unwrap();
    run(&folder, &format!("train counts.csv {QUICK}")).succeeds();
    fs::write(folder.join("wild.csv"), "u\n30000\n").unwrap();
    assert_eq!(
        run(&folder, "predict out/model.credal wild.csv").rows()[0]["verdict"],
        "bad-input"
    );
}

#[test]
fn tones_within_one_octave_are_told_apart() {
    let folder = folder("tones");
    let random = &mut logs::random(0);
    for (take, hertz) in [140.0, 160.0, 180.0]
        .into_iter()
        .cycle()
        .take(24)
        .enumerate()
    {
        // The rate is 1 kHz, and a wave of 0 Hz supplies the noise.
        let size = 1.0 + take as f64 / 24.0;
        let noise = logs::wave(0.0, 1024, random);
        let tone = noise.iter().enumerate().map(|(t, noise)| {
            noise + size * (std::f64::consts::TAU * hertz * t as f64 / 1000.0).sin()
        });
        let rows = logs::rows(&Vec::from_iter(tone), &hertz.to_string(), 0, 1);
        fs::write(
            folder.join(format!("{take}.csv")),
            format!("{}\n{rows}", logs::HEADER),
        )
        .unwrap();
    }
    run(&folder, "train . --members 2 --out out").succeeds();
    assert!(number(&read_json(folder.join("out/report.json"))["calibration"]["accuracy"]) > 0.97);
}

#[test]
fn the_reported_coverage_allows_for_the_guards_alarms_on_new_groups() {
    let folder = folder("honest-coverage");
    fs::write(folder.join("t.csv"), logs::table(&["a", "b"], 2000, 1.2, 0)).unwrap();
    fs::write(
        folder.join("new.csv"),
        logs::table(&["a", "b"], 2000, 1.2, 1),
    )
    .unwrap();
    run(
        &folder,
        &format!("train t.csv --test new.csv --false-alarms 0.1 {QUICK}"),
    )
    .succeeds();
    let report = read_json(folder.join("out/report.json"));
    for side in ["calibration", "test"] {
        let alarms =
            number(&report[side]["verdicts"]["unfamiliar"]) / number(&report[side]["inputs"]);
        assert!(
            (0.06..0.14).contains(&alarms)
                && (number(&report[side]["coverage"]) - 0.8).abs() < 0.05,
            "{report}"
        );
    }
}
