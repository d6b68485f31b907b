//! Merge sort: sort tiles, then merge several lists at a time between two arrays.

use skel_core::Result;
use skel_core::fault::Cause;
use skel_core::layout::Lines;
use skel_lang::Value;

use super::Workspace;
use crate::kernel::Kernel;
use crate::template::template;
use crate::tuning::floor_power_of_two;
use crate::{Chain, Plan};

/// What one block sorts: a part of a long row, or a short row for each team of its threads.
struct Tile {
    threads: usize,
    team: usize,
    /// For each thread: odd, so that threads meet in no bank.
    items: usize,
    /// The threads of a team that get no items. To merge `n` pairs of lists at once takes `n - 1` of them.
    spare: usize,
}

impl Tile {
    /// The items of one team.
    fn len(&self) -> usize {
        (self.team - self.spare) * self.items
    }

    /// The least tile within this one that cuts a row of `len` items into no more parts.
    fn for_parts_of(self, len: usize) -> Self {
        let part_len = len.div_ceil(len.div_ceil(self.len()));
        Self { items: part_len.div_ceil(self.team - self.spare) | 1, ..self }
    }

    /// The least tile within this one in which a team has a whole row of `len` items.
    fn for_rows_of(self, len: usize, usual_threads: usize) -> Self {
        let team = len.div_ceil(self.items).next_power_of_two();
        let threads = team.max(usual_threads.min(self.threads));
        Self { threads, team, items: len.div_ceil(team) | 1, spare: 0 }
    }
}

impl Plan<'_> {
    /// Sorts each row of `source`, stably, into the first of two `sides`, which `source` may read.
    pub fn sort(
        &self,
        source: &Chain,
        rows: Lines,
        less: &Chain,
        sides: &[Workspace; 2],
    ) -> Result<()> {
        if rows.items() == 0 {
            return Ok(());
        }
        assert_eq!(rows.inner, 1, "a sort's lines are rows");
        let item = source.result();
        let tile = self.sort_tile(rows, item.size().max(1));
        let row_tiles = rows.len.div_ceil(tile.len());
        let tiles = rows.outer.div_ceil(tile.threads / tile.team) * row_tiles;
        let most_ways = floor_power_of_two(2 * (tile.spare + 1)).min(self.tuning.sort_ways);
        let doublings = row_tiles.next_power_of_two().ilog2() as usize;
        let merges = doublings.div_ceil(most_ways.ilog2() as usize);
        let splits = self.scratch(tiles * most_ways, &u64::TYPE)?;
        let kernel = |template, blocks, threads| {
            Kernel::new(template, blocks, threads)
                .alias("Item", item)
                .define("TILE_LEN", tile.len())
                .uniform("len", rows.len)
                .uniform("row_tiles", row_tiles)
                .function("less", less)
        };
        let merging = |template, source, sink| {
            kernel(template, tiles, tile.threads)
                .fault("ORDER_FAULT", Cause::Order)
                .define("ITEMS", tile.items)
                .function("load", source)
                .function("store", sink)
        };

        // Starts on the side from which the last merge ends at home.
        let sort = merging(template!("sort_tiles"), source, &sides[merges % 2].sink);
        self.launch(sort.define("TEAM", tile.team).uniform("rows", rows.outer))?;
        let list_tiles = |merge: usize| 1_usize << (doublings * merge).div_ceil(merges);
        for merge in 0..merges {
            let from = &sides[(merges - merge) % 2].source;
            let to = &sides[(merges - merge - 1) % 2].sink;
            let searchers = self.tuning.search_threads;
            let split = kernel(template!("merge_splits"), tiles.div_ceil(searchers), searchers)
                .uniform("tiles", tiles)
                .function("load", from);
            for kernel in [split, merging(template!("merge_tiles"), from, to)] {
                let kernel = kernel
                    .define("WAYS", most_ways)
                    .uniform("ways", list_tiles(merge + 1) / list_tiles(merge))
                    .uniform("list_tiles", list_tiles(merge))
                    .buffer("splits", "u64", &splits);
                self.launch(kernel)?;
            }
        }
        Ok(())
    }

    fn sort_tile(&self, rows: Lines, size: usize) -> Tile {
        let [for_rows, for_merging] = [self.tuning.sort_tile, self.tuning.merge_tile]
            .map(|most| self.largest_sort_tile(size, most));
        if rows.outer == 1 {
            // One kernel serves a lone row of any length.
            for_merging
        } else if rows.len <= for_rows.threads * for_rows.items {
            for_rows.for_rows_of(rows.len, self.tuning.threads)
        } else {
            for_merging.for_parts_of(rows.len)
        }
    }

    fn largest_sort_tile(&self, size: usize, [most_threads, most_items]: [usize; 2]) -> Tile {
        let room = self.gpu.info().max_block_shared.saturating_sub(2048) / size;
        let threads = floor_power_of_two(room.saturating_sub(2)).min(most_threads);
        let items = (room.saturating_sub(1) / (threads + 1))
            .min(most_items)
            .min(self.tuning.sort_bytes / size);
        let spare = if threads < 8 { 0 } else { threads.div_ceil(64) };
        Tile { threads, team: threads, items: items.saturating_sub(1) | 1, spare }
    }
}
