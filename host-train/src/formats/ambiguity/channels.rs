//! Refuses channels that seem to be no sensor's: clocks, counters and identifiers.

use crate::dataset::{Dataset, Form};
use crate::formats::columns::names;
use anyhow::{Result, ensure};
use std::collections::HashSet;

/// A channel that rises through fewer rows than this may do so by chance.
const FEWEST_STEPS: usize = 30;
/// An identifier in a table keeps its value for at least this many rows, on average.
const BLOCK_ROWS: usize = 8;
/// A column of a table with fewer values than this may well be a switch.
const FEWEST_IDENTITIES: usize = 3;

const OTHERWISE: &str = "If it is a sensor's, list all the channels with --channels";

/// Fails at the first channel that looks like a clock or an identifier.
pub fn check(data: &Dataset) -> Result<()> {
    for (channel, name) in data.channels.iter().enumerate() {
        ensure!(
            !is_clock(data, channel),
            "the column {name:?} rises like a clock or a counter; pass --time {name:?} if it is \
             the time, or else --ignore {name:?}. {OTHERWISE}"
        );
        let is_identifier = is_identifier(data, channel);
        ensure!(
            !(is_identifier && repeats_the_label(data, channel)),
            "the column {name:?} looks like the label as a number; pass --ignore {name:?}. {OTHERWISE}"
        );
        ensure!(
            !is_identifier,
            "the column {name:?} looks like the number of a person, a device or a session; pass \
             --group {name:?}, or else --ignore {name:?}. {OTHERWISE}"
        );
    }
    Ok(())
}

/// Whether the channel hardly ever falls within a file, and rises evenly or is named like a time.
/// A feature by which a table is sorted rises unevenly.
fn is_clock(data: &Dataset, channel: usize) -> bool {
    let pairs = data.column(channel).zip(data.column(channel).skip(1));
    let steps = pairs
        .filter(|(a, b)| a.0.source == b.0.source)
        .map(|(a, b)| b.2 - a.2);
    let (all, falls) = steps.clone().fold((0, 0), |(all, falls), step| {
        (all + 1, falls + usize::from(step < 0.0))
    });
    if all < FEWEST_STEPS || falls * 50 > all {
        return false;
    }
    // A count since 1970 hardly moves once it is rounded to an f32.
    if data.column(channel).all(|(.., value)| value > 1e9) {
        return true;
    }
    let mut rises = Vec::from_iter(steps.filter(|&step| step > 0.0));
    rises.sort_unstable_by(f32::total_cmp);
    match names::mentions_time(&data.channels[channel]) {
        true => rises.len() * 10 >= all,
        false => {
            rises.len() * 2 >= all && rises[rises.len() * 3 / 4] < 2.0 * rises[rises.len() / 4]
        }
    }
}

/// Whether the channel has several whole numbers, and an identifier's name or behaviour.
fn is_identifier(data: &Dataset, channel: usize) -> bool {
    data.column(channel).all(|(.., value)| value.fract() == 0.0)
        && !data.is_constant(channel)
        && (names::is_identifier(&data.channels[channel])
            || match data.form {
                Form::Stream => data.changes_only_between_recordings(channel),
                _ => comes_in_blocks(data, channel),
            })
}

/// Whether the channel has one value for each class.
fn repeats_the_label(data: &Dataset, channel: usize) -> bool {
    let pairs = data
        .column(channel)
        .map(|(recording, _, value)| (&recording.label, value.to_bits()));
    HashSet::<_>::from_iter(pairs).len() == data.labels().len()
}

/// Whether each value of a table's channel fills one block of rows in each file and class.
fn comes_in_blocks(data: &Dataset, channel: usize) -> bool {
    let mut blocks = HashSet::new();
    let mut last = None;
    let mut changes = 0;
    for (recording, _, value) in data.column(channel) {
        let block = (&recording.source, &recording.label, value.to_bits());
        let previous = last.replace(block);
        if previous.is_none_or(|(source, _, bits)| (source, bits) != (block.0, block.2)) {
            changes += 1;
            if !blocks.insert(block) {
                return false;
            }
        }
    }
    let values: HashSet<u32> = blocks.iter().map(|block| block.2).collect();
    values.len() >= FEWEST_IDENTITIES && changes * BLOCK_ROWS <= data.recordings.len()
}
