//! The flags of `train`.

use super::args::{self, ForceArgs, KernelChoice, LimitArgs, up_to};
use super::columns::{ColumnArgs, FormArgs};
use super::figures;
use crate::device::{Board, Budget};
use crate::fit::nn::{Backend, LayerSpec};
use crate::pipeline::folder::OutputFolder;
use crate::pipeline::train::{self, TrainingFiles};
use crate::pipeline::{Arch, FeatureSet, Settings, Trunk, normal};
use crate::support::ui::Ui;
use anyhow::Result;
use credal_nostd::measure::Pooling;
use credal_nostd::tooling::limits;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("budget").multiple(true))]
pub struct TrainArgs {
    /// A file or a folder of them: text logs, .xlsx, Edge Impulse JSON or CBOR, WAV, UEA .ts or pictures;
    /// or a .npy, .npz or IDX array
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
    #[command(flatten)]
    form: FormArgs,
    /// Samples from one window to the next [default: half a window, or less for events]
    #[arg(long, value_name = "N", value_parser = up_to(limits::HOP))]
    hop: Option<usize>,
    /// Decide from the mean of the last so many windows [default: 1, or 3 for events]
    #[arg(long, value_name = "N", value_parser = up_to(limits::SMOOTHING))]
    smooth: Option<usize>,
    /// The label of all that is no event. Every other class is then an event, reported once each time
    #[arg(long, value_name = "LABEL", conflicts_with_all = ["normal", "table", "size", "unseen_classes"])]
    background: Option<String>,
    /// What the members see [default: features for a signal, mlp for a table, cnn for images]
    #[arg(long)]
    arch: Option<Arch>,
    /// The features of --arch features [default: by the kind of signal, and a search]
    #[arg(long, value_name = "SET")]
    features: Option<FeatureSet>,
    /// Keep the usual window, features and augmentation, without trying others
    #[arg(long)]
    no_search: bool,
    /// Take all of DATA as normal running, and learn to flag what differs; it needs no labels
    #[arg(long, conflicts_with_all = [
        "target", "eu_loss", "au_loss", "arch", "layers", "hidden", "members", "epochs", "alpha", "size",
        "unseen_classes", "trunk",
    ])]
    normal: bool,
    /// Report how much of each class would be accepted if it were unseen, however long that takes
    /// [default: if it takes seconds]
    #[arg(long)]
    unseen_classes: bool,
    /// Frequency bands in each octave [default: 1, and up to 4 for long windows of few channels]
    #[arg(long, value_name = "N", value_parser = up_to(64))]
    bands_per_octave: Option<usize>,
    /// The layers of a cnn before its dense ones, such as conv:8:k5,max:k2,depthwise:k3:s2:p1,avg
    /// (k is the kernel's size, s its stride, p the padding) [default: by the input's size]
    #[arg(long, value_name = "LAYER", value_delimiter = ',')]
    layers: Option<Vec<LayerSpec>>,
    /// The widths of the dense hidden layers [default: 64,32 for mlp, 40 or 48 for images, else 24 to 32]
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = up_to(4096))]
    hidden: Option<Vec<usize>>,
    /// Networks in the ensemble; with --flash or --ram, the most
    #[arg(long, value_name = "M", default_value_t = Settings::default().members, value_parser = up_to(limits::MEMBERS))]
    members: usize,
    /// Whether the members are heads on one trunk [default: shared for images, and where --flash
    /// or --ram needs it]
    #[arg(long)]
    trunk: Option<Trunk>,
    /// The code for convolutions [default: fast, unless --flash or --ram needs small]
    #[arg(long)]
    kernels: Option<KernelChoice>,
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
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Likelihood {
    /// Their geometric mean
    #[default]
    PerSample,
    /// Their product, as in the paper; this usually keeps one member
    Product,
}

pub fn run(args: &TrainArgs, ui: &Ui) -> Result<()> {
    let settings = Settings {
        window: args.form.window,
        hop: args.hop,
        smooth: args.smooth,
        background: args.background.clone(),
        arch: args.arch,
        features: args.features,
        search: !args.no_search,
        normal: args.normal,
        unseen_classes: args.unseen_classes,
        bands_per_octave: args.bands_per_octave,
        layers: args.layers.clone(),
        hidden: args.hidden.clone(),
        members: args.members,
        trunk: args.trunk,
        kernels: args.kernels.map(Into::into),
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
    let out = OutputFolder::check(&args.out, args.replace.force)?;
    let files = TrainingFiles {
        data: args.data.clone(),
        test: args.test.clone(),
        test_labels: args.test_labels.clone(),
        columns: args.form.columns(&args.columns),
        layout: args.form.expected(),
    };
    if settings.normal {
        figures::print_normal(&normal::run(&files, &settings, &out, ui)?)?;
        out.announce(ui);
        return Ok(());
    }
    let report = train::run(&files, &settings, &out, ui)?;
    figures::print_trained(&report, &out, ui)
}
