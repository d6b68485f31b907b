//! Sizes near 2^31 and 2^32, on a GPU with the memory, where the items are also made and checked.
//! Other backends take the same steps on few items.

use std::sync::Mutex;

use skel::Result;
use skel::algo::{self, Order};
use skel::prelude::*;
use support::{backends, check_on, is_large_gpu};

use crate::groups::histogram;
use crate::keys::Sort;

fn lens(backend: &Backend) -> Vec<usize> {
    // The first is one past CUDPP's limit.
    if is_large_gpu(backend) {
        vec![67_107_841, 1 << 31, 1 << 32, (1 << 32) + 4099]
    } else {
        vec![20_011]
    }
}

/// A hash of each position, with only the bits of `mask`.
fn bytes(len: usize, mask: u8, backend: &Backend) -> Result<Vector<u8>> {
    indices([len])
        .map(f!(|[n]| ((n as u64 * 0x9e37_79b9_7f4a_7c15) >> 56) as u8 & mask))
        .run(backend)
}

/// Runs `case` at each length. Cases take turns, unless a device has room for all at once.
fn at_each_len(case: impl Fn(usize, &Backend) -> Result<()>) -> Result<()> {
    static TURN: Mutex<()> = Mutex::new(());
    for backend in &backends() {
        let _turn = (backend.memory() < Some(64 << 30)).then(|| TURN.lock());
        lens(backend).into_iter().try_for_each(|len| case(len, backend))?;
    }
    Ok(())
}

#[test]
fn are_filtered() -> Result<()> {
    at_each_len(|len, backend| {
        let at_least = |least: u8| f!(|byte: u8| byte >= least);
        let zeros = bytes(len, 0, backend)?;
        assert_eq!(histogram(&zeros, 1, backend)?.read()?, [len], "{backend}");
        assert_eq!(zeros.filter(at_least(1)).run(backend)?.len(), 0, "{backend}, {len} zeros");
        drop(zeros);

        let x = bytes(len, !0, backend)?;
        let mut counts = histogram(&x, 256, backend)?.into_vec()?;
        for least in [0, 128] {
            counts[..usize::from(least)].fill(0);
            let kept = x.filter(at_least(least)).run(backend)?;
            assert_eq!(histogram(&kept, 256, backend)?.read()?, counts, "{backend}, {len}");
        }
        Ok(())
    })
}

#[test]
fn are_radix_sorted() -> Result<()> {
    at_each_len(|len, backend| sort(len, algo::radix_sort, backend))
}

#[test]
fn are_merge_sorted() -> Result<()> {
    at_each_len(|len, backend| sort(len, algo::merge_sort, backend))
}

#[test]
fn are_summed_in_segments() -> Result<()> {
    at_each_len(|len, backend| {
        let offsets = [0, 5, len - 3, len - 3, len];
        let below = |n: usize| (n as u128 * (n as u128).saturating_sub(1) / 2) as usize;
        let expected: Vec<_> =
            offsets.windows(2).map(|ends| below(ends[1]) - below(ends[0])).collect();
        let sums = indices([len]).map(f!(|[n]| n)).sum().segments(View::from(&offsets));
        check_on(backend, format!("sums of {len} positions"), sums, &expected);
        Ok(())
    })
}

fn sort(len: usize, sort: Sort<u8>, backend: &Backend) -> Result<()> {
    let mut x = bytes(len, !0, backend)?;
    let counts = histogram(&x, 256, backend)?.into_vec()?;
    sort(&mut x, Order::Ascending, backend)?;
    assert_eq!(histogram(&x, 256, backend)?.read()?, counts, "{backend}, {len}");
    let falls = indices([len - 1]).map(f!(|[n]| (x[n] > x[n + 1]) as usize)).sum();
    check_on(backend, format!("falls in {len} sorted bytes"), falls, &[0]);
    Ok(())
}
