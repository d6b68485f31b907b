//! A fused pass takes a band at a time through all its steps, so that the band stays in the cache.
//! The bands depend on shapes alone, and so do the results' bits.

use std::ops::Range;

use skel_core::Result;
use skel_core::layout::{Dims, Layout, Lines, RANK};
use skel_core::overlap::{Axis, Overlap};
use skel_core::ty::Type;
use skel_cpu::{Cpu, Scratch};

use super::{HostPass, Portion};
use crate::array::Opened;
use crate::graph::{Id, Skeleton};
use crate::launch::rooms::Room;
use crate::schedule::{Fusion, Step};

/// The items in a band, unless one line or row has more.
const BAND: usize = 1 << 14;
/// Shorter parts of lines would make too many partial results.
const MIN_PART_LEN: usize = 64;
/// A band of windows has at least so many rows for each that it computes for its neighbours' sake.
const ROWS_FOR_EACH_OF_HALO: usize = 12;

/// Memory for one band after another of an array.
struct BandBuffer {
    scratch: Scratch,
    shape: Dims,
    item: &'static Type,
}

impl BandBuffer {
    fn new(shape: Dims, item: &'static Type, len: usize) -> Result<Self> {
        Ok(Self { scratch: Scratch::new(item.layout(), len)?, shape, item })
    }

    /// The array, of which the items from number `first` on are here.
    fn room(&self, first: usize) -> Room {
        let memory = Opened::Host(self.scratch.first().wrapping_sub(first * self.item.size()));
        Room { memory, layout: Layout::row_major(self.shape), item: self.item }
    }
}

impl HostPass<'_, '_> {
    /// Memory for `len(n)` results of each step `n` whose results have no room.
    fn buffers(
        &self,
        steps: &[Step],
        len: impl Fn(usize) -> usize,
    ) -> Result<Vec<(usize, Id, BandBuffer)>> {
        let homeless = steps
            .iter()
            .map(|step| step.result)
            .enumerate()
            .filter(|&(_, id)| self.rooms.of(id).is_none());
        let graph = self.schedule.graph;
        homeless
            .map(|(n, id)| Ok((n, id, BandBuffer::new(graph[id].shape, graph[id].item, len(n))?)))
            .collect()
    }

    pub(super) fn lines_in_bands(&self, cpu: &Cpu, steps: &[Step], fusion: Fusion) -> Result<()> {
        let driver = steps[0].driver.and_then(|driver| self.schedule.graph[driver].skeleton());
        let lines @ Lines { outer, len, inner } =
            driver.and_then(Skeleton::lines).expect("the pass begins with a skeleton along lines");
        let part_len = (BAND / inner.max(1)).max(MIN_PART_LEN);
        if fusion == Fusion::Siblings && len > part_len && lines.count() > 0 {
            return self.lines_in_parts(cpu, steps, lines, part_len);
        }
        let height = (BAND / (len * inner).max(1)).clamp(1, outer.max(1));
        // The results of a step for each position on the outer axes.
        let each = |n: usize| self.schedule.graph[steps[n].result].len() / outer;
        cpu.share_tasks(outer.div_ceil(height), &|bands| {
            let buffers =
                self.buffers(steps, |n| if bands.is_empty() { 0 } else { height * each(n) })?;
            bands.clone().try_for_each(|band| {
                let band = band * height..outer.min((band + 1) * height);
                let rooms: &Vec<_> = &buffers
                    .iter()
                    .map(|(n, id, it)| (*id, it.room(band.start * each(*n))))
                    .collect();
                let items = scaled(&band, len * inner);
                let lines = Some(Lines { outer: band.len(), ..lines });
                steps.iter().enumerate().try_for_each(|(n, &step)| {
                    let (results, items) = (Some(scaled(&band, each(n))), Some(items.clone()));
                    let portion = Portion { results, items, lines, rooms, ..Portion::default() };
                    self.step(cpu, step, &portion)
                })
            })
        })
    }

    /// Has each of `steps` fold a part of the lines in turn, and then the parts' totals.
    fn lines_in_parts(
        &self,
        cpu: &Cpu,
        steps: &[Step],
        lines: Lines,
        part_len: usize,
    ) -> Result<()> {
        let Lines { outer, len, inner } = lines;
        let graph = self.schedule.graph;
        let parts = Lines { len: len.div_ceil(part_len), ..lines };
        let item = |step: &Step| graph[step.driver.expect("it is a reduction")].item;
        let partials = steps
            .iter()
            .map(|step| BandBuffer::new([1, outer, parts.len, inner], item(step), parts.items()));
        let partials = partials.collect::<Result<Vec<_>>>()?;
        cpu.share_tasks(outer * parts.len, &|mut tasks| {
            tasks.try_for_each(|task| {
                let (line, begin) = (task / parts.len * len, task % parts.len * part_len);
                let part = line + begin..line + len.min(begin + part_len);
                steps.iter().zip(&partials).try_for_each(|(&step, partials)| {
                    let portion = Portion {
                        results: Some(scaled(&(task..task + 1), inner)),
                        items: Some(scaled(&part, inner)),
                        lines: Some(Lines { outer: 1, len: part.len(), inner }),
                        to_partials: Some(&partials.room(0)),
                        ..Portion::default()
                    };
                    self.step(cpu, step, &portion)
                })
            })
        })?;
        let buffers = self.buffers(steps, |_| lines.count())?;
        let rooms: &Vec<_> = &buffers.iter().map(|(_, id, it)| (*id, it.room(0))).collect();
        steps.iter().zip(&partials).try_for_each(|(&step, partials)| {
            let from_partials = Some(&partials.room(0));
            let portion =
                Portion { lines: Some(parts), rooms, from_partials, ..Portion::default() };
            self.step(cpu, step, &portion)
        })
    }

    pub(super) fn windows_in_bands(&self, cpu: &Cpu, steps: &[Step]) -> Result<()> {
        let frame = |step: &Step| self.schedule.graph[step.driver?].skeleton()?.frame();
        let overlap = |step| frame(step).expect("the steps are MapOverlaps").overlap;
        let overlaps: Vec<Overlap> = steps.iter().map(overlap).collect();
        let axis = (0..RANK).find(|&axis| overlaps[0].0[axis].input > 1).unwrap_or(RANK - 1);
        let width =
            |n: usize| overlaps[n].0[axis + 1..].iter().map(|it| it.output).product::<usize>();
        let len = overlaps[steps.len() - 1].0[axis].output;
        let halo = overlaps[1..].iter().map(|it| it.0[axis].span - 1).sum::<usize>();
        let height = (BAND / width(0)).max(ROWS_FOR_EACH_OF_HALO * halo).clamp(1, len);
        cpu.share_tasks(len.div_ceil(height), &|mut bands| {
            let buffers = self.buffers(steps, |n| (height + halo) * width(n))?;
            bands.try_for_each(|band| {
                let mut rows = vec![band * height..len.min((band + 1) * height); steps.len()];
                for n in (1..steps.len()).rev() {
                    rows[n - 1] = seen(&overlaps[n].0[axis], &rows[n]);
                    assert!(rows[n - 1].len() <= height + halo);
                }
                let rooms: &Vec<_> = &buffers
                    .iter()
                    .map(|(n, id, it)| (*id, it.room(rows[*n].start * width(*n))))
                    .collect();
                steps.iter().zip(&overlaps).zip(&rows).try_for_each(|((&step, overlap), rows)| {
                    let [mut first, mut shape] = [[0; RANK], overlap.each(|it| it.output)];
                    (first[axis], shape[axis]) = (rows.start, rows.len());
                    let wanted = Some([first, shape]);
                    self.step(cpu, step, &Portion { wanted, rooms, ..Portion::default() })
                })
            })
        })
    }
}

fn scaled(range: &Range<usize>, by: usize) -> Range<usize> {
    range.start * by..range.end * by
}

/// The inputs that the windows of `results` see. The axis neither wraps nor reflects more than they span.
fn seen(axis: &Axis, results: &Range<usize>) -> Range<usize> {
    results.start.saturating_sub(axis.lead)..axis.input.min(results.end + axis.span - 1 - axis.lead)
}
