//! Refuses rows without a clock that may be either independent inputs or samples in time.

use super::MOST_SENSOR_CHANNELS;
use crate::dataset::{Dataset, Recording};
use crate::formats::log::in_long_runs;
use crate::support::ui::Ui;
use anyhow::{Result, bail, ensure};
use std::collections::{HashMap, HashSet};

/// A table needs this many rows to be judged, since fewer may resemble their neighbours by chance.
const FEWEST_ROWS: usize = 64;
/// Each row is compared with this many earlier rows, so that a fast oscillation shows too.
const LAGS: usize = 4;
/// Rows with at least this autocorrelation are not independent.
const DEPENDENT: f64 = 0.5;
/// Features drift too, so rows of many channels count as samples only from this autocorrelation up.
const SMOOTH: f64 = 0.9;
/// Rows of up to this many channels are raw samples, as of an IMU, even if they come with groups.
const MOST_AXES: usize = 9;
/// Rows with more channels than this hold features or whole windows.
const MOST_LOGGED_CHANNELS: usize = 64;

/// What the rows of a table show of their order.
struct Signs {
    /// Why the rows look like samples in time, if they do.
    of_samples: Option<&'static str>,
    /// Whether neighbouring rows are alike, and no groups keep them together.
    are_dependent: bool,
    /// The usual length of a run of one label.
    run: usize,
}

/// Whether the rows of the table `data` look like samples in time.
pub fn look_like_samples(data: &Dataset) -> bool {
    signs(data).is_some_and(|signs| signs.of_samples.is_some())
}

/// Fails if the rows of the table `data` look like samples in time, or `for_bound` if they depend on
/// one another at all and have no groups.
pub fn check(data: &Dataset, for_bound: bool, ui: &Ui) -> Result<()> {
    let Some(signs) = signs(data) else {
        return Ok(());
    };
    if let Some(sign) = signs.of_samples {
        bail!(
            "the rows look like samples in time, since {sign}, but no time column shows it. Give their \
             rate with --rate, or a window, such as --window {}, or pass --table if the rows are independent",
            signs.run.min(64)
        );
    }
    if signs.are_dependent {
        ensure!(
            !for_bound,
            "neighbouring rows are alike, so a bound that counts each as independent would be \
             false; name their groups with --group or --group-by-folder, or pass --table if \
             they really are independent"
        );
        ui.warn(
            "neighbouring rows are alike, yet each counts as independent, which flatters the \
             figures; name a --group column, or pass --window if they are samples in time",
        );
    }
    Ok(())
}

/// The signs in the table `data`; `None` if it is too short, or has no long runs of one label.
fn signs(data: &Dataset) -> Option<Signs> {
    let is_same_run = |a: &Recording, b: &Recording| {
        (&a.source, &a.label, &a.group) == (&b.source, &b.label, &b.group)
    };
    let runs = Vec::from_iter(data.recordings.chunk_by(is_same_run));
    if data.recordings.len() < FEWEST_ROWS || !in_long_runs(runs.iter().map(|run| run.len())) {
        return None;
    }
    let channels = data.channels.len();
    let correlation = autocorrelation(&runs);
    let is_narrow = channels <= MOST_SENSOR_CHANNELS;
    let is_named = data.label_source().is_some();
    let is_grouped = data.group_column.is_some();
    // A table of features may have dependent rows, if its groups keep them on one side.
    let is_grouped_table = is_grouped && !is_named && channels > MOST_AXES;
    let files: HashSet<_> = runs.iter().map(|run| &run[0].source).collect();
    let has_several_files = files.len() == runs.len() && files.len() > data.labels().len().max(1);
    let is_dependent = match is_narrow || is_named {
        true => correlation >= DEPENDENT,
        false => correlation >= SMOOTH,
    };
    let of_samples = match data.label_column {
        _ if is_grouped_table => None,
        Some(_) if is_narrow && has_several_files => Some("each class has several files"),
        None if is_narrow && has_several_files => Some("they lie in several files"),
        _ => (is_dependent && channels <= MOST_LOGGED_CHANNELS)
            .then_some("each row follows from those before it"),
    };
    let mut lengths = Vec::from_iter(runs.iter().map(|run| run.len()));
    lengths.sort_unstable();
    Some(Signs {
        of_samples,
        are_dependent: correlation >= DEPENDENT && !is_grouped,
        run: lengths[lengths.len() / 2],
    })
}

/// The autocorrelation within `runs`, around each class's mean, that a third of the channels reach.
fn autocorrelation(runs: &[&[Recording]]) -> f64 {
    let channels = runs[0][0].values.len();
    let mut classes = HashMap::<_, (f64, Vec<f64>)>::new();
    for row in runs.iter().copied().flatten() {
        let class = classes.entry(&row.label);
        let (count, sums) = class.or_insert_with(|| (0.0, vec![0.0; channels]));
        *count += 1.0;
        for (sum, &value) in sums.iter_mut().zip(&row.values) {
            *sum += f64::from(value);
        }
    }
    let mut products = vec![[0.0; LAGS + 1]; channels];
    for run in runs {
        let (count, sums) = &classes[&run[0].label];
        for (channel, products) in products.iter_mut().enumerate() {
            let mean = sums[channel] / count;
            let deviations = run.iter().map(|row| f64::from(row.values[channel]) - mean);
            let deviations = Vec::from_iter(deviations);
            for (lag, product) in products.iter_mut().enumerate() {
                let pairs = deviations.iter().zip(deviations.iter().skip(lag));
                *product += pairs.map(|(a, b)| a * b).sum::<f64>();
            }
        }
    }
    let strongest = |products: &[f64; LAGS + 1]| {
        let lagged = products[1..].iter().map(|product| product.abs());
        lagged.fold(0.0, f64::max) / products[0]
    };
    // A channel that is constant within each class shows nothing.
    let varying = products.iter().filter(|products| products[0] > 0.0);
    let mut correlations = Vec::from_iter(varying.map(strongest));
    correlations.sort_by(|a, b| b.total_cmp(a));
    let rank = correlations.len().saturating_sub(1) / 3;
    correlations.get(rank).copied().unwrap_or(0.0)
}
