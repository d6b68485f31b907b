//! Methods that all numbers share, and the checks that methods make.

use skel_core::fault::{self, Cause, Site};
use skel_core::ir::Expr;
use skel_macros::{func, library};

use super::iterator::cloned;
use super::operators::{Castable, Primitive};
use crate::stage::{self, Sym, constant};
use crate::{Arithmetic, Element, Number, Value};

/// Declares functions of the language that fault unless their first argument is true.
macro_rules! requirements {
    ($($name:ident $cause:ident),*) => {$(
        #[inline(always)]
        #[track_caller]
        #[allow(dead_code, reason = "some are only staged")]
        pub(super) fn $name(ok: bool, value: u64) {
            if !ok {
                fault::raise(Site::here(Cause::$cause), value, 0);
            }
        }

        pub(super) struct $name {}

        impl $name {
            #[track_caller]
            pub fn staged((ok, value): (Sym<bool>, Sym<u64>)) -> Sym<()> {
                stage::require(ok, Site::here(Cause::$cause), value, constant(0));
                constant(())
            }
        }
    )*};
}
requirements!(require_order Clamp, require_domain Domain, require_step ZeroStep, require_some Unwrap);

/// `value as U`, for generic code. Like the two below, it has no native side.
pub(super) struct cast {}

impl cast {
    pub fn staged<T: Castable, U: Number>((value,): (Sym<T>,)) -> Sym<U> {
        value.convert()
    }
}

/// The same bits as another primitive of the same size.
pub(super) struct transmute {}

impl transmute {
    pub fn staged<T: Element, U: Element>((value,): (Sym<T>,)) -> Sym<U> {
        assert_eq!(size_of::<T>(), size_of::<U>());
        Sym::new(Expr::Transmute(value.id()))
    }
}

/// By squaring, so that every backend rounds alike.
#[func]
pub(super) fn power<T: Arithmetic>(base: T, exponent: u32) -> T {
    let mut power = T::one();
    let mut square = base;
    let mut bits = exponent;
    while bits != 0 {
        if bits & 1 == 1 {
            power = power * square;
        }
        square = square * square;
        bits >>= 1;
    }
    power
}

#[library]
impl<T: Value> ArithmeticMethods for T {
    fn clone(&self) -> Self {
        cloned(*self)
    }

    fn placeholder() -> Self {
        let zeros: Self;
        zeros
    }

    fn zero() -> Self
    where
        Self: Arithmetic,
    {
        const { num_traits::Zero::zero() }
    }

    fn one() -> Self
    where
        Self: Arithmetic,
    {
        const { num_traits::One::one() }
    }
}

#[library]
impl<T: Number> NumberMethods for T {
    fn of<U: Primitive>(value: U) -> Self {
        cast(value)
    }

    // The bounds give a literal the type that it has in the native body.
    fn from<U: Primitive>(value: U) -> Self
    where
        Self: From<U>,
    {
        cast(value)
    }

    fn into<U: Number>(self) -> U
    where
        Self: Into<U>,
    {
        cast(self)
    }

    // Of equals, such as the two zeros, both keep `self`. std leaves that choice to the target.
    fn min(self, other: Self) -> Self {
        if (other < self) | (self != self) { other } else { self }
    }

    fn max(self, other: Self) -> Self {
        if (other > self) | (self != self) { other } else { self }
    }

    fn clamp(self, min: Self, max: Self) -> Self {
        require_order(min <= max, 0);
        let raised = if self < min { min } else { self };
        if raised > max { max } else { raised }
    }
}

#[library]
impl BoolMethods for bool {
    fn then_some<U: Value>(self, value: U) -> Option<U> {
        if self { Some(value) } else { None }
    }

    fn then<U: Value>(self, value: impl FnOnce() -> U) -> Option<U> {
        if self { Some(value()) } else { None }
    }
}
