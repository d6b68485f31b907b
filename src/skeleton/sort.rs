//! A stable merge sort, which goes back and forth between its target and one spare.

use std::cmp::Ordering;
use std::marker::PhantomData;

use skel_core::Result;
use skel_core::layout::Lines;
use skel_lang::Element;

use super::update::Change;
use crate::array::Geometry;
use crate::func::{Body, Function};
use crate::graph::tree::{Leaf, Tree};
use crate::graph::{Comparator, Graph, Node, Operand, Skeleton, binary};
use crate::{Func, Source, f};

/// The items of rank `N` in the order of a comparison. See [`Source::sort_by`].
#[derive(Clone, Copy)]
#[must_use = "a skeleton does nothing until it is run"]
pub struct Sort<S, F, const N: usize, C = bool> {
    source: S,
    compare: F,
    axis: Option<usize>,
    answer: PhantomData<C>,
}

/// What a comparison gives: whether its first argument comes before its second, or an `Ordering`.
#[diagnostic::on_unimplemented(
    message = "a comparison gives `bool` or `Ordering`, and not `{Self}`"
)]
pub trait Comparison: Element {
    fn less<T: Element>(compare: impl Func<(T, T), Self>) -> impl Func<(T, T), bool>;
}

impl Comparison for bool {
    fn less<T: Element>(compare: impl Func<(T, T), Self>) -> impl Func<(T, T), bool> {
        compare
    }
}

impl Comparison for Ordering {
    fn less<T: Element>(compare: impl Func<(T, T), Self>) -> impl Func<(T, T), bool> {
        f!(|a: T, b: T| compare.call((a, b)).is_lt())
    }
}

impl<S, F, const N: usize, C> Sort<S, F, N, C> {
    pub(crate) fn new(source: S, compare: F) -> Self {
        Self { source, compare, axis: None, answer: PhantomData }
    }

    /// Sorts each line along `axis` by itself.
    ///
    /// ```
    /// # use skel::prelude::*;
    /// # let backend = Backend::auto()?;
    /// let m = Matrix::from([[4, 2], [1, 3]]);
    /// let sorted = m.sort_by(f!(|a, b| a < b));
    /// assert_eq!(sorted.along(1).run(&backend)?.read()?, [2, 4, 1, 3]);
    /// assert_eq!(sorted.along(0).run(&backend)?.read()?, [1, 2, 4, 3]);
    /// # Ok::<(), skel::Error>(())
    /// ```
    pub fn along(self, axis: usize) -> Self {
        Self { axis: Some(axis), ..self }
    }
}

impl<S: Source<N>, F: Func<(S::Item, S::Item), C>, const N: usize, C: Comparison> Source<N>
    for Sort<S, F, N, C>
{
    type Item = S::Item;
    type Tree = Leaf<S::Item>;

    fn lower<'g, const SHARED: bool>(&self, graph: &mut Graph<'g>) -> Result<Node<Self::Tree, N>>
    where
        Self: 'g,
    {
        let items = self.source.operand::<SHARED>(graph)?;
        let less = C::less(self.compare);
        let lines = Lines::of(&graph.shape(items), self.axis)?;
        let Some(axis) = self.axis.filter(|_| lines.inner > 1) else {
            return sort_rows(items, lines, &less, graph);
        };
        // Merges pass over the lines many times, so it pays to lay them out as rows.
        let mut axes = std::array::from_fn(|n| n);
        axes.swap(axis, N - 1);
        let swapped = move |it: Geometry<N>| it.permute(axes);
        let rows = Lines { outer: lines.count(), inner: 1, ..lines };
        let sorted = sort_rows(graph.view(items, &swapped)?, rows, &less, graph)?;
        graph.view(sorted, &swapped)
    }
}

#[derive(Clone, Copy)]
pub struct Sorted<F, C>(pub(crate) F, pub(crate) PhantomData<C>);

impl<T: Element, F: Func<(T, T), C>, C: Comparison, const N: usize> Change<T, N> for Sorted<F, C> {
    fn lower<'g, R: Tree<Item = T> + 'g>(
        &'g self,
        target: Node<R, N>,
        graph: &mut Graph<'g>,
    ) -> Result<Operand<T, N>> {
        let items = graph.operand(target);
        sort_rows(items, Lines::whole(graph[items.id].len()), &C::less(self.0), graph)
    }
}

fn sort_rows<'g, T: Element, const N: usize>(
    items: Operand<T, N>,
    rows: Lines,
    less: &(impl Func<(T, T), bool> + 'g),
    graph: &mut Graph<'g>,
) -> Result<Operand<T, N>> {
    let less = graph.body(less);
    let on_host = graph.keep(binary(Function::new(less), move || Ok(less.on_host()?.binary())));
    let sort = Skeleton::Sort(Function::new(less), rows, Comparator { less: on_host, lists: None });
    graph.skeleton(sort, &[items.id], graph.shape(items), move |call| {
        let Skeleton::Sort(_, rows, Comparator { lists, .. }) = *call.skeleton else {
            unreachable!()
        };
        call.cpu.sort(call.input(items).0, (rows, lists), less.on_host()?.binary(), call.sides())
    })
}
