//! A picture of 2F against frequency.

use std::path::Path;

use anyhow::Result;

use super::bank;
use super::outcome::Spectrum;
use crate::plot::{Plot, WIDTH};

pub fn save(path: &Path, spectrum: &Spectrum) -> Result<()> {
    let two_f = &spectrum.two_f[0];
    let point = |bin| (spectrum.frequency(bin), f64::from(two_f[bin]));
    let plot = Plot {
        title: &bank::describe(&spectrum.template),
        x: ("Frequency (Hz)", spectrum.frequency(0)..spectrum.frequency(two_f.len())),
        y: ("2F", 0.0..f64::from(spectrum.peak().1).max(1.0) * 1.05),
        points: &extremes(two_f).map(point).collect::<Vec<_>>(),
        line_width: 1,
    };
    plot.save(path)
}

/// Where `values` are least and greatest in each column of pixels, which is all that would show.
fn extremes(values: &[f32]) -> impl Iterator<Item = usize> {
    let width = values.len().div_ceil(WIDTH as usize);
    values.chunks(width).enumerate().flat_map(move |(number, column)| {
        let order = |&a: &usize, &b: &usize| column[a].total_cmp(&column[b]);
        let mut ends = [(0..column.len()).min_by(order), (0..column.len()).max_by(order)];
        ends.sort();
        ends.into_iter().flatten().map(move |at| number * width + at)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_million_bins_are_thinned_without_losing_a_peak() {
        let peaks = [0, 123_457, 999_999];
        let mut values = vec![4.0; 1_000_000];
        peaks.iter().for_each(|&bin| values[bin] = 50.0);
        let kept: Vec<_> = extremes(&values).collect();
        assert!(kept.len() <= 2 * WIDTH as usize && kept.is_sorted());
        assert!(peaks.iter().all(|bin| kept.contains(bin)));
    }
}
