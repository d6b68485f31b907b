//! Slices. Natively they are std's. Staged, they are a stretch of a captured array, or of a fixed one.

use std::marker::PhantomData;
use std::ops::{self, Bound, Index, IndexMut, RangeBounds};
use std::panic::Location;

use skel_core::fault::{self, Cause, Site};
use skel_core::ir::{Expr, Operator};
use skel_core::ty::{Space, Type};
use skel_macros::library;

use super::index::{Indexable, check, require_below};
use super::range::{AnyRange, Ends};
use crate::stage::{self, Count, Handle, Receiver, Sym, constant};
use crate::{Value, record};

/// The staged type of `[T]`. A slice of a fixed array has no such value, and only exists while staging.
#[derive(Clone, Copy)]
pub struct Slice<T> {
    first: Address<T>,
    start: isize,
    stride: isize,
    len: usize,
}

/// Has the place of a pointer into a captured array.
#[derive(Clone, Copy)]
struct Address<T>(#[expect(dead_code)] usize, PhantomData<T>);

impl<T: Value> Value for Address<T> {
    const TYPE: Type = Type::Pointer(&T::TYPE, Space::Global);

    fn placeholder() -> Self {
        Self(0, PhantomData)
    }
}

impl<T: Value> Value for Slice<T> {
    const TYPE: Type = record!("Slice"; first: Address<T>, start: isize, stride: isize, len: usize);

    fn placeholder() -> Self {
        Self { first: Address::placeholder(), start: 0, stride: 0, len: 0 }
    }

    fn __variable(value: Sym<Self>) -> Sym<Self> {
        match Self::items(value) {
            Items::Strided(_) => value.stored(),
            Items::Fixed { array, .. } if array.is_variable() => value,
            Items::Fixed { array, start, len } => {
                Items::Fixed { array: array.stored(), start, len }.slice()
            }
        }
    }
}

/// Where the items of a [`Sequence`] are.
#[derive(Clone, Copy)]
pub enum Items {
    Fixed { array: Handle, start: Count, len: Count },
    Strided(Strided),
}

/// The items at `start + n * stride` from the pointer `first`.
#[derive(Clone, Copy)]
pub struct Strided {
    pub(super) first: Handle,
    pub(super) start: Sym<isize>,
    pub(super) stride: Sym<isize>,
    pub(super) len: Count,
}

impl Strided {
    fn offset(self, n: Count) -> Sym<isize> {
        let steps: Sym<isize> = n.sym().convert::<isize>().binary(Operator::Mul, self.stride);
        if self.start.integer() == Some(0) {
            steps
        } else {
            self.start.binary(Operator::Add, steps)
        }
    }

    fn load(self, offset: Sym<isize>) -> Handle {
        let Type::Pointer(&item, _) = self.first.ty() else { unreachable!("it is a pointer") };
        Handle::new(item, Expr::Load(self.first.id(), offset.id()))
    }
}

impl Items {
    pub(super) fn len(self) -> Count {
        let (Self::Fixed { len, .. } | Self::Strided(Strided { len, .. })) = self;
        len
    }

    /// The item at an index that is in range.
    pub(super) fn at(self, index: Count) -> Handle {
        match self {
            Self::Fixed { array, start, .. } => array.item(start + index),
            Self::Strided(items) => items.load(items.offset(index)),
        }
    }

    /// The item at any index. After a fault, it is the first of the whole array.
    #[track_caller]
    pub(super) fn checked(self, index: Count) -> Handle {
        let ok = require_below(Site::here(Cause::Index), index, self.len());
        match self {
            Self::Fixed { array, start, .. } => array.item((start + index).only_if(ok, 0.into())),
            Self::Strided(items) => items.load(ok.select(items.offset(index), constant(0))),
        }
    }

    /// `len` of them, from number `from` on.
    fn within(self, from: Count, len: Count) -> Self {
        match self {
            Self::Fixed { array, start, .. } => Self::Fixed { array, start: start + from, len },
            Self::Strided(items) => {
                Self::Strided(Strided { start: items.offset(from), len, ..items })
            }
        }
    }

    pub(super) fn slice<T: Value>(self) -> Sym<Slice<T>> {
        let Self::Strided(Strided { first, start, stride, len }) = self else {
            return Sym::at(Handle::of_object(Slice::<T>::TYPE, self));
        };
        Sym::new(Expr::Aggregate(vec![first.id(), start.id(), stride.id(), len.sym().id()]))
    }
}

/// What has a slice's methods: a slice, a fixed array, or a captured vector.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a slice on a device",
    note = "a fixed array, a captured vector and a row `m[i]` of a captured matrix are"
)]
pub trait Sequence: Value {
    /// The type of its items.
    type Item: Value;

    #[doc(hidden)]
    fn items(this: Sym<Self>) -> Items;
}

impl<T: Value, const K: usize> Sequence for [T; K] {
    type Item = T;

    fn items(this: Sym<Self>) -> Items {
        Items::Fixed { array: this.deref().handle(), start: 0.into(), len: K.into() }
    }
}

impl<T: Value> Sequence for Slice<T> {
    type Item = T;

    fn items(this: Sym<Self>) -> Items {
        if let Some(items) = this.handle().object() {
            return *items;
        }
        Items::Strided(Strided {
            first: this.field(|this| &this.first).handle().read(),
            start: this.field(|this| &this.start).read(),
            stride: this.field(|this| &this.stride).read(),
            len: this.field(|this| &this.len).into(),
        })
    }
}

impl<T: Value> Indexable<usize> for Slice<T> {
    type Item = T;

    fn item(this: Sym<Self>, index: Sym<usize>) -> Sym<T> {
        Sym::at(Self::items(this).checked(index.into()))
    }
}

/// The staged coercion to `&[T]` or `&mut [T]`.
pub fn as_slice<S: Sequence>(items: Sym<S>) -> Sym<Slice<S::Item>> {
    let slice: Sym<Slice<S::Item>> = S::items(items).slice();
    Sym::at(slice.handle().as_reference(items.handle().is_reference()))
}

/// The staged `items[range]`. After a fault it is empty.
#[track_caller]
pub fn slice<S: Sequence>(items: Sym<S>, range: Sym<impl AnyRange<usize>>) -> Sym<Slice<S::Item>> {
    let items = S::items(items);
    let Ends { start, end, is_inclusive } = AnyRange::ends(range);
    let start = start.map_or(0.into(), Count::from);
    let end = end.map(Count::from);
    let end = end.map_or(items.len(), |end| if is_inclusive { end.saturating_next() } else { end });
    let limits = [(Cause::SliceEnd, end, items.len()), (Cause::SliceStart, start, end)];
    let mut checks = Vec::new();
    for (cause, value, bound) in limits {
        let ok = value.is_at_most(bound);
        stage::require(ok, Site::here(cause), value.sym().convert(), bound.sym().convert());
        checks.push(ok);
    }
    let ok = Sym::all(checks);
    items.within(start.only_if(ok, 0.into()), (end - start).only_if(ok, 0.into())).slice()
}

/// The range of a slice in a native body, as [`Checked`](super::Checked) is an index.
pub struct Sliced<R>(R, &'static Location<'static>);

impl<R: RangeBounds<usize>> Sliced<R> {
    /// A range that the caller wrote.
    #[inline(always)]
    #[track_caller]
    pub fn here(range: R) -> Self {
        Self(range, Location::caller())
    }

    #[inline(always)]
    fn within(self, len: usize) -> ops::Range<usize> {
        let start = if let Bound::Included(&start) = self.0.start_bound() { start } else { 0 };
        let end = match self.0.end_bound() {
            Bound::Included(last) => last.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => len,
        };
        let site = |cause| Site { cause, location: Some(self.1) };
        if end > len {
            fault::raise(site(Cause::SliceEnd), end as u64, len as u64);
        }
        if start > end {
            fault::raise(site(Cause::SliceStart), start as u64, end as u64);
        }
        start..end
    }
}

impl<T, R: RangeBounds<usize>> Index<Sliced<R>> for [T] {
    type Output = [T];

    #[inline(always)]
    fn index(&self, range: Sliced<R>) -> &[T] {
        &self[range.within(self.len())]
    }
}

impl<T, R: RangeBounds<usize>> IndexMut<Sliced<R>> for [T] {
    #[inline(always)]
    fn index_mut(&mut self, range: Sliced<R>) -> &mut [T] {
        let range = range.within(self.len());
        &mut self[range]
    }
}

/// The one method that the others are built on.
pub trait SliceLength: Sequence {
    #[doc(hidden)]
    fn __method_len(&self, this: Receiver<Self>, (): ()) -> Sym<usize> {
        Self::items(this.place).len().sym()
    }
}

impl<S: Sequence> SliceLength for S {}

#[library(staged)]
impl<S: Sequence<Item = T> + Indexable<usize, Item = T>, T: Value> SliceMethods<T> for S {
    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    fn get(&self, index: usize) -> Option<T> {
        if index < self.len() { Some(self[index]) } else { None }
    }

    fn first(&self) -> Option<T> {
        self.get(0)
    }

    fn last(&self) -> Option<T> {
        self.get(self.len() - 1)
    }

    fn fill(&mut self, value: T) {
        for n in 0..self.len() {
            self[n] = value;
        }
    }

    fn reverse(&mut self) {
        for n in 0..self.len() / 2 {
            self.swap(n, self.len() - 1 - n);
        }
    }

    fn swap(&mut self, i: usize, j: usize) {
        let first = self[i];
        self[i] = self[j];
        self[j] = first;
    }
}

/// `swap` with faults for panics.
pub trait NativeSwap {
    #[doc(hidden)]
    fn __native_swap(&mut self, i: usize, j: usize);
}

impl<T> NativeSwap for [T] {
    #[inline(always)]
    #[track_caller]
    fn __native_swap(&mut self, i: usize, j: usize) {
        let site = Site::here(Cause::Index);
        let len = self.len();
        self.swap(check(site, i, len), check(site, j, len));
    }
}
