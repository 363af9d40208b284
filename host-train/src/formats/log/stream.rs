//! Tells a stream of samples in time from a table of independent rows.

use super::LogFile;
use super::clock::steps;
use anyhow::{Result, ensure};

/// Rows can be a stream's only if label and group typically stay the same for this many.
const STREAM_ROWS: usize = 4;

/// Whether a file states a rate, or time mostly runs forwards through long runs of one label.
/// Fails for what looks like a stream, but for its times.
pub fn shows_stream(logs: &[LogFile]) -> Result<bool> {
    if logs.iter().any(|log| log.hertz.is_some()) {
        return Ok(true);
    }
    let runs = logs.iter().flat_map(|log| &log.segments);
    if !in_long_runs(runs.map(|run| run.rows.len())) {
        return Ok(false);
    }
    check_advances(logs)?;
    let [forwards, backwards] = directions(logs);
    Ok(forwards > 3 * backwards)
}

/// Whether most rows lie in runs that are long enough to be a stream's, given the runs' `lengths`.
pub fn in_long_runs(lengths: impl Iterator<Item = usize> + Clone) -> bool {
    let long = lengths.clone().filter(|&rows| rows >= STREAM_ROWS);
    4 * long.sum::<usize>() > 3 * lengths.sum::<usize>()
}

/// Fails if there are times, but they stand still or mostly run backwards.
pub fn check_advances(logs: &[LogFile]) -> Result<()> {
    let Some(timed) = logs.iter().find(|log| steps(log).count() >= STREAM_ROWS) else {
        return Ok(());
    };
    let name = timed.path.display();
    let [forwards, backwards] = directions(logs);
    ensure!(
        backwards <= 3 * forwards,
        "{name}: time runs backwards; put the oldest row first"
    );
    ensure!(
        forwards > 0,
        "{name}: time stands still, as when a spreadsheet has rounded it; --ignore that column, and \
         pass --window if the rows are samples in time"
    );
    Ok(())
}

/// Counts the steps forwards in time, and those backwards.
fn directions(logs: &[LogFile]) -> [usize; 2] {
    [1.0, -1.0].map(|sign| {
        logs.iter()
            .flat_map(steps)
            .filter(|step| sign * step > 0.0)
            .count()
    })
}
