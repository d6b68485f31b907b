//! Scan, along lines.

use skel_core::layout::{Lines, ScanOrder};
use skel_core::{Element, Result};

use crate::Monoid;
use crate::blocks::Blocks;
use crate::pieces::{Input, Output, Partials, in_order, piece_len, scratch};
use crate::pool::Cpu;
use crate::simd::vectorised;

impl Cpu {
    /// Scans each line of `input` into `output`.
    pub fn scan<T: Element, F: Fn(T, T) -> T + Copy + Sync>(
        &self,
        input: &dyn Input<T>,
        lines: Lines,
        order: ScanOrder,
        monoid: Monoid<T, F>,
        output: &dyn Output<T>,
    ) -> Result<()> {
        if lines.items() == 0 {
            return Ok(());
        }
        if lines.count() == 1 {
            return self.scan_line(input, lines.len, order, monoid, output);
        }
        let blocks = Blocks::new::<T>(lines);
        let carries = (blocks.parts() > 1).then(|| {
            let (lines, len) = (blocks.partials(), blocks.partials().items());
            let totals =
                Partials::new(len, |totals| self.reduce_parts(input, blocks, monoid, totals))?;
            let order = ScanOrder { exclusive: true, ..order };
            Partials::new(len, |carries| self.scan(&totals, lines, order, monoid, carries))
        });
        let carries = carries.transpose()?;
        self.share(blocks.count(), blocks.grain(input.is_costly()), &|range| {
            let (mut items, mut carry) = (scratch(piece_len::<T>()), scratch(blocks.band));
            for block in range.map(|n| blocks.get(n)) {
                let carry = &mut carry[..block.width];
                match &carries {
                    Some(carries) => carries.fill(block.partial, carry),
                    None => carry.fill(monoid.identity),
                }
                in_order(blocks.pieces::<T>(&block), order.backward, |piece| {
                    let items = &mut items[..piece.len()];
                    input.fill(piece.start, items);
                    monoid.scan_columns(items, carry, order);
                    // SAFETY: the blocks do not overlap.
                    unsafe { output.deliver(piece.start, items) };
                });
            }
        })
    }
}

impl<T: Element, F: Fn(T, T) -> T + Copy> Monoid<T, F> {
    /// Adds what the scan meets `next` to what it has seen. The lower index stays on the left.
    #[inline(always)]
    pub(crate) fn extend(&self, seen: T, next: T, backward: bool) -> T {
        if backward { (self.combine)(next, seen) } else { (self.combine)(seen, next) }
    }

    /// Adds `item` to what has been `seen`, and gives its result.
    #[inline(always)]
    pub(crate) fn step(&self, seen: &mut T, item: T, order: ScanOrder) -> T {
        let before = std::mem::replace(seen, self.extend(*seen, item, order.backward));
        if order.exclusive { before } else { *seen }
    }

    /// Scans rows as wide as `carry` down their columns, in place.
    fn scan_columns(self, items: &mut [T], carry: &mut [T], order: ScanOrder) {
        vectorised(
            #[inline(always)]
            move || {
                in_order(
                    items.chunks_exact_mut(carry.len()),
                    order.backward,
                    #[inline(always)]
                    |row| {
                        for (seen, item) in carry.iter_mut().zip(row) {
                            *item = self.step(seen, *item, order);
                        }
                    },
                );
            },
        );
    }
}
