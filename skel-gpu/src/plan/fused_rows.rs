//! Reductions along rows whose totals are used along the same rows, in one kernel.

use skel_core::Result;
use skel_core::layout::Lines;

use super::{Reducer, dividing};
use crate::kernel::Kernel;
use crate::template::template;
use crate::tuning::floor_power_of_two;
use crate::{Chain, Plan};

/// Several passes over the same rows. They hand on a tuple of *totals*, with a field for each stage.
pub struct FusedRows {
    /// The rows.
    pub lines: Lines,
    /// Gives what several stages read at a position, to be *held* for them.
    pub load: Chain,
    /// In order.
    pub stages: Vec<RowStage>,
    /// Takes what is held at a position, and the totals, and stores a result.
    pub store: Option<Chain>,
    /// Takes a row's totals, and stores some.
    pub keep: Option<Chain>,
}

/// What finds one of the totals.
pub struct RowStage {
    /// A function of what is held at a position and of the totals so far, and what folds its results.
    pub fold: Option<(Chain, Reducer)>,
    /// Takes a row's fold, if there is one, and the totals so far. Gives the totals with its own.
    pub finish: Chain,
}

impl Plan<'_> {
    /// Runs all of `rows`, of which there is at least one, of at least one item.
    pub fn fused_rows(&self, rows: &FusedRows) -> Result<()> {
        let FusedRows { lines: Lines { outer, len, .. }, load, stages, store, keep } = rows;
        let tuning = self.tuning;
        let rules = &self.tuning.fused_rows;
        let folds = || stages.iter().filter_map(|stage| stage.fold.as_ref());
        let chains: Vec<_> =
            folds().map(|(operand, _)| operand).chain([load]).chain(store).collect();
        let packet = dividing(self.packet_len(&chains), load.width());

        let packet_bytes = packet * load.result().size().max(4);
        let [usual, most, batch] = [rules.usual_bytes, rules.most_bytes, rules.batch_bytes]
            .map(|bytes| (bytes / packet_bytes).max(1));
        // Each warp's totals go through shared memory.
        let totals: usize = folds().map(|(_, reducer)| reducer.combine.result().size()).sum();
        let warps = floor_power_of_two(self.gpu.info().max_block_shared / totals.max(1));
        let limit = floor_power_of_two(tuning.max_threads).min(warps * tuning.warp);
        let packets = len / packet;
        let team = match packets.div_ceil(usual).max(packets.min(rules.least_team)) {
            team if team <= tuning.threads => team,
            _ => packets.div_ceil(most).max(tuning.threads),
        };
        let team = team.next_power_of_two().min(rules.largest_team).min(limit);
        let threads = tuning.threads.max(team).min(limit);
        let share = packets.div_ceil(team);

        let may_reorder =
            self.gpu.info().has_gpu_shapes && folds().all(|(_, reducer)| reducer.commutes);
        let mut kernel =
            Kernel::new(template!("fused_rows"), outer.div_ceil(threads / team), threads)
                .alias("Held", load.result())
                .alias("Totals", stages[0].finish.result())
                .define("ORDERED", !may_reorder)
                .define("SPANS_AXES", load.width() != *len)
                .define("TEAM", team)
                .define("PACKETS", share.min(most))
                .define("STREAMS", share > most)
                .define("BATCH", batch)
                .define("MAPS", store.is_some())
                .define("KEEPS_TOTALS", keep.is_some())
                .uniform("rows", *outer)
                .uniform("len", *len)
                .stream("load", load, packet);
        for RowStage { fold, finish } in stages {
            kernel = kernel.stage(|stage| {
                let stage = stage.define("FOLDS", fold.is_some()).function("finish", finish);
                stage.with(fold.as_ref(), |stage, (operand, reducer)| {
                    stage.reducer(reducer).stream("operand", operand, packet)
                })
            });
        }
        let kernel = kernel.with(store.as_ref(), |it, store| it.stream("store", store, packet));
        self.launch(kernel.with(keep.as_ref(), |it, keep| it.function("keep", keep)))
    }
}
