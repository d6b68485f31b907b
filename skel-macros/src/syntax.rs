//! Questions about syntax that several passes ask.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::{Attribute, BinOp, Block, Error, Expr, ExprPath, Pat, PathArguments, Token, UnOp};

use crate::names::{hidden, hygienic, is_numbered};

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

/// The last name of a path.
pub fn last_name(path: &ExprPath) -> &Ident {
    &path.path.segments.last().expect("a path has a segment").ident
}

/// The function that an argument names, as in `fold(0.0, f32::max)`.
pub fn as_function(argument: &Expr) -> Option<&ExprPath> {
    let Expr::Path(path) = bare(argument) else { return None };
    (is_associated(path) && !is_capitalised(last_name(path))).then_some(path)
}

/// The variable that a place belongs to.
pub fn root(place: &Expr) -> Option<&Ident> {
    match bare(place) {
        Expr::Index(index) => root(&index.expr),
        Expr::Field(field) => root(&field.base),
        _ => as_ident(place),
    }
}

/// The method that makes the `index` of these `items` a `usize`, if it is another integer.
pub fn index_conversion(items: &Expr) -> Ident {
    let is_capture = root(items).is_some_and(|name| is_numbered(name, "captured"));
    hidden(if is_capture { "index_of_capture" } else { "index_of_other" })
}

/// The name that a pattern gives to the whole value, if it gives one.
pub fn bound_name(pat: &Pat) -> Option<Ident> {
    if let Pat::Ident(name) = pat { Some(name.ident.clone()) } else { None }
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
    let span = op.span();
    Some(match op {
        BinOp::AddAssign(_) => BinOp::Add(Token![+](span)),
        BinOp::SubAssign(_) => BinOp::Sub(Token![-](span)),
        BinOp::MulAssign(_) => BinOp::Mul(Token![*](span)),
        BinOp::DivAssign(_) => BinOp::Div(Token![/](span)),
        BinOp::RemAssign(_) => BinOp::Rem(Token![%](span)),
        BinOp::BitAndAssign(_) => BinOp::BitAnd(Token![&](span)),
        BinOp::BitOrAssign(_) => BinOp::BitOr(Token![|](span)),
        BinOp::BitXorAssign(_) => BinOp::BitXor(Token![^](span)),
        BinOp::ShlAssign(_) => BinOp::Shl(Token![<<](span)),
        BinOp::ShrAssign(_) => BinOp::Shr(Token![>>](span)),
        _ => return None,
    })
}

/// The call of a `twin` of an operator that users' types can overload, on `__a` and `__b`. With the user's span,
/// a fault shows the user's line.
pub fn operator_call(op: &BinOp, twin: fn(&Ident) -> Ident) -> Option<TokenStream> {
    let name = match op {
        BinOp::Add(_) => "Add",
        BinOp::Sub(_) => "Sub",
        BinOp::Mul(_) => "Mul",
        BinOp::Div(_) => "Div",
        BinOp::Rem(_) => "Rem",
        _ => return None,
    };
    let span = op.span();
    let operator = Ident::new(name, span);
    let method = twin(&Ident::new(&name.to_lowercase(), span));
    let operands = quote_spanned!(hygienic(span)=> __a, __b);
    Some(quote_spanned!(span=> __skel::operators::#operator::#method(#operands)))
}

/// A path as a `use` takes it, and the generic arguments at its end.
pub fn without_generics(path: &ExprPath) -> (ExprPath, PathArguments) {
    let mut path = path.clone();
    let last = path.path.segments.last_mut().expect("a path has a segment");
    let generics = std::mem::take(&mut last.arguments);
    (path, generics)
}

/// Lists the expressions that it visits, each before those inside it.
struct Exprs<'a>(Vec<&'a Expr>);

impl<'a> Visit<'a> for Exprs<'a> {
    fn visit_expr(&mut self, expr: &'a Expr) {
        self.0.push(expr);
        syn::visit::visit_expr(self, expr);
    }
}

/// `expr` and every expression in it, from left to right.
pub fn exprs_in(expr: &Expr) -> impl Iterator<Item = &Expr> {
    let mut exprs = Exprs(Vec::new());
    exprs.visit_expr(expr);
    exprs.0.into_iter()
}

/// The same for a block.
pub fn exprs_in_block(block: &Block) -> impl Iterator<Item = &Expr> {
    let mut exprs = Exprs(Vec::new());
    exprs.visit_block(block);
    exprs.0.into_iter()
}

/// Whether it has a `break`, a `continue` or a `return` anywhere.
pub fn jumps(block: &Block) -> bool {
    exprs_in_block(block)
        .any(|it| matches!(it, Expr::Break(_) | Expr::Continue(_) | Expr::Return(_)))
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
