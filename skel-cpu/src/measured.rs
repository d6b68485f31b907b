//! An update whose new items are reduced on their way to the target.

use std::ops::Range;

use skel_core::Result;
use skel_core::layout::Lines;
use skel_lang::Element;

use crate::pieces::{Input, Output, cut, piece_len};
use crate::pool::Cpu;
use crate::simd::vectorised_into;
use crate::{Operand, Reducer};

impl Cpu {
    /// Hands `target` the items of `input`, and `total` the fold of what `measure` makes of them.
    ///
    /// # Safety
    /// Those items are all there, and of the type `T`.
    pub unsafe fn measured<T: Element, U: Element>(
        &self,
        input: &Operand,
        target: &dyn Output<T>,
        measure: impl Fn(T) -> U + Copy + Sync,
        reducer: Reducer<U, impl Fn(U, U) -> U + Copy + Sync>,
        total: &dyn Output<U>,
    ) -> Result<()> {
        self.reduce(&Measures { input, target, measure }, Lines::whole(input.len), reducer, total)
    }
}

/// Asking for a measure stores its item. A reduction asks once for each.
struct Measures<'a, T, F> {
    input: &'a Operand<'a>,
    target: &'a dyn Output<T>,
    measure: F,
}

impl<T: Element, F> Measures<'_, T, F> {
    /// Stores the items of `piece`, and gives them.
    fn store<'s>(&'s self, piece: Range<usize>, scratch: &'s mut Vec<T>) -> &'s [T] {
        // SAFETY: the items are of the type `T`, the target has room for them, and no other thread
        // asks for these positions.
        unsafe {
            if let Some(first) = self.target.as_mut_ptr() {
                let out = first.add(piece.start);
                self.input.write(piece.clone(), out);
                return std::slice::from_raw_parts(out, piece.len());
            }
            let items = self.input.typed().piece(piece.clone(), scratch);
            self.target.deliver(piece.start, items);
            items
        }
    }
}

impl<T: Element, U, F: Fn(T) -> U + Copy + Sync> Input<U> for Measures<'_, T, F> {
    fn fill(&self, start: usize, measures: &mut [U]) {
        let mut scratch = Vec::new();
        let measure = self.measure;
        let pieces = cut(start..start + measures.len(), piece_len::<T>());
        for (piece, measures) in pieces.zip(measures.chunks_mut(piece_len::<T>())) {
            let items = self.store(piece, &mut scratch);
            vectorised_into(
                measures,
                #[inline(always)]
                move |measures| {
                    for (result, &item) in measures.iter_mut().zip(items) {
                        *result = measure(item);
                    }
                },
            );
        }
    }

    fn is_costly(&self) -> bool {
        self.input.is_costly
    }

    fn is_volatile(&self) -> bool {
        true
    }
}
