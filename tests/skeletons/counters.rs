//! What fusion, residence and the caches save, as the counters show it.

use skel::prelude::*;
use skel::{Counters, Result};
use support::child::is_alone;
use support::operators::{ODD_SCALE, START, affine, compose, composition, integer};
use support::reference::{self, Order, item, tabulate};
use support::{assert_same, backends, check_cost, check_on, devices, random};

#[test]
fn map_map_reduce_is_one_pass() {
    let x = random([100_001], integer);
    let expected = reference::map(&x, |v| (v >> 20) + 1).into_iter().sum();
    check_cost(x.map(f!(|v| v >> 20)).map(f!(|v| v + 1)).sum(), &[expected], (1, 0));
}

#[test]
fn maps_and_zips_fuse_after_a_scan() {
    let x = random([1001], affine);
    let scanned = reference::scan(&x, None, Order::PLAIN, START, compose);
    let expected = tabulate([1001], |[n]| !scanned[n] ^ item(&x, [n]));
    let scan = x.scan(START, composition());
    check_cost(scan.map(f!(|v| !v)).zip(&x).map(f!(|(a, b)| a ^ b)), &expected, (1, 0));
}

#[test]
fn maps_and_zips_fuse_around_a_stencil() {
    let x = random([1001], integer);
    let expected = tabulate([1001], |[n]| !item(&x, [(n + 1) % 1001]) & item(&x, [n]));
    let stencil = x.map(f!(|v| !v)).map_overlap([1], Edge::Wrap, f!(|w| w[1]));
    check_cost(stencil.zip(&x).map(f!(|(a, b)| a & b)), &expected, (1, 0));
}

#[test]
fn a_scan_before_a_reduction_takes_one_temporary() {
    let x = random([1001], affine);
    let scanned = Vector::from(reference::scan(&x, None, Order::PLAIN, START, compose));
    let expected = reference::reduce(&scanned, None, 0, u32::wrapping_add);
    check_cost(x.scan(START, composition()).sum(), &expected, (2, 1));
}

#[test]
fn a_loop_of_runs_transfers_allocates_and_loads_nothing() -> Result<()> {
    // Other tests would take buffers from the pool.
    if !is_alone() {
        return Ok(());
    }
    let step = |x: &mut Vector<u32>, round: u32, backend: &Backend| {
        let total = x.scan(START, composition()).sum().run(backend)?;
        x.update(f!(|v| (v + total + round) | ODD_SCALE)).run(backend)
    };
    let mut expected = random([100_001], affine);
    for round in 0..12 {
        let scanned = reference::scan(&expected, None, Order::PLAIN, START, compose);
        let added = scanned.into_iter().fold(round, u32::wrapping_add);
        expected = reference::map(&expected, |v| v.wrapping_add(added) | ODD_SCALE).into();
    }
    for backend in backends() {
        let mut x = random([100_001], affine);
        (0..2).try_for_each(|round| step(&mut x, round, &backend))?;
        let warm = backend.counters();
        (2..12).try_for_each(|round| step(&mut x, round, &backend))?;
        let Counters { uploads, downloads, allocations, kernels_loaded, passes, .. } =
            backend.counters() - warm;
        assert_eq!([uploads, downloads, allocations, kernels_loaded], [0; 4], "{backend}");
        assert_eq!(passes, 30, "{backend}");
        assert_same(&backend, "twelve rounds", x.read()?, expected.read()?);
    }
    Ok(())
}

#[test]
fn another_captured_value_or_length_loads_no_kernel() {
    for backend in devices() {
        for (gain, len) in [(3, 100), (5, 100), (7, 2000)] {
            let x = random([len], integer);
            let expected = reference::map(&x, |v| v.wrapping_mul(gain) ^ 0xface);
            let scaled = x.map(f!(|v| (v * gain) ^ 0xface));
            check_on(&backend, format!("gain {gain}"), scaled, &expected);
            assert_eq!(backend.counters().kernels_loaded, 1, "{backend}, gain {gain}");
        }
    }
}

#[test]
fn an_array_crosses_once_in_each_direction() -> Result<()> {
    for backend in devices() {
        let x = random([1000], integer);
        let (first, _second) = (x.run(&backend)?, x.run(&backend)?);
        assert_eq!(backend.counters().downloads, 0, "{backend}");
        for _ in 0..2 {
            assert_same(&backend, "copy", first.read()?, x.read()?);
        }
        let spent = backend.counters();
        assert_eq!((spent.uploads, spent.bytes_uploaded), (1, 4000), "{backend}");
        assert_eq!((spent.downloads, spent.bytes_downloaded), (1, 4000), "{backend}");
    }
    Ok(())
}

#[test]
fn a_backend_fills_an_array_without_an_upload() {
    for backend in devices() {
        let sum = backend.full([100, 30], 7_u32).unwrap().sum().run(&backend).unwrap();
        assert_eq!(backend.counters().uploads, 0, "{backend}");
        assert_eq!(sum.get().unwrap(), 21_000, "{backend}");
    }
}
