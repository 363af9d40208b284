//! The file `report.html`. This file has the page of a classifier.

mod advice;
mod answer;
mod chart;
mod figures;
mod frame;
mod normal;
mod tables;
mod tally;

pub use normal::NormalPage;

use super::{ASSUMPTION, Summary, TrainingReport};
use crate::device::Budget;
use crate::fit::calibrate::HeldOut;
use credal_nostd::Model;
use frame::{pairs, section};
use maud::html;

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
        let body = html! {
            h1 { (self.answer()) }
            p.note { (self.basis()) " " (ASSUMPTION) }
            (frame::warnings(&report.warnings))
            div.pair {
                (section("Accuracy as inputs are rejected", self.rejection_curves()))
                (section("Why it abstains", self.uncertainties()))
            }
            (section("Answers and abstentions", self.confusion()))
            (section("By class", self.by_class()))
            (section("By group", self.by_group()))
            (section("Classes that it has not learnt", self.unseen_classes()))
            (section("False alarms", self.alarms()))
            @if let Some(search) = report.training.as_ref().and_then(|training| training.search.as_ref()) {
                (section("What was tried", html! {
                    p { "Each trial changes one part of the usual choice: " (search.usual) "." }
                    (pairs(&search.table()))
                    p.note { (search.conclusion()) "." }
                }))
            }
            (section("What quantisation changed", self.quantisation()))
            (section("Memory", frame::memory(self.model)))
            (section("What to collect next", html! { ul { @for line in self.advice() { li { (line) } } } }))
            (section("The limits, on the calibration groups", pairs(&limits)))
            details { summary { "The model" } (pairs(&report.model.table())) }
        };
        frame::document(self.model, body)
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
