//! MapOverlap with a user function.

use skel_core::lang::Window;
use skel_core::overlap::Overlap;
use skel_core::{Element, Result};

use crate::pieces::Output;
use crate::pool::Cpu;
use crate::simd::vectorised_into;
use crate::tiles::{Band, Extended};

/// A user function of a window.
pub trait Stencil<T, U, const N: usize>: Copy + Sync {
    /// Whether a captured value bounds one of its loops.
    const HAS_BOUND: bool;

    /// Calls it.
    fn call(&self, window: Window<'_, T, N>) -> U;

    /// The same function with the constant `bound` for its loop bounds, if that is their value.
    fn pinned(self, bound: u8) -> Option<Self>;
}

impl Cpu {
    /// Hands `output` the function's result for every window.
    pub fn stencil<T: Element, U: Element, const N: usize, F: Stencil<T, U, N>>(
        &self,
        source: &Extended<T>,
        function: F,
        output: &dyn Output<U>,
    ) -> Result<()> {
        let overlap = source.overlap;
        let compute = |row: Band<T>, results: &mut [U]| {
            if overlap.0[3].stride != 1 {
                return compute_row(function, overlap, row, results);
            }
            vectorised_into(
                results,
                #[inline(always)]
                move |results| {
                    let mut overlap = overlap;
                    overlap.0[3].stride = 1;
                    // Only loops of constant length unroll, and only then does the row vectorise.
                    macro_rules! pin {
                        ($($bound:literal)*) => {$(
                            if F::HAS_BOUND && let Some(function) = function.pinned($bound) {
                                return compute_row(function, overlap, row, results);
                            }
                        )*};
                    }
                    pin!(1 2 3 4);
                    compute_row(function, overlap, row, results);
                },
            );
        };
        self.tiled(source, 1, &compute, output)
    }
}

#[inline(always)]
fn compute_row<T: Element, U, const N: usize>(
    function: impl Stencil<T, U, N>,
    overlap: Overlap,
    row: Band<T>,
    results: &mut [U],
) {
    let Band { tile, strides: [sa, sb, sc, _], at: [a, b, c, x], len, .. } = row;
    let window = |n: usize| {
        let corner = tile.as_ptr().wrapping_add(n * overlap.0[3].stride);
        // SAFETY: the tile holds all that the row's windows see.
        unsafe { Window::new(corner, &[sa, sb, sc, 1], &overlap, [a, b, c, x + n]) }
    };
    // Once the first window has passed its range checks, LLVM drops those that are the same for
    // every window. Left in the loop, they would keep it from vectorising.
    results[0] = function.call(window(0));
    for (n, result) in results[..len].iter_mut().enumerate() {
        *result = function.call(window(n));
    }
}
