//! Text that is not Unicode, and the layouts of WAV files.

use super::{load, refuses, training, with, write_one};
use host_train::dataset::{Layout, Reading};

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
        let named = with(Reading {
            encoding: Some(encoding.to_owned().try_into().unwrap()),
            ..Reading::default()
        });
        assert_eq!(load(&path, &named, Layout::Detect).labels(), [label]);
    }
    let western = table(b"Gr\xF6\xDFe 5 \xB5m");
    assert_eq!(
        load(&western, &training(), Layout::Detect).labels(),
        ["Größe 5 µm"]
    );
}

const COUNTS: [i16; 4] = [0, 1000, -20_000, 32_767];

fn chunk(tag: &[u8], body: &[u8]) -> Vec<u8> {
    let size = (body.len() as u32).to_le_bytes();
    [tag, &size, body, &[0][..body.len() % 2]].concat()
}

/// A mono file of [`COUNTS`], with `extension` in its format and the `other` chunks after that.
fn wav(code: u16, extension: &[u8], other: &[u8], sample: fn(i16) -> Vec<u8>) -> Vec<u8> {
    let width = sample(0).len() as u16;
    let format = [code, 1, 4000, 0, 4000 * width, 0, width, 8 * width].map(u16::to_le_bytes);
    let format = chunk(b"fmt ", &[format.as_flattened(), extension].concat());
    let samples = chunk(b"data", &COUNTS.map(sample).concat());
    chunk(b"RIFF", &[b"WAVE", &format[..], other, &samples].concat())
}

#[test]
fn every_layout_of_a_wav_file_gives_the_same_counts() {
    let short = |count: i16| count.to_le_bytes().to_vec();
    let long = |count| (i32::from(count) << 16).to_le_bytes().to_vec();
    let double = |count| (f64::from(count) / 32768.0).to_le_bytes().to_vec();
    // 24 valid bits, the centre speaker, and the identifier of PCM.
    let extensible = b"\x16\0\x18\0\x04\0\0\0\x01\0\0\0\0\0\x10\0\x80\0\0\xAA\0\x38\x9B\x71";
    let with_sizes = |riff: u32, data: u32| {
        let mut bytes = wav(1, b"", b"", short);
        bytes[4..8].copy_from_slice(&riff.to_le_bytes());
        bytes[40..44].copy_from_slice(&data.to_le_bytes());
        bytes
    };
    for bytes in [
        wav(1, b"", &chunk(b"note", b"odd"), short),
        wav(1, b"\0\0", b"", long),
        wav(0xFFFE, extensible, b"", long),
        wav(3, b"", b"", double),
        with_sizes(u32::MAX, u32::MAX),
    ] {
        let data = load(&write_one("layout.wav", bytes), &training(), Layout::Detect);
        assert_eq!(data.recordings[0].values, COUNTS.map(f32::from));
    }
    let unfinished = write_one("layout.wav", with_sizes(36, 0));
    refuses(
        &unfinished,
        &training(),
        &["states no samples, yet 8 bytes"],
    );
}

#[test]
fn an_edge_impulse_sample_from_a_microphone_is_sound() {
    for (units, is_sound) in [("wav", true), ("m/s2", false)] {
        let sample = serde_json::json!({"payload": {
            "interval_ms": 0.125, "sensors": [{"name": "a", "units": units}], "values": [1, 2]
        }});
        let path = write_one("sample.json", sample.to_string());
        assert_eq!(load(&path, &training(), Layout::Detect).is_sound, is_sound);
    }
}
