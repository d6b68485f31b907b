//! rustc lets `a[a[0]] = v` read a fixed array while it writes it, but only through its own indexing. A native
//! body has checked indices, so it finds them first.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, parse_quote_spanned};

use crate::names::hygienic;
use crate::syntax::{as_ident, assigned_operator, bare, exprs_in};

/// Rewrites the place that `expr` writes, lends or calls a method of, if its indices mention its own variable.
pub fn find_indices_first(expr: &mut Expr) {
    let (place, is_receiver) = match expr {
        Expr::Assign(it) => (&mut *it.left, false),
        Expr::Binary(it) if assigned_operator(&it.op).is_some() => (&mut *it.left, false),
        Expr::Reference(it) if it.mutability.is_some() => (&mut *it.expr, false),
        Expr::MethodCall(it) => (&mut *it.receiver, true),
        _ => return,
    };
    let paths = exprs_in(place).filter(|it| matches!(it, Expr::Path(_)));
    let variables: Vec<_> = paths.filter_map(as_ident).collect();
    if variables.split_first().is_none_or(|(variable, others)| !others.contains(variable)) {
        return;
    }
    let span = hygienic(place.span());
    let mut taken = Vec::new();
    take_indices(place, &mut taken);
    if taken.is_empty() {
        return;
    }
    let (names, indices): (Vec<_>, Vec<_>) = taken.into_iter().unzip();
    let found = quote_spanned!(span=> match (#(#indices,)*));
    if is_receiver {
        // Only the method knows how it borrows.
        *expr = parse_quote_spanned!(span=> (#found { (#(#names,)*) => #expr }));
    } else {
        *place = parse_quote_spanned!(span=> (*#found { (#(#names,)*) => &mut #place }));
    }
}

/// Puts a name in the place of each index that may read something, if `place` is part of a variable.
fn take_indices(place: &mut Expr, taken: &mut Vec<(Ident, TokenStream)>) -> bool {
    match place {
        Expr::Paren(it) => take_indices(&mut it.expr, taken),
        Expr::Group(it) => take_indices(&mut it.expr, taken),
        Expr::Field(it) => take_indices(&mut it.base, taken),
        Expr::Unary(it) => take_indices(&mut it.expr, taken),
        Expr::Index(it) => {
            let is_variable = take_indices(&mut it.expr, taken);
            if is_variable && !matches!(bare(&it.index), Expr::Range(_) | Expr::Lit(_)) {
                let name = format_ident!("__index_{}", taken.len(), span = hygienic(it.span()));
                taken.push((name.clone(), it.index.to_token_stream()));
                *it.index = Expr::Verbatim(name.into_token_stream());
            }
            is_variable
        }
        _ => matches!(place, Expr::Path(_)),
    }
}
