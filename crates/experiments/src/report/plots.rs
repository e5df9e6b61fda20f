//! Plots as SVG. No font is measured, so that every machine draws the same file.

use anyhow::Result;
use plotters::{
    coord::Shift,
    prelude::*,
    style::text_anchor::{HPos, Pos, VPos},
};

use super::document::literal;
use crate::results::record::FilterShares;

type Canvas<'a> = DrawingArea<SVGBackend<'a>, Shift>;

const WIDTH: u32 = 420;
const INK: RGBColor = RGBColor(34, 34, 34);
const GRID: RGBColor = RGBColor(228, 228, 228);
/// Okabe and Ito's colours, which colour-blind readers can tell apart, with grey for their faint yellow.
const COLOURS: [RGBColor; 8] = [
    RGBColor(0, 114, 178),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(213, 94, 0),
    RGBColor(0, 0, 0),
    RGBColor(204, 121, 167),
    RGBColor(86, 180, 233),
    RGBColor(153, 153, 153),
];
/// No level or score is this large, and the axes' arithmetic overflows on much more.
const MAX_VALUE: f64 = 1e12;
/// A line of more points is drawn without marks.
const MAX_MARKS: usize = 20;

/// One line of a plot.
pub struct Series {
    /// Its name in the legend. A line without one is left out of it.
    pub name: String,
    /// The number of its colour.
    pub colour: usize,
    /// Whether it is dashed.
    pub dashed: bool,
    /// Its points.
    pub points: Vec<(f64, f64)>,
}

/// A plot of lines.
pub struct Lines<'a> {
    /// Its title.
    pub title: &'a str,
    /// What x and y measure.
    pub axes: [&'a str; 2],
    /// Whether x is spaced by powers of 2.
    pub doubling: bool,
    /// Its lines.
    pub series: &'a [Series],
}

impl Lines<'_> {
    /// Draws it.
    pub fn svg(&self) -> Result<String> {
        let named: Vec<_> = self.series.iter().filter(|s| !s.name.is_empty()).collect();
        let longest = named.iter().map(|s| s.name.chars().count()).max();
        let columns = (WIDTH as usize - 20) / (40 + 7 * longest.unwrap_or(0)).min(400);
        let height = 294 + 18 * named.len().div_ceil(columns) as u32;
        drawing(height, self.title, |canvas| {
            self.draw(&canvas.split_vertically(284).0)?;
            for (index, series) in named.iter().enumerate() {
                let x = (20 + index % columns * (400 / columns)) as i32;
                let y = (300 + index / columns * 18) as i32;
                let strokes: &[_] = if series.dashed {
                    &[(0, 8), (14, 22)]
                } else {
                    &[(0, 22)]
                };
                for (from, to) in strokes {
                    canvas.draw(&PathElement::new(
                        [(x + from, y), (x + to, y)],
                        series.pen(),
                    ))?;
                }
                write(canvas, &series.name, (x + 28, y), HPos::Left)?;
            }
            Ok(())
        })
    }

    fn draw(&self, canvas: &Canvas) -> Result<()> {
        let place = |series: &Series| -> Vec<_> {
            let points = series.points.iter();
            points
                .map(|&(x, y)| (if self.doubling { x.log2() } else { x }, y))
                .filter(|(x, y)| x.abs() < MAX_VALUE && y.abs() < MAX_VALUE)
                .collect()
        };
        let lines: Vec<_> = self.series.iter().map(place).collect();
        let range = |coordinate: fn(&(f64, f64)) -> f64| {
            let values = || lines.iter().flatten().map(coordinate);
            let low = values().reduce(f64::min).unwrap_or(0.0);
            let high = values().reduce(f64::max).unwrap_or(0.0);
            let margin = if high - low < 1e-3 {
                1.0
            } else {
                0.04 * (high - low)
            };
            low - margin..high + margin
        };
        let mut chart = ChartBuilder::on(canvas)
            .margin_top(32)
            .margin_left(6)
            .margin_right(16)
            .x_label_area_size(42)
            .y_label_area_size(52)
            .build_cartesian_2d(range(|p| p.0), range(|p| p.1))?;
        // Adding zero turns -0 into 0.
        let number = |value: f64| ((value * 1e3).round() / 1e3 + 0.0).to_string();
        let level = |&x: &f64| match self.doubling {
            true if x.fract() != 0.0 => String::new(),
            true => number(x.exp2()),
            false => number(x),
        };
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(GRID)
            .label_style(font(15))
            .x_labels(10)
            .y_labels(8)
            .x_label_formatter(&level)
            .y_label_formatter(&|&y| number(y))
            .x_desc(self.axes[0])
            .y_desc(self.axes[1])
            .draw()?;
        for (series, points) in self.series.iter().zip(lines) {
            let pen = series.pen();
            if points.len() <= MAX_MARKS {
                chart.draw_series(points.iter().map(|&at| Circle::new(at, 3, pen.filled())))?;
            }
            if series.dashed {
                chart.draw_series(DashedLineSeries::new(points, 6, 5, pen))?;
            } else {
                chart.draw_series(LineSeries::new(points, pen))?;
            }
        }
        Ok(())
    }
}

impl Series {
    fn pen(&self) -> ShapeStyle {
        COLOURS[self.colour % COLOURS.len()].stroke_width(2)
    }
}

/// Each filter's share at each rotation, as two maps on one scale: before and after.
pub fn filter_shares(title: &str, shares: &FilterShares) -> Result<String> {
    const LEFT: i32 = 52;
    const SIZE: (i32, i32) = (352, 120);
    let shade = |share: f32| {
        let mix = |full: u8| (255.0 - (255.0 - f32::from(full)) * share.clamp(0.0, 1.0)) as u8;
        RGBColor(mix(8), mix(48), mix(107)).filled()
    };
    drawing(420, title, |canvas| {
        for (top, name, rows) in [
            (52, "Before", &shares.before),
            (216, "After", &shares.after),
        ] {
            write(canvas, name, (LEFT, top - 10), HPos::Left)?;
            let filters = rows.iter().map(Vec::len).max().unwrap_or(0);
            let x = |filter: usize| LEFT + (filter * SIZE.0 as usize / filters.max(1)) as i32;
            let y = |rotation: usize| top + (rotation * SIZE.1 as usize / rows.len()) as i32;
            for (rotation, row) in rows.iter().enumerate() {
                for (filter, &share) in row.iter().enumerate().filter(|(_, share)| **share > 0.0) {
                    let corners = [(x(filter), y(rotation)), (x(filter + 1), y(rotation + 1))];
                    canvas.draw(&Rectangle::new(corners, shade(share)))?;
                }
                if rotation % rows.len().div_ceil(4) == 0 {
                    let middle = (LEFT - 6, (y(rotation) + y(rotation + 1)) / 2);
                    write(
                        canvas,
                        &format!("{}°", 360 * rotation / rows.len()),
                        middle,
                        HPos::Right,
                    )?;
                }
            }
            for filter in (0..filters).step_by(filters.div_ceil(8).max(1)) {
                let middle = ((x(filter) + x(filter + 1)) / 2, top + SIZE.1 + 10);
                write(canvas, &filter.to_string(), middle, HPos::Center)?;
            }
            canvas.draw(&Rectangle::new(
                [(LEFT, top), (LEFT + SIZE.0, top + SIZE.1)],
                INK,
            ))?;
        }
        write(
            canvas,
            "Filter of the last convolution",
            (LEFT + SIZE.0 / 2, 364),
            HPos::Center,
        )?;
        write(
            canvas,
            "Share of objects that it leads: 0",
            (236, 398),
            HPos::Right,
        )?;
        for step in 0..=10 {
            let corners = [(242 + 12 * step, 392), (254 + 12 * step, 404)];
            canvas.draw(&Rectangle::new(corners, shade(step as f32 / 10.0)))?;
        }
        write(canvas, "1", (380, 398), HPos::Left)
    })
}

/// A titled drawing on white, so that it also shows on a dark page.
fn drawing(height: u32, title: &str, draw: impl FnOnce(&Canvas) -> Result<()>) -> Result<String> {
    let mut svg = String::new();
    {
        let canvas = SVGBackend::with_string(&mut svg, (WIDTH, height)).into_drawing_area();
        canvas.fill(&WHITE)?;
        let style = font(17).pos(Pos::new(HPos::Center, VPos::Center));
        canvas.draw_text(&literal(title), &style, (WIDTH as i32 / 2, 16))?;
        draw(&canvas)?;
        canvas.present()?;
    }
    Ok(svg)
}

fn font(size: u32) -> TextStyle<'static> {
    ("sans-serif", size).into_font().color(&INK)
}

fn write(canvas: &Canvas, text: &str, at: (i32, i32), side: HPos) -> Result<()> {
    Ok(canvas.draw_text(text, &font(15).pos(Pos::new(side, VPos::Center)), at)?)
}
