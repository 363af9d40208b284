//! Tests of what `train` accepts, refuses and says with no flags.

use crate::support::{folder, logs, number, read_json, run};
use benches::simulation;
use host_train::dataset::{Dataset, ExpectedForm, Form, Grouped, Recording};
use host_train::fit::calibrate::Unmet;
use host_train::fit::calibrate::target::Promise;
use host_train::formats::{self, Columns};
use host_train::pipeline::{self, Settings};
use host_train::support::ui::Ui;
use rand::RngExt;
use serde_json::Value;
use std::fs;
use std::path::Path;

/// A table of round clouds in four channels. Each class has a label, a share and its centre on the
/// first channel. `shift` moves the last channel, which says nothing of the class.
fn clouds(path: &Path, classes: &[(&str, f64, f64)], rows: usize, shift: f64, seed: u64) {
    let random = &mut logs::random(seed);
    let mut text = "a,b,c,d,label\n".to_owned();
    for _ in 0..rows {
        let mut draw: f64 = random.random();
        let chosen = classes.iter().find(|class| {
            draw -= class.1;
            draw < 0.0
        });
        let (label, _, centre) = chosen.unwrap_or(&classes[0]);
        for mean in [*centre, 0.0, 0.0, shift] {
            // Three uniform values sum to a bell of deviation 1.
            let noise: f64 = (0..3).map(|_| random.random_range(-1.0..1.0)).sum();
            text += &format!("{:.4},", mean + noise);
        }
        text += &format!("{label}\n");
    }
    fs::write(path, text).unwrap();
}

/// The report of a default training on a table of clouds, and its warnings.
fn trained(name: &str, classes: &[(&str, f64, f64)]) -> (Value, String) {
    let folder = folder(name);
    clouds(&folder.join("t.csv"), classes, 3000, 0.0, 0);
    clouds(&folder.join("new.csv"), classes, 5000, 0.0, 1);
    let train = run(&folder, "train t.csv --test new.csv --out out").succeeds();
    assert!(train.out.contains("class \"fault\""), "{}", train.out);
    (read_json(folder.join("out/report.json")), train.err)
}

fn share_of_faults(report: &Value, key: &str) -> f64 {
    let classes = report["test"]["by_class"].as_array().unwrap();
    let faults = classes
        .iter()
        .find(|class| class["label"] == "fault")
        .unwrap();
    number(&faults[key]) / number(&faults["inputs"])
}

#[test]
fn classes_far_apart_are_nearly_all_accepted_however_rare() {
    let (report, _) = trained("far-apart", &[("ok", 0.97, 0.0), ("fault", 0.03, 8.0)]);
    assert!(number(&report["test"]["coverage"]) >= 0.95, "{report}");
    assert!(
        share_of_faults(&report, "accepted_rightly") >= 0.9,
        "{report}"
    );
    assert_eq!(report["training_inputs"], 3000);
    assert_eq!(report["calibration"]["inputs"], 3000);
}

#[test]
fn a_rare_class_that_overlaps_is_seldom_accepted_as_the_common_one() {
    let (report, _) = trained("overlapping", &[("ok", 0.97, 0.0), ("fault", 0.03, 2.5)]);
    assert!(
        share_of_faults(&report, "accepted_wrongly") < 0.12,
        "{report}"
    );
    assert!(number(&report["test"]["coverage"]) > 0.4, "{report}");
}

#[test]
fn a_class_that_cannot_be_told_apart_is_named_and_costs_the_others_little() {
    let classes = [
        ("ok", 0.49, 0.0),
        ("other", 0.49, 8.0),
        ("fault", 0.02, 0.0),
    ];
    let (report, warnings) = trained("dead-class", &classes);
    assert!(
        warnings.contains("no input of \"fault\" is accepted"),
        "{warnings}"
    );
    assert!(number(&report["test"]["coverage"]) > 0.9, "{report}");
}

#[test]
fn a_hopeless_model_is_refused_unless_a_quota_is_asked_for() {
    let folder = folder("hopeless");
    for (classes, cause) in [
        (
            [("ok", 0.92, 0.0), ("fault", 0.08, 0.0)],
            "no better than guessing",
        ),
        ([("ok", 0.5, 0.0), ("fault", 0.5, 0.5)], "nothing useful"),
    ] {
        clouds(&folder.join("t.csv"), &classes, 1500, 0.0, 0);
        run(&folder, "train t.csv --out out").fails(&[cause, "Record every class", "out/unmet"]);
        assert!(!folder.join("out/model.credal").exists());
        assert!(read_json(folder.join("out/unmet/report.json"))["unmet"].is_string());
        clouds(&folder.join("new.csv"), &classes, 1500, 0.0, 1);
        run(
            &folder,
            "calibrate out/unmet/model.credal new.csv --out new.credal",
        )
        .fails(&[cause]);
        run(&folder, "export out/unmet/model.credal --format c --out c").fails(&["was not met"]);
    }
    run(
        &folder,
        "train t.csv --coverage 0.95 --false-alarms 0.5 --out out",
    )
    .succeeds()
    .says(&["95% is not reached", "accepted answers are wrong"]);
}

#[test]
fn a_less_familiar_input_must_be_surer_on_the_host_and_on_the_device() {
    let folder = folder("strict");
    let classes = [("ok", 0.5, 0.0), ("fault", 0.5, 3.0)];
    clouds(&folder.join("t.csv"), &classes, 1500, 0.0, 0);
    clouds(&folder.join("drifted.csv"), &classes, 400, 2.0, 1);
    run(&folder, "train t.csv --out out").succeeds();
    let facts = run(&folder, "inspect out/model.credal --json").json();
    assert_eq!(facts["format_version"], 2);
    let policy = &facts["policy"];
    let strict = &policy["strict"];

    let mut verdicts = [Vec::new(), Vec::new()];
    for row in run(&folder, "predict out/model.credal drifted.csv").rows() {
        let [au, novelty] = ["au_mean", "novelty"].map(|key| row[key].parse::<f64>().unwrap());
        let is_between =
            au > number(&strict["au_mean_limit"]) && au < number(&policy["au_mean_limit"]);
        if is_between && novelty < number(&policy["novelty_limit"]) {
            verdicts[usize::from(novelty > number(&strict["novelty"]))]
                .push(row["verdict"].clone());
        }
    }
    for (verdicts, expected) in verdicts.iter().zip(["accept", "ambiguous"]) {
        assert!(verdicts.len() > 5 && verdicts.iter().all(|verdict| verdict == expected));
    }
    assert_eq!(
        run(
            &folder,
            "verify out/model.credal drifted.csv --no-flash-size --json"
        )
        .json()["mismatches"],
        0
    );
}

#[test]
fn copies_of_rows_do_not_make_noise_look_learnt() {
    let folder = folder("copies");
    clouds(
        &folder.join("t.csv"),
        &[("ok", 0.5, 0.0), ("fault", 0.5, 0.0)],
        60,
        0.0,
        0,
    );
    let text = fs::read_to_string(folder.join("t.csv")).unwrap();
    let (header, rows) = text.split_once('\n').unwrap();
    fs::write(
        folder.join("t.csv"),
        format!("{header}\n{}", rows.repeat(10)),
    )
    .unwrap();
    run(&folder, "train t.csv --out out").fails(&["rows with the values of another"]);
    let report = read_json(folder.join("out/unmet/report.json"));
    assert_eq!(report["training_inputs"], 600);
    assert_eq!(report["training_groups"], 60);
}

#[test]
fn a_refused_error_bound_offers_a_risk_that_works_and_names_the_worst_group() {
    let folder = folder("offer");
    logs::waves(&folder.join("data"), 8, 0);
    let mislabelled = logs::log(&logs::wave(12.0, 320, &mut logs::random(5)), "slow");
    fs::write(folder.join("data/odd.csv"), mislabelled).unwrap();
    let ui = &Ui::default();
    let data = formats::load(
        &folder.join("data"),
        &Columns::default(),
        ExpectedForm::Stream(None),
        ui,
    )
    .unwrap();
    let settings = Settings {
        window: Some(64),
        members: 2,
        target: simulation::bound(0.05, Promise::Estimated),
        ..Settings::default()
    };
    let unmet = pipeline::train::fit(&data, &settings, ui).unwrap().unmet;
    let Some(Unmet::Error {
        groups: 25,
        risk: Some(offer),
        ..
    }) = unmet
    else {
        panic!("{unmet:?}");
    };
    let line = format!(
        "train data --window 64 --members 2 --max-risk {} --out out",
        offer.value
    );
    run(&folder, &line).succeeds();
    let calibration = &read_json(folder.join("out/report.json"))["calibration"];
    assert_eq!(calibration["target"]["risk"], offer.value);
    assert_eq!(calibration["coverage"], offer.coverage);
    assert_eq!(calibration["worst_group"]["name"], "odd.csv");
}

#[test]
fn one_split_of_uneven_groups_trains_on_most_of_the_data() {
    let rows = [445, 1244, 1586].into_iter().flat_map(|size: usize| {
        (0..size).map(move |row| Recording {
            group: Some(size.to_string().into()),
            ..Recording::item(
                "t".into(),
                row,
                Some((row % 2).to_string().into()),
                vec![0.0],
            )
        })
    });
    let all = Grouped::new(Dataset::of_items(Form::Table, 1, rows.collect()));
    for seed in 0..8 {
        let (training, calibration) = all.split_by_class(0.25, seed).unwrap();
        assert_eq!(
            [training.groups.len(), calibration.groups.len()],
            [2830, 445]
        );
    }
}

#[test]
fn classes_that_cannot_be_held_out_are_refused() {
    let folder = folder("lonely");
    let row = |row: usize| {
        let class = (row / 50).saturating_sub(9);
        let group = row / 50;
        format!(
            "{},c{class},g{group}\n",
            class as f64 + (row * row % 101) as f64 / 200.0
        )
    };
    let rows = String::from_iter((0..600).map(row));
    fs::write(folder.join("t.csv"), format!("u,label,group\n{rows}")).unwrap();
    for target in ["", "--max-risk 0.2"] {
        run(&folder, &format!("train t.csv --table {target} --out out"))
            .fails(&["one group each", "\"c1\", \"c2\""]);
    }
    run(
        &folder,
        "train t.csv --table --members 1 --coverage 0.8 --out out",
    )
    .succeeds();
}

#[test]
fn windows_that_overlap_are_one_group_and_a_recurring_reading_is_many() {
    let random = &mut logs::random(0);
    let item = |label: usize, values: &[f32]| {
        Recording::item("x".into(), 0, Some(label.to_string().into()), values.into())
    };
    let groups = |form, channels, items| {
        Grouped::new(Dataset::of_items(form, channels, items))
            .with_copies_joined(&Ui::default())
            .count()
    };
    let mut windows = Vec::new();
    for take in 0..6 {
        let signal = Vec::from_iter((0..400).map(|_| random.random::<f32>()));
        windows.extend(
            signal
                .windows(64)
                .step_by(48)
                .map(|window| item(take % 2, window)),
        );
    }
    assert_eq!(groups(Form::Windows(32), 2, windows), 6);

    let rows = (0..500).map(|row| match row % 5 {
        0 => item(row % 2, &[4.0; 3]),
        _ => item(row % 2, &random.random::<[f32; 3]>()),
    });
    assert_eq!(groups(Form::Table, 3, rows.collect()), 500);
}

#[test]
fn a_wide_table_whose_rows_drift_gets_no_bound_without_groups() {
    let folder = folder("drifting-table");
    let random = &mut logs::random(0);
    let mut text = String::from_iter((0..70).map(|column| format!("f{column},"))) + "label\n";
    let mut row = [0.0_f64; 70];
    for index in 0..200 {
        for value in &mut row {
            *value = 0.9 * *value + random.random_range(-1.0..1.0);
            text += &format!("{value:.3},");
        }
        text += ["a\n", "b\n"][index / 100];
    }
    fs::write(folder.join("t.csv"), text).unwrap();
    for target in ["--max-error 0.1 --certify", "--max-risk 0.1"] {
        run(&folder, &format!("train t.csv {target} --out out"))
            .fails(&["would be false", "--group"]);
    }
}
