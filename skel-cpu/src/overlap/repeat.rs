//! A MapOverlap that is applied to its own results. A block takes several steps while it is in the cache: it
//! starts with a halo for them all, and computes one radius less of that at each.

use std::array;
use std::ops::Range;

use skel_core::Result;
use skel_core::layout::{Dims, Layout, RANK, unravel};
use skel_core::overlap::{Axis, Boundary, Overlap};
use skel_lang::Element;

use super::tiles::{Block, Extended, SLACK, Tile, dot, rows, strides_of, zip};
use super::{Delivered, InMemory, Windows, band};
use crate::memory::{Aligned, Scratch};
use crate::pieces::Output;
use crate::pool::{Cpu, GRAIN};
use crate::{Items, Operand, Place, Workspace};

/// Two tiles of so many bytes stay in the second-level cache.
const TILE_BYTES: usize = 192 << 10;
/// The steps that a block may take at once.
const DEPTHS: [usize; 7] = [2, 3, 4, 6, 8, 12, 16];
/// A block is about so many times as long on its last axis as on the others.
const ELONGATION: usize = 16;
/// The operations that take as long as moving a byte to or from memory.
const BYTE_OPERATIONS: f64 = 4.0;

/// Indices along each axis, which may lie beyond the array.
type Region = [Range<isize>; RANK];

impl Cpu {
    /// Hands `output` the outcome of so many `steps`, at least one. `windows` keep the shape, and take about so
    /// many `operations` each.
    pub fn repeat<T: Element>(
        &self,
        source: &Extended<T>,
        windows: &dyn Windows<T, T>,
        (steps, operations): (usize, f64),
        output: &dyn Output<T>,
    ) -> Result<()> {
        let layout = Layout::row_major(source.wanted[1]);
        let len = layout.items();
        let item = std::alloc::Layout::new::<T>();
        let best = Blocking::best::<T>(&source.overlap, steps, operations, self.threads());
        let depth = best.map_or(1, |it| it.depth);
        let passes = steps.div_ceil(depth);
        let rooms =
            (1..passes.min(3)).map(|_| Scratch::new(item, len)).collect::<Result<Vec<_>>>()?;
        let room = |pass: usize| rooms[pass % 2].first();
        let run = |pass: usize, source: &Extended<T>, output: &dyn Output<T>| match best {
            Some(best) => {
                let depth = depth.min(steps - pass * depth);
                self.in_cache(source, windows, Blocking { depth, ..best }, output)
            }
            None => self.map_overlap(source, windows, output),
        };
        let run_from = |pass: usize, source: &Extended<T>| {
            if pass + 1 == passes {
                return run(pass, source, output);
            }
            // SAFETY: the room has `len` items, and this pass does not read it.
            unsafe { Workspace::over(room(pass).cast(), len, |it| run(pass, source, it.output)) }
        };
        run_from(0, source)?;
        (1..passes).try_for_each(|pass| {
            let items = &Items::Stored(Place::new(room(pass - 1), &layout, item.size()));
            let before = Operand::new(items, len);
            // SAFETY: the pass before has written them all.
            run_from(pass, &Extended { input: unsafe { before.typed() }, ..*source })
        })
    }

    fn in_cache<T: Element>(
        &self,
        source: &Extended<T>,
        windows: &dyn Windows<T, T>,
        Blocking { depth, shape }: Blocking,
        output: &dyn Output<T>,
    ) -> Result<()> {
        let overlap = &source.overlap;
        let lens = source.wanted[1];
        let radius = overlap.radius();
        let blocks = zip(lens, shape, usize::div_ceil);
        let grown = Overlap(array::from_fn(|n| {
            let halo = depth * radius[n];
            Axis { span: 2 * halo + 1, before: halo, lead: halo, ..overlap.0[n] }
        }));
        let tile_len = grown.reach(shape).iter().product::<usize>() + SLACK;
        let grain = GRAIN.div_ceil(depth * shape.iter().product::<usize>());
        self.share(blocks.iter().product(), grain, &|range| {
            let [mut now, mut next] = [(); 2].map(|()| Aligned::new(tile_len));
            let mut band = band(grown.reach(shape)[3]);
            for n in range {
                let corner = zip(unravel(n, &blocks), shape, |n, len| n * len);
                let size = zip(zip(lens, corner, |len, at| len - at), shape, usize::min);
                let block = Block { corner, size };
                Extended { overlap: grown, ..*source }.fill_tile(block, &mut now);
                let origin = around(block, radius, depth).map(|it| it.start);
                let frame = Frame { source, origin, strides: strides_of(grown.reach(size)) };
                for steps_left in (1..depth).rev() {
                    let region = around(block, radius, steps_left);
                    for (part, first) in pieces(overlap, &region) {
                        let room = next[frame.place(first)..].as_mut_ptr();
                        let rows = InMemory { first: room, strides: frame.strides };
                        windows.compute(part, frame.tile(&now, first), &mut band, &rows);
                    }
                    frame.mend(&mut next, region);
                    std::mem::swap(&mut now, &mut next);
                }
                let rows = Delivered { source, output, corner, next_corner: None };
                let tile = frame.tile(&now, corner.map(usize::cast_signed));
                windows.compute(block, tile, &mut band, &rows);
            }
        })
    }
}

/// The steps that a block takes at once, and its shape.
#[derive(Clone, Copy)]
struct Blocking {
    depth: usize,
    shape: Dims,
}

impl Blocking {
    /// The quickest by a model, unless a pass for each step is.
    fn best<T>(overlap: &Overlap, steps: usize, operations: f64, threads: usize) -> Option<Self> {
        let moving = BYTE_OPERATIONS * size_of::<T>() as f64;
        let radius = overlap.radius();
        let time = |&Self { depth, shape }: &Self| {
            let share = |halos: usize| {
                let grown = |n: usize| (shape[n] + halos * radius[n]) as f64 / shape[n] as f64;
                (0..RANK).map(grown).product::<f64>()
            };
            operations * share(depth - 1) + moving * (1.0 + share(2 * depth)) / depth as f64
        };
        let depths = DEPTHS.into_iter().filter(|&depth| depth <= steps);
        let all = depths.filter_map(|depth| Self::new::<T>(overlap, depth, threads));
        all.min_by(|a, b| time(a).total_cmp(&time(b)))
            .filter(|it| time(it) < operations + 2.0 * moving)
    }

    /// Halves the longest side until the tile fits, and until every thread has blocks that are worth having.
    fn new<T>(overlap: &Overlap, depth: usize, threads: usize) -> Option<Self> {
        let lens = overlap.each(|axis| axis.output);
        let radius = overlap.radius();
        let mut shape: Dims =
            array::from_fn(|n| if radius[n] > 0 || n == RANK - 1 { lens[n] } else { 1 });
        loop {
            let tile =
                (0..RANK).map(|n| (shape[n] + 2 * depth * radius[n]) as f64).product::<f64>();
            let blocks = zip(lens, shape, usize::div_ceil).iter().product::<usize>();
            let is_spread = threads == 1
                || blocks >= 2 * threads
                || depth * shape.iter().product::<usize>() <= 2 * GRAIN;
            if tile * size_of::<T>() as f64 <= TILE_BYTES as f64 && is_spread {
                return Some(Self { depth, shape });
            }
            let sides = (0..RANK).filter(|&n| shape[n] > 1);
            let longest =
                sides.max_by_key(|&n| shape[n] * if n == RANK - 1 { 1 } else { ELONGATION })?;
            shape[longest] = shape[longest].div_ceil(2);
        }
    }
}

/// `block` with the halo that so many `steps` take.
fn around(block: Block, radius: Dims, steps: usize) -> Region {
    array::from_fn(|n| {
        let (start, halo) = (block.corner[n].cast_signed(), (steps * radius[n]).cast_signed());
        start - halo..start + block.size[n].cast_signed() + halo
    })
}

/// The blocks of the array that `region` holds, each with where it starts there. An axis that wraps may have several.
fn pieces(overlap: &Overlap, region: &Region) -> Vec<(Block, [isize; RANK])> {
    let mut pieces = vec![(Block { corner: [0; RANK], size: [0; RANK] }, [0; RANK])];
    for (n, (axis, range)) in overlap.0.iter().zip(region).enumerate() {
        let len = axis.input.cast_signed();
        let periods = if axis.boundary == Boundary::Wrap {
            range.start.div_euclid(len)..=(range.end - 1).div_euclid(len)
        } else {
            0..=0
        };
        let cut = |(mut block, mut first): (Block, [isize; RANK])| {
            periods.clone().map(move |period| {
                first[n] = range.start.max(period * len);
                block.corner[n] = (first[n] - period * len).cast_unsigned();
                block.size[n] = (range.end.min((period + 1) * len) - first[n]).cast_unsigned();
                (block, first)
            })
        };
        pieces = pieces.into_iter().flat_map(cut).collect();
    }
    pieces
}

/// Where a block's tiles lie in the array.
struct Frame<'a, T> {
    source: &'a Extended<'a, T>,
    origin: [isize; RANK],
    strides: Dims,
}

impl<T: Element> Frame<'_, T> {
    fn place(&self, at: [isize; RANK]) -> usize {
        dot(array::from_fn(|n| (at[n] - self.origin[n]).cast_unsigned()), self.strides)
    }

    /// The part of `items` that begins with the window of the result `at`.
    fn tile<'t>(&self, items: &'t [T], at: [isize; RANK]) -> Tile<'t, T> {
        let first = array::from_fn(|n| at[n] - self.source.overlap.0[n].lead.cast_signed());
        Tile { items: &items[self.place(first)..], strides: self.strides }
    }

    /// Puts what stands beyond the array's edges into `region`, as far as windows reach. One axis after another
    /// copies whole slabs, so that in a corner the last one wins.
    fn mend(&self, items: &mut [T], region: Region) {
        let overlap = &self.source.overlap;
        let radius = overlap.radius();
        let within = |n: usize, margin: usize| match overlap.0[n] {
            Axis { boundary: Boundary::Wrap, .. } => region[n].clone(),
            Axis { input, .. } => {
                region[n].start.max(-margin.cast_signed())
                    ..region[n].end.min((input + margin).cast_signed())
            }
        };
        let mut done: Region = array::from_fn(|n| within(n, 0));
        for (n, axis) in overlap.0.iter().enumerate() {
            let reach = within(n, radius[n]);
            for index in (reach.start..done[n].start).chain(done[n].end..reach.end) {
                let mut first = done.clone().map(|it| it.start);
                let mut size = done.clone().map(|it| it.len());
                (first[n], size[n]) = (index, 1);
                for to in rows(size).map(|row| self.place(first) + dot(row, self.strides)) {
                    let Some(inside) = axis.inside(index) else {
                        items[to..][..size[3]].fill(self.source.constants[n]);
                        continue;
                    };
                    let distance = (inside.cast_signed() - index) * self.strides[n].cast_signed();
                    let from = to.wrapping_add_signed(distance);
                    items.copy_within(from..from + size[3], to);
                }
            }
            done[n] = reach;
        }
    }
}
