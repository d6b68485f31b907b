//! A range for each axis.

use std::ops::{Bound, RangeBounds};

/// Both ends of a range of any kind.
pub type Bounds = (Bound<usize>, Bound<usize>);

/// An array of ranges of one kind, such as `[1..3, 0..2]`, or a tuple of several kinds, such as `(1.., ..)`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a range for each of {N} axes",
    note = "write an array such as `[1..3, 0..2]`, or to mix kinds a tuple such as `(1.., ..)`"
)]
pub trait Ranges<const N: usize> {
    /// The ends of each.
    fn bounds(self) -> [Bounds; N];
}

pub fn bounds(range: impl RangeBounds<usize>) -> Bounds {
    (range.start_bound().cloned(), range.end_bound().cloned())
}

impl<R: RangeBounds<usize>, const N: usize> Ranges<N> for [R; N] {
    fn bounds(self) -> [Bounds; N] {
        self.map(bounds)
    }
}

macro_rules! tuples {
    ($($N:literal: ($($n:tt $R:ident)*))*) => {$(
        impl<$($R: RangeBounds<usize>),*> Ranges<$N> for ($($R,)*) {
            fn bounds(self) -> [Bounds; $N] {
                [$(bounds(self.$n)),*]
            }
        }
    )*};
}
tuples! {
    1: (0 A)
    2: (0 A 1 B)
    3: (0 A 1 B 2 C)
    4: (0 A 1 B 2 C 3 D)
}
