//! The UEA and UCR archives' `.ts` files: a line for each series, with colons between its channels.

use super::Columns;
use super::folder::source_name;
use super::text::limit::ShortLines;
use super::text::{self, Numbers, TextDecoder};
use crate::dataset::{Dataset, Decimal, Form, Recording};
use anyhow::{Context, Result, bail, ensure};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Reads `files`, which lie at or below `root`.
pub fn load(root: &Path, files: &[PathBuf], columns: &Columns) -> Result<Dataset> {
    let mut channels = columns.channels.as_ref().map(Vec::len);
    let mut recordings = Vec::new();
    let encoding = columns.dialect().encoding;
    let mut decoder = TextDecoder::new(encoding);
    for path in files {
        let file = text::open(path).with_context(|| format!("cannot read {}", path.display()))?;
        let source = Arc::<str>::from(source_name(root, path));
        let mut parser = TsParser::default();
        let first = recordings.len();
        for (line, number) in BufReader::new(ShortLines::new(file)).split(b'\n').zip(1..) {
            let series = line.map_err(anyhow::Error::from).and_then(|line| {
                // Comments above the data may be in any encoding.
                let line = match parser.is_in_data {
                    true => decoder.text(&line)?,
                    false => TextDecoder::lenient(encoding).text(&line)?,
                };
                parser.parse_line(line.trim(), &mut channels)
            });
            if let Some((label, values)) =
                series.with_context(|| format!("{}, line {number}", path.display()))?
            {
                let item = Recording::item(source.clone(), recordings.len() - first, label, values);
                recordings.push(Recording {
                    session: recordings.len(),
                    ..item
                });
            }
        }
        ensure!(
            recordings.len() > first,
            "{}: it has no series below a line of @data",
            path.display()
        );
    }
    let channels = channels.unwrap_or(1);
    let size = recordings[0].values.len();
    let is_even = recordings
        .iter()
        .all(|recording| recording.values.len() == size);
    let form = if is_even {
        Form::Windows(size / channels)
    } else {
        Form::Stream
    };
    Ok(Dataset::of_items(form, channels, recordings).named_as(columns.channels.as_deref()))
}

/// What the lines of a file have shown so far.
#[derive(Default)]
struct TsParser {
    has_labels: bool,
    is_in_data: bool,
}

/// One series: its label, if it has one, and its samples in turn.
type Series = (Option<Arc<str>>, Vec<f32>);

impl TsParser {
    /// Parses one line, and returns its series if it holds one. All series must have the same
    /// number of `channels`.
    fn parse_line(&mut self, line: &str, channels: &mut Option<usize>) -> Result<Option<Series>> {
        if line.is_empty() || line.starts_with(['#', '%']) {
            return Ok(None);
        }
        if !self.is_in_data {
            match Vec::from_iter(line.to_lowercase().split_whitespace())[..] {
                ["@data"] => self.is_in_data = true,
                ["@classlabel", "true", ..] => self.has_labels = true,
                ["@timestamps", "true"] => bail!(
                    "series with time stamps are not read; resample them, and save them without"
                ),
                ["@targetlabel", "true"] => bail!("it has targets for regression, and no classes"),
                _ => ensure!(
                    line.starts_with('@'),
                    "a .ts file has lines that start with @, up to @data"
                ),
            }
            return Ok(None);
        }
        let mut parts = Vec::from_iter(line.split(':'));
        let label = parts
            .pop_if(|_| self.has_labels)
            .map(str::trim)
            .filter(|label| !label.is_empty());
        let found = parts.len();
        let expected = *channels.get_or_insert(parts.len().max(1));
        ensure!(
            found == expected,
            "the series has {found} channels, but {expected} are needed"
        );
        let read = |(channel, part): (usize, &&str)| {
            let numbers = Numbers {
                decimal: Some(Decimal::Point),
            };
            let name = format!("x{channel}");
            part.split(',')
                .map(|cell| numbers.finite(cell, &name))
                .collect::<Result<Vec<_>>>()
        };
        let by_channel: Vec<_> = parts.iter().enumerate().map(read).collect::<Result<_>>()?;
        ensure!(
            by_channel
                .iter()
                .all(|values| values.len() == by_channel[0].len()),
            "its channels differ in length; resample them"
        );
        let samples = (0..by_channel[0].len())
            .flat_map(|time| by_channel.iter().map(move |values| values[time] as f32));
        Ok(Some((label.map(Arc::from), samples.collect())))
    }
}
