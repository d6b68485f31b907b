//! When a step can join a pass, and when that pays.

use std::array;

use skel_core::layout::{Dims, Layout, Lines, RANK};
use skel_core::overlap::{Axis, Boundary, Overlap};

use super::fusion::{Group, Read};
use super::{Fusion, Schedule, Step};
use crate::graph::{Id, Op, Reducer, Skeleton, Way};

/// A longer pass would take long to compile, and many registers.
const MAX_STEPS: usize = 8;
/// The most bytes of all the totals that a thread keeps.
const MAX_TOTAL_BYTES: usize = 128;
/// A longer row stays neither in registers nor in the cache.
const MAX_ROW_LEN: usize = 1 << 16;
/// Only one block works on a row. So if there are fewer rows than this, each may take only so many operations.
const FEW_ROWS: usize = 64;
const MAX_ROW_COST: usize = 1 << 22;
/// With more items at each position on the outer axes, a band would hold too few lines to overlap their steps.
const MAX_SWEPT: usize = 1 << 12;
/// The most that a fused window may span, and that all after the first may add to the halo, on each axis.
const MAX_SPAN: Dims = [1, 1, 33, 33];
const MAX_HALO: Dims = [0, 0, 8, 32];
/// With more items in one window, or in all, arithmetic sets the pace. Computing the halo twice then loses.
const MAX_TAPS: [usize; 2] = [49, 100];
const MAX_WINDOW_ITEM: usize = 16;

impl Schedule<'_, '_> {
    /// How `step`, which has these `reads` of `pass`, can join it.
    pub(super) fn fusion(
        &self,
        pass: &Group,
        step: Step,
        reads: &[&Read],
        is_only_reader: bool,
    ) -> Option<Fusion> {
        let allows = |fusion: &Fusion| match (fusion, pass.fusion) {
            (Fusion::Siblings, Fusion::None | Fusion::Siblings) => {
                self.is_sibling(pass, step, reads)
            }
            (Fusion::Rows, Fusion::None | Fusion::Siblings | Fusion::Rows) => {
                self.shares_rows(pass, step, reads) || self.sweeps_again(pass, step, reads)
            }
            (Fusion::Windows, Fusion::None | Fusion::Windows) => {
                is_only_reader && self.extends_windows(pass, step, reads)
            }
            _ => false,
        };
        let has_room = pass.steps.len() < MAX_STEPS;
        [Fusion::Siblings, Fusion::Rows, Fusion::Windows]
            .into_iter()
            .find(|it| has_room && allows(it))
    }

    /// If `step` is a reduction: its operator, its lines, and the shape that those are of.
    pub fn reduction(&self, step: Step) -> Option<(&Reducer<'_>, Lines, Dims)> {
        let driver = &self.graph[step.driver?];
        let Skeleton::Reduce(reducer, lines) = driver.skeleton()? else { return None };
        Some((reducer, *lines, self.graph[driver.inputs[0]].shape))
    }

    fn is_sibling(&self, pass: &Group, step: Step, reads: &[&Read]) -> bool {
        let kind = |step: Step| {
            let (reducer, lines, shape) = self.reduction(step)?;
            Some((lines, shape, self.graph[step.result].shape, reducer.start.is_some()))
        };
        kind(step).is_some_and(|own| Some(own) == kind(pass.steps[0]))
            && reads.iter().all(|read| read.operand.is_none() && !read.is_viewed)
            && self.totals_fit(pass, step)
    }

    fn totals_fit(&self, pass: &Group, step: Step) -> bool {
        let size = |id: Id| self.graph[id].item.size();
        let total = |step: &Step| step.driver.map_or(0, size).max(size(step.result));
        pass.steps.iter().chain([&step]).map(total).sum::<usize>() <= MAX_TOTAL_BYTES
    }

    fn shares_rows(&self, pass: &Group, step: Step, reads: &[&Read]) -> bool {
        let Some((_, lines @ Lines { outer, len: len @ 2..=MAX_ROW_LEN, inner: 1 }, shape)) =
            self.reduction(pass.steps[0])
        else {
            return false;
        };
        let is_map_of_items =
            |step: Step| step.driver.is_none() && self.graph[step.result].shape == shape;
        let gives_totals = match self.reduction(step) {
            Some((_, own_lines, own_shape)) => (own_lines, own_shape) == (lines, shape),
            None => step.driver.is_none() && self.graph[step.result].len() == outer,
        };
        let fits = is_map_of_items(step) || gives_totals && self.totals_fit(pass, step);
        let stays_in_row = |read: &&Read| match read.operand.is_some() || is_map_of_items(step) {
            true => spreads_along(lines, &read.layout),
            false => read.layout.is_contiguous() && read.layout.offset == 0,
        };
        let cost = |step: &Step| {
            self.note(self.operands(*step).first().copied().unwrap_or(step.result)).cost as usize
        };
        let is_spread = outer >= FEW_ROWS
            || len.saturating_mul(pass.steps.iter().chain([&step]).map(cost).sum()) <= MAX_ROW_COST;
        // Every thread of a row finds its totals, while one of them may have written the result.
        let races = !is_map_of_items(step) && self.note(step.result).reads_target;
        fits && !races
            && outer > 0
            && is_spread
            && !pass.steps.iter().any(|&it| is_map_of_items(it))
            && (!reads.is_empty() || step.driver.is_some())
            && reads.iter().all(stays_in_row)
    }

    /// Whether `step` sweeps the lines that `pass` has, while they are in the CPU's cache.
    fn sweeps_again(&self, pass: &Group, step: Step, reads: &[&Read]) -> bool {
        let lines = |step: Step| match self.graph[step.driver?].skeleton()? {
            Skeleton::Sweep { lines, .. } => Some(*lines),
            _ => None,
        };
        let Some(own @ Lines { outer: FEW_ROWS.., len, inner }) = lines(step) else { return false };
        self.graph.gpu.is_none()
            && lines(pass.steps[0]) == Some(own)
            && (1..=MAX_SWEPT).contains(&(len * inner))
            && !reads.is_empty()
            && reads.iter().all(|read| !read.is_viewed)
    }

    /// The windows of `step`, if it is a MapOverlap of a kind that fuses.
    fn windows(&self, step: Step) -> Option<Overlap> {
        let driver = &self.graph[step.driver?];
        let Op::Skeleton(Skeleton::Overlap(frame, _), Way::Pass(_)) = driver.op else {
            return None;
        };
        let overlap = frame.overlap;
        let items = driver.inputs[0];
        let is_plain = |n: usize| overlap.0[n].stride == 1 && overlap.0[n].span <= MAX_SPAN[n];
        // In place, one block would write what the next still has to read.
        ((0..RANK).all(is_plain)
            && overlap.taps() <= MAX_TAPS[0]
            && frame.tiling.is_none()
            && driver.len() > 0
            && (1..=MAX_WINDOW_ITEM).contains(&self.graph[items].item.size())
            && !self.note(items).reads_target)
            .then_some(overlap)
    }

    fn extends_windows(&self, pass: &Group, step: Step, reads: &[&Read]) -> bool {
        let all: Option<Vec<_>> =
            pass.steps.iter().chain([&step]).map(|&it| self.windows(it)).collect();
        let Some([before @ .., own]) = all.as_deref() else { return false };
        let last = pass.steps[pass.steps.len() - 1].result;
        let halo: Dims =
            array::from_fn(|n| before[1..].iter().chain([own]).map(|it| it.0[n].span - 1).sum());
        // What stands beyond an edge must be in the tile, or come out right by itself.
        let is_at_hand = |n: usize| {
            let Axis { boundary, span, before: reach, input, .. } = own.0[n];
            let wraps = |it: &Overlap| it.0[n].boundary == Boundary::Wrap || it.0[n].span == 1;
            // The CPU cuts the first axis into bands.
            let is_uncut =
                self.graph.gpu.is_some() || before[0].0[..n].iter().any(|it| it.input > 1);
            match boundary {
                _ if span == 1 => true,
                Boundary::Constant | Boundary::Clamp => true,
                Boundary::Reflect | Boundary::Mirror => span == 2 * reach + 1 && span <= input,
                Boundary::Wrap => is_uncut && before.iter().all(wraps),
            }
        };
        let is_of_last =
            |it: &&Read| (it.result, it.operand, it.is_viewed) == (last, Some(0), false);
        !reads.is_empty()
            && reads.iter().all(is_of_last)
            && (0..RANK).all(|n| halo[n] <= MAX_HALO[n] && is_at_hand(n))
            && before.iter().chain([own]).map(Overlap::taps).sum::<usize>() <= MAX_TAPS[1]
    }
}

/// Whether `layout` finds item number `r` all along row `r` of `rows`.
fn spreads_along(rows: Lines, layout: &Layout) -> bool {
    let spread = Layout { shape: [rows.outer, rows.len], strides: [1, 0], offset: 0 };
    let is_alike = |wanted: Layout| {
        (0..RANK).all(|n| layout.shape[n] == 1 || layout.strides[n] == wanted.strides[n])
    };
    layout.offset == 0 && spread.reshaped(layout.shape).is_some_and(is_alike)
}
