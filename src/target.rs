//! What skeletons write.

use std::marker::PhantomData;

use skel_core::{Edge, Result};
use skel_lang::{Address, Element};
use smallvec::SmallVec;

use crate::array::AnyTarget;
use crate::graph::tree::{Leaf, Tree};
use crate::graph::{Graph, Node};
use crate::skeleton::{
    Applied, Combined, Comparison, FoldedAt, InPlace, Partition, RedBlack, Sorted,
};
use crate::{Array, Func, IntoSource, Scan, Update, ViewMut, Window};

/// Where results go: `&mut Array`, a [`ViewMut`](crate::ViewMut), or a tuple of up to twelve targets
/// of one shape, whose items are then tuples. This trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a target of rank {N}",
    note = "borrow an array mutably, as in `&mut y`, or a part of it, as in `y.slice_mut(..)`"
)]
pub trait Target<const N: usize>: Sized {
    /// The type of its items.
    type Item: Element;

    /// Replaces each item by `function(item)`.
    ///
    /// ```
    /// # use skel::prelude::*;
    /// # let backend = Backend::auto()?;
    /// let mut y = Vector::from(vec![1, 2]);
    /// y.update(f!(|v| v * 10)).run(&backend)?;
    /// assert_eq!(y.read()?, [10, 20]);
    /// # Ok::<(), skel::Error>(())
    /// ```
    fn update<F: Func<(Self::Item,), Self::Item>>(
        self,
        function: F,
    ) -> Update<Self, Applied<F>, N> {
        Update::new(self, Applied(function))
    }

    /// Replaces each item by `function(item, other)`, with the item of `source` at its position.
    ///
    /// ```
    /// # use skel::prelude::*;
    /// # let backend = Backend::auto()?;
    /// let (x, mut y) = (Vector::from(vec![1, 2]), Vector::from(vec![10, 20]));
    /// y.update_with(&x, f!(|y, x| y - x)).run(&backend)?;
    /// assert_eq!(y.read()?, [9, 18]);
    /// # Ok::<(), skel::Error>(())
    /// ```
    fn update_with<S: IntoSource<N>, F>(
        self,
        source: S,
        function: F,
    ) -> Update<Self, Combined<S::Source, F>, N>
    where
        F: Func<(Self::Item, S::Item), Self::Item>,
    {
        Update::new(self, Combined(source.into_source(), function))
    }

    /// One red-black sweep of a stencil: first over the items whose indices have an even sum, then
    /// over the others, which see the new values.
    ///
    /// Each half sees the array as that half found it. [`Edge::Valid`] leaves the items alone
    /// whose window would cross the edge.
    ///
    /// ```
    /// # use skel::prelude::*;
    /// # let backend = Backend::auto()?;
    /// let mut u = Vector::from(vec![0, 0, 0, 8]);
    /// u.update_red_black([1], Edge::Valid, f!(|w| (w[-1] + w[1]) / 2)).run(&backend)?;
    /// assert_eq!(u.read()?, [0, 2, 4, 8]);
    /// # Ok::<(), skel::Error>(())
    /// ```
    fn update_red_black<F>(
        self,
        radius: [usize; N],
        edge: impl Into<[Edge<Self::Item>; N]>,
        function: F,
    ) -> Update<Self, RedBlack<Self::Item, F, N>, N>
    where
        F: Func<(Window<'static, Self::Item, N>,), Self::Item>,
    {
        Update::new(self, RedBlack { radius, edges: edge.into(), function })
    }

    /// Folds each `(address, value)` of `pairs` into its item, as `item = combine(item, value)`, as if
    /// in the order of the source. An [`Address`] is a row-major index or a position, and one out of
    /// range is a fault.
    ///
    /// Sums, `min`, `max`, bit operations and keeping the last run in parallel however the values
    /// fall, also field by field. Float sums repeat their bits, and are as accurate as
    /// [`Source::sum`](crate::Source::sum). With any other `combine`, one index takes its values one after another, which is
    /// slow when few take most of them. If it is associative, use [`by_label`](crate::Reduce::by_label).
    ///
    /// ```
    /// # use skel::prelude::*;
    /// # let backend = Backend::auto()?;
    /// let rolls = Vector::from(vec![2, 0, 2]);
    /// let mut counts = Vector::full([3], 0)?;
    /// counts.update_at(rolls.map(f!(|roll| (roll, 1))), f!(|a, b| a + b)).run(&backend)?;
    /// assert_eq!(counts.read()?, [1, 0, 2]);
    /// # Ok::<(), skel::Error>(())
    /// ```
    fn update_at<const M: usize, A: Address<N>, S, F>(
        self,
        pairs: S,
        combine: F,
    ) -> Update<Self, FoldedAt<S::Source, F, M>, N>
    where
        S: IntoSource<M, Item = (A, Self::Item)>,
        F: Func<(Self::Item, Self::Item), Self::Item>,
    {
        Update::new(self, FoldedAt(pairs.into_source(), combine))
    }

    /// As [`Source::partition`](crate::Source::partition), with the results in place of the items. It takes
    /// one spare copy, and an even number of passes. If a lone device's driver fails between two, the target
    /// still has all its items, in some order.
    ///
    /// ```
    /// # use skel::prelude::*;
    /// # let backend = Backend::auto()?;
    /// let mut years = Vector::from(vec![2026, 1969, 2001]);
    /// years.partition_in_place(3000, f!(|year| year)).run(&backend)?;
    /// assert_eq!(years.read()?, [1969, 2001, 2026]);
    /// # Ok::<(), skel::Error>(())
    /// ```
    fn partition_in_place<F>(self, buckets: usize, bucket: F) -> Update<Self, Partition<(), F>, N>
    where
        F: Func<(Self::Item,), usize>,
    {
        Update::new(self, Partition { source: (), buckets, bucket })
    }

    /// As [`Source::sort_by`](crate::Source::sort_by), with the results in place of the items.
    ///
    /// ```
    /// # use skel::prelude::*;
    /// # let backend = Backend::auto()?;
    /// let mut x = Vector::from(vec![2, 3, 1]);
    /// x.sort_in_place_by(f!(|a, b| a > b)).run(&backend)?;
    /// assert_eq!(x.read()?, [3, 2, 1]);
    /// # Ok::<(), skel::Error>(())
    /// ```
    fn sort_in_place_by<F, C: Comparison>(self, less: F) -> Update<Self, Sorted<F, C>, N>
    where
        F: Func<(Self::Item, Self::Item), C>,
    {
        Update::new(self, Sorted(less, PhantomData))
    }

    /// As [`Source::scan`](crate::Source::scan), with the results in place of the items.
    ///
    /// ```
    /// # use skel::prelude::*;
    /// # let backend = Backend::auto()?;
    /// let mut x = Vector::from(vec![1, 2, 3]);
    /// x.scan_in_place(0, f!(|a, b| a + b)).run(&backend)?;
    /// assert_eq!(x.read()?, [1, 3, 6]);
    /// # Ok::<(), skel::Error>(())
    /// ```
    fn scan_in_place<F>(
        self,
        start: Self::Item,
        combine: F,
    ) -> Scan<InPlace<Self>, Self::Item, F, N>
    where
        F: Func<(Self::Item, Self::Item), Self::Item>,
    {
        Scan::new(InPlace(self), start, combine)
    }

    /// The CPU's code for reading it.
    #[doc(hidden)]
    type Tree: Tree<Item = Self::Item> + 'static;

    /// Its arrays: one, or one for each field of its items, in order.
    #[doc(hidden)]
    fn arrays(&mut self) -> Result<SmallVec<[AnyTarget<'_>; 1]>>;

    /// The node of its items, as the run finds them.
    ///
    /// # Safety
    /// Its arrays are the run's targets from number `next` on.
    #[doc(hidden)]
    unsafe fn lower(graph: &mut Graph, next: &mut usize) -> Result<Node<Self::Tree, N>>;
}

macro_rules! arrays {
    ($($ty:ty),*) => {$(
        impl<T: Element, const N: usize> Target<N> for $ty {
            type Item = T;
            type Tree = Leaf<T, true>;

            #[inline]
            fn arrays(&mut self) -> Result<SmallVec<[AnyTarget<'_>; 1]>> {
                Ok([self.view_mut().erased()?].into())
            }

            unsafe fn lower(graph: &mut Graph, next: &mut usize) -> Result<Node<Self::Tree, N>> {
                *next += 1;
                // SAFETY: as promised.
                Ok(unsafe { graph.target(*next - 1) })
            }
        }
    )*};
}
arrays!(&mut Array<T, N>, ViewMut<'_, T, N>, &mut ViewMut<'_, T, N>);

macro_rules! tuple {
    ($($n:tt $D:ident)*) => {
        impl<$($D: Target<N>,)* const N: usize> Target<N> for ($($D,)*) {
            type Item = ($($D::Item,)*);
            type Tree = ($($D::Tree,)*);

            fn arrays(&mut self) -> Result<SmallVec<[AnyTarget<'_>; 1]>> {
                Ok([$(self.$n.arrays()?),*].into_iter().flatten().collect())
            }

            unsafe fn lower(graph: &mut Graph, next: &mut usize) -> Result<Node<Self::Tree, N>> {
                // SAFETY: as promised, and each takes its own.
                let fields = unsafe { ($($D::lower(graph, next)?,)*) };
                graph.zip(fields)
            }
        }
    };
}
skel_lang::for_each_tuple!(tuple);
