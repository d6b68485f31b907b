//! Half a million rows of one item, and more than 2^32 items. Filters and sorts of so many are in
//! `primitives/huge.rs`.

use skel::Result;
use skel::prelude::*;
use support::{backends, is_large_gpu};

use crate::steps::{Step, check_steps};

const HUGE: usize = (1 << 32) + 4099;

#[test]
fn every_step_takes_half_a_million_rows_of_one_item() -> Result<()> {
    check_steps(&Step::ALL, [500_000, 1], &backends())
}

/// The CPU takes the same steps on few items.
#[test]
fn a_large_gpu_takes_more_than_2_to_the_32_items() -> Result<()> {
    backends().into_iter().filter(is_large_gpu).try_for_each(|gpu| check_bytes(HUGE, &gpu))?;
    check_bytes(20_011, &"cpu".parse()?)
}

#[test]
#[ignore = "it takes 9 GB, and a release build"]
fn the_cpu_takes_more_than_2_to_the_32_items() -> Result<()> {
    check_bytes(HUGE, &"cpu".parse()?)
}

/// A hash of a position, which every bit of it changes. It is zero at zero.
#[skel::func]
fn hash(n: usize) -> u8 {
    ((n as u64 * 0x9e37_79b9_7f4a_7c15) >> 56) as u8
}

/// Items are differences, so that their sums are known.
#[skel::func]
fn item(n: usize) -> u8 {
    hash(n + 1) - hash(n)
}

/// The items are made and checked on the backend.
fn check_bytes(len: usize, backend: &Backend) -> Result<()> {
    let x = indices([len]).map(f!(|[n]| item(n))).run(backend)?;
    assert_eq!(x.sum().run(backend)?.get()?, hash(len), "{backend}, sum of {len} items");

    let check = |got: &Vector<u8>, case: usize| -> Result<()> {
        let is_wrong = f!(|([n], v): ([usize; 1], u8)| {
            let expected = [!item(n), hash(n + 1), item(if n + 1 < len { n + 1 } else { 0 })];
            (v != expected[case]) as usize
        });
        let wrong = got.enumerate().map(is_wrong).sum().run(backend)?.get()?;
        assert_eq!(wrong, 0, "{backend}, {} of {len} items", ["map", "scan", "stencil"][case]);
        Ok(())
    };
    let mut y = x.map(f!(|v| !v)).run(backend)?;
    check(&y, 0)?;
    x.scan(0, f!(|a, b| a + b)).run_into(&mut y, backend)?;
    check(&y, 1)?;
    x.map_overlap([1], Edge::Wrap, f!(|w| w[1])).run_into(&mut y, backend)?;
    check(&y, 2)
}
