//! Sweep.

use skel::ErrorKind;
use skel::prelude::*;
use support::operators::{integer, mix};
use support::reference::{item, lines, tabulate};
use support::{Item, assert_fails, check, check_change, check_cost, check_fault, random, stored};

/// The plain loop, along the middle axis.
fn swept<A: Copy, T: Copy, U: Item>(
    items: &[T],
    shape: [usize; 3],
    backward: bool,
    start: A,
    step: impl Fn(A, T) -> (A, U),
) -> Vec<U> {
    let mut results = vec![U::default(); items.len()];
    for mut line in lines(&shape, Some(1)) {
        if backward {
            line.reverse();
        }
        let mut state = start;
        for at in line {
            (state, results[at]) = step(state, items[at]);
        }
    }
    results
}

#[skel::func]
fn stir(state: u32, item: u32) -> (u32, u32) {
    (mix(state, item), state ^ item)
}

pub fn check_lines(shape: [usize; 3], backward: bool) {
    let x = random(shape, integer);
    let sweep = x.sweep(7, f!(|state, item| stir(state, item))).along(1);
    let sweep = if backward { sweep.backward() } else { sweep };
    let expected = swept(x.read().unwrap(), shape, backward, 7, stir);
    check(format!("backward: {backward}"), sweep, &expected);
}

#[test]
fn lines_lie_along_any_axis() {
    let rows = [[1, 1, 1], [1, 10_007, 1], [3, 5000, 1], [700, 3, 1], [515, 132, 1], [70, 257, 1]];
    let columns = [[1, 300, 2], [45, 132, 3], [9, 70, 8], [5, 33, 13], [2, 67, 260], [1, 5, 4099]];
    for shape in [[0, 5, 3], [4, 0, 3], [4, 5, 0]].into_iter().chain(rows).chain(columns) {
        check_lines(shape, false);
        check_lines(shape, true);
    }
}

#[test]
fn floats_have_the_bits_of_a_plain_loop() {
    let x = random([130, 301], |bits| (bits >> 40) as f32 / 1e4 - 800.0);
    let smooth = x.sweep(
        0.0,
        f!(|state, v| {
            let next = 0.9 * state + v.abs();
            (next, next)
        }),
    );
    let step = |state: f32, v: f32| (0.9 * state + v.abs(), 0.9 * state + v.abs());
    let plain = |shape| swept(x.read().unwrap(), shape, false, 0.0, step);
    check("rows", smooth.along(1), &plain([130, 301, 1]));
    check("columns", smooth.along(0), &plain([1, 130, 301]));
    check("all", smooth, &plain([1, 130 * 301, 1]));
}

#[test]
fn state_item_and_result_have_types_of_their_own() {
    #[skel::func]
    fn step((count, total): (u16, u64), byte: u8) -> ((u16, u64), [u16; 3]) {
        ((count + 1, total * 3 + byte as u64), [count, total as u16, byte as u16])
    }
    for shape in [[37, 160, 1], [2, 50, 48], [40, 32, 3]] {
        let x = random(shape, |bits| bits as u8);
        let expected = swept(x.read().unwrap(), shape, true, (1, 2), step);
        check("types", x.sweep((1, 2), f!(|a, b| step(a, b))).backward().along(1), &expected);
    }
    let x = random([70], integer);
    check("no state", x.sweep((), f!(|_, v| ((), v))), x.read().unwrap());
    let counts = x.map(f!(|_| ())).sweep(0, f!(|n: usize, _| (n + 1, n)));
    check("no item", counts, &Vec::from_iter(0..70));
}

#[test]
fn items_may_be_large() {
    for shape in [[9, 7, 1], [2, 7, 3], [1, 3, 21]] {
        let x = random(shape, integer);
        let items = stored(x.map(f!(|v| [[v; 8]; 16])));
        let delayed = items.sweep([[5; 8]; 16], f!(|before, item| (item, before))).along(1);
        let delay = |before, item| (item, before);
        check("delay", delayed, &swept(items.read().unwrap(), shape, false, [[5; 8]; 16], delay));
    }
}

#[test]
fn maps_and_zips_fuse_on_both_sides() {
    for shape in [[67, 300, 1], [1, 67, 300], [1, 5, 2500], [301, 6, 2]] {
        let [x, y] = [integer, |bits| integer(bits >> 9)].map(|make| random(shape, make));
        let items = tabulate(shape, |at| mix(item(&x, at), item(&y, at)));
        let results = swept(&items, shape, false, 7, stir).into_iter().zip(y.read().unwrap());
        let expected = Vec::from_iter(results.map(|(result, y)| u64::from(result ^ y)));
        let sweep = x.zip(&y).map(f!(|(x, y)| mix(x, y))).sweep(7, f!(|a, b| stir(a, b))).along(1);
        check_cost(sweep.zip(&y).map(f!(|(result, y)| (result ^ y) as u64)), &expected, (1, 0));
    }
}

#[test]
fn sources_and_targets_may_be_transposed() {
    let x = random([45, 70], integer);
    let items = tabulate([70, 45], |[r, c]| item(&x, [c, r]));
    for (axis, shape) in [(0, [1, 70, 45]), (1, [70, 45, 1])] {
        let sweep = x.transpose().sweep(7, f!(|a, b| stir(a, b))).along(axis);
        let results = swept(&items, shape, false, 7, stir);
        check("source", sweep, &results);
        let add = |y: &mut Matrix<u32>, backend: &Backend| {
            y.view_mut().transpose().update_with(sweep, f!(|y, v| mix(y, v))).run(backend)
        };
        let expected = tabulate([45, 70], |[r, c]| mix(item(&x, [r, c]), results[c * 45 + r]));
        check_change("target", &x, add, &expected);
    }
}

#[test]
fn sweeps_are_one_only_if_all_their_settings_are() {
    let x = random([5, 9], integer);
    let step = f!(|a, b| stir(a, b));
    let sweep = x.sweep(7, step);
    let plain = |shape, backward, start| swept(x.read().unwrap(), shape, backward, start, stir);
    let [own, backward, restarted] = [(false, 7), (true, 7), (false, 8)]
        .map(|(backward, start)| plain([1, 45, 1], backward, start));
    let rows = plain([5, 9, 1], false, 7);
    let expected = tabulate([45], |[n]| (own[n], backward[n], restarted[n], rows[n]));
    check("four", zip((sweep, sweep.backward(), x.sweep(8, step), sweep.along(1))), &expected);
    check_cost(sweep.zip(sweep), &Vec::from_iter(own.iter().map(|&it| (it, it))), (1, 0));
}

#[test]
fn faults_are_errors_and_only_real_items_cause_them() {
    let divide = f!(|state: u32, v: u32| (state + 1, state / v));
    let mut x = random([37, 45], |bits| integer(bits) % 9 + 1);
    let expected = x.read().unwrap().iter().enumerate();
    let expected = Vec::from_iter(expected.map(|(n, v)| n as u32 % 45 / v));
    check("no fault", x.sweep(0, divide).along(1), &expected);
    x.write().unwrap()[36 * 45 + 44] = 0;
    check_fault(x.sweep(0, divide).along(1), &["zero"]);
    assert_fails("axis", x.sweep(0, divide).along(2).shape(), ErrorKind::Shape, &["axis 2"]);
}

#[test]
fn sweeps_of_the_same_lines_are_one_pass_on_the_cpu() {
    for shape in [[301, 130, 1], [70, 50, 21]] {
        let x = random(shape, integer);
        let step = f!(|a, b| stir(a, b));
        let there = x.sweep(7, step).along(1);
        let back = there.sweep(8, step).along(1).backward();
        let first = swept(x.read().unwrap(), shape, false, 7, stir);
        let second = swept(&first, shape, true, 8, stir);
        check("back", back, &second);
        check("both", there.zip(back), &Vec::from_iter(first.into_iter().zip(second)));
        let plan = back.explain(&"cpu".parse().unwrap()).unwrap();
        assert!(plan.contains("1 pass, 0 temporaries"), "{plan}");
    }
}
