//! `f!`

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::parse::Parser;
use syn::spanned::Spanned;
use syn::{Expr, ExprClosure, ExprPath, Pat, ReturnType};

use crate::body::{imports, silence};
use crate::captures::{self, Capture};
use crate::names::{hidden, hygienic};
use crate::staged::{self, Param, Passing};
use crate::syntax::{as_ident, bare, bound_name, exprs_in, forbid_cfg, reject, split_type};
use crate::{desugar::desugar, native};

/// The longest tuple that is a `Value`.
const MAX_TUPLE: usize = 12;

pub fn expand(input: Expr) -> syn::Result<TokenStream> {
    match bare(&input) {
        Expr::Closure(closure) => of_closure(closure),
        Expr::Path(function) => of_function(function),
        _ => reject(input, "`f!` takes a closure, or the name of a function"),
    }
}

/// Its number of arguments is the skeleton's to know.
fn of_function(function: &ExprPath) -> syn::Result<TokenStream> {
    let arguments = hidden("arguments");
    let native = native::call(function, quote!());
    let staged = staged::twin_call(function, quote!(#arguments.spread()))?;
    let imports = imports();
    let silence = silence();
    Ok(quote_spanned!(Span::mixed_site()=> {
        #imports
        |__signature: __skel::MissingFMacro<_, _>| {
            __skel::bodies(
                __signature,
                (),
                #[inline(always)]
                |(), __arguments| __skel::Spread::call(__arguments, #native),
                #silence
                |_, __arguments| #staged,
            )
        }
    }))
}

fn of_closure(closure: &ExprClosure) -> syn::Result<TokenStream> {
    let mut body = (*closure.body).clone();
    forbid_cfg(&body)?;
    desugar(&mut body);
    let captures = captures::extract(closure.inputs.iter(), &mut body)?;

    let (patterns, types): (Vec<_>, Vec<_>) = closure.inputs.iter().map(split_type).unzip();
    let types = types.into_iter().map(|ty| ty.map_or(quote!(_), |ty| quote!(#ty)));
    let returns = match &closure.output {
        ReturnType::Type(_, ty) => quote!(#ty),
        ReturnType::Default => quote!(_),
    };
    let mut held = tuple(captures.iter().map(hold).collect());
    let windows: Vec<_> = patterns.iter().copied().filter_map(bound_name).collect();
    if windows.iter().any(|window| is_iterated(window, &body)) {
        held = quote!(__skel::WalksWindow(#held));
    }
    let names = tuple(captures.iter().map(|Capture { name, .. }| quote!(#name)).collect());
    let arguments = quote!((#(#patterns,)*));

    let param = |pattern: &TokenStream, name| {
        let pat = Pat::parse_single.parse2(pattern.clone());
        pat.map(|pat| Param::new(pat, hidden(name), Passing::Value))
    };
    let staged =
        staged::function(&[param(&names, "captured")?, param(&arguments, "arguments")?], &body)?;
    let native = native::rewrite(&body, &[], windows);
    // Only where it is needed, since it muddles the message for what cannot be captured.
    let functions = captures.iter().any(|it| it.is_called).then(|| quote!(CaptureFunc as _));
    let imports = imports();
    let silence = silence();
    Ok(quote_spanned!(Span::mixed_site()=> {
        #imports
        #[allow(unused_imports)]
        use __skel::{Capture as _, CaptureEach as _, #functions};
        let __held = #held;
        move |__signature: __skel::MissingFMacro<(#(#types,)*), #returns>| {
            __skel::bodies(
                __signature,
                __held,
                #[inline(always)]
                |#names, #arguments| #native,
                #silence
                |__captured, __arguments| #staged,
            )
        }
    }))
}

fn hold(Capture { place, bounds_a_loop, .. }: &Capture) -> TokenStream {
    let held = quote_spanned!(hygienic(place.span())=> #place.to_capture_this_derive_Element_or_capture_its_fields());
    if *bounds_a_loop { quote!(__skel::LoopBound(#held)) } else { held }
}

/// Whether `body` goes through all the items of a parameter, which may be a window.
fn is_iterated(param: &Ident, body: &Expr) -> bool {
    let mut iterated = exprs_in(body).filter_map(|expr| match expr {
        Expr::MethodCall(call) if call.method == "iter" => as_ident(&call.receiver),
        Expr::ForLoop(for_loop) => as_ident(&for_loop.expr),
        _ => None,
    });
    iterated.any(|items| items == param)
}

/// A tuple, of tuples if it would be too long.
fn tuple(items: Vec<TokenStream>) -> TokenStream {
    if items.len() <= MAX_TUPLE {
        return quote!((#(#items,)*));
    }
    tuple(items.chunks(MAX_TUPLE).map(|chunk| tuple(chunk.to_vec())).collect())
}
