//! Views of lazy sources, shared sources and sibling reductions: their results, passes and temporaries.

use skel::ErrorKind::Shape;
use skel::Result;
use skel::prelude::*;
use support::operators::{START, affine, compose, composition, integer, mix};
use support::reference::{self, Order, item, tabulate};
use support::{
    assert_fails, backends, check, check_cost, check_fault, random, stored, stored_items,
};

#[test]
fn views_of_maps_take_no_pass() {
    let x = random([6, 35], integer);
    let y = x.enumerate().map(f!(|([r, c], v)| mix(v, (100 * r + c) as u32)));
    let at = |r, c| mix(item(&x, [r, c]), (100 * r + c) as u32);
    let part = y.slice([1..5, 3..30]).step(1, 4).reverse(0).transpose();
    check_cost(part, &tabulate([7, 4], |[c, r]| at(4 - r, 3 + 4 * c)), (1, 0));
    let column = y.index_axis(1, 9).insert_axis(1).broadcast([2, 6, 3]);
    check_cost(column, &tabulate([2, 6, 3], |[_, r, _]| at(r, 9)), (1, 0));
    let halves = y.reshape([2, 3, 35]).permute([1, 2, 0]);
    check_cost(halves, &tabulate([3, 35, 2], |[r, c, half]| at(3 * half + r, c)), (1, 0));
}

#[test]
fn a_reshape_that_strides_cannot_spell_takes_a_temporary() {
    let x = random([6, 35], integer);
    let flat = x.map(f!(|v| !v)).transpose().reshape([210]);
    let at = |n| !item(&x, [n % 6, n / 6]);
    check_cost(flat.reverse(0), &tabulate([210], |[n]| at(209 - n)), (2, 1));
    // The last one reshapes the target instead.
    check_cost(flat, &tabulate([210], |[n]| at(n)), (1, 0));
}

#[test]
fn a_view_that_does_not_fit_is_an_error() {
    let x = random([6, 35], integer);
    let y = x.map(f!(|v| !v));
    assert_fails("slice", y.slice([0..7, 0..1]).shape(), Shape, &["0..7", "length 6"]);
    assert_fails("new axis", y.insert_axis(3).shape(), Shape, &["0 to 2", "3"]);
    assert_fails("rows", y.sum().along(1).broadcast([6, 35]).shape(), Shape, &["[6]", "[6, 35]"]);
    assert_fails("reshape", y.reshape([7, 7]).shape(), Shape, &["[6, 35]", "[7, 7]"]);
}

#[test]
fn a_fault_that_no_view_shows_is_still_a_fault() {
    let x = Vector::from(vec![1, 2, 3, 4, 0]);
    let y = x.map(f!(|v| 12 / v));
    check_fault(y.slice([..4]), &["zero"]);
    check_fault(y.slice([..0]), &["zero"]);
    check_fault(y.map_pool([2], f!(|w| w[0] + w[1])), &["zero"]);
}

#[test]
fn any_source_of_a_zip_drives() {
    let x = random([1001], affine);
    let scanned = reference::scan(&x, None, Order::PLAIN, START, compose);
    let zipped = zip((&x, indices([1001]), x.scan(START, composition())));
    let expected = tabulate([1001], |[n]| mix(item(&x, [n]), scanned[n]) + n as u32);
    check_cost(zipped.map(f!(|(v, [n], s)| mix(v, s) + n as u32)), &expected, (1, 0));
}

#[test]
fn a_skeleton_that_is_used_twice_runs_once() {
    let x = random([1001], affine);
    let scan = x.scan(START, composition());
    let scanned = reference::scan(&x, None, Order::PLAIN, START, compose);
    let with_complement = tabulate([1001], |[n]| (scanned[n], !scanned[n]));
    check_cost(scan.zip(scan.map(f!(|v| !v))), &with_complement, (1, 0));
    let with_reverse = tabulate([1001], |[n]| (scanned[n], scanned[1000 - n]));
    check_cost(scan.zip(scan.reverse(0)), &with_reverse, (2, 1));
}

#[test]
fn functions_that_captured_other_values_are_not_shared() {
    let x = random([100], integer);
    let tables = [Vector::from(vec![3_u32]), Vector::from(vec![5])];
    let step = |gain: u32, n: usize| {
        let table = &tables[n];
        x.map(f!(|v| v * gain + table[0]))
    };
    let expected = reference::map(&x, |v| {
        [(2, 3), (4, 3), (2, 5)].map(|(gain, add)| v.wrapping_mul(gain).wrapping_add(add)).into()
    });
    check_cost::<(u32, u32, u32), 1>(zip((step(2, 0), step(4, 0), step(2, 1))), &expected, (1, 0));
}

#[skel::func]
fn stirred(mut v: u32) -> u32 {
    for _ in 0..100 {
        v = mix(v, v >> 9);
    }
    v
}

#[skel::func]
trait Stir {
    fn stirred(self) -> Self;
}

#[skel::func]
impl Stir for u32 {
    fn stirred(self) -> Self {
        stirred(self)
    }
}

#[test]
fn a_map_is_stored_for_its_cost_and_not_for_its_spelling() {
    fn check_twice(function: impl Func<(u32,), u32>, plain: fn(u32) -> u32, cost: (u64, u64)) {
        let x = random([1001], integer);
        let y = x.map(function);
        let plain = reference::map(&x, plain);
        check_cost(y.zip(y.reverse(0)), &tabulate([1001], |[n]| (plain[n], plain[1000 - n])), cost);
        let with_complement = tabulate([1001], |[n]| (plain[n], !plain[n]));
        check_cost(y.zip(y.map(f!(|v| !v))), &with_complement, (1, 0));
    }
    check_twice(f!(|v| stirred(v)), stirred, (2, 1));
    check_twice(f!(|v| v.stirred()), stirred, (2, 1));
    check_twice(f!(|v| mix(v, 1)), |v| mix(v, 1), (1, 0));
}

pub fn check_siblings(shape: [usize; 2]) {
    let x = random(shape, affine);
    let expected = |axis| -> Vec<_> {
        let fold =
            |start, combine: fn(u32, u32) -> u32| reference::reduce(&x, axis, start, combine);
        let (least, composed) = (fold(u32::MAX, u32::min), fold(START, compose));
        least.into_iter().zip(composed).map(|(least, composed)| (least, composed as u8)).collect()
    };
    let least = x.min();
    let composed = x.reduce(START, composition());
    let low_byte = f!(|v: u32| v as u8);
    check_cost(least.zip(composed.map(low_byte)), &expected(None), (1, 0));
    for axis in [0, 1] {
        let both = least.along(axis).zip(composed.along(axis).map(low_byte));
        check_cost(both, &expected(Some(axis)), (1, 0));
    }
}

#[test]
fn sibling_reductions_share_a_pass() {
    for shape in [[0, 3], [3, 0], [37, 5], [700, 129], [2, 40_001]] {
        check_siblings(shape);
    }
}

#[test]
fn siblings_that_are_broadcast_apart_share_a_pass_too() {
    let x = random([70_001], integer);
    let (low, high) = (stored(x.min()).get().unwrap(), stored(x.max()).get().unwrap());
    let ranged = zip((&x, x.min().broadcast(x.shape()), x.max().broadcast(x.shape())));
    let expected = reference::map(&x, |v| (v - low, high - v));
    check_cost(ranged.map(f!(|(v, low, high)| (v - low, high - v))), &expected, (2, 2));
}

#[test]
fn siblings_over_pairs_store_no_product() {
    let (a, b) = (random([300], integer), random([70], integer));
    let gaps = pairs(&a, &b).map(f!(|(a, b)| a ^ b));
    let all = stored(pairs(&a, &b).map(f!(|(a, b)| a ^ b)));
    let expected = stored_items(stored(all.argmin().along(1)).zip(&stored(all.max().along(1))));
    check_cost(gaps.argmin().along(1).zip(gaps.max().along(1)), &expected, (1, 0));
}

#[test]
fn explain_tells_the_passes_and_runs_none() -> Result<()> {
    let (x, mut y) = (random([10, 100], integer), random([10], integer));
    for backend in backends() {
        let plan =
            x.map(f!(|v| v as u8)).scan(0, f!(|a, b| a + b)).max().along(0).explain(&backend)?;
        let passes = "2 passes, 1 temporary\n1. map, scan: reads 4000 bytes, writes 1000\n2. max: reads 1000 bytes, writes 100";
        assert!(plan.ends_with(passes), "{plan}");
        let plan = y.update_with(x.sum().along(1), f!(|y, sum| y + sum)).explain(&backend)?;
        assert!(plan.ends_with("1. sum, map: reads 4040 bytes, writes 40"), "{plan}");
        let plan = x.filter(f!(|v| v > 3)).explain(&backend)?;
        assert!(plan.contains("1. map, filter: reads 4000 bytes"), "{plan}");
        assert_eq!(backend.counters(), skel::Counters::default());
    }
    Ok(())
}

/// The bytes that each pass writes.
fn stores<const N: usize>(source: impl Source<N>, backend: &Backend) -> Vec<u64> {
    let plan = source.explain(backend).unwrap();
    plan.lines().skip(1).map(|pass| pass.rsplit(' ').next().unwrap().parse().unwrap()).collect()
}

#[test]
fn no_more_is_stored_than_must_be_or_pays() {
    let x = random([60_000], integer);
    let stir = f!(|v: u32| stirred(v));
    let costly = x.map(stir);
    let huge = pairs(&x, &x).map(f!(|(a, b)| stirred(a ^ b)));
    for backend in &backends() {
        assert_eq!(stores(costly.min().zip(costly.max()), backend), [8], "siblings");
        let both_ways = huge.min().along(0).zip(huge.max().along(1));
        assert_eq!(stores(both_ways, backend), [240_000, 480_000], "a product");
        assert_eq!(stores(costly.slice([..2]).zip(costly.slice([2..4])), backend), [16], "slices");
        let repeated = costly.insert_axis(1).broadcast([60_000, 9]);
        assert_eq!(stores(repeated, backend), [240_000, 2_160_000], "repeats");
        let faulty = x.map(f!(|v| 10 / v)).broadcast([60_000, 60_000]).map(f!(|v| !v));
        assert_eq!(stores(faulty.slice([..2, ..2]), backend), [240_000, 16], "a fault");
    }
}

#[test]
fn a_side_of_pairs_may_be_stored_for_another_use() {
    let x = Vector::full([300], 2_u32).unwrap();
    let y = Vector::from([1_u32; 4]);
    let counts = y.scan(0, f!(|a, b| a + b));
    let total = counts.broadcast([300, 4]).reshape([1200]).sum().broadcast([300]);
    let rows = pairs(&x, counts).map(f!(|(a, b)| a * b)).sum().along(1);
    check("sums", total.zip(rows), &[(3000, 20); 300]);
}
