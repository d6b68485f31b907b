//! Programs of several skeletons that fuse into one pass, against one skeleton that moves as many bytes.

use skel::prelude::*;

use super::{Case, REORDERED, Rows, front, gpu_len};
use crate::data;
use crate::race::Bench;

pub fn cases(small: bool) -> Vec<Case> {
    let len = gpu_len(small);
    let shrink = if small { 64 } else { 1 };
    let x = move || data::shared_floats(len);
    let mut cases = Vec::new();
    for [rows, columns] in [[8192, 4096], [1 << 20, 32], [1024, 50_000]] {
        let shape = [rows / shrink, columns];
        let name = |program| format!("{program} of {}x{columns}", shape[0]);
        cases.push(Case::gpu(name("softmax"), None, move |bench| softmax(bench, x(), shape)));
        cases.push(Case::gpu(name("layer norm"), None, move |bench| layer_norm(bench, x(), shape)));
    }
    cases.push(Case::gpu("min with max", None, move |bench| {
        bench.race(x().min().zip(x().max())).bytes(4 * len).against_skel("our sum", x().sum())
    }));
    cases.push(Case::gpu("mean with variance", None, move |bench| {
        let race = bench.race(x().mean().zip(x().variance())).within(1e-6);
        race.bytes(4 * len).against_skel("our sum", x().sum())
    }));
    cases
}

fn softmax(bench: &Bench, x: &Vector<f32>, shape: [usize; 2]) -> Rows {
    let (x, items) = front(x, shape)?;
    let top = x.max().along(1).insert_axis(1).broadcast(shape);
    let e = x.zip(top).map(f!(|(v, top)| (v - top).exp()));
    let total = e.sum().along(1).insert_axis(1).broadcast(shape);
    let race = bench.race(e.zip(total).map(f!(|(e, total)| e / total)));
    race.within(REORDERED / shape[1] as f32)
        .bytes(2 * size_of_val(items))
        .against_skel("our copy", x)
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
    race.within(REORDERED).bytes(2 * size_of_val(items)).against_skel("our copy", x)
}
