//! What `calibrate` keeps of a model, and data that the model has already seen.

use crate::support::{WAVES, folder, logs, read_json, run};
use host_train::data::{Dataset, Form, Recording, Seen};
use rand::RngExt;
use rand::seq::SliceRandom;
use serde_json::json;
use std::fs;
use std::path::Path;

fn table(rows: usize, seed: u64) -> String {
    String::from_utf8(logs::table(&["a", "b"], rows, 1.1, seed)).unwrap()
}

#[test]
fn rows_that_the_model_learnt_from_are_known_in_any_order_or_subset() {
    let folder = folder("seen-rows");
    let (old, new) = (table(800, 0), table(200, 1));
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
    calibrate("again.csv --max-error 0.1 --certify").fails(&["certify nothing"]);
    for target in ["", "--max-error 0.1", "--max-risk 0.1"] {
        calibrate(&format!("again.csv {target}")).fails(&["300 of these 300 groups"]);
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
    .fails(&["300 of these 300 groups"]);
    let figures = run(&folder, "evaluate out/model.credal mixed.csv --json")
        .says(&["optimistic"])
        .json();
    assert_eq!(figures["seen_inputs"], 300);
    assert_eq!(figures["error_accepted_estimated_bound"], 1.0);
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
    let seen = Seen::of(&dice(1000, 0), 1);
    assert!(!seen.recordings(&dice(1000, 1), 1).contains(&true));
    assert!(!seen.recordings(&dice(500, 0), 1).contains(&false));
}

#[test]
fn version_1_weights_still_tell_what_the_model_learnt_from() {
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("stored/v1/table");
    let figures = run(&stored, "evaluate model.credal t.csv --json").json();
    assert_eq!(figures["seen_inputs"], figures["inputs"]);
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
