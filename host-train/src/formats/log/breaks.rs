//! Finds the rows of a log at which a new recording starts.

use super::clock::quantile;
use super::{LogClock, LogFile};
use std::collections::BTreeMap;

/// Blank rows separate recordings if the blocks between them typically have at least this many
/// rows.
const BLOCK_ROWS: usize = 8;

/// Why a row does not continue the one before. Of several reasons, the latest in this list counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Break {
    /// Time jumps forwards.
    Gap,
    /// Time runs backwards.
    Reversal,
    /// A row is damaged, or the logger marks a pause.
    Explained,
    /// The logger starts afresh, so what follows is as independent as another file.
    Session,
}

/// The breaks of `log`, by the rows that follow them.
pub fn breaks(log: &LogFile, clock: Option<&LogClock<'_>>) -> BTreeMap<usize, Break> {
    let mut breaks = BTreeMap::new();
    let mut add = |row: usize, kind: Break| {
        if (1..log.rows()).contains(&row) {
            let known = breaks.entry(row).or_insert(kind);
            *known = kind.max(*known);
        }
    };
    let jumps = |row: usize| {
        (1..log.rows()).contains(&row) && clock.is_none_or(|clock| clock.breaks_at(row))
    };
    for &row in &log.skipped {
        add(row, Break::Explained);
    }
    for &row in &log.restarts {
        add(
            row,
            if jumps(row) {
                Break::Session
            } else {
                Break::Explained
            },
        );
    }
    // A single blank row may be a slip, and with a clock a pause shows no more than a gap does.
    let blocks = block_starts(log);
    let are_sessions = clock.is_none() && blocks.len() > 1;
    for row in blocks.into_iter().filter(|&row| jumps(row)) {
        add(
            row,
            if are_sessions {
                Break::Session
            } else {
                Break::Explained
            },
        );
    }
    for run in log.segments.iter().filter(|_| clock.is_some()) {
        for row in run.rows.clone().filter(|&row| jumps(row)) {
            add(
                row,
                match log.times[row] < log.times[row - 1] {
                    _ if row == run.rows.start => Break::Explained,
                    true => Break::Reversal,
                    false => Break::Gap,
                },
            );
        }
    }
    breaks
}

/// The rows that follow blank rows, if those can mean a new recording. In a double-spaced log, only
/// more blank rows than usual can.
pub fn block_starts(log: &LogFile) -> Vec<usize> {
    let is_spaced = 2 * log.blanks.len() > log.rows();
    let counts = log
        .blanks
        .iter()
        .filter(|_| is_spaced)
        .map(|&(_, count)| count as f64);
    let usual = quantile(counts.collect(), 0.5).unwrap_or(0.0);
    let unusual = log
        .blanks
        .iter()
        .filter(|&&(_, count)| count as f64 > usual);
    let rows = Vec::from_iter(unusual.map(|&(row, _)| row));
    let edges = [&[0], &rows[..], &[log.rows()]].concat();
    let lengths = edges.windows(2).map(|pair| (pair[1] - pair[0]) as f64);
    match quantile(lengths.collect(), 0.5) {
        Some(usual) if usual >= BLOCK_ROWS as f64 => rows,
        _ => Vec::new(),
    }
}
