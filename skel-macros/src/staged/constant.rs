//! Expressions that the host computes while it stages.

use proc_macro2::{Span, TokenStream};
use quote::quote_spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Expr, Lit, parse_quote_spanned};

use super::Stager;
use crate::desugar::is_steps;
use crate::names::hygienic;
use crate::native;
use crate::syntax::{as_ident, bare, is_capitalised};

impl Stager {
    /// Whether the host can compute it while staging. A division could fault, so it cannot.
    pub fn is_constant(&self, expr: &Expr) -> bool {
        match bare(expr) {
            Expr::Lit(it) => {
                matches!(it.lit, Lit::Int(_) | Lit::Float(_) | Lit::Bool(_) | Lit::Byte(_))
            }
            Expr::Path(_) => self.variable(expr).is_none(),
            Expr::Field(access) => self.is_constant(&access.base),
            Expr::Unary(unary) => self.is_constant(&unary.expr),
            Expr::Cast(cast) => self.is_constant(&cast.expr),
            // A constant range gives its loop a constant count, so that it can be unrolled.
            Expr::Call(call) => is_steps(call) && call.args.iter().all(|it| self.is_constant(it)),
            Expr::MethodCall(call) if call.method == "rev" => self.is_constant(&call.receiver),
            Expr::Binary(syn::ExprBinary { left, op, right, .. }) => {
                let divides = matches!(op, BinOp::Div(_) | BinOp::Rem(_));
                !divides && self.is_constant(left) && self.is_constant(right)
            }
            _ => false,
        }
    }
}

/// The value of an expression that [is constant](Stager::is_constant).
pub fn constant(expr: &Expr, span: Span) -> TokenStream {
    let mut native = expr.clone();
    DemandConstants.visit_expr_mut(&mut native);
    let native = native::rewrite(&native, &[], Vec::new());
    quote_spanned!(span=> __skel::constant(#native))
}

/// Makes rustc point at a capitalised variable, which looks like a constant and is not captured.
struct DemandConstants;

impl VisitMut for DemandConstants {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match as_ident(expr) {
            Some(name) if is_capitalised(name) => {
                *expr = parse_quote_spanned!(hygienic(name.span())=> (const { #name }));
            }
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }
}
