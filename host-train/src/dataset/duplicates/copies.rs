//! Recordings that repeat one another's samples, and so belong in one group.

use super::hashing::{count_distinct, hash, runs};
use super::repeats;
use crate::dataset::{Dataset, Form, Grouped, number_distinct};
use crate::support::ui::{Ui, count};
use std::collections::HashMap;

/// Two recordings overlap if one starts inside the other and they share at least this many samples.
const SHORTEST_OVERLAP: usize = 8;
/// A recording needs this many different samples at its start, or it may match another by chance.
const FEWEST_DIFFERENT: usize = 6;

impl Grouped {
    /// Joins the groups of recordings that are copies or that overlap, as sliding windows do, so
    /// that none is held out from its own samples. Groups that the user has named stay as they are.
    pub fn with_copies_joined(mut self, ui: &Ui) -> Self {
        if self.data.recordings.iter().any(|r| r.group.is_some()) || repeats::by_chance(&self.data)
        {
            return self;
        }
        // A union-find forest: each group points at an earlier one that it is joined to, or at
        // itself.
        let mut parents = Vec::from_iter(0..self.count());
        let mut joins = 0;
        for pair in copies(&self.data).into_iter().chain(overlaps(&self.data)) {
            let [a, b] = pair.map(|recording| root(&mut parents, self.groups[recording]));
            parents[a.max(b)] = a.min(b);
            joins += usize::from(a != b);
        }
        if joins > 0 {
            let noun = match self.data.form {
                Form::Stream => "recording",
                form => form.noun(),
            };
            ui.say(format_args!(
                "Found {} with the values of another; each counts as one group with that other",
                count(joins, noun)
            ));
            self.groups =
                number_distinct(self.groups.iter().map(|&group| root(&mut parents, group)));
        }
        self
    }
}

/// Finds the earliest group that `group` is joined to, and halves the path to it.
fn root(parents: &mut [usize], mut group: usize) -> usize {
    while parents[group] != group {
        parents[group] = parents[parents[group]];
        group = parents[group];
    }
    group
}

/// Pairs each recording that equals an earlier one with that earlier one.
fn copies(data: &Dataset) -> Vec<[usize; 2]> {
    let recurring = repeats::recurring(data);
    let mut originals = HashMap::new();
    let pairs = data
        .recordings
        .iter()
        .enumerate()
        .filter_map(|(index, recording)| {
            let hash = hash(&recording.values);
            let original = *originals.entry(hash).or_insert(index);
            // A sensor at rest gives equal recordings that are no copies.
            let values = &recording.values;
            let width = data.channels.len();
            let is_flat = values.len() > width && values[width..] == values[..values.len() - width];
            (original != index && !is_flat && !recurring.contains(&hash))
                .then_some([original, index])
        });
    pairs.collect()
}

/// Pairs each recording that starts inside another with that other.
fn overlaps(data: &Dataset) -> Vec<[usize; 2]> {
    if data.form.is_image() {
        return Vec::new();
    }
    let width = data.channels.len();
    let samples = |index: usize| data.recordings[index].values.chunks(width).map(hash);
    let mut starts = HashMap::new();
    for index in 0..data.recordings.len() {
        let start = Vec::from_iter(samples(index).take(SHORTEST_OVERLAP));
        if let Some((run, hash)) = runs(&start, SHORTEST_OVERLAP).next()
            && count_distinct(run.to_vec()) >= FEWEST_DIFFERENT
        {
            starts.insert(hash, index);
        }
    }
    let mut pairs = Vec::new();
    for (index, recording) in data.recordings.iter().enumerate() {
        let samples = Vec::from_iter(samples(index));
        for (offset, (_, hash)) in runs(&samples, SHORTEST_OVERLAP).enumerate().skip(1) {
            let Some(&later) = starts.get(&hash).filter(|&&later| later != index) else {
                continue;
            };
            let mut shared = recording.values[offset * width..]
                .iter()
                .zip(&data.recordings[later].values);
            if shared.all(|(a, b)| a == b) {
                pairs.push([index, later]);
            }
        }
    }
    pairs
}
