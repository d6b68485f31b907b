//! An array as a user function sees it.

use std::marker::PhantomData;
use std::ops::{Deref, Index, RangeBounds};
use std::slice;

use skel_core::fault::{Cause, Site};
use skel_core::ir::{Expr, Operator};
use skel_core::layout::Layout;
use skel_core::ty::{Space, Type};
use skel_macros::func;

use super::index::{Checked, Indexable, check, nth, require_below, staged_check};
use super::slice::{Items, Sequence, Slice, Sliced, Strided};
use crate::stage::{self, Count, Sym, constant};
use crate::{Element, Value, record};

/// A read-only pointer in a user function: into a stencil's tile, or else into an array.
#[derive(Clone, Copy)]
pub(super) struct Pointer<'a, T, const IN_TILE: bool>(pub *const T, PhantomData<&'a T>);

// SAFETY: it is a `&'a [T]` in all but its bounds, and elements are `Sync`.
unsafe impl<T: Element, const IN_TILE: bool> Send for Pointer<'_, T, IN_TILE> {}
// SAFETY: as above.
unsafe impl<T: Element, const IN_TILE: bool> Sync for Pointer<'_, T, IN_TILE> {}

impl<T: Element, const IN_TILE: bool> Pointer<'_, T, IN_TILE> {
    #[inline(always)]
    pub fn new(pointer: *const T) -> Self {
        Self(pointer, PhantomData)
    }

    /// The staged item at an [`offset`].
    pub fn load(this: Sym<Self>, offset: Sym<isize>) -> Sym<T> {
        Sym::new(Expr::Load(this.id(), offset.id()))
    }
}

/// `Σ at[axis] * strides[axis]`, over the first so many `axes`.
pub(super) fn offset<const N: usize>(
    strides: Sym<[isize; N]>,
    axes: usize,
    mut at: impl FnMut(isize) -> Sym<isize>,
) -> Sym<isize> {
    let terms = (0..axes.cast_signed()).map(|n| at(n).binary(Operator::Mul, nth(strides, n)));
    terms.reduce(|a, b| a.binary(Operator::Add, b)).unwrap_or_else(|| constant(0))
}

impl<T: Element, const IN_TILE: bool> Value for Pointer<'_, T, IN_TILE> {
    const TYPE: Type = Type::Pointer(&T::TYPE, if IN_TILE { Space::Tile } else { Space::Global });

    fn placeholder() -> Self {
        Self::new(std::ptr::null())
    }
}

/// An array or a view that a user function has captured.
///
/// Index it by `[usize; N]`, or by one index less for a row. A vector and a row are slices. Name this type
/// only to pass one on to a `#[skel::func]`.
#[derive(Clone, Copy)]
pub struct Captured<'a, T, const N: usize> {
    first: Pointer<'a, T, false>,
    shape: [usize; N],
    strides: [isize; N],
}

impl<'a, T: Element, const N: usize> Captured<'a, T, N> {
    /// # Safety
    /// Every position of `layout`, counted from `items`, is an item that is borrowed for `'a`.
    #[doc(hidden)]
    pub unsafe fn new(items: *const T, layout: Layout<N>) -> Self {
        let first = Pointer::new(items.wrapping_add(layout.offset));
        Self { first, shape: layout.shape, strides: layout.strides }
    }
}

#[inline(always)]
fn product<const N: usize>(shape: [usize; N]) -> usize {
    shape.into_iter().fold(1, usize::wrapping_mul)
}

struct product {}

impl product {
    /// Without a loop, which would hide the result's range.
    fn staged<const N: usize>((shape,): (Sym<[usize; N]>,)) -> Sym<usize> {
        let lens = (0..N.cast_signed()).map(|axis| nth(shape, axis).read());
        lens.reduce(|a, b| a.binary(Operator::Mul, b)).unwrap_or_else(|| constant(1))
    }
}

#[func]
impl<T: Element, const N: usize> Captured<'_, T, N> {
    /// The length of each axis.
    pub fn shape(&self) -> [usize; N] {
        self.shape
    }

    /// The number of items.
    pub fn len(&self) -> usize {
        product(self.shape)
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

impl<'a, T: Element, const N: usize> Value for Captured<'a, T, N> {
    const TYPE: Type =
        record!("Captured"; first: Pointer<'a, T, false>, shape: [usize; N], strides: [isize; N]);

    fn placeholder() -> Self {
        Self { first: Pointer::placeholder(), shape: [0; N], strides: [0; N] }
    }
}

impl<'a, T: Element, const N: usize> Captured<'a, T, N> {
    /// The first item whose position starts with `at`.
    #[inline(always)]
    fn address<const M: usize>(&self, at: Checked<[usize; M]>) -> *const T {
        let mut offset = 0;
        let mut axis = 0;
        while axis < M {
            let index = check(at.site(Cause::Index), at.0[axis], self.shape[axis]);
            offset += index.cast_signed() * self.strides[axis];
            axis += 1;
        }
        self.first.0.wrapping_offset(offset)
    }

    /// The items along the last axis. `M` is `N - 1`.
    #[inline(always)]
    fn row<const M: usize>(&self, at: Checked<[usize; M]>) -> &'a [T] {
        let first = self.address(at);
        let len = self.shape[M];
        assert!(
            self.strides[M] == 1 || len < 2,
            "a run gathers the arrays that are seen as slices"
        );
        // SAFETY: the row is inside the shape, and so inside the items, by `new`. They are adjacent (checked above).
        unsafe { slice::from_raw_parts(first, len) }
    }

    /// The staged twin of `row`. After a fault it is empty.
    #[track_caller]
    fn staged_row<const M: usize>(this: Sym<Self>, at: Sym<[usize; M]>) -> Strided {
        let (shape, strides) = (this.field(|this| &this.shape), this.field(|this| &this.strides));
        let site = Site::here(Cause::Index);
        let last = M.cast_signed();
        let check = |axis| require_below(site, nth(at, axis).into(), nth(shape, axis).into());
        let ok = Sym::all((0..last).map(check));
        stage::note_slice();
        Strided {
            first: this.field(|this| &this.first).handle().read(),
            start: ok.select(offset(strides, M, |axis| nth(at, axis).convert()), constant(0)),
            stride: nth(strides, last).read(),
            len: Count::from(nth(shape, last)).only_if(ok, 0.into()),
        }
    }
}

impl<T: Element, const N: usize> Index<Checked<[usize; N]>> for Captured<'_, T, N> {
    type Output = T;

    #[inline(always)]
    fn index(&self, at: Checked<[usize; N]>) -> &T {
        // SAFETY: the position is inside the shape, and so inside the items, by `new`.
        unsafe { &*self.address(at) }
    }
}

impl<T: Element, const N: usize> Indexable<[usize; N]> for Captured<'_, T, N> {
    type Item = T;

    fn item(this: Sym<Self>, at: Sym<[usize; N]>) -> Sym<T> {
        let shape = this.field(|this| &this.shape);
        let site = Site::here(Cause::Index);
        let offset = offset(this.field(|this| &this.strides), N, |axis| {
            staged_check(site, nth(at, axis).into(), nth(shape, axis).into()).sym().convert()
        });
        Pointer::load(this.field(|this| &this.first), offset)
    }
}

impl<T: Element> Index<Checked<usize>> for Captured<'_, T, 1> {
    type Output = T;

    #[inline(always)]
    fn index(&self, Checked(index, location): Checked<usize>) -> &T {
        &self[Checked([index], location)]
    }
}

impl<T: Element> Indexable<usize> for Captured<'_, T, 1> {
    type Item = T;

    fn item(this: Sym<Self>, index: Sym<usize>) -> Sym<T> {
        Self::item(this, stage::array([index]))
    }
}

macro_rules! rows {
    ($($N:literal: $Index:ty => |$at:ident| $native:expr, $staged:expr;)*) => {$(
        impl<T: Element> Index<Checked<$Index>> for Captured<'_, T, $N> {
            type Output = [T];

            #[inline(always)]
            fn index(&self, Checked($at, location): Checked<$Index>) -> &[T] {
                self.row(Checked($native, location))
            }
        }

        impl<T: Element> Indexable<$Index> for Captured<'_, T, $N> {
            type Item = Slice<T>;

            fn item(this: Sym<Self>, $at: Sym<$Index>) -> Sym<Slice<T>> {
                Items::Strided(Self::staged_row(this, $staged)).slice()
            }
        }
    )*};
}
rows! {
    2: usize => |row| [row], stage::array([row]);
    3: [usize; 2] => |at| at, at;
    4: [usize; 3] => |at| at, at;
}

impl<T: Element> Deref for Captured<'_, T, 1> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        self.row(Checked::here([]))
    }
}

impl<T: Element> Sequence for Captured<'_, T, 1> {
    type Item = T;

    fn items(this: Sym<Self>) -> Items {
        Items::Strided(Self::staged_row(this, stage::array([])))
    }
}

macro_rules! into_iterator {
    ($($ty:ty),*) => {$(
        impl<'a, T: Element> IntoIterator for $ty {
            type Item = &'a T;
            type IntoIter = slice::Iter<'a, T>;

            #[inline(always)]
            fn into_iter(self) -> Self::IntoIter {
                self.row(Checked::here([])).iter()
            }
        }
    )*};
}
into_iterator!(Captured<'a, T, 1>, &Captured<'a, T, 1>);

impl<T: Element, R: RangeBounds<usize>> Index<Sliced<R>> for Captured<'_, T, 1> {
    type Output = [T];

    #[inline(always)]
    fn index(&self, range: Sliced<R>) -> &[T] {
        &(**self)[range]
    }
}
