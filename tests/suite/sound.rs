//! The defaults for words: padding, loudness, place, noise, containers and rates.

use crate::support::{folder, logs, read_json, run, share};
use hound::{SampleFormat, WavSpec, WavWriter};
use rand::RngExt;
use std::f64::consts::TAU;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

/// Each word, with the frequencies that its resonance glides between.
const WORDS: [(&str, [f64; 2]); 2] = [("down", [2500.0, 500.0]), ("up", [500.0, 2500.0])];

/// A buzz of under half a second at `hertz`, which swells and fades.
fn word([from, to]: [f64; 2], hertz: u32, size: f64, seed: u64) -> Vec<i16> {
    let random = &mut logs::random(seed);
    let pitch = random.random_range(110.0..170.0);
    let duration = random.random_range(0.3..0.5);
    let sample = |index: u32| {
        let time = f64::from(index) / f64::from(hertz);
        let resonance = from + (to - from) * time / duration;
        let harmonics = (1..20).map(|harmonic| {
            let frequency = pitch * f64::from(harmonic);
            (TAU * frequency * time + f64::from(harmonic * harmonic)).sin()
                / (1.0 + ((frequency - resonance) / 200.0).powi(2))
        });
        (size * (TAU * time / duration / 2.0).sin() * harmonics.sum::<f64>()) as i16
    };
    (0..(duration * f64::from(hertz)) as u32)
        .map(sample)
        .collect()
}

fn write_wav(path: &Path, hertz: u32, samples: &[i16]) {
    let spec = WavSpec {
        channels: 1,
        sample_rate: hertz,
        bits_per_sample: 16,
        sample_format: SampleFormat::Int,
    };
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let mut out = WavWriter::create(path, spec).unwrap();
    samples
        .iter()
        .for_each(|&sample| out.write_sample(sample).unwrap());
    out.finalize().unwrap();
}

/// Calls `write` with the name and the samples of so many `takes` of each word.
fn each_take(takes: u64, hertz: u32, write: impl Fn(String, Vec<i16>)) {
    for (seed, (label, glide)) in (0..2 * takes).zip(WORDS.iter().cycle()) {
        write(format!("{label}/{seed}"), word(*glide, hertz, 4000.0, seed));
    }
}

/// A folder with a model of short clips at 8 kHz.
static SPOKEN: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = folder("words");
    each_take(20, 8000, |name, samples| {
        write_wav(&folder.join(format!("train/{name}.wav")), 8000, &samples);
    });
    run(
        &folder,
        "train train --epochs 25 --members 2 --no-search --out .",
    )
    .succeeds()
    .says(&["Padding 40 short clips"]);
    folder
});

#[test]
fn a_word_is_known_at_any_place_loudness_and_higher_rate() {
    for (name, hertz, size, delay) in [
        ("late", 8000, 4000.0, 3900),
        ("faint", 8000, 150.0, 0),
        ("fast", 48_000, 4000.0, 0),
    ] {
        for (seed, (label, glide)) in (100..110).zip(WORDS.iter().cycle()) {
            let samples = [vec![0; delay], word(*glide, hertz, size, seed)].concat();
            write_wav(
                &SPOKEN.join(format!("{name}/{label}/{seed}.wav")),
                hertz,
                &samples,
            );
        }
        let rows = run(&SPOKEN, &format!("predict model.credal {name}")).rows();
        assert!(rows.len() == 10 && rows.iter().all(|row| row["class"] == row["label"]));
        assert!(share(&rows, "verdict", "accept") >= 0.7, "{name}: {rows:?}");
    }
    write_wav(
        &SPOKEN.join("slow.wav"),
        4000,
        &word(WORDS[0].1, 4000, 4000.0, 0),
    );
    run(&SPOKEN, "predict model.credal slow.wav").fails(&["4000 Hz", "8000 Hz"]);
}

#[test]
fn noise_and_silence_are_never_a_word() {
    let random = &mut logs::random(0);
    for size in [0, 1, 30, 1000, 30_000] {
        let noise = Vec::from_iter((0..24_000).map(|_| random.random_range(-size..=size)));
        write_wav(&SPOKEN.join(format!("noise/{size}.wav")), 8000, &noise);
        write_wav(
            &SPOKEN.join(format!("noise/{size}-burst.wav")),
            8000,
            &noise[..3000],
        );
    }
    let rows = run(&SPOKEN, "predict model.credal noise").rows();
    assert_eq!((rows.len(), share(&rows, "verdict", "accept")), (30, 0.0));
}

#[test]
fn the_silence_between_words_is_no_drift_and_no_wrong_answer() {
    let pause = vec![0; 56_000];
    let samples = [&pause[..], &word(WORDS[1].1, 8000, 4000.0, 77), &pause].concat();
    write_wav(&SPOKEN.join("long/up/0.wav"), 8000, &samples);
    let rows = run(&SPOKEN, "predict model.credal long").rows();
    assert!(
        rows.len() > 20 && share(&rows, "drift", "0") == 1.0,
        "{rows:?}"
    );
    let found = run(&SPOKEN, "evaluate model.credal long --json").json();
    assert!(found["inputs"] == 2 && found["accuracy"] == 1.0, "{found}");
}

#[test]
fn words_in_csv_files_at_48_khz_are_sound_at_16() {
    let folder = folder("words-in-csv");
    each_take(3, 48_000, |name, samples| {
        let rows = (0..)
            .zip(samples)
            .map(|(at, x)| format!("{:.5},{x}\n", f64::from(at) / 48.0));
        let path = folder.join(format!("train/{name}.csv"));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, format!("time_ms,mic\n{}", String::from_iter(rows))).unwrap();
    });
    let line = "train train --test train --epochs 1 --members 1 --no-search --no-augment --coverage 1 --out .";
    run(&folder, line)
        .succeeds()
        .says(&["must push 16000 samples a second"]);
    let report = read_json(folder.join("report.json"));
    assert_eq!(report["model"]["feature_kind"], "word");
    assert!(
        report["model"]["rate_hz"] == 16_000.0 && report["test"]["inputs"] == 6,
        "{report}"
    );
}
