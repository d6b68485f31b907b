//! Means, variances, tests and sums of aggregates, of all items and of those that a filter keeps.

use skel::Result;
use skel::prelude::*;
use support::operators::{START, affine, compose, composition, float, integer};
use support::{backends, check, check_cost, random};

fn mean_and_variance(items: impl Iterator<Item = f32> + Clone) -> (f64, f64) {
    let (items, len) = (items.clone().map(f64::from), items.count() as f64);
    let mean = items.clone().sum::<f64>() / len;
    (mean, items.map(|v| (v - mean).powi(2)).sum::<f64>() / len)
}

#[track_caller]
fn assert_close(backend: &Backend, got: (f32, f32), expected: (f64, f64)) {
    let errors = [f64::from(got.0) / expected.0 - 1.0, f64::from(got.1) / expected.1 - 1.0];
    assert!(
        errors[0].abs() < 5e-7 && errors[1].abs() < 2e-6,
        "{backend}: {got:?}, not {expected:?}"
    );
}

#[test]
fn an_offset_costs_the_variance_no_digits() -> Result<()> {
    let x = random([300, 1001], |bits| 10_000.0 + 0.01 * float(bits));
    let items = x.read()?.iter().copied();
    for backend in backends() {
        let whole = x.mean().zip(x.variance()).run(&backend)?;
        assert_close(&backend, whole.get()?, mean_and_variance(items.clone()));
        assert_eq!(backend.counters().passes, 1, "{backend}");
        let columns = x.mean().along(0).zip(x.variance().along(0)).run(&backend)?;
        let expected = mean_and_variance(items.clone().skip(7).step_by(1001));
        assert_close(&backend, columns.read()?[7], expected);
        let high = x.filter(f!(|v| v > 10_000.0));
        let expected = mean_and_variance(items.clone().filter(|&v| v > 10_000.0));
        assert_close(&backend, high.mean().zip(high.variance()).run(&backend)?.get()?, expected);
    }
    Ok(())
}

#[test]
fn a_row_may_start_with_an_outlier_or_be_nearly_flat() -> Result<()> {
    for (len, backend) in [15, 16, 33, 200, 5000]
        .into_iter()
        .flat_map(|len| backends().into_iter().map(move |it| (len, it)))
    {
        let item = f!(|[row, n]: [usize; 2]| match (row, n) {
            (0, 0) => 1e9_f32,
            (1, 7) => 10_000.001,
            (2, _) => 3e30,
            (3, _) => (n % 3) as f32 * 1e36,
            _ => 10_000.0,
        });
        let (x, rows) = (indices([4, len]).map(item).run(&backend)?, indices([4, len]).map(item));
        let found = rows.mean().along(1).zip(rows.variance().along(1)).run(&backend)?.into_vec()?;
        for (&found, row) in found[..2].iter().zip(x.read()?.chunks(len)) {
            assert_close(&backend, found, mean_and_variance(row.iter().copied()));
        }
        assert_eq!([found[2].1, found[3].1], [0.0, f32::INFINITY], "{backend}, {len}");
    }
    Ok(())
}

#[test]
fn few_items_have_the_statistics_that_numpy_gives() {
    let of = |items: &[f32], expected: (f32, f32)| {
        let x = View::from(items);
        check(format!("{items:?}"), x.mean().zip(x.variance()), &[expected]);
    };
    of(&[], (f32::NAN, f32::NAN));
    of(&[3e30], (3e30, 0.0));
    of(&[1.0, f32::INFINITY], (f32::INFINITY, f32::NAN));
    of(&[1.0, 2.0, 6.0, 3.0], (3.0, 3.5));
}

#[test]
fn a_filter_feeds_reductions_without_a_temporary() -> Result<()> {
    let x = random([5003], affine);
    let odd = x.filter(f!(|v| v % 2 == 1));
    let kept = x.read()?.iter().copied().filter(|v| v % 2 == 1);
    let sum = kept.clone().fold(0, u32::wrapping_add);
    let expected =
        (kept.clone().count(), sum, kept.clone().min().unwrap(), kept.clone().max().unwrap());
    check_cost(zip((odd.count(), odd.sum(), odd.min(), odd.max())), &[expected], (1, 0));
    let expected = (kept.clone().fold(1, u32::wrapping_mul), kept.fold(START, compose));
    check_cost(odd.product().zip(odd.reduce(START, composition())), &[expected], (1, 0));
    check("none", x.filter(f!(|_| false)).reduce(START, composition()), &[START]);
    Ok(())
}

#[test]
fn any_and_all_see_a_single_item() {
    let x = indices([3, 5001]).map(f!(|[r, c]| r == 1 && c == 5000));
    let rows = x.any(f!(|v| v)).along(1).zip(x.all(f!(|v| !v)).along(1));
    check("rows", rows, &[(false, true), (true, false), (false, true)]);
    let none = x.slice_axis(1, ..0);
    check("no items", none.any(f!(|_| true)).zip(none.all(f!(|_| false))), &[(false, true)]);
}

#[test]
fn tuples_and_arrays_add_up_field_by_field() {
    let x = random([1001], integer);
    let sum =
        |of: fn(u32) -> u32| x.read().unwrap().iter().map(|&v| of(v)).fold(0, u32::wrapping_add);
    let expected = ([sum(|v| v), sum(|v| v >> 9)], (1001.0, sum(|v| v) as u8));
    check("sum", x.map(f!(|v| ([v, v >> 9], (1.0_f32, v as u8)))).sum(), &[expected]);
}
