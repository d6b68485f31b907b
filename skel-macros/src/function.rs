//! `#[func]` on a function, and the signature of any twin.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::{Attribute, Error, Expr, FnArg, ItemFn, ReturnType, Signature, parse_quote};

use crate::body::{Twins, silence};
use crate::names::hidden;
use crate::staged::{Param, Passing};
use crate::syntax::{as_ident, exprs_in_block, is_capitalised, reject};
use crate::types::{
    is_closure, is_copied_with_state, is_mut, is_window, returned, slice_item, staged_generics,
    staged_type,
};

/// The twin is a type of the function's name, so that one `use` imports both.
pub fn expand(mut function: ItemFn) -> syn::Result<TokenStream> {
    let (name, vis) = (function.sig.ident.clone(), function.vis.clone());
    if is_capitalised(&name) {
        let message = "a capitalised call makes a struct on a device; name this in lower case";
        return reject(name, message);
    }
    let error = forbid_recursion(&function).err().map(Error::into_compile_error);
    let twin = Twin::of(&function.sig)?;
    let Twins { native, staged } = Twins::of(&name, &twin.params, &function.block);
    let signature = twin.signature(&Ident::new("staged", Span::mixed_site()));
    *function.block = native;
    inline(&mut function.attrs);
    let silence = silence();
    Ok(quote! {
        #error
        #function

        #[doc(hidden)]
        #silence
        #vis struct #name {}

        #silence
        impl #name {
            #[inline]
            #vis #signature #staged
        }
    })
}

/// Only code inlined into a skeleton's loop gets that loop's SIMD instructions.
pub fn inline(attributes: &mut Vec<Attribute>) {
    if !attributes.iter().any(|attribute| attribute.path().is_ident("inline")) {
        attributes.push(parse_quote!(#[inline(always)]));
    }
}

/// A function's parameters as its twin takes them: one tuple of staged values.
pub struct Twin<'a> {
    pub original: &'a Signature,
    pub params: Vec<Param>,
    types: Vec<TokenStream>,
}

impl<'a> Twin<'a> {
    pub fn of(original: &'a Signature) -> syn::Result<Self> {
        let Signature { constness, asyncness, unsafety, .. } = original;
        if constness.is_some() || asyncness.is_some() || unsafety.is_some() {
            let message = "only a plain `fn` can run on a device; remove this keyword";
            return reject(quote!(#constness #asyncness #unsafety), message);
        }
        if let ReturnType::Type(_, ty) = &original.output
            && is_mut(ty)
        {
            return reject(ty, "on a device, a `&mut` cannot be returned; take the new value");
        }
        let param = |(n, input): (usize, &FnArg)| {
            let (pat, ty) = match input {
                FnArg::Typed(typed) => ((*typed.pat).clone(), &*typed.ty),
                FnArg::Receiver(receiver) => {
                    let mutability = receiver.mutability.filter(|_| receiver.reference.is_none());
                    let this = hidden("this");
                    (parse_quote!(#mutability #this), &*receiver.ty)
                }
            };
            let staged = staged_type(ty);
            let is_window = is_window(ty);
            let (passing, ty) = match slice_item(ty) {
                _ if is_closure(ty, &original.generics) => (
                    Passing::Closure { owns_state: is_copied_with_state(ty, &original.generics) },
                    quote!(#staged),
                ),
                Some(item) => (
                    Passing::Slice { is_mut: is_mut(ty) },
                    quote!(::skel::__private::Sym<impl ::skel::__private::Sequence<Item = #item>>),
                ),
                None => (
                    if is_mut(ty) { Passing::Mut } else { Passing::Value },
                    quote!(::skel::__private::Sym<#staged>),
                ),
            };
            (Param { is_window, ..Param::new(pat, hidden(&format!("argument_{n}")), passing) }, ty)
        };
        let (params, types) = original.inputs.iter().enumerate().map(param).unzip();
        Ok(Self { original, params, types })
    }

    /// The twin's signature, under `name`.
    pub fn signature(&self, name: &Ident) -> TokenStream {
        let values = self.params.iter().map(|param| &param.value);
        let types = &self.types;
        self.header(name, quote!((#(#values,)*): (#(#types,)*)))
    }

    /// The same without patterns, which a trait cannot declare.
    pub fn declaration(&self, name: &Ident) -> TokenStream {
        let types = &self.types;
        self.header(name, quote!(_: (#(#types,)*)))
    }

    /// The same with a parameter for each argument, as the operator traits have it.
    pub fn operator_signature(&self, name: &Ident) -> TokenStream {
        let values = self.params.iter().map(|param| &param.value);
        let types = &self.types;
        self.header(name, quote!(#(#values: #types),*))
    }

    /// The signature that a method call finds, through a native stand-in for its receiver. rustc tries a user's
    /// before the library's, which borrows that.
    pub fn method_signature(&self, name: &Ident, is_library: bool) -> TokenStream {
        let receiver = hidden("receiver");
        let rest = hidden("rest");
        let types = &self.types[1..];
        let ghost = if is_library { quote!(&self) } else { quote!(self) };
        let inputs =
            quote!(#ghost, #receiver: ::skel::__private::Receiver<Self>, #rest: (#(#types,)*));
        self.header(name, inputs)
    }

    fn header(&self, name: &Ident, inputs: TokenStream) -> TokenStream {
        let generics = staged_generics(&self.original.generics);
        let returns = staged_type(&returned(&self.original.output));
        let bounds = &generics.where_clause;
        quote!(fn #name #generics(#inputs) -> ::skel::__private::Sym<#returns> #bounds)
    }
}

fn forbid_recursion(function: &ItemFn) -> syn::Result<()> {
    for expr in exprs_in_block(&function.block) {
        if let Expr::Call(call) = expr
            && as_ident(&call.func) == Some(&function.sig.ident)
        {
            return reject(&call.func, "recursion cannot run on a device; write a loop");
        }
    }
    Ok(())
}
