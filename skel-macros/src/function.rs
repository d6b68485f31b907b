//! `#[func]` on a function, and the signature of any twin.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::visit::Visit;
use syn::{Attribute, Error, FnArg, ItemFn, ReturnType, Signature, Type, parse_quote};

use crate::body::{Twins, referent, silence};
use crate::names::hidden;
use crate::staged::Param;
use crate::syntax::{as_ident, is_capitalised, reject};

/// The twin is a type of the function's name, so that one `use` imports both.
pub fn expand(mut function: ItemFn) -> syn::Result<TokenStream> {
    let (name, vis) = (function.sig.ident.clone(), function.vis.clone());
    if is_capitalised(&name) {
        return reject(
            name,
            "a capitalised call makes a struct on a device; name this in lower case",
        );
    }
    let mut recursion = Recursion { name: &name, error: None };
    recursion.visit_block(&function.block);
    let error = recursion.error.map(Error::into_compile_error);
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
        if let Some(slice) = original.inputs.iter().find_map(slice_type) {
            let message = "on a device, take `[T; N]`, or for a captured array `Captured<T, 1>`";
            return reject(slice, message);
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
            let (value, referent) = (hidden(&format!("argument_{n}")), referent(ty));
            (Param::new(pat, value, is_mut(ty)), quote!(::skel::__private::Sym<#referent>))
        };
        let (params, types) = original.inputs.iter().enumerate().map(param).unzip();
        Ok(Self { original, params, types })
    }

    /// The twin's signature, under `name`.
    pub fn signature(&self, name: &Ident) -> TokenStream {
        let (values, types) = (self.params.iter().map(|param| &param.value), &self.types);
        self.header(name, quote!((#(#values,)*): (#(#types,)*)))
    }

    /// The same without patterns, which a trait cannot declare.
    pub fn declaration(&self, name: &Ident) -> TokenStream {
        let types = &self.types;
        self.header(name, quote!(_: (#(#types,)*)))
    }

    /// The same with a parameter for each argument, as the operator traits have it.
    pub fn operator_signature(&self, name: &Ident) -> TokenStream {
        let (values, types) = (self.params.iter().map(|param| &param.value), &self.types);
        self.header(name, quote!(#(#values: #types),*))
    }

    /// The signature that a method call finds, through a native stand-in for its receiver.
    pub fn method_signature(&self, name: &Ident) -> TokenStream {
        let (receiver, rest, types) = (hidden("receiver"), hidden("rest"), &self.types[1..]);
        let inputs =
            quote!(self, #receiver: ::skel::__private::Receiver<Self>, #rest: (#(#types,)*));
        self.header(name, inputs)
    }

    fn header(&self, name: &Ident, inputs: TokenStream) -> TokenStream {
        let Signature { generics, output, .. } = self.original;
        let returns = match output {
            ReturnType::Type(_, ty) => referent(ty).clone(),
            ReturnType::Default => parse_quote!(()),
        };
        let bounds = &generics.where_clause;
        quote!(fn #name #generics(#inputs) -> ::skel::__private::Sym<#returns> #bounds)
    }
}

fn is_mut(ty: &Type) -> bool {
    match ty {
        Type::Reference(reference) => reference.mutability.is_some(),
        Type::Group(group) => is_mut(&group.elem),
        _ => false,
    }
}

fn slice_type(input: &FnArg) -> Option<&Type> {
    let FnArg::Typed(typed) = input else { return None };
    matches!(referent(&typed.ty), Type::Slice(_)).then_some(&typed.ty)
}

struct Recursion<'a> {
    name: &'a Ident,
    error: Option<Error>,
}

impl Visit<'_> for Recursion<'_> {
    fn visit_expr_call(&mut self, call: &syn::ExprCall) {
        if as_ident(&call.func) == Some(self.name) {
            let message = "recursion cannot run on a device; write a loop";
            self.error.get_or_insert(Error::new_spanned(&call.func, message));
        }
        syn::visit::visit_expr_call(self, call);
    }
}
