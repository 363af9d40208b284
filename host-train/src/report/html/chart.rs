//! Draws a chart as inline SVG, with its key as HTML.
//!
//! The style sheet turns black into the page's text colour and white into its background, so that
//! charts follow a dark theme.

use anyhow::Result;
use maud::{Markup, PreEscaped, html};
use plotters::prelude::*;
use std::ops::Range;

/// plotters rounds to whole units, so a chart is drawn at twice the size that the page shows.
const SIZE: (u32, u32) = (960, 680);
const FONT: (&str, u32) = ("sans-serif", 31);

/// An axis with its title and its range. Values beyond the range are drawn at its end.
pub struct ChartAxis {
    pub title: String,
    pub range: Range<f64>,
    /// Whether the values are shares, which the ticks show as percentages.
    pub is_percent: bool,
}

/// The way in which a series' points are drawn.
#[derive(Clone, Copy)]
pub enum Mark {
    Line,
    BoldLine,
    DashedLine,
    Dots,
    /// Translucent dots, for so many that they overlap.
    FaintDots,
    /// A large dot with a halo, which stands out on top of lines.
    Highlight,
}

/// Points that are drawn alike, and have one entry in the key.
pub struct ChartSeries {
    pub name: &'static str,
    pub mark: Mark,
    pub colour: RGBColor,
    pub points: Vec<(f64, f64)>,
}

/// A chart of several series, of which later ones are drawn over earlier ones.
pub struct Chart {
    pub x: ChartAxis,
    pub y: ChartAxis,
    pub series: Vec<ChartSeries>,
}

impl Chart {
    /// The chart, and below it the key, which names the topmost series first.
    pub fn markup(&self) -> Markup {
        let svg = self.svg().expect("drawing into a string does no I/O");
        html! {
            // plotters escapes all the text that it writes.
            div role="img" aria-label={ (self.y.title) " against " (self.x.title) } { (PreEscaped(svg)) }
            p.key {
                @for series in self.series.iter().rev() {
                    span class=(series.mark.key_class()) style=[colour_style(series.colour)] { (series.name) } " "
                }
            }
        }
    }

    fn svg(&self) -> Result<String> {
        let mut svg = String::new();
        self.draw(SVGBackend::with_string(&mut svg, SIZE))?;
        Ok(svg)
    }

    fn draw(&self, backend: SVGBackend<'_>) -> Result<()> {
        let area = backend.into_drawing_area();
        let mut chart = ChartBuilder::on(&area)
            .margin_top(24)
            .margin_right(36)
            .x_label_area_size(84)
            .y_label_area_size(124)
            .build_cartesian_2d(self.x.range.clone(), self.y.range.clone())?;
        chart
            .configure_mesh()
            .x_labels(7)
            .y_labels(7)
            .x_label_formatter(&|&x| self.x.tick_label(x))
            .y_label_formatter(&|&y| self.y.tick_label(y))
            .x_desc(&self.x.title)
            .y_desc(&self.y.title)
            .label_style(FONT)
            .axis_style(TRANSPARENT)
            .light_line_style(TRANSPARENT)
            .bold_line_style(BLACK.mix(0.12).stroke_width(2))
            .draw()?;
        for series in &self.series {
            let points = (series.points.iter()).map(|&(x, y)| (self.x.clamp(x), self.y.clamp(y)));
            let stroke = |width| series.colour.stroke_width(width);
            let dots = |radius: u32, colour: RGBAColor| {
                (points.clone()).map(move |point| Circle::new(point, radius, colour.filled()))
            };
            match series.mark {
                Mark::Line => chart.draw_series(LineSeries::new(points, stroke(3))),
                Mark::BoldLine => chart.draw_series(LineSeries::new(points, stroke(6))),
                Mark::DashedLine => {
                    chart.draw_series(DashedLineSeries::new(points, 10, 8, stroke(3)))
                }
                Mark::Dots => chart.draw_series(dots(5, series.colour.into())),
                Mark::FaintDots => chart.draw_series(dots(5, series.colour.mix(0.35))),
                Mark::Highlight => {
                    chart.draw_series(dots(14, WHITE.into()).chain(dots(10, series.colour.into())))
                }
            }?;
        }
        Ok(area.present()?)
    }
}

impl ChartAxis {
    fn clamp(&self, value: f64) -> f64 {
        value.clamp(self.range.start, self.range.end)
    }

    fn tick_label(&self, value: f64) -> String {
        let rounded = |value: f64| (value * 1e6).round() / 1e6;
        match self.is_percent {
            true => format!("{}%", rounded(100.0 * value)),
            false => rounded(value).to_string(),
        }
    }
}

impl Mark {
    /// The class by which the style sheet chooses the key's symbol.
    fn key_class(self) -> &'static str {
        match self {
            Self::Line | Self::BoldLine => "line",
            Self::DashedLine => "dashes",
            Self::Dots | Self::FaintDots | Self::Highlight => "dot",
        }
    }
}

/// The inline style that colours a key's symbol; `None` for black, which follows the text.
fn colour_style(colour: RGBColor) -> Option<String> {
    let RGBColor(red, green, blue) = colour;
    (colour != BLACK).then(|| format!("--colour:#{red:02x}{green:02x}{blue:02x}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn titles_stay_text_and_an_infinite_value_lies_at_its_axis_end() {
        let markup = |far: f64| {
            let axis = || ChartAxis {
                title: "</svg><script>".into(),
                range: 0.0..1.0,
                is_percent: false,
            };
            let series = ChartSeries {
                name: "<script>",
                mark: Mark::DashedLine,
                colour: BLACK,
                points: vec![(0.0, 0.5), (far, 0.5)],
            };
            let chart = Chart {
                x: axis(),
                y: axis(),
                series: vec![series],
            };
            chart.markup().into_string()
        };
        let infinite = markup(f64::INFINITY);
        assert!(infinite.contains("&lt;script&gt;") && !infinite.contains("<script>"));
        assert_eq!(infinite, markup(1.0));
        assert_ne!(infinite, markup(0.9));
    }
}
