//! The body that records IR. Every expression becomes one that gives a `Sym`.

mod call;
mod closure;
mod constant;
mod control;
mod expr;
mod operator;
mod pattern;

use std::collections::BTreeMap;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Expr, Lifetime, Pat};

use crate::names::{self, have_same_hygiene, hidden};
use crate::syntax::{as_ident, bound_name};

pub use call::twin_call;

/// A parameter: the user's pattern, and the variable that holds its staged value.
pub struct Param {
    pub pat: Pat,
    pub value: Ident,
    pub passing: Passing,
    /// Whether its type is spelt as a window's.
    pub is_window: bool,
}

/// How an argument reaches its parameter.
#[derive(Clone, Copy)]
pub enum Passing {
    /// By value or by `&`, which are staged alike.
    Value,
    Mut,
    /// As anything that coerces to a slice.
    Slice {
        is_mut: bool,
    },
    Closure {
        owns_state: bool,
    },
}

impl Param {
    pub fn new(pat: Pat, value: Ident, passing: Passing) -> Self {
        Self { pat, value, passing, is_window: false }
    }

    pub fn window_name(&self) -> Option<Ident> {
        bound_name(&self.pat).filter(|_| self.is_window)
    }

    pub fn closure_name(&self) -> Option<Ident> {
        bound_name(&self.pat).filter(|_| matches!(self.passing, Passing::Closure { .. }))
    }
}

/// Stages a whole function.
pub fn function(params: &[Param], body: &Expr) -> syn::Result<TokenStream> {
    let mut stager = Stager::default();
    let bindings = params.iter().map(|it| stager.param(it)).collect::<syn::Result<Vec<_>>>()?;
    let body = stager.value(body)?;
    let fallbacks = stager.methods.iter().map(|(method, &types)| {
        let twin = names::method(method);
        let types = (0..types).map(|n| hidden(&format!("T{n}")));
        quote!(#twin<#(#types),*>)
    });
    let function = hidden("function");
    Ok(quote_spanned!(Span::mixed_site()=> {
        // These take `&mut self`, so a real twin comes first. They exist for their error message.
        trait __Unmarked: ::core::marker::Sized {
            #(fn #fallbacks(&mut self, _: __skel::Receiver<Self>, _: impl ::core::marker::Sized) -> __skel::Sym<Self::Output>
            where
                Self: __skel::unmarked::MarkedMethod<()>,
            {
                ::core::unreachable!()
            })*
        }
        impl<T> __Unmarked for T {}

        let #function = __skel::Scope::open();
        #(#bindings)*
        #function.close(#body)
    }))
}

#[derive(Default)]
struct Stager {
    /// The variables in scope, innermost last. Any other name is a constant.
    variables: Vec<Variable>,
    /// The methods called so far, each with the length of its longest turbofish.
    methods: BTreeMap<Ident, usize>,
    /// What `break` and `continue` can reach, innermost last.
    break_scopes: Vec<BreakScope>,
    /// Whether control cannot reach the point being staged.
    has_left: bool,
}

struct Variable {
    name: Ident,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Immutable,
    Mutable,
    /// A closure, which is no `Sym`.
    Closure,
    /// A closure with `mut` variables of its own.
    OwningClosure,
}

struct BreakScope {
    label: Option<Lifetime>,
    /// The scope that `break` leaves.
    outer: Ident,
    /// The scope that `continue` leaves, if this is a loop.
    inner: Option<Ident>,
    is_broken: bool,
}

impl Stager {
    fn param(&mut self, Param { pat, value, passing, .. }: &Param) -> syn::Result<TokenStream> {
        let value = match passing {
            Passing::Value => quote!(#value.deref()),
            Passing::Mut => quote!(#value.borrow_mut()),
            Passing::Slice { is_mut: false } => quote!(__skel::as_slice(#value.deref())),
            Passing::Slice { is_mut: true } => quote!(__skel::as_slice(#value.borrow_mut())),
            Passing::Closure { owns_state } => {
                let kind = if *owns_state { Kind::OwningClosure } else { Kind::Closure };
                return self.bind_closure(pat, kind, quote!(#value));
            }
        };
        let whole = hidden("whole");
        let bindings = self.bind(pat, whole.to_token_stream())?;
        Ok(quote!(let #whole = #value; #bindings))
    }

    /// Brings a name into scope.
    fn introduce(&mut self, name: &Ident, kind: Kind) {
        self.variables.push(Variable { name: name.clone(), kind });
    }

    /// Stages something whose variables end with it.
    fn scoped<T>(&mut self, stage: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.variables.len();
        let staged = stage(self);
        self.variables.truncate(outer);
        staged
    }

    /// The variable that `expr` names, if it is one.
    fn variable(&self, expr: &Expr) -> Option<&Variable> {
        let name = staged_name(as_ident(expr)?);
        let mut namesakes = self.variables.iter().rev().filter(|it| it.name == name);
        let is_in_sight = |it: &&Variable| have_same_hygiene(it.name.span(), name.span());
        namesakes.clone().find(is_in_sight).or(namesakes.next())
    }
}

/// A staged body has no `self`, since it is no method of a `Sym`.
fn staged_name(name: &Ident) -> Ident {
    if name == "self" { Ident::new("__this", names::hygienic(name.span())) } else { name.clone() }
}

fn unit() -> TokenStream {
    quote!(__skel::constant(()))
}
