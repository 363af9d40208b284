//! Tells rows that are equal by chance from copies.

use super::hashing::{count_distinct, hash};
use crate::dataset::{Dataset, Form};
use std::collections::{HashMap, HashSet};

/// Rows do not repeat by chance if their columns' values allow this many times as many rows.
const SPARSE_FACTOR: f64 = 1000.0;
/// A row is a recurring reading if it comes this often, and makes up one in this many of its class.
const RECURRING: usize = 10;

/// Whether `data` is a table with so few possible rows that independent ones may be equal.
pub fn by_chance(data: &Dataset) -> bool {
    let mut possible_rows = 1.0;
    data.form == Form::Table
        && (0..data.channels.len()).all(|channel| {
            let values = data.column(channel).map(|(.., value)| value.to_bits());
            possible_rows *= count_distinct(values.collect()) as f64;
            possible_rows < SPARSE_FACTOR * data.recordings.len() as f64
        })
}

/// The hashes of the inputs that a sensor really gives again and again, as at rest or saturated:
/// those that come with several labels, or make up much of a class.
pub fn recurring(data: &Dataset) -> HashSet<u64> {
    let mut sizes = HashMap::<_, usize>::new();
    let mut counts = HashMap::new();
    let mut recurring = HashSet::new();
    for recording in &data.recordings {
        *sizes.entry(&recording.label).or_default() += 1;
        let hash = hash(&recording.values);
        let (label, count) = counts.entry(hash).or_insert((&recording.label, 0));
        *count += 1;
        if **label != recording.label {
            recurring.insert(hash);
        }
    }
    counts.retain(|_, (label, count)| *count >= RECURRING && RECURRING * *count >= sizes[label]);
    recurring.extend(counts.into_keys());
    recurring
}
