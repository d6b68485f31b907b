//! Marks a stretch of the library's own user functions that fast math must leave alone.

use crate::stage::{Sym, constant, nest_exact};

macro_rules! marks {
    ($($(#[$doc:meta])* $name:ident $by:literal)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name() {}

        #[doc(hidden)]
        pub struct $name {}

        impl $name {
            /// The staged twin.
            pub fn staged((): ()) -> Sym<()> {
                nest_exact($by);
                constant(())
            }
        }
    )*};
}

marks! {
    /// Starts the stretch.
    begin_exact 1
    /// Ends it.
    end_exact -1
}
