//! The shares as bars: a group for each kind of work, with a bar for each backend.

use anyhow::Result;
use plotters::coord::combinators::BindKeyPoints;
use plotters::prelude::*;

use super::Column;
use super::work::WORK;
use crate::plot::WIDTH;

pub fn svg(columns: &[Column]) -> Result<String> {
    // The bars of a group, and a gap. The first group is at the top.
    let pitch = columns.len() as i32 + 1;
    let top_of = |n: usize| (WORK.len() - n) as i32 * pitch;
    let name_at = |y: &i32| WORK[WORK.len() - 1 - (y / pitch) as usize].name.to_string();
    let middles = (0..WORK.len()).map(|n| top_of(n) - pitch / 2).collect();
    let shares = columns.iter().flat_map(|it| (0..WORK.len()).map(|n| it.share(n)));
    let longest = shares.filter(|share| share.is_finite()).fold(1.0, f64::max);

    let mut svg = String::new();
    {
        let height = 110 + 14 * top_of(0) as u32;
        let area = SVGBackend::with_string(&mut svg, (WIDTH, height)).into_drawing_area();
        area.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&area)
            .margin(20)
            .x_label_area_size(50)
            .y_label_area_size(170)
            .build_cartesian_2d(0.0..1.3 * longest, (0..top_of(0)).with_key_points(middles))?;
        chart
            .configure_mesh()
            .disable_y_mesh()
            .max_light_lines(0)
            .label_style(("sans-serif", 16))
            .y_label_formatter(&name_at)
            .x_desc("speed, as a share of that backend's own copy")
            .draw()?;
        for (place, column) in (0..).zip(columns) {
            let colour = Palette99::pick(place as usize).filled();
            let bar = |n| {
                let top = top_of(n) - place;
                Rectangle::new([(0.0, top), (column.share(n), top - 1)], colour)
            };
            chart
                .draw_series((0..WORK.len()).map(bar))?
                .label(column.backend.to_string())
                .legend(move |(x, y)| Rectangle::new([(x, y - 6), (x + 14, y + 6)], colour));
        }
        let mut legend = chart.configure_series_labels();
        legend.position(SeriesLabelPosition::UpperRight).label_font(("sans-serif", 16)).draw()?;
        area.present()?;
    }
    Ok(svg)
}
