//! Reduce, along lines. Too few lines to fill the device are cut into parts, whose results are
//! reduced in turn. The cut depends on the shape and the device alone, so the bits repeat.

use skel_core::Result;
use skel_core::layout::Lines;

use super::columns::Columns;
use super::{MAX_FAN_IN, Reducer, dividing};
use crate::kernel::Kernel;
use crate::template::template;
use crate::tuning::floor_power_of_two;
use crate::{Chain, Plan};

/// Contiguous lines, each part of which a team of threads folds.
struct Rows {
    lines: Lines,
    packet: usize,
    packets: usize,
    threads: usize,
    team: usize,
    /// Rows for each team, if a team takes a whole row in one step.
    short_rows: Option<usize>,
    parts: usize,
    part_len: usize,
    /// Whether the last block folds the parts' totals, which saves a launch.
    joins: bool,
}

impl Plan<'_> {
    /// Folds each line of `source` into one item of `sink`. With only one line, `source` may store too.
    pub fn reduce(
        &self,
        source: &Chain,
        lines: Lines,
        reducer: &Reducer,
        sink: &Chain,
    ) -> Result<()> {
        if lines.count() == 0 {
            Ok(())
        } else if lines.len == 0 {
            self.fill_with_start(reducer, sink)
        } else if let Some(slabs) = self.slabs_of_rows(source, lines, reducer) {
            self.in_parts(lines, slabs.parts, reducer, sink, |reducer, sink| {
                slabs.reduce(self, source, reducer, sink)
            })
        } else if lines.inner == 1 {
            let rows = Rows::new(self, source, lines, reducer);
            let results = if rows.joins { 1 } else { rows.parts };
            self.in_parts(lines, results, reducer, sink, |reducer, sink| {
                rows.reduce(self, source, reducer, sink)
            })
        } else {
            let may_reorder = reducer.commutes && self.gpu.info().has_gpu_shapes;
            let columns = Columns::new(self, &[source], lines, may_reorder);
            self.in_parts(lines, columns.parts, reducer, sink, |reducer, sink| {
                columns.reduce(self, source, reducer, sink)
            })
        }
    }

    /// Without warps, a GPU keeps a long row in order through shared memory, so that its loads coalesce.
    fn slabs_of_rows(&self, source: &Chain, lines: Lines, reducer: &Reducer) -> Option<Columns> {
        let lacks_warps = self.tuning.warp < self.tuning.least_team;
        let is_plain = !source.stores() && !self.is_scarce(&[source]);
        (lacks_warps && lines.inner == 1 && !reducer.commutes && is_plain)
            .then(|| Columns::new(self, &[source], lines, false))
            .filter(Columns::are_slabs)
    }

    /// Hands `sink` the result for no items, at each of its positions.
    pub(super) fn fill_with_start(&self, reducer: &Reducer, sink: &Chain) -> Result<()> {
        self.fill(reducer.start.clone().expect("a partial result has items"), sink)
    }

    /// Hands `sink` what `constant` gives, at each of its positions.
    pub fn fill(&self, constant: Chain, sink: &Chain) -> Result<()> {
        self.map(&Chain { shape: sink.shape, ..constant }, sink)
    }

    /// Has `pass` write `parts` results for each line, and reduces those if there are several.
    pub(super) fn in_parts(
        &self,
        lines: Lines,
        parts: usize,
        reducer: &Reducer,
        sink: &Chain,
        pass: impl Fn(&Reducer, &Chain) -> Result<()>,
    ) -> Result<()> {
        if parts == 1 {
            return pass(reducer, sink);
        }
        let lines = Lines { len: parts, ..lines };
        let partials = self.workspace(lines.items(), reducer.combine.result())?;
        pass(&reducer.partial(), &partials.sink)?;
        self.reduce(&partials.source, lines, reducer, sink)
    }
}

impl Rows {
    fn new(plan: &Plan, source: &Chain, lines: Lines, reducer: &Reducer) -> Self {
        let tuning = plan.tuning;
        let rules = &plan.tuning.rows;
        let Lines { outer, len, .. } = lines;
        let size = reducer.combine.result().size().max(1);
        // Each warp's total goes through shared memory.
        let warps = floor_power_of_two(plan.gpu.info().max_block_shared / size);
        let threads = tuning.threads.min(warps * tuning.warp);
        let packet = if outer == 1 {
            plan.packet_len(&[source]).min(floor_power_of_two(len))
        } else {
            dividing(plan.packet_len(&[source]), len)
        };
        let is_scarce = plan.is_scarce(&[source]);
        // Packets that are cut short take more loads to keep as many bytes in flight.
        let is_cut_short =
            packet < plan.packet_len(&[source]) && len > rules.short_row_packets * packet;
        let packets = if is_scarce || size > rules.large_value || source.stores() {
            1
        } else {
            tuning.reduce_packets << usize::from(is_cut_short)
        };
        let row_packets = len / packet;
        let least_team = tuning.least_team.min(threads);
        let warp_packets = packets * least_team;
        let whole = Self {
            lines,
            packet,
            packets,
            threads,
            team: least_team,
            short_rows: None,
            parts: 1,
            part_len: len.next_multiple_of(warp_packets * packet),
            joins: false,
        };

        if outer > 1 && (1..=warp_packets).contains(&row_packets) {
            let team = row_packets.div_ceil(packets).next_power_of_two();
            let taken = row_packets.div_ceil(team);
            let short_rows = Some(if team > tuning.warp { 1 } else { packets.div_ceil(taken) });
            return Self {
                team,
                packets: taken,
                short_rows,
                part_len: team * taken * packet,
                ..whole
            };
        }
        let fills_device = outer * least_team >= tuning.resident;
        let warp_steps = if fills_device { rules.warp_steps } else { rules.scarce_warp_steps };
        if outer > 1 && row_packets <= warp_packets * warp_steps {
            return whole;
        }
        let step = threads * packets * packet;
        let wanted = (tuning.reduce_waves * tuning.resident / threads).div_ceil(outer);
        let can_join = plan.gpu.info().blocks_may_wait && outer == 1;
        let parts = match len.div_ceil(step) {
            _ if is_scarce => wanted,
            steps
                if can_join
                    && (rules.least_joined_steps..=rules.joined_steps * threads)
                        .contains(&steps) =>
            {
                threads
            }
            steps if steps <= rules.block_steps => 1,
            _ => wanted,
        };
        let part_len = len.div_ceil(parts).next_multiple_of(step).min(MAX_FAN_IN * step);
        let parts = (row_packets * packet).div_ceil(part_len);
        let joins = can_join && (2..=threads).contains(&parts);
        Self { team: threads, parts, part_len, joins, ..whole }
    }

    fn reduce(&self, plan: &Plan, source: &Chain, reducer: &Reducer, sink: &Chain) -> Result<()> {
        let teams = self.lines.outer * self.parts;
        let rows = self.short_rows.unwrap_or(1);
        let blocks = teams.div_ceil(self.threads / self.team * rows);
        let joins = self.joins;
        let kernel = Kernel::new(template!("reduce_rows"), blocks, self.threads)
            .reducer(reducer)
            .define("ORDERED", !(reducer.commutes && plan.gpu.info().has_gpu_shapes))
            .define("TEAM", self.team)
            .define("PACKETS", self.packets)
            .define("ROWS", rows)
            .define("SHORT_ROWS", self.short_rows.is_some())
            .define("JOINS", joins)
            .define("UPDATES", source.stores())
            .uniform("teams", teams)
            .uniform("len", self.lines.len)
            .uniform("parts", self.parts)
            .uniform("part_len", self.part_len)
            .stream("load", source, self.packet)
            .function("store", sink);
        if joins {
            plan.launch_with_states(kernel, reducer.combine.result())
        } else {
            plan.launch(kernel)
        }
    }
}
