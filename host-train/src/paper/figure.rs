//! An experiment's results over its runs, and their CSV file.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;

/// One number from one run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Point {
    /// The data that the value was measured on.
    pub subject: String,
    pub measure: String,
    /// The value's position on a curve, if it lies on one.
    pub x: Option<f64>,
    pub value: f64,
}

/// One number over all runs.
#[derive(Clone, Debug)]
pub struct FigureRow {
    /// The point, whose value is the mean over the runs.
    pub point: Point,
    /// The standard deviation, with the number of runs as divisor.
    pub deviation: f64,
    pub runs: usize,
}

/// The names of an experiment's files, columns and axes.
#[derive(Clone, Copy, Debug)]
pub struct Legend {
    /// The name of the experiment's folder, or of its file in a run's folder.
    pub name: &'static str,
    pub title: &'static str,
    /// The CSV column of [`Point::subject`].
    pub subject: &'static str,
    /// The CSV column and the axis of [`Point::x`].
    pub x: Option<&'static str>,
    /// The axis of the values.
    pub y: &'static str,
    /// The title of the panel that a point belongs in.
    pub panel: fn(&Point) -> String,
}

/// An experiment's results, merged over its runs.
#[derive(Clone, Debug)]
pub struct PaperFigure {
    pub(super) legend: Legend,
    pub(super) rows: Vec<FigureRow>,
}

impl PaperFigure {
    /// Merges the points that differ only in their values, in the order that they first come.
    pub(super) fn merged(legend: Legend, points: Vec<Point>) -> Self {
        let mut places = HashMap::new();
        let mut alike = Vec::<(Point, Vec<f64>)>::new();
        for point in points {
            let key = (
                point.subject.clone(),
                point.measure.clone(),
                point.x.map(f64::to_bits),
            );
            let place = *places.entry(key).or_insert_with(|| {
                alike.push((point.clone(), Vec::new()));
                alike.len() - 1
            });
            alike[place].1.push(point.value);
        }
        let row = |(point, values): (Point, Vec<f64>)| {
            let (value, deviation) = moments(values.iter().map(|&value| (value, 1.0)));
            FigureRow {
                point: Point { value, ..point },
                deviation,
                runs: values.len(),
            }
        };
        Self {
            legend,
            rows: alike.into_iter().map(row).collect(),
        }
    }

    /// The CSV file of every row.
    pub fn csv(&self) -> Result<Vec<u8>> {
        let mut out = csv::Writer::from_writer(Vec::new());
        let keys = [self.legend.subject, "measure"]
            .into_iter()
            .chain(self.legend.x);
        out.write_record(keys.chain(["mean", "sd", "runs"]))?;
        for FigureRow {
            point,
            deviation,
            runs,
        } in &self.rows
        {
            let keys = [point.subject.clone(), point.measure.clone()].into_iter();
            let values = [
                format!("{:.6}", point.value),
                format!("{deviation:.6}"),
                runs.to_string(),
            ];
            out.write_record(keys.chain(point.x.map(|x| x.to_string())).chain(values))?;
        }
        Ok(out.into_inner()?)
    }

    /// One line for each number, or for each curve its mean height.
    pub fn summary(&self) -> String {
        let mut table = crate::report::TextTable::default();
        let same_curve = |a: &FigureRow, b: &FigureRow| {
            (&a.point.subject, &a.point.measure) == (&b.point.subject, &b.point.measure)
        };
        for curve in self.rows.chunk_by(same_curve) {
            let first = &curve[0];
            let last = &curve[curve.len() - 1];
            let name = format!("{} {}", first.point.subject, first.point.measure);
            let (mean, _) = moments(curve.iter().map(|row| (row.point.value, 1.0)));
            match curve.len() {
                1 => table.row(name, format_args!("{mean:.4} ± {:.4}", first.deviation)),
                _ => table.row(
                    name,
                    format_args!(
                        "{:.4} to {:.4}, on average {mean:.4}",
                        first.point.value, last.point.value
                    ),
                ),
            };
        }
        format!("{} ({}):\n{table}", self.legend.title, self.legend.y)
    }
}

/// The mean and the standard deviation of values with weights.
pub fn moments(values: impl Iterator<Item = (f64, f64)> + Clone) -> (f64, f64) {
    let total: f64 = values.clone().map(|(_, weight)| weight).sum();
    let mean = values
        .clone()
        .map(|(value, weight)| value * weight)
        .sum::<f64>()
        / total;
    let squares: f64 = values
        .map(|(value, weight)| (value - mean).powi(2) * weight)
        .sum();
    (mean, (squares / total).sqrt())
}

/// The points of one curve.
pub fn curve(
    subject: &str,
    measure: &str,
    points: impl IntoIterator<Item = (f64, f64)>,
) -> Vec<Point> {
    let point = |(x, value)| Point {
        subject: subject.into(),
        measure: measure.into(),
        x: Some(x),
        value,
    };
    points.into_iter().map(point).collect()
}
