//! Says what was understood of the data, before any training.

use crate::data::{Dataset, Form, Grouped, Windowing};
use crate::ui::{Ui, count, list};
use std::collections::{BTreeSet, HashMap};

/// With fewer calibration inputs than this, a class has hardly a say in the limits.
const FEWEST_TO_CALIBRATE: usize = 10;
const MOST_CLASSES_SHOWN: usize = 40;

/// Its form, channels, rate and classes.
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

/// Every channel's name. Of a long run of names that differ only in their numbers, the ends.
fn channel_list(names: &[String]) -> String {
    let stem = |name: &String| name.replace(|c: char| c.is_ascii_digit(), "");
    let runs = names.chunk_by(|a, b| stem(a) == stem(b));
    let runs = runs.map(|run| match run {
        [first, _, _, .., last] => format!("{first:?} to {last:?}"),
        _ => list(run),
    });
    Vec::from_iter(runs).join(", ")
}

/// Each class's inputs and groups on both sides, and which classes are too rare.
pub fn sides(training: &Grouped, calibration: &Grouped, windowing: Windowing, ui: &Ui) {
    let noun = training.data.form.noun();
    let size = |inputs, groups| format!("{} in {}", count(inputs, noun), count(groups, "group"));
    let sides = [training, calibration];
    let [learning, limiting] =
        sides.map(|side| size(side.data.places(windowing).len(), side.count()));
    ui.say(format_args!(
        "Training on {learning}, calibrating on {limiting}"
    ));

    let (labels, tallies) = (
        training.data.labels(),
        sides.map(|side| tally(side, windowing)),
    );
    let width = labels
        .iter()
        .map(|label| format!("{label:?}").chars().count())
        .max()
        .unwrap_or(0);
    for label in labels.iter().take(MOST_CLASSES_SHOWN) {
        let [learning, limiting] = tallies.each_ref().map(|own| {
            own.get(label.as_str())
                .map_or("none".into(), |(inputs, groups)| {
                    size(*inputs, groups.len())
                })
        });
        ui.say(format_args!(
            "  {:width$}  {learning}, and {limiting}",
            format!("{label:?}")
        ));
    }
    let is_rare = |label: &&String| {
        tallies[1]
            .get(label.as_str())
            .is_some_and(|own| own.0 < FEWEST_TO_CALIBRATE)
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
