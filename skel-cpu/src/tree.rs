//! Reduce as a perfect binary tree: neighbours, then neighbouring pairs, and so on.

use skel_core::Result;
use skel_lang::Element;

use crate::Reducer;
use crate::pieces::{Input, Output, Partials, piece_len, scratch};
use crate::pool::{Cpu, grain};

impl Cpu {
    /// Folds the `len` items of `input` into the one item of `output`.
    pub fn reduce_tree<T: Element, F: Fn(T, T) -> T + Copy + Sync>(
        &self,
        (input, len): (&dyn Input<T>, usize),
        reducer: Reducer<T, F>,
        output: &dyn Output<T>,
    ) -> Result<()> {
        // A piece is a power of two long, and so is a subtree.
        let piece = piece_len::<T>();
        let pieces = len.div_ceil(piece).max(1);
        let fold = |reducer: Reducer<T, F>, output: &dyn Output<T>| {
            self.share(pieces, grain(piece, input.is_costly()), &|range| {
                let mut items = Vec::new();
                let mut levels = scratch(piece);
                for n in range {
                    let items = input.piece(n * piece..len.min((n + 1) * piece), &mut items);
                    let total = (len > 0).then(|| reducer.fold_tree(items, &mut levels));
                    // SAFETY: the shares do not overlap.
                    unsafe { output.deliver(n, &[reducer.result(total)]) };
                }
            })
        };
        if pieces == 1 {
            return fold(reducer, output);
        }
        let totals = Partials::new(pieces, |totals| fold(reducer.partial(), totals))?;
        self.reduce_tree((&totals, pieces), reducer, output)
    }
}
