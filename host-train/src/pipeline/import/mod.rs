//! `import`: a model of members that were trained and quantised elsewhere.

mod fitting;
mod heads;
mod matching;
mod read;
mod trial;
mod units;

pub use units::Units;

use super::folder::OutputFolder;
use super::steps::assemble::Assembly;
use super::steps::calibration;
use super::steps::ensemble::Ensemble;
use super::steps::plan::Plan;
use super::steps::split::{self, CERTIFYING_SHARE, Split};
use super::{Settings, Trained};
use crate::dataset::{Dataset, Form, Grouped, Windowing};
use crate::fit::guard::{self, input::WIDEST_FEATURES};
use crate::fit::preprocess::FrontEnd;
use crate::formats::Columns;
use crate::report::TrainingReport;
use crate::support::ui::{Ui, count};
use crate::tflite::ImportedNetwork;
use anyhow::{Context, Result, ensure};
use credal_nostd::tooling::{GuardInput, OwnedGraph, TensorId};
use std::path::{Path, PathBuf};
use trial::Sample;
use units::Scaler;

/// Heads read the logits in place of a last hidden layer that is wider than this, unless the guard reads it too.
const WIDEST_TRUNK: usize = 128;

/// Members that take inputs of one size and have the same classes.
pub struct Import {
    /// The networks, of which there is at least one.
    members: Vec<ImportedNetwork>,
    /// The label of each output; by default the data's labels.
    classes: Option<Vec<String>>,
    units: Units,
}

impl Import {
    /// Reads a member from each of the `.tflite` files at `paths`.
    pub fn read(
        paths: &[PathBuf],
        classes: Option<Vec<String>>,
        units: Units,
        ui: &Ui,
    ) -> Result<Self> {
        let members = read::members(paths, ui)?;
        Ok(Self {
            members,
            classes,
            units,
        })
    }

    /// Reads `data`, makes a model of the members, and writes it with its report into `out`.
    pub fn run(
        mut self,
        data: &Path,
        columns: Columns,
        settings: &Settings,
        out: &OutputFolder<'_>,
        ui: &Ui,
    ) -> Result<TrainingReport> {
        let path = read::unseen_part(data, ui);
        let mut data = read::data(&path, columns, &self.members[0], ui)?;
        let width = data.channels.len();
        self.units.check(width)?;
        self.take_normalisation(width, ui);
        if data.form == Form::Table && width > WIDEST_FEATURES && !self.units.differ() {
            ui.say(format_args!(
                "Taking each row as a window of {width} samples of one channel"
            ));
            data = data.with_rows_as_windows();
        }
        let trained = data
            .labelled(ui)
            .and_then(|data| self.fit(data, settings, ui));
        let trained = trained.with_context(|| path.display().to_string())?;
        out.deliver(&trained, settings, None, ui)
    }

    /// Fits the front end, any heads and the guard to `data`, which is all labelled, and calibrates on it.
    fn fit(&mut self, data: Dataset, settings: &Settings, ui: &Ui) -> Result<Trained> {
        let data = data.with_labels_spelt_like(self.classes.as_deref().unwrap_or_default());
        let plan = &Plan::of_samples(self.labels(&data, ui)?, self.windowing(&data, settings)?);
        let data = data.with_classes_named(&plan.labels, ui);
        data.check_lengths(plan.windowing.window, ui)?;
        data.check_labels(&plan.labels, ui);

        let (split, has_heads) = self.split(data, plan, settings, ui)?;
        let fitting = match settings.target.certifies() || has_heads {
            true => &split.training,
            false => &split.calibration,
        };
        ensure!(
            fitting.count() > 0 && split.calibration.count() > 0,
            "too few recordings hold a window; record more"
        );
        split.calibration.data.check_covers(&plan.labels, ui);

        let samples = &[0, 1].map(|index| Sample::of(&fitting.data, plan, settings.seed, index));
        let scaler = &self.scaler(&fitting.data, &samples[0], ui)?;
        self.quantise(samples, scaler, ui)?;
        scaler.check(&fitting.data, self.members[0].input, ui);
        self.check_order(&samples[0], scaler, plan, settings, ui)?;
        let (front, mut ensemble) =
            self.behind_front_end(&fitting.data, plan.windowing, scaler, has_heads)?;
        let front = &front;
        if has_heads {
            let source = plan.source(front, settings.seed);
            heads::add(
                &mut ensemble,
                self.members[0].weight_bytes,
                &source,
                fitting,
                settings,
            )?;
        }
        let assembly = Assembly {
            plan,
            front,
            kernels: settings.kernels.unwrap_or_default(),
            settings,
        };
        let (model, scoring) = assembly.with_guard_and_scores(&ensemble, &split)?;
        calibration::calibrate(model, ensemble, scoring, settings, ui)
    }

    /// Splits `data`, and tells whether a single network gets heads, which learn from the training groups.
    ///
    /// The members have learnt from none of the data, so without heads all of it can calibrate. Only a
    /// certificate needs groups that have no say in the front end and the guard either.
    fn split(
        &self,
        data: Dataset,
        plan: &Plan,
        settings: &Settings,
        ui: &Ui,
    ) -> Result<(Split, bool)> {
        let windowing = plan.windowing;
        let usable = |groups: &Grouped| {
            groups.filter(|recording, _| groups.data.length(recording) >= windowing.window)
        };
        let suffice = |groups: &Grouped| heads::suffice(groups, &plan.labels, windowing);
        let wants_heads = self.members.len() == 1 && settings.members > 1;
        let all = Grouped::new(data);
        let (split, has_heads) = if settings.target.certifies() {
            let (training, calibration) = all
                .with_copies_joined(ui)
                .split_blind(CERTIFYING_SHARE, settings.seed)?;
            let has_heads = wants_heads && suffice(&training);
            (
                Split::new(usable(&training), usable(&calibration)),
                has_heads,
            )
        } else {
            let all = split::grouped(usable(&all).data, windowing, settings.target, ui);
            match wants_heads.then(|| all.split_by_class(0.5, settings.seed)) {
                Some(Ok((training, calibration)))
                    if suffice(&training) && suffice(&calibration) =>
                {
                    (Split::new(training, calibration), true)
                }
                _ => (Split::new(all.filter(|_, _| false), all), false),
            }
        };
        if has_heads {
            ui.say(format_args!(
                "Fitting {} beside the network, from {}; the other {} calibrate",
                count(settings.members - 1, "head"),
                count(split.training.count(), "group"),
                split.calibration.count()
            ));
        } else if wants_heads {
            ui.warn(format_args!(
                "this is too little data to fit further heads, which takes {} inputs of each class in each of \
                 two sets of groups. One member cannot disagree with itself, so its EU is always 0; the guard \
                 and the limit on AU still work",
                heads::FEWEST_PER_CLASS
            ));
        }
        Ok((split, has_heads))
    }

    /// Fits a front end to `data`, and gives each member a lookup from its samples to that member's
    /// int8 input.
    fn behind_front_end(
        &self,
        data: &Dataset,
        windowing: Windowing,
        scaler: &Scaler,
        has_heads: bool,
    ) -> Result<(FrontEnd, Ensemble)> {
        let scalings = Vec::from_iter(
            self.members
                .iter()
                .map(|member| scaler.scalings(member.input)),
        );
        let mut all = scalings.iter().flatten();
        ensure!(
            all.all(|scaling| scaling.step().is_normal() && scaling.offset().is_finite()),
            "--divide, --mean or --std is out of range"
        );
        let mut front = FrontEnd::of_members(data, windowing, &scalings);
        ensure!(
            front.steps.is_empty()
                || scalings[0]
                    .iter()
                    .all(|scaling| scaling.step() == scalings[0][0].step()),
            "a --std for each channel needs members whose inputs have one scale; convert them all with the \
             same representative_dataset, or import them as float32"
        );

        let first = &self.members[0];
        let whole = &first.to_member(false);
        let guard_input = guard::input::of_imported(
            whole,
            first.weight_bytes,
            front.width(),
            first.is_convolutional(),
            data.form,
        );
        let width = (whole.nodes.last())
            .and_then(|last| last.layer.sizes())
            .map_or(0, |sizes| sizes.inputs);
        let logits_as_hidden = match guard_input {
            Some(GuardInput::Features) => has_heads && width > WIDEST_TRUNK,
            other => other.is_none(),
        };
        let mut graph = OwnedGraph::default();
        let mut lookups = Vec::new();
        for (index, (member, scalings)) in self.members.iter().zip(&scalings).enumerate() {
            let lookup = front.lookup(scalings[0].step(), member.input.zero_point)?;
            let input = graph.push(lookup.clone(), &[TensorId::FEATURES]);
            graph.append(member.to_member(index == 0 && logits_as_hidden), input);
            lookups.push(lookup);
        }
        let guard_input = guard_input.unwrap_or(GuardInput::Hidden);
        match guard_input {
            GuardInput::Features => front.cover(&lookups, data),
            _ => front.keep_only_levels(data, windowing),
        }
        Ok((front, Ensemble::imported(graph, guard_input)))
    }
}
