//! One call of `run`: picks a machine, lowers the chain for it, and launches that.

mod cost;
mod demand;
mod stopwatch;

use skel_core::ErrorKind::{OutOfMemory, Unsupported};
use skel_core::layout::{Layout, RANK};
use skel_core::{Result, bail};
use skel_gpu::{Gpu, profile};
use skel_lang::Element;

use crate::array::{AnyTarget, Array};
use crate::backend::{Backend, Processor};
use crate::engine::Engine;
use crate::graph::{Arena, Graph, Id, Request, Skeleton};
pub use crate::launch::Effect;
use crate::launch::{Outcome, launch};
use crate::schedule::Schedule;
use crate::split;
use demand::Demand;
use stopwatch::Stopwatch;

/// All that one call of `run` is given.
pub struct Invocation<'r, 't> {
    pub request: &'r dyn Request,
    /// One for the whole of each result, or one for each field of a tuple.
    pub targets: &'r mut [AnyTarget<'t>],
    /// Their rank.
    pub rank: usize,
    pub effect: Effect,
}

/// Computes `request` into a new array.
pub fn collect<T: Element, const N: usize>(
    request: &dyn Request,
    backend: &Backend,
) -> Result<Array<T, N>> {
    Array::created(|array| {
        Ok(Invocation { request, targets: &mut [array], rank: N, effect: Effect::Create }
            .on(backend)?
            .shape)
    })
}

/// The passes that [`collect`] would take, for people.
pub fn explain<T: Element>(request: &dyn Request, backend: &Backend) -> Result<String> {
    let mut array = Array::<T, 0>::unwritten();
    let targets = &mut [array.as_new_target()];
    Invocation { request, targets, rank: 0, effect: Effect::Create }.explain(backend)
}

impl Invocation<'_, '_> {
    pub fn on(mut self, backend: &Backend) -> Result<Outcome> {
        if let Some(team) = &backend.team {
            // The members' parts are no runs of their own, so nothing else times CPUs.
            let _stopwatch = (!team.has_devices && profile::is_on())
                .then(|| self.weigh(None, false).map(|demand| Stopwatch::start(&demand)));
            return split::run(self, team, backend, None);
        }
        match backend.processor {
            Processor::Cpu(ref cpu) => self.launch(&backend.on_cpu(cpu)),
            Processor::Gpu(gpu) => self.launch(&backend.on_device(gpu)),
            Processor::Either(ref cpu, gpu) => {
                let demand = self.weigh(Some(gpu), true)?;
                let age = demand.age();
                if cost::prefers_device(&demand, gpu.info()) {
                    match self.launch(&Engine { age, ..backend.on_device(gpu) }) {
                        Err(why) if matches!(why.kind(), Unsupported | OutOfMemory) => {}
                        outcome => return outcome,
                    }
                }
                self.launch(&Engine { age, ..backend.on_cpu(cpu) })
            }
        }
    }

    /// The passes that it would take, for people.
    pub fn explain(mut self, backend: &Backend) -> Result<String> {
        if let Some(team) = &backend.team {
            let exchanges = split::explain(&self, team)?;
            return Ok(format!("{exchanges}\n{}", self.explain(&team.own[0])?));
        }
        let gpu = match backend.processor {
            Processor::Either(_, gpu) => {
                cost::prefers_device(&self.weigh(Some(gpu), false)?, gpu.info()).then_some(gpu)
            }
            ref processor => processor.gpu(),
        };
        self.lowered(gpu, |graph, root, targets, effect| {
            if effect == Effect::Create {
                targets.iter_mut().try_for_each(|target| target.set_shape(graph[root].shape))?;
            }
            let root = graph.without_reshapes(root, targets, |target| &mut target.layout);
            let machine = gpu.map_or("the CPU", |gpu| &gpu.info().name);
            Ok(format!("On {machine}: {}", Schedule::new(graph, root, &Arena::new())))
        })
    }

    /// What it would take of the CPU, or of an adaptive backend with this `gpu`. If it `ages` its arrays, it counts as a run.
    fn weigh(&mut self, gpu: Option<&'static Gpu>, ages: bool) -> Result<Demand> {
        self.lowered(None, |graph, root, targets, effect| {
            Ok(Demand::of(graph, root, targets, effect, gpu, ages))
        })
    }

    fn launch(&mut self, engine: &Engine) -> Result<Outcome> {
        self.lowered(engine.gpu(), |graph, root, targets, effect| {
            let is_timed = engine.gpu().is_none() && profile::is_on();
            let _stopwatch = is_timed
                .then(|| Stopwatch::start(&Demand::of(graph, root, targets, effect, None, false)));
            launch(engine, graph, root, targets, effect)
        })
    }

    /// Lowers it for a machine, checks that the targets fit, and hands that to `take`.
    #[inline]
    fn lowered<R>(
        &mut self,
        gpu: Option<&'static Gpu>,
        take: impl FnOnce(&Graph, Id, &mut [AnyTarget], Effect) -> Result<R>,
    ) -> Result<R> {
        let arena = Arena::new();
        let mut graph = Graph::new(&arena, gpu, self.layouts(&arena));
        let root = self.lower(&mut graph)?;
        take(&graph, root, self.targets, self.effect)
    }
}

impl<'r> Invocation<'r, '_> {
    /// Those of the targets that are there already.
    #[inline]
    pub fn layouts<'a>(&self, arena: &'a Arena) -> &'a [Layout] {
        let results = self.effect.results(self.targets.len());
        arena.tabulate(if self.effect == Effect::Create { 0 } else { results }, |n| {
            self.targets[n].layout
        })
    }

    /// Adds it to a graph that has its [`layouts`](Self::layouts), and checks that they fit.
    #[inline]
    pub fn lower<'g>(&self, graph: &mut Graph<'g>) -> Result<Id>
    where
        'r: 'g,
    {
        let layouts = graph.targets;
        let rank = self.rank;
        if let Some(other) = layouts.iter().find(|it| it.shape != layouts[0].shape) {
            let [first, other] = [&layouts[0], other].map(|it| &it.shape[RANK - rank..]);
            bail!(Shape, "the shapes of the targets differ: {first:?} and {other:?}");
        }
        let root = self.request.lower(graph)?;
        match (layouts.first(), &graph[root]) {
            (Some(target), filter) if matches!(filter.skeleton(), Some(Skeleton::Filter)) => {
                let len = filter.len();
                let room = target.items();
                if room < len {
                    bail!(Shape, "a filter of {len} items needs room for them all, not for {room}");
                }
            }
            (Some(target), results) if target.shape != results.shape => {
                let [shape, room] = [&results.shape, &target.shape].map(|it| &it[RANK - rank..]);
                bail!(
                    Shape,
                    "cannot write a result of shape {shape:?} to a target of shape {room:?}"
                );
            }
            _ => {}
        }
        Ok(root)
    }
}
