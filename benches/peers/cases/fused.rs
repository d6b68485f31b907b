//! Programs of several skeletons that fuse into one pass, against one skeleton that moves as many bytes.

use skel::prelude::*;

use super::{Case, REORDERED, Rows, front, gpu_len};
use crate::data;
use crate::race::Bench;

pub fn gpu_cases(small: bool) -> Vec<Case> {
    let len = gpu_len(small);
    let shrink = if small { 64 } else { 1 };
    let x = move || data::shared_floats(len);
    let mut cases = Vec::new();
    for [rows, columns] in [[8192, 4096], [1 << 20, 32], [1024, 50_000]] {
        let shape = [rows / shrink, columns];
        let name = |program| format!("{program} of {}x{columns}", shape[0]);
        cases.push(Case::gpu(name("softmax"), None, move |bench| {
            let (x, items) = front(x(), shape)?;
            let race = bench.race(softmax(x, shape)).within(REORDERED / columns as f32);
            race.over(items.len(), 2 * size_of_val(items)).against_skel("our copy", x)
        }));
        cases.push(Case::gpu(name("layer norm"), None, move |bench| layer_norm(bench, x(), shape)));
    }
    cases.push(Case::gpu("grey, blur, Sobel", None, move |bench| {
        edges(bench, usize::isqrt(len / 4))
    }));
    cases.push(Case::gpu("min with max", None, move |bench| {
        bench.race(x().min().zip(x().max())).over(len, 4 * len).against_skel("our sum", x().sum())
    }));
    cases.push(Case::gpu("mean with variance", None, move |bench| {
        let race = bench.race(x().mean().zip(x().variance())).within(1e-6);
        race.over(len, 4 * len).against_skel("our sum", x().sum())
    }));
    cases
}

pub fn cpu_cases() -> Vec<Case> {
    let shape @ [rows, columns] = [1024, 4096];
    vec![Case::cpu(format!("softmax of {rows}x{columns}"), move |bench| {
        let x = data::floats(rows * columns, 1);
        let (x, items) = front(&x, shape)?;
        bench.race(softmax(x, shape)).within(REORDERED / columns as f32).against_rayon(
            "plain Rust",
            |results| {
                for (results, row) in results.chunks_mut(columns).zip(items.chunks(columns)) {
                    let top = row.iter().copied().fold(f32::MIN, f32::max);
                    results.iter_mut().zip(row).for_each(|(e, v)| *e = (v - top).exp());
                    let total: f32 = results.iter().sum();
                    results.iter_mut().for_each(|e| *e /= total);
                }
            },
        )
    })]
}

fn softmax(x: View<f32, 2>, shape: [usize; 2]) -> impl Source<2, Item = f32> {
    let top = x.max().along(1).insert_axis(1).broadcast(shape);
    let e = x.zip(top).map(f!(|(v, top)| (v - top).exp()));
    let total = e.sum().along(1).insert_axis(1).broadcast(shape);
    e.zip(total).map(f!(|(e, total)| e / total))
}

fn layer_norm(bench: &Bench, x: &Vector<f32>, shape: [usize; 2]) -> Rows {
    let (x, items) = front(x, shape)?;
    let [gain, bias] = [2, 3].map(|seed| data::floats(shape[1], seed));
    let mean = x.mean().along(1).insert_axis(1).broadcast(shape);
    let scale =
        x.variance().along(1).map(f!(|v| 1.0 / (v + 1e-5).sqrt())).insert_axis(1).broadcast(shape);
    let parts = zip((x, mean, scale, gain.broadcast(shape), bias.broadcast(shape)));
    let race =
        bench.race(parts.map(f!(|(v, mean, scale, gain, bias)| (v - mean) * scale * gain + bias)));
    race.within(REORDERED).over(items.len(), 2 * size_of_val(items)).against_skel("our copy", x)
}

#[skel::func]
fn sobel(w: Window<f32, 2>) -> f32 {
    let gx = w[[-1, 1]] - w[[-1, -1]] + 2.0 * (w[[0, 1]] - w[[0, -1]]) + w[[1, 1]] - w[[1, -1]];
    let gy = w[[1, -1]] - w[[-1, -1]] + 2.0 * (w[[1, 0]] - w[[-1, 0]]) + w[[1, 1]] - w[[-1, 1]];
    (gx * gx + gy * gy).sqrt()
}

fn edges(bench: &Bench, side: usize) -> Rows {
    let rgb =
        data::tabulate(side * side, |n| [1, 2, 3].map(|seed| data::below(256, n, seed) as u8));
    let rgb = rgb.reshape([side, side])?;
    let bell = Vector::from([0.0625, 0.25, 0.375, 0.25, 0.0625]);
    let grey = rgb.map(f!(|[r, g, b]| 0.299 * r as f32 + 0.587 * g as f32 + 0.114 * b as f32));
    let slopes = grey.convolve_separable([&bell, &bell], Edge::Clamp).map_overlap(
        [1, 1],
        Edge::Clamp,
        f!(|w| sobel(w)),
    );
    let threshold = f!(|slope: f32| if slope > 60.0 { 255_u8 } else { 0 });
    let race = bench.race(slopes.map(threshold)).over(rgb.len(), 4 * rgb.len());
    race.against_skel("our map", grey.map(threshold))
}
