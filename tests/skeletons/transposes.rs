//! Maps whose arrays lie in memory along different axes, at sizes that take tiles.

use std::array;

use skel::prelude::*;
use support::operators::{integer, mix};
use support::reference::{item, tabulate};
use support::{Item, assert_same, backends, check, check_change, check_cost, check_fault, random};

/// Transposes by the source, and by the target.
pub fn check_matrix<T: Item>(shape @ [rows, columns]: [usize; 2], make: fn(u64) -> T) {
    let x = random(shape, make);
    let expected = tabulate([columns, rows], |[r, c]| item(&x, [c, r]));
    check("transposed", x.transpose(), &expected);
    let write =
        |y: &mut Matrix<T>, backend: &_| x.view().run_into(y.view_mut().transpose(), backend);
    check_change("into a transpose", &random([columns, rows], make), write, &expected);
}

/// Zips arrays of both orders, and positions, into targets of both orders.
pub fn check_fused(shape @ [rows, columns]: [usize; 2]) {
    let (words, row) = (random(shape, integer), random([columns], integer));
    let bytes = random([columns, rows], |bits| bits as u8);
    let longs = random([columns, rows], |bits| bits >> 3);
    let all = zip((&words, bytes.transpose(), row.broadcast(shape), longs.transpose()));
    let source = all.enumerate().map(f!(|([r, c], (word, byte, each, long))| {
        mix(mix(word, each), (7 * r + c) as u32) + byte as u32 * long as u32
    }));
    let plain = |[r, c]: [usize; 2]| {
        let product = u32::from(item(&bytes, [c, r])).wrapping_mul(item(&longs, [c, r]) as u32);
        mix(mix(item(&words, [r, c]), item(&row, [c])), (7 * r + c) as u32).wrapping_add(product)
    };
    check_cost(source, &tabulate(shape, plain), (1, 0));

    let before = random([columns, rows], integer);
    let update = |y: &mut Matrix<u32>, backend: &_| {
        y.view_mut().transpose().update_with(source, f!(|y, v| mix(y, v))).run(backend)
    };
    let expected = tabulate([columns, rows], |[c, r]| mix(item(&before, [c, r]), plain([r, c])));
    check_change("in place", &before, update, &expected);
}

#[test]
fn matrices_have_any_shape() {
    for shape in [[128, 192], [260, 516], [301, 523], [3, 5001], [4100, 2], [17, 1000]] {
        check_matrix(shape, integer);
    }
}

#[test]
fn items_have_any_size() {
    fn bytes<const N: usize>(bits: u64) -> [u8; N] {
        array::from_fn(|n| (bits >> (2 * n % 57)) as u8)
    }
    check_matrix([144, 160], |bits| bits as u8);
    check_matrix([50, 77], |bits| bits as u16);
    check_matrix([50, 77], |bits| bits);
    check_matrix([50, 77], |bits| (bits as u8, (bits >> 8) as u16));
    check_matrix([50, 77], bytes::<3>);
    check_matrix([50, 77], bytes::<7>);
    check_matrix([50, 77], bytes::<12>);
    check_matrix([50, 77], bytes::<24>);
    check_matrix([50, 77], |bits| [bits, !bits, 1, 2, bits >> 9]);
    check_matrix([33, 35], |bits| [[bits; 8], [!bits; 8]]);
}

#[test]
fn maps_zips_and_positions_fuse() {
    check_fused([260, 132]);
    check_fused([301, 223]);
}

#[test]
fn tensors_take_any_order() {
    fn check_order<const N: usize>(x: &Array<u32, N>, axes: [usize; N]) {
        let own =
            |at: [usize; N]| array::from_fn(|n| at[axes.iter().position(|&it| it == n).unwrap()]);
        let expected = tabulate(axes.map(|axis| x.shape()[axis]), |at| item(x, own(at)));
        check(format!("{axes:?}"), x.permute(axes), &expected);
    }
    let image = random([150, 171, 3], integer);
    for axes in [[0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
        check_order(&image, axes);
    }
    let batch = random([5, 20, 37, 44], integer);
    for axes in [[0, 1, 3, 2], [0, 2, 3, 1], [3, 1, 0, 2], [3, 2, 1, 0]] {
        check_order(&batch, axes);
    }
}

#[test]
fn three_orders_meet_in_one_zip() {
    let x = random([45; 3], integer);
    let expected = tabulate([45; 3], |[a, b, c]| {
        (item(&x, [a, b, c]), item(&x, [c, a, b]), item(&x, [b, c, a]), [c, a, b])
    });
    let positions = indices([45; 3]).permute([1, 2, 0]);
    check("zip", zip((&x, x.permute([1, 2, 0]), x.permute([2, 0, 1]), positions)), &expected);
}

#[test]
fn transposes_may_be_sliced_reversed_stepped_and_broadcast() {
    let x = random([140, 150], integer);
    let expected = |shape, place: fn(usize, usize) -> [usize; 2]| {
        tabulate(shape, |[r, c]| item(&x, place(r, c)))
    };
    let t = x.transpose();
    check("slice", t.slice([1..133, 3..135]), &expected([132, 132], |r, c| [c + 3, r + 1]));
    check("left", t.reverse(0), &expected([150, 140], |r, c| [c, 149 - r]));
    check("right", t.reverse(1), &expected([150, 140], |r, c| [139 - c, r]));
    check("step", t.step(0, 2), &expected([75, 140], |r, c| [c, 2 * r]));
    check("batch", t.broadcast([3, 150, 140]), &expected([150, 140], |r, c| [c, r]).repeat(3));
}

#[test]
fn the_fields_of_a_result_may_go_in_different_orders() -> skel::Result<()> {
    let x = random([70, 45], |bits| (bits as u16, bits >> 7));
    for backend in backends() {
        let (mut shorts, mut longs) = (Matrix::full([70, 45], 0)?, Matrix::full([45, 70], 0)?);
        x.view().run_into((&mut shorts, longs.view_mut().transpose()), &backend)?;
        assert_same(&backend, "rows", shorts.read()?, &tabulate([70, 45], |at| item(&x, at).0));
        let expected = tabulate([45, 70], |[c, r]| item(&x, [r, c]).1);
        assert_same(&backend, "columns", longs.read()?, &expected);
    }
    Ok(())
}

#[test]
fn only_real_items_cause_faults() {
    let mut x = random([70, 45], |bits| integer(bits) | 1);
    let table = Vector::from(vec![1000_u32, 2000]);
    let divide = f!(|v: u32| table[1] / v);
    let expected = tabulate([45, 70], |[r, c]| 2000 / item(&x, [c, r]));
    check("no fault", x.transpose().map(divide), &expected);
    x.write().unwrap()[70 * 45 - 1] = 0;
    check_fault(x.transpose().map(divide), &["zero"]);
}
