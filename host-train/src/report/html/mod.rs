//! The file `report.html`: one page without scripts or links. maud escapes all text that goes into
//! it.

mod advice;
mod answer;
mod chart;
mod figures;
mod tables;
mod tally;

use super::{ASSUMPTION, Summary, TextTable, TrainingReport};
use crate::device::Budget;
use crate::fit::calibrate::HeldOut;
use credal_nostd::Model;
use maud::{DOCTYPE, Markup, PreEscaped, html};

/// A model, and its results on the test data or else on the calibration groups.
pub struct Page<'a> {
    pub model: &'a Model<'a>,
    pub report: &'a TrainingReport,
    /// The scores on the report's test data, or without any on its calibration groups.
    pub shown: &'a HeldOut,
    /// The memory that the model was made to fit.
    pub budget: Budget,
}

impl Page<'_> {
    /// The text of the whole HTML file.
    pub fn render(&self) -> String {
        let report = self.report;
        let mut limits = self.report.calibration.table();
        report.calibration.limits.extend(&mut limits);
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { "Model " (format!("{:08x}", self.model.checksum())) }
                    style { (PreEscaped(include_str!("style.css"))) }
                }
                body {
                    h1 { (self.answer()) }
                    p.note { (self.basis()) " " (ASSUMPTION) }
                    @if !report.warnings.is_empty() {
                        ul.warnings { @for warning in &report.warnings { li { "Warning: " (warning) } } }
                    }
                    div.pair {
                        (section("Accuracy as inputs are rejected", self.rejection_curves()))
                        (section("Why it abstains", self.uncertainties()))
                    }
                    (section("Answers and abstentions", self.confusion()))
                    (section("By class", self.by_class()))
                    (section("By group", self.by_group()))
                    (section("False alarms", self.alarms()))
                    (section("What quantisation changed", self.quantisation()))
                    (section("Memory", self.memory()))
                    (section("What to collect next", html! { ul { @for line in self.advice() { li { (line) } } } }))
                    (section("The limits, on the calibration groups", pairs(&limits)))
                    details { summary { "The model" } (pairs(&report.model.table())) }
                }
            }
        };
        page.into_string()
    }

    fn summary(&self) -> &Summary {
        self.report
            .test
            .as_ref()
            .unwrap_or(&self.report.calibration.summary)
    }

    /// The word for one input, such as window or row.
    fn noun(&self) -> &'static str {
        self.shown.data.data.form.noun()
    }
}

fn section(title: &str, contents: Markup) -> Markup {
    html! { section { h2 { (title) } (contents) } }
}

fn pairs(table: &TextTable) -> Markup {
    html! { table.pairs { @for (name, value) in table.rows() { tr { th { (name) } td { (value) } } } } }
}
