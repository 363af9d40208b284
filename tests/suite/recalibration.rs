//! Tests of what `calibrate` keeps of a model, and of data that the model has already seen.

use crate::support::{WAVES, folder, logs, read_json, run};
use host_train::dataset::{Dataset, Form, Recording, Resolution, Seen};
use rand::RngExt;
use rand::seq::SliceRandom;
use serde_json::json;
use std::fs;
use std::path::Path;

const EXACT: Resolution<'_> = Resolution {
    window: 64,
    scalings: &[],
};

fn table(rows: usize, seed: u64) -> String {
    String::from_utf8(logs::table(&["a", "b"], rows, 1.1, seed)).unwrap()
}

#[test]
fn rows_that_the_model_learnt_from_are_known_in_any_order_or_subset() {
    let folder = folder("seen-rows");
    let old = table(800, 0);
    let new = table(200, 1);
    fs::write(folder.join("t.csv"), &old).unwrap();
    run(&folder, "train t.csv --members 2 --epochs 20 --out out").succeeds();
    let mut rows = Vec::from_iter(old.lines().skip(1));
    rows.shuffle(&mut logs::random(0));
    let again = rows[..300].join("\n");
    fs::write(folder.join("again.csv"), format!("u,v,Class\n{again}")).unwrap();
    fs::write(folder.join("mixed.csv"), format!("{new}{again}")).unwrap();

    let calibrate = |rest: &str| {
        run(
            &folder,
            &format!("calibrate out/model.credal --out new.credal --json {rest}"),
        )
    };
    let figures = run(&folder, "evaluate out/model.credal again.csv --json").json();
    assert_eq!([&figures["seen_inputs"], &figures["inputs"]], [300; 2]);
    calibrate("again.csv --max-error 0.1 --certify").fails(&["certify nothing"]);
    for target in ["", "--max-error 0.1", "--max-risk 0.1"] {
        calibrate(&format!("again.csv {target}")).fails(&["cannot show how often it is wrong"]);
        assert_eq!(
            calibrate(&format!("mixed.csv {target}")).json()["groups"],
            200
        );
    }
    calibrate("again.csv --coverage 0.5")
        .succeeds()
        .says(&["optimistic"]);
    run(
        &folder,
        "export out/model.credal --format tflite --data again.csv --out npu",
    )
    .fails(&["cannot show how often it is wrong"]);
    let figures = run(&folder, "evaluate out/model.credal mixed.csv --json")
        .says(&["optimistic"])
        .json();
    assert_eq!(figures["seen_inputs"], 300);
    assert_eq!(figures["error_accepted_estimated_bound"], 1.0);

    let shorter = |cell: &str| {
        cell.parse()
            .map_or(cell.into(), |value: f64| format!("{value:.6}"))
    };
    let lines = old
        .lines()
        .map(|line| Vec::from_iter(line.split(',').map(shorter)).join(",") + "\n");
    fs::write(folder.join("saved.csv"), String::from_iter(lines)).unwrap();
    calibrate("saved.csv --max-error 0.1 --certify").fails(&["has learnt from"]);

    // The model still knows its training data when it lies away from its weights file.
    fs::copy(folder.join("out/model.credal"), folder.join("alone.credal")).unwrap();
    run(&folder, "calibrate alone.credal t.csv --out new.credal").fails(&["has learnt from"]);
    assert_eq!(
        run(&folder, "evaluate alone.credal t.csv --json").json()["seen_inputs"],
        800
    );
}

#[test]
fn a_part_of_a_training_log_is_known_under_another_name() {
    let folder = folder("seen-log");
    let text = fs::read_to_string(WAVES.join("train/slow-3.csv")).unwrap();
    let part = Vec::from_iter(text.lines().skip(101).take(64)).join("\n");
    fs::write(folder.join("part.csv"), format!("{}\n{part}", logs::HEADER)).unwrap();
    let seen = |data: &Path| {
        let line = format!("evaluate out/model.credal {} --json", data.display());
        run(&WAVES, &line).json()["seen_inputs"].clone()
    };
    assert_eq!([seen(&folder), seen(Path::new("test"))], [1, 0]);
}

#[test]
fn rows_that_repeat_by_chance_are_not_taken_for_seen() {
    let dice = |rows: usize, seed| {
        let random = &mut logs::random(seed);
        let row = |index| {
            let values = [(); 3].map(|()| f32::from(random.random_range(0..12_u8)));
            Recording::item("t".into(), index, None, values.into())
        };
        Dataset::of_items(Form::Table, 3, (0..rows).map(row).collect())
    };
    let seen = Seen::of(&dice(1000, 0), EXACT);
    assert!(!seen.recordings(&dice(1000, 1), EXACT).contains(&true));
    assert!(!seen.recordings(&dice(500, 0), EXACT).contains(&false));
}

#[test]
fn a_slow_sensors_log_is_known_after_a_cut() {
    let log = |seed, skipped: usize| {
        let random = &mut logs::random(seed);
        let mut level = 20.0;
        let mut values = Vec::new();
        for _ in 0..20 {
            level += if random.random() { 1.0 } else { -1.0 };
            values.extend(vec![level; random.random_range(10..40)]);
        }
        let recording = Recording::item("log".into(), 0, None, values.split_off(skipped));
        Dataset::of_items(Form::Stream, 1, vec![recording])
    };
    let seen = Seen::of(&log(0, 0), EXACT);
    assert_eq!(
        [log(0, 75), log(1, 0)].map(|log| seen.recordings(&log, EXACT)[0]),
        [true, false]
    );
}

#[test]
fn a_version_1_model_keeps_its_bound_and_knows_its_training_data() {
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("stored/v1/bounded");
    let figures = run(&stored, "evaluate model.credal t.csv --json").json();
    assert_eq!(figures["seen_inputs"], figures["inputs"]);

    let folder = folder("version-1-bound");
    fs::write(folder.join("new.csv"), table(400, 1)).unwrap();
    let line = format!(
        "calibrate {} new.csv --out new.credal --json",
        stored.join("model.credal").display()
    );
    assert_eq!(run(&folder, &line).json()["bound"]["max_error"], 0.2);
}

#[test]
fn the_target_stays_until_another_is_named_and_the_report_follows() {
    let folder = folder("kept-target");
    fs::write(folder.join("t.csv"), table(1000, 0)).unwrap();
    fs::write(folder.join("new.csv"), table(600, 1)).unwrap();
    run(
        &folder,
        "train t.csv --members 2 --max-error 0.05 --certify --out out",
    )
    .succeeds();
    let bound = json!({"max_error": 0.05, "confidence": 0.95, "kind": "certified"});
    let calibrate = |model: &str, out: &str, flags: &str| {
        run(
            &folder,
            &format!("calibrate {model} new.csv --out {out} --json {flags}"),
        )
        .json()
    };
    let reports = || {
        let page = fs::read_to_string(folder.join("out/report.html")).unwrap();
        (
            read_json(folder.join("out/report.json")),
            page.contains("certified at"),
        )
    };

    let before = reports();
    assert_eq!(
        calibrate("out/model.credal", "out/copy.credal", "")["bound"],
        bound
    );
    assert_eq!(
        calibrate("out/copy.credal", "away.credal", "")["bound"],
        bound
    );
    assert_eq!(
        calibrate("away.credal", "away.credal", "--no-target")["target"],
        "default"
    );
    assert!(before.1 && reports() == before);

    calibrate("out/model.credal", "out/model.credal", "--coverage 0.99");
    let (report, is_certified) = reports();
    assert!(report["calibration"]["bound"].is_null() && !is_certified);
    assert_eq!(
        report["model"],
        run(&folder, "inspect out/model.credal --json").json()
    );
    assert_eq!(report["training_groups"], before.0["training_groups"]);
    assert_eq!(
        calibrate("out/model.credal", "away.credal", "")["target"],
        json!({"coverage": 0.99})
    );
}
