//! Reduce, along lines. Long lines are cut into parts, whose results are reduced in turn.

use skel_core::layout::Lines;
use skel_core::{Element, Result, fault};

use crate::Monoid;
use crate::blocks::Blocks;
use crate::pieces::{Input, Output, Partials, cut, piece_len, scratch};
use crate::pool::Cpu;

impl Cpu {
    /// Folds each line of `input` into one item of `output`.
    #[inline]
    pub fn reduce<T: Element, F: Fn(T, T) -> T + Copy + Sync>(
        &self,
        input: &dyn Input<T>,
        lines: Lines,
        monoid: Monoid<T, F>,
        output: &dyn Output<T>,
    ) -> Result<()> {
        if lines.count() != 1 || lines.len > piece_len::<T>() {
            return self.reduce_blocks(input, Blocks::new::<T>(lines), monoid, output);
        }
        // Planning for one piece would take longer than folding it.
        Ok(fault::catch(|| {
            let total = monoid.fold_range(input, 0..lines.len, &mut Vec::new(), &mut Vec::new());
            // SAFETY: there is no other thread.
            unsafe { output.deliver(0, &[total]) };
        })?)
    }

    fn reduce_blocks<T: Element, F: Fn(T, T) -> T + Copy + Sync>(
        &self,
        input: &dyn Input<T>,
        blocks: Blocks,
        monoid: Monoid<T, F>,
        output: &dyn Output<T>,
    ) -> Result<()> {
        if blocks.parts() == 1 {
            return self.reduce_parts(input, blocks, monoid, output);
        }
        let partials = Partials::new(blocks.partials().items(), |partials| {
            self.reduce_parts(input, blocks, monoid, partials)
        })?;
        self.reduce(&partials, blocks.partials(), monoid, output)
    }

    pub(crate) fn reduce_parts<T: Element, F: Fn(T, T) -> T + Copy + Sync>(
        &self,
        input: &dyn Input<T>,
        blocks: Blocks,
        monoid: Monoid<T, F>,
        output: &dyn Output<T>,
    ) -> Result<()> {
        let Lines { len, inner, .. } = blocks.lines;
        let rows_in_piece = piece_len::<T>() / len.max(1);
        self.share(blocks.count(), blocks.grain(input.is_costly()), &|range| {
            let mut items = Vec::new();
            if inner == 1 && len > 0 && rows_in_piece > 1 && blocks.count() > 1 {
                let mut totals = scratch(rows_in_piece);
                for rows in cut(range, rows_in_piece) {
                    let items = input.piece(rows.start * len..rows.end * len, &mut items);
                    monoid.fold_rows(items, len, &mut totals);
                    // SAFETY: the shares do not overlap.
                    unsafe { output.deliver(rows.start, &totals[..rows.len()]) };
                }
                return;
            }
            let (mut totals, mut room) = (scratch(blocks.band), Vec::new());
            for block in range.map(|n| blocks.get(n)) {
                let totals = &mut totals[..block.width];
                if inner == 1 {
                    totals[0] = monoid.fold_range(input, block.items(), &mut items, &mut room);
                } else {
                    totals.fill(monoid.identity);
                    for piece in blocks.pieces::<T>(&block) {
                        monoid.fold_columns(input.piece(piece, &mut items), totals);
                    }
                }
                // SAFETY: each block has partial results of its own.
                unsafe { output.deliver(block.partial, totals) };
            }
        })
    }
}
