//! The measures on one host thread, beside NumPy and probly, on the same Fashion-MNIST outputs.
//!
//! Run it with `benches/peers/run`, which installs the peers.

use anyhow::{Context, Result, ensure};
use credal_nostd::measure::hull_words;
use credal_nostd::{CredalSet, Error, Loss, Score};
use serde_json::Value;
use std::hint::black_box;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs};

const CLASSES: usize = 10;
const MEMBERS: usize = 5;
const REPEATS: usize = 9;

type FashionSet = CredalSet<CLASSES, MEMBERS>;
type MemberProbabilities = [[f32; CLASSES]; MEMBERS];

fn main() -> Result<()> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let data = folder.join("data/fashion-logits.npy");
    let python = env::args()
        .nth(1)
        .context("name a Python that has the peers")?;
    let output = Command::new(python)
        .arg(folder.join("peers/peers.py"))
        .arg(&data)
        .stderr(Stdio::inherit())
        .output()?;
    ensure!(output.status.success(), "the peers failed");
    let peers: Value = serde_json::from_slice(&output.stdout)?;

    let logits = npyz::NpyFile::new(fs::File::open(data)?)?.into_vec::<f32>()?;
    let members = Vec::from_iter(logits.as_chunks().0.iter().map(softmax));
    let bench = SpeedComparison {
        inputs: members.as_chunks().0,
        peers,
    };
    println!(
        "| Measure | Ours, ns | With the pushes | Peer | Its ns | Times as fast | With the pushes |"
    );
    println!("|---|---|---|---|---|---|---|");
    bench.row("log", |set| eu_and_au(set, Loss::Log))?;
    bench.row("brier", |set| eu_and_au(set, Loss::Brier))?;
    bench.row("spherical", |set| eu_and_au(set, Loss::Spherical))?;
    bench.row("zero-one", |set| eu_and_au(set, Loss::ZeroOne))?;
    bench.row("hartley", |set| Ok([set.hartley()?]))?;
    bench.row("hull entropy", |set| {
        Ok([set
            .hull(&mut [0; hull_words(CLASSES, MEMBERS)])?
            .entropy()?
            .upper])
    })
}

#[inline(always)]
fn eu_and_au(set: &FashionSet, loss: Loss) -> Result<[Score; 3], Error> {
    let aleatoric = set.aleatoric(loss)?;
    Ok([set.epistemic(loss)?, aleatoric.lower, aleatoric.upper])
}

fn softmax(logits: &[f32; CLASSES]) -> [f32; CLASSES] {
    let top = logits.iter().copied().fold(f32::MIN, f32::max);
    let weights = logits.map(|logit| (logit - top).exp());
    weights.map(|weight| weight / weights.iter().sum::<f32>())
}

fn filled(input: &MemberProbabilities) -> Result<FashionSet, Error> {
    let mut set = FashionSet::new();
    input
        .iter()
        .try_for_each(|member| set.push_probabilities(member))?;
    Ok(set)
}

struct SpeedComparison<'a> {
    inputs: &'a [MemberProbabilities],
    peers: Value,
}

impl SpeedComparison<'_> {
    /// Times `measure`, and prints it beside each peer, which must have found the same values.
    fn row<const N: usize>(
        &self,
        name: &str,
        measure: impl Fn(&FashionSet) -> Result<[Score; N], Error>,
    ) -> Result<()> {
        let sets = self
            .inputs
            .iter()
            .map(filled)
            .collect::<Result<Vec<_>, _>>()?;
        let alone = nanoseconds(&sets, &measure);
        let pushed = nanoseconds(self.inputs, |input| measure(black_box(&filled(input)?)));
        for peer in self.peers[name]
            .as_array()
            .context("the peers lack a measure")?
        {
            let number = |key| peer[key].as_f64().context("a peer's result is incomplete");
            let theirs = number("ns")?;
            let count = number("inputs")?;
            let label = peer["name"].as_str().unwrap_or_default();
            let scores = sets[..count as usize].iter().flat_map(&measure).flatten();
            let mean = scores.map(Score::to_f64).sum::<f64>() / count;
            ensure!(
                (mean - number("mean")?).abs() < 1e-3,
                "{name}: {mean} against {peer}"
            );
            let times = theirs / alone;
            let with_pushes = theirs / pushed;
            println!(
                "| {name} | {alone:.0} | {pushed:.0} | {label} | {theirs:.0} | {times:.1} | \
                 {with_pushes:.1} |"
            );
        }
        Ok(())
    }
}

/// The time for one item, in the fastest of several passes.
fn nanoseconds<T, R>(items: &[T], work: impl Fn(&T) -> R) -> f64 {
    let pass = |_| {
        let start = Instant::now();
        items
            .iter()
            .for_each(|item| _ = black_box(work(black_box(item))));
        start.elapsed().as_secs_f64() * 1e9 / items.len() as f64
    };
    (0..REPEATS).map(pass).fold(f64::INFINITY, f64::min)
}
