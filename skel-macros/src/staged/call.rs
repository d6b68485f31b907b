//! Calls, which go to the callee's staged twin and are thereby inlined.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Expr, ExprCall, ExprMethodCall, ExprPath, Member};

use super::Stager;
use crate::names::{self, hygienic};
use crate::std_macros::as_check;
use crate::syntax::{bare, is_associated, is_capitalised, last_name, reject, without_generics};
use crate::types::{Staging, staged};

impl Stager {
    pub fn call(
        &mut self,
        call @ ExprCall { func, args, .. }: &ExprCall,
    ) -> syn::Result<TokenStream> {
        if let Some((message, condition)) = as_check(call) {
            return self.check(message, condition, call.paren_token.span.open());
        }
        if self.is_closure(func) {
            let arguments = self.arguments(args)?;
            return Ok(quote_spanned!(hygienic(func.span())=> #func(#arguments)));
        }
        let (Expr::Path(path), None) = (bare(func), self.variable(func)) else {
            let message = "a device can only call a function or a local closure by its name";
            return reject(func, message);
        };
        let name = last_name(path);
        // `T::PI()` is a function all the same.
        if is_capitalised(name) && !(args.is_empty() && is_associated(path)) {
            let members = (0..args.len()).map(Member::from);
            return self.literal(path, members.zip(args).collect(), None);
        }
        if name == "default" && args.is_empty() && is_associated(path) {
            return Ok(quote_spanned!(hygienic(func.span())=> __skel::constant(#path())));
        }
        twin_call(path, self.arguments(args)?)
    }

    /// An `assert!`, or without a `condition` a `panic!`.
    fn check(
        &mut self,
        message: &Expr,
        condition: Option<&Expr>,
        span: proc_macro2::Span,
    ) -> syn::Result<TokenStream> {
        let Some(condition) = condition else {
            self.has_left = true;
            return Ok(quote_spanned!(span=> __skel::panics::staged_panic(#message)));
        };
        let condition = self.value(condition)?;
        Ok(quote_spanned!(span=> __skel::panics::staged_assert(#message, #condition)))
    }

    pub fn method_call(&mut self, call: &ExprMethodCall) -> syn::Result<TokenStream> {
        let ExprMethodCall { receiver, method, turbofish, args, .. } = call;
        let receiver = self.place(receiver)?;
        let arguments = self.arguments(args)?;
        let types = self.methods.entry(method.clone()).or_default();
        *types = turbofish.as_ref().map_or(0, |it| it.args.len()).max(*types);
        let twin = names::method(method);
        let visit = Staging::visit_angle_bracketed_generic_arguments_mut;
        let turbofish = turbofish.as_ref().map(|it| staged(it, visit));
        let span = hygienic(method.span());
        let this = quote_spanned!(span=> __receiver);
        // With the user's span, a fault shows the user's line.
        let call =
            quote_spanned!(method.span()=> #this.value.ghost().#twin #turbofish(#this, #arguments));
        Ok(quote_spanned!(span=> (match #receiver.receiver() { #this => #call })))
    }

    /// One tuple, of values, references and closures.
    fn arguments<'a>(
        &mut self,
        arguments: impl IntoIterator<Item = &'a Expr>,
    ) -> syn::Result<TokenStream> {
        let argument =
            |argument| self.as_closure(argument)?.map_or_else(|| self.lent(argument), Ok);
        let arguments = arguments.into_iter().map(argument).collect::<syn::Result<Vec<_>>>()?;
        Ok(quote!((#(#arguments,)*)))
    }
}

/// The twin of a type's function.
pub fn associated_twin(path: &ExprPath) -> TokenStream {
    let mut twin = path.clone();
    twin.path.segments.last_mut().expect("a path has a segment").ident =
        names::staged(last_name(path));
    quote!(#twin)
}

/// Calls the twin of the function that `path` names with a tuple of `arguments`.
pub fn twin_call(path: &ExprPath, arguments: TokenStream) -> syn::Result<TokenStream> {
    let name = last_name(path);
    if is_associated(path) {
        let twin = associated_twin(path);
        return Ok(quote_spanned!(name.span()=> #twin(#arguments)));
    }
    let fallback = if names::is_standard(name) {
        quote!(standard::#name)
    } else if ["std", "core"].iter().any(|std| path.path.segments[0].ident == std) {
        let known = names::standard_functions();
        let message = format!("of std's functions, a device has only {known}; write this one out");
        return reject(path, &message);
    } else {
        quote!(unmarked::function)
    };
    let (import, generics) = without_generics(path);
    Ok(quote_spanned!(hygienic(path.span())=> ({
        use #import as __Callee;
        use __skel::#fallback::*;
        __Callee::staged #generics(#arguments)
    })))
}
