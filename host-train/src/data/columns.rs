//! Which column of a header is which.

use super::LabelSource;
use super::text::{Decimal, Kind};
use crate::ui::list;
use anyhow::{Result, anyhow, bail, ensure};
use credal_nostd::tooling::limits;
use std::collections::HashSet;
use std::path::PathBuf;

const LABEL_NAMES: [&str; 2] = ["label", "class"];
const GROUP_NAMES: [&str; 1] = ["group"];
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

/// What the user, or a model, says of the columns. Names match whatever their letter case.
#[derive(Clone, Debug, Default)]
pub struct Columns {
    /// The label column, which must then be there.
    pub label: Option<String>,
    /// The group column, which must then be there.
    pub group: Option<String>,
    /// The label column to use if it is there; otherwise one named `label` or `class`.
    pub usual_label: Option<String>,
    /// The group column to use if it is there; otherwise one named `group`.
    pub usual_group: Option<String>,
    /// The names that hold the labels of files without such a column.
    pub label_source: Option<LabelSource>,
    /// Whether folders are the groups, however few they are.
    pub group_by_folder: bool,
    /// Whether to guess the labels' names, if neither the user nor the model says.
    pub needs_labels: bool,
    /// What a cell such as 1,234 has, if the user says.
    pub decimal: Option<Decimal>,
    /// Columns to pass over.
    pub ignore: Vec<String>,
    /// The channels to read, in this order; otherwise every remaining column.
    pub channels: Option<Vec<String>>,
    /// The labels of an array, which has no column for them.
    pub label_file: Option<PathBuf>,
    /// Its groups.
    pub group_file: Option<PathBuf>,
}

/// The positions of the columns in one file.
#[derive(Debug)]
pub struct Roles {
    pub channels: Vec<usize>,
    pub label: Option<usize>,
    pub group: Option<usize>,
    pub time: Option<usize>,
    /// Those of numbers that only their names keep from being channels.
    pub time_like: Vec<usize>,
}

impl Columns {
    /// Whether `row` names the labels, or all the channels, which may be called by numbers.
    pub(super) fn is_header(&self, row: &[String]) -> bool {
        let has = |name: &str| find(row, name).is_some();
        let labels = self
            .label
            .iter()
            .chain(&self.usual_label)
            .map(String::as_str);
        let mut words = labels
            .chain(LABEL_NAMES)
            .filter(|name| name.parse::<f64>().is_err());
        let channels = self.channels.as_ref().filter(|names| names.len() > 1);
        words.any(has) || channels.is_some_and(|names| names.iter().all(|name| has(name)))
    }

    /// Names for the columns of a file that has none. The flags name them by number, from 1.
    pub(super) fn invent_header(&self, kinds: &[Kind]) -> Result<Vec<String>> {
        let mut header = Vec::from_iter((1..=kinds.len()).map(|number| number.to_string()));
        let mut free = Vec::from_iter(0..kinds.len());
        let claim =
            |free: &mut Vec<usize>, name: &String| free.retain(|&column| header[column] != *name);
        (self.ignore.iter().chain(&self.label).chain(&self.group))
            .for_each(|name| claim(&mut free, name));
        let has_spare = |free: &[usize]| {
            self.channels
                .as_ref()
                .is_none_or(|own| free.len() > own.len())
        };
        for name in self.usual_label.iter().chain(&self.usual_group) {
            if has_spare(&free) {
                claim(&mut free, name);
            }
        }
        free.retain(|&column| !matches!(kinds[column], Kind::Clock | Kind::Date));
        let texts = Vec::from_iter(
            free.iter()
                .copied()
                .filter(|&column| kinds[column] == Kind::Text),
        );
        if let ([label], None) = (&texts[..], &self.label) {
            header[*label] = LABEL_NAMES[0].into();
            free.retain(|column| column != label);
        }
        if free.len() > 1 && free[0] == 0 && kinds[0] == Kind::Counter && has_spare(&free) {
            header[free.remove(0)] = TIME_NAMES[0].into();
        }
        let names = (self.channels.clone())
            .unwrap_or_else(|| free.iter().map(|&column| header[column].clone()).collect());
        ensure!(
            free.len() == names.len() && free.iter().all(|&column| kinds[column] != Kind::Text),
            "the file has no header, and it is not clear which of its {} columns are the channels{}; add \
             a header, or give the others' numbers to --label, --group and --ignore",
            kinds.len(),
            self.channels
                .as_ref()
                .map_or(String::new(), |own| format!(" {}", list(own))),
        );
        for (column, name) in free.into_iter().zip(names) {
            header[column] = if self.channels.is_some() {
                name
            } else {
                format!("column{name}")
            };
        }
        Ok(header)
    }

    /// The columns that would be channels if none were named.
    pub(super) fn own_channels(&self, header: &[String], kinds: &[Kind]) -> Vec<usize> {
        let any = Self {
            channels: None,
            ..self.clone()
        };
        any.roles(header, kinds)
            .map(|roles| roles.channels)
            .unwrap_or_default()
    }

    /// The roles of the columns in `header`, which hold `kinds`.
    pub(super) fn roles(&self, header: &[String], kinds: &[Kind]) -> Result<Roles> {
        check_header(header)?;
        let require = |name: &String, what: &str| {
            find(header, name)
                .ok_or_else(|| anyhow!("no column {name:?} {what}; it has {}", list(header)))
        };
        let named_channels = self.channels.iter().flatten();
        let named_channels: Vec<_> = named_channels
            .map(|name| require(name, "for that channel"))
            .collect::<Result<_>>()?;
        let label = self
            .label
            .as_ref()
            .map(|n| require(n, "for --label"))
            .transpose()?;
        let group = self
            .group
            .as_ref()
            .map(|n| require(n, "for --group"))
            .transpose()?;
        ensure!(
            label.is_none() || label != group,
            "--label and --group name the same column"
        );

        // What is named goes first, so that a guess never takes its column.
        let mut free = vec![true; header.len()];
        let ignored = self.ignore.iter().filter_map(|name| find(header, name));
        for column in ignored
            .chain(label)
            .chain(group)
            .chain(named_channels.clone())
        {
            free[column] = false;
        }
        let mut guess = |usual: &Option<String>, names: &[&str]| {
            let names = usual.as_deref().into_iter().chain(names.iter().copied());
            let column = names
                .filter_map(|name| find(header, name))
                .find(|&c| free[c])?;
            free[column] = false;
            Some(column)
        };
        let label = label.or_else(|| guess(&self.usual_label, &LABEL_NAMES));
        let group = group.or_else(|| guess(&self.usual_group, &GROUP_NAMES));

        // pandas and R write the rows' numbers first, without a name.
        free[0] &= !["", "Unnamed: 0"].contains(&header[0].as_str()) || kinds[0] == Kind::Clock;
        let (times, others): (Vec<_>, Vec<_>) = (0..header.len())
            .filter(|&column| free[column] && kinds[column] != Kind::Date)
            .partition(|&column| kinds[column] == Kind::Clock || is_time(&header[column]));
        let channels = if self.channels.is_some() {
            named_channels
        } else {
            others
        };
        if let Some(column) = channels.iter().find(|&&column| header[column].is_empty()) {
            bail!(
                "column {} has no name; name it, or pass over it with --ignore \"\"",
                column + 1
            );
        }
        ensure!(!channels.is_empty(), "no column is left to be a channel");
        ensure!(
            channels.len() <= limits::CHANNELS,
            "a model takes up to {} channels, but there are {}; save windows as a .npy array",
            limits::CHANNELS,
            channels.len()
        );
        Ok(Roles {
            channels,
            label,
            group,
            time: times
                .iter()
                .min_by_key(|&&column| kinds[column] == Kind::Number)
                .copied(),
            time_like: times
                .into_iter()
                .filter(|&column| kinds[column] != Kind::Clock)
                .collect(),
        })
    }
}

fn check_header(header: &[String]) -> Result<()> {
    let mut seen = HashSet::new();
    match header.iter().find(|name| !seen.insert(name.as_str())) {
        Some(name) => bail!("two columns are named {name:?}; rename one"),
        None => Ok(()),
    }
}

/// Whether two names are the same in any letter case.
pub fn is_same(a: &str, b: &str) -> bool {
    a.chars()
        .flat_map(char::to_lowercase)
        .eq(b.chars().flat_map(char::to_lowercase))
}

/// An exact match, or else one in another letter case.
fn find(header: &[String], name: &str) -> Option<usize> {
    let exact = header.iter().position(|column| column == name);
    exact.or_else(|| header.iter().position(|c| is_same(c, name)))
}

fn is_time(name: &str) -> bool {
    // A capital T alone is a temperature.
    name != "T" && time_name(name).is_some()
}

/// The seconds in one unit of a time column, if its name says.
pub fn time_unit(name: &str) -> Option<f64> {
    time_name(name).flatten()
}

/// Any unit of a name such as `Time (ms)`, `time_stamp` or `timeUs`.
fn time_name(name: &str) -> Option<Option<f64>> {
    let unit = |word: &str| match word {
        "s" | "sec" | "secs" | "seconds" | "secondselapsed" => Some(1.0),
        "ms" | "msec" | "millis" | "milliseconds" => Some(1e-3),
        "us" | "µs" | "μs" | "usec" | "micros" | "microseconds" => Some(1e-6),
        "ns" | "nanos" | "nanoseconds" => Some(1e-9),
        _ => None,
    };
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
    rests.find_map(|rest| match rest {
        "" | "utc" => Some(unit(&letters)),
        _ => unit(rest).map(Some),
    })
}
