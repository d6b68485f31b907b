//! The iterators' methods whose std version can panic, or has a name that numbers share.

use std::iter::StepBy;

use crate::Arithmetic;
use crate::lang::number::require_step;
use crate::lang::operators::{Add, Mul, Operand, Sub};
use crate::ty::Type;

/// What std's sums start from, which for floats is -0.
#[inline(always)]
pub(super) fn empty_sum<T: Arithmetic>() -> T {
    let minus_one = Sub::__native_sub(T::zero(), T::one());
    if let Type::Prim(_) = T::TYPE { Mul::__native_mul(T::zero(), minus_one) } else { T::zero() }
}

#[allow(missing_docs)]
pub trait NativeIterator: Iterator + Sized {
    #[inline(always)]
    fn __native_sum<S: Arithmetic>(self) -> S
    where
        Self::Item: Operand<S>,
    {
        self.fold(empty_sum(), |sum, item| Add::__native_add(sum, item.value()))
    }

    #[inline(always)]
    fn __native_product<S: Arithmetic>(self) -> S
    where
        Self::Item: Operand<S>,
    {
        self.fold(S::one(), |product, item| Mul::__native_mul(product, item.value()))
    }

    #[inline(always)]
    fn __native_min(self) -> Option<Self::Item>
    where
        Self::Item: Ord,
    {
        self.min()
    }

    #[inline(always)]
    fn __native_max(self) -> Option<Self::Item>
    where
        Self::Item: Ord,
    {
        self.max()
    }

    #[inline(always)]
    #[track_caller]
    fn __native_step_by(self, step: usize) -> StepBy<Self> {
        require_step(step != 0, 0);
        self.step_by(step)
    }
}

impl<I: Iterator> NativeIterator for I {}
