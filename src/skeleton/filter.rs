//! Filter.

use std::sync::atomic::Ordering::Relaxed;

use skel_core::Result;
use skel_lang::{Arithmetic, Element, Float, Number, Summable};

use super::statistic::{self, Moments, Statistic, statistic};
use super::{Lazy, lazy};
use crate::array::assert_storable;
use crate::graph::{Graph, Id, Operand, Request, Skeleton};
use crate::run::{self, Effect, Invocation};
use crate::{Backend, Func, Reduce, Scalar, Source, Target, Vector, f};

/// The items that pass a test, in row-major order. See [`Source::filter`].
///
/// It is no [`Source`], since its length is known only once it has run. `S` gives each item with
/// whether it is kept.
#[derive(Clone, Copy)]
#[must_use = "a skeleton does nothing until it is run"]
pub struct Filter<S, const N: usize>(pub(crate) S);

impl<S: Source<N, Item = (bool, T)>, T: Element, const N: usize> Filter<S, N> {
    /// Applies `function` to the kept items, and to no others.
    pub fn map<U: Element>(
        self,
        function: impl Func<(T,), U>,
    ) -> Filter<impl Source<N, Item = (bool, U)>, N> {
        Filter(self.0.map(f!(|(keep, item)| (
            keep,
            if keep { function.call((item,)) } else { U::placeholder() }
        ))))
    }

    /// Collects the kept items. It waits for their number, and on a device the result takes room
    /// for all items.
    ///
    /// # Errors
    /// As [`Source::run`].
    pub fn run(self, backend: &Backend) -> Result<Vector<T>> {
        const { assert_storable::<T>() };
        run::collect(&self, backend)
    }

    /// Writes the kept items to the start of `target`, and leaves the rest of it alone. Their
    /// number stays on the device, so nothing waits.
    ///
    /// ```
    /// # use skel::prelude::*;
    /// # let backend = Backend::auto()?;
    /// let x = Vector::from(vec![1, 2, 3]);
    /// let mut odd = Vector::full([3], 0)?;
    /// let count = x.filter(f!(|v| v % 2 == 1)).run_into(&mut odd, &backend)?;
    /// assert_eq!((count.get()?, odd.read()?), (2, &[1, 3, 0][..]));
    /// # Ok::<(), skel::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`Source::run_into`], or if `target` lacks room for all items.
    pub fn run_into(
        self,
        mut target: impl Target<1, Item = T>,
        backend: &Backend,
    ) -> Result<Scalar<usize>> {
        let targets = &mut target.arrays()?;
        let invocation = Invocation { request: &self, targets, rank: 1, effect: Effect::Update };
        Ok(invocation.on(backend)?.kept.expect("a filter counts"))
    }

    /// See [`Source::explain`]. The bytes that it writes are those of keeping every item.
    ///
    /// # Errors
    /// As [`Source::shape`].
    pub fn explain(&self, backend: &Backend) -> Result<String> {
        run::explain::<T>(self, backend)
    }
}

impl<S: Source<N, Item = (bool, T)>, T: Element, const N: usize> Request for Filter<S, N> {
    fn lower<'g>(&'g self, graph: &mut Graph<'g>) -> Result<Id> {
        let items = self.0.operand::<false>(graph)?;
        pack(items, graph)
    }
}

fn pack<T: Element, const N: usize>(items: Operand<(bool, T), N>, graph: &mut Graph) -> Result<Id> {
    let len = graph[items.id].len();
    let kept = graph.skeleton(Skeleton::Filter, &[items.id], [len], move |call| {
        let (items, len) = call.input(items);
        call.kept.store(call.cpu.filter(items, len, call.output())?, Relaxed);
        Ok(())
    });
    Ok(kept?.id)
}

/// A built-in reduction to the type `$T`.
macro_rules! builtin {
    ($T:ty) => { Reduce<impl Source<N, Item = $T>, $T, impl Func<($T, $T), $T>, N> };
}

/// These take the kept items as they come, in one pass, and store none.
impl<S: Source<N, Item = (bool, T)>, T: Element, const N: usize> Filter<S, N> {
    /// The number of kept items.
    ///
    /// ```
    /// # use skel::prelude::*;
    /// # let backend = Backend::auto()?;
    /// let m = Matrix::from([[3, -1], [4, 1]]);
    /// let positive = m.filter(f!(|v| v > 0));
    /// assert_eq!(positive.count().zip(positive.sum()).run(&backend)?.get()?, (3, 8));
    /// assert_eq!(positive.count().along(1).run(&backend)?.read()?, [1, 2]);
    /// # Ok::<(), skel::Error>(())
    /// ```
    pub fn count(self) -> builtin!(usize) {
        self.0.map(f!(|(keep, _)| keep as usize)).sum().commuting("count")
    }

    /// As [`Source::sum`], of the kept items.
    pub fn sum(self) -> builtin!(T)
    where
        T: Summable,
    {
        self.or(T::placeholder()).sum()
    }

    /// As [`Source::product`], of the kept items.
    pub fn product(self) -> builtin!(T)
    where
        T: Arithmetic,
    {
        self.or(T::one()).product()
    }

    /// As [`Source::min`], of the kept items.
    pub fn min(self) -> builtin!(T)
    where
        T: Number,
    {
        self.or(T::GREATEST).min()
    }

    /// As [`Source::max`], of the kept items.
    pub fn max(self) -> builtin!(T)
    where
        T: Number,
    {
        self.or(T::LEAST).max()
    }

    /// As [`Source::mean`], of the kept items.
    pub fn mean(self) -> statistic!(T, (T, usize))
    where
        T: Float,
    {
        let counted = self.map(f!(|item| (item, 1_usize)));
        Statistic::new(counted.sum().commuting("mean"), f!(|(sum, count), _| sum / T::of(count)))
    }

    /// As [`Source::variance`], of the kept items.
    pub fn variance(self) -> statistic!(T, Moments<T>)
    where
        T: Float,
    {
        statistic::pooled_variance(self.map(statistic::moments()).or([T::zero(); 4]))
    }

    /// As [`Source::reduce`], of the kept items.
    pub fn reduce(
        self,
        start: T,
        combine: impl Func<(T, T), T>,
    ) -> Lazy<impl Source<0, Item = T>, T> {
        let join = f!(|(has_left, left): (bool, T), (has_right, right): (bool, T)| {
            let total = if has_left && has_right {
                combine.call((left, right))
            } else if has_left {
                left
            } else {
                right
            };
            (has_left | has_right, total)
        });
        lazy(self.0.reduce((true, start), join).map(f!(|(_, total)| total)))
    }

    /// All items, with `other` in place of those that are not kept.
    fn or(self, other: T) -> impl Source<N, Item = T> {
        self.0.map(f!(|(keep, item)| if keep { item } else { other }))
    }
}
