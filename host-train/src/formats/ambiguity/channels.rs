//! Refuses channels that seem to be no sensor's: clocks, counters and identifiers.

use crate::dataset::{Dataset, Form};
use crate::formats::columns::names;
use crate::support::ui::flag;
use anyhow::{Result, bail, ensure};
use std::collections::HashSet;

/// A channel that rises through fewer rows than this may do so by chance.
const FEWEST_STEPS: usize = 30;
/// An identifier in a table keeps its value for at least this many rows, on average.
const BLOCK_ROWS: usize = 8;
/// A column of a table with fewer values than this may well be a switch.
const FEWEST_IDENTITIES: usize = 3;

/// The most columns that one flag in a message lists.
const MOST_NAMED: usize = 8;

const OTHERWISE: &str = "If it is a sensor's, list all the channels with --channels";

/// Fails at the first channel that looks like a clock or an identifier.
pub fn check(data: &Dataset) -> Result<()> {
    let odd = (0..data.channels.len())
        .filter(|&channel| is_clock(data, channel) || is_identifier(data, channel));
    let mut odd = Vec::from_iter(odd);
    let Some(&channel) = odd.first() else {
        return Ok(());
    };
    let name = &data.channels[channel];
    // The others of its kind go too, unless no channel would be left.
    let is_first_clock = is_clock(data, channel);
    odd.retain(|&other| is_clock(data, other) == is_first_clock);
    let ignored = if odd.len() < data.channels.len() {
        &odd[..]
    } else {
        &odd[..1]
    };
    let ignore = flag(
        "--ignore",
        ignored
            .iter()
            .take(MOST_NAMED)
            .map(|&channel| &data.channels[channel]),
    );
    let [time, group] = ["--time", "--group"].map(|option| flag(option, [name]));
    ensure!(
        !is_first_clock,
        "the column {name:?} rises like a clock or a counter; pass {time} if it is the time, or \
             else {ignore}. {OTHERWISE}"
    );
    ensure!(
        !repeats_the_label(data, channel),
        "the column {name:?} looks like the label as a number; pass {ignore}. {OTHERWISE}"
    );
    bail!(
        "the column {name:?} looks like the number of a person, a device or a session; pass \
         {group}, or else {ignore}. {OTHERWISE}"
    )
}

/// Whether the channel hardly ever falls within a file, and rises evenly or is named like a time.
/// A feature by which a table is sorted rises unevenly.
fn is_clock(data: &Dataset, channel: usize) -> bool {
    let pairs = data.column(channel).zip(data.column(channel).skip(1));
    let steps = pairs
        .filter(|(a, b)| a.0.source == b.0.source)
        .map(|(a, b)| b.2 - a.2);
    let rows: usize = data.recordings.iter().map(|r| data.length(r)).sum();
    if (steps.clone().filter(|&step| step < 0.0))
        .nth(rows / 50)
        .is_some()
    {
        return false;
    }
    let all = steps.clone().count();
    if all < FEWEST_STEPS {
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
