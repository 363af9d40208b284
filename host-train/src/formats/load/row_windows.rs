//! Tables in which each row is a whole window, as NanoEdge AI Studio and the UCR archive write them.

use crate::dataset::{Dataset, Form};
use crate::formats::Columns;
use crate::formats::columns::is_same_name;
use crate::formats::log::LogFile;
use crate::support::ui::list;
use anyhow::{Context, Result, bail, ensure};
use std::collections::HashMap;

/// Without a flag, a row is a window only from this many values up.
pub const FEWEST_VALUES: usize = 32;
/// The numbers of channels that are tried for rows without names.
const USUAL_AXES: [usize; 6] = [1, 2, 3, 4, 6, 9];
/// Samples of a signal have at least this autocorrelation, at one of the first few lags.
const DEPENDENT: f64 = 0.3;
const LAGS: usize = 4;
/// Neighbouring rows with this correlation are themselves samples in time.
const ALIKE: f64 = 0.7;
/// A place in the row tells nothing if the classes' means explain under this share of the variance,
/// and at most so many times what chance does.
const MOST_EXPLAINED: f64 = 0.25;
const TIMES_CHANCE: f64 = 5.0;

/// Where the samples lie in a row.
pub struct RowLayout {
    /// The channels' names, if the columns' names give any.
    names: Option<Vec<String>>,
    channels: usize,
    /// The column of each value of a window, sample after sample.
    order: Vec<usize>,
}

impl RowLayout {
    /// The layout of `width` columns in which so many `channels` take turns.
    fn interleaved(width: usize, channels: usize) -> Self {
        Self {
            names: None,
            channels,
            order: (0..width).collect(),
        }
    }

    /// The layout that names such as `ax0,ay0,ax1,ay1` or `x_1,x_2,y_1,y_2` show.
    fn of_names(columns: &[String]) -> Option<Self> {
        let mut names = Vec::<String>::new();
        let mut places = Vec::new();
        for (column, name) in columns.iter().enumerate() {
            let end = name.rfind(|c: char| c.is_ascii_digit())? + 1;
            let start = name[..end]
                .trim_end_matches(|c: char| c.is_ascii_digit())
                .len();
            let stem = format!("{}{}", &name[..start], &name[end..]);
            let stem = stem.trim_matches(['_', '-', '.', ' ', '[', ']']);
            let channel = names
                .iter()
                .position(|name| name == stem)
                .unwrap_or(names.len());
            names.extend((channel == names.len()).then(|| stem.into()));
            places.push((name[start..end].parse::<u64>().ok()?, channel, column));
        }
        places.sort_unstable();
        let is_sample = |values: &[(u64, usize, usize)]| {
            values.len() == names.len()
                && (values.iter().enumerate())
                    .all(|(at, value)| (value.0, value.1) == (values[0].0, at))
        };
        (places.len() > names.len() && places.chunks(names.len()).all(is_sample)).then(|| Self {
            channels: names.len(),
            order: places.iter().map(|&(.., column)| column).collect(),
            names: Some(names).filter(|names| names.len() > 1),
        })
    }

    /// The layout of `columns` that hold windows of so many `channels`.
    pub fn stated(columns: &[String], channels: usize) -> Result<Self> {
        ensure!(
            columns.len().is_multiple_of(channels),
            "a row has {} values, which {channels} channels cannot share; --ignore any other columns",
            columns.len()
        );
        let named = Self::of_names(columns).filter(|layout| layout.channels == channels);
        Ok(named.unwrap_or_else(|| Self::interleaved(columns.len(), channels)))
    }

    /// Finds whether each row of `logs` is a window. If it `must_be`, numbered columns are enough.
    /// Otherwise the rows must look like pieces of a signal that start at any moment.
    pub fn find(logs: &[LogFile], columns: &Columns, must_be: bool) -> Result<Option<Self>> {
        let width = logs[0].channels.len();
        let named = (width >= FEWEST_VALUES || must_be).then(|| Self::of_names(&logs[0].channels));
        let Some(named) = named.flatten() else {
            return Ok(None);
        };
        // The channels of many sensors of one kind, as of an EMG array, are numbered too.
        let is_stream = !logs[0].times.is_empty()
            || columns
                .window
                .is_some_and(|window| named.channels == 1 || window != width / named.channels);
        if is_stream && !(must_be && columns.window.is_none()) {
            return Ok(None);
        }
        if named.channels > 1 {
            return Ok((must_be || named.is_signal(logs)).then_some(named));
        }
        let mut layouts = USUAL_AXES
            .into_iter()
            .filter(|&axes| width.is_multiple_of(axes) && width > axes);
        let found = layouts
            .clone()
            .find(|&axes| Self::interleaved(width, axes).is_signal(logs));
        let Some(axes) = found.or(must_be.then_some(1)) else {
            return Ok(None);
        };
        ensure!(
            must_be || columns.rate.is_none(),
            "each row may be a window, or one sample of {width} channels; pass --axes {axes}, or else --window 64"
        );
        let layout = Self::interleaved(width, axes);
        if axes == 1
            && let likeness = layout.autocorrelations(logs, USUAL_AXES[USUAL_AXES.len() - 1])
            && let Some(other) =
                layouts.find(|&other| 1.0 - likeness[other] < 0.5 * (1.0 - likeness[1]))
        {
            bail!(
                "each row is a window, of one channel or of {other} that take turns; pass --axes 1 or --axes {other}"
            );
        }
        Ok(Some(layout))
    }

    /// Each row of `logs` as a window, less each channel's mean, with its label.
    fn centred<'a>(
        &'a self,
        logs: &'a [LogFile],
    ) -> impl Iterator<Item = (Option<&'a str>, Vec<f64>)> {
        let width = self.order.len();
        let runs = logs
            .iter()
            .flat_map(|log| log.segments.iter().map(move |run| (log, run)));
        runs.flat_map(move |(log, run)| {
            log.values[run.rows.start * width..run.rows.end * width]
                .chunks(width)
                .map(|row| {
                    let mut window =
                        Vec::from_iter(self.order.iter().map(|&column| f64::from(row[column])));
                    for channel in 0..self.channels {
                        let sum: f64 = window[channel..].iter().step_by(self.channels).sum();
                        let mean = sum * self.channels as f64 / row.len() as f64;
                        window[channel..]
                            .iter_mut()
                            .step_by(self.channels)
                            .for_each(|value| *value -= mean);
                    }
                    (run.label.as_deref(), window)
                })
        })
    }

    /// The autocorrelation along the rows at each lag from 0 to `most` samples.
    fn autocorrelations(&self, logs: &[LogFile], most: usize) -> Vec<f64> {
        let mut products = vec![0.0; most + 1];
        for (_, window) in self.centred(logs) {
            for (lag, product) in products.iter_mut().enumerate() {
                *product += window
                    .iter()
                    .zip(window.iter().skip(lag * self.channels))
                    .map(|(a, b)| a * b)
                    .sum::<f64>();
            }
        }
        products
            .iter()
            .map(|product| product / products[0])
            .collect()
    }

    /// Whether a value depends on those before it, but not on its place in the row or on the row
    /// before. A table's columns differ in their means, at least within a class.
    fn is_signal(&self, logs: &[LogFile]) -> bool {
        let mut classes = HashMap::<_, (f64, Vec<f64>)>::new();
        let (mut rows, mut total, mut shared) = (0.0, 0.0, 0.0);
        let mut previous = Vec::new();
        for (label, window) in self.centred(logs) {
            shared += window
                .iter()
                .zip(&previous)
                .map(|(a, b)| a * b)
                .sum::<f64>();
            previous.clone_from(&window);
            let (count, sums) = classes
                .entry(label)
                .or_insert_with(|| (0.0, vec![0.0; window.len()]));
            (rows, *count) = (rows + 1.0, *count + 1.0);
            for (sum, value) in sums.iter_mut().zip(window) {
                *sum += value;
                total += value * value;
            }
        }
        let explained = classes
            .values()
            .map(|(count, sums)| sums.iter().map(|sum| sum * sum).sum::<f64>() / count);
        let by_chance = classes.len() as f64 / rows;
        explained.sum::<f64>() / total < MOST_EXPLAINED.min(TIMES_CHANCE * by_chance)
            && shared / total < ALIKE
            && self.autocorrelations(logs, LAGS)[1..]
                .iter()
                .any(|r| r.abs() >= DEPENDENT)
    }

    /// Turns each row of the table `data` into a window, of the `wanted` channels if there are any.
    pub fn apply(mut self, mut data: Dataset, wanted: Option<&[String]>) -> Result<Dataset> {
        if let (Some(names), Some(wanted)) = (&self.names, wanted) {
            let place = |name: &String| names.iter().position(|own| is_same_name(own, name));
            let places = wanted.iter().map(place).collect::<Option<Vec<_>>>();
            let places = places.with_context(|| {
                format!("its channels are {}, and not {}", list(names), list(wanted))
            })?;
            let samples = self.order.chunks(self.channels);
            self.order = samples
                .flat_map(|sample| places.iter().map(|&place| sample[place]))
                .collect();
        }
        for row in &mut data.recordings {
            row.values = self
                .order
                .iter()
                .map(|&column| row.values[column])
                .collect();
            row.is_item = true;
        }
        let unnamed = || Dataset::of_items(Form::Table, self.channels, Vec::new()).channels;
        data.channels = wanted.map(Vec::from).or(self.names).unwrap_or_else(unnamed);
        data.form = Form::Windows(self.order.len() / self.channels);
        data.reading.row_values = Some(self.order.len());
        Ok(data)
    }
}
