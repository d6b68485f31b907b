//! The macros of std that the language has.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Expr, ExprCall, Lit, LitStr, Macro, Pat, Token, parse_quote_spanned};

use crate::names::hygienic;

/// What `call` stands for, if it is one of them.
pub fn expand(call: &Macro) -> Option<Expr> {
    let name = &call.path.segments.last()?.ident;
    let span = name.span();
    let name = name.to_string();
    if name == "matches" {
        return call.parse_body_with(|input: ParseStream| matches(input, span)).ok();
    }
    let arguments = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated).ok()?;
    let arguments: Vec<_> = arguments.iter().collect();
    let panic = |what: &str, rest| {
        Some(panic(&message(rest).map_or(what.into(), |it| format!("{what}: {it}")), span))
    };
    let (condition, rest) = match (name.trim_start_matches("debug_"), &arguments[..]) {
        ("panic", rest) => {
            return Some(self::panic(&message(rest).unwrap_or("explicit panic".into()), span));
        }
        ("unreachable", rest) => return panic("entered unreachable code", rest),
        ("todo" | "unimplemented", rest) => return panic("not implemented", rest),
        ("assert", [condition, rest @ ..]) => (quote!(#condition), rest),
        ("assert_eq", [a, b, rest @ ..]) => (quote_spanned!(hygienic(span)=> (#a) == (#b)), rest),
        ("assert_ne", [a, b, rest @ ..]) => (quote_spanned!(hygienic(span)=> (#a) != (#b)), rest),
        _ => return None,
    };
    let message =
        message(rest).unwrap_or_else(|| format!("assertion failed: {name}!({})", call.tokens));
    let check = quote_spanned!(span=> __skel::panics::assert(#message, #condition));
    if !name.starts_with("debug_") {
        return syn::parse2(check).ok();
    }
    let is_debug = quote_spanned!(hygienic(span)=> const { ::core::cfg!(debug_assertions) });
    syn::parse2(quote_spanned!(hygienic(span)=> if #is_debug { #check })).ok()
}

/// The fault that shows the line of `span`.
pub fn panic(message: &str, span: Span) -> Expr {
    parse_quote_spanned!(span=> __skel::panics::panic(#message))
}

/// The message of a call that [`expand`] made, and its condition if it has one.
pub fn as_check(call: &ExprCall) -> Option<(&Expr, Option<&Expr>)> {
    let Expr::Path(callee) = &*call.func else { return None };
    let mut names = callee.path.segments.iter().map(|segment| &segment.ident);
    (names.next()? == "__skel" && names.next()? == "panics")
        .then(|| (&call.args[0], call.args.get(1)))
}

/// A device cannot format, so the text stays as it is written.
fn message(arguments: &[&Expr]) -> Option<String> {
    Some(match arguments.first()? {
        Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }) => LitStr::value(text),
        other => other.to_token_stream().to_string(),
    })
}

fn matches(input: ParseStream, span: Span) -> syn::Result<Expr> {
    let (value, _) = (input.parse::<Expr>()?, input.parse::<Token![,]>()?);
    let pattern = Pat::parse_multi_with_leading_vert(input)?;
    let guard: TokenStream = match input.parse::<Option<Token![if]>>()? {
        Some(keyword) => input.parse().map(|guard: Expr| quote!(#keyword #guard))?,
        None => quote!(),
    };
    input.parse::<Option<Token![,]>>()?;
    let span = hygienic(span);
    Ok(parse_quote_spanned!(span=> (match (#value) { #pattern #guard => true, _ => false })))
}
