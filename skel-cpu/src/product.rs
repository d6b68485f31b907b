//! A matrix product for any map and operator, blocked as in Goto and van de Geijn (2008): a tile of results stays
//! in registers, a panel of the right side in the first-level cache, and a block of the left in the second.
//!
//! Each result folds its items in order, a stretch at a time. Tiles and threads change nothing in that. Where a tile
//! passes the edge, it repeats the last row or column, so that user functions see only real items.

use std::ops::Range;

use skel_core::Result;
use skel_core::layout::{Dims, Lines};
use skel_lang::Element;

use crate::Reducer;
use crate::cascade::FAN_IN;
use crate::pieces::{Input, Output, Partials, cut};
use crate::pool::{Cpu, GRAIN};
use crate::simd::{is_wide, vectorised_into};

/// The items that are folded one after another, and those that one task takes.
const PARTIAL_LEN: usize = 256;
const PART_LEN: usize = FAN_IN * PARTIAL_LEN;
/// The gap keeps the rows of a block out of each other's sets of the cache.
const PITCH: usize = PARTIAL_LEN + 16;
/// The most rows of a task, and bytes in each.
const BLOCK_ROWS: usize = 264;
const BLOCK_WIDTH: usize = 2048;

/// A batch of products, none of them empty.
#[derive(Clone, Copy)]
pub struct Product<'a, A, B, T, P, S, F> {
    /// The matrices on the left, and those on the right.
    pub sides: (&'a dyn Input<A>, &'a dyn Input<B>),
    /// `[batch, rows, depth, columns]`.
    pub shape: Dims,
    /// Makes an item of one from each side.
    pub pair: P,
    /// Takes one from each side and a total, and folds that item into it.
    pub step: S,
    /// The operator.
    pub reducer: Reducer<T, F>,
}

impl Cpu {
    /// Delivers the results of `product`.
    pub fn product<A: Element, B: Element, T: Element, P, S, F>(
        &self,
        product: Product<A, B, T, P, S, F>,
        output: &dyn Output<T>,
    ) -> Result<()>
    where
        P: Fn(A, B) -> T + Copy + Sync,
        S: Fn(A, B, T) -> T + Copy + Sync,
        F: Fn(T, T) -> T + Copy + Sync,
    {
        let Product { shape: [batch, rows, depth, columns], reducer, .. } = product;
        if depth <= PART_LEN {
            return product.parts(self, output);
        }
        let lines = Lines { outer: batch, len: depth.div_ceil(PART_LEN), inner: rows * columns };
        let partial = Product { reducer: reducer.partial(), ..product };
        let partials = Partials::new(lines.items(), |partials| partial.parts(self, partials))?;
        self.reduce(&partials, lines, reducer, output)
    }
}

/// The results that one thread computes at a time.
struct Task {
    matrix: usize,
    rows: Range<usize>,
    depths: Range<usize>,
    columns: Range<usize>,
}

/// What a task works in, for tiles of this shape.
struct Buffers<A, B, T, const ROWS: usize, const COLUMNS: usize> {
    /// A strip for each row of tiles, and a panel for each column of them.
    strips: Vec<[[A; PITCH]; ROWS]>,
    panels: Vec<[B; COLUMNS]>,
    right_row: Vec<[B; COLUMNS]>,
    /// One column of tiles after another.
    totals: Vec<[[T; COLUMNS]; ROWS]>,
}

impl<A: Element, B: Element, T: Element, P, S, F> Product<'_, A, B, T, P, S, F>
where
    P: Fn(A, B) -> T + Copy + Sync,
    S: Fn(A, B, T) -> T + Copy + Sync,
    F: Fn(T, T) -> T + Copy + Sync,
{
    /// Delivers the fold of each part of the depth, in the shape `[batch, parts, rows, columns]`.
    fn parts(&self, cpu: &Cpu, output: &dyn Output<T>) -> Result<()> {
        // A tile's rows are two vectors each, and fill three quarters of the registers.
        let tiled = if const { size_of::<T>() <= 4 } {
            if is_wide() { Self::tiled::<12, 32> } else { Self::tiled::<6, 16> }
        } else if const { size_of::<T>() <= 8 } {
            if is_wide() { Self::tiled::<12, 16> } else { Self::tiled::<6, 8> }
        } else {
            Self::tiled::<4, 4>
        };
        tiled(self, cpu, output)
    }

    fn tiled<const ROWS: usize, const COLUMNS: usize>(
        &self,
        cpu: &Cpu,
        output: &dyn Output<T>,
    ) -> Result<()> {
        let [batch, rows, depth, columns] = self.shape;
        let parts = depth.div_ceil(PART_LEN);
        let threads = cpu.threads().div_ceil(batch * parts);
        let [height, width] = task_size([rows, columns], [ROWS, COLUMNS], size_of::<T>(), threads);
        let (down, across) = (rows.div_ceil(height), columns.div_ceil(width));
        let grain = (16 * GRAIN).div_ceil(height * width * depth.min(PART_LEN));

        cpu.share(batch * parts * down * across, grain, &|tasks| {
            let (strips, panels) = (height / ROWS, width / COLUMNS);
            let mut buffers = Buffers {
                strips: vec![[[A::placeholder(); PITCH]; ROWS]; strips],
                panels: vec![[B::placeholder(); COLUMNS]; panels * depth.min(PARTIAL_LEN)],
                right_row: vec![[B::placeholder(); COLUMNS]; panels],
                totals: vec![[[T::placeholder(); COLUMNS]; ROWS]; strips * panels],
            };
            let mut results = vec![[T::placeholder(); COLUMNS]; panels];
            for n in tasks {
                let nth = |n: usize, step: usize, len: usize| n * step..len.min((n + 1) * step);
                let slab = n / across / down;
                let task = Task {
                    matrix: slab / parts,
                    rows: nth(n / across % down, height, rows),
                    depths: nth(slab % parts, PART_LEN, depth),
                    columns: nth(n % across, width, columns),
                };
                self.compute(&task, &mut buffers);
                for (n, row) in task.rows.clone().enumerate() {
                    let tiles = buffers.totals[n / ROWS..].iter().step_by(strips);
                    results.iter_mut().zip(tiles).for_each(|(to, tile)| *to = tile[n % ROWS]);
                    let results = &mut results.as_flattened_mut()[..task.columns.len()];
                    self.reducer.finish(results);
                    let start = (slab * rows + row) * columns + task.columns.start;
                    // SAFETY: each task has results of its own.
                    unsafe { output.deliver(start, results) };
                }
            }
        })
    }

    fn compute<const ROWS: usize, const COLUMNS: usize>(
        &self,
        task: &Task,
        buffers: &mut Buffers<A, B, T, ROWS, COLUMNS>,
    ) {
        let [_, rows, depth, columns] = self.shape;
        let Buffers { strips, panels, right_row, totals } = buffers;
        let pitch = strips.len();
        let strips = &mut strips[..task.rows.len().div_ceil(ROWS)];
        for stretch in cut(task.depths.clone(), PARTIAL_LEN) {
            for (row, items) in (task.rows.start..).zip(strips.as_flattened_mut()) {
                let first = (task.matrix * rows + row.min(rows - 1)) * depth + stretch.start;
                self.sides.0.fill(first, &mut items[..stretch.len()]);
            }
            for (step, n) in stretch.clone().enumerate() {
                let (real, beyond) = right_row.as_flattened_mut().split_at_mut(task.columns.len());
                self.sides.1.fill((task.matrix * depth + n) * columns + task.columns.start, real);
                beyond.fill(real[real.len() - 1]);
                let places = panels[step..].iter_mut().step_by(stretch.len());
                places.zip(&*right_row).for_each(|(to, from)| *to = *from);
            }
            let panels = panels.chunks(stretch.len()).take(task.columns.len().div_ceil(COLUMNS));
            for (panel, tiles) in panels.zip(totals.chunks_mut(pitch)) {
                self.fold_panel(strips, panel, stretch.start == task.depths.start, tiles);
            }
        }
    }

    /// Folds the product of each of `strips` and `panel` into its tile, which has nothing yet if this `is_first`.
    fn fold_panel<const ROWS: usize, const COLUMNS: usize>(
        &self,
        strips: &[[[A; PITCH]; ROWS]],
        panel: &[[B; COLUMNS]],
        is_first: bool,
        tiles: &mut [[[T; COLUMNS]; ROWS]],
    ) {
        let Self { pair, step, reducer: Reducer { combine, .. }, .. } = *self;
        // Only a loop that is written out keeps the totals in registers.
        macro_rules! for_each_total {
            ($row:ident, $column:ident, $work:expr) => {
                for_each_total!($row, $column, $work, 0 1 2 3 4 5 6 7 8 9 10 11)
            };
            ($row:ident, $column:ident, $work:expr, $($n:literal)*) => {$(
                if const { $n < ROWS } {
                    let $row = $n % ROWS;
                    for $column in 0..COLUMNS {
                        $work;
                    }
                }
            )*};
        }
        vectorised_into(
            tiles,
            #[inline(always)]
            move |tiles| {
                for (left, tile) in strips.iter().zip(tiles) {
                    let mut totals = [[T::placeholder(); COLUMNS]; ROWS];
                    for_each_total!(r, c, totals[r][c] = pair(left[r][0], panel[0][c]));
                    for (n, right) in (1..PARTIAL_LEN).zip(&panel[1..]) {
                        for_each_total!(
                            r,
                            c,
                            totals[r][c] = step(left[r][n], right[c], totals[r][c])
                        );
                    }
                    if !is_first {
                        for_each_total!(r, c, totals[r][c] = combine(tile[r][c], totals[r][c]));
                    }
                    *tile = totals;
                }
            },
        );
    }
}

/// The rows and columns of a task, in whole tiles, so that a matrix of results of `size` bytes has work for
/// so many `threads`.
fn task_size(shape: [usize; 2], tile: [usize; 2], size: usize, threads: usize) -> [usize; 2] {
    let mut counts =
        [shape[0].div_ceil(BLOCK_ROWS), (shape[1] * size.max(4)).div_ceil(BLOCK_WIDTH)];
    loop {
        let [height, width] =
            [0, 1].map(|n| shape[n].div_ceil(counts[n]).next_multiple_of(tile[n]));
        if counts[0] * counts[1] >= threads || height.max(width) <= 64 {
            return [height, width];
        }
        counts[usize::from(width > height)] *= 2;
    }
}
