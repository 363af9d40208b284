//! A member's training, saved after each epoch so that a killed run goes on where it was.

use super::{Trainer, TrainingSet};
use crate::support::files;
use crate::support::tensor_file::{self, Versioned};
use anyhow::{Context, Result, anyhow, ensure};
use candle_core::Var;
use indicatif::ProgressBar;
use serde::{Deserialize, Serialize};
use std::path::Path;

#[derive(Serialize, Deserialize)]
struct Progress {
    epochs: usize,
    steps: u64,
}

impl Versioned for Progress {
    const VERSION: u32 = 1;
}

impl Trainer<'_> {
    /// As [`finish`](Self::finish), from the checkpoint at `path` if there is one.
    pub fn finish_with_checkpoint(
        mut self,
        path: &Path,
        training_set: TrainingSet<'_>,
        bar: &ProgressBar,
    ) -> Result<()> {
        if path.exists() {
            self.restore(path).map_err(|error| {
                anyhow!(
                    "{}: {error:#}; delete it to train this member again",
                    path.display()
                )
            })?;
            bar.inc(self.adam.steps);
        }
        while !self.is_done() {
            self.epoch(training_set, bar)?;
            self.save(path)?;
        }
        Ok(())
    }

    fn save(&self, path: &Path) -> Result<()> {
        let progress = Progress {
            epochs: self.epochs,
            steps: self.adam.steps,
        };
        files::write_all(&[(path.into(), tensor_file::to_bytes(self.state(), progress)?)])
    }

    fn restore(&mut self, path: &Path) -> Result<()> {
        let (tensors, progress) = tensor_file::read::<Progress>(path)?;
        self.epochs = progress.epochs;
        self.adam.steps = progress.steps;
        for (name, variable) in self.state() {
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
    fn state(&self) -> Vec<(String, Var)> {
        let mut state = Vec::new();
        for (name, variable, moments) in &self.adam.variables {
            state.push((name.clone(), variable.clone()));
            if !self.is_done() {
                let names = ["mean", "square"].map(|moment| format!("adam.{moment}.{name}"));
                state.extend(names.into_iter().zip(moments.clone()));
            }
        }
        state
    }
}
