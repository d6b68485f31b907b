//! Reading an array.

use std::marker::PhantomData;

use skel_core::layout::Layout;
use skel_core::{Result, bail};
use skel_lang::Element;

use super::{AnyView, Array, Backing, Geometry, Storage};

/// Some of an array's items, in some order, without a copy.
///
/// A range or an axis that does not fit is an error when the view is run.
///
/// ```
/// # use skel::prelude::*;
/// # let backend = Backend::auto()?;
/// let m = Matrix::from_vec([2, 3], vec![1, 2, 3, 4, 5, 6])?;
/// assert_eq!(m.slice([0..2, 1..3]).transpose().run(&backend)?.read()?, [2, 5, 3, 6]);
/// # Ok::<(), skel::Error>(())
/// ```
#[derive(Clone, Copy)]
#[must_use]
pub struct View<'a, T, const N: usize> {
    backing: Backing<'a>,
    pub(crate) geometry: Geometry<N>,
    item: PhantomData<&'a T>,
}

impl<'a, T: Element, const N: usize> View<'a, T, N> {
    fn new(backing: Backing<'a>, geometry: Geometry<N>) -> Self {
        Self { backing, geometry, item: PhantomData }
    }

    pub(super) fn of(storage: &'a Storage<T>, geometry: Geometry<N>) -> Self {
        Self::new(Backing::Stored(storage), geometry)
    }

    /// # Safety
    /// Every position of `layout` is an item of `backing`, of the type `T`.
    pub(crate) unsafe fn from_parts(backing: Backing<'a>, layout: Layout<N>) -> Self {
        Self::new(backing, Geometry::of(layout))
    }

    pub(super) fn with<const M: usize>(self, geometry: Geometry<M>) -> View<'a, T, M> {
        View::new(self.backing, geometry)
    }

    /// As [`Array::read`], if its items are adjacent and in order.
    ///
    /// # Errors
    /// As that, or if they are not. Run the view first then.
    pub fn read(&self) -> Result<&'a [T]> {
        let (items, layout) = self.on_host_with_layout()?;
        if layout.items() > 0 && !layout.is_contiguous() {
            bail!(Shape, "the items of this view are not adjacent; run it first");
        }
        // SAFETY: the layout picks just these items, which are borrowed for `'a`.
        Ok(unsafe { std::slice::from_raw_parts(items.add(layout.offset), layout.items()) })
    }

    #[inline]
    pub(crate) fn erased(&self) -> Result<AnyView<'a>> {
        Ok(AnyView {
            backing: self.backing,
            layout: self.geometry.layout()?.widen(),
            item: const { &T::TYPE },
        })
    }

    /// An address, and where its items lie from there. They are borrowed for `'a`.
    #[inline]
    pub(crate) fn on_host_with_layout(&self) -> Result<(*const T, Layout<N>)> {
        let layout = self.geometry.layout()?;
        Ok((self.backing.host()?.cast(), layout))
    }
}

/// Borrows host data. A device gets a fresh copy on every run.
impl<'a, T: Element> From<&'a [T]> for View<'a, T, 1> {
    fn from(items: &'a [T]) -> Self {
        Self::new(Backing::of_slice(items), Geometry::whole([items.len()]))
    }
}

impl<'a, T: Element> From<&'a Vec<T>> for View<'a, T, 1> {
    fn from(items: &'a Vec<T>) -> Self {
        items.as_slice().into()
    }
}

impl<'a, T: Element, const K: usize> From<&'a [T; K]> for View<'a, T, 1> {
    fn from(items: &'a [T; K]) -> Self {
        items.as_slice().into()
    }
}

impl<'a, T: Element, const N: usize> From<&'a Array<T, N>> for View<'a, T, N> {
    fn from(array: &'a Array<T, N>) -> Self {
        array.view()
    }
}
