//! `#[func]` on an `impl` block or a trait.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{
    ImplItem, ImplItemFn, ItemImpl, ItemTrait, PathSegment, Signature, TraitItem, parse_quote,
};

use crate::body::{Twins, silence};
use crate::extras::translate;
use crate::function::{Twin, inline};
use crate::names;
use crate::syntax::reject;

/// Bodies call a replaced method's native twin, so rustc cannot tell whether it is used.
fn excuse_if_replaced(signature: &Signature, attributes: &mut Vec<syn::Attribute>) {
    if names::is_replaced(&signature.ident) {
        attributes.push(parse_quote!(#[allow(dead_code)]));
    }
}

fn methods(block: &mut ItemImpl) -> impl Iterator<Item = &mut ImplItemFn> {
    block.items.iter_mut().filter_map(|item| match item {
        ImplItem::Fn(method) => Some(method),
        _ => None,
    })
}

pub fn trait_name(block: &ItemImpl) -> Option<PathSegment> {
    block.trait_.as_ref()?.1.segments.last().cloned()
}

pub fn is_operator(name: &PathSegment) -> bool {
    ["Add", "Sub", "Mul", "Div", "Rem", "Neg"].iter().any(|operator| name.ident == operator)
}

/// What to do instead of marking the `impl` of a std trait that has no room for twins.
fn alternative(name: &PathSegment) -> Option<&'static str> {
    match &*name.ident.to_string() {
        "AddAssign" | "SubAssign" | "MulAssign" | "DivAssign" | "RemAssign" => {
            Some("in a user function, `a += b` is `a = a + b`; mark only that operator's `impl`")
        }
        "Default" => Some("a device has every `Default` as it is; remove `#[skel::func]`"),
        "PartialEq" => {
            Some("a device has only the derived `==`; derive it, or write a marked method")
        }
        "From" | "Into" | "Index" | "IndexMut" | "PartialOrd" | "Iterator" => {
            Some("this trait cannot run on a device; write a method in a marked `impl` block")
        }
        _ => None,
    }
}

/// Rewrites the `impl` of a std operator, and gives the `impl` of its staged counterpart.
pub fn operator(block: &mut ItemImpl, name: &PathSegment) -> syn::Result<TokenStream> {
    let mut twins = Vec::new();
    for method in methods(block) {
        let twin = Twin::of(&method.sig)?;
        let Twins { native, staged } = Twins::of(&method.sig.ident, &twin.params, &method.block);
        let signature = twin.operator_signature(&names::staged(&method.sig.ident));
        twins.push(quote!(#[inline] #signature #staged));
        method.block = native;
        inline(&mut method.attrs);
    }
    let (generics, _, bounds) = block.generics.split_for_impl();
    let ty = &block.self_ty;
    let silence = silence();
    Ok(quote! {
        #silence
        impl #generics ::skel::__private::operators::#name for #ty #bounds { #(#twins)* }
    })
}

/// A constant that a marked trait demands, and that only a marked `impl` has. An unmarked one could
/// override a method for the CPU, and leave devices with the default.
fn proof_of_mark() -> TokenStream {
    quote!(#[doc(hidden)] #[allow(dead_code)] const PUT_SKEL_FUNC_ON_THIS_IMPL: ())
}

pub fn expand_impl(mut block: ItemImpl) -> syn::Result<TokenStream> {
    if let Some(name) = trait_name(&block)
        && let Some(message) = alternative(&name)
    {
        return reject(name, message);
    }
    if let Some(name) = trait_name(&block).filter(is_operator) {
        let twin = operator(&mut block, &name)?;
        return Ok(quote!(#block #twin));
    }
    let mut extras = Vec::new();
    for method in methods(&mut block) {
        let twins = translate(&method.sig, Some(&mut method.block), false)?;
        let tracking = method.attrs.iter().find(|it| it.path().is_ident("track_caller"));
        let vis = &method.vis;
        let definitions = twins.iter().map(|it| it.defined(quote!(#tracking #vis)));
        extras.extend(definitions.map(ImplItem::Verbatim));
        excuse_if_replaced(&method.sig, &mut method.attrs);
        inline(&mut method.attrs);
    }
    let proof = proof_of_mark();
    extras.extend(block.trait_.is_some().then(|| ImplItem::Verbatim(quote!(#proof = ();))));
    block.items.extend(extras);
    Ok(block.into_token_stream())
}

pub fn expand_trait(mut declaration: ItemTrait) -> syn::Result<TokenStream> {
    let mut extras = Vec::new();
    for item in &mut declaration.items {
        let TraitItem::Fn(method) = item else { continue };
        let twins = translate(&method.sig, method.default.as_mut(), false)?;
        extras.extend(twins.iter().map(|extra| TraitItem::Verbatim(extra.defined(quote!()))));
        excuse_if_replaced(&method.sig, &mut method.attrs);
        if method.default.is_some() {
            inline(&mut method.attrs);
        }
    }
    let proof = proof_of_mark();
    extras.push(TraitItem::Verbatim(quote!(#proof;)));
    declaration.items.extend(extras);
    declaration.supertraits.push(parse_quote!(::skel::__private::Value));
    Ok(declaration.into_token_stream())
}
