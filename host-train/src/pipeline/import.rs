//! A model of members that were trained and quantised elsewhere.

use super::limits::FloatMembers;
use super::plan::Plan;
use super::sides::Sides;
use super::split::{self, CERTIFYING_SHARE};
use super::{Settings, Trained, assemble};
use crate::dataset::{Dataset, Form, Grouped, Windowing};
use crate::fit::guard;
use crate::fit::preprocess::FrontEnd;
use crate::support::ui::{Ui, count, list, percent};
use crate::tflite::Member;
use anyhow::{Result, bail, ensure};
use credal_nostd::tooling::{GuardInput, MemberPart, limits};

/// The guard's size is the square of what it looks at. Past this, it looks at the logits.
const WIDEST_HIDDEN: usize = 256;
/// Data in the members' units seldom lies outside their input's range, or in so few of its steps.
const MOST_CLIPPED: f64 = 0.05;
const FEWEST_STEPS: f32 = 8.0;

/// Members that take inputs of one size and have the same classes.
pub struct Import {
    /// At least one.
    pub members: Vec<Member>,
    /// Their outputs' labels; by default the data's.
    pub classes: Option<Vec<String>>,
    /// They take the data's values divided by this.
    pub divisor: f32,
}

impl Import {
    /// Fits the front end and the guard to `data`, which is all labelled, and calibrates on it.
    pub fn run(&self, data: &Dataset, settings: &Settings, ui: &Ui) -> Result<Trained> {
        let (labels, windowing) = (self.labels(data, ui)?, self.windowing(data, settings)?);
        let data = &data.clone().with_classes_named(&labels, ui);
        data.check_lengths(windowing.window, ui)?;
        data.check_labels(&labels, ui);
        self.check_units(data, ui);
        let usable =
            |side: &Grouped| side.filter(|recording, _| data.length(recording) >= windowing.window);
        let all = Grouped::new(data.clone());
        let (training, calibration) = match settings.target.certifies() {
            true => all
                .with_copies_joined(ui)
                .split_blind(CERTIFYING_SHARE, settings.seed)?,
            false => (
                all.filter(|_, _| false),
                split::grouped(usable(&all).data, windowing, settings.target, ui),
            ),
        };
        let (training, calibration) = (usable(&training), usable(&calibration));
        let fitting = if settings.target.certifies() {
            &training
        } else {
            &calibration
        };
        ensure!(
            fitting.count() > 0 && calibration.count() > 0,
            "too few recordings hold a window; record more"
        );
        calibration.data.check_covers(&labels, ui);

        let steps = Vec::from_iter(
            self.members
                .iter()
                .map(|own| own.input.scale * self.divisor),
        );
        ensure!(
            steps.iter().all(|step| step.is_normal()),
            "--divide is out of range"
        );
        let mut front = FrontEnd::of_steps(&fitting.data, windowing, steps.clone());
        let (input, first) = self.guarded(front.width(), data.form);
        let mut parts = vec![first];
        parts.extend(self.members[1..].iter().map(|member| member.part(false)));
        for ((part, member), step) in parts.iter_mut().zip(&self.members).zip(steps) {
            part.lookup = Some(front.lookup(step, member.input.zero_point)?);
        }
        let lookups = Vec::from_iter(parts.iter().filter_map(|part| part.lookup.clone()));
        front.cover(
            &lookups,
            (input == GuardInput::Features).then_some(&fitting.data),
        );
        let sides = Sides {
            plan: Plan::of_samples(windowing),
            labels,
            training,
            calibration,
        };
        assemble::of_split(parts, input, front, sides, settings)?.calibrate(
            FloatMembers::NONE,
            settings,
            ui,
        )
    }

    /// What the guard looks at, and the first member as it must be for that.
    fn guarded(&self, inputs: usize, form: Form) -> (GuardInput, MemberPart) {
        let (first, part) = (&self.members[0], self.members[0].part(false));
        if inputs <= guard::MAX_WIDTH && !first.is_convolutional() {
            return (GuardInput::Features, part);
        }
        match (part.last.rows()[0].len(), part.hidden_zero_point()) {
            (..=WIDEST_HIDDEN, Some(zero_point)) if form.is_image() => {
                (GuardInput::Direction(zero_point), part)
            }
            (..=WIDEST_HIDDEN, _) => (GuardInput::Hidden, part),
            _ => (GuardInput::Hidden, first.part(true)),
        }
    }

    /// Numbers stand for themselves. Names are in sorted order, as Keras takes folders.
    fn labels(&self, data: &Dataset, ui: &Ui) -> Result<Vec<String>> {
        let (classes, own) = (self.members[0].classes, data.labels());
        let numbers = Vec::from_iter((0..classes).map(|class| class.to_string()));
        Ok(match &self.classes {
            Some(named) => {
                let is_new = |(index, name): (usize, &String)| !named[..index].contains(name);
                ensure!(
                    named.len() == classes && named.iter().enumerate().all(is_new),
                    "--classes must name each of the members' {classes} outputs once, in order"
                );
                ensure!(
                    own.iter()
                        .any(|label| named.contains(label) || numbers.contains(label)),
                    "--classes names none of the data's labels, which are {}",
                    list(&own)
                );
                named.clone()
            }
            None if own.iter().all(|label| numbers.contains(label)) => numbers,
            None if own.len() == classes => {
                ui.say(format_args!(
                    "Taking the members' outputs as {}; --classes gives another order",
                    list(&own)
                ));
                own
            }
            None => bail!(
                "the members have {classes} outputs, but the data has {} ({}); name the outputs \
                 in order with --classes",
                count(own.len(), "label"),
                list(&own)
            ),
        })
    }

    fn windowing(&self, data: &Dataset, settings: &Settings) -> Result<Windowing> {
        let (values, channels) = (
            self.members[0].shape.iter().product::<usize>(),
            data.channels.len(),
        );
        let window = data.form.item_length().unwrap_or(values / channels);
        let own = match data.form {
            Form::Images { height, width } => vec![height, width, channels],
            _ => vec![window, channels],
        };
        // A flat input takes any shape of its size, and the other way about.
        let long = |sides: &[usize]| Vec::from_iter(sides.iter().copied().filter(|&side| side > 1));
        let ours = long(&own);
        for (index, Member { shape, .. }) in self.members.iter().enumerate() {
            let theirs = long(shape);
            ensure!(
                window * channels == values
                    && (theirs == ours || theirs.len() <= 1 || ours.len() <= 1),
                "member {index} takes inputs of the shape {shape:?}, but the data gives {own:?}; put the \
                 channels last, and --ignore any columns that the members do not take"
            );
        }
        ensure!(
            window <= limits::WINDOW && channels <= limits::CHANNELS,
            "a model takes up to {} samples or pixels of up to {} channels, not {own:?}",
            limits::WINDOW,
            limits::CHANNELS
        );
        let hop = match data.form {
            Form::Stream | Form::Windows(_) => settings.hop.unwrap_or(window.div_ceil(2)),
            _ if settings.hop.is_some() => bail!("--hop needs a stream"),
            _ => window,
        };
        Ok(Windowing { window, hop })
    }

    fn check_units(&self, data: &Dataset, ui: &Ui) {
        let input = self.members[0].input;
        let step = input.scale * self.divisor;
        let [low, high] = [-128.5, 127.5].map(|end| (end - f32::from(input.zero_point)) * step);
        let values = || {
            data.recordings
                .iter()
                .flat_map(|recording| recording.values.iter().copied())
        };
        let clipped = values()
            .filter(|value| !(low..=high).contains(value))
            .count() as f64
            / values().count() as f64;
        let [least, most] = [f32::min, f32::max].map(|pick| values().reduce(pick).unwrap_or(0.0));
        if clipped > MOST_CLIPPED || most - least < FEWEST_STEPS * step {
            ui.warn(format_args!(
                "with --divide {}, the members take values from {low:.4} to {high:.4}, but the data's run \
                 from {least} to {most}, and {} are clipped; --divide must give the units that \
                 they were trained on, such as pixels / 255",
                self.divisor,
                percent(clipped)
            ));
        }
    }
}
