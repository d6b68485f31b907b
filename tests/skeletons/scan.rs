//! Scan: in every order, in place, along axes and in segments.

use proptest::prelude::*;
use skel::Result;
use skel::prelude::*;
use support::operators::*;
use support::reference::{self, Order, item, tabulate};
use support::sizes::*;
use support::{cases, check, check_change, flags, random};

#[track_caller]
pub fn check_vector(len: usize, orders: &[Order]) {
    let x = random([len], affine);
    for &order in orders {
        let expected = reference::scan(&x, None, order, START, compose);
        check(format!("{order:?}"), order.of(x.scan(START, composition())), &expected);
    }
}

#[test]
fn carries_across_threads_warps_and_tiles() {
    for len in around_powers(15) {
        check_vector(len, &Order::ALL);
    }
}

#[test]
fn carries_across_groups_of_tiles() {
    for len in around_a_group(TILE) {
        check_vector(len, &Order::ALL);
    }
    for len in [around_32_groups(TILE), around_long_tiles()].concat() {
        check_vector(len, &[Order::PLAIN, Order::OPPOSITE]);
    }
}

#[test]
fn runs_down_a_narrow_matrix() {
    check_along([5001, 3], 0, Order::OPPOSITE);
}

#[test]
fn takes_items_of_one_byte() {
    for len in [around_powers(14), around_a_group(4 * TILE), around_long_tiles()].concat() {
        let x = random([len], tiny_affine);
        for order in [Order::PLAIN, Order::OPPOSITE] {
            let scan = order.of(x.scan(16, f!(|a, b| tiny_compose(a, b))));
            check(format!("{order:?}"), scan, &reference::scan(&x, None, order, 16, tiny_compose));
        }
    }
}

#[test]
fn takes_padded_items_of_several_words() {
    #[skel::func]
    fn join(a: (u8, u64), b: (u8, u64)) -> (u8, u64) {
        (a.0 * b.0, a.1 + b.1)
    }
    let groups = [around_a_group(TILE / 4), around_32_groups(TILE / 4)].concat();
    for len in [around_powers(12), groups, around_long_tiles()].concat() {
        let x = random([len], |bits| ((bits >> 32) as u8 | 1, bits));
        let expected = reference::scan(&x, None, Order::PLAIN, (1, 0), join);
        check("padded", x.scan((1, 0), f!(|a, b| join(a, b))), &expected);
    }
}

#[test]
fn works_in_place() {
    for len in [0, 1, 5, 1024, TILE + 1, 33 * TILE + 1] {
        let x = random([len], affine);
        for order in [Order::PLAIN, Order::OPPOSITE] {
            let scan = |x: &mut Vector<u32>, backend: &Backend| {
                order.of(x.scan_in_place(START, composition())).run(backend)
            };
            let expected = reference::scan(&x, None, order, START, compose);
            check_change(format!("{order:?}"), &x, scan, &expected);
        }
    }
}

#[test]
fn reads_and_writes_unaligned_slices() -> Result<()> {
    for len in [7, 1001, 2 * TILE + 1] {
        let x = random([len + 4], affine);
        let part = Vector::from(x.read()?[1..=len].to_vec());
        for order in [Order::PLAIN, Order::OPPOSITE] {
            let mut expected = x.read()?.to_vec();
            expected[3..3 + len]
                .copy_from_slice(&reference::scan(&part, None, order, START, compose));
            let scan = order.of(x.slice([1..=len]).scan(START, composition()));
            let write = |y: &mut Vector<u32>, backend: &_| {
                scan.run_into(y.slice_mut([3..3 + len]), backend)
            };
            check_change(format!("{order:?}"), &x, write, &expected);
        }
    }
    Ok(())
}

#[test]
fn fuses_with_maps_and_zips_on_both_sides() {
    for len in [3, 1001, 3 * TILE + 5] {
        let (x, y) = (random([len], |bits| bits as u8), random([len], double));
        let wide = Vector::from(reference::map(&x, u64::from));
        let sums = reference::scan(&wide, None, Order::PLAIN, 0, u64::wrapping_add);
        let expected = tabulate([len], |[n]| (sums[n] as f64 * item(&y, [n]), n));
        let scan = x.map(f!(|v| v as u64)).scan(0, f!(|a, b| a + b));
        let fused = zip((scan, &y, indices([len]))).map(f!(|(sum, y, [n])| (sum as f64 * y, n)));
        check("fused", fused, &expected);
    }
}

#[track_caller]
pub fn check_along<const N: usize>(shape: [usize; N], axis: usize, order: Order) {
    let x = random(shape, affine);
    let scan = order.of(x.scan(START, composition())).along(axis);
    let expected = reference::scan(&x, Some(axis), order, START, compose);
    check(format!("{order:?} along {axis}"), scan, &expected);
}

#[test]
fn runs_along_rows_and_columns() {
    for axis in 0..2 {
        for shape in matrices() {
            check_along(shape, axis, Order::PLAIN);
        }
        for shape in [[33, 7], [301, 131], [20_001, 3], [3, 20_001]] {
            Order::ALL[1..].iter().for_each(|&order| check_along(shape, axis, order));
        }
    }
}

#[test]
fn runs_along_every_axis_of_a_tensor() {
    for axis in 0..4 {
        check_along([3, 5, 35, 7], axis, [Order::PLAIN, Order::OPPOSITE][axis % 2]);
    }
}

#[test]
fn works_in_place_on_pitched_rows() {
    let x = random([150, 72], affine);
    let block = reference::array([147, 64], |[r, c]| item(&x, [r + 3, c + 4]));
    for axis in [None, Some(0), Some(1)] {
        let scanned = reference::scan(&block, axis, Order::PLAIN, START, compose);
        let expected = tabulate(x.shape(), |[r, c]| match [r, c] {
            [3..150, 4..68] => scanned[(r - 3) * 64 + c - 4],
            at => item(&x, at),
        });
        let scan = |x: &mut Matrix<u32>, backend: &Backend| {
            let scan = x.slice_mut([3..150, 4..68]).scan_in_place(START, composition());
            if let Some(axis) = axis { scan.along(axis).run(backend) } else { scan.run(backend) }
        };
        check_change(format!("along {axis:?}"), &x, scan, &expected);
    }
}

#[track_caller]
pub fn check_segments(len: usize, period: u64, order: Order) {
    let x = random([len], affine);
    let starts = flags(len as u64, len, period);
    let expected = reference::segmented_scan(&x, &starts, None, order, START, compose);
    let scan = order.of(x.scan(START, composition())).segmented(View::from(&starts));
    check(format!("{order:?}, segments of about {period}"), scan, &expected);
}

#[test]
fn starts_afresh_in_each_segment() {
    for order in Order::ALL {
        for len in [0, 1, 33, 1025, 4095, 4096, 4097, 20_001] {
            for period in [1, 3, 300, u64::MAX] {
                check_segments(len, period, order);
            }
        }
        for len in [vec![33 * TILE + 1], on_large_gpus(vec![1100 * TILE + 1])].concat() {
            check_segments(len, 50_000, order);
        }
    }
}

#[test]
fn segments_lie_within_lines() -> Result<()> {
    let x = random([71, 45], affine);
    let starts = Matrix::from_vec([71, 45], flags(1, 71 * 45, 20))?;
    for (axis, order) in [(0, Order::OPPOSITE), (1, Order::PLAIN), (1, Order::OPPOSITE)] {
        let expected =
            reference::segmented_scan(&x, starts.read()?, Some(axis), order, START, compose);
        let scan = order.of(x.scan(START, composition())).segmented(&starts).along(axis);
        check(format!("{order:?} along {axis}"), scan, &expected);
    }
    Ok(())
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn any_length_and_segments(len in 0..20_000_usize, period in 1..2000_u64, order in 0..4_usize) {
        check_vector(len, &[Order::ALL[order]]);
        check_segments(len, period, Order::ALL[order]);
    }
}
