//! Lines that lie across memory, cut into parts. Where blocks may not wait, any line is scanned so.

use skel_core::Result;
use skel_core::layout::{Lines, ScanOrder};

use super::{MAX_FAN_IN, Reducer, dividing};
use crate::kernel::Kernel;
use crate::template::{Template, template};
use crate::{Buffer, Chain, Plan};

/// Shorter parts would make too many partial results.
const MIN_PART_LEN: usize = 32;
/// A walker folds groups of 32 rows, and then the groups.
const MAX_PART_LEN: usize = 32 * MAX_FAN_IN;
/// Rows that a thread takes from a slab: odd, so that threads meet in no bank.
const SLAB_ROWS: usize = 15;

pub(super) struct Columns {
    lines: Lines,
    cut: Cut,
    pub parts: usize,
    part_len: usize,
}

#[derive(Clone, Copy)]
enum Cut {
    /// A thread walks a part of `packet` adjacent lines. Parts of an unordered fold may interleave.
    Walkers { packet: usize, interleaved: bool },
    /// A block takes a part of all lines through shared memory, since they are too few to
    /// occupy a warp.
    Slabs,
}

impl Columns {
    pub fn new(plan: &Plan, chains: &[&Chain], lines: Lines, may_reorder: bool) -> Self {
        let (threads, resident) = (plan.tuning.threads, plan.tuning.resident);
        let slab_bytes = threads * (SLAB_ROWS + 1) * chains[0].result().size().max(1);
        let slab_len = threads / lines.inner * SLAB_ROWS;
        let (cut, part_len) = if !may_reorder
            && 8 * lines.inner <= threads
            && 2 * lines.len >= slab_len
            && slab_bytes <= plan.gpu.info().max_block_shared
        {
            (Cut::Slabs, slab_len)
        } else {
            let packet = dividing(plan.packet_len(chains), lines.inner);
            let walkers = lines.count() / packet;
            let wanted = if 2 * walkers >= resident { 1 } else { (2 * resident).div_ceil(walkers) };
            (
                Cut::Walkers { packet, interleaved: may_reorder },
                lines.len.div_ceil(wanted).clamp(MIN_PART_LEN, MAX_PART_LEN),
            )
        };
        Self { lines, cut, parts: lines.len.div_ceil(part_len).max(1), part_len }
    }

    pub fn are_slabs(&self) -> bool {
        matches!(self.cut, Cut::Slabs)
    }

    /// Writes each part's total, in the shape `[outer, parts, inner]`.
    pub fn reduce(
        &self,
        plan: &Plan,
        source: &Chain,
        reducer: &Reducer,
        sink: &Chain,
    ) -> Result<()> {
        let template = match self.cut {
            Cut::Walkers { .. } => template!("reduce_columns"),
            Cut::Slabs => template!("reduce_slabs"),
        };
        plan.launch(self.kernel(plan, template, source, reducer, sink).define("BACKWARD", false))
    }

    /// Reduces the parts, scans their totals, and scans each part from the total before it.
    pub fn scan(
        &self,
        plan: &Plan,
        source: &Chain,
        order: ScanOrder,
        reducer: &Reducer,
        sink: &Chain,
    ) -> Result<()> {
        let template = match self.cut {
            Cut::Walkers { .. } => template!("scan_columns"),
            Cut::Slabs => template!("scan_slabs"),
        };
        let upto = self.upto(plan, source, order, reducer)?;
        plan.launch(
            self.kernel(plan, template, source, reducer, sink)
                .define("EXCLUSIVE", order.exclusive)
                .define("BACKWARD", order.backward)
                .buffer("upto", "const Value", &upto),
        )
    }

    /// The fold of each part and of all that the scan meets before it, if there are several.
    fn upto(
        &self,
        plan: &Plan,
        source: &Chain,
        order: ScanOrder,
        reducer: &Reducer,
    ) -> Result<Buffer> {
        let lines = Lines { len: self.parts, ..self.lines };
        let value = reducer.combine.result();
        if self.parts == 1 {
            return plan.scratch(0, value);
        }
        let totals = plan.workspace(lines.items(), value)?;
        let upto = plan.workspace(lines.items(), value)?;
        let reducer = reducer.partial();
        let order = ScanOrder { exclusive: false, ..order };
        self.reduce(plan, source, &reducer, &totals.sink)?;
        plan.scan(&totals.source, lines, order, &reducer, &upto.sink)?;
        Ok(upto.buffer().clone())
    }

    fn kernel<'a>(
        &self,
        plan: &Plan,
        template: &'static Template,
        source: &'a Chain,
        reducer: &'a Reducer,
        sink: &'a Chain,
    ) -> Kernel<'a> {
        let threads = plan.tuning.threads;
        let kernel = match self.cut {
            Cut::Walkers { packet, interleaved } => {
                let walkers = self.lines.count() / packet * self.parts;
                // As many bytes in flight, however short the packets are.
                let batch = match packet * reducer.combine.result().size() {
                    ..=4 => 4 * plan.tuning.reduce_packets,
                    5..=8 => 2 * plan.tuning.reduce_packets,
                    9..=64 => plan.tuning.reduce_packets,
                    _ => 1,
                };
                Kernel::new(template, walkers.div_ceil(threads), threads)
                    .define("BATCH", if self.lines.len < 2 * batch { batch.min(4) } else { batch })
                    .define("INTERLEAVED", interleaved)
                    .uniform("walkers", walkers)
                    .stream("load", source, packet)
                    .stream("store", sink, packet)
            }
            Cut::Slabs => Kernel::new(template, self.lines.outer * self.parts, threads)
                .define("ROWS", SLAB_ROWS)
                .function("load", source)
                .function("store", sink),
        };
        kernel
            .reducer(reducer)
            .uniform("len", self.lines.len)
            .uniform("inner", self.lines.inner)
            .uniform("parts", self.parts)
            .uniform("part_len", self.part_len)
    }
}
