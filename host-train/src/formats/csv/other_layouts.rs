//! Recognises layouts of text that are not CSV, so that a refusal can name the cause.

use crate::formats::text::{Numbers, datetime};

/// The number of lines that are looked at to recognise a layout.
const SAMPLE_LINES: usize = 16;

type LineTest = fn(&str) -> bool;

const LAYOUTS: [(LineTest, &str); 4] = [
    (
        has_monitor_stamp,
        "each line starts with a serial monitor's time stamp; replace \" -> \" with a comma",
    ),
    (
        has_named_values,
        "its cells are name:value pairs; put the names in a header, and only the values below it",
    ),
    (
        has_end_mark,
        "commas separate its cells, but a semicolon ends each line; remove the semicolons",
    ),
    (
        has_spaced_values,
        "spaces separate its values; put commas between cells",
    ),
];

/// Explains why the text that begins with `start` cannot be read as CSV, if its layout is a known
/// one.
pub fn refusal(start: &[u8]) -> Option<&'static str> {
    let text = String::from_utf8_lossy(start);
    let lines = text.rsplit(['\n', '\r']).map(str::trim);
    let lines = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
    let lines = Vec::from_iter(lines.take(SAMPLE_LINES));
    let is_usual =
        |test: LineTest| 2 * lines.iter().filter(|line| test(line)).count() > lines.len();
    let layout = LAYOUTS.into_iter().find(|&(test, _)| is_usual(test));
    layout.map(|(_, cause)| cause)
}

fn is_number(text: &str) -> bool {
    text.trim().parse::<f64>().is_ok()
}

fn has_monitor_stamp(line: &str) -> bool {
    line.split_once(" -> ")
        .is_some_and(|(stamp, _)| datetime::seconds(stamp).is_some())
}

fn has_named_values(line: &str) -> bool {
    let cells = || line.split([',', ';', '\t']);
    let is_pair = |cell: &str| {
        cell.split_once([':', '=']).is_some_and(|(name, rest)| {
            name.trim().starts_with(char::is_alphabetic)
                && rest.split_whitespace().next().is_some_and(is_number)
        })
    };
    2 * cells().filter(|cell| is_pair(cell)).count() > cells().count()
}

fn has_end_mark(line: &str) -> bool {
    line.strip_suffix(';').is_some_and(|rest| {
        !rest.contains([';', '\t', '|']) && rest.contains(',') && Numbers::any(rest).is_none()
    })
}

fn has_spaced_values(line: &str) -> bool {
    let numbers = line.split(' ').filter(|word| is_number(word));
    !line.contains([',', ';', '\t', '|']) && numbers.count() > 1 && Numbers::any(line).is_none()
}
