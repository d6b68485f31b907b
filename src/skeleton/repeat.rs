//! A MapOverlap that is applied to its own results.

use skel_core::{Result, bail, error};
use skel_cpu::overlap::{Windows, combined};
use skel_lang::Element;
use smallvec::SmallVec;

use super::map_overlap::{OnePass, Prepared, Take};
use super::{Lazy, lazy};
use crate::func::{Body, Function};
use crate::graph::tree::Leaf;
use crate::graph::{self, Graph, Id, Node, Operand, RoutineContext, Skeleton, Way, Work};
use crate::{Array, Func, IntoSource, MapOverlap, Source, View, f};

impl<S: Source<N, Item = T>, T: Element, W: OnePass<T, N>, const N: usize> MapOverlap<S, T, W, N> {
    /// Applies it so many times, each time to the results of the last. That gives the bits of a loop of runs, but
    /// takes several steps on each trip through memory. It must keep the shape: no stride, and no [`Edge::Valid`](crate::Edge::Valid).
    ///
    /// ```
    /// # use skel::prelude::*;
    /// # let backend = Backend::auto()?;
    /// let x = Vector::from(vec![1, 0, 0, 0]);
    /// let pascal = x.map_overlap([1], Edge::Constant(0), f!(|w| w[-1] + w[0])).repeat(3);
    /// assert_eq!(pascal.run(&backend)?.read()?, [1, 3, 3, 1]);
    /// # Ok::<(), skel::Error>(())
    /// ```
    pub fn repeat(self, steps: usize) -> Lazy<impl Source<N, Item = T>, T>
    where
        W: OnePass<T, N, Result = T>,
    {
        lazy(Repeat { step: self, steps, second: Alone })
    }

    /// As [`repeat`](Self::repeat), with a source that stays fixed, such as a right-hand side. At each step, the next
    /// item is `combine(result, other)`, of a window's result and that source's item at the same position.
    ///
    /// ```
    /// # use skel::prelude::*;
    /// # let backend = Backend::auto()?;
    /// let (u, b) = (Vector::from(vec![0.0; 3]), Vector::from(vec![0.0, 4.0, 0.0]));
    /// let neighbours = u.map_overlap([1], Edge::Constant(0.0), f!(|w| w[-1] + w[1]));
    /// let jacobi = neighbours.repeat_with(2, &b, f!(|sum, b| (sum + b) / 2.0));
    /// assert_eq!(jacobi.run(&backend)?.read()?, [1.0, 2.0, 1.0]);
    /// # Ok::<(), skel::Error>(())
    /// ```
    pub fn repeat_with<O: IntoSource<N>>(
        self,
        steps: usize,
        other: O,
        combine: impl Func<(W::Result, O::Item), T>,
    ) -> Lazy<impl Source<N, Item = T>, T> {
        lazy(Repeat { step: self, steps, second: With(other.into_source(), combine) })
    }
}

#[derive(Clone, Copy)]
struct Repeat<M, C> {
    step: M,
    steps: usize,
    second: C,
}

impl<S, T: Element, W, C, const N: usize> Source<N> for Repeat<MapOverlap<S, T, W, N>, C>
where
    S: Source<N, Item = T>,
    W: OnePass<T, N>,
    C: Second<W::Result, T, N>,
{
    type Item = T;
    type Tree = Leaf<T>;

    fn lower<'g, const SHARED: bool>(&self, graph: &mut Graph<'g>) -> Result<Node<Self::Tree, N>>
    where
        Self: 'g,
    {
        let Self { step: MapOverlap { source, windows: each, options }, steps, second } = *self;
        let items = source.operand::<SHARED>(graph)?;
        let shape = graph.shape(items);
        let prepared = each.prepare(shape, &options, graph)?;
        let Prepared { frame, windows, weights, on_host, is_direct } = prepared;
        if frame.shape::<N>() != shape {
            let result = frame.shape::<N>();
            bail!(
                Shape,
                "a step that is repeated must keep the shape {shape:?}, but it gives {result:?}"
            );
        }
        let finish = second.lower(shape, graph)?;
        if steps == 0 {
            return Ok(items);
        }
        let (other, combine) = finish.erased().unzip();
        let step = match graph.is_split {
            true => Some(finish.in_graph(prepared.lower(items, graph)?, graph)?),
            false => None,
        };
        let repeat = graph::Repeat { frame: frame.erased(), windows, combine, steps, step };
        let inputs: SmallVec<[_; 3]> = [items.id].into_iter().chain(weights).chain(other).collect();
        let stepping = repeat.stepping(&inputs, graph.nodes());
        if graph.is_split || is_direct && graph.gpu.is_none_or(|gpu| stepping.pays(steps, gpu)) {
            return graph.skeleton(Skeleton::Repeat(repeat), &inputs, shape, move |call| {
                let Skeleton::Repeat(graph::Repeat { steps, .. }) = *call.skeleton else {
                    unreachable!()
                };
                let cpu = call.cpu;
                let source = frame.on_host(items, &call);
                let output = call.output();
                let run = |step: &dyn Windows<T, T>| {
                    cpu.repeat(&source, step, (steps, stepping.operations), output)
                };
                on_host(&call, &|windows| finish.on_host(&call, windows, &run))
            });
        }
        let one_by_one = graph.keep(move |context: &dyn RoutineContext| {
            let mut latest: Option<Array<T, N>> = None;
            for steps_left in (0..steps).rev() {
                let source: View<T, N> =
                    latest.as_ref().map_or_else(|| context.input(0, items), Array::view);
                let next = finish.after(MapOverlap { source, windows: each, options }, context);
                if steps_left == 0 {
                    context.give(next)?;
                } else {
                    latest = Some(context.temporary(next)?);
                }
            }
            Ok(())
        });
        graph.skeleton_by(Way::Routine(one_by_one), Skeleton::Repeat(repeat), &inputs, shape)
    }
}

/// What makes the next item of a window's result.
trait Second<U, T, const N: usize>: Copy + Send + Sync {
    fn lower<'g>(
        self,
        shape: [usize; N],
        graph: &mut Graph<'g>,
    ) -> Result<impl Finish<'g, U, T, N>>
    where
        Self: 'g;
}

/// A [`Second`] in a graph, in the form that each way of running it needs.
trait Finish<'g, U, T, const N: usize>: Copy + Sync + 'g {
    fn erased(self) -> Option<(Id, Function<'g>)>;

    fn on_host(self, work: &Work, windows: &dyn Windows<T, U>, take: Take<T, T>) -> Result<()>;

    fn in_graph(self, results: Operand<U, N>, graph: &mut Graph<'g>) -> Result<Id>;

    fn after(
        self,
        results: impl Source<N, Item = U>,
        context: &dyn RoutineContext,
    ) -> impl Source<N, Item = T>;
}

/// The result is the next item.
#[derive(Clone, Copy)]
struct Alone;

impl<T: Element, const N: usize> Second<T, T, N> for Alone {
    fn lower<'g>(self, _: [usize; N], _: &mut Graph<'g>) -> Result<impl Finish<'g, T, T, N>>
    where
        Self: 'g,
    {
        Ok(self)
    }
}

impl<'g, T: Element, const N: usize> Finish<'g, T, T, N> for Alone {
    fn erased(self) -> Option<(Id, Function<'g>)> {
        None
    }

    fn on_host(self, _: &Work, windows: &dyn Windows<T, T>, take: Take<T, T>) -> Result<()> {
        take(windows)
    }

    fn in_graph(self, results: Operand<T, N>, _: &mut Graph<'g>) -> Result<Id> {
        Ok(results.id)
    }

    fn after(
        self,
        results: impl Source<N, Item = T>,
        _: &dyn RoutineContext,
    ) -> impl Source<N, Item = T> {
        results
    }
}

/// A second source, and the function that takes its items.
#[derive(Clone, Copy)]
struct With<O, F>(O, F);

impl<U: Element, T: Element, O: Source<N>, F: Func<(U, O::Item), T>, const N: usize> Second<U, T, N>
    for With<O, F>
{
    fn lower<'g>(self, shape: [usize; N], graph: &mut Graph<'g>) -> Result<impl Finish<'g, U, T, N>>
    where
        Self: 'g,
    {
        let others = self.0.operand::<false>(graph)?;
        match graph.shape(others) {
            other if other == shape => Ok(With(others, (self.1, graph.body(&self.1)))),
            other => Err(error!(
                Shape,
                "cannot repeat a step of shape {shape:?} with a source of shape {other:?}"
            )),
        }
    }
}

impl<'g, U: Element, X: Element, T: Element, F, const N: usize> Finish<'g, U, T, N>
    for With<Operand<X, N>, (F, &'g F::Body)>
where
    F: Func<(U, X), T> + 'g,
{
    fn erased(self) -> Option<(Id, Function<'g>)> {
        Some((self.0.id, Function::new(self.1.1)))
    }

    fn on_host(self, work: &Work, windows: &dyn Windows<T, U>, take: Take<T, T>) -> Result<()> {
        let others = work.nth_input(work.operands.len() - 1, self.0).0;
        take(&combined(work.overlap(), windows, others, self.1.1.on_host()?.binary()))
    }

    fn in_graph(self, results: Operand<U, N>, graph: &mut Graph<'g>) -> Result<Id> {
        Ok(results.zip(self.0).map(of_pair(self.1.0)).operand::<false>(graph)?.id)
    }

    fn after(
        self,
        results: impl Source<N, Item = U>,
        context: &dyn RoutineContext,
    ) -> impl Source<N, Item = T> {
        results.zip(context.input(context.node().inputs.len() - 1, self.0)).map(of_pair(self.1.0))
    }
}

fn of_pair<U: Element, X: Element, T: Element>(
    combine: impl Func<(U, X), T>,
) -> impl Func<((U, X),), T> {
    f!(|(result, other): (U, X)| combine.call((result, other)))
}
