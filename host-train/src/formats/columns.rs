//! Which column of a header is which.

use super::names;
use super::text::{Dialect, Kind, Numbers};
use crate::dataset::{LabelSource, Reading};
use crate::support::ui::list;
use anyhow::{Result, anyhow, bail, ensure};
use credal_nostd::tooling::limits;
use std::collections::HashSet;
use std::path::PathBuf;

const LABEL_NAMES: [&str; 2] = ["label", "class"];
const GROUP_NAMES: [&str; 1] = ["group"];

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
    /// Whether to refuse data that may mean something else, since no model says what to expect.
    pub for_training: bool,
    /// Whether a bound is asked for, which rows that depend on one another would make false.
    pub for_bound: bool,
    /// The user's other flags.
    pub reading: Reading,
    /// The model's, which apply where a file fits them and the user says nothing else.
    pub usual: Reading,
    /// The sample rate in hertz, if the user states it.
    pub rate: Option<f32>,
    /// Whether the rows are known to be samples in time, so that a spare column that rises evenly
    /// is their clock. The reader sets this.
    pub is_stream: bool,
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
    /// Those that number the rows, and would otherwise be channels.
    pub indices: Vec<usize>,
}

impl Columns {
    /// How text files are written, as far as the user or the model says.
    pub(super) fn dialect(&self) -> Dialect {
        Dialect {
            decimal: self.reading.decimal,
            usual_decimal: self.usual.decimal,
            encoding: self.reading.encoding.or(self.usual.encoding),
        }
    }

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

    /// Names for the columns of a file that has none. The flags name them by number, from 1, as
    /// `2` or as `column2`.
    pub(super) fn invent_header(&self, kinds: &[Kind]) -> Result<Vec<String>> {
        let mut header = Vec::from_iter((1..=kinds.len()).map(|number| number.to_string()));
        let mut free = Vec::from_iter(0..kinds.len());
        let mut claim = |free: &mut Vec<usize>, name: &String| {
            let number = name.strip_prefix("column").unwrap_or(name);
            if let Some(at) = free.iter().position(|&column| header[column] == number) {
                header[free.remove(at)].clone_from(name);
            }
        };
        let named = [&self.label, &self.group, &self.reading.time];
        (named.into_iter().flatten().chain(&self.reading.ignore))
            .for_each(|name| claim(&mut free, name));
        let has_spare = |free: &[usize]| {
            self.channels
                .as_ref()
                .is_none_or(|own| free.len() > own.len())
        };
        let usual = [&self.usual_label, &self.usual_group, &self.usual.time];
        for name in usual.into_iter().flatten().chain(&self.usual.ignore) {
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
        if free.len() > 1 && free[0] == 0 && kinds[0].rises_evenly() && has_spare(&free) {
            header[free.remove(0)] = "time".into();
        }
        let channels = (self.channels.clone())
            .unwrap_or_else(|| free.iter().map(|&column| header[column].clone()).collect());
        ensure!(
            free.len() == channels.len() && free.iter().all(|&column| kinds[column] != Kind::Text),
            "the file has no header, and it is not clear which of its {} columns are the channels{}; add \
             a header, or give the others' numbers to --label, --group and --ignore",
            kinds.len(),
            self.channels
                .as_ref()
                .map_or(String::new(), |own| format!(" {}", list(own))),
        );
        for (column, name) in free.into_iter().zip(channels) {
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
        let time = (self.reading.time.as_ref())
            .map(|n| require(n, "for --time"))
            .transpose()?;
        ensure!(
            label.is_none() || label != group,
            "--label and --group name the same column"
        );

        // What is named goes first, so that a guess never takes its column.
        let mut free = vec![true; header.len()];
        let ignored = self.reading.ignore.iter().chain(&self.usual.ignore);
        for column in (ignored.filter_map(|name| find(header, name)))
            .chain([label, group, time].into_iter().flatten())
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
        let time = time.or_else(|| guess(&self.usual.time, &[]));

        // pandas and R write the rows' numbers first, without a name.
        free[0] &= !["", "Unnamed: 0"].contains(&header[0].as_str()) || kinds[0] == Kind::Clock;
        let (times, others): (Vec<_>, Vec<_>) = (0..header.len())
            .filter(|&column| free[column] && kinds[column] != Kind::Date)
            .partition(|&column| self.is_time(&header[column], kinds[column]));
        let spare_clock = others.iter().copied().find(|&column| {
            self.is_stream && self.channels.is_some() && kinds[column] == Kind::Counter
        });
        // Times of day and the usual names come first, and among them a column that rises evenly.
        let rank = |&column: &usize| {
            let kind = kinds[column];
            let is_named = kind == Kind::Clock || names::is_time(&header[column]);
            (!is_named, kind != Kind::Clock && !kind.rises_evenly())
        };
        let time = (time.or(times.iter().copied().min_by_key(rank))).or(spare_clock);
        let (indices, others) = others
            .into_iter()
            .partition(|&column| kinds[column] == Kind::Index);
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
            time,
            indices,
            time_like: times
                .into_iter()
                .filter(|&column| kinds[column] != Kind::Clock)
                .collect(),
        })
    }

    /// Whether the column `name`, which holds `kind`, holds times.
    fn is_time(&self, name: &str, kind: Kind) -> bool {
        // A table may be sorted by a feature such as `rise_time`, so where the column could be a
        // channel it must rise evenly.
        let rises = kind.rises_evenly()
            || (kind == Kind::Rising && self.is_stream && self.channels.is_some());
        kind == Kind::Clock || names::is_time(name) || (rises && names::mentions_time(name))
    }
}

fn check_header(header: &[String]) -> Result<()> {
    let mut seen = HashSet::new();
    match header.iter().find(|name| !seen.insert(name.as_str())) {
        Some(name) if name.is_empty() && header.iter().any(|cell| Numbers::any(cell).is_some()) => {
            bail!(
                "the header holds numbers and empty names, as when it was cut short and ran into \
                 the first row; write it out in full, on a line of its own"
            )
        }
        Some(name) => bail!("two columns are named {name:?}; give each a name of its own"),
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
