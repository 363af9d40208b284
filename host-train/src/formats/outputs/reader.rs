//! Reads a file of outputs, whether `.npy` or CSV.

use super::convert::{SetBuilder, Values};
use super::csv_rows::CsvOutputs;
use crate::formats::npy::{NpyArray, is_npy};
use crate::support::files::has_extension;
use crate::support::ui::{Ui, count};
use anyhow::{Context, Result, bail, ensure};
use credal_nostd::CredalSlice;
use std::path::{Path, PathBuf};

enum OutputFile {
    Npy(NpyArray),
    Csv(Box<CsvOutputs>),
}

/// A reader of a file of outputs. Its memory does not grow with the number of inputs.
pub struct OutputReader {
    path: PathBuf,
    source: OutputFile,
    classes: usize,
    set: SetBuilder,
}

impl OutputReader {
    /// Opens a `.npy` of shape (inputs, members, classes), or a CSV of `input,member,p0,...`.
    pub fn open(path: &Path, values: Values) -> Result<Self> {
        let (source, classes) = open(path, &values).with_context(|| path.display().to_string())?;
        Ok(Self {
            path: path.into(),
            source,
            classes,
            set: SetBuilder::new(values, classes),
        })
    }

    /// The number of classes.
    pub fn classes(&self) -> usize {
        self.classes
    }

    /// Gives `visit` each input's name and set, in order.
    pub fn for_each(
        mut self,
        ui: &Ui,
        mut visit: impl FnMut(&str, &CredalSlice<'_>) -> Result<()>,
    ) -> Result<()> {
        let file = self.path.display();
        let classes = self.classes;
        match &mut self.source {
            OutputFile::Npy(array) => {
                let inputs = count(array.shape[0], "input");
                let members = count(array.shape[1], "member");
                ui.say(format_args!(
                    "Reading {inputs} of {members} and {classes} classes"
                ));
                let width = array.shape[1] * classes;
                let mut index = 0_usize;
                while let block = array.block().with_context(|| file.to_string())?
                    && !block.is_empty()
                {
                    for input in block.chunks(width) {
                        let place = |member| format!("{file}: input {index}, member {member}");
                        visit(
                            &index.to_string(),
                            &self.set.build(input.chunks(classes), place)?,
                        )?;
                        index += 1;
                    }
                }
            }
            OutputFile::Csv(rows) => {
                let mut usual = None;
                let mut warned = false;
                while let input = rows.input().with_context(|| file.to_string())?
                    && let Some(first) = input.first()
                {
                    let usual = *usual.get_or_insert(input.len());
                    let found = input.len();
                    if found != usual && !std::mem::replace(&mut warned, true) {
                        ui.warn(format_args!(
                            "{file}: line {}: this input has {}, but the first has {usual}",
                            first.line,
                            count(found, "member")
                        ));
                    }
                    let place = |member: usize| format!("{file}: line {}", input[member].line);
                    visit(
                        &first.input,
                        &self
                            .set
                            .build(input.iter().map(|row| &row.values[..]), place)?,
                    )?;
                }
            }
        }
        if self.set.logits_were_distributions() {
            ui.warn(format_args!(
                "{file}: every row is a distribution; if these are probabilities, \
                 leave --logits out"
            ));
        }
        Ok(())
    }
}

fn open(path: &Path, values: &Values) -> Result<(OutputFile, usize)> {
    ensure!(
        !has_extension(path, "npz"),
        "it is an archive; save the one array with numpy.save"
    );
    let (source, classes) = if is_npy(path) {
        let array = NpyArray::open(path)?;
        let &[_, _, classes] = &array.shape[..] else {
            bail!(
                "its shape is {:?}, but must be (inputs, members, classes)",
                array.shape
            );
        };
        ensure!(
            array.is_float || matches!(values, Values::Integers(_)),
            "it holds integers; give these logits' scale with --scale"
        );
        (OutputFile::Npy(array), classes)
    } else {
        let rows = CsvOutputs::open(path)?;
        let classes = rows.classes();
        (OutputFile::Csv(Box::new(rows)), classes)
    };
    ensure!(
        classes >= 2,
        "there must be at least two classes; give a single score p as the pair 1 - p, p"
    );
    Ok((source, classes))
}
