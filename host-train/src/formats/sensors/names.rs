//! Finds the sensors that files are named after, and takes their names out of the paths.

use crate::formats::folder::literal_pattern;
use crate::formats::gzip::unpacked_name;
use crate::formats::log::{LogClock, LogFile};
use crate::formats::text::{tokens, words};
use crate::support::ui::flag;
use anyhow::{Result, ensure};
use regex_lite::Regex;
use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::Path;
use std::sync::LazyLock;

/// The words for each usual kind of sensor. The first is the sensor's name in the names of channels.
const KINDS: [&[&str]; 4] = [
    &["acc", "accel", "accelerometer"],
    &["gyro", "gyr", "gyroscope"],
    &["mag", "magnetometer"],
    &["baro", "barometer"],
];
/// More files than this that cover the same time are not the sensors of one device.
const MOST_SENSORS: usize = 16;
/// Sensors that were started together begin and end within this many samples of one another.
const SKEW: f64 = 3.0;
/// Sensors with different columns need only share this much of their time.
const OVERLAP: f64 = 0.8;

/// The usual sensors that the `paths` name, if they name several.
pub fn by_words(paths: &[String]) -> Vec<String> {
    let kinds = KINDS.map(|words| words[0].to_owned());
    let named = BTreeSet::from_iter(paths.iter().filter_map(|path| Some(split(&kinds, path)?.0)));
    let several = named.iter().filter(|_| named.len() > 1);
    several.map(|&kind| kinds[kind].clone()).collect()
}

/// Finds which one of `sensors` the file at `path` is named after. Returns that with the rest of the
/// path's words and numbers, which the files of one recording share.
pub fn split(sensors: &[String], path: &str) -> Option<(usize, Vec<String>)> {
    if sensors.is_empty() {
        return None;
    }
    let path = unpacked_name(path.as_ref()).with_extension("");
    // Each sensor may have its own rate in its name, as in Gyroscope_12.5Hz.
    static RATE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i)[0-9]+(\.[0-9]+)? ?k?hz").expect("the pattern is valid"));
    let all = tokens(&RATE.replace_all(&path.to_string_lossy(), " "));
    let mut found = sensors.iter().enumerate().filter_map(|(index, sensor)| {
        let rest = without(sensor, &all);
        (rest.len() < all.len()).then_some((index, rest))
    });
    found.next().filter(|_| found.next().is_none())
}

/// `tokens` without the name of `sensor`, wherever that stands.
fn without(sensor: &str, mut tokens: &[String]) -> Vec<String> {
    let name = Vec::from_iter(sensor.split('_').map(String::from));
    let synonyms = KINDS
        .into_iter()
        .find(|words| words[0] == sensor)
        .unwrap_or_default();
    let mut rest = Vec::new();
    while let [first, later @ ..] = tokens {
        tokens = tokens.strip_prefix(&name[..]).unwrap_or_else(|| {
            rest.extend((!synonyms.contains(&first.as_str())).then(|| first.clone()));
            later
        });
    }
    rest
}

/// The words of the file's name.
pub fn stem_words(path: &Path) -> Vec<String> {
    words(
        &unpacked_name(path)
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy(),
    )
}

/// A pattern for `--files` that picks the files of `sensor`, one of which is at `path`.
pub fn pattern(sensor: &str, path: &Path) -> String {
    let synonyms = KINDS.into_iter().find(|words| words[0] == sensor);
    let spellings = synonyms.map_or_else(
        || regex_lite::escape(sensor).replace('_', ".+"),
        |words| words.join("|"),
    );
    // The marks around the word keep it from matching within another, such as "accelerate".
    let word = Regex::new(&format!("(?i)(^|[^a-z])({spellings})([^a-z]|$)"));
    let within = |name: &OsStr| {
        let name = name.to_str()?;
        let found = word.as_ref().ok()?.find(name)?;
        let text = literal_pattern(found.as_str());
        let text = match text.trim_matches(|c: char| c.is_ascii_digit()) {
            letters if letters.len() < text.len() => format!("*{letters}*"),
            _ => text,
        };
        let [before, after] =
            [found.start() > 0, found.end() < name.len()].map(|more| if more { "*" } else { "" });
        Some(format!("{before}{text}{after}").replace("**", "*"))
    };
    path.iter()
        .rev()
        .find_map(within)
        .unwrap_or_else(|| format!("*{}*", sensor.replace("gyro", "gyr").replace('_', "*")))
}

/// The labels of `log` in their order.
fn labels(log: &LogFile) -> impl Iterator<Item = Option<&str>> {
    (log.segments.chunk_by(|a, b| a.label == b.label)).map(|runs| runs[0].label.as_deref())
}

/// The sensors that some of `logs` show, since they lie in one folder and cover the same time. Files
/// with the same columns may as well be two machines', and are refused, unless they `are_listed` with
/// `--files`. Their clocks may start afresh only if their names are `no_labels`.
pub fn by_times(logs: &[&LogFile], are_listed: bool, no_labels: bool) -> Result<Vec<String>> {
    let mut timed = Vec::from_iter(
        logs.iter()
            .filter_map(|&log| Some((log, LogClock::of(log)?))),
    );
    timed.sort_by(|a, b| {
        (a.0.path.parent().cmp(&b.0.path.parent())).then(a.1.start().total_cmp(&b.1.start()))
    });
    let is_apart =
        |a: &LogFile, b: &LogFile| a.channels.iter().all(|name| !b.channels.contains(name));
    let is_together = |(a, first): &(&LogFile, LogClock<'_>),
                       (b, second): &(&LogFile, LogClock<'_>)| {
        let shared = first.end().min(second.end()) - first.start().max(second.start());
        let whole = first.end().max(second.end()) - first.start().min(second.start());
        let skew = SKEW * first.period().max(second.period());
        a.path.parent() == b.path.parent()
            && (a.label_column.is_none() || b.label_column.is_none() || labels(a).eq(labels(b)))
            && match are_listed || is_apart(a, b) {
                true => shared >= OVERLAP * whole,
                false => whole - shared <= 2.0 * skew,
            }
    };
    for together in timed.chunk_by(is_together) {
        let ((first, clock), others) = (&together[0], &together[1..]);
        if others.is_empty() || others.len() >= MOST_SENSORS {
            continue;
        }
        let stems = Vec::from_iter(together.iter().map(|(log, _)| stem_words(&log.path)));
        let own = |stem: &Vec<String>| {
            let words = stem
                .iter()
                .filter(|word| !stems.iter().all(|other| other.contains(word)));
            Vec::from_iter(words.map(String::as_str)).join("_")
        };
        let sensors = Vec::from_iter(stems.iter().map(own));
        let are_distinct = BTreeSet::from_iter(sensors.iter().filter(|name| !name.is_empty()))
            .len()
            == sensors.len();
        let has_own_columns = others.iter().all(|(log, _)| is_apart(first, log));
        // Times show nothing if the logger starts its clock afresh with each file.
        let is_telling =
            together.len() < timed.len() && clock.start() > clock.end() - clock.start();
        if are_distinct && (has_own_columns || is_telling || (are_listed && no_labels)) {
            let mut named = Vec::from_iter(
                sensors
                    .into_iter()
                    .zip(together.iter().map(|(log, _)| &log.path)),
            );
            named.sort();
            ensure!(
                has_own_columns || are_listed,
                "{} and {} cover the same time; pass {} to join them as the sensors of one recording, \
                 or {} if each is a recording",
                named[0].1.display(),
                named[1].1.display(),
                flag(
                    "--files",
                    named.iter().map(|(sensor, path)| pattern(sensor, path))
                ),
                flag("--files", ["*"])
            );
            return Ok(named.into_iter().map(|(sensor, _)| sensor).collect());
        }
    }
    Ok(Vec::new())
}
