//! Real ensembles' outputs, from `benches/data`.

use anyhow::Result;
use credal_nostd::{Policy, Score};
use host_train::fit::calibrate::{PolicyFamily, ScoredCase};
use host_train::formats::outputs::{OutputReader, Values};
use host_train::support::ui::Ui;
use std::path::Path;

/// The windows of the 140 smartwatch recordings, sorted by recording.
pub fn smartwatch() -> Result<Vec<ScoredCase>> {
    let groups = Some("watch-recordings.npy");
    load(
        "watch-probs.npy",
        Values::Probabilities,
        "watch-labels.npy",
        groups,
    )
}

/// The 10,000 test images of Fashion-MNIST.
pub fn fashion() -> Result<Vec<ScoredCase>> {
    load(
        "fashion-logits.npy",
        Values::Logits,
        "fashion-labels.npy",
        None,
    )
}

/// The zero-one policies for so many `classes`.
pub fn zero_one(classes: usize) -> PolicyFamily {
    PolicyFamily::of(Policy::zero_one(Score::INFINITY), classes)
}

fn load(file: &str, values: Values, labels: &str, groups: Option<&str>) -> Result<Vec<ScoredCase>> {
    let path = |name| {
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("data")
            .join(name)
    };
    let reader = OutputReader::open(&path(file), values)?;
    let family = zero_one(reader.classes());
    let groups = groups.map(path);
    let (mut cases, _) = host_train::pipeline::outputs::cases(
        reader,
        &family,
        &path(labels),
        groups.as_deref(),
        &Ui::default(),
    )?;
    cases.sort_by_key(|case| case.group);
    Ok(cases)
}
