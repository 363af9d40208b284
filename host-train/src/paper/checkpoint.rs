//! A member's training, saved after each epoch so that a killed run goes on where it was.

use crate::fit::train::{Trainer, TrainingSet};
use crate::support::files;
use crate::support::tensor_file::{self, Versioned};
use anyhow::{Context, Result, anyhow, ensure};
use candle_core::Var;
use indicatif::ProgressBar;
use serde::{Deserialize, Serialize};
use std::path::Path;

#[derive(Serialize, Deserialize)]
struct CheckpointMetadata {
    epochs: usize,
    steps: u64,
}

impl Versioned for CheckpointMetadata {
    const VERSION: u32 = 1;
}

/// Runs the trainer's remaining epochs, and saves a checkpoint at `path` after each. Training resumes
/// from that checkpoint if it exists.
pub fn finish(
    mut trainer: Trainer<'_>,
    path: &Path,
    training_set: TrainingSet<'_>,
    bar: &ProgressBar,
) -> Result<()> {
    if path.exists() {
        restore(&mut trainer, path).map_err(|error| {
            anyhow!(
                "{}: {error:#}; delete it to train this member again",
                path.display()
            )
        })?;
        bar.inc(trainer.adam.steps);
    }
    while !trainer.is_done() {
        trainer.epoch(training_set, bar)?;
        save(&trainer, path)?;
    }
    Ok(())
}

fn save(trainer: &Trainer<'_>, path: &Path) -> Result<()> {
    let metadata = CheckpointMetadata {
        epochs: trainer.epochs,
        steps: trainer.adam.steps,
    };
    files::write_all(&[(
        path.into(),
        tensor_file::to_bytes(state(trainer), metadata)?,
    )])
}

fn restore(trainer: &mut Trainer<'_>, path: &Path) -> Result<()> {
    let (tensors, metadata) = tensor_file::read::<CheckpointMetadata>(path)?;
    trainer.epochs = metadata.epochs;
    trainer.adam.steps = metadata.steps;
    for (name, variable) in state(trainer) {
        let tensor = tensors
            .get(&name)
            .with_context(|| format!("it lacks {name}"))?;
        ensure!(
            tensor.dims() == variable.dims(),
            "its {name} has another shape"
        );
        variable.set(&tensor.to_device(variable.device())?)?;
    }
    Ok(())
}

/// The variables to save, and their moments until the training is done.
fn state(trainer: &Trainer<'_>) -> Vec<(String, Var)> {
    let mut state = Vec::new();
    for (name, variable, moments) in &trainer.adam.variables {
        state.push((name.clone(), variable.clone()));
        if !trainer.is_done() {
            let names = ["mean", "square"].map(|moment| format!("adam.{moment}.{name}"));
            state.extend(names.into_iter().zip(moments.clone()));
        }
    }
    state
}
