//! Changing a target in place.

use std::marker::PhantomData;

use skel_core::{Edge, Result, bail};
use skel_lang::Element;

use crate::array::AnyTarget;
use crate::graph::tree::Tree;
use crate::graph::{Graph, Id, Node, Operand, Request};
use crate::run::{Effect, Invocation};
use crate::{Backend, Func, Source, Target, Window, f};

/// A change to a target. See [`Target::update`].
#[must_use = "a skeleton does nothing until it is run"]
pub struct Update<D, C, const N: usize> {
    pub(super) target: D,
    pub(super) change: C,
}

/// What an update does.
pub trait Change<T, const N: usize> {
    /// Gives the node of the items that replace those of `target`.
    fn lower<'g, R: Tree<Item = T> + 'g>(
        &'g self,
        target: Node<R, N>,
        graph: &mut Graph<'g>,
    ) -> Result<Operand<T, N>>;
}

/// A [`Change`] that makes each new item of the old one at its position.
pub trait Pointwise<T, const N: usize>: Change<T, N> {}

impl<T, F, const N: usize> Pointwise<T, N> for Applied<F> where Self: Change<T, N> {}
impl<T, S, F, const N: usize> Pointwise<T, N> for Combined<S, F> where Self: Change<T, N> {}

/// A change to a target of the type `D`.
struct Changing<'c, D, C, const N: usize>(&'c C, PhantomData<D>);

impl<D: Target<N>, C: Change<D::Item, N>, const N: usize> Request for Changing<'_, D, C, N> {
    fn lower<'g>(&'g self, graph: &mut Graph<'g>) -> Result<Id> {
        // SAFETY: it is only ever run on the arrays of a `D`.
        let target = unsafe { D::lower(graph, &mut 0) }?;
        Ok(self.0.lower(target, graph)?.id)
    }
}

impl<D: Target<N>, C: Change<D::Item, N>, const N: usize> Update<D, C, N> {
    pub(crate) fn new(target: D, change: C) -> Self {
        Self { target, change }
    }

    /// Makes the change. On a device it only queues the work.
    ///
    /// # Errors
    /// As [`Source::run_into`].
    pub fn run(mut self, backend: &Backend) -> Result<()> {
        self.with_invocation(None, |invocation| invocation.on(backend).map(drop))
    }

    /// See [`Source::explain`]. The target stays as it is.
    ///
    /// # Errors
    /// As [`Source::shape`].
    pub fn explain(mut self, backend: &Backend) -> Result<String> {
        self.with_invocation(None, |invocation| invocation.explain(backend))
    }

    pub(super) fn with_invocation<R>(
        &mut self,
        total: Option<AnyTarget>,
        take: impl FnOnce(Invocation) -> Result<R>,
    ) -> Result<R> {
        let request = &Changing::<D, C, N>(&self.change, PhantomData);
        let mut targets = self.target.arrays()?;
        let effect = if total.is_some() { Effect::Measure } else { Effect::Update };
        targets.extend(total.map(|total| AnyTarget { memory: total.memory, ..total }));
        take(Invocation { request, targets: &mut targets, rank: N, effect })
    }
}

#[derive(Clone, Copy)]
pub struct Applied<F>(pub(crate) F);

impl<T: Element, F: Func<(T,), T>, const N: usize> Change<T, N> for Applied<F> {
    fn lower<'g, R: Tree<Item = T> + 'g>(
        &'g self,
        target: Node<R, N>,
        graph: &mut Graph<'g>,
    ) -> Result<Operand<T, N>> {
        target.map(self.0).operand::<false>(graph)
    }
}

#[derive(Clone, Copy)]
pub struct Combined<S, F>(pub(crate) S, pub(crate) F);

impl<T: Element, S: Source<N>, F: Func<(T, S::Item), T>, const N: usize> Change<T, N>
    for Combined<S, F>
{
    fn lower<'g, R: Tree<Item = T> + 'g>(
        &'g self,
        target: Node<R, N>,
        graph: &mut Graph<'g>,
    ) -> Result<Operand<T, N>> {
        let others = self.0.lower::<false>(graph)?;
        let combine = self.1;
        let (shape, other) = (graph.shape(target), graph.shape(others));
        if shape != other {
            bail!(
                Shape,
                "cannot update a target of shape {shape:?} with a source of shape {other:?}"
            );
        }
        target
            .zip(others)
            .map(f!(|(item, other)| combine.call((item, other))))
            .operand::<false>(graph)
    }
}

#[derive(Clone, Copy)]
pub struct RedBlack<T, F, const N: usize> {
    pub(crate) radius: [usize; N],
    pub(crate) edges: [Edge<T>; N],
    pub(crate) function: F,
}

impl<T: Element, F: Func<(Window<'static, T, N>,), T>, const N: usize> Change<T, N>
    for RedBlack<T, F, N>
{
    // Red goes to a temporary and black comes back: no more traffic than two sweeps in place, and
    // no race, whichever neighbours the function reads.
    fn lower<'g, R: Tree<Item = T> + 'g>(
        &'g self,
        target: Node<R, N>,
        graph: &mut Graph<'g>,
    ) -> Result<Operand<T, N>> {
        let Self { radius, edges, function } = *self;
        let shape = graph.shape(target);
        let is_fixed = edges.map(|edge| matches!(edge, Edge::Valid));
        let margin: [usize; N] = std::array::from_fn(|n| if is_fixed[n] { radius[n] } else { 0 });
        let edges: [_; N] =
            std::array::from_fn(|n| if is_fixed[n] { Edge::Clamp } else { edges[n] });
        let sweep = |colour: usize| {
            f!(|w: Window<'static, T, N>| {
                let at = w.position();
                let mut sum = 0;
                let mut is_free = true;
                for axis in 0..N {
                    sum += at[axis];
                    is_free &= (at[axis] >= margin[axis]) & (at[axis] + margin[axis] < shape[axis]);
                }
                if is_free & (sum % 2 == colour) { function.call((w,)) } else { w[[0; N]] }
            })
        };
        let red = target.map_overlap(radius, edges, sweep(0));
        red.map_overlap(radius, edges, sweep(1)).operand::<false>(graph)
    }
}
