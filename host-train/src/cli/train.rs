//! `train`.

use super::args::{self, ForceArgs, LimitArgs, up_to};
use super::columns::ColumnArgs;
use super::trained;
use crate::dataset::{Dataset, Form, Grouped, Layout};
use crate::device::Board;
use crate::fit::nn::{Backend, LayerSpec};
use crate::formats::{self, Columns, OwnSplit};
use crate::pipeline::{self, Arch, Budget, Settings};
use crate::support::ui::{Ui, list};
use anyhow::{Context, Result};
use credal_nostd::measure::Pooling;
use credal_nostd::tooling::limits;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("budget").multiple(true))]
pub struct Args {
    /// A file or a folder of them: CSV or TSV, Edge Impulse JSON, WAV, UEA .ts or pictures; or a .npy
    /// or IDX array
    data: PathBuf,
    /// The folder for model.credal, members.safetensors, report.html and report.json
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Data to measure the finished model on [default: DATA's own test split, if it has one]
    #[arg(long, value_name = "DATA")]
    test: Option<PathBuf>,
    /// The labels of --test, if that is an array
    #[arg(long, value_name = "FILE", requires = "test")]
    test_labels: Option<PathBuf>,
    /// Scale pictures to this side, or to HEIGHTxWIDTH [default: their own if small, otherwise 32]
    #[arg(long, value_name = "PIXELS", value_parser = args::size, conflicts_with = "window")]
    size: Option<[usize; 2]>,
    /// Samples in a window; says that rows are a stream [default: about 2.5 s, if time shows one; 1 s of WAV]
    #[arg(long, value_name = "N", value_parser = up_to(limits::WINDOW))]
    window: Option<usize>,
    /// Each row is an independent input, even if the rows look like samples in time
    #[arg(long, conflicts_with_all = ["window", "size", "rate"])]
    table: bool,
    /// Samples from one window to the next [default: half a window]
    #[arg(long, value_name = "N", value_parser = up_to(limits::HOP))]
    hop: Option<usize>,
    /// What the members see [default: features for a stream, mel for WAV, mlp for a table, cnn for images]
    #[arg(long)]
    arch: Option<Arch>,
    /// Frequency bands in each octave [default: 1, and up to 4 for long windows of few channels]
    #[arg(long, value_name = "N", value_parser = up_to(64))]
    bands_per_octave: Option<usize>,
    /// The layers of a cnn before its dense ones, such as conv:8:k5,max:k2,depthwise:k3:s2:p1,avg
    /// (k is the kernel's size, s its stride, p the padding) [default: by the input's size]
    #[arg(long, value_name = "LAYER", value_delimiter = ',')]
    layers: Option<Vec<LayerSpec>>,
    /// The widths of the dense hidden layers [default: 64,32 for mlp, 48 for images, else 32]
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = up_to(4096))]
    hidden: Option<Vec<usize>>,
    /// Networks in the ensemble; with --flash or --ram, the most
    #[arg(long, value_name = "M", default_value_t = Settings::default().members, value_parser = up_to(limits::MEMBERS))]
    members: usize,
    /// The flash for the library's code and the model, such as 40K; the ensemble shrinks to fit
    #[arg(long, value_name = "BYTES", value_parser = args::bytes, group = "budget")]
    flash: Option<usize>,
    /// The RAM for the scratch memory and the stack, likewise
    #[arg(long, value_name = "BYTES", value_parser = args::bytes, group = "budget")]
    ram: Option<usize>,
    /// The QEMU machine whose core's code and stack count towards --flash and --ram
    #[arg(
        long,
        value_name = "NAME",
        value_enum,
        default_value_t,
        requires = "budget"
    )]
    board: Board,
    /// Passes over the data [default: 12, and more for small sets]
    #[arg(long, value_name = "N", value_parser = up_to(1_000_000))]
    epochs: Option<usize>,
    /// Train without turned, scaled and stretched copies of the windows
    #[arg(long)]
    no_augment: bool,
    /// The same seed and data give the same model file
    #[arg(long, default_value_t = Settings::default().seed)]
    seed: u64,
    /// Where the members train
    #[arg(long, value_enum, default_value_t)]
    device: Backend,
    /// Drop members whose likelihood on the training data is below this share of the best one's
    #[arg(long, value_name = "A", default_value_t = 0.0, value_parser = args::alpha)]
    alpha: f64,
    /// How --alpha combines the samples' likelihoods
    #[arg(long, value_enum, default_value_t, requires = "alpha")]
    likelihood: Likelihood,
    #[command(flatten)]
    replace: ForceArgs,
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    columns: ColumnArgs,
    /// The columns that are channels, separated by commas [default: all that are nothing else]
    #[arg(long, value_name = "COL", value_delimiter = ',')]
    channels: Option<Vec<String>>,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Likelihood {
    /// Their geometric mean
    #[default]
    PerSample,
    /// Their product, as in the paper; this usually keeps one member
    Product,
}

pub fn run(args: &Args, ui: &Ui) -> Result<()> {
    let settings = Settings {
        window: args.window,
        hop: args.hop,
        arch: args.arch,
        bands_per_octave: args.bands_per_octave,
        layers: args.layers.clone(),
        hidden: args.hidden.clone(),
        members: args.members,
        budget: Budget {
            flash: args.flash,
            ram: args.ram,
            board: args.board,
        },
        epochs: args.epochs,
        augment: !args.no_augment,
        seed: args.seed,
        device: args.device.open()?,
        alpha: args.alpha as f32,
        pooling: match args.likelihood {
            Likelihood::PerSample => Pooling::PerSample,
            Likelihood::Product => Pooling::Product,
        },
        ..args.limits.settings()
    };
    // All that can be refused is, before the training starts.
    trained::check_outputs(&args.out, args.replace.force)?;
    let columns = Columns {
        needs_labels: true,
        for_training: true,
        for_bound: settings.target.is_bound(),
        channels: args.channels.clone(),
        ..args.columns.columns()
    };
    let layout = match (args.size, args.window) {
        (Some(size), _) => Layout::Images(size),
        (_, Some(_)) => Layout::Stream(None),
        _ if args.table => Layout::Table,
        _ => Layout::Detect,
    };
    let (path, test) = match OwnSplit::of(&args.data) {
        Some(OwnSplit {
            training,
            test,
            spare,
        }) => {
            let test = args.test.clone().unwrap_or(test);
            ui.say(format_args!(
                "Learning from {}, and testing on {}",
                training.display(),
                test.display()
            ));
            if let Some(spare) = spare {
                ui.say(format_args!(
                    "{} is not read; `calibrate` can set new limits on it",
                    spare.display()
                ));
            }
            (training, Some(test))
        }
        None => (args.data.clone(), args.test.clone()),
    };
    let mut data = formats::load(&path, &columns, layout, ui)?;
    data.reading.single_samples = args.window == Some(1) && data.rate.is_none();
    let data = data
        .labelled(ui)
        .with_context(|| path.display().to_string())?;
    let test = test.map(|path| load_test(&path, &data, &settings, args, ui));
    let test = test.transpose()?;

    let trained =
        pipeline::run(&data, &settings, ui).with_context(|| args.data.display().to_string())?;
    trained::deliver(&args.out, &trained, &settings, test.as_ref(), ui)
}

/// The labelled data at `path`, read as `training` was.
fn load_test(
    path: &Path,
    training: &Dataset,
    settings: &Settings,
    args: &Args,
    ui: &Ui,
) -> Result<Grouped> {
    let columns = Columns {
        usual_label: training.label_column.clone(),
        usual_group: training.group_column.clone(),
        channels: Some(training.channels.clone()),
        usual: training.reading.clone(),
        label_file: args.test_labels.clone(),
        label: None,
        group: None,
        group_file: None,
        needs_labels: true,
        ..args.columns.columns()
    };
    let layout = match training.form {
        Form::Table => Layout::Table,
        Form::Images { height, width } => Layout::Images([height, width]),
        Form::Stream | Form::Windows(_) => Layout::Stream(training.likely_rate()),
    };
    let test = formats::load(path, &columns, layout, ui)?
        .labelled(ui)
        .and_then(|test| {
            let test = if args.test.is_none() {
                known_only(&test, training, ui)
            } else {
                test
            };
            test.check_lengths(settings.window_for(training), ui)?;
            test.check_labels(&training.labels(), ui);
            test.check_apart_from(training, settings.window_for(training), "test", ui);
            Ok(Grouped::new(test))
        });
    test.with_context(|| format!("the test data {}", path.display()))
}

/// Edge Impulse's test splits keep mixed recordings under labels of their own.
fn known_only(test: &Dataset, training: &Dataset, ui: &Ui) -> Dataset {
    let classes = training.labels();
    let (known, others): (Vec<_>, Vec<_>) = test
        .labels()
        .into_iter()
        .partition(|own| classes.contains(own));
    if known.is_empty() || others.is_empty() {
        return test.clone();
    }
    ui.warn(format_args!(
        "leaving {} out of the test, since training has no such class; `evaluate --unfamiliar` takes a folder of such files",
        list(&others)
    ));
    test.filter(|recording| {
        !others
            .iter()
            .any(|other| recording.label.as_deref() == Some(other))
    })
}
