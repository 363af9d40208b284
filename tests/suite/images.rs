//! Arrays and pictures in, convolutional members out.

use crate::support::images::{idx, split, stripes};
use crate::support::{folder, logs, npy, number, read_json, run};
use flate2::{Compression, write::GzEncoder};
use image::GrayImage;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

const SIZE: [usize; 2] = [12, 14];
const CLASSES: [usize; 3] = [0, 1, 2];
const TEST: &str = "t10k-images-idx3-ubyte";

/// A folder with IDX files, and their model in `out`.
static STRIPES: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = folder("stripes");
    split(&folder, "train", 400, &CLASSES, SIZE);
    split(&folder, "t10k", 60, &CLASSES, SIZE);
    let line =
        format!("train train-images-idx3-ubyte --test {TEST} --members 2 --epochs 15 --out out");
    run(&folder, &line)
        .succeeds()
        .says(&["Images 12 high and 14 wide", "400 images"]);
    folder
});

fn test_accuracy(out: PathBuf) -> f64 {
    number(&read_json(out.join("report.json"))["test"]["accuracy"])
}

fn save(path: &Path, class: usize, size @ [height, width]: [usize; 2], seed: u64) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let picture = GrayImage::from_raw(width as u32, height as u32, stripes(class, size, seed));
    picture.unwrap().save(path).unwrap();
}

#[test]
fn idx_images_get_a_cnn_that_flags_another_kind() {
    assert!(test_accuracy(STRIPES.join("out")) > 0.95);
    let facts = run(&STRIPES, "inspect out/model.credal --json").json();
    assert_eq!(facts["image"], serde_json::json!(SIZE));
    assert_eq!(facts["layers"][0][0]["text"], "conv:8:k5");

    split(&STRIPES, "other", 60, &[3], SIZE);
    let line =
        format!("evaluate out/model.credal {TEST} --unfamiliar other-images-idx3-ubyte --json");
    assert!(number(&run(&STRIPES, &line).json()["auroc_novelty"]) > 0.9);

    run(
        &STRIPES,
        "export out/model.credal --format rust --out export",
    )
    .succeeds();
    let source = fs::read_to_string(STRIPES.join("export/model.rs")).unwrap();
    assert!(source.contains("Operator::MAX_POOL") && !source.contains("DEPTHWISE"));
}

#[test]
fn the_default_ensemble_for_28_by_28_images_fits_in_100_kb() {
    let folder = folder("image-size");
    split(&folder, "a", 1500, &Vec::from_iter(0..10), [28, 28]);
    run(
        &folder,
        "train a-images-idx3-ubyte --epochs 1 --coverage 0.8 --out out",
    )
    .succeeds();
    let model = &read_json(folder.join("out/report.json"))["model"];
    assert!(
        model["members"] == 5 && number(&model["guard"]["centres"]) > 60.0,
        "{model}"
    );
    assert!(number(&model["model_bytes"]) <= 100_000.0, "{model}");
}

#[test]
fn the_same_images_give_the_same_scores_from_every_kind_of_file() {
    let folder = folder("image-files");
    fs::copy(
        STRIPES.join("out/model.credal"),
        folder.join("model.credal"),
    )
    .unwrap();
    let images = Vec::from_iter((0..6).map(|n| stripes(n % 3, SIZE, n as u64)));
    let pixel = |n: usize, y: usize, x: usize| f64::from(images[n][y * SIZE[1] + x]);
    let plain = idx(&[6, 12, 14], &images.concat());
    let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
    packed.write_all(&plain).unwrap();
    let floats = images
        .concat()
        .into_iter()
        .flat_map(|byte| f32::from(byte).to_be_bytes());
    let mut float_idx = idx(&[6, 12, 14, 1], &Vec::from_iter(floats));
    float_idx[2] = 0x0d;
    let fortran = npy::Layout {
        descr: ">f4",
        fortran: true,
    };
    let files = [
        ("plain", plain),
        ("packed.gz", packed.finish().unwrap()),
        ("floats.idx", float_idx),
        (
            "three.npy",
            npy::bytes(npy::I64, [6, 12, 14], |[n, y, x]| pixel(n, y, x)),
        ),
        (
            "four.npy",
            npy::bytes(fortran, [6, 12, 14, 1], |[n, y, x, _]| pixel(n, y, x)),
        ),
    ];
    let scores = |name: &str| {
        let rows = run(&folder, &format!("predict model.credal {name}")).rows();
        Vec::from_iter(
            rows.iter()
                .map(|row| ["class", "eu", "novelty"].map(|key| row[key].clone())),
        )
    };
    (0..6).for_each(|n| {
        save(
            &folder.join(format!("pictures/{n}.png")),
            n % 3,
            SIZE,
            n as u64,
        )
    });
    let expected = scores("pictures");
    assert_eq!(
        Vec::from_iter(expected.iter().map(|row| &row[0])),
        ["0", "1", "2", "0", "1", "2"]
    );
    for (name, bytes) in files {
        fs::write(folder.join(name), bytes).unwrap();
        assert_eq!(scores(name), expected, "{name}");
    }
}

#[test]
fn folders_of_pictures_of_any_size_train_separable_members() {
    let folder = folder("pictures");
    for index in 0..240 {
        let side = ["train", "test"][usize::from(index % 5 == 0)];
        let name = ["flat", "tall"][index % 2];
        let path = format!(
            "{side}/{name}/{index}.{}",
            ["png", "JPG", "jpeg"][index % 3]
        );
        save(
            &folder.join(path),
            index % 2,
            [16 + index % 3, 16],
            index as u64,
        );
    }
    fs::write(folder.join("train/flat/old.bmp"), "").unwrap();
    run(
        &folder,
        "train train --test test --arch separable --size 16 --members 2 --epochs 40 --out out",
    )
    .succeeds()
    .says(&["Scaling 128 pictures to 16 high", "old.bmp"]);
    assert!(test_accuracy(folder.join("out")) > 0.95);
    let rows = run(&folder, "predict out/model.credal test").rows();
    assert_eq!(
        [&rows[0]["source"], &rows[0]["label"]],
        ["flat/0.png", "flat"]
    );

    fs::write(folder.join("train/flat/cut.png"), b"\x89PNG\r\n\x1a\n").unwrap();
    run(&folder, "train train --out never").fails(&["cannot read the picture", "cut.png"]);
}

#[test]
fn what_a_picture_or_an_array_would_silently_lose_is_named() {
    let folder = folder("image-warnings");
    for index in 0..24 {
        let path = format!(
            "days/{}/day{}/{index}.png",
            ["cat", "dog"][index % 2],
            index / 6
        );
        save(&folder.join(path), index % 2, [8, 8], index as u64);
    }
    let train = |data: &str| {
        run(
            &folder,
            &format!("train {data} --members 1 --epochs 1 --coverage 0.8 --out out"),
        )
        .succeeds()
    };
    let odd = folder.join("days/cat/day0/0.png");
    image::RgbaImage::new(8, 8).save(&odd).unwrap();
    train("days").says(&["\"cat\", \"dog\"", "24 images in 4 groups", "transparency"]);
    image::ImageBuffer::<image::Luma<u16>, _>::new(8, 8)
        .save(&odd)
        .unwrap();
    train("days").says(&["16 bits"]);

    let first = npy::bytes(npy::F64, [20, 3, 8, 8], |[n, c, y, x]| {
        (n * c + y * x) as f64
    });
    fs::write(folder.join("first.npy"), first).unwrap();
    fs::write(folder.join("y.txt"), "0.000e+00\n1.000e+00\n".repeat(10)).unwrap();
    run(&folder, "train first.npy --labels y.txt --out out").fails(&["channels come first"]);
    train("first.npy --labels y.txt --size 3x8").says(&["(\"0\", \"1\")"]);
}

#[test]
fn streams_and_arrays_of_windows_train_both_kinds_of_convolution() {
    let folder = folder("one-dimension");
    logs::waves(&folder.join("train"), 6, 0);
    logs::waves(&folder.join("test"), 2, 1);
    run(
        &folder,
        "train train --test test --window 32 --arch cnn --members 1 --epochs 3 --out cnn",
    )
    .succeeds();
    assert!(test_accuracy(folder.join("cnn")) > 0.95);

    let random = &mut logs::random(2);
    let waves = Vec::from_iter((0..150).map(|n| logs::wave(logs::CLASSES[n % 3].1, 32, random)));
    let windows = npy::bytes(npy::F64, [150, 32, 2], |[n, t, c]| {
        waves[n][t] * [1.0, -3.0][c]
    });
    fs::write(folder.join("x.npy"), windows).unwrap();
    fs::write(
        folder.join("y.npy"),
        npy::bytes(npy::I64, [150], |[n]| (n % 3) as f64),
    )
    .unwrap();
    fs::write(
        folder.join("g.txt"),
        String::from_iter((0..150).map(|n| format!("p{}\n", n / 15))),
    )
    .unwrap();
    run(&folder, "train x.npy --labels y.npy --groups g.txt --arch separable --members 1 --epochs 6 --out sep")
        .succeeds()
        .says(&["Entries of 32 samples", "150 windows in 10 groups"]);
    let report = run(
        &folder,
        "evaluate sep/model.credal x.npy --labels y.npy --json",
    )
    .json();
    assert!(number(&report["accuracy"]) > 0.95, "{report}");
}

#[test]
fn bad_arrays_and_layers_are_refused_by_their_cause() {
    let folder = folder("bad-arrays");
    split(&folder, "a", 30, &CLASSES, SIZE);
    let whole = fs::read(folder.join("a-images-idx3-ubyte")).unwrap();
    for (name, bytes) in [
        ("cut-ubyte", whole[..100].to_vec()),
        ("long-ubyte", [&whole[..], &[0]].concat()),
        ("huge-ubyte", idx(&[1 << 31, 1 << 31, 1 << 31], &[])),
        ("text-ubyte", b"a,b\n1,2\n".to_vec()),
        ("bare.idx", whole),
        ("few.txt", b"1\n2\n".to_vec()),
        ("tabs.txt", b"id\tkind\n0\t1\n".to_vec()),
        (
            "nan.npy",
            npy::bytes(npy::F64, [4, 2], |[n, _]| 1.0 / (2.0 - n as f64)),
        ),
        ("flat.npy", npy::bytes(npy::F64, [4], |_| 0.0)),
        ("t.csv", logs::table(&["a", "b"], 40, 0.5, 0)),
    ] {
        fs::write(folder.join(name), bytes).unwrap();
    }
    let good = "a-images-idx3-ubyte";
    for (arguments, cause) in [
        ("cut-ubyte", "truncated"),
        ("long-ubyte", "goes on past"),
        ("huge-ubyte", "damaged"),
        ("text-ubyte", "does not start as an IDX"),
        ("bare.idx", "--labels"),
        ("bare.idx --labels few.txt", "2 labels for 30 inputs"),
        ("bare.idx --labels tabs.txt", "name one \"label\""),
        ("nan.npy", "input 2 has the value inf"),
        ("flat.npy", "its shape is [4]"),
        ("t.csv --labels few.txt", "are for .npy and IDX"),
        ("x.npz", "numpy.save"),
        ("t.csv --arch cnn", "needs windows or images"),
        (
            &format!("{good} --layers conv:4:k9,max:k8"),
            "layer 2, max:k8, gets 4×6×4 values: its kernel is larger",
        ),
        (&format!("{good} --layers conv:4"), "needs a size"),
        (
            &format!("{good} --arch mlp --layers max"),
            "--layers needs --arch cnn",
        ),
        (&format!("{good} --arch features"), "for signals"),
        (&format!("{good} --size 8"), "only pictures are scaled"),
        (&format!("{good} --device cuda"), "built without CUDA"),
    ] {
        run(&folder, &format!("train {arguments} --out out")).fails(&[cause]);
    }
    assert!(!folder.join("out").exists());
    let model = STRIPES.join("out/model.credal");
    fs::copy(model, folder.join("model.credal")).unwrap();
    run(&folder, "predict model.credal t.csv").fails(&["images are needed"]);
}
