//! `import`, against TensorFlow Lite Micro.

use crate::support::{folder, images, logs, micro, npy, number, read_json, run};
use host_train::device::Board;
use rand::RngExt;
use std::fs;
use std::path::Path;

const MEMBERS: &str = "member0.tflite member1.tflite member2.tflite";
const DATA: &str = "inputs.npy --labels labels.npy";

/// Logits differ by whole steps of at least a thousandth, or only in the scale's last bit.
fn check_logits(folder: &Path, expected: &[f32]) {
    run(
        folder,
        "predict out/model.credal inputs.npy --logits-out ours.npy",
    )
    .succeeds();
    let found = npy::read(&folder.join("ours.npy"));
    assert_eq!(found.len(), expected.len());
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!(
            (found - expected).abs() < 2e-5,
            "logit {index} in {folder:?}: {found}, not {expected}"
        );
    }
}

fn verify(folder: &Path, board: Board) {
    let line = format!(
        "verify out/model.credal inputs.npy --first 64 --board {} --no-flash-size --json",
        board.machine()
    );
    let report = run(folder, &line).json();
    assert_eq!([&report["inputs"], &report["mismatches"]], [64, 0]);
}

#[test]
fn trained_members_give_micros_logits_on_the_host_and_the_m4() {
    for name in ["reference/fashion-cnn", "reference/watch-conv1d"] {
        let folder = micro::beside(name, "import");
        run(
            &folder,
            &format!("import {MEMBERS} --data {DATA} --coverage 0.8 --out out"),
        )
        .succeeds();
        check_logits(&folder, &npy::read(&folder.join("logits.npy")));
        verify(&folder, Board::default());
        let report = read_json(folder.join("out/report.json"));
        assert!(number(&report["calibration"]["accuracy"]) > 0.6, "{report}");
        assert!(
            number(&report["calibration"]["coverage"]) >= 0.8,
            "{report}"
        );
    }
}

/// Writes 300 inputs of any size with labels, and gives their values.
pub fn random_inputs<const N: usize>(folder: &Path, shape: [usize; N]) -> Vec<u8> {
    let random = &mut logs::random(0);
    let sizes = Vec::from_iter((0..300).map(|_| random.random_range(-2.0..5.0_f32).exp2()));
    let random = std::cell::RefCell::new(random);
    let value =
        |index: [usize; N]| (sizes[index[0]] * random.borrow_mut().random_range(-1.0..1.0)).into();
    let floats = npy::Layout {
        descr: "<f4",
        fortran: false,
    };
    fs::write(folder.join("inputs.npy"), npy::bytes(floats, shape, value)).unwrap();
    fs::write(
        folder.join("labels.npy"),
        npy::bytes(npy::I64, [300], |[n]| (n % 4) as f64),
    )
    .unwrap();
    npy::read(&folder.join("inputs.npy"))
        .iter()
        .flat_map(|value| value.to_le_bytes())
        .collect()
}

/// Each ensemble's members differ in their layers, their ends and their input's scale.
#[test]
fn keras_networks_of_every_kind_give_micros_logits_on_every_core() {
    for (kind, names) in [
        (
            "image",
            &[
                "wide", "mobile", "pools", "no-dense", "residual", "permuted",
            ][..],
        ),
        ("stream", &["mean", "steps", "folded"]),
        ("row", &["deep", "linear", "per-tensor"]),
    ] {
        let folder = micro::beside("keras", kind);
        let inputs = match kind {
            "image" => random_inputs(&folder, [300, 11, 10, 3]),
            "stream" => random_inputs(&folder, [300, 30, 3]),
            _ => random_inputs(&folder, [300, 7]),
        };
        let files = Vec::from_iter(names.iter().map(|name| format!("{kind}-{name}.tflite")));
        let line = format!(
            "import {} --data {DATA} --coverage 0.8 --out out",
            files.join(" ")
        );
        run(&folder, &line).succeeds();
        let members = Vec::from_iter(files.iter().map(|file| {
            micro::run(
                micro::NEWEST,
                &format!("logits.py {file}"),
                &inputs,
                &folder,
            )
            .0
        }));
        let logits = (0..300).flat_map(|input| {
            members
                .iter()
                .flat_map(move |member| &member.as_chunks().0[4 * input..][..4])
        });
        check_logits(
            &folder,
            &Vec::from_iter(logits.map(|&bytes| f32::from_le_bytes(bytes))),
        );
        Board::ALL
            .into_iter()
            .for_each(|board| verify(&folder, board));
    }
}

#[test]
fn what_cannot_be_imported_is_named_with_its_cure() {
    let folder = micro::beside("keras", "refused");
    random_inputs(&folder, [300, 7]);
    for name in ["float", "tanh"] {
        let from = micro::file(&format!("reference/unsupported/{name}.tflite"));
        fs::copy(from, folder.join(format!("refused-{name}.tflite"))).unwrap();
    }
    let good = fs::read(folder.join("row-deep.tflite")).unwrap();
    fs::write(folder.join("cut.tflite"), &good[..good.len() / 2]).unwrap();
    for (arguments, words) in [
        (
            "refused-float.tflite",
            &["refused-float.tflite", "float32", "TFLITE_BUILTINS_INT8"][..],
        ),
        ("refused-tanh.tflite", &["TANH", "ReLU"]),
        ("refused-sigmoid.tflite", &["LOGISTIC", "softmax"]),
        ("refused-rescaling.tflite", &["MUL", "outside the model"]),
        (
            "refused-channels-first.tflite",
            &["[3, 6, 6]", "channels last"],
        ),
        ("refused-dilation.tflite", &["dilation"]),
        ("refused-int16.tflite", &["int16", "TFLITE_BUILTINS_INT8"]),
        ("cut.tflite", &["cut.tflite", "damaged"]),
        ("labels.npy", &["not a TensorFlow Lite file"]),
        (
            "row-deep.tflite stream-mean.tflite",
            &["[30, 3]", "same input"],
        ),
        ("stream-mean.tflite", &["[30, 3]", "the data gives"]),
        ("row-deep.tflite --classes a,b", &["--classes", "4 outputs"]),
        ("row-deep.tflite", &["no better than guessing"]),
    ] {
        run(
            &folder,
            &format!("import {arguments} --data {DATA} --out out"),
        )
        .fails(words);
        assert!(!folder.join("out/model.credal").exists());
    }
}

#[test]
fn one_member_is_taken_with_a_note_and_has_no_eu() {
    let folder = micro::beside("reference/watch-conv1d", "alone");
    let line = format!("import member1.tflite --data {DATA} --out out");
    run(&folder, &line).succeeds().says(&["EU is always 0"]);
    let rows = run(&folder, "predict out/model.credal inputs.npy").rows();
    assert!(rows.iter().all(|row| row["eu"].parse() == Ok(0.0)));
    assert!(rows.iter().any(|row| row["verdict"] == "ambiguous"));
}

#[test]
fn logs_and_pictures_are_read_in_the_members_shape_and_units() {
    let folder = folder("import-files");
    for name in ["keras/stream-mean", "reference/fashion-cnn/member0"] {
        let from = micro::file(&format!("{name}.tflite"));
        fs::copy(&from, folder.join(from.file_name().unwrap())).unwrap();
    }
    logs::waves(&folder.join("logs"), 3, 0);
    let line = "import stream-mean.tflite --data logs --coverage 1 --out out";
    run(&folder, line).fails(&["4 outputs", "3 labels", "--classes"]);
    run(
        &folder,
        &format!("{line} --classes slow,other,fast,medium --hop 5"),
    )
    .succeeds()
    .says(&["are clipped", "--divide"]);
    let facts = run(&folder, "inspect out/model.credal --json").json();
    assert_eq!(
        [&facts["window"], &facts["hop"], &facts["rate_hz"]].map(number),
        [30.0, 5.0, 50.0]
    );
    assert_eq!(facts["classes"][1], "other");

    for index in 0..40 {
        let path = folder.join(format!("pictures/{}/{index}.png", index % 2));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let pixels = images::stripes(index % 2, [40, 40], index as u64);
        image::GrayImage::from_raw(40, 40, pixels)
            .unwrap()
            .save(path)
            .unwrap();
    }
    let import = run(
        &folder,
        "import member0.tflite --data pictures --divide 255 --coverage 0.8 --out out",
    )
    .succeeds();
    assert!(!import.says(&["28 high"]).err.contains("clipped"));
}
