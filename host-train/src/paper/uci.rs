//! Figure 2 of the supplement: accuracy-rejection curves of its measures on two-class tables.
//!
//! The supplement names no learner. Ours is a bagged ensemble of small MLPs, whose least and
//! greatest probability of the second class are the interval.

use super::figure::{Legend, Point, curve};
use super::two_class::{MEASURES, kind};
use super::{PaperFigure, Predictions, Runs};
use crate::dataset::{Dataset, ExpectedForm, Windowing};
use crate::evaluate::metrics::rejection_curve;
use crate::fit::nn::{self, Architecture, LayerSpec, Learner, Network, TensorShape};
use crate::fit::preprocess::FrontEnd;
use crate::fit::quant_params::QuantParams;
use crate::fit::train::{FeatureRows, RateCurve, Schedule, Trainer, TrainingSet};
use crate::formats::{self, Columns};
use crate::support::files::has_extension;
use crate::support::seed::{self, Purpose};
use crate::support::ui::Ui;
use anyhow::{Context, Result, ensure};
use candle_core::Device;
use credal_nostd::tooling::FeatureSpec;
use indicatif::ProgressBar;
use rand::seq::{IndexedRandom, SliceRandom};
use serde::Serialize;
use std::path::PathBuf;

const LEGEND: Legend = Legend {
    name: "uci",
    title: "Accuracy-rejection curves of the two-class measures",
    subject: "table",
    x: Some("rejected"),
    y: "accuracy",
    panel: |point| format!("{}, {}", point.subject, kind(&point.measure)),
};
const TEST_SHARE: f64 = 0.3;
const FEWEST_ROWS: usize = 10;
const HIDDEN_UNITS: usize = 16;
const BATCH: usize = 64;

/// The settings that decide the result on a table, besides the seed.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct UciStudy {
    /// The number of MLPs in the ensemble.
    pub members: usize,
    /// Each member trains for the fewest epochs that make this many steps.
    pub steps: usize,
}

impl UciStudy {
    /// The usual settings, or `quick` ones that only show that everything works.
    pub fn new(quick: bool) -> Self {
        let (members, steps) = if quick { (5, 100) } else { (10, 300) };
        Self { members, steps }
    }
}

struct TwoClassTable {
    name: String,
    data: Dataset,
    classes: Vec<usize>,
}

/// Measures the two-class tables among the CSV files at or below `paths`. Of a folder with a
/// subfolder `uci`, only that subfolder is read. `label` names the column of labels.
pub fn figure(
    study: UciStudy,
    paths: &[PathBuf],
    label: Option<&str>,
    runs: &Runs,
    ui: &Ui,
) -> Result<PaperFigure> {
    let narrowed = |path: &PathBuf| match path.join("uci") {
        subfolder if subfolder.is_dir() => subfolder,
        _ => path.clone(),
    };
    let columns = Columns {
        label: label.map(String::from),
        ..Columns::default()
    };
    let tables = read(&Vec::from_iter(paths.iter().map(narrowed)), &columns, ui)?;
    runs.claim(LEGEND.name, &study)?;
    let mut points = Vec::new();
    for table in &tables {
        // The checksum keeps the runs of a table that has changed, or of a namesake, apart.
        let rows = table.data.recordings.iter().zip(&table.classes);
        let sum = rows.fold(0, |sum, (row, &class)| {
            sum ^ table.data.fingerprint(row).rotate_left(class as u32)
        });
        let name = format!("{}-{:08x}", table.name, sum as u32);
        let bar = ui.bar(table.name.clone(), runs.count);
        points.extend(runs.points(LEGEND.name, &name, ui, |run| {
            bar.set_position(run.number as u64);
            table.curves(study, run.seed)
        })?);
    }
    Ok(PaperFigure::merged(LEGEND, points))
}

fn read(paths: &[PathBuf], columns: &Columns, ui: &Ui) -> Result<Vec<TwoClassTable>> {
    let mut tables = Vec::<TwoClassTable>::new();
    let files = paths
        .iter()
        .map(|path| formats::folder::files(path))
        .collect::<Result<Vec<_>>>()?
        .concat();
    for path in files
        .iter()
        .filter(|&file| has_extension(file, "csv") || paths.contains(file))
    {
        let data = formats::load(path, columns, ExpectedForm::Table, ui)?.labelled(ui);
        let data = data.with_context(|| path.display().to_string())?;
        let labels = data.labels();
        let rows = data.recordings.len();
        if labels.len() != 2 || rows < FEWEST_ROWS {
            ui.warn(format_args!(
                "passing over {}: it has {} classes and {rows} rows, and needs 2 and at least {FEWEST_ROWS}",
                path.display(),
                labels.len()
            ));
            continue;
        }
        let name = path
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        ensure!(
            tables.iter().all(|table| table.name != name),
            "two tables are called {name}; rename one"
        );
        let classes = (data.recordings.iter())
            .map(|row| usize::from(row.label.as_deref() == Some(&labels[1])));
        tables.push(TwoClassTable {
            name,
            classes: classes.collect(),
            data,
        });
    }
    ensure!(
        !tables.is_empty(),
        "--data-dir holds no CSV table of two classes"
    );
    Ok(tables)
}

impl TwoClassTable {
    /// The accuracy-rejection curve of each measure, for one random split.
    fn curves(&self, study: UciStudy, seed: u64) -> Result<Vec<Point>> {
        let mut rows = Vec::from_iter(0..self.classes.len());
        rows.shuffle(&mut seed::stream(seed, Purpose::Split, 0));
        let (test, training) = rows.split_at((TEST_SHARE * rows.len() as f64).round() as usize);
        let features = self.features(training);
        let inputs = FeatureRows(&features, QuantParams::STANDARDISED);

        let architecture = Architecture {
            input: TensorShape::flat(self.data.channels.len()),
            hidden: vec![LayerSpec::Dense(HIDDEN_UNITS)],
            classes: 2,
        };
        let epochs = study.steps.div_ceil(training.len().div_ceil(BATCH));
        let schedule = Schedule {
            learning_rate: 0.01,
            ..Schedule::plain(epochs, BATCH, RateCurve::WarmCosine(0.0))
        };
        let members = nn::each_member(study.members, &Device::Cpu, |index| {
            let seed = seed::derive(seed, Purpose::Member, index);
            let random = &mut seed::stream(seed, Purpose::Weights, 0);
            let training_set = TrainingSet {
                inputs: &inputs,
                classes: &self.classes,
                chosen: &Vec::from_iter(
                    training
                        .iter()
                        .filter_map(|_| training.choose(random).copied()),
                ),
            };
            let member = Network::random(&architecture, random, &Device::Cpu)?;
            Trainer::new(&member, schedule, seed, &Device::Cpu)?
                .finish(training_set, &ProgressBar::hidden())?;
            Ok(member)
        })?;

        let members = Vec::from_iter(members.iter().map(|member| member as &dyn Learner));
        let measured = Predictions::new(&members, &inputs, test, &Device::Cpu)?
            .map(|set| Ok((set.best_class()?, set.interval(1)?.measures())))?;
        let curves = MEASURES.into_iter().flat_map(|(name, measure)| {
            let cases = (measured.iter().zip(test))
                .map(|((guess, all), &row)| (measure(all), *guess != self.classes[row]));
            curve(&self.name, name, rejection_curve(cases.collect()))
        });
        Ok(curves.collect())
    }

    /// The features of every row, standardised by the statistics of the rows at `training`.
    fn features(&self, training: &[usize]) -> Vec<Vec<i8>> {
        let rows = &self.data.recordings;
        let training = self
            .data
            .with_recordings(training.iter().map(|&row| rows[row].clone()).collect());
        let preprocessor = FrontEnd::fit(
            &training,
            Windowing { window: 1, hop: 1 },
            &[FeatureSpec::samples()],
            &Ui::default(),
        );
        rows.iter()
            .map(|row| preprocessor.features(&row.values))
            .collect()
    }
}
