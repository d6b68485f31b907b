//! A fold takes its start value once, as the leftmost operand, and needs no identity.
//!
//! The tests of each skeleton start from a value that is no identity, too.

use skel::prelude::*;
use support::check;
use support::reference::Order;

#[test]
fn a_start_value_is_taken_once() {
    let x = Vector::from(vec![1, 2]);
    let add = f!(|a: i32, b: i32| a + b);
    check("reduce", x.reduce(1, add), &[4]);
    check("scan", x.scan(1, add), &[2, 4]);
    check("exclusive", x.scan(1, add).exclusive(), &[1, 2]);
    check("backward", x.scan(1, add).backward(), &[4, 3]);
    check("segments", x.reduce(1, add).segments(View::from(&[0_u32, 0, 2])), &[1, 4]);
    check("nothing", x.slice([..0]).reduce(7, add), &[7]);
}

/// A stretch of positions. [`START`] joins any on its left.
type Stretch = (u32, u32);
const START: Stretch = (u32::MAX, u32::MAX);

/// Faults unless `b` follows `a`, or `a` is the start value.
#[skel::func]
fn join(a: Stretch, b: Stretch) -> Stretch {
    (a.0, ((a.1 == b.0) | (a.1 == START.1)).then_some(b.1).unwrap())
}

fn check_operands(join: impl Func<(Stretch, Stretch), Stretch>) {
    for len in [1, 3, 33, 1027, 9001] {
        let x: Vector<Stretch> = (0..len).map(|n| (n, n + 1)).collect();
        check(len, x.reduce(START, join), &[(START.0, len)]);
        for order in [Order::PLAIN, Order::OPPOSITE] {
            let end = |n| match order.backward {
                false => n + 1,
                true if n + 1 < len => len,
                true => START.1,
            };
            let expected: Vec<_> = (0..len).map(|n| (START.0, end(n))).collect();
            check(format!("{order:?}"), order.of(x.scan(START, join)), &expected);
        }
    }
}

#[test]
fn an_operator_faults_on_nothing_that_a_plain_loop_would_not_give_it() {
    check_operands(f!(|a, b| join(a, b)));
}

#[test]
fn nor_does_it_loop_on_any() {
    check_operands(f!(|a: Stretch, b: Stretch| {
        let mut end = if a.1 == START.1 { b.0 } else { a.1 };
        while end != b.0 {
            end += 2 * u32::from(end % 2 != b.0 % 2);
        }
        (a.0, b.1)
    }));
}
