//! A repeated MapOverlap, in rounds of several steps for each exchange of a halo that is so much deeper.
//!
//! The quick way takes a round on a slab as if that were the whole array. Then the items near a false edge are wrong, and are
//! overwritten or dropped. They might also fault, and if anything does, the round is taken again a step at a time, each
//! on just the items that the next one needs. A function that might never end on a wrong item is always taken so.

use std::ops::Range;

use skel_core::Result;
use skel_core::overlap::{Axis, Boundary, Within};
use skel_gpu::Gpu;

use super::cut::{Cut, resized};
use super::local::{Local, Place};
use super::splitter::{Splitter, around};
use super::spread::Spread;
use super::windows::Strip;
use crate::engine::Engine;
use crate::graph::{Entry, Nodes, Repeat, Skeleton, Windows};

/// About the bytes of items that take a step while a round's exchange waits, on CPUs alone and with any device.
const BYTES_IN_A_WAIT: [f64; 2] = [1e5, 5e8];
/// The most steps that a CPU takes in its cache. They are worth a halo of so small a share of a block.
const STEPS_IN_CACHE: usize = 16;
const ROWS_FOR_EACH_OF_HALO: usize = 128;
/// A device takes a divisor of these in each launch, as a rule.
const LAUNCH_STEPS: [usize; 2] = [24, 6];
/// A round that is taken a step at a time is one graph.
const MOST_STEPS: usize = 96;

/// One member's view of a round.
struct Round<'r, 'a> {
    graph: &'a Nodes<'a>,
    gpu: Option<&'static Gpu>,
    entry: &'r Entry<'a>,
    repeat: Repeat<'a>,
    axis: usize,
    weights: Option<Local<'a>>,
}

/// What a stretch of a round's results comes of.
struct Slab<'a> {
    results: Range<usize>,
    /// Where its items lie. They may wrap.
    rows: Range<usize>,
    items: Local<'a>,
    others: Option<Local<'a>>,
    chores: usize,
}

/// The items that so many `steps` take for some `results`.
fn rows_under(axis: &Axis, steps: usize, results: Range<usize>) -> Range<usize> {
    let halo = steps * radius(axis);
    let len = axis.input;
    if axis.boundary != Boundary::Wrap || results.len() == len {
        return results.start.saturating_sub(halo)..len.min(results.end + halo);
    }
    let first = (results.start + len - halo % len) % len;
    first..first + results.len() + 2 * halo
}

fn radius(axis: &Axis) -> usize {
    axis.before.max(axis.span - 1 - axis.before)
}

impl<'a> Splitter<'a> {
    /// Computes `entry` into `target`, of which each member holds its part of `cut`.
    pub fn repeat(
        &mut self,
        entry: &Entry<'a>,
        repeat: &Repeat<'a>,
        cut: &Cut,
        target: &Spread<'a>,
    ) -> Result<()> {
        let axis = repeat.frame.overlap.0[cut.axis];
        let me = self.worker.member;
        let weights = matches!(repeat.windows, Windows::Weighted { .. })
            .then(|| self.all_of(entry.inputs[1], cut));
        let weights = weights.transpose()?.map(|weights| self.worker.store(&weights).local());
        let others = repeat
            .combine
            .map(|_| self.spread(entry.inputs[entry.inputs.len() - 1]))
            .transpose()?;
        let depth = self.depth(entry, &axis, cut);
        let mut latest = None::<Spread>;
        let mut spare = None;

        for done in (0..repeat.steps).step_by(depth) {
            let steps = depth.min(repeat.steps - done);
            let next = match spare.take() {
                _ if done + steps == repeat.steps => target.clone(),
                spare => spare.unwrap_or_else(|| self.allocate(cut, entry)),
            };
            let middle = cut.map(|Range { start, end }| {
                let is_closed = |is_edge: bool| {
                    is_edge && (axis.boundary != Boundary::Wrap || end - start == axis.input)
                };
                let halo =
                    |is_edge: bool| if is_closed(is_edge) { 0 } else { steps * radius(&axis) };
                start + halo(start == 0)..end.saturating_sub(halo(end == axis.input))
            });
            let mut slabs = Vec::new();
            for piece in around(cut, middle).iter().filter(|piece| !piece.is_empty()) {
                let rows = piece.map(|results| rows_under(&axis, steps, results));
                let items = match &latest {
                    Some(latest) => self.worker.read(latest, &rows),
                    None => self.part(entry.inputs[0], &rows)?,
                };
                let others = others.as_ref().map(|others| self.worker.read(others, &rows));
                let chores = self.worker.chores();
                slabs.push(Slab {
                    results: piece.of(me),
                    rows: rows.of(me),
                    items,
                    others,
                    chores,
                });
            }
            slabs.retain(|slab| !slab.results.is_empty());

            let round = Round {
                graph: self.graph,
                gpu: self.worker.engine.gpu(),
                entry,
                repeat: Repeat { steps, ..*repeat },
                axis: cut.axis,
                weights: weights.clone(),
            };
            let place = |rows: &Range<usize>| next.place(me, cut.axis, rows.clone());
            let stepwise =
                |slab: &Slab<'a>| (round.step_by_step(slab), place(&slab.results), slab.chores);
            let together = |(n, slab): (usize, &Slab<'a>)| match round.at_once(slab) {
                // The borders come later, and overwrite what is wrong.
                Some(all) if n == 0 && slab.rows == cut.of(me) => {
                    (all, place(&slab.rows), slab.chores)
                }
                Some(all) => {
                    (round.within(all, slab, &slab.results), place(&slab.results), slab.chores)
                }
                None => stepwise(slab),
            };
            let is_quick = slabs.iter().any(|slab| round.at_once(slab).is_some());
            if !(is_quick && self.try_launches(slabs.iter().enumerate().map(together))) {
                for (items, place, chores) in slabs.iter().map(stepwise) {
                    self.worker.catch_up_to(chores);
                    self.worker.launch(&items, &[place], None);
                }
            }
            self.worker.catch_up();
            spare = latest.replace(next);
        }
        Ok(())
    }

    /// The steps in a round. Each step of depth adds six radii of work on the borders, and shares the wait.
    fn depth(&self, entry: &Entry, axis: &Axis, cut: &Cut) -> usize {
        let rows = cut.ranges.iter().map(Range::len).filter(|&rows| rows > 0).min().unwrap_or(0);
        let Some(radii) = rows.checked_div(radius(axis)).filter(|_| rows < axis.input) else {
            return MOST_STEPS;
        };
        let border_bytes = 6.0 * radius(axis) as f64 * entry.bytes() / axis.input as f64;
        let best =
            (BYTES_IN_A_WAIT[usize::from(self.team.has_devices)] / border_bytes).sqrt() as usize;
        let best = LAUNCH_STEPS
            .iter()
            .find(|&&it| 2 * best > it)
            .map_or(best, |&it| best.next_multiple_of(it));
        best.max(STEPS_IN_CACHE.min(radii / ROWS_FOR_EACH_OF_HALO))
            .min(radii / 4)
            .clamp(1, MOST_STEPS)
    }

    /// Whether all of `launches` succeed. If not, that is no failure yet.
    fn try_launches(&mut self, launches: impl Iterator<Item = (Local<'a>, Place, usize)>) -> bool {
        let trial = &self.backend.as_member();
        for (items, place, chores) in launches {
            self.worker.catch_up_to(chores);
            // The trial knows nothing of faults before it.
            if self.worker.attempt(Engine::wait_for_faults).is_none()
                || self.worker.launch_on(trial, &items, &[place], None).is_err()
            {
                return false;
            }
        }
        trial.wait_for_faults().is_ok()
    }
}

impl<'a> Round<'_, 'a> {
    fn whole(&self) -> &Axis {
        &self.repeat.frame.overlap.0[self.axis]
    }

    /// Some `rows` of `items`, which lie as those of `slab` do.
    fn within(&self, items: Local<'a>, slab: &Slab, rows: &Range<usize>) -> Local<'a> {
        let len = self.whole().input;
        let first = (rows.start + len - slab.rows.start) % len;
        items.slice(self.axis, first..first + rows.len())
    }

    /// All of `slab` after the round, if this machine gains by taking its steps together.
    fn at_once(&self, slab: &Slab<'a>) -> Option<Local<'a>> {
        let &Self { graph, gpu, entry, mut repeat, axis, .. } = self;
        let whole = *self.whole();
        let len = slab.rows.len();
        if slab.results.len() < whole.input {
            let boundary =
                if whole.boundary == Boundary::Wrap { Boundary::Clamp } else { whole.boundary };
            let within = Within { first: slab.rows.start, period: whole.input };
            repeat.frame.overlap.0[axis] =
                Axis { input: len, output: len, boundary, within, ..whole };
        }
        let pays = |gpu| repeat.stepping(entry.inputs, graph).pays(repeat.steps, gpu);
        let inputs =
            [slab.items.clone()].into_iter().chain(self.weights.clone()).chain(slab.others.clone());
        let may_hang = slab.results.len() < whole.input
            && entry.functions().any(|it| it.facts().has_open_loop);
        let shape = resized(entry.shape, axis, len);
        (repeat.steps > 1 && !may_hang && gpu.is_none_or(pays))
            .then(|| Local::skeleton(entry, Skeleton::Repeat(repeat), inputs, shape))
    }

    /// The results of `slab`, with no item computed that they do not need.
    fn step_by_step(&self, slab: &Slab<'a>) -> Local<'a> {
        let graph = self.graph;
        let last = &graph[self.repeat.step.expect("a cluster's graph has it")];
        let zip = self.repeat.combine.map(|_| &graph[last.inputs[0]]);
        let windows = zip.map_or(last, |zip| &graph[zip.inputs[0]]);

        let mut rows = slab.results.clone();
        let mut steps = Vec::new();
        for _ in 0..self.repeat.steps {
            let strip = Strip::new(self.whole(), rows.clone());
            steps.push((std::mem::replace(&mut rows, strip.items.clone()), strip));
        }
        let first = self.within(slab.items.clone(), slab, &rows);
        steps.iter().rev().fold(first, |items, (rows, strip)| {
            let inputs = [items].into_iter().chain(self.weights.clone());
            let results = strip.results(windows, self.axis, inputs);
            let Some((zip, others)) = zip.zip(slab.others.clone()) else { return results };
            let shape = results.shape;
            let pairs = Local::like(zip, [results, self.within(others, slab, rows)], shape);
            Local::like(last, [pairs], shape)
        })
    }
}
