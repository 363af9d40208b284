//! The file `report.html`. This file has the page of a classifier.

mod advice;
mod answer;
mod chart;
mod events;
mod examples;
mod figures;
mod frame;
mod normal;
mod tables;
mod tally;

pub use normal::NormalPage;

use super::{ASSUMPTION, SmoothingGain, Summary, TrainingReport};
use crate::dataset::Dataset;
use crate::device::Budget;
use crate::fit::calibrate::HeldOut;
use credal_nostd::Model;
use frame::{pairs, section};
use maud::{Markup, html};

/// A model, and its results on the test data or else on the calibration groups.
pub struct Page<'a> {
    pub model: &'a Model<'a>,
    pub report: &'a TrainingReport,
    /// The scores on the report's test data, or without any on its calibration groups.
    pub shown: &'a HeldOut,
    /// The data that an example of each class is drawn from.
    pub examples: &'a Dataset,
    /// The memory that the model was made to fit.
    pub budget: Budget,
}

impl Page<'_> {
    /// The text of the whole HTML file.
    pub fn render(&self) -> String {
        let report = self.report;
        let events = report
            .test_events
            .as_ref()
            .or(report.calibration.events.as_ref());
        let body = events.map_or_else(|| self.of_windows(), |events| self.of_events(events));
        frame::document(self.model, body)
    }

    fn of_windows(&self) -> Markup {
        let report = self.report;
        let gains = report
            .training
            .as_ref()
            .map_or(&[][..], |training| &training.smoothing);
        html! {
            h1 { (self.answer()) }
            p.note { (self.basis()) " " (ASSUMPTION) }
            (frame::warnings(&report.warnings))
            div.pair {
                (section("Accuracy as inputs are rejected", self.rejection_curves()))
                (section("Why it abstains", self.uncertainties()))
            }
            (examples::section_of(self.model, self.examples))
            (section("Answers and abstentions", self.confusion()))
            (section("By class", self.by_class()))
            (section("By group", self.by_group()))
            (section("Classes that it has not learnt", self.unseen_classes()))
            (section("False alarms", self.alarms()))
            @if !gains.is_empty() {
                (section("Smoothing", html! {
                    (pairs(&SmoothingGain::table(gains)))
                    p.note {
                        "These are on the calibration groups, with limits set anew for each row. After a change of class, "
                        "a smoothed answer follows about half this delay later than a single window's, and fully after all of it."
                    }
                }))
            }
            (self.how_it_was_made())
            (section("What to collect next", html! { ul { @for line in self.advice() { li { (line) } } } }))
            (self.limits_and_model())
        }
    }

    fn how_it_was_made(&self) -> Markup {
        html! {
            @if let Some(search) = self.report.training.as_ref().and_then(|training| training.search.as_ref()) {
                (section("What was tried", html! {
                    p { "Each trial changes one part of the usual choice: " (search.usual) "." }
                    (pairs(&search.table()))
                    p.note { (search.conclusion()) "." }
                }))
            }
            (section("What quantisation changed", self.quantisation()))
            (section("Memory", frame::memory(self.model)))
        }
    }

    fn limits_and_model(&self) -> Markup {
        let mut limits = self.report.calibration.table();
        self.report.calibration.limits.extend(&mut limits);
        html! {
            (section("The limits, on the calibration groups", pairs(&limits)))
            details { summary { "The model" } (pairs(&self.report.model.table())) }
        }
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
