//! Lengths and positions that the library computes while it stages.

use std::ops;

use skel_core::ir::Operator;

use super::{Sym, constant};

/// A staged `usize` whose arithmetic wraps, and is done at once on constants. So a loop over a fixed array
/// knows its trips, whatever adaptors stand between.
#[derive(Clone, Copy)]
pub enum Count {
    Known(usize),
    Staged(Sym<usize>),
}

impl From<usize> for Count {
    fn from(count: usize) -> Self {
        Self::Known(count)
    }
}

impl From<Sym<usize>> for Count {
    fn from(count: Sym<usize>) -> Self {
        let count = count.deref().read();
        count.integer().map_or(Self::Staged(count), |it| Self::Known(it as usize))
    }
}

impl Count {
    pub fn known(self) -> Option<usize> {
        if let Self::Known(count) = self { Some(count) } else { None }
    }

    pub fn sym(self) -> Sym<usize> {
        match self {
            Self::Known(count) => constant(count),
            Self::Staged(count) => count,
        }
    }

    pub fn is_below(self, other: Self) -> Sym<bool> {
        match (self, other) {
            (Self::Known(a), Self::Known(b)) => constant(a < b),
            (_, Self::Known(0)) | (Self::Known(usize::MAX), _) => constant(false),
            _ => self.sym().binary(Operator::Lt, other.sym()),
        }
    }

    pub fn is_at_most(self, other: Self) -> Sym<bool> {
        match (self, other) {
            (Self::Known(a), Self::Known(b)) => constant(a <= b),
            (Self::Known(0), _) => constant(true),
            _ => self.sym().binary(Operator::Le, other.sym()),
        }
    }

    /// `if condition { self } else { other }`
    pub fn only_if(self, condition: Sym<bool>, other: Self) -> Self {
        condition.select(self.sym(), other.sym()).into()
    }

    pub fn min(self, other: Self) -> Self {
        match other {
            Self::Known(usize::MAX) => self,
            _ => self.only_if(self.is_below(other), other),
        }
    }

    pub fn saturating_sub(self, other: Self) -> Self {
        self - self.min(other)
    }

    /// One more, unless that would wrap.
    pub fn saturating_next(self) -> Self {
        (self + 1.into()).only_if(self.is_below(usize::MAX.into()), self)
    }
}

macro_rules! operators {
    ($($Trait:ident $method:ident $fold:expr, $neutral:literal;)*) => {$(
        impl ops::$Trait for Count {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                match (self, other) {
                    (Self::Known(a), Self::Known(b)) => Self::Known($fold(a, b)),
                    (Self::Known(0), _) if Operator::$Trait == Operator::Add => other,
                    (_, Self::Known($neutral)) => self,
                    _ => Self::Staged(self.sym().binary(Operator::$Trait, other.sym())),
                }
            }
        }
    )*};
}
operators! {
    Add add usize::wrapping_add, 0;
    Sub sub usize::wrapping_sub, 0;
    Mul mul usize::wrapping_mul, 1;
    Div div |a: usize, b| a.checked_div(b).unwrap_or(0), 1;
}

impl ops::Rem for Count {
    type Output = Self;

    fn rem(self, other: Self) -> Self {
        match (self, other) {
            (Self::Known(a), Self::Known(b)) => Self::Known(a.checked_rem(b).unwrap_or(0)),
            _ => Self::Staged(self.sym().binary(Operator::Rem, other.sym())),
        }
    }
}
