//! Runs that come again, whose launches a device remembers.

use skel::prelude::*;
use skel::{ErrorKind, Result};
use support::child::is_alone;
use support::operators::mix;
use support::{assert_fails, assert_same, backends, devices, integers};

const LEN: usize = 20_000;
/// A run is remembered by its third time.
const TIMES: u64 = 4;

type Program<'a> = &'a dyn Fn(&Vector<u32>, &Vector<u32>, &Backend) -> Result<Vector<u32>>;

/// Holds `program` to the CPU on new arrays each time, and tells how many of its runs were remembered.
#[track_caller]
fn remembered(backend: &Backend, program: Program) -> Result<u64> {
    let cpu = "cpu".parse()?;
    let before = backend.counters();
    for n in 0..TIMES {
        let [x, y] = [2 * n, 2 * n + 1].map(|seed| Vector::from(integers(seed, LEN)));
        assert_same(backend, n, program(&x, &y, backend)?.read()?, program(&x, &y, &cpu)?.read()?);
    }
    Ok((backend.counters() - before).runs_remembered)
}

fn mixed(x: View<u32, 1>, y: View<u32, 1>, by: u32, backend: &Backend) -> Result<Vector<u32>> {
    x.zip(y).map(f!(|(x, y)| mix(x, y) + y / by)).run(backend)
}

/// The tests beside this one could make a device forget.
#[test]
fn a_run_that_comes_again_takes_its_own_arrays_and_values() -> Result<()> {
    if !is_alone() {
        return Ok(());
    }
    // The first five differ only in a captured value, in where a view starts, or in which arrays are one.
    let programs: [Program; 9] = [
        &|x, _, backend| mixed(x.view(), x.view(), 3, backend),
        &|x, y, backend| mixed(x.view(), y.view(), 3, backend),
        &|x, y, backend| mixed(x.view(), y.view(), 5, backend),
        &|x, y, backend| mixed(x.slice([4..]), y.slice([..LEN - 4]), 3, backend),
        &|x, y, backend| mixed(x.slice([..LEN - 4]), y.slice([4..]), 3, backend),
        &|x, y, backend| x.map(f!(|v| y[v as usize % LEN])).run(backend),
        &|x, _, backend| x.sum().run(backend)?.reshape([1]),
        &|x, _, backend| x.scan(1, f!(|a, b| a + b)).run(backend),
        &|x, _, backend| x.scan(2, f!(|a, b| a + b)).run(backend),
    ];
    for backend in devices() {
        for (n, program) in programs.into_iter().enumerate() {
            assert_eq!(remembered(&backend, program)?, 2, "{backend}, program {n}");
        }
    }
    Ok(())
}

#[test]
fn clones_are_not_taken_for_one_array() -> Result<()> {
    for backend in devices() {
        remembered(&backend, &|x, _, backend| {
            let x = x.run(backend)?;
            mixed(x.view(), x.clone().view(), 7, backend)
        })?;
        remembered(&backend, &|x, y, backend| mixed(x.view(), y.view(), 7, backend))?;
    }
    Ok(())
}

#[test]
fn a_remembered_run_faults_and_passes_faults_on() -> Result<()> {
    for backend in devices() {
        for divisor in [1, 1, 1, 0, 1, 0] {
            let quotient = Scalar::new(divisor).map(f!(|by: u32| 12 / by)).run(&backend)?;
            match quotient.map(f!(|v| v + 1)).run(&backend).and_then(|it| it.get()) {
                outcome if divisor == 0 => assert_fails(&backend, outcome, ErrorKind::Fault, &[]),
                outcome => assert_eq!(outcome?, 13, "{backend}"),
            }
        }
    }
    Ok(())
}

#[test]
fn a_filter_counts_its_items_every_time() -> Result<()> {
    for backend in devices() {
        remembered(&backend, &|x, _, backend| x.filter(f!(|v| v % 3 == 0)).run(backend))?;
    }
    Ok(())
}

#[test]
fn an_array_that_no_pass_reads_may_be_spoilt() -> Result<()> {
    for backend in backends() {
        let (x, mut spoilt) = (Vector::from([1_u32, 2]), Vector::from([1_u32, 0]));
        let divided = spoilt.update(f!(|by: u32| 12 / by)).run(&backend);
        assert!(divided.is_err() || spoilt.read().is_err(), "{backend}");
        let step = x.map_overlap([1], Edge::Clamp, f!(|w| w[0]));
        let same = step.repeat_with(0, &spoilt, f!(|a, b| a + b)).run(&backend)?;
        assert_eq!(same.read()?, [1, 2], "{backend}");
    }
    Ok(())
}
