//! Workbooks, NumPy's archives and text labels, and Edge Impulse's CBOR and keys.

use super::{hertz, labels, like, load, refuses, training, values, write, write_one};
use crate::support::archives::{self, zipped};
use crate::support::npy;
use ciborium::cbor;
use host_train::dataset::{ExpectedForm, Form, Grouped};
use host_train::formats::{Columns, PresetSplit};
use serde_json::json;

/// A workbook of `sheets`. In each, lines are rows from the second on, `|` lies between cells, and `@`
/// marks a number as a date.
fn workbook(sheets: &[&str]) -> Vec<u8> {
    let cell = |place: String, text: &str| match (text.strip_prefix('@'), text.parse::<f64>()) {
        (Some(days), _) => format!(r#"<c r="{place}" s="1"><v>{days}</v></c>"#),
        (_, Ok(_)) => format!(r#"<c r="{place}"><v>{text}</v></c>"#),
        _ => format!(r#"<c r="{place}" t="inlineStr"><is><t>{text}</t></is></c>"#),
    };
    let row = |(line, row): (&str, usize)| {
        let cells = line
            .split('|')
            .zip('B'..)
            .map(|(text, column)| cell(format!("{column}{row}"), text));
        format!(r#"<row r="{row}">{}</row>"#, String::from_iter(cells))
    };
    let sheets = Vec::from_iter(
        sheets
            .iter()
            .map(|text| String::from_iter(text.lines().zip(2..).map(row))),
    );
    archives::workbook(&Vec::from_iter(sheets.iter().map(String::as_bytes)))
}

#[test]
fn a_workbooks_dates_are_its_clock_through_midnight() {
    let rows = (-20..20).map(|step| {
        format!(
            "@{}|{}\n",
            45_000.0 + f64::from(step) / 86_400.0 / 4.0,
            step * step % 7
        )
    });
    let sheet = format!("when|x\n{}", String::from_iter(rows));
    let data = load(
        &write_one("dates.xlsx", workbook(&[&sheet])),
        &training(),
        ExpectedForm::Detect,
    );
    assert_eq!((hertz(&data), data.recordings.len()), (Some(4.0), 1));
}

#[test]
fn a_workbook_gives_its_one_sheet_of_data() {
    let sheet = "x|y, raw|label\n1.234|2|a \"b\"\n3|4e-3|c";
    let data = load(
        &write_one("book.xlsx", workbook(&["Made on Monday", sheet])),
        &training(),
        ExpectedForm::Detect,
    );
    assert_eq!(data.channels, ["x", "y, raw"]);
    assert_eq!(
        (values(&data), labels(&data)),
        (vec![1.234, 2.0, 3.0, 0.004], vec!["a \"b\"", "c"])
    );
    refuses(
        &write_one("book.xlsx", workbook(&[sheet, sheet])),
        &training(),
        &["\"S0\", \"S1\" all hold data"],
    );
    refuses(
        &write_one(
            "book.xlsx",
            workbook(&["x|y\n1|2\n3|a\n4|b\n5|6\n7|8\n1|2"]),
        ),
        &training(),
        &["line 4"],
    );
    refuses(
        &write_one("book.xlsx", "x,y\n1,2\n"),
        &training(),
        &["not a whole .xlsx"],
    );
}

/// A `.npy` array of `texts`, each of four characters at most.
fn text_array(descr: &str, texts: &[&str]) -> Vec<u8> {
    let header = format!(
        "{{'descr': '{descr}', 'fortran_order': False, 'shape': ({},)}}",
        texts.len()
    );
    let characters = texts
        .iter()
        .flat_map(|text| text.chars().chain(['\0'; 4]).take(4));
    let width = if descr.contains('U') { 4 } else { 1 };
    let bytes = characters.flat_map(|c| u32::from(c).to_le_bytes().into_iter().take(width));
    b"\x93NUMPY\x01\x00\x76\x00"
        .iter()
        .copied()
        .chain(format!("{header:117}\n").bytes())
        .chain(bytes)
        .collect()
}

fn windows() -> Vec<u8> {
    npy::bytes(npy::F64, [3, 5, 2], |[n, t, c]| {
        (100 * n + 10 * t + c) as f64
    })
}

#[test]
fn labels_may_be_numpy_text_but_no_objects() {
    let labelled = |bytes| Columns {
        label_file: Some(write_one("texts.npy", bytes)),
        ..training()
    };
    let x = write_one("texts-x.npy", windows());
    for (descr, texts) in [
        ("<U4", ["sit", "läuf", "sit"]),
        ("|S4", ["sit", "walk", "sit"]),
    ] {
        assert_eq!(
            labels(&load(
                &x,
                &labelled(text_array(descr, &texts)),
                ExpectedForm::Detect
            )),
            texts
        );
    }
    refuses(&x, &labelled(text_array("|O", &["a"; 3])), &["astype(str)"]);
}

#[test]
fn an_archives_arrays_are_known_by_their_shapes_and_names() {
    let numbers = |values: [u8; 3]| npy::bytes(npy::I64, [3], |[at]| values[at].into());
    let archive = |arrays: &[(&str, Vec<u8>)]| {
        write_one(
            "arrays.npz",
            zipped(
                arrays
                    .iter()
                    .map(|(name, bytes)| (format!("{name}.npy"), bytes)),
            ),
        )
    };
    let plain = values(&load(
        &write_one("arrays.npy", windows()),
        &training(),
        ExpectedForm::Detect,
    ));

    let data = load(
        &archive(&[("arr_0", windows()), ("arr_1", numbers([1, 0, 1]))]),
        &training(),
        ExpectedForm::Detect,
    );
    assert_eq!(
        (data.form, values(&data), labels(&data)),
        (Form::Windows(5), plain, vec!["1", "0", "1"])
    );

    let named = [
        ("subjects", numbers([7, 7, 8])),
        ("X", windows()),
        ("age", numbers([9; 3])),
        ("labels", text_array("<U4", &["a", "b", "a"])),
    ];
    let data = load(&archive(&named), &training(), ExpectedForm::Detect);
    assert_eq!(labels(&data), ["a", "b", "a"]);
    assert_eq!(Grouped::new(data).groups, [0, 0, 1]);

    let parts = [
        ("x_train", windows()),
        ("y_train", numbers([0, 0, 1])),
        ("x_test", windows()),
        ("y_test", numbers([1, 1, 0])),
    ];
    let path = archive(&parts);
    refuses(&path, &training(), &["arrays.npz/x_train"]);
    let split = PresetSplit::detect(&path).unwrap();
    assert_eq!(
        labels(&load(&split.training, &training(), ExpectedForm::Detect)),
        ["0", "0", "1"]
    );
    assert_eq!(
        labels(&load(&split.test, &training(), ExpectedForm::Detect)),
        ["1", "1", "0"]
    );
}

fn sample() -> serde_json::Value {
    json!({"payload": {"interval_ms": 10.0, "sensors": [{"name": "x"}, {"name": "y"}], "values": [[1, 2.5], [-3, 4]]}})
}

#[test]
fn cbor_gives_what_json_does() {
    let mut cbor = Vec::new();
    let sample = cbor!({"payload" => {
        "interval_ms" => 10, "sensors" => [{"name" => "x"}, {"name" => "y"}], "values" => [[1, 2.5], [-3, 4]]
    }});
    ciborium::into_writer(&sample.unwrap(), &mut cbor).unwrap();
    let data = load(
        &write_one("sample.cbor", &cbor),
        &training(),
        ExpectedForm::Detect,
    );
    assert_eq!(
        (values(&data), hertz(&data)),
        (vec![1.0, 2.5, -3.0, 4.0], Some(100.0))
    );
    refuses(
        &write_one("sample.cbor", &cbor[..20]),
        &training(),
        &["not CBOR as Edge Impulse"],
    );
}

#[test]
fn an_exports_keys_give_labels_and_groups() {
    let export = |field: &str, pairs: [serde_json::Value; 2]| {
        let listed = (0..).zip(pairs).map(|(index, pairs)| json!({"path": format!("{index}.json"), field: {"type": "key-values", "labels": pairs}}));
        let list = json!({"files": Vec::from_iter(listed)});
        write(
            "keys",
            [
                ("0.json", sample()),
                ("1.json", sample()),
                ("info.labels", list),
            ]
            .map(|(name, json)| (name.into(), json.to_string())),
        )
    };
    for field in ["label", "labelMap"] {
        let one = export(field, [json!({"state": "on"}), json!({"state": "off"})]);
        assert_eq!(
            labels(&load(&one, &training(), ExpectedForm::Detect)),
            ["on", "off"]
        );
    }
    let two = export(
        "label",
        [
            json!({"state": "on", "pump": "7"}),
            json!({"state": "off", "pump": "7"}),
        ],
    );
    refuses(
        &two,
        &training(),
        &["--label \"pump\" or --label \"state\""],
    );
    let named = Columns {
        label: Some("state".into()),
        group: Some("pump".into()),
        ..training()
    };
    let (columns, form) = like(&load(&two, &named, ExpectedForm::Detect));
    let data = load(&two, &columns, form);
    assert_eq!(labels(&data), ["on", "off"]);
    assert_eq!(Grouped::new(data).names(), ["7"]);
}
