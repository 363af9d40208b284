//! Decides which columns of a header are the channels, the label, the group and the time.

use super::{ColumnKind, names};
use crate::formats::Columns;
use crate::support::ui::list;
use anyhow::{Result, anyhow, bail, ensure};
use credal_nostd::tooling::limits;
use std::collections::HashSet;

pub const LABEL_NAMES: [&str; 2] = ["label", "class"];
const GROUP_NAMES: [&str; 1] = ["group"];

/// The position of each role's columns in one file.
#[derive(Debug)]
pub struct ColumnRoles {
    pub channels: Vec<usize>,
    pub label: Option<usize>,
    pub group: Option<usize>,
    pub time: Option<usize>,
    /// The numeric columns that only their names keep from being channels.
    pub time_like: Vec<usize>,
    /// The columns that number the rows, and would otherwise be channels.
    pub indices: Vec<usize>,
    /// The columns that would be channels, but hold text or nothing.
    pub texts: Vec<usize>,
    /// The columns that would be channels, but hold hexadecimal codes.
    pub codes: Vec<usize>,
    /// The columns that would be channels, but are empty.
    pub empty: Vec<usize>,
}

/// Whether `row` must be a header, since it names the label column or all the channels. Channels
/// may be named by numbers.
pub fn is_header(columns: &Columns, row: &[String]) -> bool {
    let has = |name: &str| has_column(row, name);
    let labels = columns
        .label
        .iter()
        .chain(&columns.usual_label)
        .map(String::as_str);
    let mut words = labels
        .chain(LABEL_NAMES)
        .filter(|name| name.parse::<f64>().is_err());
    let channels = columns.channels.as_ref().filter(|names| names.len() > 1);
    words.any(has) || channels.is_some_and(|names| names.iter().all(|name| has(name)))
}

/// The columns that would be channels if none were named.
pub fn default_channels(columns: &Columns, header: &[String], kinds: &[ColumnKind]) -> Vec<usize> {
    let any = Columns {
        channels: None,
        ..columns.clone()
    };
    roles(&any, header, kinds)
        .map(|roles| roles.channels)
        .unwrap_or_default()
}

/// Gives a role to each column in `header`. The columns hold `kinds`.
pub fn roles(columns: &Columns, header: &[String], kinds: &[ColumnKind]) -> Result<ColumnRoles> {
    let repeated = repeated_names(header, kinds)?;
    let require = |name: &String, what: &str| {
        find(header, name)
            .ok_or_else(|| anyhow!("no column {name:?} {what}; it has {}", list(header)))
    };
    let named_channels = columns.channels.iter().flatten();
    let named_channels: Vec<_> = named_channels
        .map(|name| require(name, "for that channel"))
        .collect::<Result<_>>()?;
    let label = columns
        .label
        .as_ref()
        .map(|n| require(n, "for --label"))
        .transpose()?;
    let group = columns
        .group
        .as_ref()
        .map(|n| require(n, "for --group"))
        .transpose()?;
    let time = (columns.reading.time.as_ref())
        .map(|n| require(n, "for --time"))
        .transpose()?;
    ensure!(
        label.is_none() || label != group,
        "--label and --group name the same column"
    );

    // Named columns are taken first, so that a guess never takes one of them.
    let mut free = vec![true; header.len()];
    let ignored = columns.reading.ignore.iter().chain(&columns.usual.ignore);
    // Each channel may have a time column, all of one name.
    let ignored =
        HashSet::<_>::from_iter(ignored.filter_map(|name| Some(&header[find(header, name)?])));
    for column in ((0..header.len()).filter(|&column| ignored.contains(&header[column])))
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
    let label = label.or_else(|| guess(&columns.usual_label, &LABEL_NAMES));
    let group = group.or_else(|| guess(&columns.usual_group, &GROUP_NAMES));
    let time = time.or_else(|| guess(&columns.usual.time, &[]));

    // pandas and R write the rows' numbers first, without a name.
    free[0] &=
        !["", "Unnamed: 0"].contains(&header[0].as_str()) || kinds[0] == ColumnKind::TimeOfDay;
    let (times, mut others): (Vec<_>, Vec<_>) = (0..header.len())
        .filter(|&column| free[column] && kinds[column] != ColumnKind::Date)
        .partition(|&column| {
            let is_repeated =
                repeated.contains(header[column].as_str()) && kinds[column].is_measured();
            is_repeated || is_time(columns, &header[column], kinds[column])
        });
    let spare_clock = others.iter().copied().find(|&column| {
        columns.is_stream && columns.channels.is_some() && kinds[column] == ColumnKind::Counter
    });
    // Times of day and the usual names come first, and among them a column that rises evenly.
    let rank = |&column: &usize| {
        let kind = kinds[column];
        let is_named = kind == ColumnKind::TimeOfDay || names::is_time(&header[column]);
        (
            !is_named,
            kind != ColumnKind::TimeOfDay && !kind.rises_evenly(),
        )
    };
    let time = (time.or(times.iter().copied().min_by_key(rank))).or(spare_clock);
    let [indices, texts, codes, empty] = [
        ColumnKind::Index,
        ColumnKind::Text,
        ColumnKind::Code,
        ColumnKind::Empty,
    ]
    .map(|kind| Vec::from_iter(others.extract_if(.., |column| kinds[*column] == kind)));
    let channels = if columns.channels.is_some() {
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
    ensure!(
        !channels.is_empty(),
        "no column of numbers is left to be a channel; write each sample on one line, as in 0.7,-0.11,1.2"
    );
    ensure!(
        channels.len() <= limits::CHANNELS
            || columns.axes.is_some()
            || columns.usual.row_values.is_some(),
        "a model takes up to {} channels, but there are {}; if each row is a window, give its channels with --axes",
        limits::CHANNELS,
        channels.len()
    );
    Ok(ColumnRoles {
        channels,
        label,
        group,
        time,
        indices,
        texts: [texts, empty.clone()].concat(),
        codes,
        empty: empty
            .into_iter()
            .filter(|_| columns.channels.is_none())
            .collect(),
        time_like: times
            .into_iter()
            .filter(|&column| kinds[column] != ColumnKind::TimeOfDay)
            .collect(),
    })
}

/// Whether the column `name`, which holds `kind`, holds times.
fn is_time(columns: &Columns, name: &str, kind: ColumnKind) -> bool {
    // A table may be sorted by a feature such as `rise_time`, so where the column could be a
    // channel it must rise evenly.
    let rises = kind.rises_evenly()
        || (kind == ColumnKind::Rising && columns.is_stream && columns.channels.is_some());
    kind == ColumnKind::TimeOfDay
        || (names::is_time(name) && kind != ColumnKind::Empty)
        || (rises && names::mentions_time(name))
}

/// The names that several columns have. Fails unless those are each channel's own times, or hold
/// no numbers and have no name.
fn repeated_names<'a>(header: &'a [String], kinds: &[ColumnKind]) -> Result<HashSet<&'a str>> {
    let mut seen = HashSet::new();
    let named =
        (header.iter().zip(kinds)).filter(|(name, kind)| !name.is_empty() || kind.is_measured());
    let names = named.map(|(name, _)| name.as_str());
    let repeated = Vec::from_iter(names.filter(|name| !seen.insert(*name)));
    match (repeated.iter()).find(|name| !names::is_time(name) && !names::mentions_time(name)) {
        Some(name) => bail!("two columns are named {name:?}; give each a name of its own"),
        None => Ok(HashSet::from_iter(repeated)),
    }
}

/// Whether two names are the same in any letter case. A space stands for a comma, which a list of
/// names in a flag cannot hold.
pub fn is_same_name(a: &str, b: &str) -> bool {
    let fold = |c: char| (if c == ',' { ' ' } else { c }).to_lowercase();
    a.chars().flat_map(fold).eq(b.chars().flat_map(fold))
}

/// Whether `header` has the column `name`, in any letter case.
pub fn has_column(header: &[String], name: &str) -> bool {
    find(header, name).is_some()
}

/// Finds the column `name`: an exact match, or else one in another letter case.
fn find(header: &[String], name: &str) -> Option<usize> {
    let exact = header.iter().position(|column| column == name);
    exact.or_else(|| header.iter().position(|c| is_same_name(c, name)))
}
