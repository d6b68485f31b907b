//! The same input on the same device gives the same bits, whatever the timing or the thread count.

use skel::prelude::*;
use support::operators::float;
use support::sizes::{TILE, on_large_gpus};
use support::{check_repeats, random};

#[test]
fn float_sums_and_scans_repeat() {
    for len in [vec![80 * TILE + 1], on_large_gpus(vec![1100 * TILE + 1])].concat() {
        let x = random([len], float);
        check_repeats("sum", x.sum());
        check_repeats("scan", x.scan(0.0, f!(|a, b| a + b)));
    }
}

#[test]
fn float_sums_along_axes_repeat() {
    check_repeats("columns", random([40_001, 5], float).sum().along(0));
    check_repeats("rows", random([5, 40_001], float).sum().along(1));
    let x = random([150, 300], float);
    check_repeats("matmul", x.matmul(x.transpose()));
}

#[test]
fn a_float_scan_of_one_long_segment_repeats() {
    let (x, starts) = (Vector::from(vec![0.1_f32; 250_000]), Vector::from(vec![false; 250_000]));
    check_repeats("tenths", x.scan(0.0, f!(|a, b| a + b)).segmented(&starts));
}
