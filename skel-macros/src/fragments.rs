//! Keeps an `$expr` of a user's macro in one piece.
//!
//! It arrives in invisible brackets, which rustc ignores once a procedural macro has passed them
//! on: `$bits & 6` would become `v | 9 & 6`.

use syn::token::Paren;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, ExprGroup, ExprParen, GenericArgument};

use crate::names::hygienic;

/// Makes those brackets parentheses, wherever precedence could tell.
pub struct Parenthesise;

impl VisitMut for Parenthesise {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit_mut::visit_expr_mut(self, expr);
        if let Expr::Group(ExprGroup { group_token, expr: inner, .. }) = expr
            && !matches!(**inner, Expr::Path(_) | Expr::Block(_))
        {
            let paren_token = Paren(hygienic(group_token.span));
            *expr = Expr::Paren(ExprParen { attrs: Vec::new(), paren_token, expr: inner.clone() });
        }
    }

    // Parentheses are no syntax in these.
    fn visit_generic_argument_mut(&mut self, argument: &mut GenericArgument) {
        if !matches!(argument, GenericArgument::Const(Expr::Group(_))) {
            visit_mut::visit_generic_argument_mut(self, argument);
        }
    }

    fn visit_pat_mut(&mut self, _: &mut syn::Pat) {}

    fn visit_attribute_mut(&mut self, _: &mut syn::Attribute) {}

    fn visit_const_param_mut(&mut self, _: &mut syn::ConstParam) {}
}
