//! Counts the values of a partition's digits.

use skel_core::Result;
use skel_core::digits::Digits;

use super::Pass;
use crate::kernel::Kernel;
use crate::plan::counting::Counts;
use crate::plan::dividing;
use crate::template::template;
use crate::tuning::packet_len;
use crate::{Buffer, Chain, Plan};

/// A table of where the items with each value of a digit start.
pub struct Histogram {
    digits: Digits,
    /// A block counts each of so many parts of the items.
    parts: usize,
    part_len: usize,
    /// Of the shape `[radix, parts]` for one digit, and `[digits, radix]` for several.
    table: Counts,
}

impl Histogram {
    /// For each part's share of `len` items, and one of the `digits` at a time.
    pub fn of_each_part(plan: &Plan, len: usize, part_len: usize, digits: Digits) -> Result<Self> {
        let digits = Digits { count: 1, ..digits };
        let parts = len.div_ceil(part_len);
        let table = Counts::new(plan, digits.radix() * parts, len)?;
        Ok(Self { digits, parts, part_len, table })
    }

    /// For all of `len` items, and all `digits`.
    pub fn of_all(plan: &Plan, len: usize, part_len: usize, digits: Digits) -> Result<Self> {
        let table = Counts::new(plan, digits.count * digits.radix(), len)?;
        table.clear(plan)?;
        Ok(Self { digits, parts: len.div_ceil(part_len), part_len, table })
    }

    /// Fills it for the items of `pass`. On the way, it zeroes so many words of what is to be `cleared`.
    pub(super) fn take(
        &self,
        plan: &Plan,
        pass: Pass,
        bucket: &Chain,
        cleared: Option<(&Buffer, usize)>,
    ) -> Result<()> {
        // Every part must start on a whole packet, and is best made of whole steps.
        let threads = plan.tuning.threads;
        let packet = dividing(packet_len(pass.from.widest_item()), self.part_len);
        let packets =
            dividing(plan.tuning.reduce_packets, (self.part_len / (threads * packet)).max(1));
        let kernel = self
            .plug(Kernel::new(template!("partition_count"), self.parts, threads), pass)
            .define("DIGITS", self.digits.count)
            .define("JOINS_PARTS", self.digits.count > 1)
            .define("PACKETS", packets)
            .uniform("part_len", self.part_len)
            .function("bucket", bucket)
            .stream("load", pass.from, packet);
        plan.launch(kernel.with(cleared, |kernel, (states, words)| {
            kernel.buffer("states", "u32", states).uniform("state_words", words)
        }))?;
        self.table.scan(plan)
    }

    /// What `digits.h` needs, and the table.
    pub(super) fn plug<'a>(&'a self, kernel: Kernel<'a>, pass: Pass) -> Kernel<'a> {
        kernel
            .alias("Item", pass.from.result())
            .alias("Count", self.table.item())
            .define("BITS", self.digits.bits)
            .define("SHIFTS", pass.shift.is_some())
            .uniform("shift", pass.shift.unwrap_or(0))
            .uniform("len", pass.from.items())
            .uniform("parts", self.parts)
            .buffer("table", "Count", self.table.buffer())
    }
}
