//! `#[library]`

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{FnArg, GenericParam, ImplItem, ItemImpl, Signature, TraitItemFn, parse_quote};

use crate::body::silence;
use crate::extras::{Extra, native_twin, param_name, staged_twins, translate};
use crate::function::Twin;
use crate::methods::{is_operator, operator, trait_name};
use crate::syntax::reject;

pub fn expand(mut block: ItemImpl, has_native: bool) -> syn::Result<TokenStream> {
    let Some(name) = trait_name(&block) else {
        return reject(&block.self_ty, "name the trait to declare");
    };
    if is_operator(&name) {
        return operator(&mut block, &name);
    }
    let mut extras = Vec::new();
    for item in std::mem::take(&mut block.items) {
        let TraitItemFn { sig, default, .. } = syn::parse2(item.into_token_stream())?;
        extras.extend(match default {
            Some(mut body) => translate(&sig, Some(&mut body), true)?,
            None => intrinsic(&sig)?,
        });
    }
    extras.retain(|extra| has_native || !extra.is_native);
    // A fault in one shows its caller's line.
    let definitions = extras.iter().map(|extra| extra.defined(quote!(#[track_caller])));
    block.items.extend(definitions.map(ImplItem::Verbatim));

    let arguments = name.arguments.to_token_stream().into_iter().map(|token| token.to_string());
    let params = arguments.filter_map(|argument| {
        let is_it = |param: &&GenericParam| param_name(param).is_some_and(|it| *it == argument);
        match block.generics.params.iter().find(is_it)? {
            GenericParam::Type(param) => Some(param.ident.to_token_stream()),
            constant => Some(constant.to_token_stream()),
        }
    });
    let name = &name.ident;
    let declarations = extras.iter().map(Extra::declared);
    let silence = silence();
    Ok(quote! {
        #silence
        pub trait #name<#(#params),*>: Sized { #(#declarations)* }
        #block
    })
}

/// The twins of a method that the kernel prelude defines. If it is replaced, the CPU's is `__name`.
fn intrinsic(signature: &Signature) -> syn::Result<Vec<Extra>> {
    let twin = Twin::of(signature)?;
    let name = &signature.ident;
    let values = twin.params.iter().map(|param| &param.value);
    let text = name.to_string();
    let staged = quote!({ ::skel::__private::intrinsic(#text, &[#(#values.id()),*]) });
    let mut extras = staged_twins(&twin, Some(staged), true);
    if let Some(syn::Receiver { self_token, .. }) = signature.receiver() {
        let own = format_ident!("__{name}");
        let others = signature.inputs.iter().filter_map(|input| match input {
            FnArg::Typed(typed) => Some(&typed.pat),
            FnArg::Receiver(_) => None,
        });
        let body = parse_quote!({ #self_token.#own(#(#others),*) });
        extras.extend(native_twin(signature, Some(&body)));
    }
    Ok(extras)
}
