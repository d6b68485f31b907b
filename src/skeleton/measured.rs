//! An update whose new items are reduced in the same pass.

use std::marker::PhantomData;

use skel_core::Result;
use skel_lang::{Element, Number, Summable};

use super::builtin;
use super::reducer::Reducer;
use super::update::{Change, Pointwise};
use crate::func::{Body, Function};
use crate::graph::tree::Tree;
use crate::graph::{Graph, Node, Operand, Skeleton};
use crate::{Backend, Func, Scalar, Target, Update};

/// A change to a target, and a function of each new item. See [`Update::map`].
#[must_use = "a skeleton does nothing until it is run"]
pub struct Measured<D, C, G, U, const N: usize> {
    update: Update<D, C, N>,
    measure: G,
    result: PhantomData<U>,
}

/// A change to a target that also gives a [`Scalar`]. See [`Update::map`].
#[must_use = "a skeleton does nothing until it is run"]
pub struct Total<D, C, U, const N: usize> {
    update: Update<D, C, N>,
    total: PhantomData<U>,
}

impl<D: Target<N>, C: Pointwise<D::Item, N>, const N: usize> Update<D, C, N> {
    /// Goes on to reduce what `measure` makes of the new items, in the pass that writes them.
    ///
    /// ```
    /// # use skel::prelude::*;
    /// # let backend = Backend::auto()?;
    /// let mut x = Vector::from(vec![1, 2, 3]);
    /// let squares = x.update(f!(|v| v + 1)).map(f!(|v| v * v)).sum().run(&backend)?;
    /// assert_eq!((x.read()?, squares.get()?), (&[2, 3, 4][..], 29));
    /// # Ok::<(), skel::Error>(())
    /// ```
    pub fn map<U: Element, G: Func<(D::Item,), U>>(self, measure: G) -> Measured<D, C, G, U, N> {
        Measured { update: self, measure, result: PhantomData }
    }
}

impl<D: Target<N>, C: Pointwise<D::Item, N>, G: Func<(D::Item,), U>, U: Element, const N: usize>
    Measured<D, C, G, U, N>
{
    /// As [`Source::reduce`](crate::Source::reduce).
    pub fn reduce(
        self,
        start: U,
        combine: impl Func<(U, U), U>,
    ) -> Total<D, impl Change<D::Item, N>, U, N> {
        self.by(Reducer::new("reduce", start, combine))
    }

    /// As [`Source::sum`](crate::Source::sum).
    pub fn sum(self) -> Total<D, impl Change<D::Item, N>, U, N>
    where
        U: Summable,
    {
        self.by(Reducer::builtin("sum", U::placeholder(), builtin::add()))
    }

    /// As [`Source::min`](crate::Source::min).
    pub fn min(self) -> Total<D, impl Change<D::Item, N>, U, N>
    where
        U: Number,
    {
        self.by(Reducer::builtin("min", U::GREATEST, builtin::min()))
    }

    /// As [`Source::max`](crate::Source::max).
    pub fn max(self) -> Total<D, impl Change<D::Item, N>, U, N>
    where
        U: Number,
    {
        self.by(Reducer::builtin("max", U::LEAST, builtin::max()))
    }

    fn by<F: Func<(U, U), U>>(
        self,
        reducer: Reducer<U, F>,
    ) -> Total<D, Totalled<C, G, U, F>, U, N> {
        let Self { update: Update { target, change }, measure, .. } = self;
        Total {
            update: Update { target, change: Totalled { change, measure, reducer } },
            total: PhantomData,
        }
    }
}

impl<D: Target<N>, C: Change<D::Item, N>, U: Element, const N: usize> Total<D, C, U, N> {
    /// Makes the change, and gives the total. On a device it only queues the work.
    ///
    /// # Errors
    /// As [`Source::run_into`](crate::Source::run_into).
    pub fn run(mut self, backend: &Backend) -> Result<Scalar<U>> {
        Scalar::created(|mut total| {
            total.set_shape([1; 4])?;
            self.update
                .with_invocation(Some(total), |invocation| invocation.on(backend))
                .map(|_| [1; 4])
        })
    }
}

/// Its run has a total of the type `U`.
struct Totalled<C, G, U, F> {
    change: C,
    measure: G,
    reducer: Reducer<U, F>,
}

impl<T: Element, C, G, U: Element, F, const N: usize> Change<T, N> for Totalled<C, G, U, F>
where
    C: Pointwise<T, N>,
    G: Func<(T,), U>,
    F: Func<(U, U), U>,
{
    fn lower<'g, R: Tree<Item = T> + 'g>(
        &'g self,
        target: Node<R, N>,
        graph: &mut Graph<'g>,
    ) -> Result<Operand<T, N>> {
        let items = self.change.lower(target, graph)?;
        let measure = graph.body(&self.measure);
        let reducer = self.reducer.lower(graph);
        let skeleton = Skeleton::Measured(Function::new(measure), reducer.erased());
        graph.skeleton(skeleton, &[items.id], graph.shape(items), move |call| {
            let measure = measure.on_host()?.unary();
            let reducer = reducer.on_host(&call)?;
            let items = &call.operands[0];
            // SAFETY: its one input is `items`, and `Total::run` has made a total of the type `U`.
            unsafe { call.cpu.measured(items, call.output(), measure, reducer, call.total()) }
        })
    }
}
