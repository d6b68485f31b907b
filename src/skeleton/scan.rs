//! Scan.

use skel_core::Result;
use skel_core::layout::{Lines, ScanOrder};
use skel_lang::Element;

use super::reducer::Reducer;
use super::segmented::{Flags, LineStarts, Never, Restarts};
use super::update::Change;
use crate::graph::tree::{Leaf, Tree};
use crate::graph::{Graph, Node, Operand, Skeleton};
use crate::{Backend, Func, IntoSource, Source, Target, Update};

/// A running fold of items of rank `N`. See [`Source::scan`] and [`Target::scan_in_place`].
#[derive(Clone, Copy)]
#[must_use = "a skeleton does nothing until it is run"]
pub struct Scan<S, T, F, const N: usize, C = Never> {
    pub(super) source: S,
    pub(super) reducer: Reducer<T, F>,
    pub(super) order: ScanOrder,
    pub(super) axis: Option<usize>,
    /// Where the fold starts afresh.
    pub(super) restarts: C,
}

/// The target that a scan both reads and writes.
pub struct InPlace<D>(pub(crate) D);

impl<S, T, F, const N: usize> Scan<S, T, F, N> {
    pub(crate) fn new(source: S, start: T, combine: F) -> Self {
        let reducer = Reducer::new("scan", start, combine);
        Self { source, reducer, order: ScanOrder::default(), axis: None, restarts: Never }
    }
}

impl<S, T, F, const N: usize, C: Restarts<N>> Scan<S, T, F, N, C> {
    /// Leaves each item out of its own result, so that the first result is the start value.
    pub fn exclusive(mut self) -> Self {
        self.order.exclusive = true;
        self
    }

    /// Runs from the last item to the first. Results stay at their own positions, and the lower
    /// index is still the left operand.
    pub fn backward(mut self) -> Self {
        self.order.backward = true;
        self
    }

    /// Scans each line along `axis` by itself.
    pub fn along(self, axis: usize) -> Scan<S, T, F, N, C::Along> {
        let Self { source, reducer, order, restarts, .. } = self;
        Scan { source, reducer, order, axis: Some(axis), restarts: restarts.along() }
    }

    /// Scans each segment by itself. A set flag marks a segment's lowest index, in both directions.
    ///
    /// ```
    /// # use skel::prelude::*;
    /// # let backend = Backend::auto()?;
    /// let (x, flags) = (Vector::from(vec![1, 2, 3, 4]), Vector::from(vec![false, false, true, false]));
    /// assert_eq!(x.scan(0, f!(|a, b| a + b)).segmented(&flags).run(&backend)?.read()?, [1, 3, 3, 7]);
    /// # Ok::<(), skel::Error>(())
    /// ```
    pub fn segmented<G: IntoSource<N, Item = bool>>(
        self,
        flags: G,
    ) -> Scan<S, T, F, N, Flags<G::Source>>
    where
        C: Restarts<N, Along = LineStarts>,
    {
        let Self { source, reducer, order, axis, .. } = self;
        Scan { source, reducer, order, axis, restarts: Flags(flags.into_source()) }
    }
}

impl<S, T: Copy, F: Copy, const N: usize, C: Copy> Scan<S, T, F, N, C> {
    /// The same scan of another source.
    pub(super) fn of<R>(&self, source: R) -> Scan<R, T, F, N, C> {
        let Self { reducer, order, axis, restarts, .. } = *self;
        Scan { source, reducer, order, axis, restarts }
    }
}

impl<T: Element, F: Func<(T, T), T>, const N: usize, C> Scan<Operand<T, N>, T, F, N, C> {
    /// Scans its lines, without regard to restarts.
    pub(super) fn lower_lines<'g>(&self, graph: &mut Graph<'g>) -> Result<Operand<T, N>>
    where
        F: 'g,
    {
        let items = self.source;
        let order = self.order;
        let shape = graph.shape(self.source);
        let lines = Lines::of(&shape, self.axis)?;
        let reducer = self.reducer.lower(graph);
        let scan = Skeleton::Scan(reducer.erased(), lines, order);
        graph.skeleton(scan, &[items.id], shape, move |call| {
            let reducer = skel_cpu::Reducer { start: call.start(), ..reducer.on_host(&call)? };
            let items = call.input(items).0;
            let lines = call.lines;
            let output = call.output();
            match call.skeleton {
                // A cluster first asks each member for its total.
                Skeleton::Reduce(..) => call.cpu.reduce(items, lines, reducer, output),
                _ => call.cpu.scan(items, lines, order, reducer, output),
            }
        })
    }
}

impl<S: Source<N, Item = T>, T: Element, F: Func<(T, T), T>, const N: usize, C: Restarts<N>>
    Source<N> for Scan<S, T, F, N, C>
{
    type Item = T;
    type Tree = Leaf<T>;

    fn lower<'g, const SHARED: bool>(&self, graph: &mut Graph<'g>) -> Result<Node<Self::Tree, N>>
    where
        Self: 'g,
    {
        C::lower(self.of(self.source.lower::<SHARED>(graph)?), graph)
    }
}

impl<T: Element, F: Func<(T, T), T>, const N: usize, C: Restarts<N>> Change<T, N>
    for Scan<(), T, F, N, C>
{
    fn lower<'g, R: Tree<Item = T> + 'g>(
        &'g self,
        target: Node<R, N>,
        graph: &mut Graph<'g>,
    ) -> Result<Operand<T, N>> {
        C::lower(self.of(target), graph)
    }
}

impl<D: Target<N, Item = T>, T: Element, F: Func<(T, T), T>, const N: usize, C: Restarts<N>>
    Scan<InPlace<D>, T, F, N, C>
{
    /// Replaces the target's items by their scan.
    ///
    /// # Errors
    /// As [`Source::run_into`].
    pub fn run(self, backend: &Backend) -> Result<()> {
        self.update().run(backend)
    }

    /// See [`Source::explain`].
    ///
    /// # Errors
    /// As [`Source::shape`].
    pub fn explain(self, backend: &Backend) -> Result<String> {
        self.update().explain(backend)
    }

    fn update(self) -> Update<D, Scan<(), T, F, N, C>, N> {
        let change = self.of(());
        Update::new(self.source.0, change)
    }
}
