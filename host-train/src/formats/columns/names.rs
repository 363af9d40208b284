//! What the name of a column says about its contents.

use crate::dataset::TimeUnit;
use crate::formats::text::words;

/// The full names of time columns, in lower case and without punctuation.
const TIME_NAMES: [&str; 16] = [
    "time",
    "timestamp",
    "t",
    "ts",
    "uptime",
    "elapsed",
    "elapsedtime",
    "secondselapsed",
    "seconds",
    "ms",
    "millis",
    "micros",
    "datetime",
    "epoch",
    "unixtime",
    "zeit",
];
/// Further words that suggest a time when they are part of a name.
const TIME_WORDS: [&str; 4] = ["stamp", "clock", "tick", "ticks"];
/// Words for the person, device or session that a row came from.
const ORIGINS: [&str; 19] = [
    "serial",
    "subject",
    "subj",
    "user",
    "wearer",
    "person",
    "participant",
    "volunteer",
    "patient",
    "speaker",
    "session",
    "recording",
    "trial",
    "experiment",
    "batch",
    "run",
    "device",
    "machine",
    "site",
];
/// Words for what a row shows.
const LABELS: [&str; 14] = [
    "label",
    "class",
    "activity",
    "action",
    "gesture",
    "exercise",
    "motion",
    "movement",
    "posture",
    "state",
    "condition",
    "fault",
    "category",
    "target",
];

/// Whether a name such as `Activity` or `fault_type` is that of the classes.
pub fn is_label(name: &str) -> bool {
    words(name)
        .iter()
        .any(|word| LABELS.contains(&word.as_str()))
}

/// Whether the name alone makes a column the time.
pub fn is_time(name: &str) -> bool {
    // A capital T alone is a temperature.
    name != "T" && time_name(name).is_some()
}

/// Whether a word of the name suggests a time, as in `host_time`, but also in `rise_time`.
pub fn mentions_time(name: &str) -> bool {
    // The shortest names of times are also those of temperatures and speeds: `T_motor`, `v_ms`.
    let suggests = |word: &str| {
        (word.len() > 2 && TIME_NAMES.contains(&word))
            || TIME_WORDS.contains(&word)
            || word.ends_with("time")
    };
    words(name).iter().any(|word| suggests(word))
}

/// The unit of a time column, if its name states one.
pub fn time_unit(name: &str) -> Option<TimeUnit> {
    time_name(name).unwrap_or_else(|| unit(words(name).last()?))
}

fn unit(word: &str) -> Option<TimeUnit> {
    match word {
        "h" | "hr" | "hrs" | "hour" | "hours" => Some(TimeUnit::H),
        "min" | "mins" | "minute" | "minutes" => Some(TimeUnit::Min),
        "s" | "sec" | "secs" | "seconds" | "secondselapsed" => Some(TimeUnit::S),
        "ms" | "msec" | "millis" | "milliseconds" => Some(TimeUnit::Ms),
        "us" | "µs" | "μs" | "usec" | "micros" | "microseconds" => Some(TimeUnit::Us),
        "ns" | "nanos" | "nanoseconds" => Some(TimeUnit::Ns),
        _ => None,
    }
}

/// Recognises a time column's name, such as `Time (ms)`, `time_stamp` or `timeUs`, and gives the
/// unit that it states, if any. Returns `None` for other names.
fn time_name(name: &str) -> Option<Option<TimeUnit>> {
    let letters = String::from_iter(name.to_lowercase().chars().filter(|c| c.is_alphanumeric()));
    // `ts` and `timestamps` do not say seconds, but `t_s` and `timestamp (s)` do.
    if letters == name.to_lowercase()
        && TIME_NAMES.contains(&letters.strip_suffix('s').unwrap_or_default())
    {
        return Some(None);
    }
    let mut rests = TIME_NAMES
        .iter()
        .filter_map(|start| letters.strip_prefix(start));
    // `t_min` and `time_min` may be minima, so a name with such a unit only suggests a time.
    let is_sure = |unit: &TimeUnit| !matches!(unit, TimeUnit::H | TimeUnit::Min);
    rests.find_map(|rest| match rest {
        "" | "utc" => Some(unit(&letters)),
        _ => unit(rest).filter(is_sure).map(Some),
    })
}

/// Whether a name such as `subject`, `user_no` or `MachineID` is that of an identifier.
pub fn is_identifier(name: &str) -> bool {
    let is_origin = |word: &str| ORIGINS.contains(&word.strip_suffix("id").unwrap_or(word));
    let words = words(name);
    match Vec::from_iter(words.iter().map(String::as_str))[..] {
        [.., "id"] => true,
        [word] | [word, "no" | "nr" | "num" | "number" | "index" | "idx"] => is_origin(word),
        _ => false,
    }
}
