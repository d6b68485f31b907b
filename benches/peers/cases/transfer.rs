//! Between ordinary, pageable memory and a GPU.

use skel::prelude::*;

use super::{Case, Rows, gpu_len};
use crate::data;
use crate::nvcc::{CudaFile, cuda_file};
use crate::race::Bench;

const TRANSFER: CudaFile = cuda_file!("transfer");

pub fn cases(small: bool) -> Vec<Case> {
    let len = gpu_len(small);
    let bytes = len * size_of::<f32>();
    let name = |direction| format!("{direction} {} MiB", bytes >> 20);
    vec![
        // A borrowed slice is uploaded for each run. Ours also pays for a copy on the device.
        Case::gpu(name("upload"), TRANSFER, move |bench| {
            let items = data::shared_floats(len).read()?;
            let race = bench.race(View::from(items)).over(len, bytes);
            race.against_cuda("cudaMemcpy", "upload", &[items.into()], &[bytes])
        }),
        // Both sides write to memory that they have used before.
        Case::gpu(name("download"), TRANSFER, move |bench| {
            download(bench, len, |x, backend| {
                let mut copy = x.run(backend)?;
                copy.read()?;
                x.run_into(&mut copy, backend).map(|()| copy)
            })
        }),
        // In an array's first download, ours alone pays for fresh pages.
        Case::gpu(name("download") + ", first", TRANSFER, move |bench| {
            download(bench, len, |x, backend| x.run(backend))
        }),
    ]
}

/// Reads what `copy` leaves on the device.
fn download(
    bench: &Bench,
    len: usize,
    copy: fn(&Vector<f32>, &Backend) -> skel::Result<Vector<f32>>,
) -> Rows {
    let x = data::shared_floats(len);
    let bytes = len * size_of::<f32>();
    let read = |copy: &mut Vector<f32>, _: &_| copy.read().map(drop);
    let race = bench.race_afresh(move |backend| copy(x, backend), read, |copy, _| Ok(copy));
    race.over(len, bytes).against_cuda("cudaMemcpy", "download", &[x.read()?.into()], &[bytes])
}
