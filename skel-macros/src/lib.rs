//! Skel's procedural macros.
//!
//! This crate has no stable interface: depend on `skel-rs`.
//!
//! A body goes through `captures` (closures only) and `desugar`, and is then emitted twice: by
//! `native` for the CPU, and by `staged`, which also rejects what a device cannot run. Neither
//! knows a type. rustc infers them, alike in both.

mod body;
mod captures;
mod closure;
mod desugar;
mod element;
mod extras;
mod fragments;
mod function;
mod library;
mod methods;
mod names;
mod native;
mod staged;
mod std_macros;
mod syntax;
mod types;

use proc_macro::TokenStream;
use quote::ToTokens;
use syn::visit_mut::VisitMut;
use syn::{Error, Item, parse_macro_input};

use crate::fragments::Parenthesise;

/// Turns a closure, or the name of a function, into a user function, which runs on every backend.
///
/// Free lower-case names such as `gain` or `self.step` are captured: values are copied, and arrays
/// are borrowed and can be indexed. Changing a captured value compiles nothing. `UPPER_CASE` names
/// and paths are constants. Whatever it calls is built in or marked [`#[skel::func]`](macro@func).
#[proc_macro]
pub fn f(input: TokenStream) -> TokenStream {
    let mut closure = parse_macro_input!(input);
    Parenthesise.visit_expr_mut(&mut closure);
    closure::expand(closure).unwrap_or_else(Error::into_compile_error).into()
}

/// Lets user functions call a function, or the methods of an `impl` block or a trait.
///
/// They stay ordinary Rust, in which integers wrap. They may be generic, and may live in another
/// crate. A trait and its `impl` blocks all need the mark; the operator traits need it only on the
/// `impl`.
#[proc_macro_attribute]
pub fn func(arguments: TokenStream, input: TokenStream) -> TokenStream {
    parse_macro_input!(arguments as syn::parse::Nothing);
    let mut item = parse_macro_input!(input);
    Parenthesise.visit_item_mut(&mut item);
    let expanded = match item.clone() {
        Item::Fn(function) => function::expand(function),
        Item::Impl(block) => methods::expand_impl(block),
        Item::Trait(declaration) => methods::expand_trait(declaration),
        other => Err(Error::new_spanned(other, "mark a function, an `impl` block or a trait")),
    };
    // The item survives an error, so that one mistake gives one message.
    let survive = |error: Error| [error.into_compile_error(), item.into_token_stream()];
    expanded.unwrap_or_else(|error| survive(error).into_iter().collect()).into()
}

/// Declares an extension trait with the twins of a foreign type's methods. With `staged`, it leaves all the
/// native side to others.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn library(arguments: TokenStream, input: TokenStream) -> TokenStream {
    let mut block = parse_macro_input!(input);
    Parenthesise.visit_item_impl_mut(&mut block);
    library::expand(block, arguments.is_empty()).unwrap_or_else(Error::into_compile_error).into()
}

/// Lets arrays hold a struct or an enum whose fields are elements.
#[proc_macro_derive(Element)]
pub fn derive_element(input: TokenStream) -> TokenStream {
    element::expand(parse_macro_input!(input)).unwrap_or_else(Error::into_compile_error).into()
}
