//! Sweep.

use skel_core::Result;
use skel_core::layout::{Lines, RANK};
use skel_core::order::AxisOrder;

use super::dividing;
use super::transpose::largest;
use crate::kernel::Kernel;
use crate::template::template;
use crate::tuning::{floor_power_of_two, packet_len, word_bytes};
use crate::{Chain, Operand, Plan};

/// In small blocks, many sweep while others wait for memory.
const MAX_THREADS: usize = 128;
/// The bytes of a tile's items and results, and the most of them that a thread moves.
const TILE_BYTES: usize = 32 << 10;
const MAX_HELD: usize = 32;
/// The adjacent bytes that a tile should cover along its lines, and at least across them.
const ALONG_BYTES: usize = 128;
const ACROSS_BYTES: usize = 32;
/// Up to so many lines that take turns in memory are moved as one stretch.
const MAX_INTERLEAVED: usize = 8;
/// The blocks that each multiprocessor should get, before any block takes more lines.
const BLOCKS_FOR_EACH_UNIT: usize = 2;
/// The bytes of items and results that a thread holds while it steps through them.
const BATCH_BYTES: usize = 128;

/// What a sweep does along each line.
pub struct Recurrence {
    /// Gives the state before the first item.
    pub start: Chain,
    /// Takes a state and an item, and gives the next state and a result.
    pub step: Chain,
    /// Whether it starts at the end.
    pub backward: bool,
}

impl Plan<'_> {
    /// Sweeps each line of `source` into `sink`.
    pub fn sweep(
        &self,
        source: &Chain,
        lines: Lines,
        recurrence: &Recurrence,
        sink: &Chain,
    ) -> Result<()> {
        if lines.items() == 0 {
            return Ok(());
        }
        let Recurrence { start, step, backward } = recurrence;
        let item = source.result();
        let result = sink.parameter();
        let size = item.size().max(1) + result.size().max(1);
        let sides = [source, sink].map(|chain| Side::new(chain, lines));
        let tile = self.sweep_tile(lines, &sides, size);
        let [loads, stores] = sides;
        let batch = if step.is_costly() { 1 } else { BATCH_BYTES / size.max(8) };
        let blocks = lines.count().div_ceil(tile.lines);
        self.launch(
            Kernel::new(template!("sweep"), blocks, tile.threads)
                .alias("State", start.result())
                .alias("Item", item)
                .alias("Result", result)
                .alias("Stepped", step.result())
                .define("HAS_STATE", start.result().size() > 0)
                .define("HAS_RESULT", result.size() > 0)
                .define("ITEM_WORD", word_bytes(item.size().max(1)))
                .define("RESULT_WORD", word_bytes(result.size().max(1)))
                .define("BACKWARD", *backward)
                .define("LINES", tile.lines)
                .define("STEPS", tile.steps)
                .define("BATCH", floor_power_of_two(batch).min(tile.steps))
                .define("KNOWN_INNER", if lines.inner <= MAX_INTERLEAVED { lines.inner } else { 0 })
                .define("load_GROUP", loads.group(tile))
                .define("store_GROUP", stores.group(tile))
                .uniform("lines", lines.count())
                .uniform("len", lines.len)
                .uniform("inner", lines.inner)
                .function("initial", start)
                .function("advance", step)
                .stream("load", source, loads.packet(lines, tile))
                .stream("store", sink, stores.packet(lines, tile)),
        )
    }

    /// The tile for items that take so many `bytes` with their results.
    fn sweep_tile(&self, lines: Lines, sides: &[Side; 2], bytes: usize) -> Tile {
        let device = self.gpu.info();
        let threads = self.tuning.threads.min(MAX_THREADS);
        // Padding adds a step to each line, which may have only two.
        let room =
            (TILE_BYTES.min(device.max_block_shared * 5 / 8) / bytes).min(threads * MAX_HELD);
        let group = sides.iter().filter_map(|side| side.interleaved).max().unwrap_or(1);
        let group = if group <= threads.min(room / 2) { group } else { 1 };
        let longest = lines.len.next_power_of_two();
        let least_steps =
            sides.iter().map(Side::least_steps).fold(2, usize::max).min(longest.max(2));
        let least_lines = sides.iter().map(Side::least_lines).fold(1, usize::max);
        let spread =
            lines.count().div_ceil(BLOCKS_FOR_EACH_UNIT * device.units).next_power_of_two();
        let most = spread.max(least_lines).min(threads).min(room / least_steps);
        let tile_lines = floor_power_of_two(most / group) * group;
        let steps = floor_power_of_two(room / tile_lines).min(longest);
        Tile { threads, lines: tile_lines, steps }
    }
}

/// What a block holds at a time: so many steps of so many lines.
#[derive(Clone, Copy)]
struct Tile {
    threads: usize,
    lines: usize,
    steps: usize,
}

/// How the memory behind a source or a sink lies to the lines.
struct Side {
    /// How many lines take turns in one stretch of memory, if few do.
    interleaved: Option<usize>,
    /// Whether items that are adjacent in memory are so in row-major order too.
    is_row_major: bool,
    /// The size of its largest item.
    size: usize,
}

impl Side {
    fn new(chain: &Chain, Lines { len, inner, .. }: Lines) -> Self {
        let moving = chain.streams().filter(|(_, it)| it.layout.distinct_items() > 1);
        // The difference between the numbers of neighbours in memory.
        let spacing = largest(moving).map_or(1, |Operand { layout, .. }| {
            layout.shape[AxisOrder::of(layout).0[RANK - 1] + 1..].iter().product()
        });
        let interleaved = match spacing {
            1 => (inner <= MAX_INTERLEAVED).then_some(inner),
            _ => (inner..len * inner).contains(&spacing).then_some(1),
        };
        Self { interleaved, is_row_major: spacing == 1, size: chain.widest_item().max(1) }
    }

    fn least_steps(&self) -> usize {
        self.interleaved.map_or(1, |lines| floor_power_of_two(ALONG_BYTES / (lines * self.size)))
    }

    fn least_lines(&self) -> usize {
        self.interleaved.unwrap_or(floor_power_of_two(ACROSS_BYTES / self.size))
    }

    /// The lines of `tile` that adjacent threads take in turn, before they go on to the next step.
    fn group(&self, tile: Tile) -> usize {
        self.interleaved.filter(|&lines| tile.lines.is_multiple_of(lines)).unwrap_or(tile.lines)
    }

    /// The longest packet that never leaves a stretch of `tile`.
    fn packet(&self, Lines { len, inner, .. }: Lines, tile: Tile) -> usize {
        let packet = if self.is_row_major { packet_len(self.size) } else { 1 };
        match self.group(tile) {
            group if group == inner => dividing(dividing(packet, len * inner), tile.steps * inner),
            group => dividing(dividing(packet, inner), group),
        }
    }
}
