//! A line too long for the cache, as a matrix: transform its columns, turn each result by a twiddle
//! factor, transpose, and transform the columns again. That is two passes over memory, which threads
//! can share.

use std::alloc::Layout;
use std::f64::consts::TAU;
use std::sync::Arc;

use rustfft::num_complex::Complex;
use skel_core::Result;
use skel_core::layout::Lines;
use skel_core::transform::{Direction, Transform};
use skel_lang::{Element, Float};

use super::plan::Cache;
use crate::Workspace;
use crate::memory::Scratch;
use crate::pieces::{Input, Output};
use crate::pool::Cpu;
use crate::simd::vectorised_into;

/// Shorter lines are faster whole.
const LONG: usize = 1 << 20;
/// A matrix with fewer rows gains nothing.
const FEWEST_ROWS: usize = 32;
/// The columns that have twiddle factors of their own.
const FINE: usize = 32;

/// The rows of the squarest matrix that holds one of these lines, if that is the faster way.
pub fn rows(Lines { len, inner, .. }: Lines) -> Option<usize> {
    let most = if inner == 1 && len >= LONG { len.isqrt() } else { 0 };
    (FEWEST_ROWS..=most).rfind(|&rows| len.is_multiple_of(rows))
}

impl Cpu {
    pub(super) fn fft_long<I: Element, T: Float>(
        &self,
        input: &dyn Input<I>,
        transform: &Transform,
        rows: usize,
        output: &dyn Output<Complex<T>>,
    ) -> Result<()> {
        let Lines { outer, len, .. } = transform.lines;
        let matrix = |rows| Lines { outer: 1, len: rows, inner: len / rows };
        let columns_of = |rows| Transform { lines: matrix(rows), ..*transform };
        static TWIDDLES: Cache = Cache::new();
        let twiddles: Arc<Twiddles<T>> =
            TWIDDLES.get(transform, || Arc::new(Twiddles::<T>::new(transform, rows)));
        // The second pass writes just what it has read, so the target can hold what lies between the two.
        let target = output.as_mut_ptr().filter(|_| !input.is_volatile());
        // One for all lines, so that memory cannot run out with the target half written.
        let spare =
            Scratch::new(Layout::new::<Complex<T>>(), if target.is_some() { 0 } else { len })?;
        for origin in (0..outer).map(|line| line * len) {
            let passes = |between: Workspace<Complex<T>>| {
                self.fft_bands(input, origin, &columns_of(rows), &|band, results| {
                    twiddles.turn(band.start, results);
                    // SAFETY: each band has columns of its own.
                    unsafe { between.output.deliver(band.start * rows, results) }
                })?;
                self.fft_bands(between.input, 0, &columns_of(len / rows), &|band, results| {
                    // SAFETY: as above.
                    unsafe { band.shifted(origin).scatter(results, output) }
                })
            };
            let room = target.map_or(spare.first().cast(), |it| it.wrapping_add(origin));
            // SAFETY: the first pass fills the line, and the second reads each item before it replaces that.
            unsafe { Workspace::over(room, len, passes) }?;
        }
        Ok(())
    }
}

/// `exp(∓2πi column row / len)`, as the product of two tables that stay in the cache.
struct Twiddles<T> {
    rows: usize,
    /// For every [`FINE`]th column.
    coarse: Vec<Complex<T>>,
    /// For the first [`FINE`] columns.
    fine: Vec<Complex<T>>,
}

impl<T: Float> Twiddles<T> {
    fn new(transform: &Transform, rows: usize) -> Self {
        let len = transform.lines.len;
        let step = if transform.direction == Direction::Inverse { TAU } else { -TAU } / len as f64;
        let column = |column: usize| {
            let exact = (0..rows).map(move |row| Complex::cis(step * (column * row) as f64));
            exact.map(|it| Complex::new(T::of(it.re), T::of(it.im)))
        };
        let coarse = (0..len / rows).step_by(FINE).flat_map(column).collect();
        Self { rows, coarse, fine: (0..FINE).flat_map(column).collect() }
    }

    /// Turns the results of the columns from `first` on.
    fn turn(&self, first: usize, results: &mut [Complex<T>]) {
        for (column, results) in (first..).zip(results.chunks_exact_mut(self.rows)) {
            let coarse = &self.coarse[column / FINE * self.rows..];
            let fine = &self.fine[column % FINE * self.rows..];
            vectorised_into(
                results,
                #[inline(always)]
                |results| {
                    for ((result, coarse), fine) in results.iter_mut().zip(coarse).zip(fine) {
                        *result *= *coarse * *fine;
                    }
                },
            );
        }
    }
}
