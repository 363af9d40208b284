//! Axes and marks, as inline SVG. The style sheet colours them by class.

use maud::{Markup, html};
use std::ops::RangeInclusive;

const SIZE: [f64; 2] = [480.0, 340.0];
/// Where the axes' least and greatest values lie, across and down.
const ENDS: [[f64; 2]; 2] = [[62.0, 462.0], [292.0, 12.0]];

pub struct Axis {
    name: String,
    range: RangeInclusive<f64>,
    step: f64,
    is_percent: bool,
}

impl Axis {
    /// One that covers `least` to `most`, with round ticks.
    pub fn new(name: impl Into<String>, least: f64, most: f64, is_percent: bool) -> Self {
        let rough = (most - least).max(1e-3) / 5.0;
        let decade = 10_f64.powf(rough.log10().floor());
        let steps = [1.0, 2.0, 5.0].map(|factor| factor * decade);
        let step = steps
            .into_iter()
            .find(|&step| step >= 0.999 * rough)
            .unwrap_or(10.0 * decade);
        let first = (least / step + 1e-9).floor();
        let last = (most / step - 1e-9).ceil().max(first + 1.0);
        Self {
            name: name.into(),
            range: first * step..=last * step,
            step,
            is_percent,
        }
    }

    fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let values = (0..).map(|tick| self.range.start() + f64::from(tick) * self.step);
        values
            .take_while(|value| *value < self.range.end() + self.step / 2.0)
            .map(|value| {
                let (factor, unit) = if self.is_percent {
                    (100.0, "%")
                } else {
                    (1.0, "")
                };
                (
                    value,
                    format!("{}{unit}", (value * factor * 1e6).round() / 1e6),
                )
            })
    }
}

/// Across, and up.
pub struct Chart(pub [Axis; 2]);

impl Chart {
    /// A value beyond an axis lies at its end.
    fn at(&self, axis: usize, value: f64) -> String {
        let range = &self.0[axis].range;
        let [from, to] = ENDS[axis];
        let share = ((value - range.start()) / (range.end() - range.start())).clamp(0.0, 1.0);
        format!("{:.1}", from + share * (to - from))
    }

    pub fn line(&self, class: &str, points: &[(f64, f64)]) -> Markup {
        let points = points
            .iter()
            .map(|&(x, y)| format!("{},{}", self.at(0, x), self.at(1, y)));
        html! { polyline class=(class) points=(Vec::from_iter(points).join(" ")) {} }
    }

    pub fn dot(&self, class: &str, (x, y): (f64, f64), radius: f64) -> Markup {
        html! { circle class=(class) cx=(self.at(0, x)) cy=(self.at(1, y)) r=(radius) {} }
    }

    /// The axes with `marks` on them, and below that each class's name in the `key`.
    pub fn draw(&self, marks: Markup, key: &[(&str, &str)]) -> Markup {
        let [across, up] = &self.0;
        let [[left, right], [bottom, top]] = ENDS;
        html! {
            svg viewBox={ "0 0 " (SIZE[0]) " " (SIZE[1]) } role="img" aria-label={ (up.name) " against " (across.name) } {
                @for (value, text) in across.ticks() {
                    line.grid x1=(self.at(0, value)) x2=(self.at(0, value)) y1=(top) y2=(bottom) {}
                    text x=(self.at(0, value)) y=(bottom + 18.0) text-anchor="middle" { (text) }
                }
                @for (value, text) in up.ticks() {
                    line.grid x1=(left) x2=(right) y1=(self.at(1, value)) y2=(self.at(1, value)) {}
                    text x=(left - 6.0) y=(self.at(1, value)) dy="4" text-anchor="end" { (text) }
                }
                text x=(left.midpoint(right)) y=(SIZE[1] - 8.0) text-anchor="middle" { (across.name) }
                text transform="rotate(-90)" x=(-top.midpoint(bottom)) y="12" text-anchor="middle" { (up.name) }
                (marks)
            }
            p.key { @for (class, name) in key { span class=(class) { (name) } " " } }
        }
    }
}
