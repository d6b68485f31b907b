//! Stencils and correlations, each over the results of the one before, in one kernel.

use std::array;

use skel_core::layout::{Dims, RANK};
use skel_core::overlap::{Axis, Boundary, Overlap};
use skel_core::{Result, bail};

use super::dividing;
use super::overlap::{Extended, Windows, first_axis};
use crate::kernel::Kernel;
use crate::template::template;
use crate::tuning::{packet_len, word_bytes};
use crate::{Chain, Plan};

/// Adjacent results that a thread computes.
const COLUMNS: usize = 4;

/// One MapOverlap of several. Its windows have the stride 1, and span only the last two axes.
pub struct WindowStage {
    /// What it reads. After the first stage, the source takes the result of the stage before.
    pub input: Extended,
    /// What it makes of that.
    pub windows: Windows,
}

/// The threads of a block, side by side and stacked, and the rows that each computes.
#[derive(Clone, Copy)]
struct Grid {
    lanes: usize,
    stack: usize,
    rows: usize,
}

/// What a block holds in shared memory.
struct Tile {
    grid: Grid,
    /// The shape of the last stage's results, and that of the first one's input.
    results: Dims,
    extent: Dims,
    /// Its items, and those past its end that the windows of unwanted cells reach.
    room: usize,
}

impl Grid {
    /// The tile for these stages, whose rows start `skew` items early. `None` if no result would be left.
    fn tile(self, overlaps: &[Overlap], skew: usize) -> Option<Tile> {
        let [height, width] = [self.stack * self.rows, self.lanes * COLUMNS];
        let halo = sum_over(&overlaps[1..], |axis| axis.span - 1);
        let results = [
            1,
            1,
            height.checked_sub(halo[2])?,
            width.checked_sub(skew + halo[3])? / COLUMNS * COLUMNS,
        ];
        let mut extent = overlaps[0].reach([1, 1, height, width]);
        extent[3] = extent[3].next_multiple_of(COLUMNS);
        let end = |overlap: &Overlap| {
            let [.., rows, columns] = overlap.reach([1, 1, height, width + skew]);
            (rows - 1) * extent[3] + columns.next_multiple_of(COLUMNS)
        };
        let room = overlaps.iter().map(end).max()?;
        (!results.contains(&0)).then_some(Tile { grid: self, results, extent, room })
    }
}

impl Plan<'_> {
    /// Hands `sink` the results of the last of `stages`. A stage after the first may wrap only where all
    /// before it do, and may reflect only windows that are centred and fit.
    ///
    /// # Errors
    /// It is unsupported if no tile is large enough for the windows.
    pub fn fused_windows(&self, stages: &[WindowStage], sink: &Chain) -> Result<()> {
        let overlaps = periodic(stages);
        let first = &stages[0].input;
        let source = &first.source;
        let last = &stages[stages.len() - 1];
        let leads = |from: usize| sum_over(&overlaps[from..], |axis| axis.lead);
        let halo = |from: usize| sum_over(&overlaps[from..], |axis| axis.span - 1);
        let size = stages.iter().fold(1, |size, it| it.input.source.result().size().max(size));

        let item = source.result();
        let load_packet = dividing(
            packet_len(source.widest_item().max(item.size())).min(COLUMNS),
            source.width(),
        );
        let skew = leads(0)[3].next_multiple_of(load_packet) - leads(0)[3];
        let mut tiles = self
            .grids(&overlaps[0], halo(1))
            .into_iter()
            .filter_map(|grid| grid.tile(&overlaps, skew));
        let Some(Tile { grid, results, extent, room }) =
            tiles.find(|tile| tile.room * size <= self.gpu.info().max_block_shared)
        else {
            bail!(Unsupported, "no tile has room for these windows");
        };

        let outputs = last.input.overlap.each(|axis| axis.output);
        let blocks: Dims = array::from_fn(|axis| outputs[axis].div_ceil(results[axis]));
        let is_short = |axis: usize| overlaps[0].0[axis].input < extent[axis] + leads(0)[axis];
        let bounces = |axis: usize| {
            overlaps
                .iter()
                .any(|it| !matches!(it.0[axis].boundary, Boundary::Constant | Boundary::Clamp))
        };
        let threads = grid.lanes * grid.stack;
        let mut kernel = Kernel::new(template!("fused_windows"), blocks.iter().product(), threads)
            .alias("Item", item)
            .alias("Value", last.windows.result())
            .define(
                "FIRST_AXIS",
                first_axis(&overlaps[0]).min(RANK - if extent[2] > 1 { 2 } else { 1 }),
            )
            .define("RESULTS", results)
            .define("EXTENT", extent)
            .define("TILE_BYTES", room * size)
            .define("SKEW", skew)
            .define("LANES", grid.lanes)
            .define("ROWS", grid.rows)
            .define("COLUMNS", COLUMNS)
            .define("LOAD_WORD", word_bytes(load_packet * item.size()))
            .define("STRIDE", [1; RANK])
            .define("LEAD", leads(0))
            .define("BOUNDARY", overlaps[0].each(|axis| axis.boundary as usize))
            .define("REACHES_FAR", (2..RANK).any(|axis| is_short(axis) && bounces(axis)))
            .uniform("blocks", blocks)
            .function("constants", &first.constants)
            .stream("load", source, load_packet)
            .stream("store", sink, dividing(COLUMNS, sink.width()));

        let mut unchanged = Chain::over(outputs);
        unchanged.argument(last.windows.result());
        for (n, (WindowStage { input, windows }, overlap)) in
            stages.iter().zip(&overlaps).enumerate()
        {
            let finish = stages.get(n + 1).map_or(&unchanged, |next| &next.input.source);
            let is_periodic = overlaps.get(n + 1).map_or([0; RANK], |next| {
                next.each(|axis| usize::from(axis.boundary == Boundary::Wrap))
            });
            let mends = overlap.each(|axis| {
                let crosses_edge = axis.lead > 0 || axis.reach(axis.output) > axis.input;
                usize::from(n > 0 && axis.boundary != Boundary::Wrap && crosses_edge)
            });
            kernel = kernel.stage(|stage| {
                windows
                    .plug(stage, overlap)
                    .alias("Item", input.source.result())
                    .alias("Finished", finish.result())
                    .define("IS_STENCIL", matches!(windows, Windows::Stencil(_)))
                    .define("IS_LAST", n + 1 == stages.len())
                    .define("IS_PERIODIC", is_periodic)
                    .define("MENDS", mends)
                    .define("BOUNDARY", overlap.each(|axis| axis.boundary as usize))
                    .define("SPAN", overlap.each(|axis| axis.span))
                    .define("LEAD", overlap.each(|axis| axis.lead))
                    .define("ALL_LEADS", leads(n))
                    .define(
                        "NEEDED",
                        array::from_fn::<_, RANK, _>(|axis| results[axis] + halo(n + 1)[axis]),
                    )
                    .define("STORE_WORD", word_bytes(COLUMNS * finish.result().size()))
                    .uniform("inputs", overlap.each(|axis| axis.input))
                    .function("constants", &input.constants)
                    .function("finish", finish)
            });
        }
        self.launch(kernel)
    }

    /// The grids to try, the best first, when later stages take this `halo` from the first one's results.
    fn grids(&self, first: &Overlap, halo: Dims) -> Vec<Grid> {
        let (threads, rules) = (self.tuning.tile_threads, &self.tuning.fused_windows);
        if first.0[2].input == 1 && first.0[2].span == 1 && halo[2] == 0 {
            return vec![Grid { lanes: threads, stack: 1, rows: 1 }];
        }
        let wanted = first.0[3].input.div_ceil(COLUMNS).min(threads / rules.least_stack);
        let lanes =
            wanted.max(halo[3].div_ceil(2) + 2).next_power_of_two().min(rules.lanes).min(threads);
        let stack = threads / lanes;
        let rows = (rules.rows_for_each_of_halo * halo[2])
            .div_ceil(stack)
            .next_power_of_two()
            .clamp(rules.least_rows, rules.most_rows);
        (0..=rows.ilog2()).map(|halvings| Grid { lanes, stack, rows: rows >> halvings }).collect()
    }
}

fn sum_over(overlaps: &[Overlap], measure: impl Fn(&Axis) -> usize) -> Dims {
    array::from_fn(|axis| overlaps.iter().map(|it| measure(&it.0[axis])).sum())
}

/// The stages' windows. One that does not reach along an axis goes on beyond it as the next needs.
fn periodic(stages: &[WindowStage]) -> Vec<Overlap> {
    let mut overlaps: Vec<_> = stages.iter().map(|stage| stage.input.overlap).collect();
    let mut wraps = [false; RANK];
    for overlap in overlaps.iter_mut().rev() {
        for (axis, wraps) in overlap.0.iter_mut().zip(&mut wraps) {
            if axis.span == 1 {
                axis.boundary = if *wraps { Boundary::Wrap } else { Boundary::Clamp };
            }
            *wraps = axis.boundary == Boundary::Wrap;
        }
    }
    overlaps
}
