//! Says what was understood of the data, before any training.

use crate::dataset::{Dataset, Form, Grouped, Signal, Windowing};
use crate::support::ui::{Ui, count, list};
use std::collections::{BTreeSet, HashMap};

/// With fewer calibration inputs than this, a class has hardly a say in the limits.
const FEWEST_TO_CALIBRATE: usize = 10;
const MOST_CLASSES_SHOWN: usize = 40;

/// Prints the data's form, channels, rate and classes.
pub fn data(data: &Dataset, Windowing { window, hop }: Windowing, ui: &Ui) {
    let channels = format!(
        "{} ({})",
        count(data.channels.len(), "channel"),
        channel_list(&data.channels)
    );
    let classes = count(data.labels().len(), "class");
    if let Form::Images { height, width } = data.form {
        return ui.say(format_args!(
            "Images {height} high and {width} wide, of {channels} and {classes} ({})",
            list(data.labels())
        ));
    }
    if data.form == Form::Table {
        return ui.say(format_args!(
            "A table of {channels} and {classes}; if its rows are samples in time, pass --window"
        ));
    }
    if let Form::Windows(length) = data.form {
        return ui.say(format_args!(
            "Entries of {length} samples, of {channels} and {classes}; window {window}, hop {hop}"
        ));
    }
    let rate = data.rate.map_or(String::new(), |rate| {
        format!(
            " at {} Hz{}",
            rate.hertz,
            if rate.guessed {
                ", by a guess at the unit of time,"
            } else {
                ""
            }
        )
    });
    ui.say(format_args!(
        "A stream of {channels}{rate} and {classes}; window {window}, hop {hop}"
    ));
}

/// Says what kind of fast signal `data` was taken as, since that is a guess.
pub fn signal(data: &Dataset, window: usize, ui: &Ui) {
    match data.signal(Some(window)) {
        Signal::Motion => {}
        Signal::Vibration => ui.say(
            "Taking the signal as a steady vibration or noise; for words or other short sounds, \
             pass --features word",
        ),
        Signal::Sound => ui.say(
            "Taking the signal as words or other short sounds; for a steady one, pass --features \
             vibration",
        ),
    }
}

/// Says how many windows of `data` are silent, if any are.
pub fn silence(data: &Dataset, windowing: Windowing, ui: &Ui) {
    let silent = data.windows(windowing).len() - data.audible_windows(windowing).len();
    if silent > 0 {
        ui.say(format_args!(
            "Of the windows below, {silent} are silent, and count neither in training nor in the figures"
        ));
    }
}

/// Every channel's name. A long run of names that differ only in their numbers shows its ends.
fn channel_list(names: &[String]) -> String {
    let stem = |name: &String| name.replace(|c: char| c.is_ascii_digit(), "");
    let runs = names.chunk_by(|a, b| stem(a) == stem(b));
    let runs = runs.map(|run| match run {
        [first, _, _, .., last] => format!("{first:?} to {last:?}"),
        _ => list(run),
    });
    Vec::from_iter(runs).join(", ")
}

/// Prints each class's inputs and groups, which are all cross-validated in so many `folds`.
pub fn folds(all: &Grouped, folds: usize, windowing: Windowing, ui: &Ui) {
    ui.say(format_args!(
        "Training on {}, and calibrating on them in {}",
        size_of_side(all, windowing),
        count(folds, "fold")
    ));
    classes(&[all], windowing, ui);
}

/// Prints each class's inputs and groups on both sides of one split.
pub fn split(training: &Grouped, calibration: &Grouped, windowing: Windowing, ui: &Ui) {
    ui.say(format_args!(
        "Training on {}, calibrating on {}",
        size_of_side(training, windowing),
        size_of_side(calibration, windowing)
    ));
    classes(&[training, calibration], windowing, ui);
}

/// Prints a line for each class, and warns of those that are rare in the last side, which calibrates.
fn classes(sides: &[&Grouped], windowing: Windowing, ui: &Ui) {
    let labels = sides[0].data.labels();
    let noun = sides[0].data.form.noun();
    let tallies = Vec::from_iter(sides.iter().map(|side| tally(side, windowing)));
    let width = labels
        .iter()
        .map(|label| format!("{label:?}").chars().count())
        .max()
        .unwrap_or(0);
    for label in labels.iter().take(MOST_CLASSES_SHOWN) {
        let sizes = tallies.iter().map(|side| match side.get(label.as_str()) {
            Some((inputs, groups)) => size(*inputs, noun, groups.len()),
            None => "none".into(),
        });
        ui.say(format_args!(
            "  {:width$}  {}",
            format!("{label:?}"),
            Vec::from_iter(sizes).join(", and ")
        ));
    }
    let is_rare = |label: &&String| {
        let calibrating = tallies.last().and_then(|side| side.get(label.as_str()));
        calibrating.is_some_and(|&(inputs, _)| inputs < FEWEST_TO_CALIBRATE)
    };
    let rare = Vec::from_iter(labels.iter().filter(is_rare));
    if !rare.is_empty() {
        ui.warn(format_args!(
            "these classes are too rare to calibrate, with under {FEWEST_TO_CALIBRATE} {noun}s each for that: {}. \
             The limits and figures say little about them; record more",
            list(rare)
        ));
    }
}

fn size_of_side(side: &Grouped, windowing: Windowing) -> String {
    let inputs = side.data.windows(windowing).len();
    size(inputs, side.data.form.noun(), side.count())
}

fn size(inputs: usize, noun: &str, groups: usize) -> String {
    format!("{} in {}", count(inputs, noun), count(groups, "group"))
}

/// Each label's inputs, and its groups.
fn tally(side: &Grouped, windowing: Windowing) -> HashMap<&str, (usize, BTreeSet<usize>)> {
    let mut tallies = HashMap::<_, (usize, BTreeSet<_>)>::new();
    for (recording, &group) in side.data.recordings.iter().zip(&side.groups) {
        let (inputs, groups) = tallies
            .entry(recording.label.as_deref().unwrap_or_default())
            .or_default();
        *inputs += windowing.starts(side.data.length(recording)).len();
        groups.insert(group);
    }
    tallies
}
