//! Calls, which go to the callee's staged twin and are thereby inlined.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprCall, ExprMethodCall, PathArguments};

use super::{NO_ITERATORS, Stager};
use crate::names::{self, hygienic};
use crate::syntax::{bare, is_associated, is_capitalised, reject, starts_iterator};

impl Stager {
    pub fn call(&mut self, ExprCall { func, args, .. }: &ExprCall) -> syn::Result<TokenStream> {
        let is_variable = self.variable(func).is_some();
        let (Expr::Path(callee), false) = (bare(func), is_variable) else {
            return reject(func, "a device can only call a function by its name");
        };
        let (mut callee, span) = (callee.clone(), hygienic(func.span()));
        let is_associated = is_associated(&callee);
        let last = callee.path.segments.last_mut().expect("a path has a segment");
        if is_associated {
            last.ident = names::staged(&last.ident);
            let arguments = self.arguments(args)?;
            Ok(quote_spanned!(span=> #callee(#arguments)))
        } else if last.ident == "Some" {
            let value = self.values(args)?;
            Ok(quote_spanned!(span=> __skel::some(#(#value),*)))
        } else if is_capitalised(&last.ident) {
            self.construct(Some(&callee), args)
        } else {
            let generics = std::mem::replace(&mut last.arguments, PathArguments::None);
            let arguments = self.arguments(args)?;
            Ok(quote_spanned!(span=> ({
                use #callee as __Callee;
                use __skel::unmarked::function::*;
                __Callee::staged #generics
            })(#arguments)))
        }
    }

    pub fn method_call(&mut self, call: &ExprMethodCall) -> syn::Result<TokenStream> {
        let ExprMethodCall { receiver, method, turbofish, args, .. } = call;
        if starts_iterator(method) {
            return reject(method, NO_ITERATORS);
        }
        let (receiver, arguments) = (self.place(receiver)?, self.arguments(args)?);
        if !self.methods.contains(method) {
            self.methods.push(method.clone());
        }
        let mut twin = names::method(method);
        twin.set_span(hygienic(method.span()));
        Ok(quote_spanned!(hygienic(method.span())=> (match #receiver.receiver() {
            __receiver => __receiver.value.ghost().#twin #turbofish(__receiver, #arguments)
        })))
    }

    /// One tuple: a place for each `&mut`, and a value for everything else.
    fn arguments<'a>(
        &mut self,
        arguments: impl IntoIterator<Item = &'a Expr>,
    ) -> syn::Result<TokenStream> {
        let argument = |argument: &Expr| match bare(argument) {
            Expr::Reference(reference) if reference.mutability.is_some() => {
                self.place(&reference.expr)
            }
            _ if self.is_mut_reference(argument) => self.place(argument),
            _ => self.value(argument),
        };
        let arguments = arguments.into_iter().map(argument).collect::<syn::Result<Vec<_>>>()?;
        Ok(quote!((#(#arguments,)*)))
    }
}
