//! Runs a schedule's passes, and holds the memory between them.

mod device;
mod host;
mod rooms;
mod routine;
mod signature;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use skel_core::layout::Dims;
use skel_core::{ErrorKind, Result};

use crate::array::{AnyTarget, Array, Ending, Scalar};
use crate::engine::{Engine, Machine};
use crate::graph::{Arena, Graph, Id, Op, Skeleton, Way};
use crate::schedule::{Fusion, Schedule, Step};
pub use rooms::Room;
use rooms::Rooms;
use signature::Signature;

/// What a run does to its targets.
#[derive(Clone, Copy, PartialEq, Hash)]
pub enum Effect {
    /// They are new, and take the shape of its results.
    Create,
    Overwrite,
    /// It reads them too, or writes only some of their items.
    Update,
    /// The same, but for the last of them, which is a new scalar for its total.
    Measure,
}

impl Effect {
    #[inline]
    pub fn reads(self) -> bool {
        matches!(self, Self::Update | Self::Measure)
    }

    /// How many of so many `targets` take the run's results.
    #[inline]
    pub fn results(self, targets: usize) -> usize {
        targets - usize::from(self == Self::Measure)
    }
}

/// What a run has made.
pub struct Outcome {
    /// That of its targets.
    pub shape: Dims,
    /// The number of items that a filter has kept.
    pub kept: Option<Scalar<usize>>,
}

/// That number in a box, since every run would notice moving the room for it.
pub type Kept = Option<Box<Scalar<usize>>>;

/// Computes the node `root` into `targets`, which have its shape unless they are new.
pub fn launch(
    engine: &Engine,
    graph: &Graph,
    root: Id,
    targets: &mut [AnyTarget],
    effect: Effect,
) -> Result<Outcome> {
    if effect == Effect::Create {
        targets.iter_mut().try_for_each(|target| target.set_shape(graph[root].shape))?;
    }
    let is_writing = AtomicBool::new(false);
    let mut write = || {
        let results = effect.results(targets.len());
        let open = |(n, target): (usize, &mut AnyTarget)| {
            let keeps = n < results && effect.reads() || target.is_partial();
            let memory = target.memory.open(engine, keeps)?;
            Ok(Room { memory, layout: target.layout, item: target.item })
        };
        let rooms: &mut [Room] = match targets {
            [target] => &mut [open((0, target))?],
            _ => &mut targets.iter_mut().enumerate().map(open).collect::<Result<Vec<_>>>()?,
        };
        let kept = launch_into(engine, graph, root, (rooms, results), &is_writing)?;
        if let Some(kept) = kept.as_ref().filter(|_| effect == Effect::Create) {
            targets[0].set_shape([1, 1, 1, kept.get()?])?;
        }
        Ok(kept)
    };
    let outcome = write();
    let shuffles = || {
        let is_partition = matches!(graph[root].skeleton(), Some(Skeleton::Partition(..)));
        is_partition && effect == Effect::Update && engine.gpu().is_some()
    };
    let ending = match Ending::of(&outcome, is_writing.load(Relaxed)) {
        Ending::Failed { .. } if shuffles() => Ending::Shuffled,
        ending => ending,
    };
    targets.iter_mut().for_each(|target| target.memory.close(engine, ending));
    Ok(Outcome { shape: targets[0].layout.shape, kept: outcome?.map(|kept| *kept) })
}

/// Computes `root` into so many of `rooms`, after which may come one for its total. Gives what a filter has kept.
#[inline]
pub fn launch_into(
    engine: &Engine,
    graph: &Graph,
    root: Id,
    (rooms, results): (&mut [Room], usize),
    is_writing: &AtomicBool,
) -> Result<Kept> {
    let root = graph.without_reshapes(root, &mut rooms[..results], |room| &mut room.layout);
    let mut kept = None;
    unless_remembered(engine, graph, root, rooms, || {
        kept = Launch::run(engine, graph, root, rooms.split_at(results), is_writing)?;
        Ok(())
    })?;
    Ok(kept)
}

/// Calls `launch`, unless the engine's device can queue the same launches from memory.
#[inline]
fn unless_remembered(
    engine: &Engine,
    graph: &Graph,
    root: Id,
    rooms: &[Room],
    launch: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let Some(signature) = engine.gpu().and_then(|_| Signature::of(graph, root, rooms)) else {
        return launch();
    };
    let buffers = signature.buffers(engine)?;
    engine.device().1.memoised(signature.key, &buffers, launch)
}

/// A schedule on its way through an engine.
struct Launch<'l, 'g> {
    engine: &'l Engine<'l>,
    schedule: &'l Schedule<'l, 'g>,
    rooms: Rooms<'l>,
    /// Where the total goes, if the run has one.
    total: &'l [Room],
    /// Whether the CPU has been let at the targets, which a fault then spoils.
    is_writing: &'l AtomicBool,
    kept: Kept,
}

impl Launch<'_, '_> {
    fn run(
        engine: &Engine,
        graph: &Graph,
        root: Id,
        (targets, total): (&[Room], &[Room]),
        is_writing: &AtomicBool,
    ) -> Result<Kept> {
        let arena = Arena::new();
        let schedule = &Schedule::new(graph, root, &arena);
        let mut launch = Launch {
            engine,
            schedule,
            rooms: Rooms::new(root, targets),
            total,
            is_writing,
            kept: None,
        };
        for (n, pass) in schedule.passes.iter().enumerate() {
            match launch.pass(pass.steps, pass.fusion, &|result| schedule.outlives(result, n)) {
                // A temporary is always a valid fallback.
                Err(why) if why.kind() == ErrorKind::Unsupported && pass.fusion != Fusion::None => {
                    pass.steps
                        .chunks(1)
                        .try_for_each(|step| launch.pass(step, Fusion::None, &|_| true))?;
                }
                outcome => outcome?,
            }
            launch.rooms.retain(|result| schedule.outlives(result, n));
        }
        Ok(launch.kept)
    }

    /// Runs `steps` together, and stores the results that are `wanted`.
    fn pass(&mut self, steps: &[Step], fusion: Fusion, wanted: &dyn Fn(Id) -> bool) -> Result<()> {
        let engine = self.engine;
        let graph = self.schedule.graph;
        for step in steps.iter().filter(|step| wanted(step.result)) {
            self.rooms.make(step.result, &graph[step.result], engine)?;
        }
        let Some(driver) = steps[0].driver.map(|driver| &graph[driver]) else {
            return self.compute(steps, fusion, &[]).map(drop);
        };
        match driver.op {
            Op::Skeleton(Skeleton::Overlap(..) | Skeleton::Repeat(_) | Skeleton::Fft(_), _)
                if driver.len() == 0 =>
            {
                engine.tally.passes.add(1);
                Ok(())
            }
            Op::Skeleton(_, Way::Routine(routine)) => {
                routine(&routine::Within { launch: self, step: steps[0] })
            }
            Op::Skeleton(skeleton, _) if skeleton.has_spare() => {
                let homes = self.rooms.of(steps[0].result).expect("it is wanted");
                // Whole items move in half as many stretches as pairs of fields, but may hold padding.
                let fields = homes.iter().map(|home| home.item);
                let is_packed =
                    fields.clone().map(|it| it.size()).sum::<usize>() == driver.item.size();
                let items = if is_packed { vec![driver.item] } else { fields.collect() };
                let spares = items
                    .into_iter()
                    .map(|item| rooms::Temporary::new(homes[0].layout.shape, item, engine));
                let spares = spares.collect::<Result<Vec<_>>>()?;
                let rooms: Vec<_> = spares.iter().map(|it| it.room.clone()).collect();
                self.compute(steps, fusion, &rooms).map(drop)
            }
            Op::Skeleton(Skeleton::Measured(..), _) => {
                self.compute(steps, fusion, self.total).map(drop)
            }
            Op::Skeleton(Skeleton::Filter, _) => {
                self.kept = Some(Box::new(self.filter(steps)?));
                Ok(())
            }
            _ => self.compute(steps, fusion, &[]).map(drop),
        }
    }

    /// Runs a filter, and gives the number of items that it keeps. On a device that stays there.
    fn filter(&self, steps: &[Step]) -> Result<Scalar<usize>> {
        if self.engine.gpu().is_none() {
            return self.compute(steps, Fusion::None, &[]).map(Scalar::new);
        }
        Array::created(|mut kept| {
            kept.set_shape([1; 4])?;
            let room = Room {
                memory: kept.memory.open(self.engine, false)?,
                layout: kept.layout,
                item: kept.item,
            };
            let outcome = self.compute(steps, Fusion::None, &[room]);
            kept.memory.close(self.engine, Ending::of(&outcome, true));
            outcome.map(|_| kept.layout.shape)
        })
    }

    /// `extra` is what a skeleton writes beside its results: a spare to go back and forth with, the run's total, or a device's
    /// count of the items that a filter keeps. The CPU gives that count.
    #[inline]
    fn compute(&self, steps: &[Step], fusion: Fusion, extra: &[Room]) -> Result<usize> {
        let Self { engine, schedule, ref rooms, is_writing, .. } = *self;
        let kept = match engine.machine {
            Machine::Cpu(cpu) => {
                host::HostPass { schedule, rooms, extra, is_writing, kept: 0.into() }
                    .run(cpu, steps, fusion)?
            }
            Machine::Gpu(..) => device::DevicePass { engine, schedule, rooms, extra }
                .run(steps, fusion)
                .map(|()| 0)?,
        };
        let skeleton = steps[0].driver.and_then(|it| schedule.graph[it].skeleton());
        engine.tally.passes.add(skeleton.map_or(1, Skeleton::passes));
        Ok(kept)
    }
}
