//! What skeletons read: the entry to all of them. A trait cannot be split, so each group of its methods is a
//! macro, in a file of its own.

mod folds;
mod into_source;
mod orderings;
mod products;
mod recurrences;
mod transforms;
mod unzip;
mod views;
mod windows;

use std::ops::RangeBounds;

use skel_core::transform::Direction;
use skel_core::{Edge, Result};
use skel_lang::{Arithmetic, Element, Float, Number, Summable, Value};

use crate::array::{Above, Below, Ranges, Rank, assert_storable};
use crate::graph::tree::Tree;
use crate::graph::{Arena, Graph, Id, Node, Operand, Request, RoutineContext};
use crate::run::{self, Effect, Invocation};
use crate::skeleton::statistic::{self, Moments, statistic};
use crate::skeleton::{
    Alike, BoxMean, Comparison, Enumerated, Filter, Matmul, Partition, Reshaped, Separable, Sort,
    Stencil, TakesSides, Weighed, Weights, builtin, lazy, viewed,
};
use crate::{
    Array, Backend, Complex, Fft, Func, InverseRealFft, Lazy, Map, MapOverlap, Reduce, Scan,
    Statistic, Sweep, Target, Window, Zip, f,
};
use folds::{builtin, extremum, folds};
pub use into_source::IntoSource;
use orderings::orderings;
use products::products;
use recurrences::recurrences;
use transforms::transforms;
use unzip::Unzip;
use views::views;
use windows::windows;

/// Items in a shape of rank `N`: an array, a view, or a skeleton that has not run yet.
///
/// Every method but [`run`](Self::run) and [`run_into`](Self::run_into) only builds another source.
/// A run plans the whole chain, and fuses what it can: [`explain`](Self::explain) tells how. Between the
/// passes that are left, a pooled temporary holds the items. This trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a source of rank {N}",
    note = "borrow an array, as in `&x`; for a slice, write `View::from(slice)`"
)]
#[must_use = "a skeleton does nothing until it is run"]
pub trait Source<const N: usize>: Copy + Send + Sync {
    /// The type of its items.
    type Item: Element;

    /// The shape that running it gives.
    ///
    /// # Errors
    /// If shapes differ where they must not, or an argument is out of range.
    fn shape(&self) -> Result<[usize; N]> {
        let arena = Arena::new();
        let mut graph = Graph::new(&arena, None, &[]);
        self.lower::<false>(&mut graph).map(|node| graph.shape(node))
    }

    /// Tells what [`run`](Self::run) would do on `backend`, and does none of it: the passes, what is fused
    /// into each, and the bytes that each moves. The wording may change in any release.
    ///
    /// ```
    /// # use skel::prelude::*;
    /// # let backend = Backend::auto()?;
    /// let x = Vector::full([1000], 1.0_f32)?;
    /// let plan = x.min().zip(x.max()).explain(&backend)?;
    /// assert!(plan.ends_with("1 pass, 0 temporaries\n1. min, max, side by side: reads 4000 bytes, writes 8"));
    /// # Ok::<(), skel::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`shape`](Self::shape).
    fn explain(&self, backend: &Backend) -> Result<String> {
        run::explain::<Self::Item>(&Whole(self), backend)
    }

    /// Computes the items into a new array. On a device it only queues the work.
    ///
    /// # Errors
    /// As [`shape`](Self::shape), or if memory runs out. A fault in a user function is an error
    /// here on the CPU, and on a device when a result that depends on it is read.
    fn run(self, backend: &Backend) -> Result<Array<Self::Item, N>> {
        const { assert_storable::<Self::Item>() };
        run::collect(&Whole(&self), backend)
    }

    /// Computes the items into an array, a mutable view, or a tuple of them.
    ///
    /// ```
    /// # use skel::prelude::*;
    /// # let backend = Backend::auto()?;
    /// let x = Vector::from(vec![7, 8]);
    /// let (mut halves, mut odd) = (Vector::full([2], 0)?, Vector::full([2], false)?);
    /// x.map(f!(|v| (v / 2, v % 2 == 1))).run_into((&mut halves, &mut odd), &backend)?;
    /// assert_eq!((halves.read()?, odd.read()?), (&[3, 4][..], &[true, false][..]));
    /// # Ok::<(), skel::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`run`](Self::run), or if the target's shape differs. A fault spoils the target: reading
    /// it gives that fault until all of it is written again. Other errors leave it as it was.
    fn run_into(
        self,
        mut target: impl Target<N, Item = Self::Item>,
        backend: &Backend,
    ) -> Result<()> {
        let request = &Whole(&self);
        let targets = &mut target.arrays()?;
        Invocation { request, targets, rank: N, effect: Effect::Overwrite }.on(backend).map(drop)
    }

    /// Computes tuples into a new array for each field, of which there may be twelve.
    ///
    /// # Errors
    /// As [`run`](Self::run).
    fn unzip(self, backend: &Backend) -> Result<<Self::Item as Unzip<N>>::Arrays>
    where
        Self::Item: Unzip<N>,
    {
        Self::Item::arrays(|targets| {
            let request = &Whole(&self);
            Ok(Invocation { request, targets, rank: N, effect: Effect::Create }.on(backend)?.shape)
        })
    }

    /// Applies `function` to each item.
    ///
    /// ```
    /// # use skel::prelude::*;
    /// # let backend = Backend::auto()?;
    /// let x = Vector::from(vec![1.0, 2.0]);
    /// let gain = 3.0_f32;
    /// assert_eq!(x.map(f!(|v| gain * v)).run(&backend)?.read()?, [3.0, 6.0]);
    /// # Ok::<(), skel::Error>(())
    /// ```
    fn map<U: Element, F: Func<(Self::Item,), U>>(self, function: F) -> Map<Self, F, U> {
        Map::new(self, function)
    }

    /// Pairs its items with those of another source of the same shape. See also [`zip`](crate::zip).
    fn zip<S: IntoSource<N>>(self, other: S) -> Zip<(Self, S::Source)> {
        crate::zip((self, other))
    }

    /// Gives `(position, item)`.
    ///
    /// ```
    /// # use skel::prelude::*;
    /// # let backend = Backend::auto()?;
    /// let x = Vector::from(vec![7, 9]);
    /// assert_eq!(x.enumerate().run(&backend)?.read()?, [([0], 7), ([1], 9)]);
    /// # Ok::<(), skel::Error>(())
    /// ```
    fn enumerate(self) -> impl Source<N, Item = ([usize; N], Self::Item)> {
        Enumerated(self)
    }

    views!();
    folds!();
    products!();
    recurrences!();
    windows!();
    orderings!();
    transforms!();

    /// The CPU's code for its maps and zips.
    #[doc(hidden)]
    type Tree: Tree<Item = Self::Item>;

    /// Whether it may hold a map.
    #[doc(hidden)]
    const COMPUTES: bool = true;

    /// Checks its shapes, and adds its nodes to `graph`. If it may be `SHARED` with another part of the
    /// chain, each of its maps gets a loop of its own, so that a schedule can store it.
    ///
    /// It has no default, and users cannot name `Graph`: that seals the trait.
    #[doc(hidden)]
    fn lower<'g, const SHARED: bool>(&self, graph: &mut Graph<'g>) -> Result<Node<Self::Tree, N>>
    where
        Self: 'g;

    /// Hands its two sides to `taker`, if it is a zip of two or a map of one.
    #[doc(hidden)]
    fn give_sides<'g, V: TakesSides<'g, Self::Item, N>>(&self, _taker: V) -> Option<V::Output>
    where
        Self: 'g,
    {
        None
    }

    /// The same as `lower`, as the input of a skeleton or a view.
    #[doc(hidden)]
    fn operand<'g, const SHARED: bool>(
        &self,
        graph: &mut Graph<'g>,
    ) -> Result<Operand<Self::Item, N>>
    where
        Self: 'g,
    {
        let node = self.lower::<SHARED>(graph)?;
        Ok(graph.operand(node))
    }
}

/// All the items of a source of rank `N`.
pub struct Whole<'s, S, const N: usize>(pub &'s S);

impl<S: Source<N>, const N: usize> Request for Whole<'_, S, N> {
    fn lower<'g>(&'g self, graph: &mut Graph<'g>) -> Result<Id> {
        Ok(self.0.operand::<false>(graph)?.id)
    }
}

impl dyn RoutineContext + '_ {
    /// Computes `source` into an array that the user never sees.
    pub(crate) fn temporary<S: Source<N>, const N: usize>(
        &self,
        source: S,
    ) -> Result<Array<S::Item, N>> {
        Array::created(|array| self.create(&Whole(&source), array))
    }

    /// Computes `source` as the routine's results.
    pub(crate) fn give<const N: usize>(&self, source: impl Source<N>) -> Result<()> {
        self.finish(&Whole(&source))
    }
}
