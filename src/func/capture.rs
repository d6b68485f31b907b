//! What a user function can capture.
//!
//! `f!` calls a method on the place. rustc shows its name if nothing fits, so that says what to do.
//! Auto-deref sees through references, values are copied, and only arrays are borrowed, so a lazy
//! value can outlive the function whose locals it mentions.
#![allow(non_snake_case)]

use skel_lang::Element;

use super::{Copied, Held};
use crate::array::{Array, View};

/// What can be captured.
pub trait Capture {
    /// What is kept of it.
    type Held<'a>: Held
    where
        Self: 'a;

    /// Copies or borrows it.
    fn hold(&self) -> Self::Held<'_>;

    /// The same.
    fn to_capture_this_derive_Element_or_capture_its_fields(&self) -> Self::Held<'_> {
        self.hold()
    }
}

/// The same for fixed arrays of arrays, which coherence keeps out of [`Capture`].
pub trait CaptureEach<'a, T, const N: usize, const K: usize> {
    /// Borrows each.
    fn to_capture_this_derive_Element_or_capture_its_fields(self) -> [View<'a, T, N>; K];
}

impl<T: Element> Capture for T {
    type Held<'a> = Copied<T>;

    fn hold(&self) -> Copied<T> {
        Copied(*self)
    }
}

impl<T: Element> Capture for [T] {
    type Held<'a> = View<'a, T, 1>;

    fn hold(&self) -> View<'_, T, 1> {
        View::from(self)
    }
}

impl<T: Element, const N: usize> Capture for Array<T, N>
where
    for<'a> View<'a, T, N>: Held,
{
    type Held<'a> = View<'a, T, N>;

    fn hold(&self) -> View<'_, T, N> {
        self.view()
    }
}

impl<'v, T: Element, const N: usize> Capture for View<'v, T, N>
where
    Self: Held,
{
    type Held<'a>
        = Self
    where
        Self: 'a;

    fn hold(&self) -> Self {
        *self
    }
}

macro_rules! capture_each {
    ($($Arrays:ty => $view:expr;)*) => {$(
        impl<'a, T: Element, const N: usize, const K: usize> CaptureEach<'a, T, N, K> for $Arrays {
            fn to_capture_this_derive_Element_or_capture_its_fields(self) -> [View<'a, T, N>; K] {
                self.each_ref().map($view)
            }
        }
    )*};
}
capture_each! {
    &'a [Array<T, N>; K] => Array::view;
    &[&'a Array<T, N>; K] => |&array| array.view();
    &[View<'a, T, N>; K] => |&view| view;
}

/// Nothing implements it. It is the error for a lazy value.
#[diagnostic::on_unimplemented(
    message = "a user function cannot capture a skeleton that has not run",
    note = "capture what `.run(&backend)?` gives; or, to fuse the two, `zip` with its `broadcast`"
)]
pub trait HasRun {
    fn hold<H>(&self) -> H;
}

macro_rules! lazy {
    ($($Name:ident<$($T:ident),+ $(; $N:ident)?>),*) => {$(
        impl<$($T,)+ $(const $N: usize)?> crate::$Name<$($T,)+ $($N)?> {
            #[doc(hidden)]
            pub fn to_capture_this_derive_Element_or_capture_its_fields<H>(&self) -> H
            where
                Self: HasRun,
            {
                HasRun::hold(self)
            }
        }
    )*};
}
lazy!(
    Fft<S, T; N>, InverseRealFft<S, T; N>, Lazy<S, T>, Map<S, F, U>, MapOverlap<S, T, W; N>, Operation<O, S, B, T>,
    Reduce<S, T, F; N>, Scan<S, T, F; N>, Sort<S, F; N>, Statistic<S, A, F, G, T; N>, Sweep<S, A, F, U; N>
);
