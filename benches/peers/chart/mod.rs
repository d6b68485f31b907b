//! The report as SVG charts.

mod curves;
mod speed;

use std::path::Path;

use bench_support::{Result, write};

use crate::report::Report;
use crate::sweep::Sweep;

/// Writes the charts that `report` has figures for, and gives their names.
pub fn write_all(report: &Report, folder: &Path) -> Result<Vec<&'static str>> {
    let charts = [
        ("speed.svg", speed::chart(report, true)?),
        ("speed-cpu.svg", speed::chart(report, false)?),
        ("size.svg", curves::chart(report, Sweep::Size)?),
        ("filter.svg", curves::chart(report, Sweep::Filter)?),
        ("tiling.svg", curves::chart(report, Sweep::Tiling)?),
    ];
    let mut written = Vec::new();
    for (name, svg) in charts {
        let Some(svg) = svg else { continue };
        write(&folder.join(name), &svg)?;
        written.push(name);
    }
    Ok(written)
}

/// Says so if the figures are not those of a full run.
fn caveat(report: &Report, on_gpu: bool) -> &'static str {
    if report.small && on_gpu { " Shrunk cases." } else { "" }
}

/// `items` without repeats, in their order.
fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = Vec::new();
    for item in items {
        if !seen.contains(&item) {
            seen.push(item);
        }
    }
    seen
}
