//! Settles the columns that no flag and no name explains, by what all the files hold in them.

use super::row_windows::FEWEST_VALUES;
use crate::dataset::composed;
use crate::formats::columns::names;
use crate::formats::log::{LogFile, in_long_runs};
use crate::formats::text::Numbers;
use crate::formats::{Columns, naming};
use crate::support::ui::{Ui, flag, list};
use anyhow::{Result, bail, ensure};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// A channel needs this many rows to show that it keeps pace with the clock.
const FEWEST_ROWS: usize = 30;
/// Two clocks keep pace within this share of their span.
const DRIFT: f64 = 0.02;

/// Returns what to read the `logs` below `root` with once more, if a column turns out to be their
/// label, a marker or a second clock. Fails if a column of text may be several things.
pub fn settle(
    root: &Path,
    logs: &[LogFile],
    columns: &Columns,
    ui: &Ui,
) -> Result<Option<Columns>> {
    let mut settled = columns.clone();
    settled.reading.ignore.extend(further_clocks(logs, ui));
    let by_names = (columns
        .needs_labels
        .then(|| naming::likely_labels(root, logs)))
    .flatten();
    if let Some(by_names) = &by_names {
        settled.reading.ignore.extend(marker(logs, by_names)?);
    }
    if let Some(name) = text_label(root, logs, columns, by_names.as_ref())? {
        ui.say(format_args!(
            "The labels are in {name:?}, the only column of text; --label says otherwise"
        ));
        settled.label = Some(name.clone());
    }
    Ok(
        ((&settled.label, &settled.reading) != (&columns.label, &columns.reading))
            .then_some(settled),
    )
}

/// The channels that keep pace with the clock in all `logs`, unless every channel does.
fn further_clocks(logs: &[LogFile], ui: &Ui) -> Vec<String> {
    let channels = &logs[0].channels;
    let clocks =
        (0..channels.len()).filter(|&channel| logs.iter().all(|log| keeps_pace(log, channel)));
    let clocks = Vec::from_iter(clocks.map(|channel| channels[channel].clone()));
    if clocks.is_empty() || clocks.len() == channels.len() {
        return Vec::new();
    }
    ui.say(format_args!(
        "Passing over {}, which keeps pace with the clock; --channels says otherwise",
        list(&clocks)
    ));
    clocks
}

/// The column that was guessed to be the label, if it holds just one word although the files' names
/// give the classes `by_names`. Fails if its words take turns, as sensors' names would.
fn marker(logs: &[LogFile], by_names: &BTreeSet<String>) -> Result<Option<String>> {
    let first = &logs[0];
    let Some(column) = &first.guessed_label else {
        return Ok(None);
    };
    let runs = logs.iter().flat_map(|log| &log.segments);
    let labels = BTreeSet::from_iter(runs.map(|run| &run.label));
    if labels.len() == 1 {
        return Ok(Some(column.clone()));
    }
    let words = Vec::from_iter(labels.iter().filter_map(|label| label.as_deref()));
    ensure!(
        words.iter().all(|word| by_names.contains(&composed(word)))
            || in_long_runs(first.segments.iter().map(|run| run.rows.len())),
        "{}: its rows take turns at {}, and the files' names give other classes. If those are sensors, \
         print each sample on one line; if they are the classes, pass {}",
        first.path.display(),
        list(words),
        flag("--label", [column])
    );
    Ok(None)
}

/// The column of text that holds the labels, if there is one. Fails if the text in a column varies,
/// and may be something else. `by_names` are the classes that the files' names give.
fn text_label<'a>(
    root: &Path,
    logs: &'a [LogFile],
    columns: &Columns,
    by_names: Option<&BTreeSet<String>>,
) -> Result<Option<&'a String>> {
    let mut texts = BTreeMap::<&String, BTreeSet<&String>>::new();
    for (name, cells) in logs.iter().flat_map(|log| &log.texts) {
        texts.entry(name).or_default().extend(cells);
    }
    texts.retain(|_, cells| cells.len() > 1);
    let Some((&name, cells)) = texts.first_key_value() else {
        return Ok(None);
    };
    let pattern = columns.reading.names.as_ref();
    let lacks_labels = columns.needs_labels
        && logs[0].label_column.is_none()
        && columns.label_source.is_none()
        && !pattern.is_some_and(|pattern| pattern.contains("{label}"));
    let is_label = lacks_labels
        && texts.len() == 1
        && !names::is_identifier(name)
        && cells.iter().all(|cell| Numbers::any(cell).is_none())
        && (names::is_label(name)
            || by_names
                .is_none_or(|labels| *labels == cells.iter().map(|cell| composed(cell)).collect()));
    if is_label {
        return Ok(Some(name));
    }
    let likeliest = (texts.keys().copied())
        .find(|name| names::is_label(name))
        .unwrap_or(name);
    let as_label = format!("{} if it holds the classes, ", flag("--label", [likeliest]));
    bail!(
        "{}: the column {likeliest:?} holds text, such as {}; pass {}{} if it says who or what was \
         recorded, or else {}",
        root.display(),
        list(texts[likeliest].iter().take(3)),
        if lacks_labels { &as_label } else { "" },
        flag("--group", [likeliest]),
        flag("--ignore", texts.keys())
    )
}

/// Fails if long rows without a header need labels, and seem to have them first, as in the UCR archive.
pub fn check_for_labels(logs: &[LogFile], columns: &Columns) -> Result<()> {
    let first = &logs[0];
    let width = first.channels.len();
    if !columns.needs_labels
        || first.label_column.is_some()
        || first.has_header
        || width < FEWEST_VALUES
    {
        return Ok(());
    }
    let is_whole = |channel: usize| {
        first.values[channel..]
            .iter()
            .step_by(width)
            .all(|value| value.fract() == 0.0)
    };
    ensure!(
        !is_whole(0) || is_whole(1),
        "{}: there are no labels, but each row starts with a whole number; pass --label 1 if that is its class, or else name a file of them with --labels",
        first.path.display()
    );
    Ok(())
}

/// Whether the `channel` of `log` is its time once more, in another decimal unit.
fn keeps_pace(log: &LogFile, channel: usize) -> bool {
    let values = || {
        (log.values.iter().skip(channel).step_by(log.channels.len())).map(|&value| f64::from(value))
    };
    let (Some(first), Some(last), true) = (
        values().next(),
        values().next_back(),
        log.times.len() >= FEWEST_ROWS,
    ) else {
        return false;
    };
    let (start, span) = (log.times[0], log.times[log.times.len() - 1] - log.times[0]);
    let unit = 1000_f64.powf(((last - first) / span).log(1000.0).round());
    let is_on_time =
        |(value, time): (f64, &f64)| ((value - first) / unit - (time - start)).abs() < DRIFT * span;
    unit.is_normal() && values().zip(&log.times).all(is_on_time)
}

/// Says which columns of the `first` log are no channels, although no flag says so. In a stream, one
/// of them is expected to hold the time.
pub fn tell(first: &LogFile, is_stream: bool, ui: &Ui) {
    if first.time_like.len() > usize::from(is_stream) && !first.do_clocks_rise {
        ui.warn(format_args!(
            "by name, {} hold times and are not channels; --channels or --ignore says otherwise",
            list(&first.time_like)
        ));
    }
    if !first.indices.is_empty() {
        ui.say(format_args!(
            "Passing over {}, which only counts the rows; --channels says otherwise",
            list(&first.indices)
        ));
    }
    let texts = first.texts.iter().map(|(name, _)| name);
    let unused = Vec::from_iter(
        first
            .codes
            .iter()
            .chain(texts)
            .filter(|name| !name.is_empty()),
    );
    if !unused.is_empty() {
        ui.say(format_args!(
            "Passing over the columns without decimal numbers: {}",
            list(unused)
        ));
    }
}
