//! Reduce, over the segments between offsets.

use proptest::prelude::*;
use skel::ErrorKind::Shape;
use skel::prelude::*;
use support::operators::{START, affine, compose, composition};
use support::sizes::on_large_gpus;
use support::{assert_fails, cases, check, check_fault, random, seeded};

use crate::sizes::{PATH_TILES, PORTABLE_PATH_TILE, sweep};

/// The offsets of rows of these lengths, from `first`.
pub fn offsets(first: u32, rows: &[u32]) -> Vec<u32> {
    let mut offsets = vec![first];
    rows.iter().for_each(|row| offsets.push(offsets[offsets.len() - 1] + row));
    offsets
}

/// Lengths of rows: half are empty, and one in 2n has n items or more.
pub fn power_law(rows: usize) -> Vec<u32> {
    seeded(3, rows, |bits| (16_384 / (bits % 32_768 + 1)) as u32)
}

/// Folds rows of these lengths, with items before and after them that belong to none.
pub fn check_rows(before: u32, rows: &[u32], after: u32) {
    let offsets = offsets(before, rows);
    let x = random([(offsets[rows.len()] + after) as usize], affine);
    let row = |ends: &[u32]| &x.read().unwrap()[ends[0] as usize..ends[1] as usize];
    let fold = |ends| row(ends).iter().fold(START, |total, &item| compose(total, item));
    let expected: Vec<_> = offsets.windows(2).map(fold).collect();
    let case = format!("{before} + {:?}.. + {after} of {}", &rows[..rows.len().min(5)], x.len());
    check(case, x.reduce(START, composition()).segments(View::from(&offsets)), &expected);
}

/// Asserts that these offsets into `len` items are a fault.
pub fn check_bad_offsets(len: usize, offsets: &[u32], facts: &[&str]) {
    let x = random([len], affine);
    check_fault(x.reduce(START, composition()).segments(View::from(offsets)), facts);
}

#[test]
fn one_row_may_hold_everything_and_many_may_hold_nothing() {
    for len in sweep(PATH_TILES[1]) {
        check_rows(0, &[len as u32], 0);
        check_rows(0, &vec![0; len], 0);
    }
}

#[test]
fn rows_of_one_length_end_everywhere_in_a_tile() {
    let tiles = [PATH_TILES[0], PATH_TILES[1], PORTABLE_PATH_TILE].map(|tile| tile as u32);
    let edges = tiles.into_iter().flat_map(|tile| [tile - 2, tile - 1, tile, 2 * tile - 1]);
    for len in [1, 2, 7, 31, 32, 255, 256, 257].into_iter().chain(edges) {
        check_rows(0, &vec![len; (20_000 / len) as usize], 0);
    }
}

#[test]
fn rows_may_be_very_uneven() {
    for rows in [vec![100, 20_000], on_large_gpus(vec![1_000_000])].concat() {
        check_rows(0, &power_law(rows), 0);
    }
    check_rows(0, &[&[0; 5000][..], &[140_001, 1, 0, 70_000], &[0; 5000]].concat(), 0);
}

#[test]
fn offsets_may_start_above_zero_and_end_early() {
    for margin in [1, PATH_TILES[1] as u32 - 1, PATH_TILES[1] as u32, 30_001] {
        for rows in [&[][..], &[0], &[5], &[9000, 0], &power_law(500)] {
            check_rows(margin, rows, 0);
            check_rows(0, rows, margin);
            check_rows(margin, rows, margin);
        }
    }
}

proptest! {
    #![proptest_config(cases(32))]

    #[test]
    fn agree_with_a_loop(
        rows in prop::collection::vec(prop_oneof![4 => 0..3_u32, 4 => 0..300_u32, 1 => 0..5000_u32], 0..60),
        (before, after) in (0..3000_u32, 0..3000_u32),
    ) {
        check_rows(before, &rows, after);
    }
}

#[test]
fn offsets_that_fall_or_pass_the_end_are_named() {
    check_bad_offsets(9, &[0, 5, 4, 9], &["offset 2 is 4"]);
    check_bad_offsets(9, &[0, 5, 10], &["offset 2 is 10"]);
    check_bad_offsets(0, &[0, 1], &["offset 1 is 1"]);
    check_bad_offsets(9, &[0, u32::MAX], &["offset 1 is 4294967295"]);

    let falling: Vec<_> = (0..30_000).rev().collect();
    check_bad_offsets(30_000, &falling, &["must not fall"]);
    check_bad_offsets(30_000, &seeded(1, 30_000, |bits| bits as u32 % 40_000), &["must not fall"]);

    let x = random([9], affine);
    let none = Vector::<u32>::from(vec![]);
    assert_fails("none", x.sum().segments(&none).shape(), Shape, &["no offsets"]);
}
