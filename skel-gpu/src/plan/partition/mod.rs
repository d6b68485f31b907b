//! A stable partition, with a pass for each digit of the bucket.
//!
//! A pass must know where each block's share of each bucket starts. So it counts, scans the counts, and moves. But
//! if blocks may wait, one count serves all passes: it finds where whole buckets start, and blocks tell each other
//! the rest. That is Onesweep (Adinets and Merrill, 2022).

use skel_core::digits::Digits;
use skel_core::{Result, Value, error};

use super::Workspace;
use super::counting::Counts;
use crate::kernel::Kernel;
use crate::template::template;
use crate::tuning::{floor_power_of_two, run_len};
use crate::{Buffer, Chain, Plan};

/// A place shares its word with two bits of state.
const LOOK_BACK_LIMIT: usize = 1 << 30;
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

/// How the items are cut up for counting, and the table of the shape `[digits, radix, parts]` that this fills.
struct Parts {
    len: usize,
    count: usize,
    digits: Digits,
    table: Counts,
}

impl Parts {
    /// What `digits.h` needs, and the table. A lone digit has no `shift`.
    fn plug<'a>(&'a self, kernel: Kernel<'a>, shift: Option<usize>) -> Kernel<'a> {
        kernel
            .alias("Count", self.table.item())
            .define("BITS", self.digits.bits)
            .define("SHIFTS", shift.is_some())
            .uniform("shift", shift.unwrap_or(0))
            .uniform("parts", self.count)
            .buffer("table", "Count", &self.table.buffer)
    }
}

impl Plan<'_> {
    /// Hands `sink` the items of `source`, ordered by the `usize` that `bucket` gives. `checked` gives the same, but
    /// sees every item first, and may fault. Several `digits` take two `sides`, of which `sink` writes the first.
    pub fn partition(
        &self,
        source: &Chain,
        [checked, bucket]: [&Chain; 2],
        digits: Digits,
        sides: Option<&[Workspace; 2]>,
        sink: &Chain,
    ) -> Result<()> {
        let (len, item, radix) = (source.items(), source.result(), digits.radix());
        let Tile { threads, items, rounds, counts_first } =
            self.partition_tile(item.size().max(1), radix)?;
        let width = if u32::try_from(len).is_ok() { 1 } else { 2 };
        let tiles =
            (width * BYTES_PER_BUCKET * radix).div_ceil(threads * items * item.size().max(1));
        let block_len = tiles * threads * items;
        let blocks = len.div_ceil(block_len);
        let looks_back = self.gpu.info().blocks_may_wait
            && digits.count > 1
            && tiles == 1
            && len < LOOK_BACK_LIMIT;
        let states = self.scratch(if looks_back { blocks * radix } else { 0 }, &u32::TYPE)?;
        let parts = if looks_back {
            let counters = self.tuning.reduce_waves * self.tuning.resident / self.tuning.threads;
            self.parts(len, block_len * blocks.div_ceil(counters).max(1), digits)?
        } else {
            self.parts(len, block_len, Digits { count: 1, ..digits })?
        };

        let mut from = source;
        for pass in 0..digits.count {
            let side = sides.map(|sides| &sides[(digits.count - 1 - pass) % 2]);
            let shift = (digits.count > 1).then_some(pass * digits.bits);
            if pass == 0 || !looks_back {
                let cleared = looks_back.then_some((&states, blocks * radix));
                self.count_digits(from, checked, &parts, shift, cleared)?;
            }
            let kernel = parts.plug(Kernel::new(template!("partition"), blocks, threads), shift);
            // While one block looks back, the others on its unit must keep memory busy.
            let resident = (looks_back && counts_first).then_some(self.tuning.partition_blocks);
            let kernel = resident.into_iter().fold(kernel, |it, n| it.define("LEAST_BLOCKS", n));
            self.launch(
                kernel
                    .alias("Item", item)
                    .define("TEAM", self.tuning.least_team.min(threads))
                    .define("ITEMS", items)
                    .define("TILES", tiles)
                    .define("ROUNDS", rounds)
                    .define("COUNTS_FIRST", counts_first)
                    .define("LOOKS_BACK", looks_back)
                    .uniform("len", len)
                    .uniform("pass", pass)
                    .buffer("states", "volatile u32", &states)
                    .function("bucket", bucket)
                    .function("load", from)
                    .function("store", side.map_or(sink, |it| &it.sink)),
            )?;
            from = side.map_or(from, |it| &it.source);
        }
        Ok(())
    }

    fn parts(&self, items: usize, len: usize, digits: Digits) -> Result<Parts> {
        let count = items.div_ceil(len);
        let table = Counts::new(self, digits.count * digits.radix() * count, items)?;
        Ok(Parts { len, count, digits, table })
    }

    /// Fills the table of `parts` with where each one's share of each bucket starts. It also zeroes so many words
    /// of what is to be `cleared`.
    fn count_digits(
        &self,
        source: &Chain,
        bucket: &Chain,
        parts: &Parts,
        shift: Option<usize>,
        cleared: Option<(&Buffer, usize)>,
    ) -> Result<()> {
        // Every part must start on a whole run, and is best made of whole steps.
        let threads = self.tuning.threads;
        let run = super::dividing(run_len(source.widest_item()), parts.len);
        let runs = super::dividing(self.tuning.reduce_runs, (parts.len / (threads * run)).max(1));
        let kernel = parts
            .plug(Kernel::new(template!("partition_count"), parts.count, threads), shift)
            .alias("Item", source.result())
            .define("DIGITS", parts.digits.count)
            .define("RUNS", runs)
            .define("CLEARS", cleared.is_some())
            .uniform("len", source.items())
            .uniform("part_len", parts.len)
            .function("bucket", bucket)
            .stream("load", source, run);
        self.launch(cleared.into_iter().fold(kernel, |kernel, (states, words)| {
            kernel.buffer("states", "u32", states).uniform("state_words", words)
        }))?;
        parts.table.scan(self)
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
