//! A figure as SVG: curves in bands of one deviation, or single values with bars.

use super::figure::{FigureRow, PaperFigure};
use crate::support::palette;
use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;

const PANEL: (u32, u32) = (600, 380);
const KEY_WIDTH: u32 = 100;
const TITLE_HEIGHT: u32 = 40;
const MOST_COLUMNS: usize = 3;
const FONT: &str = "sans-serif";
const COLOURS: [RGBColor; 8] = [
    palette::BLUE,
    palette::VERMILION,
    palette::GREEN,
    palette::PURPLE,
    palette::ORANGE,
    palette::SKY_BLUE,
    BLACK,
    palette::GREY,
];

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

impl PaperFigure {
    /// Draws the figure, with a panel for each title that its legend gives.
    pub fn svg(&self) -> Result<Vec<u8>> {
        let mut panels = Vec::<(String, Vec<&FigureRow>)>::new();
        for row in &self.rows {
            let title = (self.legend.panel)(&row.point);
            match panels.iter_mut().find(|(known, _)| *known == title) {
                Some((_, rows)) => rows.push(row),
                None => panels.push((title, vec![row])),
            }
        }
        let columns = panels.len().clamp(1, MOST_COLUMNS);
        let lines = panels.len().div_ceil(columns);
        let size = (
            PANEL.0 * columns as u32,
            PANEL.1 * lines as u32 + TITLE_HEIGHT,
        );
        let mut svg = String::new();
        {
            let whole = SVGBackend::with_string(&mut svg, size).into_drawing_area();
            whole.fill(&WHITE)?;
            let areas = whole
                .titled(self.legend.title, (FONT, 22))?
                .split_evenly((lines, columns));
            for (area, (title, rows)) in areas.iter().zip(&panels) {
                match self.legend.x {
                    Some(x) => curves(area, title, rows, [x, self.legend.y])?,
                    None => bars(area, title, rows, self.legend.y)?,
                }
            }
            whole.present()?;
        }
        Ok(svg.into())
    }
}

fn band(row: &FigureRow) -> [f64; 2] {
    [
        row.point.value - row.deviation,
        row.point.value + row.deviation,
    ]
}

/// The range from the least to the greatest of `values`, widened at each end by `margin` of its
/// length.
fn span(values: impl Iterator<Item = f64> + Clone, margin: f64) -> std::ops::Range<f64> {
    let least = values.clone().fold(f64::INFINITY, f64::min);
    let greatest = values.fold(least + 1e-3, f64::max);
    least - margin * (greatest - least)..greatest + margin * (greatest - least)
}

fn frame<'a, 'b>(
    area: &'a Area<'b>,
    title: &str,
    left: u32,
) -> ChartBuilder<'a, 'a, SVGBackend<'b>> {
    let mut frame = ChartBuilder::on(area);
    frame
        .caption(title, (FONT, 19))
        .margin(14)
        .x_label_area_size(44)
        .y_label_area_size(left);
    frame
}

fn curves(
    area: &Area<'_>,
    title: &str,
    rows: &[&FigureRow],
    [x_name, y_name]: [&str; 2],
) -> Result<()> {
    let x = |row: &FigureRow| row.point.x.unwrap_or_default();
    let xs = span(rows.iter().map(|row| x(row)), 0.0);
    let ys = span(rows.iter().flat_map(|row| band(row)), 0.04);
    let (area, key) = area.split_horizontally(PANEL.0 - KEY_WIDTH);
    let mut chart = frame(&area, title, 62).build_cartesian_2d(xs, ys)?;
    let mut mesh = chart.configure_mesh();
    mesh.max_light_lines(1)
        .light_line_style(TRANSPARENT)
        .bold_line_style(BLACK.mix(0.08))
        .label_style((FONT, 15));
    mesh.x_label_formatter(&|x| format!("{}", (x * 1e6).round() / 1e6));
    mesh.x_desc(x_name).y_desc(y_name).draw()?;

    let curves = rows.chunk_by(|a, b| a.point.measure == b.point.measure);
    for ((curve, colour), y) in curves
        .zip(COLOURS.into_iter().cycle())
        .zip((60..).step_by(20))
    {
        let edge = |side: usize| curve.iter().map(move |row| (x(row), band(row)[side]));
        let outline = Vec::from_iter(edge(0).chain(edge(1).rev()));
        chart.draw_series([Polygon::new(outline, colour.mix(0.13))])?;
        let line = curve.iter().map(|row| (x(row), row.point.value));
        chart.draw_series(LineSeries::new(line, colour.stroke_width(2)))?;
        key.draw(&PathElement::new([(0, y), (16, y)], colour.stroke_width(3)))?;
        key.draw(&Text::new(
            curve[0].point.measure.as_str(),
            (22, y - 6),
            (FONT, 15),
        ))?;
    }
    Ok(())
}

fn bars(area: &Area<'_>, title: &str, rows: &[&FigureRow], name: &str) -> Result<()> {
    let values = span(rows.iter().flat_map(|row| band(row)), 0.08);
    let places = -0.5..rows.len() as f64 - 0.5;
    let mut chart = frame(area, title, 150).build_cartesian_2d(values, places)?;
    let measure = |place: &f64| {
        let row = rows
            .iter()
            .rev()
            .nth(*place as usize)
            .filter(|_| place.fract() == 0.0);
        row.map_or(String::new(), |row| row.point.measure.clone())
    };
    let mut mesh = chart.configure_mesh();
    mesh.max_light_lines(1)
        .light_line_style(TRANSPARENT)
        .bold_line_style(BLACK.mix(0.08))
        .label_style((FONT, 15));
    mesh.x_labels(6)
        .y_labels(rows.len() + 1)
        .y_label_formatter(&measure)
        .x_desc(name)
        .draw()?;
    for (place, row) in rows.iter().rev().enumerate() {
        let at = |value| (value, place as f64);
        chart.draw_series([PathElement::new(
            band(row).map(at),
            COLOURS[0].stroke_width(2),
        )])?;
        chart.draw_series([Circle::new(at(row.point.value), 4, COLOURS[0].filled())])?;
    }
    Ok(())
}
