//! Questions about syntax that several passes ask.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::{Attribute, BinOp, Error, Expr, ExprPath, Pat, UnOp};

use crate::names::hygienic;

/// The expression without parentheses, visible or not.
pub fn bare(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(inner) => bare(&inner.expr),
        Expr::Group(inner) => bare(&inner.expr),
        _ => expr,
    }
}

/// The name, if the expression is nothing else.
pub fn as_ident(expr: &Expr) -> Option<&Ident> {
    match bare(expr) {
        Expr::Path(ExprPath { qself: None, path, .. }) => path.get_ident(),
        _ => None,
    }
}

pub fn is_capitalised(name: &Ident) -> bool {
    name.unraw().to_string().starts_with(char::is_uppercase)
}

/// A literal, perhaps negated. Its context gives it a type, so no pass may take it apart.
pub fn is_literal(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Lit(_) => true,
        Expr::Unary(unary) => matches!(unary.op, UnOp::Neg(_)) && is_literal(&unary.expr),
        _ => false,
    }
}

/// Whether the path is an item of a type (`T::of`, `f32::max`) and not of a module.
pub fn is_associated(path: &ExprPath) -> bool {
    const PRIMITIVES: &str = "u8 u16 u32 u64 usize i8 i16 i32 i64 isize f16 bf16 f32 f64 bool";
    let is_type = |name| is_capitalised(name) || PRIMITIVES.split(' ').any(|ty| name == ty);
    let owner = path.path.segments.iter().rev().nth(1);
    path.qself.is_some() || owner.is_some_and(|owner| is_type(&owner.ident))
}

/// Whether the method is one of std's that start an iterator.
pub fn starts_iterator(method: &Ident) -> bool {
    ["iter", "iter_mut", "into_iter"].iter().any(|name| method == name)
}

/// Splits a type annotation off a pattern.
pub fn split_type(pat: &Pat) -> (&Pat, Option<&syn::Type>) {
    match pat {
        Pat::Type(typed) => (&typed.pat, Some(&typed.ty)),
        _ => (pat, None),
    }
}

/// The operator that a compound assignment applies: `+` for `+=`.
pub fn assigned_operator(op: &BinOp) -> Option<BinOp> {
    let span = hygienic(op.span());
    let tokens: TokenStream = match op {
        BinOp::AddAssign(_) => quote_spanned!(span=> +),
        BinOp::SubAssign(_) => quote_spanned!(span=> -),
        BinOp::MulAssign(_) => quote_spanned!(span=> *),
        BinOp::DivAssign(_) => quote_spanned!(span=> /),
        BinOp::RemAssign(_) => quote_spanned!(span=> %),
        BinOp::BitAndAssign(_) => quote_spanned!(span=> &),
        BinOp::BitOrAssign(_) => quote_spanned!(span=> |),
        BinOp::BitXorAssign(_) => quote_spanned!(span=> ^),
        BinOp::ShlAssign(_) => quote_spanned!(span=> <<),
        BinOp::ShrAssign(_) => quote_spanned!(span=> >>),
        _ => return None,
    };
    syn::parse2(tokens).ok()
}

/// The trait and the method of an operator that users' types can overload.
pub fn overloadable(op: &BinOp) -> Option<(Ident, Ident)> {
    let name = match op {
        BinOp::Add(_) => "Add",
        BinOp::Sub(_) => "Sub",
        BinOp::Mul(_) => "Mul",
        BinOp::Div(_) => "Div",
        BinOp::Rem(_) => "Rem",
        _ => return None,
    };
    let span = hygienic(op.span());
    Some((Ident::new(name, span), Ident::new(&name.to_lowercase(), span)))
}

/// Refuses `#[cfg]` within a body, since only the native twin would heed it.
pub fn forbid_cfg(body: &Expr) -> syn::Result<()> {
    struct Finder<'a>(Option<&'a Attribute>);

    impl<'a> Visit<'a> for Finder<'a> {
        fn visit_attribute(&mut self, attribute: &'a Attribute) {
            self.0 = self.0.or(attribute.path().is_ident("cfg").then_some(attribute));
        }

        // Both twins get these as they are.
        fn visit_item(&mut self, _: &syn::Item) {}
    }

    let mut finder = Finder(None);
    finder.visit_expr(body);
    let message = "`cfg` cannot run on a device; test a `const` that is set to `cfg!(..)`";
    finder.0.map_or(Ok(()), |attribute| reject(attribute, message))
}

/// An error on the user's own tokens.
pub fn reject<T>(tokens: impl ToTokens, message: &str) -> syn::Result<T> {
    Err(Error::new_spanned(tokens, message))
}
