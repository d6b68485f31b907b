//! A stable partition into at most 256 buckets: count, scan the counts, move.

use skel_core::{Result, error};

use super::counting::Counts;
use crate::kernel::Kernel;
use crate::template::template;
use crate::tuning::{floor_power_of_two, run_len};
use crate::{Chain, Plan};

/// A part has this many bytes of items or more for each bucket, which keeps the table small.
const BYTES_PER_BUCKET: usize = 96;

struct Tile {
    threads: usize,
    /// For each thread.
    items: usize,
    rounds: usize,
    /// Whether warps count their items before they rank them, which suits small items.
    counts_first: bool,
}

impl Plan<'_> {
    /// Hands `sink` the items of `source`, ordered by the low `bits` bits of a `u8` that `bucket`
    /// gives. `checked` gives the same, but sees every item first, and may fault.
    pub fn partition(
        &self,
        source: &Chain,
        bits: usize,
        [checked, bucket]: [&Chain; 2],
        sink: &Chain,
    ) -> Result<()> {
        let (len, item, buckets) = (source.items(), source.result(), 1 << bits);
        let Tile { threads, items, rounds, counts_first } =
            self.partition_tile(item.size().max(1), buckets)?;
        let width = if u32::try_from(len).is_ok() { 1 } else { 2 };
        let tiles =
            (width * BYTES_PER_BUCKET * buckets).div_ceil(threads * items * item.size().max(1));
        let part_len = tiles * threads * items;
        let parts = len.div_ceil(part_len);
        let table = Counts::new(self, buckets * parts, len)?;
        let kernel = |template, threads| {
            Kernel::new(template, parts, threads)
                .alias("Item", item)
                .alias("Count", table.item())
                .define("BITS", bits)
                .uniform("len", len)
                .uniform("parts", parts)
                .buffer("table", "Count", &table.buffer)
        };

        // Every part must start on a whole run, and is best made of whole steps.
        let counters = self.tuning.threads.min(threads);
        let run = super::dividing(run_len(source.widest_item()), part_len);
        let runs = super::dividing(self.tuning.reduce_runs, (part_len / (counters * run)).max(1));
        let count = kernel(template!("partition_count"), counters).define("RUNS", runs);
        self.launch(
            count
                .function("bucket", checked)
                .uniform("part_len", part_len)
                .stream("load", source, run),
        )?;
        table.scan(self)?;
        let scatter = kernel(template!("partition"), threads)
            .define("TEAM", self.tuning.least_team.min(threads))
            .define("ITEMS", items)
            .define("TILES", tiles)
            .define("ROUNDS", rounds)
            .define("COUNTS_FIRST", counts_first);
        self.launch(
            scatter.function("bucket", bucket).function("load", source).function("store", sink),
        )
    }

    /// The largest tile that registers hold, in as many rounds as shared memory needs.
    fn partition_tile(&self, size: usize, buckets: usize) -> Result<Tile> {
        let (tuning, device) = (self.tuning, self.gpu.info());
        let counts_first = tuning.warp > 1 && size <= 4;
        let (most, place_bytes) =
            if counts_first { (tuning.threads, 4) } else { (tuning.partition_threads, 2) };
        let most = floor_power_of_two(most.min(tuning.max_threads));
        let fit = |threads: usize| {
            let teams = threads.div_ceil(tuning.least_team);
            let counts = (place_bytes * teams + 12) * buckets + 1280;
            // Until the items come, teams that are no warps meet in their room.
            let meetings = if tuning.least_team > tuning.warp { 8 * teams * buckets } else { 0 };
            let left = device.max_block_shared.checked_sub(counts).filter(|&left| left >= meetings);
            let room = left? / (threads * size);
            // With words, two blocks share a unit. Larger items leave room for only one.
            let held = if size <= 4 {
                tuning.partition_words
            } else {
                tuning.partition_bytes.div_ceil(size.max(8))
            };
            let rounds = held.div_ceil(room.max(1));
            (room > 0).then_some(Tile {
                threads,
                items: held / rounds * rounds,
                rounds,
                counts_first,
            })
        };
        let halve = |&threads: &usize| Some(threads / 2).filter(|&half| half >= tuning.warp);
        std::iter::successors(Some(most), halve).find_map(fit).ok_or_else(|| {
            error!(
                Unsupported,
                "{} has too little shared memory for items of {size} bytes", device.name
            )
        })
    }
}
