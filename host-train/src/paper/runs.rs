//! Independent runs of one experiment, kept in a folder so that they resume and merge.

use super::figure::Point;
use crate::support::files;
use crate::support::seed::{self, Purpose};
use crate::support::ui::{Ui, count, list};
use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

/// Of the folder's JSON files.
const VERSION: u32 = 1;

/// Which runs are computed now. Those that were done before are merged in any case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selection {
    /// Every one.
    All,
    /// The one with this number.
    One(usize),
    /// No run: only merge.
    None,
}

/// How an experiment is repeated.
#[derive(Clone, Debug)]
pub struct Runs {
    /// The folder of all outputs.
    pub out: PathBuf,
    /// The number of runs.
    pub count: usize,
    /// Those to compute.
    pub selection: Selection,
    /// The source of every run's own seed.
    pub seed: u64,
}

/// One run.
pub struct Run {
    pub number: usize,
    /// Its own folder.
    pub folder: PathBuf,
    pub seed: u64,
}

impl Runs {
    /// Takes the folder `experiment` for `settings`. Fails if it holds runs with others.
    pub(super) fn claim(&self, experiment: &str, settings: &impl Serialize) -> Result<()> {
        let path = self.out.join(experiment).join("settings.json");
        let mut ours = serde_json::to_value(settings)?;
        (ours["version"], ours["seed"]) = (VERSION.into(), self.seed.into());
        if self.selection != Selection::None {
            // Of jobs that start together, one writes and all then compare.
            files::write_if_absent(&path, &serde_json::to_vec(&ours)?)?;
        }
        let Some(theirs) = read::<serde_json::Map<String, Value>>(&path)? else {
            return Ok(());
        };
        ensure!(
            theirs.get("version").and_then(Value::as_u64) <= Some(VERSION.into()),
            "{} needs a newer release",
            path.display()
        );
        if let Some((key, value)) = theirs.iter().find(|&(key, value)| ours[key] != *value) {
            bail!(
                "{} holds runs whose {key} is {value}, not {}; repeat their flags, or name another --out",
                self.out.join(experiment).display(),
                ours[key]
            );
        }
        Ok(())
    }

    /// The points of every run that is done once the selected ones are. Each run keeps its own in
    /// the file `name` of its folder.
    pub(super) fn points(
        &self,
        experiment: &str,
        name: &str,
        ui: &Ui,
        mut compute: impl FnMut(&Run) -> Result<Vec<Point>>,
    ) -> Result<Vec<Point>> {
        let folder = self.out.join(experiment);
        let run = |number| Run {
            number,
            folder: folder.join(format!("run-{number}")),
            seed: seed::derive(self.seed, Purpose::Run, number),
        };
        let path = |run: &Run| run.folder.join(format!("{name}.json"));
        let selected = match self.selection {
            Selection::All => 0..self.count,
            Selection::One(number) => number..number + 1,
            Selection::None => 0..0,
        };
        for run in selected.map(run).filter(|run| !path(run).exists()) {
            write(&path(&run), &compute(&run)?)?;
        }

        // Only now, so that runs which other jobs have finished meanwhile count.
        let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
        let begun = entries.filter_map(|entry| {
            entry
                .file_name()
                .to_str()?
                .strip_prefix("run-")?
                .parse()
                .ok()
        });
        let runs = BTreeSet::from_iter(begun.chain(0..self.count));
        let (mut points, mut missing) = (Vec::new(), Vec::new());
        for &number in &runs {
            match read::<Vec<Point>>(&path(&run(number)))? {
                Some(own) => points.extend(own),
                None => missing.push(number.to_string()),
            }
        }
        ensure!(
            missing.len() < runs.len(),
            "{} holds no finished run to merge",
            self.out.display()
        );
        if !missing.is_empty() {
            ui.warn(format_args!(
                "{name} lacks {} of {} ({}); once they are done, pass --merge",
                count(missing.len(), "run"),
                runs.len(),
                list(missing)
            ));
        }
        Ok(points)
    }
}

/// The JSON file `path`, if it exists.
pub fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let read = || anyhow::Ok(serde_json::from_slice(&fs::read(path)?)?);
    (path.exists().then(read).transpose())
        .with_context(|| format!("cannot read {}; delete it to make it again", path.display()))
}

pub fn write(path: &Path, value: &impl Serialize) -> Result<()> {
    files::write_all(&[(path.into(), serde_json::to_vec(value)?)])
}
