//! Tests of `calibrate`, and of the bounds on the error among accepted inputs.

use crate::support::{Run, WAVES, beside_waves_model, folder, logs, npy, number, read_json, run};
use benches::ensembles;
use benches::simulation::{self, Grouping, TRIALS, World};
use host_train::fit::calibrate::target::{Promise, Target};
use host_train::fit::calibrate::{Evidence, MoreGroups, Unmet};
use serde_json::json;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

#[test]
fn both_kinds_of_bound_fail_no_more_often_than_they_say_and_are_granted() {
    let allowed = 0.05 + 2.0 * (0.05 * 0.95 / TRIALS as f64).sqrt();
    for (kind, grouping, groups) in [
        (Promise::Certified, Grouping::Rows, 1000),
        (Promise::Certified, Grouping::Clusters, 1000),
        (Promise::Estimated, Grouping::Rows, 1000),
        (Promise::Estimated, Grouping::Clusters, 1000),
    ] {
        for hopeless in [false, true] {
            let world = World {
                groups,
                grouping,
                hopeless,
            };
            let outcome = world.calibrate(kind);
            assert!(outcome.failed <= allowed, "{world:?}: {outcome:?}");
            assert!(
                hopeless || (outcome.granted > 0.8 && outcome.coverage > 0.4),
                "{world:?}: {outcome:?}"
            );
        }
    }
}

#[test]
fn a_risk_from_28_recordings_is_always_granted_and_holds_on_average() {
    let watch = ensembles::smartwatch().unwrap();
    let sample = |random: &mut _| simulation::resample(&watch, 28, random);
    let policies = simulation::policies(Target::Risk(0.05), sample);
    assert_eq!(policies.len() as u64, TRIALS);
    let truths = Vec::from_iter(policies.iter().map(|policy| Evidence::of(&watch, policy)));
    let mean =
        |figure: fn(&Evidence) -> f64| truths.iter().map(figure).sum::<f64>() / TRIALS as f64;
    assert!(mean(Evidence::risk) <= 0.05);
    assert!(mean(Evidence::coverage) >= 0.55);
}

#[test]
fn two_percent_certified_keeps_most_of_fashion_mnist() {
    let folder = folder("fashion");
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("../benches/data");
    let open = |name| npyz::NpyFile::new(fs::File::open(data.join(name)).unwrap()).unwrap();
    let logits = open("fashion-logits.npy").into_vec::<f32>().unwrap();
    let labels = open("fashion-labels.npy").into_vec::<i64>().unwrap();
    let logits = npy::bytes(npy::F64, [5000, 5, 10], |[input, member, class]| {
        logits[input * 50 + member * 10 + class].into()
    });
    fs::write(folder.join("z.npy"), logits).unwrap();
    fs::write(
        folder.join("y.npy"),
        npy::bytes(npy::I64, [5000], |[input]| labels[input] as f64),
    )
    .unwrap();

    let line = "calibrate --outputs z.npy --labels y.npy --logits";
    let policy = run(&folder, &format!("{line} --max-error 0.02 --certify")).json();
    assert!(
        number(&policy["coverage"]) >= 0.68 && number(&policy["error_accepted"]) < 0.02,
        "{policy}"
    );
    assert_eq!(
        policy["bound"],
        json!({"max_error": 0.02, "confidence": 0.95, "kind": "certified"})
    );

    // The printed limits give the printed coverage under any pair of losses.
    for (eu, au) in [
        ("log", "brier"),
        ("spherical", "log"),
        ("brier", "zero-one"),
    ] {
        let policy = run(
            &folder,
            &format!("{line} --coverage 0.7 --eu-loss {eu} --au-loss {au}"),
        )
        .json();
        let rows = run(&folder, "score z.npy --logits --measures losses").rows();
        let passes = |row: &std::collections::HashMap<String, String>, column: String, limit| {
            row[&column.replace('-', "_")].parse::<f64>().unwrap() <= number(&policy[limit]) + 5e-7
        };
        let accepted = rows.iter().filter(|row| {
            passes(row, format!("{eu}_eu"), "eu_limit")
                && passes(row, format!("{au}_au_upper"), "au_limit")
        });
        assert!((3500..3503).contains(&accepted.count()), "{policy}");
        assert!(number(&policy["error_accepted"]) < 0.04, "{policy}");
    }
}

/// Writes outputs that are all right and sure, in groups of `size`, and returns their folder.
fn flawless(name: &str, groups: usize, size: usize) -> PathBuf {
    let folder = folder(name);
    let inputs = groups * size;
    let outputs = npy::bytes(npy::F64, [inputs, 2, 3], |[input, _, class]| {
        if class == input % 2 { 0.9 } else { 0.05 }
    });
    fs::write(folder.join("p.npy"), outputs).unwrap();
    fs::write(
        folder.join("y.txt"),
        String::from_iter((0..inputs).map(|input| format!("{}\n", input % 2))),
    )
    .unwrap();
    let names = String::from_iter((0..inputs).map(|input| format!("take {}\n", input / size)));
    fs::write(folder.join("g.csv"), format!("recording\n{names}")).unwrap();
    folder
}

const BARE: &str = "calibrate --outputs p.npy --labels y.txt --groups g.csv";

#[test]
fn too_few_groups_certify_nothing_however_many_rows_they_have() {
    for (error, fewest, size) in [(0.01, 299, 1), (0.05, 59, 40)] {
        let too_few =
            (0..(fewest - 1) * size).map(|input| simulation::case(0.1, false, input / size));
        let unmet = simulation::bound(error, Promise::Certified)
            .policy(&Vec::from_iter(too_few), &ensembles::zero_one(2))
            .unwrap_err();
        let Unmet::Error {
            groups,
            errors,
            needed: MoreGroups::About(more),
            ..
        } = &unmet
        else {
            panic!("{unmet:?}");
        };
        assert_eq!(*groups, fewest - 1);
        assert!(
            errors[0].value > error && errors[0].coverage == 1.0,
            "{unmet:?}"
        );
        assert!((1..fewest / 10).contains(more), "{unmet:?}");

        let line = format!("{BARE} --max-error {error} --certify");
        run(&flawless("few", fewest - 1, size), &line).fails(&[&unmet.to_string()]);
        let enough =
            run(&flawless("few", fewest, size), &line).says(&["no input has the class \"2\""]);
        assert_eq!(enough.json()["coverage"], 1.0);
    }
}

#[test]
fn a_policy_prints_as_c_that_compiles_and_as_rust() {
    let folder = flawless("formats", 10, 10);
    let bits =
        run(&folder, &format!("{BARE} --coverage 0.8 --eu-loss log")).json()["au_limit_bits"]
            .as_u64()
            .unwrap();
    assert_eq!(bits, (0.1 * f64::from(1 << 20)).round() as u64);
    let rust = run(
        &folder,
        &format!("{BARE} --coverage 0.8 --eu-loss log --format rust"),
    )
    .succeeds()
    .out;
    assert!(
        rust.contains("Loss::Log") && rust.contains(&format!("from_bits({bits:#010x})")),
        "{rust}"
    );

    let header = run(
        &folder,
        &format!("{BARE} --coverage 0.8 --eu-loss log --format c"),
    )
    .succeeds()
    .out;
    let check = format!(
        "_Static_assert(CREDAL_POLICY_AU_LIMIT == {bits} && CREDAL_POLICY_EU_LOSS == 0 && \
         CREDAL_POLICY_AU_LOSS == 3, \"\");\n"
    );
    fs::write(folder.join("policy.c"), header + &check).unwrap();
    Run::of(
        Command::new("cc")
            .args(["-fsyntax-only", "policy.c"])
            .current_dir(&folder),
    )
    .succeeds();
}

#[test]
fn bad_labels_and_flags_are_refused() {
    let folder = flawless("bad-labels", 4, 1);
    for (labels, words) in [
        ("0\n1\n0\n", "3 labels for 4 inputs"),
        ("0\n1\n0\n1\n0\n", "5 labels for 4"),
        ("0\n1\n3\n1\n", "from 0 to 2"),
        ("0\n1\n0.5\n1\n", "\"0.5\""),
    ] {
        fs::write(folder.join("y.txt"), labels).unwrap();
        run(&folder, BARE).fails(&["y.txt", words]);
    }
    for flags in [
        "--certify",
        "--coverage 0.5 --max-error 0.1",
        "--max-error 5",
        "--max-error 0.1 --confidence 1",
        "--false-alarms 0.1",
        "--eu-loss hinge",
    ] {
        assert_eq!(
            run(&folder, &format!("{BARE} {flags}")).code,
            Some(2),
            "{flags}"
        );
    }
    assert_eq!(run(&folder, "calibrate model.credal data").code, Some(2));
}

#[test]
fn a_model_gets_new_limits_in_any_losses_that_the_device_keeps() {
    let folder = beside_waves_model("recalibrate");
    logs::waves(&folder.join("data"), 4, 11);
    fs::copy(
        WAVES.join("out/members.safetensors"),
        folder.join("members.safetensors"),
    )
    .unwrap();
    let old = run(&folder, "inspect model.credal --json").json();
    let line = "calibrate model.credal data --out new.credal --coverage 0.5 --json";
    let report = run(
        &folder,
        &format!("{line} --eu-loss log --au-loss spherical"),
    )
    .json();
    assert_eq!(report["groups"], 12);
    let new = run(&folder, "inspect new.credal --json").json();
    assert_eq!(
        [&new["policy"]["eu_loss"], &new["policy"]["au_loss"]],
        ["log", "spherical"]
    );
    assert_eq!(
        new["policy"]["novelty_limit"],
        old["policy"]["novelty_limit"]
    );
    assert_eq!(
        [
            &report["coverage"],
            &run(&folder, "evaluate new.credal data --json").json()["coverage"]
        ],
        [0.5; 2]
    );
    let verified = run(&folder, "verify new.credal data --json").json();
    assert!(verified["mismatches"] == 0 && verified["quantisation"].is_object());

    let before = fs::read(folder.join("new.credal")).unwrap();
    run(
        &folder,
        "calibrate model.credal data --out new.credal --max-error 0.05 --certify",
    )
    .fails(&["cannot be certified"]);
    assert!(before == fs::read(folder.join("new.credal")).unwrap());

    let line = "calibrate new.credal data --out new.credal \
                --max-error 0.5 --certify --false-alarms 0.2 --json";
    assert_eq!(run(&folder, line).json()["groups"], 9);
    assert_ne!(
        run(&folder, "inspect new.credal --json").json()["policy"]["novelty_limit"],
        old["policy"]["novelty_limit"]
    );
}

#[test]
fn train_certifies_what_then_holds_or_keeps_its_members() {
    let folder = folder("train-bound");
    fs::write(folder.join("t.csv"), logs::table(&["a", "b"], 3000, 1.6, 0)).unwrap();
    fs::write(
        folder.join("new.csv"),
        logs::table(&["a", "b"], 5000, 1.6, 1),
    )
    .unwrap();
    let line = "train t.csv --members 3 --epochs 10 --out out --certify";
    let out = run(&folder, &format!("{line} --max-error 0.05 --test new.csv"))
        .succeeds()
        .out;
    assert!(
        out.contains("at most 5% wrong among accepted, certified"),
        "{out}"
    );
    let test = &read_json(folder.join("out/report.json"))["test"];
    assert!(
        number(&test["accuracy"]) < 0.85
            && number(&test["error_accepted"]) < 0.05
            && number(&test["coverage"]) > 0.55,
        "{test}"
    );

    run(&folder, &format!("{line} --max-error 0.0005"))
        .fails(&["cannot be certified", "out/unmet"]);
    run(
        &folder,
        "calibrate out/unmet/model.credal new.csv --max-error 0.05 --out later.credal",
    )
    .succeeds();
    assert!(folder.join("out/unmet/members.safetensors").is_file());
}

#[test]
fn alpha_drops_implausible_members_and_says_which() {
    let folder = folder("alpha");
    fs::write(folder.join("t.csv"), logs::table(&["a", "b"], 400, 1.5, 0)).unwrap();
    let members = |flags: &str| {
        let train = run(
            &folder,
            &format!("train t.csv --epochs 2 --out out {flags}"),
        )
        .succeeds();
        let report = read_json(folder.join("out/report.json"));
        let dropped = report["dropped_members"].as_array().unwrap().len();
        assert_eq!(train.err.matches(": dropped").count(), dropped);
        assert_eq!(report["model"]["members"], 5 - dropped);
        5 - dropped
    };
    assert_eq!(members("--alpha 0.5"), 5);
    assert_eq!(members("--alpha 1"), 1);
    assert!(members("--alpha 0.5 --likelihood product") < 5);
    assert!(
        run(&folder, "verify out/model.credal t.csv --json").json()["quantisation"].is_object()
    );
}

#[test]
fn the_certifying_groups_are_drawn_blind_to_order_and_labels() {
    let folder = folder("blind");
    fs::write(
        folder.join("t.csv"),
        logs::table(&["a", "b", "c", "d"], 400, 0.5, 0),
    )
    .unwrap();
    run(&folder, "train t.csv --members 2 --out out").succeeds();
    // Every fourth row is now wrong.
    fs::write(
        folder.join("new.csv"),
        logs::table(&["b", "b", "c", "d"], 2000, 0.5, 1),
    )
    .unwrap();
    let strict = "calibrate out/model.credal new.csv --out new.credal \
                  --max-error 0.001 --certify --false-alarms 0.01";
    run(&folder, strict).fails(&["cannot be certified"]);
    let certify = "--max-error 0.4 --certify --false-alarms 0.01";
    let loose = run(
        &folder,
        &format!("calibrate out/model.credal new.csv --out new.credal --json {certify}"),
    )
    .json();
    assert_eq!(loose["groups"], 1500);
    assert!((number(&loose["accuracy"]) - 0.75).abs() < 0.03);

    // A tenth of the rows have labels of their own, which no model can get right.
    let rare = (0..100).map(|row| format!("0,0,once {row}\n"));
    fs::write(
        folder.join("t.csv"),
        [
            logs::table(&["a", "b"], 900, 0.0, 0),
            String::from_iter(rare).into(),
        ]
        .concat(),
    )
    .unwrap();
    run(
        &folder,
        &format!("train t.csv --members 1 --out rare {certify}"),
    )
    .succeeds()
    .says(&["count as wrong"]);
    let report = "rare/report.json";
    assert!(number(&read_json(folder.join(report))["calibration"]["accuracy"]) < 0.93);
}

#[test]
fn a_certificate_over_uneven_groups_says_how_it_weighs_them() {
    let folder = flawless("uneven", 1, 1000);
    // One group has half the inputs, and all of those are wrong.
    let lines = |line: fn(usize) -> usize| {
        String::from_iter((0..1000).map(|input| format!("{}\n", line(input))))
    };
    fs::write(folder.join("g.csv"), lines(|input| input.min(500))).unwrap();
    fs::write(
        folder.join("y.txt"),
        lines(|input| (input + input / 500) % 2),
    )
    .unwrap();
    let line = format!("{BARE} --max-error 0.05 --certify");
    let figures = run(&folder, &line)
        .says(&["the long ones are worse"])
        .json();
    assert_eq!(figures["error_accepted"], 0.5);
    assert!(number(&figures["error_accepted_by_group"]) < 0.01);
    let rust = run(&folder, &format!("{line} --format rust"))
        .succeeds()
        .out;
    assert!(rust.contains("with every group weighted equally"), "{rust}");
}

#[test]
fn a_promise_keeps_its_digits_and_probabilities_do_not_pass_for_logits() {
    let folder = flawless("digits", 1000, 1);
    let policy = run(
        &folder,
        &format!("{BARE} --max-error 0.0125 --confidence 0.9999 --certify --format c"),
    )
    .succeeds();
    assert!(
        policy
            .out
            .contains("at most 1.25% wrong among accepted, certified at 99.99%"),
        "{policy:?}"
    );
    run(&folder, &format!("{BARE} --logits"))
        .succeeds()
        .says(&["leave --logits out"]);

    fs::write(
        folder.join("p.csv"),
        "input,member,p0,p1\n0,0,1,0\n0,1,0,1\n1,0,1,0\n",
    )
    .unwrap();
    run(&folder, "score p.csv")
        .succeeds()
        .says(&["line 4: this input has 1 member"]);
    run(&folder, "calibrate --outputs p.csv --labels y.txt")
        .fails(&["has 1 members, but the first has 2"]);
}
