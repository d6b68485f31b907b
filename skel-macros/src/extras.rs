//! The hidden functions that stand beside a method.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::{Block, FnArg, GenericParam, Signature, parse_quote};

use crate::body::{Twins, silence};
use crate::function::Twin;
use crate::names::{self, hidden};
use crate::staged::Passing;

/// A function that a method brings with it: its header, its declaration in a trait, and its block.
pub struct Extra {
    signature: TokenStream,
    declaration: TokenStream,
    block: Option<TokenStream>,
    pub is_native: bool,
}

impl Extra {
    pub fn declared(&self) -> TokenStream {
        let silence = silence();
        let declaration = &self.declaration;
        quote!(#[doc(hidden)] #silence #declaration;)
    }

    /// `prefix` has its visibility, and any more attributes.
    pub fn defined(&self, prefix: TokenStream) -> TokenStream {
        let Some(block) = &self.block else { return self.declared() };
        let silence = silence();
        let signature = &self.signature;
        // Staged code runs once, so copies of it would only slow the build.
        let inline = if self.is_native { quote!(inline(always)) } else { quote!(inline) };
        quote!(#[doc(hidden)] #[#inline] #silence #prefix #signature #block)
    }
}

/// The twin that a path calls and, if there is a receiver, the one that a method call finds.
pub fn staged_twins(twin: &Twin, staged: Option<TokenStream>, is_library: bool) -> Vec<Extra> {
    let name = &twin.original.ident;
    let by_path = names::staged(name);
    let forward = staged.is_some().then(|| {
        let (receiver, rest) = (hidden("receiver"), hidden("rest"));
        let first = twin.params.first().filter(|first| matches!(first.passing, Passing::Mut));
        let part = if first.is_some() { quote!(place) } else { quote!(value) };
        let others = (1..twin.params.len()).map(|n| syn::Index::from(n - 1));
        let generics = turbofish(twin.original);
        quote!({ Self::#by_path #generics((#receiver.#part, #(#rest.#others,)*)) })
    });
    let extra =
        |signature, declaration, block| Extra { signature, declaration, block, is_native: false };
    let mut extras = vec![extra(twin.signature(&by_path), twin.declaration(&by_path), staged)];
    if twin.original.receiver().is_some() {
        let signature = twin.method_signature(&names::method(name), is_library);
        extras.push(extra(signature.clone(), signature, forward));
    }
    extras
}

fn turbofish(signature: &Signature) -> TokenStream {
    let names = signature.generics.params.iter().filter_map(param_name);
    quote!(::<#(#names),*>)
}

pub fn param_name(param: &GenericParam) -> Option<&Ident> {
    match param {
        GenericParam::Type(param) => Some(&param.ident),
        GenericParam::Const(param) => Some(&param.ident),
        GenericParam::Lifetime(_) => None,
    }
}

/// A method of a replaced name also answers to the name that native bodies call.
pub fn native_twin(signature: &Signature, native: Option<&Block>) -> Option<Extra> {
    let renamed = Signature { ident: names::native(&signature.ident), ..signature.clone() };
    let mut declaration = renamed.clone();
    for input in &mut declaration.inputs {
        match input {
            FnArg::Typed(typed) => *typed.pat = parse_quote!(_),
            FnArg::Receiver(it) if it.reference.is_none() => it.mutability = None,
            FnArg::Receiver(_) => {}
        }
    }
    names::is_replaced(&signature.ident).then(|| Extra {
        signature: renamed.into_token_stream(),
        declaration: declaration.into_token_stream(),
        block: native.map(ToTokens::into_token_stream),
        is_native: true,
    })
}

/// Rewrites a method's block, if it has one, and gives all its twins.
pub fn translate(
    signature: &Signature,
    block: Option<&mut Block>,
    is_library: bool,
) -> syn::Result<Vec<Extra>> {
    let twin = Twin::of(signature)?;
    let twins = block.as_ref().map(|it| Twins::of(&signature.ident, &twin.params, it));
    let (native, staged) = twins.map(|Twins { native, staged }| (native, staged)).unzip();
    let mut extras = staged_twins(&twin, staged, is_library);
    extras.extend(native_twin(signature, native.as_ref()));
    if let (Some(block), Some(native)) = (block, native) {
        *block = native;
    }
    Ok(extras)
}
