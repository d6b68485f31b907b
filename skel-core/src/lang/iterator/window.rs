//! All the items of a window, in row-major order.

use super::Iterable;
use super::stream::Stream;
use crate::Element;
use crate::ir::Operator;
use crate::lang::captured::{Pointer, offset};
use crate::lang::{Window, nth};
use crate::stage::{Count, Sym};

impl<'w, T: Element, const N: usize> Window<'w, T, N> {
    /// All its items, in row-major order.
    #[inline(always)]
    pub fn iter(
        &self,
    ) -> impl DoubleEndedIterator<Item = &'w T> + ExactSizeIterator + Clone + use<'w, T, N> {
        self.into_iter()
    }
}

/// The items of a window from number `next`, which is at `at`, up to number `end`.
#[derive(Clone)]
pub struct WindowItems<'w, T, const N: usize> {
    window: Window<'w, T, N>,
    at: [usize; N],
    next: usize,
    end: usize,
}

impl<'w, T: Element, const N: usize> WindowItems<'w, T, N> {
    /// # Safety
    /// `at` is below the window's span.
    #[inline(always)]
    unsafe fn item(&self, at: [usize; N]) -> &'w T {
        let Window { centre, strides, before, .. } = self.window;
        let mut offset = 0;
        for axis in 0..N {
            offset += (at[axis].cast_signed() - before[axis]) * strides[axis];
        }
        // SAFETY: it is inside the window, as promised, and so inside the tile.
        unsafe { &*centre.0.offset(offset) }
    }
}

impl<'w, T: Element, const N: usize> Iterator for WindowItems<'w, T, N> {
    type Item = &'w T;

    #[inline(always)]
    fn next(&mut self) -> Option<&'w T> {
        if self.next == self.end {
            return None;
        }
        // SAFETY: it is the position of an item.
        let item = unsafe { self.item(self.at) };
        self.next += 1;
        let mut carry = true;
        for axis in (0..N).rev() {
            self.at[axis] += usize::from(carry);
            carry = self.at[axis] == self.window.span[axis];
            self.at[axis] = if carry { 0 } else { self.at[axis] };
        }
        Some(item)
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.end - self.next, Some(self.end - self.next))
    }
}

impl<T: Element, const N: usize> DoubleEndedIterator for WindowItems<'_, T, N> {
    #[inline(always)]
    fn next_back(&mut self) -> Option<Self::Item> {
        self.end = (self.next..self.end).next_back()?;
        let (mut at, mut rest) = ([0; N], self.end);
        for axis in (0..N).rev() {
            (at[axis], rest) = (rest % self.window.span[axis], rest / self.window.span[axis]);
        }
        // SAFETY: they are remainders of the span.
        Some(unsafe { self.item(at) })
    }
}

impl<T: Element, const N: usize> ExactSizeIterator for WindowItems<'_, T, N> {}

macro_rules! into_iterator {
    ($($ty:ty),*) => {$(
        impl<'w, T: Element, const N: usize> IntoIterator for $ty {
            type Item = &'w T;
            type IntoIter = WindowItems<'w, T, N>;

            #[inline(always)]
            fn into_iter(self) -> Self::IntoIter {
                WindowItems { window: self.to_owned(), at: [0; N], next: 0, end: self.span.iter().product() }
            }
        }
    )*};
}
into_iterator!(Window<'w, T, N>, &Window<'w, T, N>);

impl<T: Element, const N: usize> Iterable for Window<'_, T, N> {
    type Item = T;

    fn stream(this: Sym<Self>) -> Stream {
        let this = this.deref().read();
        let (centre, strides) =
            (this.field(|this| &this.centre).handle(), this.field(|this| &this.strides));
        let (before, span) = (this.field(|this| &this.before), this.field(|this| &this.span));
        let span = move |axis| Count::from(nth(span, axis));
        // The items in one step along the axis before `axis`.
        let items_from =
            move |axis| (axis..N.cast_signed()).map(span).fold(1.into(), |a: Count, b| b * a);
        Stream::dense(items_from(0), move |n| {
            let offset = offset(strides, N, |axis| {
                let steps = n / items_from(axis + 1);
                let at = if axis == 0 { steps } else { steps % span(axis) };
                at.sym().convert::<isize>().binary(Operator::Sub, nth(before, axis))
            });
            Pointer::<T, true>::load(Sym::at(centre), offset).handle()
        })
    }
}
