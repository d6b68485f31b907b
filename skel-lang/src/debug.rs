//! `Debug` for types whose parts cannot be shown.

use crate::library::{Captured, Window};

/// Implements `Debug` as `Name { .. }`, with no bounds, since no user function could meet one.
/// A constant parameter follows a semicolon, and a type after it follows another.
#[macro_export]
macro_rules! debug_by_name {
    ($($Name:ident<$($life:lifetime,)? $($T:ident),+ $(; $N:ident $(; $U:ident)?)?>),+ $(,)?) => {$(
        impl<$($T,)+ $(const $N: usize, $($U)?)?> ::std::fmt::Debug
            for $Name<$($life,)? $($T,)+ $($N, $($U)?)?>
        {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                f.debug_struct(stringify!($Name)).finish_non_exhaustive()
            }
        }
    )+};
}

debug_by_name!(Captured<'_, T; N>, Window<'_, T; N>);
