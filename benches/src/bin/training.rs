//! Training speed beside PyTorch, on the 2024 paper's MLP and CNN with Fashion-MNIST.
//!
//! Run it with `cargo run -p benches --bin training -- PYTHON`, where PYTHON has `torch`
//! and `numpy`. Both sides train the same number of members on all cores: Adam, batches of 64.

use anyhow::{Context, Result, ensure};
use candle_core::Device;
use clap::Parser;
use host_train::cli::SourceArgs;
use host_train::fit::nn::{self, Network};
use host_train::fit::train::{Inputs, RateCurve, Schedule, Trainer, TrainingSet};
use host_train::formats::outputs::npy;
use host_train::paper::datasets::{ImageSet, ImageSplit, Images};
use host_train::paper::{PaperNetwork, Predictions};
use host_train::support::seed::{self, Purpose};
use host_train::support::ui::Ui;
use indicatif::ProgressBar;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const BATCH: usize = 64;
const REPEATS: usize = 3;

#[derive(Parser)]
struct TrainingBenchArgs {
    /// A Python that has torch and numpy
    python: PathBuf,
    #[command(flatten)]
    sources: SourceArgs,
}

/// PyTorch, and the data as it reads them.
struct Peer<'a> {
    python: &'a Path,
    files: [PathBuf; 2],
}

fn main() -> Result<()> {
    let args = TrainingBenchArgs::parse();
    let images =
        args.sources
            .sources()
            .load(ImageSet::FashionMnist, ImageSplit::Train, &Ui::terminal())?;
    let folder = tempfile::tempdir()?;
    let cores = rayon::current_num_threads();
    let peer = Peer::new(&args.python, &images, folder.path())?;

    println!("Samples a second on {cores} cores, the best of {REPEATS}:\n");
    println!(
        "| Network | host-train | PyTorch, threads | PyTorch, processes | PyTorch, tuned processes \
         | Ratio to the best |"
    );
    println!("|---|---|---|---|---|---|");
    for (net, name, steps) in [
        (PaperNetwork::Mlp, "mlp", 800),
        (PaperNetwork::Cnn, "cnn", 150),
    ] {
        let mut best = [0.0_f64; 4];
        // The sides take turns, so that a busy moment hurts no one side.
        for _ in 0..REPEATS {
            let seconds = [
                ours(net, &images, cores, steps)?,
                peer.seconds(name, 1, cores, steps, None)? * cores as f64,
                peer.seconds(name, cores, 1, steps, None)?,
                peer.seconds(name, cores, 1, steps, Some("--tuned"))?,
            ];
            for (best, seconds) in best.iter_mut().zip(seconds) {
                *best = best.max((cores * steps * BATCH) as f64 / seconds);
            }
        }
        let [ours, threads, processes, tuned] = best;
        let ratio = ours / threads.max(processes).max(tuned);
        println!(
            "| {name} | {ours:.0} | {threads:.0} | {processes:.0} | {tuned:.0} | {ratio:.2} |"
        );
    }
    Ok(())
}

/// The seconds in which `members` fresh networks take `steps` steps each.
fn ours(net: PaperNetwork, images: &Images, members: usize, steps: usize) -> Result<f64> {
    let architecture = net
        .architecture(images.shape, images.labels.len())
        .context("no chain")?;
    let training_set = TrainingSet {
        inputs: images,
        classes: &images.classes,
        chosen: &images.spread(steps * BATCH),
    };
    ensure!(
        training_set.chosen.len() == steps * BATCH,
        "there are too few images"
    );
    let start = Instant::now();
    let schedule = Schedule::plain(1, BATCH, RateCurve::Constant);
    let trained = nn::each_member(members, &Device::Cpu, |member| {
        let random = &mut seed::stream(0, Purpose::Weights, member);
        let network = Network::random(&architecture, random, &Device::Cpu)?;
        Trainer::new(&network, schedule, member as u64, &Device::Cpu)?
            .finish(training_set, &ProgressBar::hidden())?;
        Ok(network)
    })?;
    let seconds = start.elapsed().as_secs_f64();
    let guesses = Predictions::new(
        &[&trained[0]],
        images,
        &Vec::from_iter(0..1000),
        &Device::Cpu,
    )?
    .top_probability(1);
    let right = guesses
        .iter()
        .zip(&images.classes)
        .filter(|((guess, _), class)| guess == *class);
    check_learnt(right.count() as f64 / 1000.0)?;
    Ok(seconds)
}

/// Speed means nothing unless both sides learn.
fn check_learnt(accuracy: f64) -> Result<()> {
    ensure!(
        accuracy > 0.65,
        "a network reached an accuracy of only {accuracy}"
    );
    Ok(())
}

impl<'a> Peer<'a> {
    fn new(python: &'a Path, images: &Images, folder: &Path) -> Result<Self> {
        let files = ["images.npy", "classes.npy"].map(|name| folder.join(name));
        let count = images.classes.len();
        let pixels = images
            .batch(&images.spread(count))?
            .flatten_all()?
            .to_vec1()?;
        fs::write(
            &files[0],
            npy([count, 1, images.values()], pixels.into_iter())?,
        )?;
        fs::write(
            &files[1],
            npy(
                [count, 1, 1],
                images.classes.iter().map(|&class| class as f32),
            )?,
        )?;
        Ok(Self { python, files })
    }

    /// The seconds in which `processes`, started together, take `steps` steps each.
    fn seconds(
        &self,
        name: &str,
        processes: usize,
        threads: usize,
        steps: usize,
        flag: Option<&str>,
    ) -> Result<f64> {
        let spawn = |_| {
            let mut child = Command::new(self.python)
                .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/peers/pytorch.py"))
                .args([name, &threads.to_string(), &steps.to_string()])
                .args(&self.files)
                .args(flag)
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .spawn()
                .with_context(|| format!("cannot run {}", self.python.display()))?;
            let lines = BufReader::new(child.stdout.take().context("no pipe")?).lines();
            anyhow::Ok((child, lines))
        };
        let mut children = (0..processes).map(spawn).collect::<Result<Vec<_>>>()?;
        for (_, lines) in &mut children {
            lines.next().context("PyTorch did not start")??;
        }
        for (child, _) in &mut children {
            writeln!(child.stdin.as_mut().context("no pipe")?)?;
        }
        children
            .into_iter()
            .try_fold(0.0_f64, |longest, (mut child, mut lines)| {
                let line = lines.next().context("PyTorch failed")??;
                let (seconds, accuracy) = line.split_once(' ').context("PyTorch failed")?;
                check_learnt(accuracy.parse()?)?;
                child.wait()?;
                Ok(longest.max(seconds.parse()?))
            })
    }
}
