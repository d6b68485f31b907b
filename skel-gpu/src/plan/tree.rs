//! Reduce as a perfect binary tree, whose shape no device changes.

use skel_core::Result;

use super::Reducer;
use crate::kernel::Kernel;
use crate::template::template;
use crate::tuning::floor_power_of_two;
use crate::{Chain, Plan};

impl Plan<'_> {
    /// Folds all of `source` into the one item of `sink`.
    pub fn reduce_tree(&self, source: &Chain, reducer: &Reducer, sink: &Chain) -> Result<()> {
        if source.items() == 0 {
            return self.fill_with_start(reducer, sink);
        }
        let len = source.items();
        let value = reducer.combine.result();
        let packet = self.packet_len(&[source]);
        let packets = self.tuning.reduce_packets.next_power_of_two().max(2);
        let room = self.gpu.info().max_block_shared / 2 / value.size().max(1);
        let threads = floor_power_of_two(self.tuning.threads.min(room / packets));
        let tiles = len.div_ceil(threads * packets * packet);
        let fold = |reducer: &Reducer, sink: &Chain| {
            self.launch(
                Kernel::new(template!("reduce_tree"), tiles, threads)
                    .reducer(reducer)
                    .define("PACKETS", packets)
                    .uniform("len", len)
                    .stream("load", source, packet)
                    .function("store", sink),
            )
        };
        if tiles == 1 {
            return fold(reducer, sink);
        }
        let totals = self.workspace(tiles, value)?;
        fold(&reducer.partial(), &totals.sink)?;
        self.reduce_tree(&totals.source, reducer, sink)
    }
}
