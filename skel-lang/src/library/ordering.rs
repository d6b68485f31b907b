//! `Ordering`, and the comparisons that give one.

use std::cmp::Ordering;

use skel_core::ir::Operator;
use skel_core::ty::Type;
use skel_macros::library;

use super::Equal;
use super::operators::Castable;
use crate::stage::{Handle, Sym, constant};
use crate::{Element, Float, Integer, Number, Value, for_each_tuple};

impl Value for Ordering {
    const TYPE: Type = i8::TYPE;

    fn placeholder() -> Self {
        Self::Equal
    }
}
// SAFETY: std declares it `repr(i8)`.
unsafe impl Element for Ordering {}

impl Castable for Ordering {
    #[inline(always)]
    fn __cast<U: Number>(self) -> U {
        U::of(self as i8)
    }
}

impl Equal for Ordering {
    fn __samples() -> Vec<Self> {
        vec![Self::Equal, Self::Less]
    }
}

/// What `Ord` is on a device: integers and `bool`, and tuples and fixed arrays of them.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no total order on a device",
    note = "integers have, and tuples of them; for floats, use `min_by` or `sort_by` with `total_cmp`"
)]
pub trait Ordered: Equal + Ord {}

impl<T: Integer> Ordered for T {}
impl Ordered for bool {}
impl<T: Ordered, const K: usize> Ordered for [T; K] {}

macro_rules! tuple {
    ($($index:tt $T:ident)*) => { impl<$($T: Ordered),*> Ordered for ($($T,)*) {} };
}
for_each_tuple!(tuple);

/// `a < b`, in the order of a dictionary.
#[inline(always)]
pub(super) fn less<T: Ordered>(a: T, b: T) -> bool {
    a < b
}

pub(super) struct less {}

impl less {
    pub fn staged<T: Ordered>((a, b): (Sym<T>, Sym<T>)) -> Sym<bool> {
        fn less(a: Handle, b: Handle) -> Sym<bool> {
            if let Type::Prim(_) = a.ty() {
                return Sym::at(a.binary(Operator::Lt, b, bool::TYPE));
            }
            let parts = (0..a.ty().parts().len()).map(|n| (a.nth(n), b.nth(n)));
            parts.rfold(constant(false), |later, (a, b)| {
                a.equals(b, a.ty()).select(later, less(a, b))
            })
        }
        less(a.deref().handle(), b.deref().handle())
    }
}

#[library]
impl<T: Ordered> TotalOrder for T {
    fn cmp(&self, other: &Self) -> Ordering {
        let unless_less = if *self == *other { Ordering::Equal } else { Ordering::Greater };
        if less(*self, *other) { Ordering::Less } else { unless_less }
    }
}

#[library]
impl<T: Number> PartialOrder for T {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        let unless_less = if *self == *other { Ordering::Equal } else { Ordering::Greater };
        let ordering = if *self < *other { Ordering::Less } else { unless_less };
        ((*self <= *other) | (*self > *other)).then_some(ordering)
    }
}

#[library]
impl<T: Float> FloatOrder for T {
    // As integers, negative floats run backwards.
    fn total_rank(self) -> i64 {
        let bits = i64::of(<T::Bits as Integer>::Signed::of(self.to_bits()));
        if bits < 0 { bits ^ i64::MAX } else { bits }
    }

    fn total_cmp(&self, other: &Self) -> Ordering {
        self.total_rank().cmp(&other.total_rank())
    }
}

macro_rules! ordering_methods {
    ($($test:ident $op:tt),*) => {
        #[library]
        impl OrderingMethods for Ordering {
            $(fn $test(self) -> bool {
                (self as i8) $op 0
            })*

            fn reverse(self) -> Self {
                0_i8.cmp(&(self as i8))
            }

            fn then(self, other: Self) -> Self {
                if self.is_eq() { other } else { self }
            }
        }
    };
}
ordering_methods!(is_eq ==, is_ne !=, is_lt <, is_le <=, is_gt >, is_ge >=);
