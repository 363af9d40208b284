//! Made-up sensor logs and tables.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use std::f64::consts::TAU;
use std::fs;
use std::path::Path;

/// Each class of [`waves`], with its frequency in hertz.
pub const CLASSES: [(&str, f64); 3] = [("slow", 2.0), ("medium", 5.0), ("fast", 12.0)];
/// A channel near 0.01, one near 9000 and a constant one.
pub const HEADER: &str = "time_ms,tiny,large,fixed,label";

pub fn random(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

/// A noisy wave of size about 1, at 50 Hz.
pub fn wave(hertz: f64, samples: usize, random: &mut ChaCha8Rng) -> Vec<f64> {
    let pace = hertz * random.random_range(0.9..1.1);
    let size = random.random_range(0.8..1.2);
    let sample = |time: usize| {
        size * (TAU * pace * time as f64 / 50.0).sin() + random.random_range(-0.2..0.2)
    };
    (0..samples).map(sample).collect()
}

/// The rows of a log of `wave`, without the header, `step` milliseconds apart from `start` on.
pub fn rows(wave: &[f64], label: &str, start: usize, step: usize) -> String {
    let row = |(index, x): (usize, &f64)| {
        format!(
            "{},{:.6},{:.2},3.3,{label}\n",
            start + index * step,
            0.01 + 0.002 * x,
            9000.0 - 40.0 * x
        )
    };
    wave.iter().enumerate().map(row).collect()
}

/// A whole log of `wave`.
pub fn log(wave: &[f64], label: &str) -> String {
    format!("{HEADER}\n{}", rows(wave, label, 0, 20))
}

/// Writes `takes` files of 320 samples for each class.
pub fn waves(folder: &Path, takes: usize, seed: u64) {
    let random = &mut random(seed);
    fs::create_dir_all(folder).unwrap();
    for (label, hertz) in CLASSES {
        for take in 0..takes {
            let text = log(&wave(hertz, 320, random), label);
            fs::write(folder.join(format!("{label}-{take}.csv")), text).unwrap();
        }
    }
}

/// A table with a cloud of points around each corner of a square, `spread` wide, in turn.
pub fn table(labels: &[&str], rows: usize, spread: f64, seed: u64) -> Vec<u8> {
    let random = &mut random(seed);
    let mut out = csv::Writer::from_writer(Vec::new());
    out.write_record(["u", "v", "Class"]).unwrap();
    for class in (0..labels.len()).cycle().take(rows) {
        let [u, v] = [class % 2, class / 2]
            .map(|x| (x as f64 + spread * random.random_range(-0.5..0.5)).to_string());
        out.write_record([&u, &v, labels[class]]).unwrap();
    }
    out.into_inner().unwrap()
}
