//! Refuses files that hold different sensors of one recording, which would pass for more
//! recordings.

use crate::formats::folder::source_name;
use crate::formats::log::{LogClock, LogFile};
use crate::formats::text::words;
use anyhow::{Result, bail};
use std::path::{Path, PathBuf};

const CURE: &str = "keep the files of one sensor, or join each recording's files into one with a \
                    column for every channel";
/// Sensors that were started together begin and end within this many samples of one another.
const SKEW: f64 = 3.0;

/// The words for each kind of sensor in the names of files.
const SENSORS: [&[&str]; 4] = [
    &["acc", "accel", "accelerometer"],
    &["gyr", "gyro", "gyroscope"],
    &["mag", "magnetometer"],
    &["baro", "barometer"],
];

/// The kind of sensor that a file's path names, if it names exactly one.
fn sensor(path: &str) -> Option<usize> {
    let words = words(path);
    let mut named = (0..SENSORS.len())
        .filter(|&kind| words.iter().any(|word| SENSORS[kind].contains(&&**word)));
    named.next().filter(|_| named.next().is_none())
}

/// Fails if the paths of `files`, below `root`, name different kinds of sensor.
pub fn check_names(root: &Path, files: &[PathBuf]) -> Result<()> {
    let mut named = files
        .iter()
        .filter_map(|file| Some((file, sensor(&source_name(root, file))?)));
    if let Some((first, kind)) = named.next()
        && let Some((other, _)) = named.find(|(_, other)| *other != kind)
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
pub fn check_times(logs: &[LogFile]) -> Result<()> {
    let mut clocks = Vec::from_iter(
        logs.iter()
            .filter_map(|log| Some((log, LogClock::of(log)?))),
    );
    clocks.sort_by(|a, b| a.1.span().0.total_cmp(&b.1.span().0));
    let is_simultaneous = |(_, a): &(&LogFile, LogClock<'_>), (_, b): &(&LogFile, LogClock<'_>)| {
        let skew = SKEW * a.tick().max(b.tick());
        (a.span().0 - b.span().0).abs() <= skew && (a.span().1 - b.span().1).abs() <= skew
    };
    let name = |log: &LogFile| words(&log.path.file_stem().unwrap_or_default().to_string_lossy());
    for together in clocks.chunk_by(is_simultaneous) {
        let (first, clock) = &together[0];
        // Times show nothing if the logger starts its clock afresh with each file.
        let (start, end) = clock.span();
        let is_telling = together.len() < clocks.len() && start > end - start;
        let is_alike = |log: &LogFile| {
            log.path.parent() == first.path.parent()
                && log.segments[0].label == first.segments[0].label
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
