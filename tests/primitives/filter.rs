//! Filter, and compact.

use proptest::prelude::*;
use skel::ErrorKind::{Fault, Shape};
use skel::prelude::*;
use skel::{Filter, Result, algo};
use support::operators::integer;
use support::{
    Item, assert_fails, assert_same, backends, cases, check_error, check_run, random, seeded,
};

use crate::sizes::{FILTER_TILE, ragged, sweep};

/// Asserts that `filter` keeps `expected` on every backend.
#[track_caller]
pub fn check_kept<T: Item, const N: usize>(
    case: impl std::fmt::Display,
    filter: Filter<impl Source<N, Item = (bool, T)>, N>,
    expected: &[T],
) {
    check_run(case, expected, |on| filter.run(on));
}

fn below(limit: u64) -> impl Func<(u32,), bool> {
    f!(|v| (v as u64) < limit)
}

/// Filters into a target that is longer than need be.
pub fn check_below(items: &[u32], limit: u64) {
    let mut expected: Vec<_> = items.iter().copied().filter(|&v| u64::from(v) < limit).collect();
    let case = format!("{} items, below {limit}", items.len());
    let count = expected.len();
    expected.resize(items.len() + 3, 77);
    for backend in &backends() {
        let mut target = Vector::from(vec![77; expected.len()]);
        let kept = View::from(items).filter(below(limit)).run_into(&mut target, backend).unwrap();
        assert_eq!(kept.get().unwrap(), count, "{backend}, {case}");
        assert_same(backend, &case, target.read().unwrap(), &expected);
    }
}

#[test]
fn keeps_none_few_half_or_all_and_leaves_the_rest_alone() -> Result<()> {
    for len in sweep(FILTER_TILE) {
        let x = random([len], integer);
        for limit in [0, 1 << 20, 1 << 31, 1 << 32] {
            check_below(x.read()?, limit);
        }
    }
    Ok(())
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn keeps_long_stretches(stretches in prop::collection::vec((any::<bool>(), 0..9000_u32), 0..6)) {
        let stretch = |(drops, len)| (0..len).map(move |n| n | u32::from(drops) << 31);
        check_below(&stretches.into_iter().flat_map(stretch).collect::<Vec<_>>(), 1 << 31);
    }
}

#[test]
fn the_count_stays_on_the_device() -> Result<()> {
    let x = random([5000], integer);
    for backend in &backends() {
        let (x, mut target) = (x.run(backend)?, x.run(backend)?);
        let before = backend.counters();
        let count = x.filter(below(1 << 31)).run_into(&mut target, backend)?;
        let last = indices([1]).map(f!(|_| target[count - 1])).run(backend)?;
        let spent = backend.counters() - before;
        assert_eq!((spent.uploads, spent.downloads), (0, 0), "{backend}");
        assert_eq!(last.read()?.first(), x.read()?.iter().rfind(|&&v| v < 1 << 31), "{backend}");
    }
    Ok(())
}

#[test]
fn a_result_can_be_filtered_again_on_any_backend() -> Result<()> {
    let x = random([5000], integer);
    let expected: Vec<_> = x.read()?.iter().copied().filter(|&v| v < 1 << 30).collect();
    for backend in &backends() {
        let half = x.filter(below(1 << 31)).run(backend)?;
        check_kept("twice", half.filter(below(1 << 30)), &expected);
        check_kept("of none", x.filter(below(0)).run(backend)?.filter(below(1 << 30)), &[]);
    }
    Ok(())
}

#[test]
fn a_map_sees_only_what_is_kept() -> Result<()> {
    for len in ragged() {
        let x = random([len], |bits| bits as u32 % 3);
        let inverses = |dropped: u32| x.filter(f!(|v| v != dropped)).map(f!(|v| 6 / v));
        let expected: Vec<_> = x.read()?.iter().filter_map(|&v| 6_u32.checked_div(v)).collect();
        check_kept("without zeros", inverses(0), &expected);
        check_error(Fault, &["division by zero"], |on| inverses(1).run(on)?.into_vec());
    }
    Ok(())
}

#[test]
fn compact_counts_any_flag_but_zero_as_one() {
    let (x, flags) = (Vector::from(vec![10, 20, 30, 40]), Vector::from(vec![1_u32, 0, 1, 1]));
    check_kept("forward", algo::compact(&x, &flags), &[10, 30, 40]);
    check_kept("backward", algo::compact_backward(&x, &flags), &[40, 30, 10]);

    for len in ragged() {
        let flags = seeded(1, len, |bits| [0, 0, 1, 2, 256, 1_u32 << 31][bits as usize % 6]);
        let x: Vector<_> = (0..len as i32).collect();
        let mut expected: Vec<_> = (0..len as i32).filter(|&n| flags[n as usize] != 0).collect();
        check_kept("forward", algo::compact(&x, View::from(&flags)), &expected);
        expected.reverse();
        check_kept("backward", algo::compact_backward(&x, &flags), &expected);
    }
}

#[test]
fn lengths_that_do_not_fit_are_refused() -> Result<()> {
    let x = random([5], integer);
    let mut short = Vector::from(vec![7; 4]);
    for backend in &backends() {
        assert_fails(backend, algo::compact(&x, &short).run(backend), Shape, &["5", "4"]);
        assert_fails(backend, x.filter(below(0)).run_into(&mut short, backend), Shape, &["5", "4"]);
        assert_eq!(short.read()?, [7; 4], "{backend}");
    }
    Ok(())
}
