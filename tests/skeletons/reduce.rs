//! Reduce, of whole arrays and along axes.

use std::cmp::Ordering;

use proptest::prelude::*;
use skel::Result;
use skel::prelude::*;
use support::operators::*;
use support::reference::{self, item, tabulate};
use support::sizes::*;
use support::{backends, cases, check, random};

/// Long enough that a GPU's parts take several steps each.
fn longest() -> Vec<usize> {
    [vec![300_007], on_large_gpus(vec![4_400_001, 20_000_003])].concat()
}

#[test]
fn keeps_the_order_of_operands() {
    for len in around_powers(16).into_iter().chain(longest()) {
        let x = random([len], affine);
        let expected = reference::reduce(&x, None, START, compose);
        check(format!("length {len}"), x.reduce(START, composition()), &expected);
    }
}

#[test]
fn folds_down_a_narrow_matrix() {
    check_matrix([5001, 3], 0);
}

#[test]
fn a_sum_takes_each_item_once() {
    for len in around_powers(16).into_iter().chain(longest()) {
        let x = random([len], integer);
        let expected = reference::reduce(&x, None, 0, u32::wrapping_add);
        check(format!("length {len}"), x.sum(), &expected);
    }
}

#[test]
fn takes_items_of_one_byte() {
    for len in around_powers(17) {
        let x = random([len], tiny_affine);
        let case = format!("length {len}");
        let expected = reference::reduce(&x, None, 16, tiny_compose);
        check(&case, x.reduce(16, f!(|a, b| tiny_compose(a, b))), &expected);
        check(&case, x.sum(), &reference::reduce(&x, None, 0, u8::wrapping_add));
    }
}

#[test]
fn takes_unaligned_and_scattered_views() -> Result<()> {
    let fold = |items: &[u32]| [items.iter().copied().fold(START, compose)];
    for len in [5, 1023, 40_001] {
        let x = random([len + 3], affine);
        for start in 1..4 {
            let total = x.slice([start..start + len]).reduce(START, composition());
            check(format!("{len} from {start}"), total, &fold(&x.read()?[start..start + len]));
        }
    }
    let x = random([37, 53], affine);
    let expected = fold(&tabulate([53, 37], |[r, c]| item(&x, [c, r])));
    check("transposed", x.transpose().reduce(START, composition()), &expected);
    Ok(())
}

#[test]
fn builtin_operators_match_loops() {
    for len in [0, 1, 77, 1021] {
        let case = format!("length {len}");
        let odd = random([len], |bits| bits as i64 | 1);
        check(&case, odd.product(), &reference::reduce(&odd, None, 1, i64::wrapping_mul));
        check(&case, odd.min(), &reference::reduce(&odd, None, i64::MAX, Ord::min));

        let holes = random([len], |bits| if bits % 3 == 0 { f32::NAN } else { float(bits) - 2.0 });
        check(&case, holes.max(), &reference::reduce(&holes, None, f32::NEG_INFINITY, f32::max));

        // Small whole numbers add exactly, in any order.
        let z = random([len], |bits| Complex::new(f64::from(bits as i8), (bits >> 56) as f64));
        check(&case, z.sum(), &reference::reduce(&z, None, Complex::default(), |a, b| a + b));
    }
}

#[test]
fn a_float_sum_is_accurate() -> Result<()> {
    let x = random([1_000_003], |bits| float(bits).abs());
    let exact: f64 = x.read()?.iter().copied().map(f64::from).sum();
    for backend in backends() {
        let sum = f64::from(x.sum().run(&backend)?.get()?);
        assert!((sum - exact).abs() < 1e-5 * exact, "{backend}: {sum}, and should be {exact}");
    }
    Ok(())
}

/// The first or the `last` of the items that no other is `wanted` over. A NaN loses to any number.
fn extremum<const N: usize>(
    mut found: Vec<(f32, [usize; N])>,
    wanted: Ordering,
    last: bool,
) -> (f32, [usize; N]) {
    if last {
        found.reverse();
    }
    let beats = |a: f32, b: f32| a.partial_cmp(&b) == Some(wanted) || b.is_nan() && !a.is_nan();
    let best =
        found.into_iter().reduce(|best, next| if beats(next.0, best.0) { next } else { best });
    best.unwrap_or((f32::NAN, [usize::MAX; N]))
}

#[test]
fn arg_extrema_break_ties_by_position_and_avoid_nan() {
    let makers: [fn(u64) -> f32; 4] = [
        |bits| if bits % 4 == 0 { f32::NAN } else { (bits >> 58) as f32 },
        |bits| [f32::INFINITY, f32::NAN][bits as usize % 2],
        |_| f32::NAN,
        float,
    ];
    for (data, make) in makers.into_iter().enumerate() {
        for len in [0, 1, 3, 33, 1025, 40_001] {
            let x = random([len], make);
            let case = format!("data {data}, length {len}");
            let best =
                |wanted, last| [extremum(tabulate([len], |at| (item(&x, at), at)), wanted, last)];
            check(format!("argmin, {case}"), x.argmin(), &best(Ordering::Less, false));
            check(format!("argmin_last, {case}"), x.argmin_last(), &best(Ordering::Less, true));
            check(format!("argmax, {case}"), x.argmax(), &best(Ordering::Greater, false));
            check(format!("argmax_last, {case}"), x.argmax_last(), &best(Ordering::Greater, true));
        }
    }
}

#[test]
fn arg_extrema_of_a_matrix_give_both_indices() {
    let x = random([45, 31], |bits| (bits % 5) as f32);
    let found = |line: Vec<usize>| {
        let items = line.iter().map(|&n| (x.read().unwrap()[n], [n / 31, n % 31]));
        extremum(items.collect(), Ordering::Greater, true)
    };
    let expected = |axis| reference::lines(&x.shape(), axis).map(found).collect::<Vec<_>>();
    check("whole", x.argmax_last(), &expected(None));
    for axis in 0..2 {
        check(format!("axis {axis}"), x.argmax_last().along(axis), &expected(Some(axis)));
    }
}

#[test]
fn an_integer_at_the_end_of_its_range_still_has_a_position() {
    let x = Vector::from(vec![u8::MAX; 301]);
    check("argmin", x.argmin(), &[(u8::MAX, [0])]);
}

#[track_caller]
pub fn check_matrix(shape: [usize; 2], axis: usize) {
    let x = random(shape, affine);
    let expected = reference::reduce(&x, Some(axis), START, compose);
    let totals = x.reduce(START, composition()).along(axis);
    check(format!("{shape:?} along {axis}"), totals, &expected);
}

#[test]
fn folds_rows_and_columns_in_order() {
    for shape in matrices() {
        check_matrix(shape, 0);
        check_matrix(shape, 1);
    }
}

#[test]
fn sums_rows_and_columns() {
    for shape in matrices() {
        let x = random(shape, integer);
        for axis in 0..2 {
            let expected = reference::reduce(&x, Some(axis), 0, u32::wrapping_add);
            check(format!("{shape:?} along {axis}"), x.sum().along(axis), &expected);
        }
    }
}

#[test]
fn folds_rows_for_every_size_of_team() {
    // A GPU gives a row from 1 to 32 threads, with 1 to 4 loads each, or else a whole block.
    let widths = [2, 5, 12, 30, 65, 256, 516, 1028];
    let more = on_large_gpus([around_powers(12), vec![12, 48, 192, 384]].concat());
    for width in widths.into_iter().chain(more) {
        check_matrix([67, width], 1);
        check_matrix([1 + 20_000 / width.max(1), width], 1);
    }
}

#[test]
fn folds_bytes_along_both_axes() {
    for shape in [[35, 48], [1030, 19], [5, 4112]] {
        let x = random(shape, tiny_affine);
        for axis in 0..2 {
            let totals = x.reduce(16, f!(|a, b| tiny_compose(a, b))).along(axis);
            let expected = reference::reduce(&x, Some(axis), 16, tiny_compose);
            check(format!("{shape:?} along {axis}"), totals, &expected);
        }
    }
}

#[test]
fn folds_every_axis_of_every_rank() {
    macro_rules! check_axes {
        ($($shape:expr),*) => {$(
            let x = random($shape, affine);
            for axis in 0..$shape.len() {
                let expected = reference::reduce(&x, Some(axis), START, compose);
                let totals = x.reduce(START, composition()).along(axis);
                check(format!("{:?} along {axis}", $shape), totals, &expected);
            }
        )*};
    }
    check_axes!([101], [5, 301, 3], [3, 5, 35, 7]);
}

#[test]
fn folds_pitched_rows_into_a_following_map() {
    let x = random([40, 72], affine);
    let block = reference::array([37, 64], |[r, c]| item(&x, [r + 3, c + 4]));
    for axis in 0..2 {
        let totals = x.slice([3..40, 4..68]).reduce(START, composition()).along(axis);
        let expected = reference::reduce(&block, Some(axis), START, compose);
        let expected: Vec<_> = expected.into_iter().map(|v| u64::from(v) << 8).collect();
        check(format!("along {axis}"), totals.map(f!(|v| (v as u64) << 8)), &expected);
    }
}

proptest! {
    #![proptest_config(cases(16))]

    #[test]
    fn any_matrix_along_any_axis(shape in [2..90_usize, 2..90_usize], axis in 0..2_usize) {
        check_matrix(shape, axis);
    }
}

#[test]
fn zero_is_above_minus_zero() {
    for at in [0, 77, 2999] {
        let signed = |sign: f32| -> Vector<f32> {
            (0..3000).map(|n| if n == at { 0.0 * sign } else { -0.0 * sign }).collect()
        };
        check("max", signed(1.0).max().map(f!(|v| v.to_bits())), &[0.0_f32.to_bits()]);
        check("min", signed(-1.0).min().map(f!(|v| v.to_bits())), &[(-0.0_f32).to_bits()]);
    }
}
