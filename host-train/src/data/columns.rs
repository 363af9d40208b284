//! Which column of a header is which.

use crate::ui::list;
use anyhow::{Result, anyhow, bail, ensure};
use std::collections::HashSet;
use std::path::PathBuf;

const LABEL_NAMES: [&str; 2] = ["label", "class"];
const GROUP_NAMES: [&str; 1] = ["group"];
const TIME_NAMES: [&str; 8] = [
    "time",
    "timestamp",
    "t",
    "uptime",
    "elapsed",
    "seconds",
    "millis",
    "micros",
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
}

impl Columns {
    pub(super) fn roles(&self, header: &[String]) -> Result<Roles> {
        self.check_header(header)?;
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

        let (times, others): (Vec<_>, Vec<_>) = (0..header.len())
            .filter(|&column| free[column])
            .partition(|&column| is_time(&header[column]));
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
        Ok(Roles {
            channels,
            label,
            group,
            time: times.first().copied(),
        })
    }

    fn check_header(&self, header: &[String]) -> Result<()> {
        if let [only] = header
            && only.contains([';', '\t'])
        {
            bail!("columns are separated by semicolons or tabs; save the file with commas");
        }
        // Channels may be named 0, 1, 2, but then some other column shows that these are names.
        let numbers = header
            .iter()
            .filter(|name| name.parse::<f64>().is_ok())
            .count();
        let named = [&self.label, &self.usual_label]
            .into_iter()
            .flatten()
            .chain(self.channels.iter().flatten());
        let mut known = named.map(String::as_str).chain(LABEL_NAMES);
        let is_data =
            2 * numbers >= header.len() && !known.any(|name| find(header, name).is_some());
        let is_title = header.iter().skip(1).all(String::is_empty)
            && (header.len() > 2 || header[0].starts_with('#'));
        ensure!(
            !is_data && !is_title,
            "the first line must name the columns; add a header, or remove what is above it"
        );
        let mut seen = HashSet::new();
        match header.iter().find(|name| !seen.insert(name.as_str())) {
            Some(name) => bail!("two columns are named {name:?}; rename one"),
            None => Ok(()),
        }
    }
}

/// An exact match, or else one in another letter case.
fn find(header: &[String], name: &str) -> Option<usize> {
    let exact = header.iter().position(|column| column == name);
    exact.or_else(|| header.iter().position(|c| c.eq_ignore_ascii_case(name)))
}

/// The lower-case words of a column's name: `Time (ms)` has `time` and `ms`.
fn words(name: &str) -> Vec<String> {
    let words = name.split(|c: char| !c.is_alphanumeric());
    words
        .filter(|w| !w.is_empty())
        .map(str::to_lowercase)
        .collect()
}

fn is_time(name: &str) -> bool {
    // A capital T alone is a temperature.
    name != "T"
        && match words(name).as_slice() {
            [word] => TIME_NAMES.contains(&word.as_str()),
            [word, _] => TIME_NAMES.contains(&word.as_str()) && time_unit(name).is_some(),
            _ => false,
        }
}

/// The seconds in one unit of a time column, if its name says.
pub fn time_unit(name: &str) -> Option<f64> {
    match words(name).last()?.as_str() {
        "s" | "sec" | "seconds" => Some(1.0),
        "ms" | "millis" | "milliseconds" => Some(1e-3),
        "us" | "µs" | "micros" | "microseconds" => Some(1e-6),
        "ns" | "nanoseconds" => Some(1e-9),
        _ => None,
    }
}
