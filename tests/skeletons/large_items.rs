//! Items of 256 bytes, and of the largest size, 512, in every skeleton.

use skel::prelude::*;
use support::large::{Large, join, large};
use support::reference::{self, Order, item, tabulate};
use support::sizes::on_large_gpus;
use support::windows::Windows;
use support::{check, flags, random};

fn joining<const K: usize>() -> impl Func<(Large<K>, Large<K>), Large<K>> {
    f!(|a, b| join(a, b))
}

/// A GPU's scan has 128 of these in a tile.
fn sweep() -> Vec<usize> {
    [vec![1, 33, 127, 129, 2049, 33 * 128 + 1], on_large_gpus(vec![1025 * 128 + 1])].concat()
}

fn map<const K: usize>() {
    let x = random([301], large::<K>);
    let expected = reference::map(&x, |v| join(v, large(1)));
    let last = large::<K>(1);
    check("map", x.map(f!(|v| join(v, last))), &expected);
}

fn reduce<const K: usize>() {
    let identity = Large::<K>::default();
    for len in sweep() {
        let x = random([len], large);
        let expected = reference::reduce(&x, None, identity, join);
        check(format!("length {len}"), x.reduce(identity, joining()), &expected);
    }
    let x = random([70, 5], large);
    for axis in 0..2 {
        let expected = reference::reduce(&x, Some(axis), identity, join);
        check(format!("along {axis}"), x.reduce(identity, joining()).along(axis), &expected);
    }
}

fn scan<const K: usize>(order: Order) {
    let identity = Large::<K>::default();
    for len in sweep() {
        let x = random([len], large);
        let expected = reference::scan(&x, None, order, identity, join);
        check("scan", order.of(x.scan(identity, joining())), &expected);
    }
    let x = random([301], large);
    let starts = flags(1, 301, 40);
    let expected = reference::segmented_scan(&x, &starts, None, order, identity, join);
    let segments = order.of(x.scan(identity, joining())).segmented(View::from(&starts));
    check("segments", segments, &expected);
}

fn stencil<const K: usize>() {
    let x = random([13, 37], large::<K>);
    let edges = [Edge::Constant(large(1)), Edge::Wrap];
    let expected =
        Windows::around([1, 1], edges).map(&x, |w| join(w.diagonal()[0], w.diagonal()[2]));
    let stencil = x.map_overlap([1, 1], edges, f!(|w| join(w[[-1, -1]], w[[1, 1]])));
    check("stencil", stencil, expected.read().unwrap());
}

fn reduced_pairs<const K: usize>() {
    let (a, b) = (random([257], large::<K>), random([131], large::<K>));
    let expected = tabulate([257], |at| {
        let own = item(&a, at).maps[1];
        reference::map(&b, |other| own ^ other.maps[K - 1]).into_iter().fold(0, u32::wrapping_add)
    });
    let words = pairs(&a, &b).map(f!(|(a, b)| a.maps[1] ^ b.maps[K - 1]));
    check("pairs", words.sum().along(1), &expected);
}

fn every_skeleton<const K: usize>(order: Order) {
    map::<K>();
    reduce::<K>();
    scan::<K>(order);
    stencil::<K>();
    reduced_pairs::<K>();
}

#[test]
fn of_256_bytes() {
    every_skeleton::<64>(Order::PLAIN);
}

#[test]
fn of_512_bytes() {
    every_skeleton::<128>(Order::OPPOSITE);
}
