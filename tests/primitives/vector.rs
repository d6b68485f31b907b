//! The vector operations.

use skel::ErrorKind::Shape;
use skel::prelude::*;
use skel::{Result, algo};
use support::operators::{affine, compose};
use support::{assert_fails, backends, check_change, random, seeded};

use crate::scans::operator;

fn vector(items: &[u32]) -> Vector<u32> {
    items.to_vec().into()
}

#[test]
fn constants_and_vectors_are_added() {
    let x = vector(&[1, 2, 3]);
    check_change("from 1", &x, |x, on| algo::add_constant(x, 10, 1, on), &[1, 12, 13]);
    check_change("from the end", &x, |x, on| algo::add_constant(x, 10, 3, on), &[1, 2, 3]);
    let (x, y) = (vector(&[1, 2]), vector(&[10, 20]));
    check_change("a vector", &x, |x, on| algo::add_vector(x, &y, on), &[11, 22]);
}

#[test]
fn each_block_gets_its_carry() {
    let (x, carries) = (vector(&[1, 2, 3, 4, 5]), vector(&[10, 20, 30]));
    let add = |x: &mut _, on: &_| algo::add_per_block(x, 2, &carries, operator(true).1, on);
    check_change("whole blocks", &x, add, &[11, 12, 23, 24, 35]);

    let (x, flags, carries) = (vector(&[1, 2, 3, 4]), vector(&[0, 1, 0, 0]), vector(&[10, 20]));
    let add = |x: &mut _, on: &_| {
        algo::add_per_block_until_flag(x, &flags, 2, &carries, operator(true).1, on)
    };
    check_change("until a flag", &x, add, &[11, 2, 23, 24]);
}

#[test]
fn a_carry_is_the_left_operand() {
    for (len, block) in [(0_usize, 4), (1001, 1), (1001, 2000), (20_011, 37), (20_011, 9000)] {
        let x = random([len], affine);
        let carries = seeded(1, len.div_ceil(block), affine);
        let flags = seeded(2, len, |bits| u32::from(bits.is_multiple_of(block as u64)) * 2);
        let carried = |stops: bool| {
            let mut items = x.read().unwrap().to_vec();
            for ((items, flags), &carry) in
                items.chunks_mut(block).zip(flags.chunks(block)).zip(&carries)
            {
                let open =
                    items.iter_mut().zip(flags).take_while(|&(_, &flag)| !stops || flag == 0);
                open.for_each(|(item, _)| *item = compose(carry, *item));
            }
            items
        };
        let (carries, flags) = (vector(&carries), vector(&flags));
        let add =
            |x: &mut _, on: &_| algo::add_per_block(x, block, &carries, operator(false).1, on);
        check_change(format!("blocks of {block}"), &x, add, &carried(false));
        let add = |x: &mut _, on: &_| {
            algo::add_per_block_until_flag(x, &flags, block, &carries, operator(false).1, on)
        };
        check_change(format!("flagged blocks of {block}"), &x, add, &carried(true));
    }
}

#[test]
fn lengths_that_do_not_fit_are_refused() -> Result<()> {
    let (mut x, two) = (vector(&[1, 2, 3]), vector(&[0, 0]));
    for on in &backends() {
        assert_fails(on, algo::add_constant(&mut x, 1, 4, on), Shape, &["4", "3"]);
        assert_fails(on, algo::add_vector(&mut x, &two, on), Shape, &["3", "2"]);
        for block in [0, 1, 3] {
            let outcome = algo::add_per_block(&mut x, block, &two, operator(true).1, on);
            assert_fails(on, outcome, Shape, &["3 items", "2 carries"]);
        }
        let outcome = algo::add_per_block_until_flag(&mut x, &two, 2, &two, operator(true).1, on);
        assert_fails(on, outcome, Shape, &["3", "2"]);
        assert_eq!(x.read()?, [1, 2, 3], "{on}");
    }
    Ok(())
}
