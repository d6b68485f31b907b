//! Parts of an array, each item of which stays on its rank.

use std::ops::{Bound, Range, RangeBounds};

use skel::{Backend, Element, Result};
use skel_core::error;

use crate::sink::Sink;
use crate::source::{Rows, collect, split};
use crate::split::{Split, inside};
use crate::{Array, Cluster, Source};

/// A box of an [`Array`], to read.
#[must_use]
pub struct View<'a, T, const N: usize>(&'a Array<T, N>, Ranges<N>);

/// A box of an [`Array`], to write.
#[must_use]
pub struct ViewMut<'a, T, const N: usize>(pub(crate) &'a mut Array<T, N>, pub(crate) Ranges<N>);

/// The items at one index of an axis, which has the other `M` axes. See [`Array::index_axis`].
#[derive(Clone, Copy)]
#[must_use = "a skeleton does nothing until it is run"]
pub struct Section<'a, T, const N: usize, const M: usize> {
    array: &'a Array<T, N>,
    axis: usize,
    index: usize,
}

/// A start and an end on each axis. They are checked when the view is run.
#[derive(Clone, Copy)]
pub(crate) struct Ranges<const N: usize>([(usize, usize); N]);

impl<const N: usize> Ranges<N> {
    pub fn new(shape: [usize; N], ranges: [impl RangeBounds<usize>; N]) -> Self {
        Self(std::array::from_fn(|axis| {
            let start = match ranges[axis].start_bound() {
                Bound::Included(&start) => start,
                Bound::Excluded(before) => before.saturating_add(1),
                Bound::Unbounded => 0,
            };
            let end = match ranges[axis].end_bound() {
                Bound::Included(last) => last.saturating_add(1),
                Bound::Excluded(&end) => end,
                Bound::Unbounded => shape[axis],
            };
            (start, end)
        }))
    }

    fn layout<T: Element>(self, array: &Array<T, N>) -> Result<([usize; N], Split)> {
        let (ranges, shape) = (self.0.map(|(start, end)| start..end), array.shape());
        if ranges.iter().zip(shape).any(|(range, len)| range.start > range.end || range.end > len) {
            return Err(error!(Shape, "the ranges {ranges:?} do not fit the shape {shape:?}"));
        }
        Ok((ranges.each_ref().map(Range::len), array.split.within(ranges[0].clone())))
    }

    /// Where those `rows` of the view are in `block`.
    fn local(self, block: Range<usize>, rows: Range<usize>) -> [Range<usize>; N] {
        let (mut ranges, first) = (self.0.map(|(start, end)| start..end), self.0[0].0);
        ranges[0] = inside(&block, first + rows.start..first + rows.end);
        ranges
    }
}

impl<T: Element, const N: usize> Array<T, N> {
    /// The items within a range on each axis.
    pub fn slice(&self, ranges: [impl RangeBounds<usize>; N]) -> View<'_, T, N> {
        View(self, Ranges::new(self.shape(), ranges))
    }

    /// As [`slice`](Self::slice), to write to.
    pub fn slice_mut(&mut self, ranges: [impl RangeBounds<usize>; N]) -> ViewMut<'_, T, N> {
        let ranges = Ranges::new(self.shape(), ranges);
        ViewMut(self, ranges)
    }
}

// `N - 1` cannot be written in a type, so there is an `impl` for each rank.
macro_rules! index_axis {
    ($($N:literal $M:literal),*) => {$(
        impl<T: Element> Array<T, $N> {
            /// The items at `index` on `axis`. Running it gives every rank a copy.
            pub fn index_axis(&self, axis: usize, index: usize) -> Section<'_, T, $N, $M> {
                Section { array: self, axis, index }
            }
        }
    )*};
}
index_axis!(1 0, 2 1, 3 2, 4 3);

impl<T: Element, const N: usize, const M: usize> Section<'_, T, N, M> {
    /// Gives every rank all of it.
    ///
    /// # Errors
    /// If the axis or the index does not exist, or as [`Array::gather`].
    pub fn run(self, cluster: &Cluster) -> Result<skel::Array<T, M>> {
        let Self { array, axis, index } = self;
        cluster.collective(("index_axis", axis, index), || {
            let (shape, mut ranges) = (array.shape(), Ranges::new(array.shape(), [..; N]));
            let absent = || error!(Shape, "the shape {shape:?} has no axis {axis}");
            *ranges.0.get_mut(axis).ok_or_else(absent)? = (index, index.saturating_add(1));
            let view = View(array, ranges);
            let parts = collect(view, &split(view, cluster)?, cluster)?;
            let whole = parts.collect_on(0..cluster.ranks(), cluster)?.expect("every rank gets it");
            whole.reshape(std::array::from_fn(|n| shape[n + usize::from(n >= axis)]))
        })
    }
}

impl<T, const N: usize> Clone for View<'_, T, N> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const N: usize> Copy for View<'_, T, N> {}

impl<T: Element, const N: usize> Source<N> for View<'_, T, N> {
    type Item = T;

    fn shape(&self) -> Result<[usize; N]> {
        Ok(self.1.layout(self.0)?.0)
    }

    fn split(&self) -> Result<Option<Split>> {
        Ok(Some(self.1.layout(self.0)?.1))
    }

    fn ready(self, _: &Split, _: &Cluster) -> Result<impl Rows<N, Item = T>> {
        Ok(self)
    }
}

impl<T: Element, const N: usize> Rows<N> for View<'_, T, N> {
    type Item = T;

    fn rows(&self, rows: Range<usize>) -> impl skel::Source<N, Item = T> {
        self.0.local.slice(self.1.local(self.0.rows(), rows))
    }
}

impl<T: Element, const N: usize> Source<N> for &Array<T, N> {
    type Item = T;

    fn shape(&self) -> Result<[usize; N]> {
        Ok(Array::shape(self))
    }

    fn split(&self) -> Result<Option<Split>> {
        Ok(Some(self.split.clone()))
    }

    fn ready(self, _: &Split, _: &Cluster) -> Result<impl Rows<N, Item = T>> {
        Ok(self.slice([..; N]))
    }
}

impl<T: Element, const N: usize> Rows<N> for Array<T, N> {
    type Item = T;

    fn rows(&self, rows: Range<usize>) -> impl skel::Source<N, Item = T> {
        self.local.slice_axis(0, inside(&Array::rows(self), rows))
    }
}

impl<T: Element, const N: usize> ViewMut<'_, T, N> {
    /// Its shape and its split.
    pub(crate) fn layout(&self) -> Result<([usize; N], Split)> {
        self.1.layout(self.0)
    }

    pub(crate) fn rows(&mut self, rows: Range<usize>) -> skel::ViewMut<'_, T, N> {
        let ranges = self.1.local(Array::rows(self.0), rows);
        self.0.local.slice_mut(ranges)
    }
}

impl<T: Element, const N: usize> Sink<T, N> for ViewMut<'_, T, N> {
    fn take(
        &mut self,
        rows: Range<usize>,
        items: impl skel::Source<N, Item = T>,
        backend: &Backend,
    ) -> Result<()> {
        items.run_into(self.rows(rows), backend)
    }
}
