//! Map, Reduce and Scan on a GPU: at a size that fills it, and down to where a call's cost is all.

use std::mem::offset_of;

use bytemuck::NoUninit;
use rayon::prelude::*;
use skel::Number;
use skel::prelude::*;

use super::{Case, REORDERED, Rows, gpu_len};
use crate::check::Outcome;
use crate::data;
use crate::foreign::Foreign;
use crate::nvcc::{CudaFile, cuda_file};
use crate::race::Bench;

const MAP: CudaFile = cuda_file!("map");
const REDUCE: CudaFile = cuda_file!("reduce");
const SCAN: CudaFile = cuda_file!("scan");

/// As [`REORDERED`], for `f64`.
const REORDERED_DOUBLES: f32 = 1e-12;

pub fn cases(small: bool) -> Vec<Case> {
    let full = gpu_len(small).ilog2();
    let sweep = &Vec::from_iter((10..=full).step_by(2))[..];
    let mut cases = Vec::new();
    let mut add = |name: &str, file, powers: &[u32], run: fn(&Bench, usize) -> Rows| {
        let case = |&n: &u32| Case::gpu(format!("{name} 2^{n}"), file, move |it| run(it, 1 << n));
        cases.extend(powers.iter().map(case));
    };

    add("copy", MAP, &[full], |bench, len| {
        let x = data::shared_floats(len);
        bench.race(x).against_cuda("cudaMemcpy", "copy", &[x.read()?.into()], &[len])
    });
    add("saxpy", MAP, sweep, |bench, len| {
        let x = data::shared_floats(len);
        let y = data::floats(len, 2);
        let a = 2.5_f32;
        let race = bench.race(x.zip(&y).map(f!(|(x, y)| a * x + y)));
        race.against_cuda("CUB", "saxpy", &[x.read()?.into(), y.read()?.into()], &[len])
    });
    add("map u8", MAP, &[full], |bench, len| {
        let x = data::bytes(len, 5);
        against_cub(bench, x.map(f!(|v| 3 * v + 1)), 0.0, "affine_u8", &x)
    });
    add("map f64", MAP, &[full], |bench, len| {
        let x = data::doubles(len, 1);
        against_cub(bench, x.map(f!(|v| 3.0 * v + 1.0)), 0.0, "affine_f64", &x)
    });

    add("sum u8", REDUCE, &[full], |bench, len| {
        let x = data::bytes(len, 5);
        against_cub(bench, x.sum(), 0.0, "sum_u8", &x)
    });
    add("sum f32", REDUCE, sweep, |bench, len| {
        let x = data::shared_floats(len);
        against_cub(bench, x.sum(), REORDERED, "sum_f32", x)
    });
    add("sum f64", REDUCE, &[full], |bench, len| {
        let x = data::doubles(len, 1);
        against_cub(bench, x.sum(), REORDERED_DOUBLES, "sum_f64", &x)
    });
    add("sum read back", REDUCE, &[10], sum_read_back);
    // A user's operator on floats keeps its operands in order. CUB has no such reduction.
    add("reduce in order", REDUCE, &[full], |bench, len| {
        let x = data::shared_floats(len);
        let race = bench.race(x.reduce(0.0, f!(|a, b| a + b))).within(REORDERED);
        race.against_cuda("CUB sum", "sum_f32", &[x.read()?.into()], &[len])
    });
    add("reproducible sum f32", REDUCE, &[full], |bench, len| {
        let x = data::shared_floats(len);
        bench.race(x.sum().reproducible()).within(REORDERED).against_skel("our sum", x.sum())
    });
    add("reproducible sum f64", REDUCE, &[full], |bench, len| {
        let x = data::doubles(len, 1);
        bench
            .race(x.sum().reproducible())
            .within(REORDERED_DOUBLES)
            .against_skel("our sum", x.sum())
    });
    add("squared distance", REDUCE, &[full], squared_distance);

    add("argmin u8", REDUCE, &[full], |it, len| argmin(it, &data::bytes(len, 5), "argmin_u8"));
    add("argmin f32", REDUCE, sweep, |it, len| argmin(it, data::shared_floats(len), "argmin_f32"));
    add("argmin f64", REDUCE, &[full], |it, len| argmin(it, &data::doubles(len, 1), "argmin_f64"));

    add("scan u32", SCAN, sweep, |bench, len| {
        let x = data::integers(len, 3);
        against_cub(bench, x.scan(0, f!(|a, b| a + b)), 0.0, "scan_u32", &x)
    });
    add("scan f32", SCAN, &[full], |bench, len| {
        let x = data::shared_floats(len);
        against_cub(bench, x.scan(0.0, f!(|a, b| a + b)), REORDERED, "scan_f32", x)
    });
    cases
}

/// For a `skeleton` and a `function` that both read `x` alone.
fn against_cub<T: Outcome + NoUninit, const N: usize>(
    bench: &Bench,
    skeleton: impl Source<N, Item = T>,
    tolerance: f32,
    function: &str,
    x: &Vector<T>,
) -> Rows {
    let race = bench.race(skeleton).within(tolerance);
    race.against_cuda("CUB", function, &[x.read()?.into()], &[x.len()])
}

fn argmin<T: Outcome + Number + NoUninit>(bench: &Bench, x: &Vector<T>, function: &str) -> Rows {
    let sizes = [x.len(), offset_of!((T, [usize; 1]), 0), offset_of!((T, [usize; 1]), 1)];
    bench.race(x.argmin()).against_cuda("CUB", function, &[x.read()?.into()], &sizes)
}

/// Each call waits until the host has the sum.
fn sum_read_back(bench: &Bench, len: usize) -> Rows {
    let x = data::shared_floats(len);
    let again = |total: &mut Scalar<f32>, backend: &_| {
        x.sum().run_into(&mut *total, backend)?;
        total.get().map(drop)
    };
    let race = bench.race_repeating(|backend| x.sum().run(backend), again).within(REORDERED);
    race.against_cuda("CUB", "sum_read_back", &[x.read()?.into()], &[len])
}

/// `x` and `y` are the halves of one array, so that CUB's plain sum of it reads each just once.
fn squared_distance(bench: &Bench, len: usize) -> Rows {
    let both = data::floats(2 * len, 1);
    let x = both.slice([..len]);
    let y = both.slice([len..]);
    let items = both.read()?;
    let squares = items.split_at(len).into_par_iter().map(|(x, y)| f64::from(x - y).powi(2));
    let race = bench.race(x.zip(y).map(f!(|(x, y)| (x - y) * (x - y))).sum());
    let race = race.expecting(vec![squares.sum::<f64>() as f32]).within(REORDERED);
    let reading = ("CUB sum of both", Foreign::Floor { function: "sum_f32", seconds: 0.0 });
    race.over(len, size_of_val(items)).against(&[reading], &[items.into()], &[2 * len])
}
