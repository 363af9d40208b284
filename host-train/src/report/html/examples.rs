//! Draws one input of each class as it was read, so that a wrong reading shows.

use super::frame::{MOST_ROWS, section};
use crate::dataset::{Dataset, Form, Recording};
use crate::support::ui::count;
use base64::prelude::{BASE64_STANDARD, Engine};
use credal_nostd::Model;
use image::{ImageFormat, RgbImage};
use maud::{Markup, html};
use std::collections::HashMap;
use std::io::Cursor;

/// The most channels of a signal that are drawn.
const MOST_LANES: usize = 9;
/// A longer signal is drawn as the lowest and the highest value in each of so many stretches.
const MOST_POINTS: usize = 200;
/// The size of one channel's lane, in the units of the drawing.
const LANE: (usize, usize) = (400, 50);

/// One input of one class.
struct Example<'a> {
    label: &'a str,
    place: String,
    values: &'a [f32],
}

/// The section that shows `data`, which `model` was made from.
pub fn section_of(model: &Model<'_>, data: &Dataset) -> Markup {
    let labels = data.labels();
    let mut by_class = HashMap::<_, Vec<&Recording>>::new();
    for recording in data
        .recordings
        .iter()
        .filter(|recording| !recording.is_made_up)
    {
        by_class
            .entry(recording.label.as_deref())
            .or_default()
            .push(recording);
    }
    let width = data.channels.len();
    let examples = labels.iter().take(MOST_ROWS).filter_map(|label| {
        let own = by_class.get(&Some(label.as_str()))?;
        let longest = own.iter().max_by_key(|recording| recording.values.len())?;
        let samples = model.window().min(data.length(longest));
        let start = (data.length(longest) - samples) / 2;
        Some(Example {
            label,
            place: longest.locate(start),
            values: &longest.values[start * width..][..samples * width],
        })
    });
    let examples = Vec::from_iter(examples);
    let ranges =
        Vec::from_iter((0..width).map(|channel| match model.window() {
            1 => range(data.column(channel).map(|(.., value)| value)),
            _ => {
                range(examples.iter().flat_map(|example| {
                    example.values.iter().copied().skip(channel).step_by(width)
                }))
            }
        }));
    section(
        "The data as it was read",
        html! {
            div.examples {
                @for example in &examples {
                    figure {
                        strong { (example.label) }
                        @match data.form {
                            Form::Images { height, width } => (picture(example, [height, width], &ranges)),
                            _ if model.window() == 1 => (row(example, &ranges)),
                            _ => (signal(example, &data.channels, &ranges)),
                        }
                        figcaption.note { (example.place) }
                    }
                }
            }
            p.note { (key(model, data, &ranges)) }
        },
    )
}

fn key(model: &Model<'_>, data: &Dataset, ranges: &[(f32, f32)]) -> String {
    let channels = data.channels.iter().zip(ranges).take(MOST_LANES);
    let channels =
        Vec::from_iter(channels.map(|(name, (low, high))| format!("{name} from {low} to {high}")));
    let more = match data.channels.len().saturating_sub(MOST_LANES) {
        0 => String::new(),
        more => format!(", and {}", count(more, "more channel")),
    };
    let what = match (data.form, model.window(), model.rate_hz()) {
        (Form::Images { .. }, ..) => "Each picture is one input".into(),
        (_, 1, _) => "Each chart is one row, with its columns from left to right".into(),
        (_, samples, Some(hertz)) => {
            format!("Each chart is a window of up to {samples} samples at {hertz} Hz")
        }
        (_, samples, None) => format!("Each chart is a window of up to {samples} samples"),
    };
    format!(
        "{what}. All share these scales: {}{more}.",
        channels.join(", ")
    )
}

fn range(values: impl Iterator<Item = f32>) -> (f32, f32) {
    values.fold((f32::MAX, f32::MIN), |(low, high), value| {
        (low.min(value), high.max(value))
    })
}

/// The place of `value` in its range, from 0 to 1.
fn share(value: f32, (low, high): (f32, f32)) -> f64 {
    let [value, low, high] = [value, low, high].map(f64::from);
    if high > low {
        (value - low) / (high - low)
    } else {
        0.5
    }
}

/// The line through `shares`, in the `lane`th lane from the top.
fn line(shares: &[f64], lane: usize) -> Markup {
    let stride = shares.len().div_ceil(MOST_POINTS).max(1);
    let extremes = shares
        .chunks(stride)
        .enumerate()
        .flat_map(|(index, stretch)| {
            let ends = [f64::min, f64::max].map(|pick| stretch.iter().copied().reduce(pick));
            ends.into_iter()
                .flatten()
                .take(stretch.len())
                .map(move |share| (index * stride, share))
        });
    let points = extremes.map(|(at, share)| {
        let y = LANE.1 as f64 * (lane as f64 + 0.95 - 0.9 * share);
        format!("{},{y:.0} ", LANE.0 * at / (shares.len() - 1).max(1))
    });
    html! { polyline points=(String::from_iter(points)) {} }
}

fn signal(example: &Example<'_>, channels: &[String], ranges: &[(f32, f32)]) -> Markup {
    let lanes = channels.len().min(MOST_LANES);
    html! {
        svg role="img" aria-label=(example.label) viewBox={ "0 0 " (LANE.0) " " (LANE.1 * lanes) } {
            @for lane in 0..lanes {
                @let values = example.values[lane..].iter().step_by(channels.len());
                (line(&Vec::from_iter(values.map(|&value| share(value, ranges[lane]))), lane))
                text x="2" y=(LANE.1 * lane + 16) { (channels[lane]) }
            }
        }
    }
}

fn row(example: &Example<'_>, ranges: &[(f32, f32)]) -> Markup {
    let shares = example
        .values
        .iter()
        .zip(ranges)
        .map(|(&value, &range)| share(value, range));
    html! {
        svg role="img" aria-label=(example.label) viewBox={ "0 0 " (LANE.0) " " (LANE.1) } {
            (line(&Vec::from_iter(shares), 0))
        }
    }
}

fn picture(example: &Example<'_>, [height, width]: [usize; 2], ranges: &[(f32, f32)]) -> Markup {
    let picture = RgbImage::from_fn(width as u32, height as u32, |x, y| {
        let pixel = &example.values[(y as usize * width + x as usize) * ranges.len()..];
        let channels = if ranges.len() < 3 { [0; 3] } else { [0, 1, 2] };
        channels
            .map(|channel| (255.0 * share(pixel[channel], ranges[channel])) as u8)
            .into()
    });
    let mut png = Cursor::new(Vec::new());
    (picture.write_to(&mut png, ImageFormat::Png)).expect("encoding into memory does no I/O");
    html! { img alt=(example.label) src={ "data:image/png;base64," (BASE64_STANDARD.encode(png.get_ref())) }; }
}
