//! The body that records IR. Every expression becomes one that gives a `Sym`.

mod call;
mod constant;
mod control;
mod expr;
mod operator;
mod pattern;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Expr, Lifetime, Pat};

use crate::names::{self, have_same_hygiene, hidden};
use crate::syntax::{as_ident, reject};

const NO_ITERATORS: &str = "iterators cannot run on a device; write `for` over an array, or over a \
                            range with at most `rev` and `step_by`";

/// A parameter: the user's pattern, and the variable that holds its staged value.
pub struct Param {
    pat: Pat,
    pub value: Ident,
    pub is_mut_reference: bool,
}

impl Param {
    pub fn new(pat: Pat, value: Ident, is_mut_reference: bool) -> Self {
        Self { pat, value, is_mut_reference }
    }
}

/// Stages a whole function.
pub fn function(params: &[Param], body: &Expr) -> syn::Result<TokenStream> {
    let mut stager = Stager::default();
    let bindings = params.iter().map(|it| stager.param(it)).collect::<syn::Result<Vec<_>>>()?;
    let body = stager.value(body)?;
    let fallbacks = stager.methods.iter().map(names::method);
    let function = hidden("function");
    Ok(quote_spanned!(Span::mixed_site()=> {
        // These take `&self`, so a real twin comes first. They exist for their error message.
        trait __Unmarked: ::core::marker::Sized {
            #(fn #fallbacks<A, R>(&self, _: __skel::Receiver<Self>, _: A) -> __skel::Sym<R>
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
    /// The methods called so far.
    methods: Vec<Ident>,
    /// What `break` and `continue` can reach, innermost last.
    targets: Vec<Target>,
    /// Whether control cannot reach the point being staged.
    has_left: bool,
}

struct Variable {
    name: Ident,
    is_mut_reference: bool,
}

struct Target {
    label: Option<Lifetime>,
    /// The scope that `break` leaves.
    outer: Ident,
    /// The scope that `continue` leaves, if this is a loop.
    inner: Option<Ident>,
    is_broken: bool,
}

impl Stager {
    fn param(
        &mut self,
        Param { pat, value, is_mut_reference }: &Param,
    ) -> syn::Result<TokenStream> {
        match pat {
            _ if !is_mut_reference => self.bind(pat, quote!(#value)),
            Pat::Ident(syn::PatIdent { ident, mutability: None, .. }) => {
                self.variables.push(Variable { name: ident.clone(), is_mut_reference: true });
                Ok(quote!(let #ident = #value.borrow_mut();))
            }
            _ => reject(pat, "on a device, a `&mut` parameter needs a plain name"),
        }
    }

    /// Brings a name into scope, for a value of its own.
    fn introduce(&mut self, name: &Ident) {
        self.variables.push(Variable { name: name.clone(), is_mut_reference: false });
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
