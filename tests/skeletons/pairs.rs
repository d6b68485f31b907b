//! The Cartesian product, stored and reduced.

use skel::prelude::*;
use support::operators::{ODD_SCALE, START, compose, composition, integer, mix};
use support::reference::{self, item, tabulate};
use support::{backends, check, check_on, random};

#[test]
fn holds_every_pair() {
    for [rows, columns] in [[0, 3], [3, 0], [33, 7], [7, 260]] {
        let (a, b) = (random([rows], |bits| bits as u8), random([columns], integer));
        let expected = tabulate([rows, columns], |[r, c]| (item(&a, [r]), item(&b, [c])));
        check("pairs", pairs(&a, &b), &expected);
    }
}

#[test]
fn is_folded_in_order_along_both_axes_and_never_stored() {
    for shape in [[5, 3], [35, 33], [255, 257], [256, 512], [257, 1], [2, 300], [700, 1031]] {
        let (a, b) = (random([shape[0]], integer), random([shape[1]], |bits| (bits >> 40) as u16));
        let product =
            reference::array(shape, |[r, c]| mix(item(&a, [r]), item(&b, [c]).into()) | ODD_SCALE);
        for axis in 0..2 {
            let expected = reference::reduce(&product, Some(axis), START, compose);
            let maps = pairs(&a, &b).map(f!(|(a, b)| mix(a, b as u32) | ODD_SCALE));
            let totals = maps.reduce(START, composition()).along(axis);
            for backend in backends() {
                check_on(&backend, format!("{shape:?} along {axis}"), totals, &expected);
                assert_eq!(backend.counters().temporaries, 0, "{backend}, {shape:?}");
            }
        }
    }
}

#[test]
fn takes_views_maps_and_positions() {
    let x = random([601], integer);
    let rows = x.reverse(0).step(0, 2);
    let columns = x.slice([1..]).map(f!(|v| v / 3));
    let weighed = pairs(rows, columns)
        .enumerate()
        .map(f!(|([r, c], (a, b))| { if r == c { 0 } else { a ^ b } }));
    let product = reference::array([301, 600], |[r, c]| {
        if r == c { 0 } else { item(&x, [600 - 2 * r]) ^ (item(&x, [c + 1]) / 3) }
    });
    for axis in 0..2 {
        let expected = reference::reduce(&product, Some(axis), 0, u32::wrapping_add);
        check(format!("along {axis}"), weighed.sum().along(axis), &expected);
    }
    check("whole", weighed.sum(), &reference::reduce(&product, None, 0, u32::wrapping_add));
}
