//! Copies a tile between two orders of its axes.

use std::mem::MaybeUninit;

use skel_core::layout::{Dims, RANK};

/// A loop of fewer trips is better the outer one.
const SHORT_LOOP: usize = 8;

/// Where the items of a tile lie.
#[derive(Clone, Copy)]
pub struct Grid {
    pub first: *mut u8,
    /// The bytes from one item to the next along each axis.
    pub pitches: [isize; RANK],
}

impl Grid {
    /// Items of `size` bytes in row-major order.
    pub fn dense(first: *mut u8, [_, b, c, d]: Dims, size: usize) -> Self {
        Self { first, pitches: [b * c * d, c * d, d, 1].map(|items| (items * size) as isize) }
    }
}

/// An axis of a copy: its length, and its pitch on either side.
#[derive(Clone, Copy)]
struct Axis {
    len: usize,
    from: isize,
    to: isize,
}

/// The addresses of one item on both sides.
#[derive(Clone, Copy)]
struct Cursor {
    from: *const u8,
    to: *mut u8,
}

impl Cursor {
    #[inline(always)]
    fn moved(self, axis: Axis, by: usize) -> Self {
        Self {
            from: self.from.wrapping_offset(by as isize * axis.from),
            to: self.to.wrapping_offset(by as isize * axis.to),
        }
    }

    /// The start of `axis`, and that axis, which run the other way if `is_reversed`.
    fn reversed_if(self, is_reversed: bool, axis: Axis) -> (Self, Axis) {
        let reversed = Axis { from: -axis.from, to: -axis.to, ..axis };
        if is_reversed { (self.moved(axis, axis.len - 1), reversed) } else { (self, axis) }
    }
}

/// Copies the items of `shape`, which is not empty. They have `size` bytes.
///
/// # Safety
/// `from` has them, and `to` has room for them, which is this thread's alone. They do not overlap.
pub unsafe fn copy(from: Grid, to: Grid, shape: Dims, mut size: usize) {
    let mut axes: [_; RANK] =
        std::array::from_fn(|n| Axis { len: shape[n], from: from.pitches[n], to: to.pitches[n] });
    // What is adjacent on both sides is one larger item.
    while let Some(axis) =
        axes.iter_mut().find(|it| it.len > 1 && [it.from, it.to] == [size as isize; 2])
    {
        size *= std::mem::replace(&mut axis.len, 1);
    }
    axes.sort_unstable_by_key(|it| (it.len == 1, it.to.unsigned_abs()));
    axes[1..].sort_unstable_by_key(|it| (it.len == 1, it.from == 0, it.from.unsigned_abs()));
    let [written, read, inner, outer] = axes;
    let copy_plane = match size {
        0 => return,
        1 => transpose::<u8, 16>,
        2 => transpose::<u16, 8>,
        3 => copy_ends::<u16>,
        4 => transpose::<u32, 4>,
        5..8 => copy_ends::<u32>,
        8 => transpose::<u64, 2>,
        9..=16 => copy_ends::<u64>,
        17..=32 => copy_ends::<u128>,
        33..=64 => copy_ends::<[u128; 2]>,
        _ => copy_bytes,
    };
    let first = Cursor { from: from.first, to: to.first };
    for a in 0..outer.len {
        for b in 0..inner.len {
            // SAFETY: as promised, and the plane is part of the tile.
            unsafe { copy_plane(first.moved(outer, a).moved(inner, b), [read, written], size) };
        }
    }
}

/// Visits a plane, as a rule with its second axis in the inner loop.
#[inline(always)]
fn for_each_item(first: Cursor, [a, b]: [Axis; 2], visit: impl Fn(Cursor)) {
    let [outer, inner] = if b.len < SHORT_LOOP.min(a.len) { [b, a] } else { [a, b] };
    for row in (0..outer.len).map(|n| first.moved(outer, n)) {
        (0..inner.len).for_each(|n| visit(row.moved(inner, n)));
    }
}

/// # Safety
/// Both sides have a `W` so many bytes on. It may hold padding.
#[inline(always)]
unsafe fn copy_word<W>(Cursor { from, to }: Cursor, offset: usize) {
    // SAFETY: as promised.
    unsafe {
        let word = from.add(offset).cast::<MaybeUninit<W>>().read_unaligned();
        to.add(offset).cast::<MaybeUninit<W>>().write_unaligned(word);
    }
}

unsafe fn copy_bytes(first: Cursor, plane: [Axis; 2], size: usize) {
    // SAFETY: as `copy` was promised.
    for_each_item(first, plane, |at| unsafe { at.to.copy_from_nonoverlapping(at.from, size) });
}

/// For items of one to two words, which may overlap.
unsafe fn copy_ends<W>(first: Cursor, plane: [Axis; 2], size: usize) {
    // SAFETY: as `copy` was promised, and both words lie in the item.
    for_each_item(first, plane, |at| unsafe {
        copy_word::<W>(at, 0);
        copy_word::<W>(at, size - size_of::<W>());
    });
}

/// For items of one word, of which `K` fill a vector. Squares of `K` by `K` are transposed in registers.
unsafe fn transpose<W, const K: usize>(first: Cursor, [read, written]: [Axis; 2], size: usize) {
    // Either axis may be walked from its other end.
    let (first, read) = first.reversed_if(read.from < 0, read);
    let (first, written) = first.reversed_if(written.to < 0, written);
    let has_squares = [read.from, written.to] == [size as isize; 2];
    let [rows, columns] = [read, written].map(|it| if has_squares { it.len / K * K } else { 0 });
    for row in (0..rows).step_by(K).map(|n| first.moved(read, n)) {
        for at in (0..columns).step_by(K).map(|n| row.moved(written, n)) {
            // SAFETY: as `copy` was promised, and the square is part of the plane.
            unsafe { super::square::transpose::<W, K>((at.from, written.from), (at.to, read.to)) };
        }
    }
    let beside = [Axis { len: rows, ..read }, Axis { len: written.len - columns, ..written }];
    let below = [Axis { len: read.len - rows, ..read }, written];
    let rest = [(first.moved(written, columns), beside), (first.moved(read, rows), below)];
    for (first, plane) in rest {
        // SAFETY: as `copy` was promised.
        for_each_item(first, plane, |at| unsafe { copy_word::<W>(at, 0) });
    }
}
