//! `derive(Element)`

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Data, DataEnum, DeriveInput, Field, Fields, Token, Variant, parse_quote};

use crate::body::silence;
use crate::names::numbered;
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
    let name = &input.ident;
    let (generics, arguments, bounds) = input.generics.split_for_impl();
    let value = |items| {
        quote! {
            #[automatically_derived]
            impl #generics ::skel::__private::Value for #name #arguments #bounds { #items }
        }
    };
    let (shapes, value) = match &input.data {
        Data::Struct(data) => (
            vec![(quote!(Self), &data.fields)],
            [value(record(name, &data.fields)), mirror(&input, &data.fields)].into_iter().collect(),
        ),
        Data::Enum(data) => {
            let shape = |Variant { ident, .. }: &Variant| quote!(Self::#ident);
            let shapes = data.variants.iter().map(|it| (shape(it), &it.fields)).collect();
            if data.variants.iter().all(|it| matches!(it.fields, Fields::Unit)) {
                let value = value(discriminant(name, data)?);
                let cast = quote! {
                    impl #generics ::skel::__private::operators::Castable for #name #arguments #bounds {
                        #[inline(always)]
                        fn __cast<__To: ::skel::Number>(self) -> __To {
                            __To::of(self as ::core::primitive::i64)
                        }
                    }
                };
                (shapes, quote!(#value #cast))
            } else {
                (shapes, enumeration(&input, data)?)
            }
        }
        Data::Union(data) => {
            return reject(data.union_token, "a union cannot be an element; use a struct");
        }
    };
    let equality = equality(&input, &shapes);
    Ok(quote! {
        #value

        #[automatically_derived]
        unsafe impl #generics ::skel::__private::Element for #name #arguments #bounds {}

        #equality
    })
}

/// Fails on a field that is no element.
fn checks(fields: &Fields) -> TokenStream {
    let check = |Field { ty, .. }: &Field| quote_spanned!(ty.span()=> ::skel::__private::is_element::<#ty>(););
    fields.iter().map(check).collect()
}

fn record(name: &syn::Ident, fields: &Fields) -> TokenStream {
    let name = name.to_string();
    let members = fields.members().collect::<Vec<_>>();
    let types: Vec<_> = fields.iter().map(|field| &field.ty).collect();
    let checks = checks(fields);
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

/// The struct through which a user function captures the fields of a `Scalar`.
fn mirror(input: &DeriveInput, fields: &Fields) -> TokenStream {
    // There, `Self` would be the mirror.
    let words = fields.to_token_stream().to_string();
    if fields.is_empty() || words.split(|it: char| !it.is_alphanumeric()).any(|word| word == "Self")
    {
        return quote!();
    }
    let mut mirror = input.generics.clone();
    mirror.params.insert(0, parse_quote!(__Path));
    let mirrored = fields.iter().enumerate().map(|(n, Field { vis, ident, colon_token, ty, .. })| {
        quote!(#vis #ident #colon_token ::skel::__private::FieldOf<__Path, #n, #ty>)
    });
    let (mirror_generics, mirror_arguments, _) = mirror.split_for_impl();
    let name = &input.ident;
    let (generics, arguments, bounds) = input.generics.split_for_impl();
    let body = match fields {
        Fields::Named(_) => quote!(#bounds { #(#mirrored),* }),
        _ => quote!((#(#mirrored),*) #bounds;),
    };
    let silence = silence();
    quote! {
        #silence
        const _: () = {
            pub struct __Mirror #mirror_generics #body

            unsafe impl #generics ::skel::__private::Mirrored for #name #arguments #bounds {
                type Mirror<__Path> = __Mirror #mirror_arguments;
            }
        };
    }
}

fn enumeration(input: &DeriveInput, data: &DataEnum) -> syn::Result<TokenStream> {
    let name = &input.ident;
    let (generics, arguments, bounds) = input.generics.split_for_impl();
    let variants = data.variants.iter().map(|Variant { ident, fields, .. }| {
        let members = fields.members();
        let types = fields.iter().map(|field| &field.ty);
        let bindings = numbered("field", fields.len());
        quote!(#ident { #(#members #bindings: #types),* })
    });
    let checks = data.variants.iter().map(|variant| checks(&variant.fields));
    let text = name.to_string();
    let tag_bytes = tag_bytes(input)?;
    Ok(quote!(::skel::__private::enumeration! {
        [#generics] #name #arguments where [#bounds], #text, #tag_bytes,
        { #(#checks)* &<Self as ::skel::__private::Enum>::WORDS };
        #(#variants)*
    }))
}

/// The size of an enum's tag, if its `repr` states one.
fn tag_bytes(input: &DeriveInput) -> syn::Result<TokenStream> {
    let mut tag = None;
    for attribute in input.attrs.iter().filter(|it| it.path().is_ident("repr")) {
        let names = Punctuated::<syn::Ident, Token![,]>::parse_terminated;
        for name in attribute.parse_args_with(names)? {
            match &*name.to_string() {
                "C" => tag = tag.or(Some(quote!(::core::ffi::c_int))),
                "Rust" | "transparent" => {}
                "u128" | "i128" => {
                    return reject(name, "a device has no such integer; use 64 bits");
                }
                _ => tag = Some(quote!(::core::primitive::#name)),
            }
        }
    }
    Ok(match tag {
        Some(tag) => quote!(::core::option::Option::Some(::core::mem::size_of::<#tag>())),
        None => quote!(::core::option::Option::None),
    })
}

/// Gives it `==` on a device, if it has `PartialEq`. Its `shapes` are its variants, or itself.
fn equality(input: &DeriveInput, shapes: &[(TokenStream, &Fields)]) -> TokenStream {
    let name = &input.ident;
    let mut generics = input.generics.clone();
    let (equal, value) = (quote!(::skel::__private::Equal), quote!(::skel::__private::Value));
    // With `for`, a bound that does not hold is no error until it is needed.
    let bounds = &mut generics.make_where_clause().predicates;
    bounds.push(parse_quote!(for<'__any> Self: ::core::cmp::PartialEq));
    let mut samples = Vec::new();
    for (shape, fields) in shapes {
        let (members, types): (Vec<_>, Vec<_>) =
            fields.members().zip(fields.iter().map(|it| &it.ty)).unzip();
        let bindings = numbered("field", fields.len());
        let plain = quote!(#shape { #(#members: <#types as #value>::placeholder()),* });
        for ty in &types {
            bounds.push(parse_quote!(for<'__any> #ty: #equal));
        }
        samples.push(quote! {
            __samples.push(#plain);
            #(for #bindings in <#types as #equal>::__samples() {
                let mut __sample = #plain;
                if let #shape { #members: __place, .. } = &mut __sample {
                    *__place = #bindings;
                }
                __samples.push(__sample);
            })*
        });
    }
    let (generics, arguments, bounds) = generics.split_for_impl();
    let silence = silence();
    quote! {
        #[automatically_derived]
        #[diagnostic::do_not_recommend]
        #silence
        impl #generics #equal for #name #arguments #bounds {
            #[inline]
            fn __samples() -> ::std::vec::Vec<Self> {
                let mut __samples = ::std::vec::Vec::new();
                #(#samples)*
                __samples
            }
        }
    }
}

fn discriminant(name: &syn::Ident, data: &DataEnum) -> syn::Result<TokenStream> {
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
