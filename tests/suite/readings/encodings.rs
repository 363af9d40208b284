//! Text that is not Unicode.

use super::{labels, load, load_saying, refuses, training, with, write_one};
use host_train::dataset::{ExpectedForm, ReadOptions};

#[test]
fn labels_in_another_script_need_their_encoding() {
    let table = |label: &[u8]| write_one("script.csv", [b"x,label\n1,", label, b"\n"].concat());
    for (bytes, encoding, label) in [
        (&b"\x92\xE2\x8E\x7E"[..], "shift_jis", "停止"),
        (b"\x83\x65\x83\x58\x83\x67", "shift_jis", "テスト"),
        (b"\xE1\xE5\xE3", "windows-1251", "бег"),
    ] {
        let path = table(bytes);
        refuses(&path, &training(), &["line 2", "--encoding"]);
        let named = with(ReadOptions {
            encoding: Some(encoding.to_owned().try_into().unwrap()),
            ..ReadOptions::default()
        });
        assert_eq!(load(&path, &named, ExpectedForm::Detect).labels(), [label]);
    }
    let western = table(b"Gr\xF6\xDFe 5 \xB5m");
    assert_eq!(
        load(&western, &training(), ExpectedForm::Detect).labels(),
        ["Größe 5 µm"]
    );
}

#[test]
fn western_units_and_words_need_no_flag_wherever_they_first_come() {
    let header = b"mx [\xB5T],my [\xB5T],mz [\xB5T],a [m/s\xB2],T [\xB0C],label\n";
    let plain_rows = b"1,2,3,4,5,a\n".repeat(10_000);
    let late_rows = b"1,2,3,4,5,L\xFCfter\n1,2,3,4,5,l\x92arr\xEAt\n1,2,3,4,5,\xB12 \x80\n";
    let path = write_one(
        "western.csv",
        [&header[..], &plain_rows, late_rows].concat(),
    );
    let data = load_saying(
        &path,
        &training(),
        ExpectedForm::Table,
        &["as Windows-1252"],
    );
    assert_eq!(
        data.channels,
        ["mx [µT]", "my [µT]", "mz [µT]", "a [m/s²]", "T [°C]"]
    );
    assert_eq!(data.labels(), ["Lüfter", "a", "l’arrêt", "±2 €"]);
}

#[test]
fn a_named_encoding_leaves_utf8_as_it_is() {
    let named = with(ReadOptions {
        encoding: Some("shift_jis".to_owned().try_into().unwrap()),
        ..ReadOptions::default()
    });
    for (name, start) in [
        ("named.csv", "x,label\n1,"),
        ("named.ts", "@classLabel true\n@data\n1,2:"),
    ] {
        for label in ["停止".as_bytes(), b"\x92\xE2\x8E\x7E"] {
            let path = write_one(name, [start.as_bytes(), label].concat());
            assert_eq!(
                labels(&load(&path, &named, ExpectedForm::Detect)),
                ["停止"],
                "{name}"
            );
        }
    }
}
