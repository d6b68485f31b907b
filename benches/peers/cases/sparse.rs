//! Square sparse matrices times a vector.

use rayon::prelude::*;
use skel::algo::{self, Csr};

use super::{Case, REORDERED, Rows};
use crate::data;
use crate::nvcc::{CudaFile, cuda_file};
use crate::race::Bench;

const SPARSE: CudaFile = cuda_file!("sparse", "-lcusparse");

pub const NAMES: [&str; 3] = ["spmv grid", "spmv uniform", "spmv power law"];

/// At full size the grid has 84 million entries, and the others about 67 million.
pub fn cases(small: bool) -> Vec<Case> {
    let (side, rows) = if small { (256, 1 << 14) } else { (4096, 1 << 22) };
    let [on_grid, uniform, power_law] = NAMES;
    vec![
        Case::gpu(on_grid, SPARSE, move |bench| spmv(bench, side * side, |row| grid(side, row))),
        Case::gpu(uniform, SPARSE, move |bench| {
            spmv(bench, rows, |row| scattered(rows, row, 1 + data::below(31, row, 7)))
        }),
        Case::gpu(power_law, SPARSE, move |bench| {
            spmv(bench, rows, |row| scattered(rows, row, pareto(row).min(rows)))
        }),
    ]
}

/// A point and its four neighbours.
fn grid(side: usize, point: usize) -> impl Iterator<Item = usize> {
    let (y, x) = (point / side, point % side);
    let points = [(y.wrapping_sub(1), x), (y, x.wrapping_sub(1)), (y, x), (y, x + 1), (y + 1, x)];
    points.into_iter().filter(move |&(y, x)| y < side && x < side).map(move |(y, x)| y * side + x)
}

/// `len` ascending columns: a random one from each of as many equal bands.
fn scattered(columns: usize, row: usize, len: usize) -> impl Iterator<Item = usize> {
    let band = columns / len;
    (0..len).map(move |n| n * band + data::below(band, row, 8 + n as u64))
}

/// A row's length, from a Pareto distribution of shape 1.5. The mean is 16.
fn pareto(row: usize) -> usize {
    (5.5 * (1.0 - data::uniform(row, 7)).powf(-1.0 / 1.5)) as usize
}

fn spmv<C: Iterator<Item = usize>>(
    bench: &Bench,
    rows: usize,
    columns_of: impl Fn(usize) -> C + Sync,
) -> Rows {
    let mut offsets = vec![0];
    offsets.par_extend((0..rows).into_par_iter().map(|row| columns_of(row).count() as u32));
    (1..=rows).for_each(|row| offsets[row] += offsets[row - 1]);
    let columns = (0..rows).into_par_iter().flat_map_iter(&columns_of).map(|column| column as u32);
    let columns = Vec::from_par_iter(columns);
    let (values, x) = (data::floats(columns.len(), 1).into_vec()?, data::floats(rows, 2));

    let a =
        Csr::new([rows; 2], offsets.clone().into(), columns.clone().into(), values.clone().into())?;
    let inputs = [offsets[..].into(), columns[..].into(), values[..].into(), x.read()?.into()];
    let race = bench.race(algo::spmv(&a, &x)?).within(REORDERED);
    race.against_cuda("cuSPARSE", "spmv", &inputs, &[rows, values.len()])
}
