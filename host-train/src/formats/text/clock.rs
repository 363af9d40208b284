//! Dates and times of day, as seconds.

use time::{Date, OffsetDateTime};

/// The seconds in `12:03:04.5`, `03:04.5` or `1:03:04 PM`, perhaps behind a date and before a zone.
/// With a date they count from 1970.
pub fn seconds(cell: &str) -> Option<f64> {
    let cell = cell
        .trim()
        .trim_end_matches(['Z', 'z'])
        .trim_end_matches("UTC")
        .trim_end();
    let (days, time) = match cell
        .split_once(['T', ' '])
        .and_then(|(date, time)| Some((days(date)?, time)))
    {
        Some((days, time)) => (Some(days), time),
        None => (None, cell),
    };
    let (time, zone) = time.split_at(time.find(['+', '-']).unwrap_or(time.len()));
    let time = time.trim().to_uppercase().replace(',', ".");
    let (clock, half) = time.split_at(time.find(['A', 'P']).unwrap_or(time.len()));
    let part = |part: &str| {
        part.parse()
            .ok()
            .filter(|part: &f64| (0.0..1e6).contains(part))
    };
    let [hours, minutes, seconds] = match clock
        .trim()
        .split(':')
        .map(part)
        .collect::<Option<Vec<_>>>()?[..]
    {
        [hours, minutes, seconds] => [hours, minutes, seconds],
        [hours, minutes, seconds, millis] if clock.trim().rsplit(':').next()?.len() == 3 => {
            [hours, minutes, seconds + millis / 1000.0]
        }
        [hours, minutes] if days.is_some() || !half.is_empty() => [hours, minutes, 0.0],
        [minutes, seconds] => [0.0, minutes, seconds],
        _ => return None,
    };
    let hours = match half {
        "" => hours,
        "AM" => hours % 12.0,
        "PM" => hours % 12.0 + 12.0,
        _ => return None,
    };
    let ahead = match (zone.replace(':', "").parse::<i32>(), zone.len()) {
        (_, 0) => 0,
        (Ok(hours), 3) => hours * 60,
        (Ok(both), 5 | 6) => both / 100 * 60 + both % 100,
        _ => return None,
    };
    Some(
        (f64::from(days.unwrap_or(0)) * 24.0 + hours) * 3600.0
            + (minutes - f64::from(ahead)) * 60.0
            + seconds,
    )
}

/// The days from 1970 to a date. 01/02/2024 is taken month first; if that is wrong, all that
/// follows is a reported gap at midnight.
pub fn days(date: &str) -> Option<i32> {
    let parts: Vec<u16> = date
        .trim()
        .split(['-', '/', '.'])
        .map(|part| part.parse().ok())
        .collect::<Option<_>>()?;
    let (year, month, day) = match parts[..] {
        [year @ (32..), month, day] => (year, month, day),
        [month @ ..=12, day, year] if date.contains('/') => (year, month, day),
        [day, month, year] => (year, month, day),
        _ => return None,
    };
    let (year, month) = (
        i32::from(year) + if year < 100 { 2000 } else { 0 },
        u8::try_from(month).ok()?,
    );
    let date = Date::from_calendar_date(year, month.try_into().ok()?, day.try_into().ok()?).ok()?;
    Some(date.to_julian_day() - OffsetDateTime::UNIX_EPOCH.to_julian_day())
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
            "29/02/2024 13:05:06.25 UTC",
        ] {
            assert_eq!(seconds(cell), Some(1_709_211_906.25), "{cell}");
        }
        assert_eq!(
            ["12:00:01 AM", "05:06.5", "12.5", "a:b", "2023-02-29 1:00"].map(seconds),
            [Some(1.0), Some(306.5), None, None, None]
        );
    }
}
