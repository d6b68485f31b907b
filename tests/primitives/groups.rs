//! Histogram, unique and reduce by key.

use skel::ErrorKind::{Fault, Shape};
use skel::prelude::*;
use skel::{Result, algo};
use support::operators::{START, affine, compose, composition};
use support::{assert_same, backends, check_error, check_run, flags, random, seeded};

use crate::filter::check_kept;
use crate::sizes::ragged;

pub fn histogram(bytes: &Vector<u8>, bins: usize, backend: &Backend) -> Result<Vector<usize>> {
    algo::histogram(bytes, bins, f!(|byte| byte as usize), backend)
}

/// Runs of about `period` equal keys. The same keys come back later.
fn runs(len: usize, period: u64) -> Vec<u32> {
    let mut key = 0;
    let next = |changes| {
        key = (key + u32::from(changes)) % 3;
        key
    };
    flags(period, len, period).into_iter().map(next).collect()
}

/// Lengths, and the periods of their runs.
fn shapes() -> impl Iterator<Item = (usize, u64)> {
    [vec![0, 1], ragged()].concat().into_iter().flat_map(|len| [1, 9, !0].map(|it| (len, it)))
}

#[test]
fn a_histogram_counts_every_item() -> Result<()> {
    for len in [vec![0], ragged()].concat() {
        let bytes = random([len], |bits| (bits % 200) as u8);
        let mut expected = [0; 256];
        bytes.read()?.iter().for_each(|&byte| expected[usize::from(byte)] += 1);
        check_run("counts", &expected, |on| histogram(&bytes, 256, on));
    }
    let nines = Vector::from(vec![9; 100]);
    check_error(Fault, &["index 9", "length of 9"], |on| histogram(&nines, 9, on)?.into_vec());
    Ok(())
}

#[test]
fn unique_keeps_the_first_of_each_run() {
    for (len, period) in shapes() {
        let keys = runs(len, period);
        let mut expected = keys.clone();
        expected.dedup();
        check_kept(format!("{len} in runs of {period}"), algo::unique(&keys), &expected);
    }
}

#[test]
fn reduce_by_key_folds_each_run_in_order() -> Result<()> {
    for (len, period) in shapes() {
        let keys = runs(len, period);
        let values = seeded(1, len, affine);
        let pairs: Vec<_> = keys.iter().zip(&values).collect();
        let fold = |run: &[(&u32, &u32)]| {
            (*run[0].0, run.iter().fold(START, |total, pair| compose(total, *pair.1)))
        };
        let expected: (Vec<_>, Vec<_>) = pairs.chunk_by(|a, b| a.0 == b.0).map(fold).unzip();
        for backend in &backends() {
            let (keys, folds) =
                algo::reduce_by_key(&keys, View::from(&values), START, composition(), backend)?;
            assert_same(backend, format!("keys of {len}"), keys.read()?, &expected.0);
            assert_same(backend, format!("folds of {len}"), folds.read()?, &expected.1);
        }
    }
    check_error(Shape, &["2 keys", "3 values"], |on| {
        algo::reduce_by_key(&[1_u32, 2], &random([3], affine), START, composition(), on)
    });
    Ok(())
}
