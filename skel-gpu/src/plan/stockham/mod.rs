//! Skel's own Fourier transform: a few Stockham passes over memory, each of a few stages in registers.

mod factors;
mod stages;

use skel_core::Result;
use skel_core::transform::{Direction, Transform};
use skel_core::ty::Type;

use crate::kernel::Kernel;
use crate::template::template;
use crate::tuning::floor_power_of_two;
use crate::{Chain, Plan};
pub(super) use factors::is_smooth;

/// A block's threads, and the items that each holds if radices are powers of two.
#[derive(Clone, Copy)]
struct Tile {
    threads: usize,
    held: usize,
}

impl Tile {
    fn len(self) -> usize {
        self.threads * self.held
    }
}

/// It joins transforms of `done` items into ones `span` times as long.
struct Pass {
    done: usize,
    span: usize,
    /// The joins that one block does.
    columns: usize,
    tile: Tile,
    /// Whether a column's items are adjacent in memory, and whether its results are.
    loads_along: bool,
    stores_along: bool,
}

impl Plan<'_> {
    pub(super) fn stockham(
        &self,
        source: &Chain,
        transform: &Transform,
        sink: &Chain,
    ) -> Result<()> {
        let len = transform.lines.items();
        let value = sink.parameter();
        let passes = self.passes(source, transform, sink);
        let (last, earlier) = passes.split_last().expect("there is a pass");
        let sides = earlier.iter().take(2).map(|_| self.workspace(len, value));
        let sides = sides.collect::<Result<Vec<_>>>()?;
        let mut from = source;
        for (pass, side) in earlier.iter().zip(sides.iter().cycle()) {
            self.launch_pass(from, transform, pass, &side.sink)?;
            from = &side.source;
        }
        self.launch_pass(from, transform, last, sink)
    }

    /// The fewest passes that a block's registers allow, each with the least tile that serves it.
    fn passes(&self, source: &Chain, transform: &Transform, sink: &Chain) -> Vec<Pass> {
        let lines = transform.lines;
        let rules = &self.tuning.fft;
        let size = sink.parameter().size();
        // Each item that a thread holds has its own copy of the user's code.
        let is_light = !source.is_costly() && !sink.is_costly();
        let held = rules.usual_bytes / size / if is_light { 1 } else { 2 };
        let usual = Tile { threads: self.tuning.threads, held };
        let wide = Tile { threads: rules.most_threads, held };
        // Odd radices do not share out evenly, so some threads hold more than the tile says.
        let may_deepen = is_light && lines.len.is_power_of_two();
        let largest =
            if may_deepen { Tile { held: rules.most_bytes / size, ..wide } } else { wide };

        let is_one_row = lines.inner == 1 && lines.len <= largest.len();
        let least_columns = if is_one_row { 1 } else { rules.least_adjacent_bytes / size };
        let mut joined = 1;
        let pass = |span: usize| {
            let fits = |tile: &Tile| tile.len() >= span * least_columns;
            let tile = [usual, wide].into_iter().find(fits).unwrap_or(largest);
            let done = joined;
            joined *= span;
            let stores_along = done == 1 && lines.inner == 1;
            let loads_along = stores_along && span == lines.len;
            let columns = floor_power_of_two(tile.len() / span);
            Pass { done, span, columns, tile, loads_along, stores_along }
        };
        factors::spans(lines.len, largest.len() / least_columns).into_iter().map(pass).collect()
    }

    fn launch_pass(
        &self,
        from: &Chain,
        transform: &Transform,
        pass: &Pass,
        to: &Chain,
    ) -> Result<()> {
        let lines = transform.lines;
        let value = to.parameter();
        let Type::Record(complex) = value else { unreachable!("results are complex") };
        let real = &complex.fields[0].ty;
        let is_last = pass.done * pass.span == lines.len;
        let kept = if is_last { transform.results().len } else { lines.len };
        let columns = lines.items() / pass.span;
        let kernel =
            Kernel::new(template!("fft"), columns.div_ceil(pass.columns), pass.tile.threads)
                .alias("Loaded", from.result())
                .alias("Value", value)
                .alias("Real", real)
                .define("INVERSE", transform.direction == Direction::Inverse)
                .define("LOADS_REALS", from.result() != value)
                .define("IS_FIRST", pass.done == 1)
                .define("IS_LAST", is_last)
                .define("KEEPS_ALL", kept == lines.len)
                .define("ARE_ROWS", lines.inner == 1)
                .define("LOADS_ALONG", pass.loads_along)
                .define("STORES_ALONG", pass.stores_along)
                .define("SPAN", pass.span)
                .define("COLUMNS", pass.columns)
                .uniform("inner", lines.inner)
                .uniform("done", pass.done)
                .uniform("joins", lines.len / pass.span)
                .uniform("columns", columns)
                .uniform("kept", kept)
                .function("load", from)
                .function("store", to);
        let stages = pass.stages(value.size());
        let room = self.gpu.info().max_block_shared / real.size();
        self.launch(pass.plug(kernel, &stages, room))
    }
}
