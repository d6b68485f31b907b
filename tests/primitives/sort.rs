//! Sorting by a comparison.

use proptest::prelude::*;
use skel::ErrorKind::{Fault, Shape};
use skel::Result;
use skel::prelude::*;
use support::operators::integer;
use support::reference::lines;
use support::{assert_fails, assert_same, backends, cases, check, check_change, random};

use crate::sizes::{MERGE_TILE, SORT_TILE, ragged, sweep};

/// Compares the bits of `mask`. The others show whether equals keep their order.
fn less(mask: u32) -> impl Func<(u32, u32), bool> {
    f!(|a, b| (a & mask) < (b & mask))
}

fn sorted(items: &[u32], mask: u32) -> Vec<u32> {
    let mut items = items.to_vec();
    items.sort_by_key(|item| item & mask);
    items
}

pub fn check_sort(x: &Vector<u32>, mask: u32) {
    let case = format!("mask {mask:#x}");
    let expected = sorted(x.read().unwrap(), mask);
    check(&case, x.sort_by(less(mask)), &expected);
    check_change(&case, x, |x, backend| x.sort_in_place_by(less(mask)).run(backend), &expected);
}

pub fn check_lines<const N: usize>(shape: [usize; N], axis: usize) {
    const MASK: u32 = 0xf0f0_0000;
    let x = random(shape, integer);
    let mut expected = x.read().unwrap().to_vec();
    for line in lines(&shape, Some(axis)) {
        let items: Vec<_> = line.iter().map(|&n| expected[n]).collect();
        line.into_iter().zip(sorted(&items, MASK)).for_each(|(n, item)| expected[n] = item);
    }
    check(format!("along {axis}"), x.sort_by(less(MASK)).along(axis), &expected);
}

/// Asserts that a comparison that is no order gives a fault, or all the items.
pub fn check_disorder(len: usize) {
    let x = random([len], integer);
    let all = sorted(x.read().unwrap(), !0);
    // Always, never, at random, and as if one item in 256 or in 4 were a NaN.
    for (always, noise, nan) in
        [(true, 0, 0), (false, 0, 0), (false, 1, 0), (false, 0, 255), (false, 0, 3)]
    {
        let less = f!(|a: u32, b: u32| {
            let is_less = (a < b) & (a & nan != 0) & (b & nan != 0);
            always | is_less | ((a * 31 + b) >> 9 & noise != 0)
        });
        for backend in &backends() {
            match x.sort_by(less).run(backend).and_then(Array::into_vec) {
                Ok(items) => assert_same(backend, "items", &sorted(&items, !0), &all),
                fault => assert_fails(backend, fault, Fault, &["no consistent order"]),
            }
        }
    }
}

#[test]
fn is_stable_at_every_size() {
    for len in sweep(MERGE_TILE) {
        check_sort(&random([len], integer), 0xfff0_0000);
    }
}

/// A compiler makes minima and maxima of these, as it cannot of a masked comparison.
#[test]
fn takes_plain_comparisons() -> Result<()> {
    for len in [141, 282, 20_011] {
        let x = random([len], integer);
        let mut expected = sorted(x.read()?, !0);
        check("rising", x.sort_by(f!(|a, b| a < b)), &expected);
        expected.reverse();
        check("falling", x.sort_by(f!(|a, b| a > b)), &expected);
    }
    Ok(())
}

#[test]
fn takes_few_distinct_keys_and_sorted_input() -> Result<()> {
    for len in ragged() {
        let x = random([len], integer);
        check_sort(&x, 0);
        check_sort(&x, 3);
        let rising = sorted(x.read()?, !0);
        check_sort(&rising.iter().rev().copied().collect(), !0);
        check_sort(&rising.into(), !0);
    }
    Ok(())
}

proptest! {
    #![proptest_config(cases(16))]

    #[test]
    fn agrees_with_std(items in prop::collection::vec(any::<u32>(), 0..6000), mask: u32) {
        check_sort(&items.into(), mask & mask << 7 & mask << 13);
    }
}

#[test]
fn sorts_a_strided_view_and_nothing_between() -> Result<()> {
    let x = random([70_002], integer);
    let mut expected = x.read()?.to_vec();
    let picked: Vec<_> = expected.iter().rev().step_by(2).copied().collect();
    expected.iter_mut().rev().step_by(2).zip(sorted(&picked, 255)).for_each(|(to, v)| *to = v);
    let sort = |x: &mut Vector<u32>, backend: &Backend| {
        x.view_mut().reverse(0).step(0, 2).sort_in_place_by(less(255)).run(backend)
    };
    check_change("every other, backward", &x, sort, &expected);
    Ok(())
}

#[test]
fn an_inconsistent_comparison_loses_nothing_silently() {
    [100, MERGE_TILE + 1, 70_001].into_iter().for_each(check_disorder);
}

#[test]
fn sorts_rows_of_any_length() {
    let short = [[0, 5], [5, 0], [300, 1], [3001, 2], [777, 16], [130, 17], [131, 18], [67, 100]];
    let long = [[5, 1500], [3, SORT_TILE], [3, SORT_TILE + 1], [2, 70_001], [1, 40]];
    short.into_iter().chain(long).for_each(|shape| check_lines(shape, 1));
}

#[test]
fn sorts_along_any_axis() {
    (0..3).for_each(|axis| check_lines([17, 16, 100], axis));
    check_lines([SORT_TILE + 1, 3], 0);
    check_lines([2, 16, 1, 1], 1);
    check_lines([2, 0, 3], 0);
}

#[test]
fn sorted_lines_take_maps_and_views_on_both_sides() {
    let m = Matrix::from([[(3, [1_u64; 40]), (1, [2; 40])], [(2, [3; 40]), (1, [4; 40])]]);
    let sorted = m.reverse(0).sort_by(f!(|a, b| a.0 < b.0)).along(0);
    check("large items", sorted.map(f!(|(_, rest)| rest[39])).transpose(), &[3, 1, 4, 2]);
}

#[test]
fn an_axis_must_exist() {
    let x = random([2, 3], integer);
    assert_fails("axis", x.sort_by(less(1)).along(2).shape(), Shape, &["no axis 2"]);
}
