//! What is timed.

use skel::Result;
use skel::algo::{self, Order};
use skel::prelude::*;

pub struct Work {
    pub name: &'static str,
    /// What any way of doing it must read and write.
    pub bytes_per_item: f64,
    pub run: fn(&mut Inputs, &Backend) -> Result<()>,
}

/// Random arrays of one size, and room for results.
pub struct Inputs {
    words: Vector<u32>,
    keys: Vector<u32>,
    values: Vector<u32>,
    image: Matrix<f32>,
    filtered: Matrix<f32>,
    filters: [Matrix<f32>; 2],
}

impl Inputs {
    pub fn new(side: usize, backend: &Backend) -> Result<Self> {
        let words = indices(side * side).map(f!(|i| Rng::new(1, i as u64).next_u32()));
        let image =
            indices([side; 2]).map(f!(|[r, c]| Rng::new(r as u64, c as u64).uniform::<f32>()));
        Ok(Self {
            words: words.run(backend)?,
            keys: words.run(backend)?,
            values: words.run(backend)?,
            image: image.run(backend)?,
            filtered: image.run(backend)?,
            filters: [Matrix::full([7, 7], 0.02)?, Matrix::full([9, 9], 0.01)?],
        })
    }

    fn copy(&mut self, backend: &Backend) -> Result<()> {
        self.words.map(f!(|word| word)).run_into(&mut self.keys, backend)
    }

    fn convolve(&mut self, filter: usize, backend: &Backend) -> Result<()> {
        self.image
            .convolve(&self.filters[filter], Edge::Clamp)
            .run_into(&mut self.filtered, backend)
    }
}

/// The copy is first. A sort needs fresh keys each time, so its time has a copy in it.
pub const WORK: &[Work] = &[
    work("copy", 8.0, Inputs::copy),
    work("sum", 4.0, |it, backend| it.words.sum().run(backend).map(drop)),
    work("ordered reduce", 4.0, |it, backend| {
        it.words.reduce(0, f!(|a, b| a + b)).run(backend).map(drop)
    }),
    work("scan", 8.0, |it, backend| {
        it.words.scan(0, f!(|a, b| a + b)).run_into(&mut it.keys, backend)
    }),
    work("segmented scan", 8.0, |it, backend| {
        let heads = it.words.map(f!(|word| word % 1024 == 0));
        it.words.scan(0, f!(|a, b| a + b)).segmented(heads).run_into(&mut it.keys, backend)
    }),
    work("filter, keeping half", 6.0, |it, backend| {
        it.words.filter(f!(|word| word % 2 == 0)).run_into(&mut it.keys, backend).map(drop)
    }),
    work("histogram", 4.0, |it, backend| {
        algo::histogram(&it.words, 256, f!(|word| (word >> 24) as usize), backend).map(drop)
    }),
    work("radix sort", 16.0, |it, backend| {
        it.copy(backend)?;
        algo::radix_sort(&mut it.keys, Order::Ascending, backend)
    }),
    work("radix sort of pairs", 24.0, |it, backend| {
        it.copy(backend)?;
        algo::radix_sort_pairs(&mut it.keys, &mut it.values, Order::Ascending, backend)
    }),
    work("transpose", 8.0, |it, backend| it.image.transpose().run_into(&mut it.filtered, backend)),
    work("convolution, 7 x 7", 8.0, |it, backend| it.convolve(0, backend)),
    work("convolution, 9 x 9", 8.0, |it, backend| it.convolve(1, backend)),
];

const fn work(
    name: &'static str,
    bytes_per_item: f64,
    run: fn(&mut Inputs, &Backend) -> Result<()>,
) -> Work {
    Work { name, bytes_per_item, run }
}
