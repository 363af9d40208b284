//! The page of a model of events, with a timeline of the truth and the verdicts.

use super::Page;
use super::frame::{self, MOST_ROWS, grid, pairs, section};
use crate::dataset::Stream;
use crate::evaluate::events;
use crate::report::{ASSUMPTION, EventCounts, EventSummary};
use crate::support::ui::count;
use credal_nostd::Verdict;
use maud::{Markup, html};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

/// The page has the timelines of this many streams, each up to this many of its events and verdicts.
const MOST_TIMELINES: usize = 3;
const MOST_BARS: usize = 40;

/// A true event or a verdict.
struct Bar<'a> {
    label: &'a str,
    span: Range<usize>,
    /// The style sheet's class for the bar.
    kind: &'static str,
    /// The text that pointing at the bar shows.
    title: String,
}

impl Page<'_> {
    /// The body of the page, for a model with these `events`.
    pub(super) fn of_events(&self, events: &EventSummary) -> Markup {
        let EventCounts {
            found, confused, ..
        } = events.all;
        let row = |(label, counts): (&String, &EventCounts)| {
            let EventCounts {
                events,
                found,
                confused,
                abstained,
                missed,
                false_events,
            } = *counts;
            let counts = [events, found, confused, abstained, missed, false_events];
            [label.clone()]
                .into_iter()
                .chain(counts.map(|count| count.to_string()))
                .collect()
        };
        let names = [
            "class",
            "events",
            "found",
            "confused",
            "abstained",
            "missed",
            "false",
        ];
        html! {
            h1 {
                "The model finds " (found) " of " (count(events.all.events, "event")) " and confuses " (confused)
                ". False events: " (events.false_rate()) "."
            }
            p.note { "Measured on " (self.side()) "." (self.unmet()) " " (ASSUMPTION) }
            (frame::warnings(&self.report.warnings))
            (section("Events", pairs(&events.totals())))
            (section("Truth and verdicts", self.timelines()))
            (section("By class", grid(&names, events.by_class.iter().take(MOST_ROWS).map(row))))
            (super::examples::section_of(self.model, self.examples))
            (self.how_it_was_made())
            (self.limits_and_model())
        }
    }

    /// The streams with the most events and verdicts.
    fn timelines(&self) -> Markup {
        let data = &self.shown.data.data;
        let background = events::background(self.model).unwrap_or_default();
        let labels = Vec::from_iter(self.model.labels());
        let mut streams = BTreeMap::from_iter(data.streams().into_iter().map(|stream| {
            let spans = data.spans(stream.clone()).filter_map(|(index, span)| {
                let label = data.recordings[index].label.as_deref()?;
                let title = format!("true {label}");
                (label != background).then_some(Bar {
                    label,
                    span,
                    kind: "truth",
                    title,
                })
            });
            (stream.start, (stream, Vec::from_iter(spans)))
        }));
        for (detection, case) in self.shown.events.iter().flatten() {
            let label = labels[case.scores.class];
            let verdict = self.model.policy().judge(case.scores).verdict;
            let kind = match verdict {
                Verdict::Accept { .. } if case.is_wrong() => "wrong",
                Verdict::Accept { .. } => "right",
                _ => "chance",
            };
            let title = format!("{label}: {}", verdict.name());
            let bar = Bar {
                label,
                span: detection.span(),
                kind,
                title,
            };
            streams
                .entry(detection.stream.start)
                .and_modify(|(_, bars)| bars.push(bar));
        }
        let mut streams = Vec::from_iter(streams.into_values());
        streams.sort_by_key(|(_, bars)| Reverse(bars.len()));
        html! {
            @for (stream, bars) in streams.into_iter().take(MOST_TIMELINES) { (self.timeline(stream, bars)) }
            p.key {
                span.bar.truth { "true event" } " " span.bar.right { "accepted rightly" } " "
                span.bar.wrong { "confused or false" } " " span.bar.chance { "abstained" }
            }
        }
    }

    /// A lane for each class, with its true events above the verdicts that name it.
    fn timeline(&self, stream: Stream, mut bars: Vec<Bar<'_>>) -> Markup {
        let data = &self.shown.data.data;
        bars.sort_by_key(|bar| bar.span.start);
        let whole = data.stream_length(stream.clone());
        let length = bars
            .get(MOST_BARS)
            .map_or(whole, |first_hidden| first_hidden.span.start);
        let mut lanes = BTreeMap::<&str, Vec<_>>::new();
        for bar in bars.iter().take(MOST_BARS) {
            lanes.entry(bar.label).or_default().push(bar);
        }
        let place = |span: &Range<usize>| {
            let [start, end] =
                [span.start, span.end].map(|at| 100.0 * at.min(length) as f64 / length as f64);
            format!("left:{start:.2}%;width:{:.2}%", end - start)
        };
        let time = match self.model.rate_hz() {
            Some(hertz) => format!("{:.1} s", length as f32 / hertz),
            None => count(length, "sample"),
        };
        html! {
            table.timeline {
                caption { (time) " from " (data.recordings[stream.start].locate(0)) }
                @for (label, bars) in lanes {
                    tr { th { (label) } td { @for bar in bars { span class=(bar.kind) style=(place(&bar.span)) title=(bar.title) {} } } }
                }
            }
        }
    }
}
