//! Filter.

use skel_core::Result;
use skel_lang::Value;

use super::counting::Counts;
use crate::kernel::Kernel;
use crate::template::template;
use crate::tuning::floor_power_of_two;
use crate::{Chain, Plan};

/// The counts that fit in the `Sum` of `filter_tiles.h`.
const MAX_TILE_PACKETS: usize = 4;

impl Plan<'_> {
    /// Of the `(keep, item)` pairs of `source`, hands the kept items to the start of `sink`, and
    /// their number to `count`.
    pub fn filter(&self, source: &Chain, sink: &Chain, count: &Chain) -> Result<()> {
        let device = self.gpu.info();
        if source.items() == 0 || !device.has_gpu_shapes {
            self.filter_in_parts(source, sink, count)
        } else if device.blocks_may_wait {
            self.filter_in_one_pass(source, sink, count)
        } else {
            self.filter_in_tiles(source, sink, count)
        }
    }

    fn filter_in_one_pass(&self, source: &Chain, sink: &Chain, count: &Chain) -> Result<()> {
        let len = source.items();
        let item = sink.parameter();
        let room = self.tuning.filter_bytes / item.size().max(4);
        let threads =
            floor_power_of_two(room).clamp(2 * self.tuning.warp, self.tuning.filter_threads);
        let held = (room / threads).max(1);
        let packet = self.packet_len(&[source]).min(floor_power_of_two(held));
        let packet = if len < packet { 1 } else { packet };
        let packets = (held / packet).min(if source.is_costly() { 4 } else { 16 });
        let tiles = len.div_ceil(threads * packets * packet);
        let template = template!("filter");
        let kernel = Kernel::new(template, tiles, threads)
            .alias("Loaded", source.result())
            .alias("Item", item)
            .define("PACKETS", packets)
            // Packing may overlap the loads of one array, but would hold back those of a second.
            .define("LOADS_AT_ONCE", source.streams().count() > 1)
            .uniform("len", len)
            .uniform("tiles", tiles)
            .stream("load", source, packet)
            .function("store", sink)
            .function("report", count);
        self.launch_with_states(kernel, &u64::TYPE)
    }

    fn filter_in_tiles(&self, source: &Chain, sink: &Chain, count: &Chain) -> Result<()> {
        let len = source.items();
        let item = sink.parameter();
        let room = floor_power_of_two(self.tuning.filter_bytes / item.size().max(1));
        let threads = room.min(self.tuning.filter_threads);
        let packet = self.packet_len(&[source]).min(room / threads).min(floor_power_of_two(len));
        let packets = (room / threads / packet).min(MAX_TILE_PACKETS);
        let tiles = (len / packet).div_ceil(threads * packets);
        let kernel = Kernel::new(template!("filter_tiles"), tiles, threads)
            .alias("Item", item)
            .define("PACKETS", packets)
            .stream("load", source, packet);
        self.count_and_write(kernel, tiles, [source, sink, count])
    }

    fn filter_in_parts(&self, source: &Chain, sink: &Chain, count: &Chain) -> Result<()> {
        let len = source.items();
        let threads = self.tuning.threads;
        let part_len = len.div_ceil(4 * self.tuning.resident).max(32);
        let parts = len.div_ceil(part_len).max(1);
        let kernel = Kernel::new(template!("filter_parts"), parts.div_ceil(threads), threads)
            .uniform("part_len", part_len)
            .function("load", source);
        self.count_and_write(kernel, parts, [source, sink, count])
    }

    /// Has `kernel` count what each of its `parts` keeps, scans the counts, and has it write.
    fn count_and_write(
        &self,
        kernel: Kernel,
        parts: usize,
        [source, sink, count]: [&Chain; 3],
    ) -> Result<()> {
        let starts = Counts::new(self, parts, source.items())?;
        let kernel = kernel
            .alias("Loaded", source.result())
            .alias("Count", starts.item())
            .uniform("len", source.items())
            .uniform("parts", parts)
            .buffer("starts", "Count", starts.buffer());
        self.launch(kernel.clone().define("COUNTS", true))?;
        starts.scan(self)?;
        self.launch(
            kernel.define("COUNTS", false).function("store", sink).function("report", count),
        )
    }
}
