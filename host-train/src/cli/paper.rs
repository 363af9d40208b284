//! The `paper` command.

use super::args::{ForceArgs, up_to};
use super::output;
use crate::fit::nn::Backend;
use crate::paper::datasets::{ImageSet, Sources};
use crate::paper::{
    EnsembleStudy, Ensembles, Experiment, PaperNetwork, Runs, Selection, active, uci,
};
use crate::support::ui::Ui;
use anyhow::{Result, ensure};
use credal_nostd::tooling::limits;
use std::path::PathBuf;

const MOST_RUNS: usize = 10_000;

#[derive(clap::Subcommand)]
pub enum PaperCommand {
    /// Accuracy-rejection curves (2024, Figure 2); also saves the members and a model
    Arc(EnsembleArgs),
    /// Out-of-distribution detection (2024, Table 2); shares its members with `arc`
    Ood {
        /// The other data sets [default: mnist,kmnist, or svhn,cifar-100 for food-101]
        #[arg(long, value_name = "SET", value_delimiter = ',')]
        unfamiliar: Vec<ImageSet>,
        #[command(flatten)]
        ensemble: EnsembleArgs,
    },
    /// Active learning (2024, Figure 3), beside a random choice
    Active(ActiveArgs),
    /// The uncertainty about a coin (the 2022 supplement's Figure 1)
    Coin {
        /// The folder for the CSV and the SVG file
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
        #[command(flatten)]
        replace: ForceArgs,
        /// Stop after 20 tosses
        #[arg(long, conflicts_with = "tosses")]
        quick: bool,
        /// The most tosses
        #[arg(long, value_name = "N", default_value_t = 100, value_parser = up_to(1000))]
        tosses: usize,
    },
    /// Accuracy-rejection curves on two-class tables (the 2022 supplement's Figure 2)
    Uci {
        /// A CSV table or a folder of them, or a folder with a subfolder `uci`; may be repeated
        #[arg(long, value_name = "PATH", required = true)]
        data_dir: Vec<PathBuf>,
        /// The column of labels [default: one named label or class]
        #[arg(long, value_name = "COL")]
        label: Option<String>,
        #[command(flatten)]
        runs: RunArgs,
    },
}

#[derive(clap::Args)]
pub struct RunArgs {
    /// The folder for the CSV and the SVG file, the checkpoints and each run's results
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    replace: ForceArgs,
    /// Small settings that only show that everything works
    #[arg(long)]
    quick: bool,
    /// How often the experiment is repeated [default: 5, for uci 100; with --quick 2]
    #[arg(long, value_name = "N", value_parser = up_to(MOST_RUNS))]
    runs: Option<usize>,
    /// Do only this run, counted from 0
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(..MOST_RUNS as i64))]
    run: Option<u16>,
    /// Do no run, and only merge those that are done
    #[arg(long, conflicts_with = "run")]
    merge: bool,
    /// The source of every run's randomness
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

#[derive(clap::Args)]
pub struct EnsembleArgs {
    #[command(flatten)]
    runs: RunArgs,
    /// What the members learn from
    #[arg(long, value_name = "SET", default_value_t = ImageSet::FashionMnist)]
    data: ImageSet,
    /// Each member [default: resnet18 for food-101, otherwise cnn]
    #[arg(long)]
    network: Option<PaperNetwork>,
    /// Networks in the ensemble [default: 5]
    #[arg(long, value_name = "M", value_parser = up_to(limits::MEMBERS))]
    members: Option<usize>,
    /// Passes over the data [default: 20, for resnet18 5]
    #[arg(long, value_name = "N", value_parser = up_to(100_000))]
    epochs: Option<usize>,
    /// Images in a step [default: 64, for resnet18 256]
    #[arg(long, value_name = "N", value_parser = up_to(4096))]
    batch: Option<usize>,
    /// Scale the images to this side [default: 224 for resnet18]
    #[arg(long, value_name = "PIXELS", value_parser = up_to(512))]
    size: Option<usize>,
    /// ResNet-18's pretrained weights, as safetensors with torchvision's names [default: timm's]
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,
    /// Where the members train
    #[arg(long, value_enum, default_value_t)]
    device: Backend,
    #[command(flatten)]
    sources: SourceArgs,
}

#[derive(clap::Args)]
pub struct ActiveArgs {
    #[command(flatten)]
    runs: RunArgs,
    /// The pool and the test images
    #[arg(long, value_name = "SET", default_value_t = ImageSet::Mnist)]
    data: ImageSet,
    /// Networks in the ensemble [default: 10]
    #[arg(long, value_name = "M", value_parser = up_to(limits::MEMBERS))]
    members: Option<usize>,
    /// Passes over the labelled images in each round [default: 5]
    #[arg(long, value_name = "N", value_parser = up_to(100_000))]
    epochs: Option<usize>,
    /// How often labels are asked for [default: 20]
    #[arg(long, value_name = "N", value_parser = up_to(10_000))]
    rounds: Option<usize>,
    /// The labels at the start, and added in each round [default: 50]
    #[arg(long, value_name = "N", value_parser = up_to(100_000))]
    step: Option<usize>,
    /// Where the members train
    #[arg(long, value_enum, default_value_t)]
    device: Backend,
    #[command(flatten)]
    sources: SourceArgs,
}

/// The flags that say where data sets come from. The benchmarks take them too.
#[derive(clap::Args)]
#[command(next_help_heading = "Data sets")]
pub struct SourceArgs {
    /// A folder with a subfolder named for each data set; may be repeated
    #[arg(long, value_name = "DIR")]
    data_dir: Vec<PathBuf>,
    /// Where downloads are kept [default: `credal` in the user's cache folder]
    #[arg(long, value_name = "DIR")]
    cache_dir: Option<PathBuf>,
    /// Download from URL/SET/FILE in place of the publisher's address
    #[arg(long, value_name = "URL", conflicts_with = "offline")]
    mirror: Option<String>,
    /// Download nothing
    #[arg(long)]
    offline: bool,
}

impl SourceArgs {
    /// The sources that these flags name.
    pub fn sources(&self) -> Sources {
        Sources {
            data_dir: self.data_dir.clone(),
            cache_dir: self.cache_dir.clone(),
            mirror: self.mirror.clone(),
            offline: self.offline,
        }
    }
}

pub fn run(command: &PaperCommand, ui: &Ui) -> Result<()> {
    let written = command.experiment(ui)?.run(ui)?;
    output::print(written.summary)?;
    ui.say(format_args!(
        "Wrote {} and {}",
        written.csv.display(),
        written.svg.display()
    ));
    Ok(())
}

impl PaperCommand {
    fn experiment<'a>(&self, ui: &'a Ui) -> Result<Experiment<'a>> {
        Ok(match self {
            Self::Arc(args) => Experiment::Arc {
                ensembles: args.ensembles(ui)?,
                runs: args.runs.runs(5),
            },
            Self::Ood {
                unfamiliar,
                ensemble,
            } => Experiment::Ood {
                ensembles: ensemble.ensembles(ui)?,
                unfamiliar: unfamiliar.clone(),
                runs: ensemble.runs.runs(5),
            },
            Self::Active(args) => Experiment::Active {
                study: args.study(),
                sources: args.sources.sources(),
                device: args.device.open()?,
                runs: args.runs.runs(5),
            },
            Self::Coin {
                out,
                replace,
                quick,
                tosses,
            } => Experiment::Coin {
                tosses: if *quick { 20 } else { *tosses as u32 },
                out: out.clone(),
                force: replace.force,
            },
            Self::Uci {
                data_dir,
                label,
                runs,
            } => Experiment::Uci {
                study: uci::UciStudy::new(runs.quick),
                paths: data_dir.clone(),
                label: label.clone(),
                runs: runs.runs(100),
            },
        })
    }
}

impl RunArgs {
    fn runs(&self, usual: usize) -> Runs {
        Runs {
            out: self.out.clone(),
            count: self.runs.unwrap_or(if self.quick { 2 } else { usual }),
            selection: match (self.run, self.merge) {
                (Some(number), _) => Selection::One(number.into()),
                (None, true) => Selection::None,
                (None, false) => Selection::All,
            },
            seed: self.seed,
            force: self.replace.force,
        }
    }
}

impl EnsembleArgs {
    fn ensembles<'a>(&self, ui: &'a Ui) -> Result<Ensembles<'a>> {
        let usual = EnsembleStudy::new(self.data, self.network, self.runs.quick);
        ensure!(
            self.weights.is_none() || usual.network == PaperNetwork::Resnet18,
            "--weights needs --network resnet18"
        );
        Ok(Ensembles {
            study: EnsembleStudy {
                members: self.members.unwrap_or(usual.members),
                epochs: self.epochs.unwrap_or(usual.epochs),
                batch: self.batch.unwrap_or(usual.batch),
                size: self.size.or(usual.size),
                ..usual
            },
            sources: self.sources.sources(),
            weights: self.weights.clone(),
            device: self.device.open()?,
            ui,
        })
    }
}

impl ActiveArgs {
    fn study(&self) -> active::ActiveStudy {
        let usual = active::ActiveStudy::new(self.data, self.runs.quick);
        active::ActiveStudy {
            members: self.members.unwrap_or(usual.members),
            epochs: self.epochs.unwrap_or(usual.epochs),
            rounds: self.rounds.unwrap_or(usual.rounds),
            step: self.step.unwrap_or(usual.step),
            ..usual
        }
    }
}
