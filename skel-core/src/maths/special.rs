//! The error and gamma functions, which stable std lacks. They are `libm`'s, in `f64`, and do not vectorise.

use crate::Number;

macro_rules! special {
    ($($name:ident $function:ident),*) => {$(
        pub fn $name<T: Number>(x: T) -> T {
            T::of(libm::$function(f64::of(x)))
        }
    )*};
}
special!(erf erf, erfc erfc, gamma tgamma, ln_gamma lgamma);
