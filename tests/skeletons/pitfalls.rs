//! Faults that other libraries shipped. Those of whole processes are in `processes.rs`, and those of
//! user functions' arithmetic in `tests/language`.

use std::thread;

use skel::Result;
use skel::prelude::*;
use support::operators::float;
use support::reference::tabulate;
use support::{assert_same, backends, check, check_on, devices, is_large_gpu, random};

#[test]
fn a_scan_may_take_more_than_65535_blocks() -> Result<()> {
    let ones = Vector::from(vec![1_u32; 67_108_865]);
    for backend in backends() {
        let sums = ones.scan(0, f!(|a, b| a + b)).run(&backend)?;
        let sample: Vec<_> = sums.read()?.iter().step_by(1024).copied().collect();
        let expected: Vec<_> = (1..=67_108_865).step_by(1024).collect();
        assert_same(&backend, "every 1024th of 67,108,865 sums", &sample, &expected);
    }
    Ok(())
}

#[test]
fn a_scan_may_have_2_to_the_31_items_on_a_large_gpu() -> Result<()> {
    for backend in backends() {
        let len = if is_large_gpu(&backend) { (1 << 31) - 1 } else { (1 << 16) - 1 };
        let least =
            Vector::from(vec![1_u8; len]).scan(u8::MAX, f!(|a, b| a.min(b))).run(&backend)?;
        assert_same(&backend, "minima of ones", least.read()?, &vec![1; len]);
    }
    Ok(())
}

#[test]
fn a_device_counts_past_32_bits() {
    for backend in devices() {
        // Either length takes 64-bit indices.
        let len: usize = if is_large_gpu(&backend) { (1 << 32) + 5 } else { (1 << 30) + 5 };
        let expected = (len as u128 * (len as u128 - 1) / 2) as usize;
        check_on(&backend, "sum of positions", indices([len]).map(f!(|[n]| n)).sum(), &[expected]);
    }
}

#[test]
fn empty_input_gives_the_identity() {
    let none = Vector::<i64>::from(vec![]);
    check("sum", none.sum(), &[0]);
    check("product", none.product(), &[1]);
}

#[test]
fn operands_are_not_swapped() {
    let maps = Vector::from(vec![(2, 1), (3, 5), (5, 2)]);
    let scan = maps.scan((1, 0), f!(|(a, b), (c, d)| (a * c, b * c + d)));
    check("affine maps", scan, &[(2, 1), (6, 8), (30, 42)]);
}

#[test]
fn the_operator_sees_no_padding() {
    const NONE: (i32, i32) = (-1, -1);
    /// Intervals that do not touch are a division by zero, even if the result is never used.
    #[skel::func]
    fn join(a: (i32, i32), b: (i32, i32)) -> (i32, i32) {
        if a.0 < 0 {
            b
        } else if b.0 < 0 {
            a
        } else {
            (a.0 / (a.1 == b.0) as i32, b.1)
        }
    }
    for len in [1, 33, 1001, 4097, 140_001] {
        let intervals: Vector<_> = (0..len).map(|n| (n, n + 1)).collect();
        let expected: Vec<_> = (0..len).map(|n| (0, n + 1)).collect();
        check("scan", intervals.scan(NONE, f!(|a, b| join(a, b))), &expected);
        check("reduce", intervals.reduce(NONE, f!(|a, b| join(a, b))), &[(0, len)]);
    }
}

#[test]
fn a_tiny_reduction_needs_no_lock_step() {
    check("1 + 2", Vector::from(vec![1_u32, 2]).sum(), &[3]);
}

#[test]
fn min_starts_from_infinity() {
    check("infinities", Vector::from(vec![f32::INFINITY; 10]).min(), &[f32::INFINITY]);
}

#[test]
fn a_border_index_is_folded_as_often_as_it_takes() {
    let (x, ones) = (Vector::from(vec![1, 2, 3]), Vector::from(vec![1; 9]));
    check("wrap", x.convolve(&ones, Edge::Wrap), &[18, 18, 18]);
    check("clamp", x.convolve(&ones, Edge::Clamp), &[16, 18, 20]);
    check("reflect", x.convolve(&ones, Edge::Reflect), &[20, 18, 16]);
}

#[test]
fn an_even_filter_has_scipys_centre() {
    let (x, filter) = (Vector::from(vec![1, 2, 3, 4]), Vector::from(vec![1, 10]));
    check("correlate", x.correlate(&filter, Edge::Constant(0)), &[10, 21, 32, 43]);
    check("convolve", x.convolve(&filter, Edge::Constant(0)), &[12, 23, 34, 40]);
}

#[test]
fn flat_and_large_filters_keep_the_border() -> Result<()> {
    // How many of the items within `radius` of `at` lie inside: 4, 5, 6, 7, 7 for a radius of 3.
    let inside = |at: usize, radius: usize, len: usize| {
        (at.min(radius) + 1 + (len - 1 - at).min(radius)) as f32
    };
    for (len, [down, across]) in [(100, [0, 3]), (128, [6, 6])] {
        let ones = Matrix::full([len, len], 1.0_f32)?;
        let filter = Matrix::full([2 * down + 1, 2 * across + 1], 1.0)?;
        let expected = tabulate([len, len], |[r, c]| inside(r, down, len) * inside(c, across, len));
        check("ones", ones.convolve(&filter, Edge::Constant(0.0)), &expected);
    }
    Ok(())
}

#[test]
fn a_box_mean_does_not_spread_a_nan() {
    let x = Vector::from(vec![1.0, f32::NAN, 1.0, 1.0, 1.0, 1.0]);
    check("box", x.box_mean([3], Edge::Clamp), &[f32::NAN, f32::NAN, f32::NAN, 1.0, 1.0, 1.0]);
}

#[test]
fn odd_tiling_factors_leave_nothing_unwritten() -> Result<()> {
    let filter = random([17, 17], float);
    for backend in devices() {
        for x in [random([125, 1920], float), random([45, 4112], float)] {
            let blur = x.convolve(&filter, Edge::Clamp);
            let untiled = blur.tiling(1).run(&backend)?;
            for factor in [3, 7, 15] {
                let case = format!("tiling {factor}");
                check_on(&backend, case, blur.tiling(factor), untiled.read()?);
            }
        }
    }
    Ok(())
}

#[test]
fn host_and_device_agree_on_layouts() {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Element)]
    struct Point {
        p: [f32; 3],
        w: f32,
    }
    let points: Vector<_> =
        (0..9_u8).map(f32::from).map(|w| Point { p: [1.0, 2.0, w], w: -w }).collect();
    let tagged: Vector<_> = (0..9_u8).map(|n| (n, f64::from(n) / 3.0)).collect();
    let expected = tabulate([9], |[n]| {
        (Point { p: [-(n as f32), 1.0, 2.0], w: n as f32 }, (n as u8 + 1, n as f64 / 3.0 * 2.0))
    });
    let turned = points.zip(&tagged).map(f!(|(it, (tag, value))| {
        (Point { p: [it.w, it.p[0], it.p[1]], w: it.p[2] }, (tag + 1, value * 2.0))
    }));
    check("fields", turned, &expected);
}

#[test]
fn shared_memory_fits_wide_items() {
    let x = Vector::from(vec![1_u64 << 40, 1, 2]);
    let starts = Vector::from(vec![true, false, true]);
    check("u64", x.scan(0, f!(|a, b| a + b)).segmented(&starts), &[1 << 40, (1 << 40) + 1, 2]);
}

#[test]
fn an_array_may_move_between_threads() -> Result<()> {
    for backend in &backends() {
        let upload = || Vector::from(vec![2_u32; 1000]).run(backend);
        let x = thread::scope(|scope| scope.spawn(upload).join().unwrap())?;
        let sum = move || x.sum().run(backend)?.get();
        assert_eq!(thread::scope(|scope| scope.spawn(sum).join().unwrap())?, 2000, "{backend}");
    }
    Ok(())
}

#[test]
fn threads_do_not_share_a_kernels_arguments() {
    let zeros = Vector::from(vec![0_u32; 1000]);
    for backend in &backends() {
        let add = |t: u32| {
            for _ in 0..50 {
                check_on(backend, format!("thread {t}"), zeros.map(f!(|v| v + t)), &[t; 1000]);
            }
        };
        add(8);
        thread::scope(|scope| (0..8).for_each(|t| drop(scope.spawn(move || add(t)))));
    }
}
