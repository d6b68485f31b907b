//! Pictures of one curve, as SVG.

use std::ops::Range;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use plotters::prelude::*;

use crate::output::{self, Output};

pub const WIDTH: u32 = 900;
const HEIGHT: u32 = 600;

/// What an axis is called, and what it spans.
type Axis<'a> = (&'a str, Range<f64>);

pub struct Plot<'a> {
    pub title: &'a str,
    pub x: Axis<'a>,
    pub y: Axis<'a>,
    pub points: &'a [(f64, f64)],
    pub line_width: u32,
}

impl Plot<'_> {
    pub fn save(self, path: &Path) -> Result<()> {
        Output::check(path)?.write(|file| Ok(file.write_all(self.svg()?.as_bytes())?))
    }

    fn svg(self) -> Result<String> {
        // Plotters would never finish labelling such an axis.
        for (name, span) in [&self.x, &self.y] {
            ensure!((span.end - span.start).is_normal(), "the axis '{name}' spans {span:?}");
        }
        // Plotters escapes markup, but XML has no way to spell a control character.
        let title = self.title.replace(char::is_control, " ");
        let [x_decimals, y_decimals] = [&self.x.1, &self.y.1].map(decimals);
        let mut svg = String::new();
        {
            let area = SVGBackend::with_string(&mut svg, (WIDTH, HEIGHT)).into_drawing_area();
            area.fill(&WHITE)?;
            let mut chart = ChartBuilder::on(&area)
                .caption(title, ("sans-serif", 22))
                .margin(20)
                .margin_right(50)
                .x_label_area_size(50)
                .y_label_area_size(70)
                .build_cartesian_2d(self.x.1, self.y.1)?;
            chart
                .configure_mesh()
                .max_light_lines(0)
                .label_style(("sans-serif", 16))
                .x_labels(8)
                .x_label_formatter(&|x| format!("{x:.x_decimals$}"))
                .y_label_formatter(&|y| format!("{y:.y_decimals$}"))
                .x_desc(self.x.0)
                .y_desc(self.y.0)
                .draw()?;
            let line = RGBColor(0, 90, 181).stroke_width(self.line_width);
            chart.draw_series(LineSeries::new(self.points.iter().copied(), line))?;
            area.present()?;
        }
        Ok(svg)
    }
}

/// Enough to tell an axis's labels apart, however narrow it is. They are at most 11.
fn decimals(axis: &Range<f64>) -> usize {
    (-((axis.end - axis.start) / 11.0).log10().floor()).clamp(0.0, 15.0) as usize
}

/// Checks the name that a plot is to have, if there is to be one.
pub fn check_name(path: Option<&Path>) -> Result<()> {
    let is_svg = |path: &Path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("svg"));
    match path.filter(|path| !is_svg(path)) {
        Some(path) => bail!("{}: a plot's name must end in .svg", output::failure(path)),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_axis_without_a_finite_length_is_an_error() {
        for top in [0.0, f64::INFINITY, f64::NAN] {
            let (x, y) = (("time", 0.0..1.0), ("height", 0.0..top));
            let error = Plot { title: "", x, y, points: &[], line_width: 1 }.svg().unwrap_err();
            assert!(error.to_string().contains("'height'"), "{error}");
        }
    }
}
