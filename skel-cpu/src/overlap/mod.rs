//! MapOverlap, a block of results at a time.

mod combined;
mod convolve;
mod repeat;
mod stencil;
mod tiles;

use std::array;

use skel_core::Result;
use skel_core::layout::{Dims, RANK, count, unravel};
use skel_core::overlap::Overlap;
use skel_lang::Element;

use crate::memory::{Ahead, Aligned};
use crate::pieces::{Output, piece_len, reserve};
use crate::pool::{Cpu, grain};
pub use combined::combined;
pub use convolve::{Sums, correlation};
pub use stencil::{Stencil, stencil};
pub use tiles::Extended;
use tiles::{Block, SLACK, Tile, dot, moved, strides_of, zip};

/// The rows of results that may be computed at once.
const BAND_ROWS: usize = 4;
/// Copying a shorter row takes less time than treating its ends apart.
const LEAST_BYTES_IN_PLACE: usize = 2048;

/// Makes a result of each window.
pub trait Windows<T, U>: Sync {
    /// Hands `rows` the results of `block`. `band` is scratch, as `band` makes it. Only if the block is
    /// narrower than `SLACK` numbers may it read past a row of the tile, and then by so many.
    fn compute(&self, block: Block, tile: Tile<T>, band: &mut [U], rows: &dyn Rows<U>);
}

/// Takes the results of one block, which no other thread has. A row's position counts from the block's corner.
pub trait Rows<U> {
    /// Where the rows go, if that is simply to memory.
    fn place(&self) -> Option<InMemory<U>>;

    /// # Safety
    /// The row is one of the block's, and `results` are as many as it has.
    unsafe fn deliver(&self, row: Dims, results: &[U]);

    /// Where some rows go, and what the same rows of the next block read, unless that is in the cache.
    fn ahead(&self, _rows: [Dims; BAND_ROWS]) -> Option<[[Ahead; 2]; BAND_ROWS]> {
        None
    }
}

/// Memory with room for the rows of a block.
#[derive(Clone, Copy)]
pub struct InMemory<U> {
    first: *mut U,
    strides: Dims,
}

impl<U> InMemory<U> {
    fn row(&self, row: Dims) -> *mut U {
        self.first.wrapping_add(dot(row, self.strides))
    }
}

impl<U: Copy> Rows<U> for InMemory<U> {
    fn place(&self) -> Option<Self> {
        Some(*self)
    }

    unsafe fn deliver(&self, row: Dims, results: &[U]) {
        // SAFETY: the row is one of the block's.
        unsafe { self.row(row).copy_from(results.as_ptr(), results.len()) }
    }
}

/// Room for [`BAND_ROWS`] rows of `width` results.
fn band<U: Element>(width: usize) -> Aligned<U> {
    Aligned::new(BAND_ROWS * width.next_multiple_of(SLACK))
}

/// The [`Rows`] of the block at `corner` of a skeleton's results.
struct Delivered<'a, T, U> {
    source: &'a Extended<'a, T>,
    output: &'a dyn Output<U>,
    corner: Dims,
    /// That of the next block, if it is worth fetching.
    next_corner: Option<Dims>,
}

impl<T, U> Delivered<'_, T, U> {
    fn start(&self, row: Dims) -> usize {
        self.source.overlap.number(moved(self.corner, row))
    }
}

impl<T: Element, U> Rows<U> for Delivered<'_, T, U> {
    fn place(&self) -> Option<InMemory<U>> {
        let first = self.output.as_mut_ptr()?.wrapping_add(self.start([0; RANK]));
        Some(InMemory { first, strides: strides_of(self.source.overlap.each(|axis| axis.output)) })
    }

    unsafe fn deliver(&self, row: Dims, results: &[U]) {
        // SAFETY: blocks do not overlap.
        unsafe { self.output.deliver(self.start(row), results) }
    }

    fn ahead(&self, rows: [Dims; BAND_ROWS]) -> Option<[[Ahead; 2]; BAND_ROWS]> {
        let next = self.next_corner?;
        let ahead = |row| [self.output.ahead(self.start(row)), self.source.ahead(moved(next, row))];
        Some(rows.map(ahead))
    }
}

impl Cpu {
    /// Hands `output` the result of every window that is wanted.
    pub fn map_overlap<T: Element, U: Element>(
        &self,
        source: &Extended<T>,
        windows: &dyn Windows<T, U>,
        output: &dyn Output<U>,
    ) -> Result<()> {
        let [origin, wanted] = source.wanted;
        let shape = block_shape::<T>(&source.overlap);
        let blocks = zip(wanted, shape, usize::div_ceil);
        let tile_len = count(&source.overlap.reach(shape))? + SLACK;
        // The threads would abort where this fails.
        reserve::<T>(tile_len)?;
        let taps = source.overlap.taps();
        let work = shape.iter().product::<usize>().saturating_mul(taps.div_ceil(4));
        let is_far = Ahead::pays::<T>(wanted.iter().product());
        self.share(blocks.iter().product(), grain(work, false), &|range| {
            let mut room = Aligned::empty();
            let mut band = band(shape[3]);
            for n in range {
                let [corner, next] =
                    [n, n + 1].map(|n| zip(unravel(n, &blocks), shape, |n, len| n * len));
                let size = zip(zip(wanted, corner, |len, at| len - at), shape, usize::min);
                let block = Block { corner: moved(origin, corner), size };
                let next_corner = is_far.then(|| moved(origin, next));
                let mut compute = |part: Block, tile: Tile<T>| {
                    let rows = Delivered { source, output, corner: part.corner, next_corner };
                    windows.compute(part, tile, &mut band, &rows);
                };
                let is_wide = |(inner, _): &(Block, _)| {
                    size[3] * size_of::<T>() >= LEAST_BYTES_IN_PLACE && 2 * inner.size[3] >= size[3]
                };
                let Some((inner, tile)) = source.interior(block).filter(is_wide) else {
                    compute(block, source.fill_tile(block, &mut room));
                    continue;
                };
                compute(inner, tile);
                for edge in block.around(inner) {
                    compute(edge, source.fill_tile(edge, &mut room));
                }
            }
        })
    }
}

/// Results in a block: wide rows, and enough of them that the halo costs little.
fn block_shape<T>(overlap: &Overlap) -> Dims {
    let overlaps = overlap.each(|axis| usize::from(axis.span > axis.stride));
    let is_deep = overlaps[0] + overlaps[1] > 0;
    let width = if is_deep { piece_len::<T>().div_ceil(4) } else { piece_len::<T>() };
    let wanted = [1 + 3 * overlaps[0], 1 + 7 * overlaps[1], if is_deep { 16 } else { 32 }, width];
    array::from_fn(|n| wanted[n].div_ceil(overlap.0[n].stride).min(overlap.0[n].output).max(1))
}
