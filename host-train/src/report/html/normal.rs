//! The page of a model of normal running.

use super::chart::{Chart, ChartAxis, ChartSeries, Mark};
use super::examples;
use super::frame::{self, MOST_ROWS, grid, pairs, section};
use crate::dataset::Dataset;
use crate::report::alarms::Flagged;
use crate::report::{ASSUMPTION, Alarms, NormalReport};
use crate::support::palette;
use crate::support::ui::{count, percent};
use credal_nostd::Model;
use maud::{Markup, html};
use plotters::style::BLACK;

/// A longer series is drawn as the peak of each of so many stretches, so that no alarm is hidden.
const MOST_POINTS: usize = 800;
/// The chart shows novelty within this many doublings of the limit.
const MOST_DOUBLINGS: f64 = 10.0;

/// A model without members, and its results.
pub struct NormalPage<'a> {
    pub model: &'a Model<'a>,
    pub report: &'a NormalReport,
    /// The normal running that an example is drawn from.
    pub examples: &'a Dataset,
}

impl NormalPage<'_> {
    /// The text of the whole HTML file.
    pub fn render(&self) -> String {
        let report = self.report;
        let normal = &report.calibration;
        let body = html! {
            h1 {
                "The model flags " (percent(normal.flagged)) " of normal running"
                @if let Some(test) = &report.test { ", and " (percent(test.flagged)) " of the test data" }
                "."
            }
            p.note {
                "Normal running is measured on " (count(normal.inputs, "input")) " in " (count(normal.groups, "group"))
                " that the guard had not learnt from. " (ASSUMPTION)
            }
            (frame::warnings(&report.warnings))
            (section("Normal running", results(normal, "false alarm")))
            @if let Some(test) = &report.test {
                (section("The test data", results(test, "alarm")))
            } @else {
                p { "Nothing here shows that a fault would be caught. Record one, and pass it as " code { "--test" } "." }
            }
            (examples::section_of(self.model, self.examples))
            (section("Memory", frame::memory(self.model)))
            details { summary { "The model" } (pairs(&report.model.table())) }
        };
        frame::document(self.model, body)
    }
}

fn results(alarms: &Alarms, alarm: &str) -> Markup {
    let row = |file: &Flagged| {
        let cause = file.unusual.clone().unwrap_or_else(|| "–".into());
        vec![
            file.name.clone(),
            file.inputs.to_string(),
            percent(file.flagged),
            cause,
        ]
    };
    let files = alarms.by_file.iter().take(MOST_ROWS).map(row);
    html! {
        div.pair { div { (pairs(&alarms.table(alarm))) } div { (timeline(&alarms.novelties)) } }
        (grid(&["file", "inputs", "flagged", "most unusual"], files))
        @if alarms.by_file.len() > MOST_ROWS { p.note { "report.json has all " (alarms.by_file.len()) " files." } }
    }
}

/// The `novelties`, which are multiples of the limit, one after another.
fn timeline(novelties: &[f64]) -> Markup {
    let stride = novelties.len().div_ceil(MOST_POINTS);
    let peaks = novelties
        .chunks(stride)
        .enumerate()
        .map(|(index, stretch)| {
            let peak = stretch.iter().copied().fold(0.0, f64::max);
            (
                (index * stride) as f64,
                peak.log2().clamp(-MOST_DOUBLINGS, MOST_DOUBLINGS),
            )
        });
    let points = Vec::from_iter(peaks);
    let [low, high] = (points.iter()).fold([-1.0_f64, 1.0], |[low, high], &(_, y)| {
        [low.min(y), high.max(y)]
    });
    let end = novelties.len() as f64;
    let axis = |title: &str, range| ChartAxis {
        title: title.into(),
        range,
        is_percent: false,
    };
    let chart = Chart {
        x: axis("inputs, file by file and in the order of time", 0.0..end),
        y: axis("log₂ of novelty over the limit", low.floor()..high.ceil()),
        series: vec![
            ChartSeries {
                name: "novelty",
                mark: Mark::Line,
                colour: palette::BLUE,
                points,
            },
            ChartSeries {
                name: "the limit",
                mark: Mark::DashedLine,
                colour: BLACK,
                points: vec![(0.0, 0.0), (end, 0.0)],
            },
        ],
    };
    chart.markup()
}
