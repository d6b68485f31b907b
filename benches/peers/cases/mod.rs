//! What is timed. A case makes its inputs, enters a skeleton in a race, and names the peer.

mod algo;
mod by_hand;
mod convolve;
mod cpu;
mod fft;
mod fused;
mod gpu;
mod iterators;
mod loops;
mod maths;
mod plain;
mod sparse;
mod streams;
mod transfer;

use skel::{Vector, View};

use crate::Result;
use crate::nvcc::CudaFile;
use crate::race::{Bench, Row};

pub use sparse::NAMES as SPMV;

type Rows = Result<Vec<Row>>;

/// How far sums of floats may differ when they are taken in another order.
const REORDERED: f32 = 1e-4;

pub struct Case {
    pub name: String,
    pub on_gpu: bool,
    pub file: Option<CudaFile>,
    pub run: Box<dyn Fn(&Bench) -> Rows>,
}

impl Case {
    fn cpu(name: impl Into<String>, run: impl Fn(&Bench) -> Rows + 'static) -> Self {
        Self { name: name.into(), on_gpu: false, file: None, run: Box::new(run) }
    }

    /// `file` holds its peer, if that is in CUDA.
    fn gpu(
        name: impl Into<String>,
        file: impl Into<Option<CudaFile>>,
        run: impl Fn(&Bench) -> Rows + 'static,
    ) -> Self {
        Self { name: name.into(), on_gpu: true, file: file.into(), run: Box::new(run) }
    }
}

/// The number of items that fills a GPU, or only tries a case out.
fn gpu_len(small: bool) -> usize {
    if small { 1 << 22 } else { 1 << 28 }
}

/// The first items of `x` in this shape, for Skel and on the host.
fn front<const N: usize>(
    x: &Vector<f32>,
    shape: [usize; N],
) -> skel::Result<(View<'_, f32, N>, &[f32])> {
    let len = shape.iter().product();
    Ok((x.slice_axis(0, ..len).reshape(shape), &x.read()?[..len]))
}

pub fn all(small: bool) -> Vec<Case> {
    let on_gpu = [
        streams::cases,
        algo::gpu_cases,
        sparse::cases,
        convolve::cases,
        gpu::cases,
        fused::gpu_cases,
        loops::gpu_cases,
        iterators::gpu_cases,
        fft::cases,
        transfer::cases,
    ];
    let on_gpu = on_gpu.map(|cases| cases(small));
    on_gpu
        .into_iter()
        .chain([
            cpu::cases(),
            plain::cases(),
            maths::cases(),
            algo::cpu_cases(),
            fused::cpu_cases(),
            loops::cpu_cases(),
            iterators::cpu_cases(),
        ])
        .flatten()
        .collect()
}
