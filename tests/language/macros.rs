//! User functions that a user's own macro writes.

use skel::prelude::*;

use crate::compare::same;

#[test]
fn an_expression_stays_in_one_piece() {
    macro_rules! masked {
        ($v:ident, $bits:expr, $test:expr, $two:expr) => {
            f!(|$v: u8| {
                const LOW: u8 = $two * 2;
                ($bits & LOW, !$bits, $bits.count_ones(), $test && $v < 9, [$v; $two * 2])
            })
        };
    }
    let plain = |v: u8| ((v | 9) & 4, !(v | 9), (v | 9).count_ones(), v == 0, [v; 4]);
    same(&[0, 255], masked!(v, v | 9, v > 9 || v == 0, 1 + 1), plain);
}

#[test]
fn a_type_stays_mutable_and_a_callee_wraps() {
    macro_rules! define_cube {
        ($Place:ty, $power:path) => {
            #[skel::func]
            fn cube(place: $Place) {
                *place = $power(*place, 3);
            }
        };
    }
    define_cube!(&mut u8, u8::pow);
    let function = f!(|mut n: u8| {
        cube(&mut n);
        n
    });
    same(&[2, 200], function, |n| n.wrapping_pow(3));
}

#[skel::func]
fn add(total: &mut u32, amount: u32) {
    *total += amount;
}

#[test]
fn a_macro_and_its_caller_keep_their_own_variables() {
    macro_rules! double_and_add {
        ($amount:expr) => {{
            let k = 2;
            f!(|v: u32| v * k + $amount)
        }};
    }
    let k = 100;
    same(&[1, 5], double_and_add!(k), |v| v * 2 + 100);

    macro_rules! define_raise {
        ($total:ident) => {
            #[skel::func]
            fn raise($total: &mut u32) {
                let k = 7;
                add($total, k);
            }
        };
    }
    define_raise!(k);
    agree!([1_u32], |mut v| {
        raise(&mut v);
        v
    });
}
