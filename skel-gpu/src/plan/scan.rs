//! Scan, along lines.

use skel_core::Result;
use skel_core::layout::{Lines, ScanOrder};

use super::Monoid;
use super::columns::Columns;
use crate::kernel::{Kernel, template};
use crate::tuning::{RUN_BYTES, floor_power_of_two};
use crate::{Chain, Job};

impl Job<'_> {
    /// Scans each line of `source` into `sink`.
    pub fn scan(
        &self,
        source: &Chain,
        lines: Lines,
        order: ScanOrder,
        monoid: &Monoid,
        sink: &Chain,
    ) -> Result<()> {
        self.plan(|job| job.scan_lines(source, lines, order, monoid, sink))
    }

    pub(super) fn scan_lines(
        &self,
        source: &Chain,
        lines: Lines,
        order: ScanOrder,
        monoid: &Monoid,
        sink: &Chain,
    ) -> Result<()> {
        if lines.items() == 0 {
            Ok(())
        } else if lines.count() == 1 && self.tuning.warp > 1 {
            self.scan_in_one_pass(source, order, monoid, sink)
        } else {
            // Portable OpenCL does not promise that a block can wait for another.
            Columns::new(self, &[source, sink], lines, false)
                .scan(self, source, order, monoid, sink)
        }
    }

    fn scan_in_one_pass(
        &self,
        source: &Chain,
        order: ScanOrder,
        monoid: &Monoid,
        sink: &Chain,
    ) -> Result<()> {
        let (len, tuning, value) = (source.items(), self.tuning, monoid.combine.result());
        // A register holds no less than a word.
        let held = (tuning.scan_bytes / value.size().max(4)).max(1);
        let run = self.run_len(&[source, sink]).min(floor_power_of_two(held));
        let run = if len < run { 1 } else { run };
        // Large tiles look back less often. But each run has its own copy of the user's code, large
        // values leave no registers to spare, and a short input would leave most units idle.
        let is_light = !source.is_costly && !sink.is_costly && value.size() <= RUN_BYTES;
        let (threads, runs) = if is_light && len >= 16 * tuning.resident {
            (tuning.scan_threads, (held / run).min(tuning.scan_bytes / RUN_BYTES))
        } else {
            (tuning.threads, (held / run).min(4))
        };
        let tiles = len.div_ceil(threads * runs * run);
        let kernel = Kernel::new(
            template!("scan", "warp", "direction", "tile_states", "look_back", "runs"),
            tiles,
            threads,
        )
        .monoid(monoid)
        .alias("Loaded", value)
        .define("EXCLUSIVE", order.exclusive)
        .define("BACKWARD", order.backward)
        .define("RUNS", runs)
        .uniform("len", len)
        .uniform("tiles", tiles)
        .stream("load", source, run)
        .stream("store", sink, run);
        self.launch_with_states(kernel, value)
    }
}
