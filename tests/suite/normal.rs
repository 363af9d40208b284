//! Models of normal running: a guard without members.

use crate::kernels::verify_everywhere;
use crate::support::machine::{HEALTHY, Running};
use crate::support::{Run, c, folder, logs, number, read_json, run, share};
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

/// A folder with unlabelled logs in `train`, `held` and `faults`, and the model of the first.
static MACHINE: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = folder("normal");
    for (side, takes) in [("train", 0..4), ("held", 4..7)] {
        takes.for_each(|take| HEALTHY.write(&folder.join(format!("{side}/{take}.csv")), take));
    }
    for (name, running) in [
        (
            "doubled",
            Running {
                size: 2.0,
                ..HEALTHY
            },
        ),
        (
            "halved",
            Running {
                size: 0.5,
                ..HEALTHY
            },
        ),
        (
            "impacts",
            Running {
                impacts: 45.0,
                ..HEALTHY
            },
        ),
        (
            "whine",
            Running {
                whine: 1.5,
                ..HEALTHY
            },
        ),
    ] {
        running.write(&folder.join(format!("faults/{name}.csv")), 9);
    }
    run(&folder, "train train --normal --test faults --out .").succeeds();
    folder
});

#[test]
fn every_fault_is_flagged_with_its_band_and_healthy_running_is_not() {
    let report = read_json(MACHINE.join("report.json"));
    assert_eq!(report["model"]["members"], 0);
    assert!(number(&report["model"]["model_bytes"]) < 8192.0);
    assert_eq!(report["test"]["flagged"], 1.0, "{report}");
    assert!(number(&report["calibration"]["flagged"]) < 0.03, "{report}");
    // A window starts every 512 samples of 4 kHz.
    assert!((number(&report["test"]["alarms_per_hour"]) - 28_125.0).abs() < 1e-6);
    let page = fs::read_to_string(MACHINE.join("report.html")).unwrap();
    assert!(page.contains("100.0% of the test data") && page.matches("<svg").count() == 3);

    let held = run(&MACHINE, "predict model.credal held").rows();
    assert_eq!(
        [
            share(&held, "verdict", "accept"),
            share(&held, "unusual", "")
        ],
        [1.0; 2]
    );
    for row in run(&MACHINE, "predict model.credal faults/whine.csv").rows() {
        assert_eq!(row["verdict"], "unfamiliar");
        let words = Vec::from_iter(row["unusual"].split(' '));
        let [low, high] = [3, 5].map(|at| words[at].parse::<f64>().unwrap());
        assert!(
            words[..3] == ["mg:", "power", "at"] && (low..high).contains(&700.0),
            "{words:?}"
        );
    }
    let found = run(
        &MACHINE,
        "evaluate model.credal held --unfamiliar faults --json",
    )
    .json();
    assert_eq!([&found["coverage"], &found["unfamiliar_flagged"]], [1.0; 2]);
    assert!(found["auroc_eu"].is_null());
}

#[test]
fn it_gives_the_same_bits_on_every_core_and_is_exported_with_its_features_names() {
    verify_everywhere(&MACHINE, "faults/whine.csv");
    let folder = folder("normal-export");
    c::export(&MACHINE.join("model.credal"), &folder, "");
    run(&folder, "export model.credal --format rust --out .").succeeds();
    for file in ["model.c", "model.rs"] {
        let source = fs::read_to_string(folder.join(file)).unwrap();
        assert!(source.contains(r#""mg: mean", "mg: minimum""#), "{file}");
    }
    let flags = [
        "-std=c99",
        "-Wall",
        "-Werror",
        "-fsyntax-only",
        "model.c",
        "-I",
    ];
    Run::of(
        Command::new("cc")
            .current_dir(&folder)
            .args(flags)
            .arg(c::ffi().join("include")),
    )
    .succeeds();
}

#[test]
fn its_limit_can_be_set_again_and_what_needs_members_is_refused() {
    let line = "calibrate model.credal held --false-alarms 0.3 --out loose/model.credal";
    run(&MACHINE, line).succeeds();
    let found = run(&MACHINE, "evaluate loose/model.credal held --json").json();
    assert!((0.1..=0.3).contains(&number(&found["flagged"])), "{found}");
    for (line, words) in [
        (
            "calibrate model.credal held --coverage 0.5 --out none",
            "--false-alarms",
        ),
        (
            "calibrate model.credal faults --out none",
            "would pass faults too",
        ),
        (
            "calibrate model.credal train --out none",
            "has learnt from 4 of these 4",
        ),
        (
            "predict model.credal held --logits-out none.npy",
            "no logits",
        ),
        (
            "export model.credal --format tflite --data held --out none",
            "no network",
        ),
        ("train train --normal --members 3 --out none", "--members"),
        (
            "train train --normal --features word --out none",
            "spectral or vibration",
        ),
        ("train train --normal --flash 8K --out none", "does not fit"),
    ] {
        run(&MACHINE, line).fails(&[words]);
    }
}

#[test]
fn data_with_one_label_or_none_is_refused_with_the_offer_of_the_flag() {
    let folder = folder("normal-table");
    fs::write(folder.join("one.csv"), logs::table(&["ok"], 400, 1.0, 0)).unwrap();
    fs::write(folder.join("new.csv"), "u,v\n0.1,-0.2\n0.1,4\n").unwrap();
    run(&folder, "train one.csv --out out").fails(&["--normal"]);
    run(&MACHINE, "train train/0.csv --out none").fails(&["--normal"]);

    run(&folder, "train one.csv --normal --out out").succeeds();
    let rows = run(&folder, "predict out/model.credal new.csv").rows();
    let found = Vec::from_iter(rows.iter().map(|row| [&row["verdict"], &row["unusual"]]));
    assert_eq!(found, [["accept", ""], ["unfamiliar", "v: value"]]);
}

#[test]
fn neither_a_state_in_one_file_nor_a_knock_nor_a_dead_sensor_hides_the_faults() {
    let folder = folder("normal-odd");
    let flagged = |model: &str| {
        fs::copy(
            MACHINE.join("faults/doubled.csv"),
            folder.join("doubled.csv"),
        )
        .unwrap();
        run(&folder, &format!("evaluate {model} doubled.csv --json")).json()["flagged"].clone()
    };
    for take in 0..4 {
        HEALTHY.write(&folder.join(format!("train/{take}.csv")), take);
    }
    Running {
        size: 6.0,
        ..HEALTHY
    }
    .write(&folder.join("train/loaded.csv"), 4);
    let knocked = fs::read_to_string(folder.join("train/0.csv")).unwrap();
    fs::write(
        folder.join("train/0.csv"),
        knocked
            + &String::from_iter((0..1024).map(|at| {
                format!(
                    "{},{}\n",
                    3000.0 + f64::from(at) / 4.0,
                    (at * 37 % 101 - 50) * 90
                )
            })),
    )
    .unwrap();
    run(&folder, "train train --normal --out out")
        .succeeds()
        .says(&["no other group is like \"loaded.csv\"."]);
    assert_eq!(flagged("out/model.credal"), 1.0);

    HEALTHY.write(&folder.join("new/good.csv"), 5);
    Running {
        size: 0.0,
        ..HEALTHY
    }
    .write(&folder.join("new/dead.csv"), 6);
    HEALTHY.write(&folder.join("new/more.csv"), 7);
    run(&folder, "calibrate out/model.credal new --out new.credal").succeeds();
    assert_eq!(flagged("new.credal"), 1.0);
    run(
        &folder,
        "calibrate out/model.credal new/dead.csv --out new.credal",
    )
    .fails(&["working sensor"]);
}
