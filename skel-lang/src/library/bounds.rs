//! Checks that the library's own user functions make on places that a user has computed.

use skel_core::fault::Cause;

use super::index::{check, staged_check};
use crate::stage::Sym;

macro_rules! checks {
    ($($(#[$doc:meta])* $name:ident $cause:ident)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name(place: usize, len: usize) -> usize {
            check(Cause::$cause.into(), place, len)
        }

        #[doc(hidden)]
        pub struct $name {}

        impl $name {
            /// The staged twin.
            pub fn staged((place, len): (Sym<usize>, Sym<usize>)) -> Sym<usize> {
                staged_check(Cause::$cause.into(), place.into(), len.into()).sym()
            }
        }
    )*};
}

checks! {
    /// An index, which faults unless it is below `len`.
    check_index Index
    /// A bucket's number, which faults unless it is below `len`.
    check_bucket Bucket
}
