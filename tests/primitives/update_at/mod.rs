//! Folding values into computed places.

mod by_label;
mod float_sums;
mod rules;
mod small;

use skel::ErrorKind::Fault;
use skel::prelude::*;
use support::operators::{integer, mix};
use support::{Item, check_change, check_error, check_run, random, seeded};

use crate::sizes::{PARTITION_TILE, ragged, sweep};

/// Pairs for `room` places. A third of them go to the last.
pub fn scattered<T>(len: usize, room: usize, make: fn(u64) -> T) -> Vec<(usize, T)> {
    let index =
        |bits: u64| if bits.is_multiple_of(3) { room - 1 } else { (bits >> 9) as usize % room };
    seeded(room as u64, len, |bits| (index(bits), make(bits)))
}

/// Asserts that `combine` folds `len` pairs into `room` places as `plain` does in a loop. The
/// signs of zeros count.
pub fn check_folds<T: Item>(
    [len, room]: [usize; 2],
    make: fn(u64) -> T,
    combine: impl Func<(T, T), T>,
    plain: fn(T, T) -> T,
) {
    let pairs = scattered(len, room, make);
    let before = random([room], make);
    let mut expected = before.read().unwrap().to_vec();
    pairs.iter().for_each(|&(index, value)| expected[index] = plain(expected[index], value));
    let fold = |x: &mut Vector<T>, on: &Backend| x.update_at(View::from(&pairs), combine).run(on);
    check_change(format!("{len} pairs"), &before, fold, &expected);
}

/// It is not associative.
pub fn mixing() -> impl Func<(u32, u32), u32> {
    f!(|a, b| mix(a, b))
}

pub fn adding<T: Number>() -> impl Func<(T, T), T> {
    f!(|a, b| a + b)
}

/// Asserts that an index just past `room` places, at the end of an array, is a fault.
pub fn check_stray(room: usize, combine: impl Func<(u32, u32), u32>) {
    let pairs: Vector<_> = (0..1000).map(|n| (if n == 900 { room } else { 0 }, 1)).collect();
    let facts = [&format!("index {room} "), &format!("length of {room}")[..]];
    check_error(Fault, &facts, |on| {
        let mut x = random([1024], integer);
        x.slice_mut([1024 - room..]).update_at(&pairs, combine).run(on)?;
        x.into_vec()
    });
}

#[test]
fn folds_in_source_order() {
    for len in sweep(PARTITION_TILE / 2) {
        check_folds([len, 200], integer, mixing(), mix);
    }
    for len in [ragged(), vec![140_001]].concat() {
        for room in [1, 257, 70_000] {
            check_folds([len, room], integer, mixing(), mix);
        }
    }
}

#[test]
fn integer_sums_carry_and_wrap() {
    for len in [vec![0, 1], ragged(), vec![150_001]].concat() {
        // Around the sizes at which shared memory has room for small sums, and for every place.
        for room in [1, 1024, 1025, 4096, 4097, 8192, 8193, 70_000] {
            check_folds([len, room], integer, adding(), u32::wrapping_add);
            check_folds([len, room], |bits| bits as i64, adding(), i64::wrapping_add);
        }
        check_folds([len, 5], |bits| (bits >> 20) as i64 % 3 - 1, adding(), i64::wrapping_add);
        // Values below 256 are summed apart from the others.
        check_folds([len, 5], |bits| bits >> (bits % 64), adding(), u64::wrapping_add);
    }
}

#[test]
fn a_narrow_sum_does_not_carry_into_its_neighbour() {
    check_folds([5000, 2], |bits| bits as u8, adding(), u8::wrapping_add);
}

#[test]
fn a_padded_sum_goes_to_its_own_item() {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Element)]
    #[repr(align(16))]
    struct Padded(u32);
    let add = f!(|a: Padded, b: Padded| Padded(a.0 + b.0));
    check_folds([500, 20], |bits| Padded(bits as u32), add, |a, b| Padded(a.0.wrapping_add(b.0)));
}

#[test]
fn what_only_looks_like_a_sum_is_folded_in_order() {
    check_folds([5000, 200], integer, f!(|_, b| b + b), |_, b| b.wrapping_add(b));
    check_folds([5000, 200], integer, f!(|a, b| a + b + 1), |a, b| {
        a.wrapping_add(b).wrapping_add(1)
    });
}

#[test]
fn an_index_counts_within_a_view() {
    let x = random([40, 10], integer);
    let pairs = scattered(5000, 200, integer);
    let expected = |place: fn(usize) -> usize| {
        let mut items = x.read().unwrap().to_vec();
        pairs.iter().for_each(|&(n, value)| items[place(n)] = items[place(n)].wrapping_add(value));
        items
    };
    let add = |view: ViewMut<u32, 2>, on: &_| view.update_at(View::from(&pairs), adding()).run(on);
    check_change("rows", &x, |x, on| add(x.slice_mut([7..27, 0..10]), on), &expected(|n| n + 70));
    let columns = expected(|n| n % 40 * 10 + n / 40 + 3);
    check_change("columns", &x, |x, on| add(x.slice_mut([0..40, 3..8]).transpose(), on), &columns);
}

#[test]
fn an_index_out_of_range_is_named() {
    for room in [0, 200] {
        check_stray(room, adding());
        check_stray(room, mixing());
    }
}

#[test]
fn a_position_is_checked_along_each_axis() {
    let add = |at: [i16; 2], on: &Backend| {
        let mut x = Matrix::full([2, 3], 0_u32)?;
        x.update_at(View::from(&[([1, 2], 5), (at, 7)]), adding()).run(on).map(|()| x)
    };
    check_run("positions", &[0, 7, 0, 0, 0, 5], |on| add([0, 1], on));
    check_error(Fault, &["index 3 ", "length of 3"], |on| add([0, 3], on)?.into_vec());
    check_error(Fault, &["index", "length of 2"], |on| add([-1, 0], on)?.into_vec());
}

#[test]
fn a_position_far_along_an_empty_target_is_a_fault() {
    let pairs = Vector::from(vec![([0_usize, 900_000_000], 7_u32)]);
    check_error(Fault, &["length of 0"], |on| {
        let mut x = Matrix::full([0, 1_000_000_000], 0)?;
        x.update_at(&pairs, adding()).run(on)?;
        x.into_vec()
    });
}
