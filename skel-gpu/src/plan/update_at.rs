//! Folds `(index, value)` pairs, whose indices are in range, into a target.

use skel_core::Result;
use skel_core::fieldwise::{Fields, is_integer_sum};
use skel_core::layout::Layout;
use skel_lang::Value;

use super::Workspace;
use super::accumulators::{Round, Row};
use crate::kernel::Kernel;
use crate::template::{Template, template};
use crate::tuning::floor_power_of_two;
use crate::{Buffer, Chain, Gpu, Plan};

/// The most pairs that one block takes. So many values of a byte cannot overflow a word.
const MOST_IN_PART: usize = 1 << 24;
/// The pairs that a block takes if it hashes. Its slots are never freed, so that must not be long.
const HASHED_PART: usize = 4096;
/// The most slots that it then has, and the most that have room for small sums.
const FEW_SLOTS: usize = 1024;
const MOST_SHARED_BYTES: usize = 48 << 10;
/// Clearing and reading so many bytes of accumulators takes less time than the launches of a sort.
const CHEAP_BYTES: usize = 32 << 20;

/// Accumulators of more bytes do not stay in the cache, and an atomic that misses takes six times as long.
const CACHED_BYTES: usize = 24 << 20;

/// The order in which a scatter is best given its pairs.
#[derive(Clone, Copy, PartialEq)]
pub enum Feed {
    /// Any order does.
    AsTheyCome,
    /// Those of one region of the target after another's. Its indices then have 32 bits.
    ByRegion,
}

/// A scatter's accumulators, and what goes into them.
struct Scatter<'a> {
    pairs: &'a Chain,
    row: Row,
    indices: usize,
    words: &'a Buffer,
    first_word: usize,
    notes: &'a Buffer,
}

impl Plan<'_> {
    /// Folds `pairs`, which are sorted by index, into `target`, in order. If they `are_scanned`, the last
    /// pair of each index has the total of them all.
    pub fn fold_at(
        &self,
        pairs: &Chain,
        are_scanned: bool,
        combine: &Chain,
        target: &Workspace,
    ) -> Result<()> {
        let len = pairs.items();
        let threads = self.tuning.threads;
        self.launch(
            Kernel::new(template!("fold_at"), len.div_ceil(threads), threads)
                .alias("Pair", pairs.result())
                .alias("Value", combine.result())
                .define("ARE_SCANNED", are_scanned)
                .uniform("len", len)
                .function("load", pairs)
                .function("combine", combine)
                .function("old", &target.source)
                .function("store", &target.sink),
        )
    }

    /// How [`scatter`](Self::scatter) would have `len` pairs of `pair_size` bytes, for items of `item_size`.
    /// `None` if it cannot take them, or would need more memory than a few copies of them.
    pub fn scatter_feed(
        gpu: &Gpu,
        fields: &'static [Fields],
        [len, pair_size, item_size]: [usize; 3],
        target: &Layout,
    ) -> Option<Feed> {
        let row = Row::new(fields, len)?;
        let indices = target.items();
        let device = gpu.info();
        if is_own_accumulator(fields, item_size, target) {
            return Some(Feed::AsTheyCome);
        }
        let copy = len.saturating_mul(pair_size);
        let bytes = plane_len(indices).saturating_mul(4 * row.all_words());
        if bytes > copy.saturating_mul(4).max(CHEAP_BYTES) || bytes as u64 > device.max_allocation {
            return None;
        }
        let misses = device.has_gpu_shapes && indices * row.busy_bytes() > CACHED_BYTES;
        let can_copy = copy as u64 <= device.memory / 8 && u32::try_from(indices).is_ok();
        let copy_pays = misses && len >= indices / 4;
        Some(if copy_pays && can_copy { Feed::ByRegion } else { Feed::AsTheyCome })
    }

    /// Folds `pairs` into `target` by atomics, with the result of folding them in order.
    pub fn scatter(
        &self,
        pairs: &Chain,
        fields: &'static [Fields],
        target: &Workspace,
    ) -> Result<()> {
        if pairs.items() == 0 {
            return Ok(());
        }
        let array = &target.sink.arrays[0];
        let indices = target.sink.items();
        let mut row = Row::new(fields, pairs.items()).expect("it suits");
        row.has_small_sums = indices <= FEW_SLOTS;
        let notes = &self.scratch(row.notes(), &u32::TYPE)?;
        if is_own_accumulator(fields, array.item.size(), &array.layout) {
            let first_word = array.layout.offset * row.all_words();
            let scatter = Scatter { pairs, row, indices, words: &array.buffer, first_word, notes };
            return scatter.fold(self, Round::First);
        }
        let all_words = plane_len(indices) * row.all_words();
        let words = &self.scratch(all_words, &u32::TYPE)?;
        let scatter = Scatter { pairs, row, indices, words, first_word: 0, notes };
        let for_each = |template, count: usize| {
            let blocks = count.div_ceil(self.tuning.threads).max(1);
            let kernel = scatter.kernel(self, template, blocks, Round::First);
            kernel.alias("Value", target.source.result()).define("SLOTS", 1).function("load", pairs)
        };

        let clear = for_each(template!("scatter_clear"), all_words / 4);
        self.launch(clear.uniform("all_words", all_words))?;
        scatter.fold(self, Round::First)?;
        if scatter.row.words(Round::Second) > 0 {
            scatter.fold(self, Round::Second)?;
        }
        let finish = for_each(template!("scatter_finish"), indices);
        self.launch(finish.function("old", &target.source).function("store", &target.sink))
    }
}

impl<'a> Scatter<'a> {
    /// What `fields.h` needs.
    fn kernel(
        &self,
        plan: &Plan,
        template: &'static Template,
        blocks: usize,
        round: Round,
    ) -> Kernel<'a> {
        let kernel = Kernel::new(template, blocks, plan.tuning.threads)
            .define("MOST_SMALL", u32::MAX as usize / MOST_IN_PART)
            .uniform("len", self.pairs.items())
            .uniform("indices", self.indices)
            .uniform("plane", plane_len(self.indices))
            .uniform("first_word", self.first_word)
            .buffer("words", "u32", self.words)
            .buffer("notes", "u32", self.notes)
            .reaching(self.indices);
        self.row.plug(kernel, round)
    }

    fn fold(&self, plan: &Plan, round: Round) -> Result<()> {
        let tuning = plan.tuning;
        let len = self.pairs.items();
        // An operator that only keeps the first value has no words, but C has no empty arrays.
        let slot_words = self.row.cached_words(round).max(1);
        let room = plan.gpu.info().max_block_shared.min(MOST_SHARED_BYTES) / 4 - 2;
        let every_index = self.indices.next_power_of_two().max(64);
        let hashes = every_index * slot_words > room;
        let (slots, part_len) = if hashes {
            (floor_power_of_two(FEW_SLOTS.min(room / (slot_words + 1))), HASHED_PART)
        } else {
            let blocks = tuning.reduce_waves * tuning.resident / tuning.threads;
            (every_index, len.div_ceil(blocks).clamp((8 * every_index).max(2048), MOST_IN_PART))
        };
        let packet = plan.packet_len(&[self.pairs]);
        let part_len = part_len.next_multiple_of(tuning.threads * packet);
        plan.launch(
            self.kernel(plan, template!("scatter"), len.div_ceil(part_len), round)
                .alias("Pair", self.pairs.result())
                .define("IS_SECOND", round == Round::Second)
                .define("HASHES", hashes)
                .define("SLOTS", slots)
                .define("SLOT_WORDS", slot_words)
                .uniform("part_len", part_len)
                .stream("load", self.pairs, packet),
        )
    }
}

/// Whether the items of `target` are the very words that they would be summed in. Those of a padded struct are not.
fn is_own_accumulator(fields: &[Fields], item_size: usize, target: &Layout) -> bool {
    let is_word = is_integer_sum(fields) && fields[0].ty.size() == item_size && item_size >= 4;
    is_word && target.is_contiguous()
}

/// Whole wide words, which also aligns the longs.
fn plane_len(indices: usize) -> usize {
    indices.next_multiple_of(4)
}
