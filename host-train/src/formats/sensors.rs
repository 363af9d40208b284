//! Files that hold different sensors of one recording, and must not pass for more recordings.

use super::folder::source_name;
use super::log::Log;
use super::names;
use super::time::Clock;
use anyhow::{Result, bail};
use std::path::{Path, PathBuf};

const CURE: &str = "keep the files of one sensor, or join each recording's files into one with a \
                    column for every channel";
/// Sensors that were started together begin and end within this many samples of one another.
const SKEW: f64 = 3.0;

/// Fails if the paths of `files`, below `root`, name different kinds of sensor.
pub fn check_names(root: &Path, files: &[PathBuf]) -> Result<()> {
    let mut named = files
        .iter()
        .filter_map(|file| Some((file, names::sensor(&source_name(root, file))?)));
    if let Some((first, kind)) = named.next()
        && let Some((other, _)) = named.find(|(_, own)| *own != kind)
    {
        bail!(
            "by their names, {} and {} hold different sensors; {CURE}",
            first.display(),
            other.display()
        );
    }
    Ok(())
}

/// Fails if differently named files in one folder cover the same time, which no other file does.
pub fn check_times(logs: &[Log]) -> Result<()> {
    let mut clocks = Vec::from_iter(logs.iter().filter_map(|log| Some((log, Clock::of(log)?))));
    clocks.sort_by(|a, b| a.1.span().0.total_cmp(&b.1.span().0));
    let is_simultaneous = |(_, a): &(&Log, Clock<'_>), (_, b): &(&Log, Clock<'_>)| {
        let skew = SKEW * a.tick().max(b.tick());
        (a.span().0 - b.span().0).abs() <= skew && (a.span().1 - b.span().1).abs() <= skew
    };
    let name =
        |log: &Log| names::words(&log.path.file_stem().unwrap_or_default().to_string_lossy());
    for together in clocks.chunk_by(is_simultaneous) {
        let (first, clock) = &together[0];
        // Times show nothing if the logger starts its clock afresh with each file.
        let (start, end) = clock.span();
        let is_telling = together.len() < clocks.len() && start > end - start;
        let is_alike = |log: &Log| {
            log.path.parent() == first.path.parent() && log.runs[0].label == first.runs[0].label
        };
        if is_telling
            && together.iter().all(|(log, _)| is_alike(log))
            && let Some((other, _)) = together.iter().find(|(log, _)| name(log) != name(first))
        {
            bail!(
                "{} and {} cover the same time, so they look like two sensors of one recording; {CURE}",
                first.path.display(),
                other.path.display()
            );
        }
    }
    Ok(())
}
