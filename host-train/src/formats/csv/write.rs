//! Writes samples as a log that [`load`](crate::formats::load) reads.

use crate::formats::text::inert;
use anyhow::Result;
use std::fmt::Display;

/// The columns of a log, and what stands in those that are not channels.
#[derive(Clone, Debug)]
pub struct LogFormat {
    /// The names of the channels, in the order of their values.
    pub channels: Vec<String>,
    /// The microseconds from one sample to the next. Without a period there is no time column.
    pub period_us: Option<f64>,
    /// The name and the text of the label's column, and of any group's.
    pub constants: Vec<(String, String)>,
}

impl LogFormat {
    /// Formats the log's header line.
    pub fn header(&self) -> Result<Vec<u8>> {
        let time = self.period_us.map(|_| "time_ms");
        let names = self
            .channels
            .iter()
            .chain(self.constants.iter().map(|(name, _)| name));
        lines([time
            .into_iter()
            .chain(names.map(String::as_str))
            .map(|name| inert(name).into_owned())])
    }

    /// Formats `values` as lines. Their first sample comes `start` periods after the time 0.
    pub fn rows(&self, start: u64, values: &[impl Display]) -> Result<Vec<u8>> {
        lines(
            (start..)
                .zip(values.chunks(self.channels.len()))
                .map(|(index, sample)| {
                    let time = (self.period_us)
                        .map(|period| ((index as f64 * period).round() / 1000.0).to_string());
                    let constants = self
                        .constants
                        .iter()
                        .map(|(_, text)| inert(text).into_owned());
                    (time
                        .into_iter()
                        .chain(sample.iter().map(ToString::to_string)))
                    .chain(constants)
                }),
        )
    }
}

fn lines(
    rows: impl IntoIterator<Item = impl IntoIterator<Item = impl AsRef<[u8]>>>,
) -> Result<Vec<u8>> {
    let mut out = csv::Writer::from_writer(Vec::new());
    rows.into_iter().try_for_each(|row| out.write_record(row))?;
    Ok(out.into_inner()?)
}
