//! A row stays on chip when a reduction along it is broadcast back.

use skel::Result;
use skel::prelude::*;
use support::operators::{START, affine, composition, float, integer, mix};
use support::{backends, check_change, check_cost, check_fault, random, stored, stored_items};

/// One value for each row, all along that row.
fn spread<T: Element>(
    values: impl Source<1, Item = T>,
    shape: [usize; 2],
) -> impl Source<2, Item = T> {
    values.insert_axis(1).broadcast(shape)
}

fn mixed(
    a: impl Source<2, Item = u32>,
    b: impl Source<2, Item = u32>,
) -> impl Source<2, Item = u32> {
    a.zip(b).map(f!(|(a, b)| mix(a, b) | 1 << 16))
}

/// Two reductions and a map, as in a softmax.
pub fn check_rows(shape: [usize; 2], is_ordered: bool, cost: (u64, u64)) {
    let x = random(shape, affine);
    let first = mixed(&x, spread(x.max().along(1), shape));
    let kept = stored(mixed(&x, spread(&stored(x.max().along(1)), shape)));
    if is_ordered {
        let totals = stored(kept.reduce(START, composition()).along(1));
        let fused = mixed(first, spread(first.reduce(START, composition()).along(1), shape));
        check_cost(fused, &stored_items(mixed(&kept, spread(&totals, shape))), cost);
    } else {
        let totals = stored(kept.sum().along(1));
        let fused = mixed(first, spread(first.sum().along(1), shape));
        check_cost(fused, &stored_items(mixed(&kept, spread(&totals, shape))), cost);
    }
}

#[test]
fn rows_of_any_length_take_one_pass() {
    for shape in [[301, 2], [70, 32], [5, 97], [3, 4096], [2, 50_000], [2, 33_333]] {
        check_rows(shape, false, (1, 0));
        check_rows(shape, true, (1, 0));
    }
}

#[test]
fn longer_rows_go_through_memory() {
    check_rows([2, 70_000], true, (3, 2));
}

#[test]
fn softmax_and_layer_norm_are_right() -> Result<()> {
    let shape = [9, 1000];
    let gain = random([1000], float);
    let x = random(shape, float);
    let e = x.zip(spread(x.max().along(1), shape)).map(f!(|(v, top)| (v - top).exp()));
    let softmax = e.zip(spread(e.sum().along(1), shape)).map(f!(|(e, total)| e / total));
    let scale = x.variance().along(1).insert_axis(1).map(f!(|v| 1.0 / (v + 1e-5).sqrt()));
    let normed =
        zip((&x, spread(x.mean().along(1), shape), scale.broadcast(shape), gain.broadcast(shape)));
    let normed = normed.map(f!(|(v, mean, scale, gain)| (v - mean) * scale * gain));
    for backend in backends() {
        let (softmax, normed) = (softmax.run(&backend)?, normed.run(&backend)?);
        let spent = backend.counters();
        assert_eq!((spent.passes, spent.temporaries), (2, 0), "{backend}");
        for (r, row) in x.read()?.chunks(1000).enumerate() {
            let mean_of =
                |of: &dyn Fn(f64) -> f64| row.iter().map(|&v| of(v.into())).sum::<f64>() / 1000.0;
            let total = 1000.0 * mean_of(&f64::exp);
            let mean = mean_of(&|v| v);
            let deviation = (mean_of(&|v| (v - mean).powi(2)) + 1e-5).sqrt();
            for (c, v) in row.iter().map(|&v| f64::from(v)).enumerate() {
                let got = [&softmax, &normed].map(|it| f64::from(it.read().unwrap()[1000 * r + c]));
                assert!((got[0] * total / v.exp() - 1.0).abs() < 1e-6, "{backend}, [{r}, {c}]");
                assert!(
                    (got[1] - (v - mean) / deviation * f64::from(gain.read()?[c])).abs() < 1e-6,
                    "{backend}, [{r}, {c}]"
                );
            }
        }
    }
    Ok(())
}

#[test]
fn the_last_step_may_be_a_reduction() {
    let x = random([37, 100], integer);
    let top = x.max().along(1);
    let kept = stored(x.max().along(1));
    let sums = stored(mixed(&x, spread(&kept, x.shape())).sum().along(1));
    let fused = mixed(&x, spread(top, x.shape())).sum().along(1);
    check_cost(fused.zip(top), &stored_items(sums.zip(&kept)), (1, 0));
    // A total that is wanted elsewhere is stored too.
    check_cost(fused.zip(top.reverse(0)), &stored_items(sums.zip(kept.reverse(0))), (2, 1));
}

#[test]
fn a_whole_small_array_is_one_row() {
    let x = random([6, 50], integer);
    let expected = stored_items(mixed(&x, stored(x.sum()).broadcast(x.shape())));
    check_cost(mixed(&x, x.sum().broadcast(x.shape())), &expected, (1, 0));
}

#[test]
fn totals_that_are_spread_the_other_way_are_no_rows() {
    let x = random([20, 20], integer);
    let expected = stored_items(mixed(&x, stored(x.sum().along(1)).broadcast(x.shape())));
    check_cost(mixed(&x, x.sum().along(1).broadcast(x.shape())), &expected, (2, 1));
}

#[test]
fn rows_update_a_target_once() {
    let (x, y) = (random([37, 10], integer), random([37, 10], affine));
    let source = mixed(&x, spread(x.sum().along(1), x.shape()));
    let expected = stored_items(y.zip(&stored(source)).map(f!(|(y, v)| y + v)));
    let add = |y: &mut Matrix<u32>, on: &_| y.update_with(source, f!(|y, v| y + v)).run(on);
    check_change("rows", &y, add, &expected);
}

#[test]
fn a_fault_in_a_row_is_an_error() {
    let x = Matrix::from([[1, 2, 3], [4, 4, 4]]);
    let gaps = zip((&x, spread(x.min().along(1), [2, 3]), spread(x.max().along(1), [2, 3])));
    check_fault(gaps.map(f!(|(v, low, high)| v / (high - low))), &["zero"]);
}

#[test]
fn no_thread_sees_a_result_in_place_of_the_target() {
    let x = Matrix::full([3, 100], 1_u32).unwrap();
    let table = Vector::from([5_u32, 6]);
    let sums = x.zip(spread(x.max().along(1), x.shape())).map(f!(|(a, b)| a + b)).sum().along(1);
    let look_up = f!(|old: u32, sum: u32| table[old as usize] + sum);
    let update = |y: &mut Vector<u32>, on: &_| y.update_with(sums, look_up).run(on);
    check_change("rows", &Vector::from([0; 3]), update, &[205; 3]);
}
