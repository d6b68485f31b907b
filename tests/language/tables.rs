//! Arrays too large for a thread's registers: captured, constant and local.

use skel::prelude::*;
use support::{check, check_run, reference};

use crate::compare::only_on_the_cpu;

const LEN: usize = 1 << 16;

const fn squares() -> [u32; LEN] {
    let (mut table, mut n) = ([0; LEN], 0);
    while n < LEN {
        table[n] = (n * n) as u32;
        n += 1;
    }
    table
}

fn check_squares(function: impl Func<(usize,), u32>) {
    let places: Vector<usize> = (0..LEN).step_by(13).collect();
    let expected = reference::map(&places, |n| (n * n) as u32);
    check_run("squares", &expected, |on| places.map(function).run(on));
    let sum = expected.into_iter().fold(0, u32::wrapping_add);
    check_run("their sum", &[sum], |on| places.map(function).sum().run(on));
}

#[skel::func]
fn look_up(table: &[u32; LEN], n: usize) -> u32 {
    table[n]
}

#[test]
fn a_captured_table_is_read_where_it_lies() {
    let program = || {
        let (table, one) = (squares(), 1);
        check_squares(f!(|n| one * look_up(&table, n) + table[0]));
    };
    // The stack that `main` has. A test's own is too small for the copies that this file makes.
    std::thread::Builder::new().stack_size(8 << 20).spawn(program).unwrap().join().unwrap();
}

#[test]
fn so_is_a_constant_one() {
    #[allow(clippy::large_const_arrays)]
    const TABLE: [u32; LEN] = squares();
    check_squares(f!(|n| TABLE[n] + TABLE[0]));
}

#[test]
fn a_table_in_a_tuple_is_copied_before_it_changes() {
    let table: [u32; 300] = std::array::from_fn(|n| (n * n) as u32);
    agree!([0, 7, 299], |n: usize| {
        let pair = (n as u32, table);
        let mut copy = pair;
        copy.1[n] += copy.0;
        (copy.1[n], copy.1[7], pair.1[n], table[n])
    });
}

#[test]
fn a_local_array_works_up_to_a_stated_limit() {
    // A driver on the CPU that poses as a GPU has a whole block on one stack.
    match std::env::var_os("SKEL_TEST_SUB_GROUP") {
        Some(_) => check_local_arrays::<1024>(),
        None => check_local_arrays::<8192>(),
    }
}

fn check_local_arrays<const FITS: usize>() {
    let x = Vector::from([5, FITS - 1]);
    let fits = x.map(f!(|n| {
        let mut counts = [n as u32; FITS];
        counts[n] += 1;
        counts[5] + counts[n]
    }));
    check("fits", fits, &[12, 2 * FITS as u32 - 1]);
    let too_large = x.map(f!(|n| {
        let mut counts = [0_u32; LEN];
        counts[n] += 1;
        counts[5]
    }));
    only_on_the_cpu(too_large, &[1, 0], "262144 bytes, and the limit");
}
