//! Map: zips, positions, updates in place and several outputs.

use proptest::prelude::*;
use skel::Result;
use skel::prelude::*;
use support::operators::{double, float, integer, mix};
use support::reference::{self, item, tabulate};
use support::sizes::around_powers;
use support::{assert_same, backends, cases, check, check_change, random};

#[test]
fn reaches_every_item() {
    for len in around_powers(16).into_iter().chain([300_007]) {
        let x = random([len], integer);
        check("map", x.map(f!(|v| mix(v, 7))), &reference::map(&x, |v| mix(v, 7)));
    }
}

#[test]
fn changes_the_width_of_items() {
    for len in around_powers(13) {
        let x = random([len], |bits| bits as u8);
        check("bytes", x.map(f!(|v| v / 3)), &reference::map(&x, |v| v / 3));
        let widen = |v| (v > 99, f64::from(v));
        check("widened", x.map(f!(|v| (v > 99, v as f64))), &reference::map(&x, widen));
    }
}

#[test]
fn basic_arithmetic_has_the_same_bits_everywhere() {
    let (x, y) = (random([5001], float), random([5001], |bits| float(bits << 24)));
    let expected = tabulate([5001], |at| {
        let (x, y) = (item(&x, at), item(&y, at));
        (x * y + x) / (y - 2.0) + x.abs().sqrt()
    });
    let result = x.zip(&y).map(f!(|(x, y)| (x * y + x) / (y - 2.0) + x.abs().sqrt()));
    check("arithmetic", result, &expected);
}

#[test]
fn zips_six_sources_of_different_types() {
    for shape in [[1], [1023], [4096]] {
        let (a, b) = (random(shape, |bits| bits as u8), random(shape, |bits| (bits >> 8) as i16));
        let (c, d) = (random(shape, integer), random(shape, double));
        let (e, g) = (random(shape, |bits| bits % 3 == 0), random(shape, |bits| [bits as u16; 3]));
        let expected = tabulate(shape, |at| {
            (item(&a, at), item(&b, at), item(&c, at), item(&d, at), item(&e, at), item(&g, at))
        });
        check("six", zip((&a, &b, &c, &d, &e, &g)), &expected);
    }
}

#[test]
fn indices_are_positions() {
    fn positions<const N: usize>(shape: [usize; N])
    where
        [usize; N]: Default,
    {
        check("indices", indices(shape), &tabulate(shape, |at| at));
    }
    positions([1025]);
    positions([33, 7]);
    positions([0, 7]);
    positions([5, 1, 12]);
    positions([3, 4, 5, 7]);
}

#[test]
fn enumerate_counts_in_the_view_and_not_in_the_array() {
    let x = random([19, 23], integer);
    let expected = tabulate([23, 19], |[r, c]| ([r, c], item(&x, [c, r])));
    check("enumerate", x.transpose().enumerate(), &expected);
}

#[test]
fn updates_each_item_once() {
    for len in around_powers(16) {
        let (x, y) = (random([len], integer), random([len], |bits| (bits >> 32) as u8));
        let expected = reference::map(&x, |v| mix(v, 1));
        let update = |x: &mut Vector<u32>, on: &_| x.update(f!(|v| mix(v, 1))).run(on);
        check_change("update", &x, update, &expected);

        let expected = tabulate([len], |at| mix(item(&x, at), item(&y, at).into()));
        let update = |x: &mut Vector<u32>, backend: &Backend| {
            x.update_with(&y, f!(|x, y| mix(x, y as u32))).run(backend)
        };
        check_change("update_with", &x, update, &expected);
    }
}

#[test]
fn writes_and_updates_several_targets() -> Result<()> {
    let x = random([1027], integer);
    for backend in backends() {
        let (mut low, mut high) = (Vector::full([1027], 0_u8)?, Vector::full([1027], 0_u64)?);
        let mut odd = Vector::full([1027], false)?;
        let parts = x.map(f!(|v| (v as u8, (v >> 8) as u64, v % 2 == 1)));
        parts.run_into((&mut low, &mut high, odd.view_mut().reverse(0)), &backend)?;
        (&mut low, &mut high).update(f!(|(l, h)| (h as u8, l as u64))).run(&backend)?;

        assert_same(&backend, "low", low.read()?, &reference::map(&x, |v| (v >> 8) as u8));
        assert_same(&backend, "high", high.read()?, &reference::map(&x, |v| u64::from(v as u8)));
        let expected = tabulate([1027], |[n]| item(&x, [1026 - n]) % 2 == 1);
        assert_same(&backend, "odd", odd.read()?, &expected);
    }
    Ok(())
}

#[test]
fn a_slow_function_reaches_every_item() {
    #[skel::func]
    fn halvings(mut value: u32) -> u32 {
        let mut count = 0;
        while value > 0 {
            (value, count) = (value / 2, count + 1);
        }
        count
    }
    for len in [1, 17, 255, 4097, 40_000] {
        let x = random([len], |bits| integer(bits) >> (bits >> 59));
        let expected = reference::map(&x, halvings);
        check("loop", x.map(f!(|v| halvings(v))), &expected);
        check("loop and sum", x.map(f!(|v| halvings(v))).sum(), &[expected.iter().sum()]);
    }
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn any_length_and_captured_value(len in 0..3000_usize, gain in -9.0..9.0_f32) {
        let (x, y) = (random([len], float), random([len], |bits| float(bits << 24)));
        let expected = tabulate([len], |at| gain * item(&x, at) + item(&y, at));
        check("saxpy", x.zip(&y).map(f!(|(x, y)| gain * x + y)), &expected);
    }
}
