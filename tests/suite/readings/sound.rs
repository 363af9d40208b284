//! WAV files, and other samples from a microphone.

use super::{like, load, refuses_as, training, values, write_one};
use host_train::dataset::ExpectedForm;
use hound::{SampleFormat, WavSpec, WavWriter};
use std::io::Cursor;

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
        // A recorder that was cut off left one of these.
        with_sizes(36, 0),
        with_sizes(0x8000_0024, 0x8000_0000),
    ] {
        let data = load(
            &write_one("layout.wav", bytes),
            &training(),
            ExpectedForm::Detect,
        );
        assert_eq!(data.recordings[0].values, COUNTS.map(f32::from));
    }
}

#[test]
fn an_edge_impulse_sample_from_a_microphone_is_sound() {
    for (units, is_sound) in [("wav", true), ("m/s2", false)] {
        let sample = serde_json::json!({"payload": {
            "interval_ms": 0.125, "sensors": [{"name": "a", "units": units}], "values": [1, 2]
        }});
        let path = write_one("sample.json", sample.to_string());
        assert_eq!(
            load(&path, &training(), ExpectedForm::Detect).is_sound,
            is_sound
        );
    }
}

/// A file of [`COUNTS`] in samples of `bits` bits, which are floats if there are 32.
fn encoded(channels: u16, sample_rate: u32, bits: u16) -> Vec<u8> {
    let sample_format = if bits == 32 {
        SampleFormat::Float
    } else {
        SampleFormat::Int
    };
    let spec = WavSpec {
        channels,
        sample_rate,
        bits_per_sample: bits,
        sample_format,
    };
    let mut bytes = Cursor::new(Vec::new());
    let mut out = WavWriter::new(&mut bytes, spec).unwrap();
    for count in COUNTS {
        match sample_format {
            SampleFormat::Float => out.write_sample(f32::from(count) / 32768.0).unwrap(),
            SampleFormat::Int => out.write_sample(i32::from(count) << (bits - 16)).unwrap(),
        }
    }
    out.finalize().unwrap();
    bytes.into_inner()
}

#[test]
fn later_sound_may_have_another_depth_but_not_another_rate_or_other_channels() {
    for channels in [1, 2] {
        let whole = encoded(channels, 8000, 16);
        let (columns, form) = like(&load(
            &write_one("later.wav", &whole),
            &training(),
            ExpectedForm::Detect,
        ));
        for bits in [16, 24, 32] {
            let path = write_one("later.wav", encoded(channels, 8000, bits));
            assert_eq!(values(&load(&path, &columns, form)), COUNTS.map(f32::from));
        }
        for (bytes, words) in [
            (encoded(channels, 8500, 16), ["8500 Hz", "8000 Hz"]),
            (encoded(3 - channels, 8000, 16), ["later.wav", "mono"]),
            (
                whole[..whole.len() - 3].to_vec(),
                ["later.wav", "not a whole WAV"],
            ),
        ] {
            refuses_as(&write_one("later.wav", bytes), &columns, form, &words);
        }
    }
}
