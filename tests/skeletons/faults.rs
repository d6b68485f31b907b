//! A fault in a user function is an error for all that depends on it, and for nothing else.

use skel::ErrorKind::Fault;
use skel::Result;
use skel::prelude::*;
use support::operators::integer;
use support::{assert_fails, assert_same, backends, check, check_error, check_fault, random};

/// Ones, but for a zero at `at`.
fn one_zero(len: usize, at: usize) -> Vector<u32> {
    (0..len).map(|n| u32::from(n != at)).collect()
}

fn inverse() -> impl Func<(u32,), u32> {
    f!(|v| 1 / v)
}

#[test]
fn an_index_out_of_range_is_named() {
    let order = Vector::from(vec![0_usize, 12, 1]);
    let matrix = random([3, 5], integer);
    for len in [0, 12] {
        let table = random([len], integer);
        check_fault(
            order.slice([1..2]).map(f!(|n| table[n])),
            &["12", &format!("length of {len}")],
        );
    }
    // Item 5 of row 0 would lie inside the matrix.
    check_fault(indices([6]).map(f!(|[n]| matrix[[0, n]])), &["index 5", "length of 5"]);
}

#[test]
fn an_offset_past_the_radius_is_named() {
    let x = random([9, 21], integer);
    check_fault(x.map_overlap([2, 1], Edge::Clamp, f!(|w| w[[0, -2]])), &["-2", "axis 1"]);
}

#[test]
fn one_division_by_zero_fails_any_skeleton() {
    for at in [0, 40_000, 70_000] {
        let x = one_zero(70_001, at);
        check_fault(x.map(inverse()), &["division by zero"]);
        check_fault(x.map(inverse()).sum(), &["division by zero"]);
        check_fault(x.map(inverse()).scan(0, f!(|a, b| a + b)), &["division by zero"]);
    }
}

#[test]
fn a_function_sees_no_item_beyond_the_array() {
    // The zeros around the view are what a ragged tile would reach.
    let x: Vector<u32> = (0..1040).map(|n| u32::from((4..1029).contains(&n))).collect();
    let ones = x.slice([4..1029]).map(inverse());
    check("map", ones, &[1; 1025]);
    check("sum", ones.sum(), &[1025]);
    check("scan", ones.scan(0, f!(|a, b| a.max(b))).map(inverse()), &[1; 1025]);
    let stencil = ones.map_overlap([1], Edge::Clamp, f!(|w| w[0] / w[1]));
    check("stencil", stencil.map(inverse()), &[1; 1025]);
}

#[test]
fn a_fault_spoils_its_target_and_all_that_is_made_from_it() -> Result<()> {
    let bad = one_zero(1001, 500);
    let good = random([1001], integer);
    for backend in &backends() {
        for next in &backends() {
            let mut target = good.run(backend)?;
            let outcome = bad.map(inverse()).run_into(&mut target, backend);
            // These are queued before anybody has asked whether the target is good.
            let unrelated = good.run(backend)?;
            let summed = target.sum().run(next).and_then(|sum| sum.run(next));
            let captured = indices([1]).map(f!(|[n]| target[n])).run(next);

            let case = format!("{backend}, then {next}");
            let facts = &["division by zero"];
            assert_same(backend, "unrelated", unrelated.read()?, good.read()?);
            assert_fails(&case, summed.and_then(Array::into_vec), Fault, facts);
            assert_fails(&case, captured.and_then(Array::into_vec), Fault, facts);
            assert_fails(&case, outcome.and_then(|()| target.read()), Fault, facts);
            assert_fails(&case, target.write(), Fault, facts);

            let mended = good.slice([0..500]).run_into(target.slice_mut([0..500]), next);
            assert_fails(&case, mended.and_then(|()| target.read()), Fault, facts);
            good.run_into(&mut target, next)?;
            assert_same(next, "written whole", target.read()?, good.read()?);
        }
    }
    Ok(())
}

#[test]
fn a_fault_is_remembered_through_thousands_of_runs() -> Result<()> {
    let (bad, mut ones) = (one_zero(5, 2), one_zero(5, 5));
    for backend in &backends() {
        let spoilt = bad.map(inverse()).run(backend);
        for _ in 0..5000 {
            ones.update(inverse()).run(backend)?;
        }
        assert_same(backend, "ones", ones.read()?, &[1; 5]);
        assert_fails(backend, spoilt.and_then(Array::into_vec), Fault, &["division by zero"]);
    }
    Ok(())
}

#[test]
fn a_fault_ends_the_loops_of_later_functions() {
    let (ids, table) = (Vector::from(vec![1_usize, 2]), Vector::from(vec![0_u32, 8]));
    let halvings = ids.map(f!(|i| table[i])).map(f!(|mut v| {
        let mut count = 0_u32;
        while v != 1 {
            (v, count) = (v / 2, count + 1);
        }
        count
    }));
    check_fault(halvings, &["index 2"]);
}

#[test]
fn a_fault_before_update_at_leads_to_no_stray_place() {
    let ids = one_zero(5000, 77);
    let table = Vector::from(vec![3_usize]);
    let rounds = 300;
    let pairs = ids.map(f!(|id| {
        let mut place = table[id as usize - 1];
        for _ in 0..rounds {
            place += 1;
        }
        (place, 1.0_f32)
    }));
    check_error(Fault, &["length of 1"], |backend| {
        // Leaves the pool a buffer of places far out of range, of the size that the sort will take.
        drop(ids.map(f!(|_| (usize::MAX / 64, f32::NAN))).run(backend).unwrap());
        let mut sums = Vector::full([400], 0.0)?;
        sums.update_at(pairs, f!(|a, b| a + b)).run(backend)?;
        sums.into_vec()
    });
}

/// Collatz's steps down to 1. From 0, the dummy that a fault leaves, it never ends.
#[skel::func]
fn steps(mut n: u32) -> u32 {
    let mut steps = 0;
    while n != 1 {
        n = if n % 2 == 0 { n / 2 } else { 3 * n + 1 };
        steps += 1;
    }
    steps
}

#[test]
fn no_later_run_loops_on_what_a_fault_left() {
    check_error(Fault, &["division by zero"], |backend| {
        let spoilt = one_zero(70_001, 40_000).map(inverse()).run(backend)?;
        // This cannot fault, and nor has it a verdict of its own to pass on.
        let copy = spoilt.map(f!(|v| v * v)).run(backend)?;
        let others = one_zero(70_001, usize::MAX).map(inverse()).run(backend)?;
        let both = copy.zip(&others).map(f!(|(a, b)| a * b)).run(backend)?;
        let counted = both.map(f!(|v| steps(v))).run(backend)?;
        assert_eq!(others.map(f!(|v| steps(v))).sum().run(backend)?.get()?, 0);
        counted.into_vec()
    });
}

#[test]
fn nor_does_another_thread_of_the_same_run() {
    let x = one_zero(5001, 4000);
    let facts = &["division by zero"];
    let dummies = x.map(inverse());
    check_fault(dummies.map_overlap([1], Edge::Clamp, f!(|w| steps(w[-1]))), facts);
    check_fault(dummies.min().map(f!(|least| steps(least))), facts);
    check_fault(dummies.scan(1, f!(|a, b| 1 + steps(a) + steps(b))).map(f!(|v| v + 1)), facts);
}
