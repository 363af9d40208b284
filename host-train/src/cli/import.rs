//! `import`.

use super::args::{ForceArgs, LimitArgs, up_to};
use super::columns::{ColumnArgs, positive};
use super::trained;
use crate::dataset::{Dataset, ExpectedForm, Form};
use crate::formats::{self, Columns, PresetSplit};
use crate::pipeline::{Import, Settings};
use crate::support::files;
use crate::support::ui::Ui;
use crate::tflite::Member;
use anyhow::{Context, Result, ensure};
use credal_nostd::tooling::limits;
use std::path::{Path, PathBuf};

/// An array of (inputs, height, width) that is square, or has more columns than this, holds grey images.
const MOST_SENSOR_CHANNELS: usize = 16;

#[derive(clap::Args)]
pub struct Args {
    /// Int8 TensorFlow Lite files, one for each member
    #[arg(value_name = "FILE.tflite", required = true, num_args = 1..=limits::MEMBERS)]
    files: Vec<PathBuf>,
    /// Labelled data that the members were not trained on, in any form that `train` reads
    #[arg(long, value_name = "DATA")]
    data: PathBuf,
    /// The folder for model.credal and the report
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The label of each of the members' outputs, in order [default: 0, 1, 2... if the data's
    /// labels are those, and otherwise its labels, sorted]
    #[arg(long, value_name = "LABEL", value_delimiter = ',')]
    classes: Option<Vec<String>>,
    /// The members take the data's values divided by this, such as 255 for pictures
    #[arg(long, value_name = "N", default_value_t = 1.0, value_parser = positive)]
    divide: f32,
    /// Samples from one window to the next [default: half a window]
    #[arg(long, value_name = "N", value_parser = up_to(limits::HOP))]
    hop: Option<usize>,
    /// The same seed and data give the same model file
    #[arg(long, default_value_t = Settings::default().seed)]
    seed: u64,
    #[command(flatten)]
    replace: ForceArgs,
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    columns: ColumnArgs,
}

pub fn run(args: &Args, ui: &Ui) -> Result<()> {
    trained::check_outputs(&args.out, args.replace.force)?;
    let import = Import {
        members: members(&args.files, ui)?,
        classes: args.classes.clone(),
        divisor: args.divide,
    };
    let settings = Settings {
        hop: args.hop,
        seed: args.seed,
        ..args.limits.settings()
    };
    let path = PresetSplit::detect(&args.data).map_or(args.data.clone(), |split| {
        let unseen = split.spare.unwrap_or(split.test);
        ui.say(format_args!(
            "Reading only {}, since the members may know the part for training",
            unseen.display()
        ));
        unseen
    });
    let data = load(&path, args.columns.columns(), &import.members[0].shape, ui)?;
    let trained = data
        .labelled(ui)
        .and_then(|data| import.run(&data, &settings, ui));
    let trained = trained.with_context(|| path.display().to_string())?;
    trained::deliver(&args.out, &trained, &settings, None, ui)
}

fn members(paths: &[PathBuf], ui: &Ui) -> Result<Vec<Member>> {
    let (mut members, mut contents) = (Vec::<Member>::new(), Vec::new());
    for path in paths {
        let (name, bytes) = (path.display(), files::read(path)?);
        let member = Member::read(&bytes).with_context(|| name.to_string())?;
        let size = |member: &Member| (member.shape.iter().product::<usize>(), member.classes);
        if let Some(first) = members.first() {
            ensure!(
                size(first) == size(&member),
                "{name} takes {:?} and has {} outputs, but {} takes {:?} and has {}; members need the \
                 same input and classes",
                member.shape,
                member.classes,
                paths[0].display(),
                first.shape,
                first.classes
            );
        }
        if let Some(index) = contents.iter().position(|other| *other == bytes) {
            ui.warn(format_args!(
                "{name} is the same network as {}, and adds nothing",
                paths[index].display()
            ));
        }
        members.push(member);
        contents.push(bytes);
    }
    if members.len() == 1 {
        ui.warn(
            "one member cannot disagree with itself, so its EU is always 0; the guard and the limit \
             on AU still work. Import several, trained from different seeds",
        );
    }
    Ok(members)
}

/// The data at `path`, as inputs of `shape` if it can be read so.
fn load(path: &Path, mut columns: Columns, shape: &[usize], ui: &Ui) -> Result<Dataset> {
    columns.needs_labels = true;
    let found = formats::load(path, &columns, ExpectedForm::Detect, &Ui::default())?;
    let is_row = found.channels.len() == shape.iter().product::<usize>();
    let layout = match (found.form, shape) {
        (Form::Images { .. }, &[height, width, ref channels @ ..]) if path.is_dir() => {
            let like = Dataset::of_items(found.form, channels.iter().product(), Vec::new());
            columns.channels = Some(like.channels);
            ExpectedForm::Images([height, width])
        }
        (Form::Windows(_), &[height, width, 1])
            if width > MOST_SENSOR_CHANNELS || width == height =>
        {
            ExpectedForm::Images([height, width])
        }
        (Form::Table, _) if is_row => ExpectedForm::Table,
        (Form::Table, _) => ExpectedForm::Stream(None),
        _ => ExpectedForm::Detect,
    };
    let mut data = formats::load(path, &columns, layout, ui)?;
    data.reading.single_samples = is_row && data.form == Form::Stream && data.rate.is_none();
    Ok(data)
}
