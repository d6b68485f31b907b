//! So few items that what a run itself costs shows, against plain loops on one thread.

use std::hint::black_box;

use skel::prelude::*;

use super::{Case, REORDERED, Rows, by_hand};
use crate::data;
use crate::race::Bench;

const LEN: usize = 1000;
const PEER: &str = "plain loop";

pub fn cases() -> Vec<Case> {
    let case = |name, run: fn(&Bench) -> Rows| Case::cpu(format!("{name}, {LEN} items"), run);
    vec![
        case("map", map),
        case("update", update),
        case("sum f32", sum_floats),
        case("sum u32", sum_integers),
        case("scan u32", scan),
    ]
}

fn map(bench: &Bench) -> Rows {
    let x = data::floats(LEN, 1);
    let a = black_box(2.5_f32);
    let xs = x.read()?;
    bench.race(x.map(f!(|x| a * x + 1.0))).against_rayon(PEER, move |ys| {
        ys.iter_mut().zip(xs).for_each(|(y, x)| *y = a * x + 1.0);
    })
}

fn update(bench: &Bench) -> Rows {
    let y = data::floats(LEN, 1);
    let a = black_box(0.5_f32);
    bench
        .race_in_place(y.read()?, |y, backend| y.update(f!(|y| a * y + 1.0)).run(backend))
        .against_rayon(PEER, move |ys| ys.iter_mut().for_each(|y| *y = a * *y + 1.0))
}

fn sum_floats(bench: &Bench) -> Rows {
    let x = data::floats(LEN, 1);
    let xs = x.read()?;
    let race = bench.race(x.sum()).within(REORDERED);
    race.against_rayon(PEER, |total| total[0] = black_box(xs).iter().sum())
}

/// Unlike a sum of floats, the plain loop vectorises.
fn sum_integers(bench: &Bench) -> Rows {
    let x = data::integers(LEN, 3);
    let xs = x.read()?;
    bench.race(x.sum()).against_rayon(PEER, |total| {
        total[0] = black_box(xs).iter().copied().fold(0, u32::wrapping_add);
    })
}

fn scan(bench: &Bench) -> Rows {
    let x = data::integers(LEN, 3);
    let xs = x.read()?;
    let race = bench.race(x.scan(0, f!(|a, b| a + b)));
    race.against_rayon(PEER, |sums| by_hand::running_sums(xs, sums))
}
