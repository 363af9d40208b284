//! What earlier releases wrote still gives what it gave. Nothing in `tests/stored` may change.

use crate::support::run;
use credal_nostd::tooling::OwnedModel;
use credal_nostd::{Model, Seam};
use std::fs;
use std::path::{Path, PathBuf};

fn stored(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("stored/v1")
        .join(name)
}

#[test]
fn version_1_models_give_their_verdicts() {
    for (name, data) in [
        ("imported", "x.npy"),
        ("sound", "a.wav"),
        ("table", "t.csv"),
    ] {
        let found = run(&stored(name), &format!("predict model.credal {data}"))
            .succeeds()
            .out;
        let expected = fs::read_to_string(stored(name).join("expected.csv")).unwrap();
        assert_eq!(found.lines().count(), expected.lines().count());
        for (found, expected) in found.lines().zip(expected.lines()) {
            // Later columns have been added.
            assert!(
                found.starts_with(&format!("{expected},")),
                "{found} for {expected}"
            );
        }
    }
}

#[test]
fn version_1_models_are_read_and_written_back_to_the_same_bytes() {
    for name in [
        "bounded/model.credal",
        "imported/model.credal",
        "imported/model-seam.credal",
        "sound/model.credal",
        "table/model.credal",
    ] {
        let file = fs::read(stored(name)).unwrap();
        let written = OwnedModel::from_bytes(&file).unwrap().to_bytes().unwrap();
        assert!(written == file, "{name}");
    }
}

#[test]
fn version_1_float_members_still_open() {
    let report = run(&stored("table"), "verify model.credal t.csv --json").json();
    assert_eq!(report["quantisation"]["classes_changed"], 0);
}

#[test]
fn a_version_1_seam_gives_its_input_and_its_decision() {
    let file = fs::read(stored("imported/model-seam.credal")).unwrap();
    let model = Model::parse(&file).unwrap();
    let mut scratch = vec![0; model.scratch_bytes()];
    let mut seam = Seam::new(&model, &mut scratch).unwrap();
    let mut input = Vec::<i8>::new();
    for time in 0..30_i16 {
        let sample = [0, 1, 2].map(|channel| {
            model
                .sample(
                    channel,
                    f32::from(time * (channel as i16 + 2) % 17) / 4.0 - 2.0,
                )
                .unwrap()
        });
        input.extend(seam.push(&sample).unwrap().unwrap_or_default());
    }
    let decision = seam
        .decide(
            &[9, -3, 80, 0, 4, 60, 55, -9],
            &[-90, -20, 0, -128, 30, -60, -100],
        )
        .unwrap();
    let verdict = decision.verdict.name();
    let scores = decision.scores;
    let found = format!(
        "{input:?} {verdict} {} {} {}\n",
        scores.epistemic, scores.aleatoric, scores.novelty
    );
    assert_eq!(
        found,
        fs::read_to_string(stored("imported/expected-seam.txt")).unwrap()
    );
}
