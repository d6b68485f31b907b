//! `derive(Element)`

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DataEnum, DeriveInput, Fields, parse_quote};

use crate::syntax::reject;

pub fn expand(mut input: DeriveInput) -> syn::Result<TokenStream> {
    // `align` pads an enum's discriminant with bytes that hold nothing.
    let forbidden = if matches!(input.data, Data::Enum(_)) { "align" } else { "packed" };
    let is_forbidden = |it: &&syn::Attribute| {
        it.path().is_ident("repr") && it.to_token_stream().to_string().contains(forbidden)
    };
    if let Some(attribute) = input.attrs.iter().find(is_forbidden) {
        return reject(attribute, &format!("a device cannot lay this out; remove `{forbidden}`"));
    }
    for param in input.generics.type_params_mut() {
        param.bounds.push(parse_quote!(::skel::__private::Element));
    }
    let (name, (generics, arguments, bounds)) = (&input.ident, input.generics.split_for_impl());
    let (value, extra) = match &input.data {
        Data::Struct(data) => {
            let checks = data.fields.iter().map(|syn::Field { ty, .. }| {
                quote_spanned!(ty.span()=> ::skel::__private::is_element::<#ty>();)
            });
            (record(name, &data.fields, quote!(#(#checks)*)), quote!())
        }
        Data::Enum(data) => {
            let operators = quote! {
                impl #generics ::skel::__private::operators::Equal for #name #arguments #bounds {}
                impl #generics ::skel::__private::operators::Castable for #name #arguments #bounds {}
            };
            (discriminant(name, data)?, operators)
        }
        Data::Union(data) => {
            return reject(data.union_token, "a union cannot be an element; use a struct");
        }
    };
    Ok(quote! {
        #[automatically_derived]
        impl #generics ::skel::__private::Value for #name #arguments #bounds { #value }

        #[automatically_derived]
        unsafe impl #generics ::skel::__private::Element for #name #arguments #bounds {}

        #extra
    })
}

fn record(name: &syn::Ident, fields: &Fields, checks: TokenStream) -> TokenStream {
    let (name, members) = (name.to_string(), fields.members().collect::<Vec<_>>());
    let types: Vec<_> = fields.iter().map(|field| &field.ty).collect();
    quote! {
        const TYPE: ::skel::__private::ty::Type = {
            #checks
            ::skel::__private::record!(#name; #(#members: #types),*)
        };

        fn placeholder() -> Self {
            Self { #(#members: <#types as ::skel::__private::Value>::placeholder()),* }
        }
    }
}

fn discriminant(name: &syn::Ident, data: &DataEnum) -> syn::Result<TokenStream> {
    if let Some(variant) = data.variants.iter().find(|it| !matches!(it.fields, Fields::Unit)) {
        let message = "an enum with fields cannot be an element; use a struct with a tag";
        return reject(&variant.fields, message);
    }
    let variants: Vec<_> = data.variants.iter().map(|variant| &variant.ident).collect();
    let [first, _, ..] = variants[..] else {
        return reject(name, "an enum needs two variants or more to be an element");
    };
    Ok(quote! {
        const TYPE: ::skel::__private::ty::Type = {
            let signed = #((Self::#variants as ::core::primitive::i128) < 0)||*;
            let bytes = ::core::mem::size_of::<Self>();
            ::core::assert!(bytes <= 8, "an enum that is an element takes at most 8 bytes");
            ::skel::__private::ty::Type::Prim(::skel::__private::ty::Prim::Int { signed, bytes })
        };

        fn placeholder() -> Self {
            Self::#first
        }
    })
}
