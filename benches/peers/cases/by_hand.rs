//! Rayon as a careful user would write it: peers for the CPU, and right answers for all.

use rayon::prelude::*;

/// Correlates a square image with a square filter, with clamped edges. Each weight scales a whole
/// row, so the inner loop vectorises.
pub fn correlate(image: &[f32], weights: &[f32], output: &mut [f32]) {
    let (side, span) = (image.len().isqrt(), weights.len().isqrt());
    let radius = span / 2;
    let rows = output.par_chunks_mut(side).enumerate();
    rows.for_each_with(vec![0.0; side + 2 * radius], |padded, (row, sums)| {
        sums.fill(0.0);
        for (down, weights) in weights.chunks(span).enumerate() {
            let line = &image[clamp(row + down, radius, side) * side..][..side];
            padded[..radius].fill(line[0]);
            padded[radius..][..side].copy_from_slice(line);
            padded[radius + side..].fill(line[side - 1]);
            for (across, weight) in weights.iter().enumerate() {
                sums.iter_mut().zip(&padded[across..]).for_each(|(sum, v)| *sum += weight * v);
            }
        }
    });
}

/// What [`correlate`] writes.
pub fn correlated(image: &[f32], weights: &[f32]) -> Vec<f32> {
    let mut output = vec![0.0; image.len()];
    correlate(image, weights, &mut output);
    output
}

/// The six neighbours less six times the centre, with clamped edges.
pub fn laplacian(volume: &[f32], [planes, rows, columns]: [usize; 3]) -> Vec<f32> {
    let item = |n: usize| {
        let p = n / (rows * columns);
        let r = n / columns % rows;
        let c = n % columns;
        let at = |dp: usize, dr: usize, dc: usize| {
            let row = clamp(p + dp, 1, planes) * rows + clamp(r + dr, 1, rows);
            volume[row * columns + clamp(c + dc, 1, columns)]
        };
        at(0, 1, 1) + at(2, 1, 1) + at(1, 0, 1) + at(1, 2, 1) + at(1, 1, 0) + at(1, 1, 2)
            - 6.0 * volume[n]
    };
    (0..volume.len()).into_par_iter().map(item).collect()
}

/// A matrix's sums along `axis`, taken in `f64`.
pub fn sums_along(matrix: &[f32], [rows, columns]: [usize; 2], axis: usize) -> Vec<f32> {
    const BAND: usize = 64;
    if axis == 1 {
        let sum = |row: &[f32]| row.iter().map(|&v| f64::from(v)).sum::<f64>() as f32;
        return matrix.par_chunks(columns).map(sum).collect();
    }
    let mut sums = vec![0.0; columns];
    sums.par_chunks_mut(BAND).enumerate().for_each(|(band, sums)| {
        let mut totals = [0.0; BAND];
        for row in 0..rows {
            let items = &matrix[row * columns + band * BAND..][..sums.len()];
            totals.iter_mut().zip(items).for_each(|(total, &v)| *total += f64::from(v));
        }
        sums.iter_mut().zip(totals).for_each(|(sum, total)| *sum = total as f32);
    });
    sums
}

/// An inclusive scan, on one thread.
pub fn running_sums(items: &[u32], sums: &mut [u32]) {
    let mut total = 0_u32;
    for (sum, &item) in sums.iter_mut().zip(items) {
        total = total.wrapping_add(item);
        *sum = total;
    }
}

/// An inclusive scan of each row of `len` items.
pub fn running_sums_of_rows(items: &[f32], len: usize, sums: &mut [f32]) {
    sums.par_chunks_mut(len).zip(items.par_chunks(len)).for_each(|(sums, items)| {
        let mut total = 0.0;
        for (sum, item) in sums.iter_mut().zip(items) {
            total += item;
            *sum = total;
        }
    });
}

/// `index - radius`, kept inside `0..len`.
fn clamp(index: usize, radius: usize, len: usize) -> usize {
    index.saturating_sub(radius).min(len - 1)
}
