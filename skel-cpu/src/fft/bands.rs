//! Transforms a band of adjacent lines at a time, so that lines which lie across memory are read
//! and written in whole cache lines.

use rustfft::num_complex::Complex;
use skel_core::Result;
use skel_core::layout::Lines;
use skel_core::transform::Transform;
use skel_lang::{Element, Float};

use super::plan::plan;
use crate::memory::Aligned;
use crate::pieces::{Input, Output, cut, reserve};
use crate::pool::{Cpu, grain};

/// The most lines in a band.
const WIDTH: usize = 32;
/// A band narrows to stay within this, and so in the second-level cache.
const BAND_BYTES: usize = 512 << 10;
/// The rows that are transposed together, while the next are fetched. No processor foresees rows so far apart.
const ROWS: usize = 8;

/// Some adjacent lines.
#[derive(Clone, Copy)]
pub struct Band {
    /// The number of the first line's first item.
    pub start: usize,
    pub width: usize,
    /// The items from one row to the next.
    pitch: usize,
}

/// What takes a band's results, which lie line after line.
pub type Finish<'a, T> = dyn Fn(Band, &mut [Complex<T>]) + Sync + 'a;

impl Cpu {
    /// Transforms the lines that begin at item `origin` of `input`. The bands that `finish` gets
    /// count the results from 0.
    pub(super) fn fft_bands<I: Element, T: Float>(
        &self,
        input: &dyn Input<I>,
        origin: usize,
        transform: &Transform,
        finish: &Finish<T>,
    ) -> Result<()> {
        let Lines { outer, len, inner: pitch } = transform.lines;
        let kept = transform.results().len;
        let most = (BAND_BYTES / size_of::<Complex<T>>() / len).clamp(ROWS, WIDTH).min(pitch);
        // A planner would abort where this fails.
        reserve::<Complex<T>>(2 * (most + 1) * len)?;
        let plan = plan::<I, T>(transform);
        let bands = pitch.div_ceil(most);
        self.share(outer * bands, grain(4 * most * len, input.is_costly()), &|range| {
            let mut items = Aligned::new(most * len);
            let mut results = Aligned::new(most * kept);
            let mut spare = Aligned::new(plan.scratch_len);
            for n in range {
                let plane = n / bands;
                let first = n % bands * most;
                let width = most.min(pitch - first);
                let (items, results) = (&mut items[..width * len], &mut results[..width * kept]);
                let band = |len: usize| Band { start: plane * len * pitch + first, width, pitch };
                band(len).shifted(origin).gather(input, items);
                let lines = items.chunks_exact_mut(len).zip(results.chunks_exact_mut(kept));
                for (line, results) in lines {
                    (plan.transform)(line, results, &mut spare);
                }
                finish(band(kept), results);
            }
        })
    }
}

impl Band {
    /// Fills `lines` with the band's lines, one after another.
    fn gather<T: Element>(self, input: &dyn Input<T>, lines: &mut [T]) {
        let Self { start, width, pitch } = self;
        if pitch == 1 {
            return input.fill(start, lines);
        }
        let len = lines.len() / width;
        let mut tile = [[T::placeholder(); WIDTH]; ROWS];
        for rows in cut(0..len, ROWS) {
            for (n, row) in rows.clone().zip(&mut tile) {
                input.ahead(start + (n + ROWS) * pitch).fetch(width * size_of::<T>());
                input.fill(start + n * pitch, &mut row[..width]);
            }
            for (line, column) in lines.chunks_exact_mut(len).zip(0..WIDTH) {
                let items = &mut line[rows.clone()];
                items.iter_mut().zip(&tile).for_each(|(item, row)| *item = row[column]);
            }
        }
    }

    /// The reverse of [`gather`](Self::gather).
    ///
    /// # Safety
    /// No other thread is at these lines.
    pub unsafe fn scatter<T: Element>(self, lines: &[T], output: &dyn Output<T>) {
        let Self { start, width, pitch } = self;
        if pitch == 1 {
            // SAFETY: the caller's promise.
            return unsafe { output.deliver(start, lines) };
        }
        let len = lines.len() / width;
        let mut tile = [[T::placeholder(); WIDTH]; ROWS];
        for rows in cut(0..len, ROWS) {
            for (line, column) in lines.chunks_exact(len).zip(0..WIDTH) {
                let items = &line[rows.clone()];
                items.iter().zip(&mut tile).for_each(|(item, row)| row[column] = *item);
            }
            for (n, row) in rows.zip(&tile) {
                output.ahead(start + (n + ROWS) * pitch).fetch(width * size_of::<T>());
                // SAFETY: the caller's promise.
                unsafe { output.deliver(start + n * pitch, &row[..width]) };
            }
        }
    }

    /// The same lines of an array that begins `origin` items further on.
    pub fn shifted(self, origin: usize) -> Self {
        Self { start: origin + self.start, ..self }
    }
}
