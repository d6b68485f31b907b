//! `repeat` and `iterate`, beside the loops of runs that they stand for.

use skel::prelude::*;

use super::{Case, Rows, front, gpu_len};
use crate::data;
use crate::race::Bench;

const HEAT_STEPS: usize = 96;
const SMALL_STEPS: usize = 10_000;

pub fn gpu_cases(small: bool) -> Vec<Case> {
    let (side, volume) = if small { (1024, [64, 256, 256]) } else { (8192, [512, 512, 1024]) };
    let x = move || data::shared_floats(gpu_len(small));
    vec![
        Case::gpu(format!("repeat heat, {HEAT_STEPS} steps"), None, move |bench| {
            heat(bench, x(), side)
        }),
        Case::gpu(format!("repeat small heat, {HEAT_STEPS} steps"), None, move |bench| {
            heat(bench, x(), 512)
        }),
        Case::gpu("repeat 3D, 12 steps", None, move |bench| {
            repeated(bench, x(), volume, 12, seven_points())
        }),
        Case::gpu(format!("iterate a small map, {SMALL_STEPS} steps"), None, move |bench| {
            small_map(bench, x())
        }),
    ]
}

pub fn cpu_cases() -> Vec<Case> {
    const SIDE: usize = 8192;
    vec![Case::cpu("repeat heat, 16 steps", |bench| {
        repeated(bench, data::shared_floats(SIDE * SIDE), [SIDE; 2], 16, five_points())
    })]
}

fn five_points() -> impl Func<(Window<'static, f32, 2>,), f32> {
    f!(|w: Window<'static, f32, 2>| {
        w[[0, 0]] + 0.2 * (w[[-1, 0]] + w[[1, 0]] + w[[0, -1]] + w[[0, 1]] - 4.0 * w[[0, 0]])
    })
}

fn seven_points() -> impl Func<(Window<'static, f32, 3>,), f32> {
    f!(|w: Window<'static, f32, 3>| {
        let sum = w[[-1, 0, 0]] + w[[1, 0, 0]] + w[[0, -1, 0]] + w[[0, 1, 0]];
        w[[0, 0, 0]] + 0.1 * (sum + w[[0, 0, -1]] + w[[0, 0, 1]] - 6.0 * w[[0, 0, 0]])
    })
}

fn heat(bench: &Bench, x: &Vector<f32>, side: usize) -> Rows {
    repeated(bench, x, [side; 2], HEAT_STEPS, five_points())
}

fn repeated<const N: usize>(
    bench: &Bench,
    x: &Vector<f32>,
    shape: [usize; N],
    steps: usize,
    stencil: impl Func<(Window<'static, f32, N>,), f32>,
) -> Rows {
    let (start, items) = front(x, shape)?;
    let race = bench.race(start.map_overlap([1; N], Edge::Clamp, stencil).repeat(steps));
    race.over(items.len(), 2 * steps * size_of_val(items)).against_runs(
        start,
        |[u, next], backend| {
            for step in 0..steps {
                let now = if step == 0 { start } else { u.view() };
                now.map_overlap([1; N], Edge::Clamp, stencil).run_into(&mut *next, backend)?;
                std::mem::swap(u, next);
            }
            Ok(())
        },
    )
}

fn small_map(bench: &Bench, x: &Vector<f32>) -> Rows {
    let (start, items) = front(x, [1024])?;
    let step = |x: &mut Vector<f32>, backend: &Backend| x.update(f!(|v| v + 1.0)).run(backend);
    let race = bench.race_in_place(items, move |x, backend| backend.iterate(SMALL_STEPS, x, step));
    race.against_runs(start, |[x, _], backend| (0..SMALL_STEPS).try_for_each(|_| step(x, backend)))
}
