//! Closures. A staged one is a Rust closure over `Sym`s, so each call records its body anew.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::{Expr, ExprClosure, Pat, ReturnType};

use super::call::associated_twin;
use super::{Kind, Stager, staged_name};
use crate::names::{hidden, numbered};
use crate::syntax::{as_function, as_ident, bare, exprs_in, reject, split_type};
use crate::types::staged_type;

impl Stager {
    /// The staged closure that `expr` is, if it is one: written out, in a variable, or a function's path.
    pub fn as_closure(&mut self, expr: &Expr) -> syn::Result<Option<TokenStream>> {
        match bare(expr) {
            Expr::Closure(closure) => self.closure(closure).map(Some),
            Expr::Reference(reference) if self.is_closure(&reference.expr) => {
                Ok(Some(reference.expr.to_token_stream()))
            }
            Expr::Reference(reference) => self.as_closure(&reference.expr),
            // Staged, its copies would share those variables.
            _ if self.variable(expr).is_some_and(|it| it.kind == Kind::OwningClosure) => reject(
                expr,
                "on a device, a closure with `mut` variables of its own cannot be copied; pass it by reference",
            ),
            _ if self.is_closure(expr) => Ok(Some(quote!(#expr))),
            _ => Ok(as_function(expr).map(associated_twin)),
        }
    }

    pub fn is_closure(&self, expr: &Expr) -> bool {
        self.variable(expr).is_some_and(|it| matches!(it.kind, Kind::Closure | Kind::OwningClosure))
    }

    /// The kind of a variable that starts as the closure `expr`.
    pub fn closure_kind(&self, expr: &Expr) -> Kind {
        match bare(expr) {
            Expr::Closure(closure) if !self.owned_by(closure).is_empty() => Kind::OwningClosure,
            _ => Kind::Closure,
        }
    }

    pub fn bind_closure(
        &mut self,
        pat: &Pat,
        kind: Kind,
        closure: TokenStream,
    ) -> syn::Result<TokenStream> {
        let Pat::Ident(syn::PatIdent { ident, .. }) = pat else {
            return reject(pat, "on a device, a closure takes a plain name");
        };
        self.introduce(ident, kind);
        Ok(quote!(let #ident = #closure;))
    }

    fn closure(&mut self, closure: &ExprClosure) -> syn::Result<TokenStream> {
        let copies = self.owned_by(closure);
        let (patterns, types): (Vec<_>, Vec<_>) = closure.inputs.iter().map(split_type).unzip();
        let types =
            types.into_iter().map(|ty| ty.map(staged_type).map_or(quote!(_), |it| quote!(#it)));
        let returns = match &closure.output {
            ReturnType::Type(_, ty) => Some(staged_type(ty)).map(|ty| quote!(::<#ty>)),
            ReturnType::Default => None,
        };
        let values = numbered("argument", patterns.len());

        let outer = (std::mem::take(&mut self.break_scopes), std::mem::take(&mut self.has_left));
        let (bindings, body) = self.scoped(|this| -> syn::Result<_> {
            let bindings =
                patterns.iter().zip(&values).map(|(pat, value)| this.bind(pat, quote!(#value)));
            Ok((bindings.collect::<syn::Result<Vec<_>>>()?, this.value(&closure.body)?))
        })?;
        (self.break_scopes, self.has_left) = outer;

        let function = hidden("function");
        let closure = quote!(move |(#(#values,)*): (#(__skel::Sym<#types>,)*)| {
            let #function = __skel::Scope #returns::open();
            #(#bindings)*
            #function.close(#body)
        });
        if copies.is_empty() {
            return Ok(closure);
        }
        Ok(quote!({ #(let #copies = #copies.variable();)* #closure }))
    }

    /// The `mut` variables of which `closure` has copies: those that it mentions, if it is `move`.
    fn owned_by(&self, closure: &ExprClosure) -> Vec<Ident> {
        if closure.capture.is_none() {
            return Vec::new();
        }
        let is_mutable =
            |expr: &&Expr| self.variable(expr).is_some_and(|it| it.kind == Kind::Mutable);
        exprs_in(&closure.body).filter(is_mutable).filter_map(as_ident).map(staged_name).collect()
    }
}
