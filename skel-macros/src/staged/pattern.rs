//! Patterns, as tests and bindings.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Pat, RangeLimits};

use super::Stager;
use super::expr::field;
use crate::names::hygienic;
use crate::syntax::{is_capitalised, reject};

/// What a pattern comes to.
#[derive(Default)]
struct Matcher {
    /// Whether a capitalised name is a constant, and not a new variable.
    is_refutable: bool,
    tests: Vec<TokenStream>,
    bindings: Vec<(syn::PatIdent, TokenStream)>,
}

impl Stager {
    /// The `let` statements of a pattern that always matches `value`.
    pub fn bind(&mut self, pat: &Pat, value: TokenStream) -> syn::Result<TokenStream> {
        let mut matcher = Matcher::default();
        matcher.add(pat, value)?;
        Ok(self.declare(matcher))
    }

    /// Whether a pattern matches `value`, and its `let` statements.
    pub fn test(
        &mut self,
        pat: &Pat,
        value: TokenStream,
    ) -> syn::Result<(TokenStream, TokenStream)> {
        let mut matcher = Matcher { is_refutable: true, ..Matcher::default() };
        matcher.add(pat, value)?;
        Ok((matcher.test(), self.declare(matcher)))
    }

    fn declare(&mut self, matcher: Matcher) -> TokenStream {
        let declare = |(syn::PatIdent { ident, mutability, .. }, value)| {
            self.introduce(&ident);
            let copy = if mutability.is_some() { quote!(variable) } else { quote!(read) };
            quote!(let #ident = #value.#copy();)
        };
        matcher.bindings.into_iter().map(declare).collect()
    }
}

impl Matcher {
    fn test(&self) -> TokenStream {
        let both = |a, b| quote!(__skel::operators::and(#a, #b));
        self.tests.iter().cloned().reduce(both).unwrap_or(quote!(__skel::constant(true)))
    }

    fn add(&mut self, pat: &Pat, value: TokenStream) -> syn::Result<()> {
        let span = hygienic(pat.span());
        let compare = |name: TokenStream, other: &dyn quote::ToTokens| {
            let other = quote_spanned!(span=> __skel::pattern(#other));
            quote_spanned!(span=> __skel::operators::#name(#value, #other))
        };
        match pat {
            Pat::Wild(_) | Pat::Rest(_) => {}
            Pat::Paren(inner) => self.add(&inner.pat, value)?,
            Pat::Reference(inner) => self.add(&inner.pat, value)?,
            Pat::Ident(name) if name.ident == "None" => {
                self.tests
                    .push(quote_spanned!(span=> __skel::operators::not(__skel::is_some(#value))));
            }
            Pat::Ident(name) if self.is_refutable && is_capitalised(&name.ident) => {
                self.tests.push(compare(quote!(eq), pat));
            }
            Pat::Ident(name) if name.by_ref.is_some() => {
                return reject(name, "`ref` cannot run on a device; bind the value");
            }
            Pat::Ident(name) => {
                self.bindings.push((name.clone(), value.clone()));
                if let Some((_, inner)) = &name.subpat {
                    self.add(inner, value)?;
                }
            }
            Pat::Lit(_) | Pat::Path(_) => self.tests.push(compare(quote!(eq), pat)),
            Pat::Range(range) => {
                let is_closed = matches!(range.limits, RangeLimits::Closed(_));
                let below = if is_closed { quote!(le) } else { quote!(lt) };
                self.tests.extend(range.start.as_ref().map(|start| compare(quote!(ge), start)));
                self.tests.extend(range.end.as_ref().map(|end| compare(below, end)));
            }
            Pat::Or(or) => {
                let mut tests = Vec::new();
                for case in &or.cases {
                    let mut matcher = Self { is_refutable: true, ..Self::default() };
                    matcher.add(case, value.clone())?;
                    if let Some((name, _)) = matcher.bindings.first() {
                        return reject(
                            name,
                            "on a device, `|` cannot bind names; write an arm for each",
                        );
                    }
                    tests.push(matcher.test());
                }
                self.tests
                    .extend(tests.into_iter().reduce(|a, b| quote!(__skel::operators::or(#a, #b))));
            }
            Pat::TupleStruct(some) if some.path.is_ident("Some") => {
                self.tests.push(quote_spanned!(span=> __skel::is_some(#value)));
                for inner in &some.elems {
                    self.add(inner, quote_spanned!(span=> __skel::unwrapped(#value)))?;
                }
            }
            Pat::Tuple(syn::PatTuple { elems, .. })
            | Pat::TupleStruct(syn::PatTupleStruct { elems, .. }) => {
                for (n, part) in elems.iter().enumerate() {
                    if matches!(part, Pat::Rest(_)) && n + 1 < elems.len() {
                        return reject(
                            part,
                            "on a device, `..` only ends a tuple; write `_` for each field",
                        );
                    }
                    self.add(part, field(value.clone(), &n.into()))?;
                }
            }
            Pat::Struct(record) => {
                for part in &record.fields {
                    self.add(&part.pat, field(value.clone(), &part.member))?;
                }
            }
            Pat::Slice(slice) => {
                let mut from_end = 0;
                for (part, n) in slice.elems.iter().zip(0_isize..) {
                    match part {
                        Pat::Rest(_) => from_end = slice.elems.len().cast_signed(),
                        Pat::Ident(syn::PatIdent { subpat: Some((_, rest)), .. })
                            if matches!(**rest, Pat::Rest(_)) =>
                        {
                            return reject(
                                part,
                                "on a device, `..` cannot be named; index the array",
                            );
                        }
                        _ => {
                            let n = n - from_end;
                            self.add(part, quote_spanned!(span=> __skel::nth(#value, #n)))?;
                        }
                    }
                }
            }
            _ => {
                return reject(
                    pat,
                    "this pattern cannot run on a device; bind a name and use `if`",
                );
            }
        }
        Ok(())
    }
}
