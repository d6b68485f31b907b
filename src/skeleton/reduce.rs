//! Reduce.

use skel_core::Result;
use skel_core::layout::Lines;
use skel_cpu::shortcut::Shortcut;
use skel_lang::Element;

use super::product::AsProduct;
use super::reducer::Reducer;
use super::{Lazy, lazy};
use crate::graph::tree::Leaf;
use crate::graph::{Graph, Node, Operand, Skeleton};
use crate::{Func, Source};

/// A fold of the items of rank `N`, which gives a [`Scalar`](crate::Scalar). See [`Source::reduce`].
#[derive(Clone, Copy)]
#[must_use = "a skeleton does nothing until it is run"]
pub struct Reduce<S, T, F, const N: usize> {
    pub(super) source: S,
    pub(super) reducer: Reducer<T, F>,
}

impl<S: Source<N, Item = T>, T: Element, F: Func<(T, T), T>, const N: usize> Reduce<S, T, F, N> {
    pub(crate) fn new(source: S, start: T, combine: F) -> Self {
        Self { source, reducer: Reducer::new("reduce", start, combine) }
    }

    /// Lets the operands be reordered, and gives it the name of a built-in reduction.
    pub(crate) fn commuting(self, name: &'static str) -> Self {
        Self { reducer: Reducer { name, commutes: true, ..self.reducer }, ..self }
    }

    /// # Safety
    /// Its source is a map or a zip of a [`Plain`] first, and both have the types that `shortcut` asks for.
    pub(super) unsafe fn with_shortcut(self, shortcut: Shortcut) -> Self {
        Self { reducer: Reducer { shortcut: Some(shortcut), ..self.reducer }, ..self }
    }

    /// Folds all items, or those along `axis`. Gives the length of a line too.
    pub(super) fn fold<'g, const SHARED: bool, const M: usize>(
        &self,
        axis: Option<usize>,
        graph: &mut Graph<'g>,
    ) -> Result<(Operand<T, M>, usize)>
    where
        Self: 'g,
    {
        let items = self.source.operand::<SHARED>(graph)?;
        self.reducer.fold(items, axis, graph)
    }
}

impl<T: Element, F: Func<(T, T), T>> Reducer<T, F> {
    pub(super) fn fold<'g, const N: usize, const M: usize>(
        &self,
        items: Operand<T, N>,
        axis: Option<usize>,
        graph: &mut Graph<'g>,
    ) -> Result<(Operand<T, M>, usize)>
    where
        F: 'g,
    {
        let shape = graph.shape(items);
        let reducer = self.lower(graph);
        let lines = Lines::of(&shape, axis)?;
        let kept =
            std::array::from_fn(|n| shape[n + usize::from(axis.is_some_and(|axis| n >= axis))]);
        let reduce = Skeleton::Reduce(reducer.erased(), lines);
        let totals = graph.skeleton(reduce, &[items.id], kept, move |call| {
            let reducer = reducer.on_host(&call)?;
            call.cpu.reduce(call.input(items).0, call.lines, reducer, call.output())
        });
        Ok((totals?, lines.len))
    }
}

impl<S: Source<N, Item = T>, T: Element, F: Func<(T, T), T>, const N: usize> Source<0>
    for Reduce<S, T, F, N>
{
    type Item = T;
    type Tree = Leaf<T>;
    const COMPUTES: bool = S::COMPUTES;

    fn lower<'g, const SHARED: bool>(&self, graph: &mut Graph<'g>) -> Result<Node<Self::Tree, 0>>
    where
        Self: 'g,
    {
        Ok(self.fold::<SHARED, 0>(None, graph)?.0)
    }
}

#[derive(Clone, Copy)]
struct Along<R>(R, usize);

// `N - 1` cannot be written in a type, so there is an `impl` for each rank.
macro_rules! along {
    ($($N:literal $M:literal),*) => {$(
        impl<S: Source<$N, Item = T>, T: Element, F: Func<(T, T), T>> Reduce<S, T, F, $N> {
            /// Folds only along `axis`, which the result lacks. Row sums are `sum().along(1)`.
            pub fn along(self, axis: usize) -> Lazy<impl Source<$M, Item = T>, T> {
                lazy(Along(self, axis))
            }
        }

        impl<S: Source<$N, Item = T>, T: Element, F: Func<(T, T), T>> Source<$M> for Along<Reduce<S, T, F, $N>> {
            type Item = T;
            type Tree = Leaf<T>;
            const COMPUTES: bool = S::COMPUTES;

            fn lower<'g, const SHARED: bool>(&self, graph: &mut Graph<'g>) -> Result<Node<Self::Tree, $M>> where Self: 'g {
                let Self(ref reduce @ Reduce { ref source, ref reducer }, axis) = *self;
                if const { $N >= 3 } && graph.gpu.is_none() && !graph.is_split
                    && let Some(totals) = source.give_sides(AsProduct::<_, _, SHARED, $M> { reducer, axis, graph })
                {
                    return totals;
                }
                Ok(reduce.fold::<SHARED, $M>(Some(axis), graph)?.0)
            }
        }
    )*};
}
along!(1 0, 2 1, 3 2, 4 3);

/// The numbers for a [`Shortcut`], which the CPU can read without what is made of them.
#[derive(Clone, Copy)]
pub(super) struct Plain<S>(pub S);

impl<S: Source<N>, const N: usize> Source<N> for Plain<S> {
    type Item = S::Item;
    type Tree = S::Tree;
    const COMPUTES: bool = S::COMPUTES;

    fn lower<'g, const SHARED: bool>(&self, graph: &mut Graph<'g>) -> Result<Node<Self::Tree, N>>
    where
        Self: 'g,
    {
        let numbers = self.0.lower::<SHARED>(graph)?;
        graph.operand(numbers);
        Ok(numbers)
    }
}
