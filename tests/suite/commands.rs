//! `predict`, `evaluate`, `inspect` and `export`.

use crate::support::{
    Run, WAVES, beside_waves_model, command, folder, logs, number, run, sharing_builds,
};
use credal_nostd::Loss;
use host_train::evaluate::reference::ReferenceSet;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

#[test]
fn predict_evaluate_and_the_saved_logits_agree() {
    let predict = run(
        &WAVES,
        "predict out/model.credal test --logits-out logits.npy",
    );
    assert!(predict.out.starts_with(
        "source,index,label,class,verdict,eu,au_upper,novelty,drift,au_mean\nfast-0.csv,0,fast,"
    ));
    let rows = predict.rows();
    assert_eq!((rows.len(), &*rows[1]["index"]), (6 * 9, "32"));

    let figures = run(&WAVES, "evaluate out/model.credal test --json").json();
    let accepted = rows.iter().filter(|row| row["verdict"] == "accept").count();
    assert_eq!(
        number(&figures["coverage"]),
        accepted as f64 / rows.len() as f64
    );
    assert!(figures["auroc_novelty"].is_null());

    let npy = npyz::NpyFile::new(fs::File::open(WAVES.join("logits.npy")).unwrap()).unwrap();
    assert_eq!(npy.shape(), [54, 5, 3]);
    let logits = Vec::from_iter(npy.into_vec::<f32>().unwrap().into_iter().map(f64::from));
    for (row, logits) in rows.iter().zip(logits.chunks(15)) {
        let set = ReferenceSet::from_logits(&Vec::from_iter(logits.chunks(3).map(<[f64]>::to_vec)));
        assert!(
            (set.uncertainty(Loss::ZeroOne).upper - row["au_upper"].parse::<f64>().unwrap()).abs()
                < 1e-5
        );
    }
}

#[test]
fn channels_are_matched_by_name_and_labels_are_optional() {
    let folder = beside_waves_model("by-name");
    let log = logs::log(&logs::wave(5.0, 128, &mut logs::random(3)), "never seen");
    let shuffle = |line: &str| {
        let cells = Vec::from_iter(line.split(','));
        format!(
            "note,{},{},{}\r\n\r\n",
            cells[3],
            cells[2].to_uppercase(),
            cells[1]
        )
    };
    fs::write(folder.join("a.csv"), &log).unwrap();
    fs::write(
        folder.join("b.csv"),
        "\u{feff}".to_owned() + &String::from_iter(log.lines().map(shuffle)),
    )
    .unwrap();
    let rows = run(&folder, "predict model.credal .").rows();
    assert_eq!(rows.len(), 6);
    for (a, b) in rows[..3].iter().zip(&rows[3..]) {
        assert_eq!(
            [&a["label"], &b["label"], &b["class"]],
            ["never seen", "", "medium"]
        );
        assert_eq!(
            [&a["novelty"], &a["au_upper"]],
            [&b["novelty"], &b["au_upper"]]
        );
    }
}

#[test]
fn an_unseen_class_is_detected() {
    let folder = beside_waves_model("unseen");
    logs::waves(&folder.join("known"), 2, 5);
    fs::write(
        folder.join("new.csv"),
        logs::log(&logs::wave(0.3, 640, &mut logs::random(0)), "drift"),
    )
    .unwrap();
    let figures = run(
        &folder,
        "evaluate model.credal known --unfamiliar new.csv --json",
    )
    .json();
    assert!(number(&figures["auroc_novelty"]) > 0.99, "{figures}");
    assert!(number(&figures["unfamiliar_flagged"]) > 0.8, "{figures}");
    assert!(figures["auroc_eu"].is_number());
}

#[test]
fn a_closed_pipe_ends_predict_quietly() {
    let mut predict = command(&WAVES, "predict out/model.credal train");
    let mut child = predict
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}

#[test]
fn exported_rust_compiles_classifies_and_keeps_awkward_labels() {
    let folder = folder("export");
    let labels = ["say \"hi\", \\n", "café au lait", "*/ {x} #\"", "10"];
    fs::write(folder.join("t.csv"), logs::table(&labels, 200, 0.5, 0)).unwrap();
    run(&folder, "train t.csv --members 2 --out out").succeeds();
    run(&folder, "export out/model.credal --format rust --out src").succeeds();

    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let library = workspace.join("credal-nostd");
    let manifest = format!(
        "[workspace]\n[package]\nname = 'user'\nedition = \
         '2024'\n[dependencies]\ncredal-nostd.path = {library:?}\n"
    );
    fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    fs::copy(workspace.join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
    let main = r#"
        #![deny(warnings)]
        mod model;
        fn main() -> Result<(), credal_nostd::Error> {
            let model = model::parse()?;
            let mut scratch = [0; model::SCRATCH_BYTES];
            let mut classifier = credal_nostd::Classifier::new(&model, &mut scratch)?;
            assert_eq!(model::BYTES.as_ptr().addr() % 4, 0);
            for (u, v) in [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0), (1.0, 1.0)] {
                let sample = [model.sample(0, u)?, model.sample(1, v)?];
                println!("{}", model::LABELS[classifier.push(&sample)?.unwrap().scores.class]);
            }
            Ok(())
        }"#;
    fs::write(folder.join("src/main.rs"), main).unwrap();
    let mut cargo = Command::new("cargo");
    sharing_builds(&mut cargo)
        .args(["run", "--quiet", "--offline"])
        .current_dir(&folder);
    assert_eq!(
        Vec::from_iter(Run::of(&mut cargo).succeeds().out.lines()),
        labels
    );
}
