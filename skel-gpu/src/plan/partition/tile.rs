//! The shape of a partition's tiles.

use skel_core::digits::Digits;
use skel_core::{Result, error};

use crate::tuning::floor_power_of_two;
use crate::{Chain, Plan};

/// A block has this many bytes of items or more for each bucket, which keeps the table small.
const BYTES_PER_BUCKET: usize = 96;

pub struct Tile {
    pub threads: usize,
    pub team: usize,
    /// For each thread.
    pub items: usize,
    pub rounds: usize,
    /// Whether warps count their items before they rank them, which suits small items.
    pub counts_first: bool,
    /// The tiles that one block moves.
    pub in_block: usize,
    /// The blocks that should share a unit if they look back, so that some work while others wait.
    pub resident: Option<usize>,
}

impl Tile {
    pub fn block_len(&self) -> usize {
        self.in_block * self.threads * self.items
    }
}

impl Plan<'_> {
    /// The largest tile that registers hold, in as many rounds as shared memory needs. Short writes are slow, but
    /// a pass that looks back and `writes_one_array` can afford a small tile for items of two words too.
    pub(super) fn partition_tile(
        &self,
        source: &Chain,
        digits: Digits,
        writes_one_array: bool,
    ) -> Result<Tile> {
        let tuning = self.tuning;
        let device = self.gpu.info();
        let size = source.result().size().max(1);
        let buckets = digits.radix();
        let is_small = size <= 4 || size <= 8 && writes_one_array;
        let counts_first = tuning.warp > 1 && is_small;
        let (most, place_bytes) =
            if counts_first { (tuning.threads, 4) } else { (tuning.partition_threads, 2) };
        let held = if is_small {
            tuning.partition_items
        } else {
            tuning.partition_bytes.div_ceil(size.max(8))
        };
        let count_words = if u32::try_from(source.items()).is_ok() { 1 } else { 2 };
        let fit = |threads: usize| {
            let teams = threads.div_ceil(tuning.least_team);
            let counts = (place_bytes * teams + 12) * buckets + 1280;
            // Until the items come, teams that are no warps meet in their room.
            let meetings = if tuning.least_team > tuning.warp { 8 * teams * buckets } else { 0 };
            let left = device.max_block_shared.checked_sub(counts).filter(|&left| left >= meetings);
            let room = Some(left? / (threads * size)).filter(|&room| room > 0)?;
            let rounds = held.div_ceil(room);
            let items = held / rounds * rounds;
            Some(Tile {
                threads,
                team: tuning.least_team.min(threads),
                items,
                rounds,
                counts_first,
                in_block: (count_words * BYTES_PER_BUCKET * buckets)
                    .div_ceil(threads * items * size),
                resident: counts_first.then(|| tuning.partition_blocks[size.div_ceil(4) - 1]),
            })
        };
        let most = floor_power_of_two(most.min(tuning.max_threads));
        let halve = |&threads: &usize| Some(threads / 2).filter(|&half| half >= tuning.warp);
        let name = &device.name;
        std::iter::successors(Some(most), halve).find_map(fit).ok_or_else(|| {
            error!(Unsupported, "{name} has too little shared memory for items of {size} bytes")
        })
    }
}
