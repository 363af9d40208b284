//! Dates and times of day, as seconds.

use time::format_description::BorrowedFormatItem;
use time::macros::format_description;
use time::parsing::Parsed;
use time::{Date, OffsetDateTime};

type DateFormat = &'static [BorrowedFormatItem<'static>];

/// The formats of dates, in the order in which they are tried. 01/02/2024 is taken month first; if
/// that is wrong, the only result is a reported gap at midnight.
const DATES: [DateFormat; 3] = [
    format_description!(
        version = 2,
        "[year][first [-][/][.]][month padding:none][first [-][/][.]][day padding:none]"
    ),
    format_description!(
        version = 2,
        "[month padding:none]/[day padding:none]/[first [[year]][[year repr:last_two padding:none]]]"
    ),
    format_description!(
        version = 2,
        "[day padding:none][first [-][/][.]][month padding:none][first [-][/][.]]\
         [first [[year]][[year repr:last_two padding:none]]]"
    ),
];

/// The format of a time of day. Its seconds, their fraction, AM or PM and the zone are optional.
const TIME: DateFormat = format_description!(
    version = 2,
    "[hour padding:none]:[minute padding:none]\
     [optional [:[second padding:none]\
         [optional [[first [.[subsecond]][,[subsecond]][:[subsecond digits:3]]]]]]]\
     [optional [[period case_sensitive:false]]]\
     [optional [[offset_hour sign:mandatory][optional [[optional [:]][offset_minute]]]]]\
     [optional [[first [Z][z][UTC]]]]"
);

/// Parses `12:03:04.5`, `03:04.5` or `1:03:04 PM` as seconds. A date may come before the time and
/// a zone after it; with a date the seconds count from 1970.
pub fn seconds(cell: &str) -> Option<f64> {
    let cell = cell.trim();
    if let Some((date, time)) = cell.split_once(['T', ' '])
        && let Some(days) = days(date)
    {
        return Some(f64::from(days) * 86_400.0 + time_of_day(time)?);
    }
    // pandas writes a duration as `0 days 00:00:01.5`.
    if let Some((days, time)) = cell.split_once(" days ") {
        return Some(f64::from(days.parse::<u16>().ok()?) * 86_400.0 + elapsed(time)?);
    }
    elapsed(cell).or_else(|| time_of_day(cell))
}

/// Parses a date as days from 1970.
pub fn days(cell: &str) -> Option<i32> {
    let date = DATES.iter().find_map(|format| {
        let parts = parse(cell.trim(), format)?;
        let short_year = parts.year_last_two().map(|year| 2000 + i32::from(year));
        let year = parts.year().or(short_year)?;
        Date::from_calendar_date(year, parts.month()?, parts.day()?.get()).ok()
    })?;
    Some(date.to_julian_day() - OffsetDateTime::UNIX_EPOCH.to_julian_day())
}

/// Parses a time of day as seconds from midnight in UTC.
fn time_of_day(text: &str) -> Option<f64> {
    let parts = parse(text, TIME).or_else(|| parse(&without_spaces(text)?, TIME))?;
    let hours = match parts.hour_12_is_pm() {
        Some(is_pm) => parts.hour_24()? % 12 + 12 * u8::from(is_pm),
        None => parts.hour_24()?,
    };
    let hours = f64::from(hours) - f64::from(parts.offset_hour().unwrap_or(0));
    let minutes = f64::from(parts.minute()?) - f64::from(parts.offset_minute_signed().unwrap_or(0));
    let fraction = f64::from(parts.subsecond().unwrap_or(0)) / 1e9;
    Some(3600.0 * hours + 60.0 * minutes + f64::from(parts.second().unwrap_or(0)) + fraction)
}

/// Drops the spaces that programs put before PM and before the zone. Returns `None` if that would
/// join two numbers.
fn without_spaces(text: &str) -> Option<String> {
    let mut later_words = text.split_whitespace().skip(1);
    let joins_numbers =
        later_words.any(|word| word.starts_with(|c: char| c.is_ascii_digit() || c == ':'));
    (!joins_numbers).then(|| text.split_whitespace().collect())
}

/// Parses a stopwatch's `minutes:seconds` or `hours:minutes:seconds`. Unlike a time of day, it may
/// go on past 59 minutes or 23 hours.
fn elapsed(text: &str) -> Option<f64> {
    if !(1..=2).contains(&text.matches(':').count()) || text.contains(['+', '-']) {
        return None;
    }
    text.replace(',', ".")
        .split(':')
        .try_fold(0.0, |total, part| {
            let part = part.parse().ok().filter(|part: &f64| *part < 1e6)?;
            Some(60.0 * total + part)
        })
}

/// Parses the whole of `text` in `format`.
fn parse(text: &str, format: DateFormat) -> Option<Parsed> {
    let mut parts = Parsed::new();
    let rest = parts.parse_items(text.as_bytes(), format).ok()?;
    rest.is_empty().then_some(parts)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_moment_agree() {
        for cell in [
            "2024-02-29T13:05:06.25Z",
            "2024-02-29 14:05:06,250+01:00",
            "2024/02/29 07:35:06.25 -0530",
            "29.02.2024 13:05:06,25",
            "2024-02-29 13:05:06:250",
            "2/29/24 1:05:06.25 PM",
            "2/29/2024 1:05:06.25\u{202F}pm",
            "29-2-24 13:05:06.25 PM",
            "2024-02-29T12:35:06.25-00:30",
            "2024.2.29  15:05:06.250000000+02",
            "29/02/2024 13:05:06.25 UTC",
        ] {
            assert_eq!(seconds(cell), Some(1_709_211_906.25), "{cell}");
        }
    }

    #[test]
    fn a_time_without_a_date_counts_from_midnight_or_from_the_start() {
        for (cell, expected) in [
            ("12:00:01 AM", Some(1.0)),
            ("1:05 PM", Some(47_100.0)),
            ("0:00:01:250", Some(1.25)),
            ("05:06.5", Some(306.5)),
            ("75:00,5", Some(4500.5)),
            ("36:00:00", Some(129_600.0)),
            ("1 days 00:00:01.5", Some(86_401.5)),
            ("12.5", None),
            ("a:b", None),
            ("1:02:03.5 7", None),
            ("2023-02-29 1:00", None),
        ] {
            assert_eq!(seconds(cell), expected, "{cell}");
        }
    }
}
