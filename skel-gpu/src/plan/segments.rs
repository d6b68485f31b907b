//! Reduces segments, in tiles of equal work.

use skel_core::Result;
use skel_core::fault::Cause;
use skel_lang::Value;

use super::Reducer;
use crate::kernel::Kernel;
use crate::template::template;
use crate::tuning::floor_power_of_two;
use crate::{Chain, Plan};

impl Plan<'_> {
    /// Hands `sink` the fold of the items between each two neighbouring `offsets`, which are `usize`.
    pub fn reduce_segments(
        &self,
        source: &Chain,
        offsets: &Chain,
        reducer: &Reducer,
        sink: &Chain,
    ) -> Result<()> {
        let len = source.items();
        let segments = sink.items();
        let value = reducer.combine.result();
        if segments == 0 {
            return Ok(());
        }
        // The items have gaps between them, and beside them each thread may leave a total.
        let room = (self.gpu.info().max_block_shared - 64) * 31 / 32 / value.size().max(1);
        let tuning = self.tuning;
        let is_light = value.size() <= 4 && !source.is_costly();
        let most_held = if is_light { tuning.segment_words } else { tuning.segment_items };
        // A tile of short segments takes long to fold, and more blocks on a unit hide that.
        let is_halved = most_held > tuning.segment_items && len / segments < tuning.short_segment;
        let most_threads = (tuning.segment_threads >> u32::from(is_halved)).max(tuning.warp);
        let threads = floor_power_of_two(room / 2).min(most_threads);
        let held = floor_power_of_two(room / threads - 1).min(most_held);
        let packet = self.packet_len(&[source]).min(held);
        let packet = if !self.gpu.info().has_gpu_shapes || len < packet { 1 } else { packet };
        // A tile starts anywhere in a packet.
        let tile_len = threads * held - (packet - 1);
        let tiles = (len + segments).div_ceil(tile_len);
        let splits = self.scratch(tiles + 1, &u64::TYPE)?;
        let heads = self.scratch(tiles, value)?;
        let tails = self.scratch(tiles, value)?;
        let kernel = |template, blocks, threads| {
            Kernel::new(template, blocks, threads)
                .define("TILE_LEN", tile_len)
                .uniform("len", len)
                .uniform("segments", segments)
                .uniform("tiles", tiles)
                .buffer("splits", "u64", &splits)
                .function("offset", offsets)
                .reaching(len)
        };
        let folding = |template, blocks| {
            let kernel = kernel(template, blocks, threads).reducer(reducer).function("store", sink);
            kernel.buffer("heads", "Value", &heads).buffer("tails", "Value", &tails)
        };

        let searchers = tuning.search_threads;
        let blocks = (tiles + 1).div_ceil(searchers);
        self.launch(kernel(template!("segment_splits"), blocks, searchers))?;
        let fold = folding(template!("segments"), tiles);
        self.launch(fold.fault("SEGMENT_FAULT", Cause::Segment).stream("load", source, packet))?;
        self.launch(folding(template!("segment_joins"), tiles.div_ceil(threads)))
    }
}
