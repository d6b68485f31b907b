//! `top_k`, `nth`, medians and `argsort`, against a stable sort.

use std::any::type_name;

use skel::ErrorKind::{Fault, InvalidArgument};
use skel::Result;
use skel::algo::{self, Order::*};
use skel::prelude::*;
use support::{assert_fails, assert_same, backends, check, check_run, devices, seeded};

use crate::keys::{Bits, bits, keys, sorted};

/// Enough keys that `nth` takes a sample.
const MANY: usize = (1 << 18) + 77;

/// Keys at random, rising, falling, all alike, of two values, and with a period.
fn patterns(len: usize) -> [Vec<f32>; 6] {
    let by_index = |key: fn(usize) -> f32| (0..len).map(key).collect();
    [
        keys(len),
        by_index(|i| i as f32),
        by_index(|i| -((i / 3) as f32)),
        by_index(|_| 1.5),
        by_index(|i| (i % 2) as f32),
        by_index(|i| (i % 32) as f32),
    ]
}

fn check_top<K: Bits>(keys: Vec<K>, ks: &[usize]) -> Result<()> {
    let keys = Vector::from(keys);
    for order in [Ascending, Descending] {
        let (expected, origins) = sorted(keys.read()?, order);
        for backend in &backends() {
            for &k in ks {
                let case = format!("{k} of {} {}, {order:?}", keys.len(), type_name::<K>());
                let best = algo::top_k(&keys, k, order, backend)?.into_vec()?;
                let (found, places): (Vec<_>, Vec<_>) =
                    best.into_iter().map(|(key, [i])| (key, i as u32)).unzip();
                assert_same(backend, &case, &places, &origins[..k.min(keys.len())]);
                assert_same(backend, &case, &bits(&found), &expected[..k.min(keys.len())]);
            }
        }
    }
    Ok(())
}

#[test]
fn top_k_gives_the_first_of_equals_first() -> Result<()> {
    patterns(40_021).into_iter().try_for_each(|keys| check_top(keys, &[1, 7, 100, 5000]))
}

#[test]
fn top_k_takes_any_k() -> Result<()> {
    for len in [0, 1, 95, 96, 97, 4097, 6001] {
        check_top(keys::<f32>(len), &[0, 1, 2, len.saturating_sub(1), len, usize::MAX])?;
    }
    Ok(())
}

#[test]
fn top_k_takes_keys_of_every_width() -> Result<()> {
    check_top(keys::<i8>(9001), &[3, 5000])?;
    check_top(keys::<f64>(9001), &[3, 5000])
}

#[test]
fn top_k_gives_positions_in_a_view() -> Result<()> {
    let x = Array::from_vec([2, 2, 3], vec![0.0_f32, 9., 1., 2., 3., 7., 9., 4., 5., 8., 6., 0.])?;
    let best = [(9.0, [0, 1, 0]), (9.0, [1, 0, 0]), (8.0, [0, 1, 1])];
    check_run("permuted", &best, |on| algo::top_k(x.permute([2, 0, 1]), 3, Descending, on));
    Ok(())
}

#[test]
fn a_short_top_list_does_not_wait() -> Result<()> {
    for device in &devices() {
        algo::top_k(&keys::<f32>(40_021), 100, Descending, device)?;
        assert_eq!(device.counters().downloads, 0, "{device}");
    }
    Ok(())
}

fn check_nth<K: Bits>(keys: Vec<K>) -> Result<()> {
    let len = keys.len();
    let mut expected = keys.clone();
    expected.sort_unstable_by(K::compare);
    let keys = Vector::from(keys);
    for backend in &backends() {
        for n in [0, len / 100, len / 2, len - 1] {
            for (order, place) in [(Ascending, n), (Descending, len - 1 - n)] {
                let found = algo::nth(&keys, n, order, backend)?;
                let case = format!("{backend}, {n} of {len} {}, {order:?}", type_name::<K>());
                assert!(found.compare(&expected[place]).is_eq(), "{case}: {:#x}", found.bits());
            }
        }
    }
    Ok(())
}

#[test]
fn nth_is_what_sorting_gives() -> Result<()> {
    [1, 1000, MANY].into_iter().flat_map(patterns).try_for_each(check_nth)?;
    check_nth(keys::<i8>(MANY))?;
    check_nth(keys::<f64>(MANY))
}

/// The keys at the places that `nth` samples are all too high, too low, or both.
#[test]
fn nth_survives_a_misleading_sample() -> Result<()> {
    let all = Vector::from_iter((0..MANY).map(|i| i as f32));
    let cpu = "cpu".parse()?;
    let sampled = crate::algo_from_outside::picking::sample(all.view(), 1 << 13)?.run(&cpu)?;
    for outliers in [|i: f32, _| i + 1e6, |i, _| i - 1e6, |_, n: usize| [-1e6, 1e6][n % 2]] {
        let mut keys = all.read()?.to_vec();
        (0..).zip(sampled.read()?).for_each(|(n, &i)| keys[i as usize] = outliers(i, n));
        check_nth(keys)?;
    }
    Ok(())
}

#[test]
fn an_even_count_has_the_midpoint_for_its_median() -> Result<()> {
    for backend in &backends() {
        for keys in [2, 7, MANY, MANY + 1].into_iter().flat_map(patterns) {
            let mut expected = keys.clone();
            expected.sort_unstable_by(f32::compare);
            let middle = expected[(keys.len() - 1) / 2].midpoint(expected[keys.len() / 2]);
            assert_same(backend, keys.len(), &[algo::median(&keys, backend)?], &[middle]);
        }
        assert_eq!(algo::median(&Matrix::from([[127_i8, 0], [127, 124]]), backend)?, 125);
    }
    Ok(())
}

#[test]
fn a_missing_key_and_a_fault_are_errors() -> Result<()> {
    for backend in &backends() {
        let outcome = algo::nth(&[1.0_f32, 2.0], 2, Ascending, backend);
        assert_fails(backend, outcome, InvalidArgument, &["2 keys", "index 2"]);
        let outcome = algo::median(&Vector::<f32>::default(), backend);
        assert_fails(backend, outcome, InvalidArgument, &["at least one"]);

        let mut spoilt = Vector::full([5000], 0.0_f32)?;
        let _ = indices([5000]).map(f!(|[i]| (1 / i) as f32)).run_into(&mut spoilt, backend);
        let best = algo::top_k(&spoilt, 3, Ascending, backend).and_then(Array::into_vec);
        assert_fails(backend, best, Fault, &["zero"]);
        assert_fails(backend, algo::median(&spoilt, backend), Fault, &["zero"]);
    }
    Ok(())
}

#[test]
fn a_running_median_is_that_of_each_window() -> Result<()> {
    let x = Matrix::from_vec([3, 50], seeded(1, 150, |bits| bits as i8))?;
    for window in [1, 4, 9, 50] {
        let windows = x.read()?.chunks(50).flat_map(|row| row.windows(window));
        let medians = windows.map(|keys| {
            let mut keys = keys.to_vec();
            keys.sort_unstable();
            keys[(window - 1) / 2].midpoint(keys[window / 2])
        });
        check(window, algo::running_median(&x, window), &Vec::from_iter(medians));
    }
    assert!(algo::running_median(&x, 0).shape().is_err());
    Ok(())
}

#[test]
fn argsort_gives_the_origins_of_a_stable_sort() {
    for (len, order) in [(0, Ascending), (1, Ascending), (9001, Ascending), (9001, Descending)] {
        let keys = keys::<f32>(len);
        let origins = Vec::from_iter(sorted(&keys, order).1.into_iter().map(|i| i as usize));
        check_run(len, &origins, |on| algo::argsort(View::from(&keys), order, on));
    }
}
