//! Arrays and pictures.

use super::{load, load_saying, refuses, refuses_as, training, values, write, write_one};
use crate::support::images::{idx, save, split, stripes};
use crate::support::{folder, logs, npy};
use flate2::{Compression, write::GzEncoder};
use host_train::dataset::{ExpectedForm, Form, Grouped};
use host_train::formats::Columns;
use std::fs;
use std::io::Write;

const SIZE: [usize; 2] = [12, 14];

#[test]
fn the_same_images_give_the_same_pixels_from_every_kind_of_file() {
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
    let names = files.each_ref().map(|(name, _)| *name);
    let folder = write(
        "image-files",
        files.map(|(name, bytes)| (name.into(), bytes)),
    );
    for n in 0..6 {
        save(
            &folder.join(format!("pictures/{n}.png")),
            n % 3,
            SIZE,
            n as u64,
        );
    }
    let expected = Vec::from_iter(images.concat().into_iter().map(f32::from));
    for name in names.into_iter().chain(["pictures"]) {
        let data = load(
            &folder.join(name),
            &Columns::default(),
            ExpectedForm::Images(SIZE),
        );
        assert_eq!(data.form.image_size(), Some((12, 14)), "{name}");
        assert_eq!(values(&data), expected, "{name}");
    }
}

#[test]
fn an_array_of_several_blocks_has_the_same_values_in_either_order() {
    let expected = Vec::from_iter((0..600_000).map(|index| index as f32));
    for (descr, fortran) in [("<f4", false), (">f8", true), ("<i8", true)] {
        let value = |[n, t, c]: [usize; 3]| (600 * n + 3 * t + c) as f64;
        let bytes = npy::bytes(npy::Layout { descr, fortran }, [1000, 200, 3], value);
        let data = load(
            &write_one("blocks.npy", bytes),
            &training(),
            ExpectedForm::Detect,
        );
        assert!(values(&data) == expected, "{descr}");
    }
}

#[test]
fn every_type_of_integer_keeps_its_sign_and_its_byte_order() {
    for (descr, bytes, expected) in [
        ("|b1", &[1][..], 1.0),
        ("|u1", &[0xFE], 254.0),
        ("|i1", &[0xFE], -2.0),
        (">u2", &[0xFF, 0xFE], 65534.0),
        ("<i2", &[0xFE, 0xFF], -2.0),
        ("<u4", &[0, 0, 0, 0x80], 2_f32.powi(31)),
        (">i4", &[0xFF, 0xFF, 0xFF, 0xFE], -2.0),
        (">u8", &[0x80, 0, 0, 0, 0, 0, 0, 0], 2_f32.powi(63)),
    ] {
        let zero = npy::bytes(
            npy::Layout {
                descr,
                fortran: false,
            },
            [1, 1],
            |_| 0.0,
        );
        let header = &zero[..zero.len() - 8];
        let path = write_one("integer.npy", [header, bytes].concat());
        assert_eq!(
            values(&load(&path, &training(), ExpectedForm::Detect)),
            [expected],
            "{descr}"
        );
    }
}

#[test]
fn what_a_picture_would_silently_lose_is_named_and_a_broken_one_is_refused() {
    let folder = folder("image-warnings");
    for index in 0..24 {
        let path = format!("{}/day{}/{index}.png", ["cat", "dog"][index % 2], index / 6);
        save(&folder.join(path), index % 2, [8, 8], index as u64);
    }
    let odd = folder.join("cat/day0/0.png");
    image::RgbaImage::new(8, 8).save(&odd).unwrap();
    let data = load_saying(
        &folder,
        &training(),
        ExpectedForm::Detect,
        &["transparency"],
    );
    assert_eq!(data.labels(), ["cat", "dog"]);
    assert_eq!(data.recordings.len(), 24);
    assert_eq!(Grouped::new(data).count(), 4);

    image::ImageBuffer::<image::Luma<u16>, _>::new(8, 8)
        .save(&odd)
        .unwrap();
    load_saying(&folder, &training(), ExpectedForm::Detect, &["16 bits"]);

    fs::write(&odd, b"\x89PNG\r\n\x1a\n").unwrap();
    refuses(&folder, &training(), &["cannot read the picture", "0.png"]);
}

#[test]
fn images_have_their_channels_first_unless_a_size_says_otherwise() {
    let array = npy::bytes(npy::F64, [20, 3, 8, 8], |[n, c, y, x]| {
        (n * c + y * x) as f64
    });
    let path = write_one("channels-first.npy", array);
    let columns = Columns {
        label_file: Some(write_one(
            "float-labels.txt",
            "0.000e+00\n1.000e+00\n".repeat(10),
        )),
        ..training()
    };
    let data = load(&path, &columns, ExpectedForm::Detect);
    assert_eq!(
        (data.form.image_size(), data.channels.len()),
        (Some((8, 8)), 3)
    );
    assert_eq!(data.recordings[2].values[3 * 9..][..3], [1.0, 3.0, 5.0]);
    let data = load(&path, &columns, ExpectedForm::Images([3, 8]));
    assert_eq!(
        data.form,
        Form::Images {
            height: 3,
            width: 8
        }
    );
    assert_eq!(data.labels(), ["0", "1"]);
}

#[test]
fn bad_arrays_are_refused_by_their_cause() {
    let folder = folder("unreadable-arrays");
    split(&folder, "a", 30, &[0, 1, 2], SIZE);
    let whole = fs::read(folder.join("a-images-idx3-ubyte")).unwrap();
    for (name, bytes) in [
        ("cut-ubyte", whole[..100].to_vec()),
        ("long-ubyte", [&whole[..], &[0]].concat()),
        ("huge-ubyte", idx(&[1 << 31, 1 << 31, 1 << 31], &[])),
        ("text-ubyte", b"a,b\n1,2\n".to_vec()),
        ("bare.idx", whole),
        ("x.npz", b"PK".to_vec()),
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
    for (name, label_file, cause) in [
        ("cut-ubyte", None, "truncated"),
        ("long-ubyte", None, "goes on past"),
        ("huge-ubyte", None, "damaged"),
        ("text-ubyte", None, "does not start as an IDX"),
        ("bare.idx", Some("few.txt"), "2 labels for 30 inputs"),
        ("bare.idx", Some("tabs.txt"), "name one \"label\""),
        ("nan.npy", None, "input 2 has the value inf"),
        ("flat.npy", None, "its shape is [4]"),
        ("t.csv", Some("few.txt"), "2 labels for 40 inputs"),
        (".", Some("few.txt"), "are for one array or table"),
        ("x.npz", None, "not a whole .npz"),
    ] {
        let columns = Columns {
            label_file: label_file.map(|name| folder.join(name)),
            ..training()
        };
        refuses(&folder.join(name), &columns, &[cause]);
    }
    refuses_as(
        &folder.join("bare.idx"),
        &training(),
        ExpectedForm::Images([8, 8]),
        &["only pictures are scaled"],
    );
}
