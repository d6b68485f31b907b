//! The names that generated code goes by.
//!
//! Each starts with two underscores. Hygiene alone would not do: it hides no item, a constant named
//! `n` would turn our `let n` into a test, and the passes tell variables apart by their names.

use proc_macro2::{Ident, Span};
use quote::format_ident;

/// Methods whose usual version can panic, may round otherwise than a device, overflows on the way, or
/// keeps a loop from being vectorised. Native bodies call the library's version instead.
const REPLACED: &[&str] = &[
    "abs",
    "acosh",
    "asinh",
    "atanh",
    "cis",
    "clamp",
    "cos",
    "div_ceil",
    "div_euclid",
    "erf",
    "erfc",
    "exp",
    "exp2",
    "from_polar",
    "gamma",
    "ilog",
    "ilog10",
    "ilog2",
    "inv",
    "isqrt",
    "ln",
    "ln_gamma",
    "log10",
    "log2",
    "map",
    "max",
    "min",
    "near_gamma",
    "next_multiple_of",
    "next_power_of_two",
    "overflowing_div",
    "overflowing_div_euclid",
    "overflowing_rem",
    "overflowing_rem_euclid",
    "pow",
    "powf",
    "powi",
    "product",
    "rem_euclid",
    "saturating_div",
    "sin",
    "sin_cos",
    "sort",
    "sort_by",
    "sort_by_key",
    "sort_unstable",
    "sort_unstable_by",
    "sort_unstable_by_key",
    "sqrt",
    "step_by",
    "sum",
    "swap",
    "tan",
    "unwrap",
    "wrapping_div",
    "wrapping_div_euclid",
    "wrapping_rem",
    "wrapping_rem_euclid",
];

/// The functions of std that have twins, with their modules.
const STANDARD: &[(&str, &str)] =
    &[("cmp", "min"), ("cmp", "max"), ("mem", "swap"), ("mem", "replace"), ("array", "from_fn")];

/// Whether a function of this name may be one of std's that has a twin.
pub fn is_standard(name: &Ident) -> bool {
    STANDARD.iter().any(|(_, function)| name == function)
}

/// Those functions, for a message.
pub fn standard_functions() -> String {
    let paths = STANDARD.iter().map(|(module, name)| format!("`{module}::{name}`"));
    paths.collect::<Vec<_>>().join(", ")
}

/// The twin that a path calls: `T::name(..)`.
pub fn staged(name: &Ident) -> Ident {
    format_ident!("__staged_{name}", span = name.span(), name = name)
}

/// The twin that a method call finds: `x.name(..)`.
pub fn method(name: &Ident) -> Ident {
    format_ident!("__method_{name}", span = name.span(), name = name)
}

/// The native twin of an operator or a replaced method.
pub fn native(name: &Ident) -> Ident {
    format_ident!("__native_{name}", span = name.span(), name = name)
}

/// Whether native bodies call [`native`] instead of `name`.
pub fn is_replaced(name: &Ident) -> bool {
    REPLACED.iter().any(|replaced| name == replaced)
}

/// A span that errors show at the user's token, but whose variables the user cannot see.
pub fn hygienic(at: Span) -> Span {
    Span::mixed_site().located_at(at)
}

/// The variable `__name`, which the user cannot see.
pub fn hidden(name: &str) -> Ident {
    format_ident!("__{name}", span = Span::mixed_site())
}

/// So many [`hidden`] variables: `__stem_0`, `__stem_1` and so on.
pub fn numbered(stem: &str, count: usize) -> Vec<Ident> {
    (0..count).map(|n| hidden(&format!("{stem}_{n}"))).collect()
}

/// Whether two spans surely see the same variables. A user's macro and its caller may each have a
/// `k`, and on stable Rust only a span's debug text tells them apart.
pub fn have_same_hygiene(a: Span, b: Span) -> bool {
    let hygiene = |span: Span| format!("{:?}", span.located_at(Span::call_site()));
    hygiene(a) == hygiene(b)
}

/// Whether `name` is one that [`hidden`] made from `stem` and a number.
pub fn is_numbered(name: &Ident, stem: &str) -> bool {
    name.to_string().strip_prefix("__").is_some_and(|name| name.starts_with(stem))
}
