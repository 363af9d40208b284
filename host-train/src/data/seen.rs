//! Recognises data by its values, whatever its order, its file names or the places where it was cut.

use super::{Dataset, Form, Recording};
use std::collections::HashSet;

/// A signal is recognised by runs of this many samples.
const RUN: usize = 32;
/// A run with fewer different samples, such as silence or a flickering last bit, can recur by chance.
const FEWEST_DIFFERENT: usize = 8;
/// About this many runs in each window are kept, so that even one shared window is found.
const RUNS_PER_WINDOW: usize = 16;
/// The base of the rolling hash over a run's samples: an odd number with well-mixed bits.
const BASE: u64 = 0x9E37_79B9_7F4A_7C15;
/// Rows do not repeat by chance if their columns' values allow this many times as many rows.
const ROOM_FOR_ROWS: f64 = 1000.0;

static CRC: crc::Crc<u64> = crc::Crc::<u64>::new(&crc::CRC_64_XZ);

/// Hashes of the values in some data.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Seen {
    /// The hashes of each recording and of some runs in it, sorted.
    pub hashes: Vec<u64>,
    /// The share of new rows that will equal a seen one by chance, in a table of few possible rows.
    pub chance: f64,
    /// What version 1 of the weights file has in place of `hashes`.
    pub fingerprints: HashSet<u64>,
}

impl Seen {
    /// The hashes of `data`, for a model with this `window`.
    pub fn of(data: &Dataset, window: usize) -> Self {
        let all = (data.recordings.iter()).flat_map(|recording| hashes(data, recording, window));
        let mut hashes = Vec::from_iter(all);
        hashes.sort_unstable();
        // By Good and Turing's estimate, a new row repeats an old one as often as old ones do.
        let repeated = hashes.chunk_by(u64::eq).filter(|equal| equal.len() > 1);
        let chance = match repeats_by_chance(data) {
            true => repeated.flatten().count() as f64 / hashes.len() as f64,
            false => 0.0,
        };
        hashes.dedup();
        Self {
            hashes,
            chance,
            fingerprints: HashSet::new(),
        }
    }

    /// For each recording of `data`, whether some of it has been seen.
    pub fn recordings(&self, data: &Dataset, window: usize) -> Vec<bool> {
        let is_seen = |recording: &Recording| {
            let mut hashes = hashes(data, recording, window).into_iter();
            hashes.any(|hash| self.hashes.binary_search(&hash).is_ok())
                || (!self.fingerprints.is_empty()
                    && self.fingerprints.contains(&data.fingerprint(recording)))
        };
        let mut seen = Vec::from_iter(data.recordings.iter().map(is_seen));
        let expected = self.chance * seen.len() as f64;
        let deviation = (2.0 * expected * (1.0 - self.chance)).sqrt();
        if seen.iter().filter(|&&seen| seen).count() as f64 <= expected + 3.0 * deviation {
            seen.fill(false);
        }
        seen
    }
}

/// The hash of all of `recording`, and those of a choice of its runs that depends only on their values.
fn hashes(data: &Dataset, recording: &Recording, window: usize) -> Vec<u64> {
    let mut hashes = vec![hash(&recording.values)];
    if data.form.is_image() || data.length(recording) < RUN {
        return hashes;
    }
    let samples = Vec::from_iter(recording.values.chunks(data.channels.len()).map(hash));
    let spacing = (window / RUNS_PER_WINDOW).max(4) as u64;
    let oldest_weight = BASE.wrapping_pow(RUN as u32 - 1);
    let append = |sum: u64, sample: u64| sum.wrapping_mul(BASE).wrapping_add(sample);
    let mut rolling = samples[..RUN - 1].iter().copied().fold(0, append);
    for run in samples.windows(RUN) {
        rolling = append(rolling, run[RUN - 1]);
        if (rolling >> 32) % spacing == 0 && different(run.to_vec()) >= FEWEST_DIFFERENT {
            hashes.push(rolling);
        }
        rolling = rolling.wrapping_sub(run[0].wrapping_mul(oldest_weight));
    }
    hashes
}

/// The CRC-64 of `values`. Adding 0 makes −0 the same as 0.
pub(super) fn hash(values: &[f32]) -> u64 {
    let mut digest = CRC.digest();
    for value in values {
        digest.update(&(value + 0.0).to_le_bytes());
    }
    digest.finalize()
}

/// Whether `data` is a table with so few possible rows that independent ones may be equal.
pub(super) fn repeats_by_chance(data: &Dataset) -> bool {
    let mut possible_rows = 1.0;
    data.form == Form::Table
        && (0..data.channels.len()).all(|channel| {
            let values = data.column(channel).map(|(.., value)| value.to_bits());
            possible_rows *= different(values.collect()) as f64;
            possible_rows < ROOM_FOR_ROWS * data.recordings.len() as f64
        })
}

fn different<T: Ord>(mut values: Vec<T>) -> usize {
    values.sort_unstable();
    values.dedup();
    values.len()
}
