//! Fourier transforms. CUDA calls cuFFT itself, unless `SKEL_CUFFT` leads nowhere.

use std::env;
use std::path::Path;

use rayon::prelude::*;
use skel::prelude::*;

use super::{Case, REORDERED, Rows};
use crate::data;
use crate::nvcc::{CudaFile, cuda_file};
use crate::race::Bench;

const FFT: CudaFile = cuda_file!("fft", "-lcufft");

pub fn cases(small: bool) -> Vec<Case> {
    let lines = if small { 4 } else { 4096 };
    let is_own = env::var_os("SKEL_CUFFT").is_some_and(|path| !Path::new(&path).exists());
    let name = if is_own { "our own fft" } else { "fft" };
    vec![
        Case::gpu(format!("{name} 2^14, batched"), FFT, move |bench| fft(bench, [lines, 1 << 14])),
        Case::gpu(format!("{name} 2^21"), FFT, |bench| fft(bench, [1, 1 << 21])),
    ]
}

fn fft(bench: &Bench, shape @ [lines, len]: [usize; 2]) -> Rows {
    // Scaled so that the results are of the order of 1.
    let noise = |n, seed| (data::uniform(n, seed) - 0.5) / (len as f32).sqrt();
    let x =
        data::tabulate(lines * len, |n| Complex::new(noise(n, 1), noise(n, 2))).reshape(shape)?;
    let race = bench.race(x.fft()).within(REORDERED).over(x.len(), 2 * size_of_val(x.read()?));
    let parts = Vec::from_par_iter(x.read()?.par_iter().flat_map_iter(|it| [it.re, it.im]));
    race.against_cuda("cuFFT", "fft", &[parts[..].into()], &shape)
}
