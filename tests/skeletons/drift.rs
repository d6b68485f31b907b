//! Long float sums stay as accurate as a tree of sums is. Equal items drift the most.

use std::fmt::Display;

use skel::Result;
use skel::prelude::*;
use support::{backends, check, is_large_gpu};

const ITEM: f32 = 0.1;

fn items<const N: usize>(shape: [usize; N]) -> impl Source<N, Item = f32> {
    indices(shape).map(f!(|_| ITEM))
}

fn add() -> impl Func<(f32, f32), f32> {
    f!(|a, b| a + b)
}

/// Unoptimised, the CPU takes too long over more.
fn len_for(backend: &Backend) -> usize {
    match backend.memory() {
        _ if is_large_gpu(backend) => 1 << 30,
        None if cfg!(debug_assertions) => 1 << 21,
        _ => 1 << 25,
    }
}

/// Asserts that each of some `sums` is within 1e-5 of `count` items.
#[track_caller]
fn check_sums<const N: usize>(case: impl Display, sums: Array<f32, N>, count: usize) {
    let exact = f64::from(ITEM) * count as f64;
    for &sum in sums.read().unwrap() {
        assert!((f64::from(sum) / exact - 1.0).abs() < 1e-5, "{case}: {sum}, not {exact}");
    }
}

#[test]
fn in_a_reduction() -> Result<()> {
    for backend in &backends() {
        let len = len_for(backend);
        check_sums(backend, items([len]).sum().run(backend)?, len);
        check_sums(backend, items([len]).reduce(0.0, add()).run(backend)?, len);
        check_sums(backend, items([len]).sum().segments(View::from(&[0, len])).run(backend)?, len);
        for lines in [2, 512] {
            let len = len / lines;
            check_sums(backend, items([len, lines]).sum().along(0).run(backend)?, len);
            check_sums(backend, items([lines, len]).reduce(0.0, add()).along(1).run(backend)?, len);
        }
        let (own, other) = (Vector::full([256], 1.0)?, Vector::full([len / 256], ITEM)?);
        let products = pairs(&own, &other).map(f!(|(a, b)| a * b));
        check_sums(backend, products.sum().along(1).run(backend)?, other.len());
    }
    Ok(())
}

#[test]
fn in_a_scan() -> Result<()> {
    for backend in &backends() {
        let len = len_for(backend);
        let sums = items([len]).scan(0.0, add()).run(backend)?;
        check_sums(backend, sums.slice([len - 4..]).run(backend)?, len - 1);
        for lines in [2, 512] {
            let len = len / lines;
            let down = items([len, lines]).scan(0.0, add()).along(0).run(backend)?;
            check_sums(backend, down.index_axis(0, len - 1).run(backend)?, len);
            let across = items([lines, len]).scan(0.0, add()).along(1).run(backend)?;
            check_sums(backend, across.index_axis(1, len - 1).run(backend)?, len);
        }
    }
    Ok(())
}

#[test]
fn in_a_matrix_product() -> Result<()> {
    let depth = 100_003;
    let (a, b) = (Matrix::full([4, depth], ITEM)?, Matrix::full([depth, 5], 1.0)?);
    for backend in &backends() {
        check_sums(backend, a.matmul(&b).run(backend)?, depth);
    }
    Ok(())
}

#[test]
fn a_box_mean_keeps_a_flat_level() {
    for level in [65535.0_f32, 0.1, -3.3e-3, f32::MIN, 1e-42, f32::INFINITY] {
        let flat = Matrix::full([5, 70], level).unwrap();
        for size in [[3, 3], [101, 101]] {
            check(format!("{size:?}"), flat.box_mean(size, Edge::Clamp), flat.read().unwrap());
        }
        let line = flat.index_axis(0, 0).slice([..4]);
        check("a long box", line.box_mean([9999], Edge::Wrap), &[level; 4]);
    }
    let ones = Matrix::full([7, 9], 1.0_f64).unwrap();
    check("f64", ones.box_mean([6, 6], Edge::Reflect), ones.read().unwrap());
}
