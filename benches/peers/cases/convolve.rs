//! Convolution of a square image on a GPU, by filter size and by tiling factor.

use std::cell::OnceCell;
use std::rc::Rc;

use bench_support::python::{PythonFile, python_file};
use skel::prelude::*;

use super::{Case, REORDERED, Rows, front, gpu_len};
use crate::data;
use crate::foreign::Foreign::{self, Cuda, Floor, Python};
use crate::nvcc::{CudaFile, cuda_file};
use crate::race::Bench;
use crate::targets::FLOOR;

const NPP: CudaFile = cuda_file!("npp", "-lnppif", "-lnppc");
const CUDNN: PythonFile = python_file!("cudnn" after "peer");
const CUPY: PythonFile = python_file!("cupy" after "peer");

/// The 60 TFLOP/s of an H100 or H200. On a slower card the floor is out of reach.
const MULTIPLY_ADDS_A_SECOND: f64 = 30e12;

const FACTORS: std::ops::RangeInclusive<usize> = 1..=16;

pub fn cases(small: bool) -> Vec<Case> {
    let len = gpu_len(small);
    let side = if small { 512 } else { 8192 };
    let image = move || front(data::shared_floats(len), [side, side]);
    let name = |span| format!("convolve {span}x{span}");

    let mut cases = Vec::from([3, 5, 7, 9, 17, 33].map(|span| {
        let seconds = (side * side * span * span) as f64 / MULTIPLY_ADDS_A_SECOND;
        let peers = [
            (FLOOR, Floor { function: "copy_image", seconds }),
            ("NPP", Cuda("convolve")),
            ("cuDNN", Python(CUDNN, "convolve")),
            ("CuPy", Python(CUPY, "direct")),
        ];
        Case::gpu(name(span), NPP, move |it| convolve(it, image()?, span, Edge::Clamp, &peers))
    }));
    // These peers know only one edge.
    cases.extend([41, 65, 129].map(|span| {
        let peers = [
            ("CuPy FFT", Python(CUPY, "by_fft")),
            ("CuPy overlap-add", Python(CUPY, "by_overlap_add")),
        ];
        let edge = Edge::Constant(0.0);
        Case::gpu(name(span), None, move |it| convolve(it, image()?, span, edge, &peers))
    }));
    // Memory bounds the one, and arithmetic the other.
    for span in [5, 17] {
        let built = Rc::new(OnceCell::new());
        cases.extend(FACTORS.map(|factor| {
            let built = built.clone();
            Case::gpu(format!("{}, tiling {factor}", name(span)), None, move |bench| {
                let (image, pixels) = image()?;
                let filter = data::filter(span)?;
                let default = image.convolve(&filter, Edge::Clamp);
                built.get_or_init(|| build_at_once(bench, FACTORS.map(|it| default.tiling(it))));
                let race = bench.race(default.tiling(factor)).within(REORDERED);
                let race = race.over(pixels.len(), 2 * size_of_val(pixels));
                race.against_skel("default tiling", default)
            })
        }));
    }
    cases
}

fn convolve(
    bench: &Bench,
    (image, pixels): (View<f32, 2>, &[f32]),
    span: usize,
    edge: Edge<f32>,
    peers: &[(&'static str, Foreign)],
) -> Rows {
    let filter = data::filter(span)?;
    let race = bench.race(image.convolve(&filter, edge)).within(REORDERED);
    race.against(peers, &[pixels.into(), filter.read()?.into()], &[pixels.len().isqrt(), span])
}

/// Compiles the kernels side by side, to shorten the run. An error will come up again in its case.
fn build_at_once(bench: &Bench, skeletons: impl Iterator<Item = impl Source<2>>) {
    let backends = bench.backends;
    std::thread::scope(|scope| {
        for skeleton in skeletons {
            scope.spawn(move || backends.iter().for_each(|backend| drop(skeleton.run(backend))));
        }
    });
}
