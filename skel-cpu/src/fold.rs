//! The loops that fold items on one thread.

use std::ops::Range;

use skel_core::Element;

use crate::Monoid;
use crate::pieces::{Input, cut, piece_len};
use crate::simd::{vectorised, vectorised_into};

impl<T: Element, F: Fn(T, T) -> T + Copy> Monoid<T, F> {
    /// Folds adjacent items of `input`. The vectors are scratch, which a caller may use again.
    #[inline]
    pub(crate) fn fold_range(
        self,
        input: &dyn Input<T>,
        range: Range<usize>,
        items: &mut Vec<T>,
        room: &mut Vec<T>,
    ) -> T {
        if let Some(winner) = input.winner(range.clone()) {
            return input.item(winner);
        }
        let mut total = self.identity;
        for piece in cut(range, piece_len::<T>()) {
            total = (self.combine)(total, self.fold_piece(input.piece(piece, items), room));
        }
        total
    }

    #[inline]
    pub(crate) fn fold_piece(self, items: &[T], room: &mut Vec<T>) -> T {
        if self.commutes || size_of::<T>() > 8 {
            return vectorised(
                #[inline(always)]
                move || self.fold(items),
            );
        }
        room.resize(items.len().next_power_of_two(), self.identity);
        self.fold_tree(items, room)
    }

    /// `levels` has room for every level above `items`.
    pub(crate) fn fold_tree<'a>(self, mut items: &'a [T], mut levels: &'a mut [T]) -> T {
        while items.len() > 1 {
            let (level, above) = levels.split_at_mut(items.len().div_ceil(2));
            let (pairs, odd) = items.as_chunks();
            vectorised_into(
                level,
                #[inline(always)]
                |level| {
                    for (total, &[left, right]) in level.iter_mut().zip(pairs) {
                        *total = (self.combine)(left, right);
                    }
                },
            );
            level[pairs.len()..].copy_from_slice(odd);
            (items, levels) = (level, above);
        }
        // Adding the identity turns -0 into 0, as it does on a device.
        items.first().map_or(self.identity, |&total| (self.combine)(self.identity, total))
    }

    /// Folds each row of `len` items.
    pub(crate) fn fold_rows(self, items: &[T], len: usize, totals: &mut [T]) {
        vectorised(
            #[inline(always)]
            move || {
                for (total, row) in totals.iter_mut().zip(items.chunks_exact(len)) {
                    *total = self.fold(row);
                }
            },
        );
    }

    /// Folds rows as wide as `totals` into it.
    pub(crate) fn fold_columns(self, items: &[T], totals: &mut [T]) {
        vectorised(
            #[inline(always)]
            move || {
                for row in items.chunks_exact(totals.len()) {
                    self.accumulate(totals, row);
                }
            },
        );
    }

    #[inline(always)]
    fn accumulate(&self, totals: &mut [T], row: &[T]) {
        for (total, &item) in totals.iter_mut().zip(row) {
            *total = (self.combine)(*total, item);
        }
    }

    #[inline(always)]
    fn fold(&self, items: &[T]) -> T {
        // Enough independent lanes to fill four vector registers, whichever width those have.
        match size_of::<T>() {
            ..=4 if self.commutes && items.len() >= 64 => self.fold_lanes::<64>(items),
            ..=16 if self.commutes && items.len() >= 32 => self.fold_lanes::<32>(items),
            _ => items.iter().copied().fold(self.identity, self.combine),
        }
    }

    /// Folds at least `LANES` items.
    #[inline(always)]
    fn fold_lanes<const LANES: usize>(&self, items: &[T]) -> T {
        let (groups, mut rest) = items.as_chunks::<LANES>();
        let mut lanes = groups[0];
        for group in &groups[1..] {
            self.accumulate(&mut lanes, group);
        }
        // If LLVM saw the halving, it would take the loop above apart for it.
        let mut lanes = std::hint::black_box(lanes);
        for step in 1..=LANES.ilog2() {
            let (low, high) = lanes.split_at_mut(LANES >> step);
            self.accumulate(low, high);
            if let Some(more) = rest.split_off(..low.len()) {
                self.accumulate(low, more);
            }
        }
        lanes[0]
    }
}
