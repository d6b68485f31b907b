//! Patterns, as tests and bindings.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::{Member, Pat, Path, RangeLimits};

use super::{Kind, Stager};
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
            let (kind, copy) = match mutability {
                Some(_) => (Kind::Mutable, quote!(variable)),
                None => (Kind::Immutable, quote!(read)),
            };
            self.introduce(&ident, kind);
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
            Pat::Reference(inner) => self.add(&inner.pat, quote_spanned!(span=> #value.deref()))?,
            Pat::Ident(name) if self.is_refutable && is_capitalised(&name.ident) => {
                self.tests.push(quote_spanned!(span=> __skel::equals(#value, #pat)));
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
            Pat::Lit(_) | Pat::Path(_) => {
                self.tests.push(quote_spanned!(span=> __skel::equals(#value, #pat)))
            }
            Pat::Range(range) => {
                let is_closed = matches!(range.limits, RangeLimits::Closed(_));
                let below = if is_closed { quote!(le) } else { quote!(lt) };
                self.tests.extend(range.start.as_ref().map(|start| compare(quote!(ge), start)));
                self.tests.extend(range.end.as_ref().map(|end| compare(below, end)));
            }
            Pat::Or(or) => self.alternatives(or, &value)?,
            Pat::Tuple(tuple) => {
                for (member, part) in numbered(&tuple.elems)? {
                    self.add(part, quote_spanned!(span=> #value.part(|__whole| &__whole.#member)))?;
                }
            }
            Pat::TupleStruct(record) => {
                self.record(&record.path, numbered(&record.elems)?, &value)?
            }
            Pat::Struct(record) => {
                let parts = record.fields.iter().map(|part| (part.member.clone(), &*part.pat));
                self.record(&record.path, parts.collect(), &value)?;
            }
            Pat::Slice(slice) => {
                let mut from_end = 0;
                for (part, n) in slice.elems.iter().zip(0_isize..) {
                    match part {
                        Pat::Rest(_) => from_end = slice.elems.len().cast_signed(),
                        Pat::Ident(syn::PatIdent { subpat: Some((_, rest)), .. })
                            if matches!(**rest, Pat::Rest(_)) =>
                        {
                            let message = "on a device, `..` cannot be named; index the array";
                            return reject(part, message);
                        }
                        _ => {
                            let n = n - from_end;
                            self.add(part, quote_spanned!(span=> __skel::nth(#value, #n)))?;
                        }
                    }
                }
            }
            _ => {
                let message = "this pattern cannot run on a device; bind a name and use `if`";
                return reject(pat, message);
            }
        }
        Ok(())
    }

    /// A struct or a variant.
    fn record(
        &mut self,
        name: &Path,
        parts: Vec<(Member, &Pat)>,
        value: &TokenStream,
    ) -> syn::Result<()> {
        let span = hygienic(name.span());
        let is_it = quote_spanned!(span=> |__whole| ::core::matches!(__whole, #name { .. }));
        self.tests.push(quote_spanned!(span=> #value.is(#is_it)));
        parts.into_iter().try_for_each(|(member, part)| {
            let field = quote_spanned!(span=> #value.member(|__whole| match __whole {
                #name { #member: __part, .. } => ::core::option::Option::Some(__part),
                _ => ::core::option::Option::None,
            }));
            self.add(part, field)
        })
    }

    /// Each name takes its value from the first case that matches.
    fn alternatives(&mut self, or: &syn::PatOr, value: &TokenStream) -> syn::Result<()> {
        let mut later: Option<Self> = None;
        for case in or.cases.iter().rev() {
            let mut matcher = Self { is_refutable: true, ..Self::default() };
            matcher.add(case, value.clone())?;
            if let Some(later) = later {
                let (test, otherwise) = (matcher.test(), later.test());
                for (name, value) in &mut matcher.bindings {
                    let other = later.bindings.iter().find(|(other, _)| other.ident == name.ident);
                    let other = other.map_or(&*value, |(_, other)| other);
                    *value = quote!(__skel::either(#test, #value, #other));
                }
                matcher.tests = vec![quote!(__skel::operators::or(#test, #otherwise))];
            }
            later = Some(matcher);
        }
        let Self { tests, bindings, .. } = later.unwrap_or_default();
        self.tests.extend(tests);
        self.bindings.extend(bindings);
        Ok(())
    }
}

fn numbered<'a>(parts: impl IntoIterator<Item = &'a Pat>) -> syn::Result<Vec<(Member, &'a Pat)>> {
    let mut parts: Vec<_> =
        parts.into_iter().enumerate().map(|(n, part)| (n.into(), part)).collect();
    parts.pop_if(|(_, last)| matches!(last, Pat::Rest(_)));
    match parts.iter().find(|(_, part)| matches!(part, Pat::Rest(_))) {
        Some((_, rest)) => {
            reject(rest, "on a device, `..` only ends a tuple; write `_` for each field")
        }
        None => Ok(parts),
    }
}

/// Rust tries a guard again for each case of a `|` that matches, and a device only for the first.
pub fn forbid_binding_alternatives(pat: &Pat) -> syn::Result<()> {
    #[derive(Default)]
    struct Finder(Option<syn::PatIdent>);

    impl Visit<'_> for Finder {
        fn visit_pat_or(&mut self, or: &syn::PatOr) {
            let mut matcher = Matcher::default();
            if matcher.alternatives(or, &quote!()).is_ok() {
                self.0 = matcher.bindings.pop().map(|(name, _)| name).or(self.0.take());
            }
        }
    }

    let mut finder = Finder::default();
    finder.visit_pat(pat);
    let message = "on a device, `|` cannot bind names before a guard; write an arm for each";
    finder.0.map_or(Ok(()), |name| reject(name, message))
}
