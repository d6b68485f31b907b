//! What is fused before and after a skeleton, with its types erased.

use std::alloc::Layout as Item;
use std::ops::Range;

use skel_core::layout::{Dims, Layout, RANK};

use crate::memory::Scratch;
use crate::pieces::{cut, piece_len_for};
use crate::place::{Place, Way};
use crate::reader::Fill;
use crate::walk::{Access, rows};

/// Gives the items of some shape, by their row-major numbers.
#[derive(Clone, Copy)]
pub enum Items<'a> {
    /// They are in memory.
    Stored(Place),
    /// They are positions in another shape, with a layout that gives each coordinate.
    Positions(&'a [Layout]),
    /// They come from a reader of this shape, whose leaves read these feeds.
    Computed(&'a dyn Fill, Dims, &'a [Feed<'a>]),
}

/// What a leaf of a reader gets a piece at a time.
#[derive(Clone, Copy)]
pub enum Feed<'a> {
    /// The results of the skeleton that the reader is fused after.
    Results,
    /// Items of this size and alignment.
    Items(Items<'a>, Item),
}

/// Where results go: one array, or one for each field of a tuple.
#[derive(Clone, Copy)]
pub struct Destination<'a> {
    /// Each array, with the offset of its field.
    pub fields: &'a [(usize, Place)],
    /// The size and alignment of a whole result.
    pub item: Item,
}

impl Items<'_> {
    /// Writes the items of `range` to `out`. `results` is where item 0 of [`Feed::Results`] would be.
    ///
    /// # Safety
    /// As for [`Fill::fill`].
    #[inline]
    pub unsafe fn fill(&self, range: Range<usize>, results: *const u8, out: *mut u8, size: usize) {
        // SAFETY: as promised.
        unsafe {
            match *self {
                Self::Computed(reader, ref shape, []) => reader.fill(shape, range, &[], out),
                Self::Computed(reader, ref shape, [Feed::Results]) => {
                    reader.fill(shape, range, &[results], out)
                }
                Self::Computed(reader, ref shape, feeds) => {
                    fill_fed((reader, shape, feeds), range, results, out, size)
                }
                Self::Stored(ref place) => place.copy(Way::Out, range, out, size),
                Self::Positions(coordinates) => fill_positions(coordinates, range, out.cast()),
            }
        }
    }
}

unsafe fn fill_fed(
    (reader, shape, feeds): (&dyn Fill, &Dims, &[Feed]),
    range: Range<usize>,
    results: *const u8,
    out: *mut u8,
    size: usize,
) {
    let items = || {
        feeds.iter().enumerate().filter_map(|(n, feed)| match feed {
            Feed::Items(items, item) => Some((n, items, *item)),
            Feed::Results => None,
        })
    };
    let len = piece_len_for(items().map(|(.., item)| item.size()).sum()).min(range.len());
    let rooms: Vec<_> = items().map(|(.., item)| Scratch::for_piece(item, len)).collect();
    let mut firsts = vec![results; feeds.len()];
    for piece in cut(range.clone(), len.max(1)) {
        for ((n, items, item), room) in items().zip(&rooms) {
            // SAFETY: a feed has the reader's shape, and its room holds a piece.
            unsafe { items.fill(piece.clone(), results, room.first(), item.size()) };
            firsts[n] = room.first().wrapping_sub(piece.start * item.size());
        }
        let out = out.wrapping_add((piece.start - range.start) * size);
        // SAFETY: the feeds now have the piece.
        unsafe { reader.fill(shape, piece, &firsts, out) };
    }
}

unsafe fn fill_positions(coordinates: &[Layout], range: Range<usize>, out: *mut usize) {
    for (axis, Layout { shape, strides, offset }) in coordinates.iter().enumerate() {
        rows(shape, range.clone(), Access::Rows, |at, items| {
            let first = (0..RANK)
                .fold(*offset, |sum, n| sum.wrapping_add_signed(at[n] as isize * strides[n]));
            for (step, n) in items.enumerate() {
                let coordinate = first.wrapping_add_signed(step as isize * strides[RANK - 1]);
                // SAFETY: `out` has room for a position for each item of the range.
                unsafe { out.add(n * coordinates.len() + axis).write(coordinate) };
            }
        });
    }
}

impl Destination<'_> {
    /// Its array, if it has only one.
    #[inline]
    pub(crate) fn only(&self) -> Option<&Place> {
        match self.fields {
            [(_, place)] => Some(place),
            _ => None,
        }
    }

    /// # Safety
    /// As for [`Place::copy`].
    pub(crate) unsafe fn copy(&self, way: Way, range: Range<usize>, others: *mut u8) {
        for (offset, place) in self.fields {
            let field = others.wrapping_add(*offset);
            // SAFETY: as promised, and the field lies within each result.
            unsafe { place.copy(way, range.clone(), field, self.item.size()) };
        }
    }

    /// Takes the `items` of `range`.
    ///
    /// # Safety
    /// As for [`Items::fill`], and no other thread is at these positions.
    #[inline]
    pub(crate) unsafe fn write(&self, items: &Items, range: Range<usize>, results: *const u8) {
        // SAFETY: as promised.
        unsafe {
            match self.only().and_then(|place| place.in_order(range.start)) {
                Some(out) => items.fill(range, results, out, self.item.size()),
                None => self.write_apart(items, range, results),
            }
        }
    }

    unsafe fn write_apart(&self, items: &Items, range: Range<usize>, results: *const u8) {
        let size = self.item.size();
        let has_long_rows = |it: &&Place| it.access == Access::Rows && !it.is_worth_gathering();
        if let Some(place) = self.only().filter(has_long_rows) {
            return rows(&place.shape, range.clone(), Access::Rows, |at, row| {
                let row = range.start + row.start..range.start + row.end;
                // SAFETY: as promised, and the row's places are adjacent.
                unsafe { items.fill(row, results, place.address(at), size) }
            });
        }
        let room = Scratch::for_piece(self.item, piece_len_for(size).min(range.len()));
        for piece in cut(range, piece_len_for(size)) {
            // SAFETY: as promised, and the room holds a piece.
            unsafe {
                items.fill(piece.clone(), results, room.first(), size);
                self.copy(Way::In, piece, room.first());
            }
        }
    }
}
