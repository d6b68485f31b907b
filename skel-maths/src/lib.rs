//! The CPU's own maths functions, for where std's are too slow or too far off.
//!
//! This crate has no stable interface: depend on `skel-rs`.
//!
//! So that LLVM can vectorise them, all but `hyperbolic` and `special` have no calls, no loads, and no branch
//! that is more than a choice between two values. They also do without `mul_add` and `round`, which
//! are calls on some processors. Every step is an exactly rounded operation, so the bits are the
//! same in a vector and out of one, and on every processor.

mod constants;
mod exp;
mod format;
mod hyperbolic;
mod log;
mod quadrant;
mod special;
mod trig;

macro_rules! elementary {
    ($($method:ident $(($other:ident))? $function:path,)*) => {
        /// What native bodies call for a float's replaced methods that a device has built in.
        pub trait Elementary {
            $(#[doc(hidden)] fn $method(self $(, $other: Self)?) -> Self;)*
        }
        elementary!(@for f32: $($method $(($other))? $function,)*);
        elementary!(@for f64: $($method $(($other))? $function,)*);
    };
    (@for $T:ident: $($method:ident $(($other:ident))? $function:path,)*) => {
        impl Elementary for $T {$(
            // Unoptimised code is not vectorised, so there the copies would only slow the build.
            #[cfg_attr(not(debug_assertions), inline(always))]
            fn $method(self $(, $other: Self)?) -> Self {
                $function(self $(, $other)?)
            }
        )*}
    };
}

elementary! {
    __abs num_traits::Float::abs,
    __sqrt num_traits::Float::sqrt,
    __powf(exponent) num_traits::Float::powf,
    __exp exp::exp,
    __exp2 exp::exp2,
    __ln log::ln,
    __log2 log::log2,
    __log10 log::log10,
    __sin trig::sin,
    __cos trig::cos,
    __tan trig::tan,
    __asinh hyperbolic::asinh,
    __acosh hyperbolic::acosh,
    __atanh hyperbolic::atanh,
    __erf special::erf,
    __erfc special::erfc,
    __near_gamma special::gamma,
    __ln_gamma special::ln_gamma,
}
