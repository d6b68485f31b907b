//! A pass on a device: its nodes as chains, and those plugged into a plan.

mod chains;
mod fused;
mod products;
mod writer;

use skel_core::Result;
use skel_core::layout::Lines;
use skel_gpu::{Chain, Extended, Plan, Recurrence, Repeated, Workspace};

use super::rooms::{Room, Rooms};
use crate::engine::Engine;
use crate::func::Function;
use crate::graph::{self, Entry, Id, Route, Scatter, Skeleton, Windows};
use crate::schedule::{Fusion, Schedule, Step};

pub struct DevicePass<'l, 'g> {
    pub engine: &'l Engine<'l>,
    pub schedule: &'l Schedule<'l, 'g>,
    pub rooms: &'l Rooms<'l>,
    pub extra: &'l [Room],
}

impl DevicePass<'_, '_> {
    pub fn run(&self, steps: &[Step], fusion: Fusion) -> Result<()> {
        match fusion {
            Fusion::Rows => self.rows(steps),
            Fusion::Windows => self.windows(steps),
            _ if self.schedule.reduction(steps[0]).is_some() => self.reductions(steps),
            _ => self.step(steps[0]),
        }
    }

    fn queue(&self, make: &dyn Fn(&Plan) -> Result<()>) -> Result<()> {
        self.engine.device().1.queue(make)
    }

    fn step(&self, step: Step) -> Result<()> {
        let graph = self.schedule.graph;
        let rooms = self.rooms.of(step.result).expect("it is wanted");
        let Some(driver) = step.driver.map(|driver| &graph[driver]) else {
            let source =
                self.chain(graph[step.result].shape, |chain| chain.compute(step.result))?;
            let sink = self.writing(rooms, graph[step.result].item)?;
            return self.queue(&|plan| plan.map(&source, &sink));
        };
        let skeleton = driver.skeleton().expect("a driver is a skeleton");
        if let Skeleton::Measured(measure, reducer) = *skeleton {
            return self.measured(driver, rooms, measure, &reducer);
        }
        let source = self.source(driver.inputs[0])?;
        if let Skeleton::Sort(less, lines, _) = *skeleton {
            let less = self.function(less)?;
            let sides = self.sides(rooms, driver)?;
            return self.queue(&|plan| plan.sort(&source, lines, &less, &sides));
        }
        let sink = self.sink(&[step])?;
        match *skeleton {
            Skeleton::Reduce(..) => unreachable!("it may have siblings"),
            Skeleton::Measured(..) => unreachable!("its source stores"),
            Skeleton::Sort(..) => unreachable!("its sides store"),
            Skeleton::Reproducible(reducer) => {
                let reducer = self.reducer(&[&reducer])?;
                self.queue(&|plan| plan.reduce_tree(&source, &reducer, &sink))
            }
            Skeleton::Segments(reducer) => {
                let offsets = self.source(driver.inputs[1])?;
                let reducer = self.reducer(&[&reducer])?;
                self.queue(&|plan| plan.reduce_segments(&source, &offsets, &reducer, &sink))
            }
            Skeleton::Product(product) => {
                let reducer = self.reducer(&[&product.reducer])?;
                let product = self.product(driver.inputs, product)?;
                self.queue(&|plan| plan.reduce_product(&product, &reducer, &sink))
            }
            Skeleton::Scan(reducer, lines, order) => {
                let reducer = self.reducer(&[&reducer])?;
                self.queue(&|plan| plan.scan(&source, lines, order, &reducer, &sink))
            }
            Skeleton::Sweep { start, step, lines, backward } => {
                let recurrence = Recurrence {
                    start: Chain::constant(start),
                    step: self.function(step)?,
                    backward,
                };
                self.queue(&|plan| plan.sweep(&source, lines, &recurrence, &sink))
            }
            Skeleton::Overlap(frame, windows) => {
                let (input, windows) = self.overlap(source, frame, windows, driver.inputs)?;
                self.queue(&|plan| plan.overlap(&input, &windows, &sink))
            }
            Skeleton::Repeat(repeat) => {
                let (input, windows) =
                    self.overlap(source, repeat.frame, repeat.windows, driver.inputs)?;
                let other = driver.inputs[driver.inputs.len() - 1];
                let second = repeat
                    .combine
                    .map(|it| -> Result<_> { Ok((self.source(other)?, self.function(it)?)) });
                let stepping = repeat.stepping(driver.inputs, graph.nodes());
                let step = Repeated { input, windows, second: second.transpose()?, stepping };
                self.queue(&|plan| plan.repeat(&step, repeat.steps, &sink))
            }
            Skeleton::Fft(transform) => self.queue(&|plan| plan.fft(&source, &transform, &sink)),
            Skeleton::Partition([checked, bucket], digits, _) => {
                let buckets = [&self.function(checked)?, &self.function(bucket)?];
                let sides = skeleton.has_spare().then(|| self.sides(rooms, driver)).transpose()?;
                self.queue(&|plan| plan.partition(&source, buckets, digits, sides.as_ref(), &sink))
            }
            Skeleton::Filter => {
                let kept = self.writing(self.extra, self.extra[0].item)?;
                self.queue(&|plan| plan.filter(&source, &sink, &kept))
            }
            Skeleton::Scatter(Scatter { combine, start, route, .. }) => {
                let combine = self.function(combine)?;
                let target = Workspace { source: self.reading(rooms, driver.item)?, sink };
                self.queue(&|plan| {
                    start
                        .map_or(Ok(()), |start| plan.fill(Chain::constant(start), &target.sink))?;
                    match route {
                        Route::Atomic(fields) => plan.scatter(&source, fields, &target),
                        _ => plan.fold_at(&source, route == Route::Scanned, &combine, &target),
                    }
                })
            }
        }
    }

    /// The `rooms` of a skeleton's results, and its spare.
    fn sides(&self, rooms: &[Room], driver: &Entry) -> Result<[Workspace; 2]> {
        let side = |rooms| -> Result<_> {
            let source = self.reading(rooms, driver.item)?;
            Ok(Workspace { source, sink: self.writing(rooms, driver.item)? })
        };
        Ok([side(rooms)?, side(self.extra)?])
    }

    /// A reduction whose source stores each item in `rooms`, and gives its `measure`.
    fn measured(
        &self,
        driver: &Entry,
        rooms: &[Room],
        measure: Function,
        reducer: &graph::Reducer,
    ) -> Result<()> {
        let source = self.chain(driver.shape, |writer| {
            let item = writer.item(driver.inputs[0])?;
            writer.store(rooms, item, driver.item)?;
            writer.call(measure, &[item])
        })?;
        let reducer = self.reducer(&[reducer])?;
        let total = self.writing(self.extra, self.extra[0].item)?;
        self.queue(&|plan| plan.reduce(&source, Lines::whole(driver.len()), &reducer, &total))
    }

    /// A MapOverlap of these `inputs`, the first of which `source` gives.
    fn overlap(
        &self,
        source: Chain,
        frame: graph::Frame,
        windows: Windows,
        inputs: &[Id],
    ) -> Result<(Extended, skel_gpu::Windows)> {
        let graph::Frame { overlap, constants, tiling } = frame;
        let windows = match windows {
            Windows::Stencil(function) => skel_gpu::Windows::Stencil(
                self.function(function)?.of_windows(overlap.each(|axis| axis.span)),
            ),
            Windows::Weighted { add, flips } => skel_gpu::Windows::Weighted {
                weights: self.source(inputs[1])?,
                flips,
                multiply_add: self.function(add)?,
            },
        };
        Ok((Extended { source, overlap, constants: Chain::constant(constants), tiling }, windows))
    }
}
