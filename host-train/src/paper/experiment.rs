//! Runs any one experiment, and writes its CSV and SVG files.

use super::datasets::{ImageSet, Sources};
use super::{Ensembles, PaperFigure, Runs, active, arc, coin, ood, uci};
use crate::support::files;
use crate::support::replace::OutputKind;
use crate::support::ui::Ui;
use anyhow::Result;
use candle_core::Device;
use std::path::{Path, PathBuf};

/// An experiment of the papers, with all its settings.
pub enum Experiment<'a> {
    /// The 2024 paper's accuracy-rejection curves.
    Arc {
        ensembles: Ensembles<'a>,
        runs: Runs,
    },
    /// The 2024 paper's out-of-distribution detection.
    Ood {
        ensembles: Ensembles<'a>,
        /// The data sets to detect; the paper's if this is empty.
        unfamiliar: Vec<ImageSet>,
        runs: Runs,
    },
    /// The 2024 paper's active learning.
    Active {
        study: active::ActiveStudy,
        sources: Sources,
        device: Device,
        runs: Runs,
    },
    /// The supplement's uncertainty about a coin, which is exact and so has no runs.
    Coin {
        tosses: u32,
        out: PathBuf,
        force: bool,
    },
    /// The supplement's accuracy-rejection curves on two-class tables.
    Uci {
        study: uci::UciStudy,
        /// CSV tables, or folders of them.
        paths: Vec<PathBuf>,
        /// The column of labels, unless it has a usual name.
        label: Option<String>,
        runs: Runs,
    },
}

/// The files that an experiment wrote, and its results in a few lines.
pub struct WrittenFigure {
    pub csv: PathBuf,
    pub svg: PathBuf,
    pub summary: String,
}

impl Experiment<'_> {
    /// Checks the places of the outputs, computes the figure, and writes it.
    pub fn run(&self, ui: &Ui) -> Result<WrittenFigure> {
        let (out, force) = self.destination();
        let csv = out.join(self.name()).with_extension("csv");
        let svg = csv.with_extension("svg");
        OutputKind::Results.check(&csv, force)?;
        OutputKind::Figure.check(&svg, force)?;
        let figure = self.figure(ui)?;
        files::write_all(&[(csv.clone(), figure.csv()?), (svg.clone(), figure.svg()?)])?;
        Ok(WrittenFigure {
            csv,
            svg,
            summary: figure.summary(),
        })
    }

    /// The stem of the experiment's file names.
    fn name(&self) -> &'static str {
        match self {
            Self::Arc { .. } => "arc",
            Self::Ood { .. } => "ood",
            Self::Active { .. } => "active",
            Self::Coin { .. } => "coin",
            Self::Uci { .. } => "uci",
        }
    }

    /// The folder of the outputs, and whether they may replace any file there.
    fn destination(&self) -> (&Path, bool) {
        match self {
            Self::Coin { out, force, .. } => (out, *force),
            Self::Arc { runs, .. }
            | Self::Ood { runs, .. }
            | Self::Active { runs, .. }
            | Self::Uci { runs, .. } => (&runs.out, runs.force),
        }
    }

    fn figure(&self, ui: &Ui) -> Result<PaperFigure> {
        let check_members = |members| {
            if members == 1 {
                ui.warn("with one member, EU is always 0");
            }
        };
        match self {
            Self::Arc { ensembles, runs } => arc::figure(ensembles, runs),
            Self::Ood {
                ensembles,
                unfamiliar,
                runs,
            } => {
                check_members(ensembles.study.members);
                ood::figure(ensembles, unfamiliar, runs)
            }
            Self::Active {
                study,
                sources,
                device,
                runs,
            } => {
                check_members(study.members);
                active::figure(*study, sources, device, runs, ui)
            }
            Self::Coin { tosses, .. } => coin::figure(*tosses),
            Self::Uci {
                study,
                paths,
                label,
                runs,
            } => uci::figure(*study, paths, label.as_deref(), runs, ui),
        }
    }
}
