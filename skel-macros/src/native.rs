//! The body for the CPU: the user's own, but with a device's arithmetic and faults.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Expr, UnOp};

use crate::names::{self, hygienic};
use crate::syntax::{assigned_operator, bare, is_associated, is_literal, overloadable};

pub fn rewrite(expr: &Expr) -> Expr {
    let mut expr = expr.clone();
    Native.visit_expr_mut(&mut expr);
    expr
}

struct Native;

impl VisitMut for Native {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if is_literal(expr) || matches!(expr, Expr::Const(_)) {
            return;
        }
        visit_mut::visit_expr_mut(self, expr);
        if let Some(tokens) = replacement(expr) {
            *expr = Expr::Verbatim(tokens);
        }
    }

    fn visit_expr_index_mut(&mut self, indexing: &mut syn::ExprIndex) {
        visit_mut::visit_expr_index_mut(self, indexing);
        let (index, span) = (&indexing.index, hygienic(indexing.index.span()));
        *indexing.index = Expr::Verbatim(quote_spanned!(span=> __skel::Checked(#index)));
    }

    fn visit_expr_method_call_mut(&mut self, call: &mut syn::ExprMethodCall) {
        visit_mut::visit_expr_method_call_mut(self, call);
        replace(&mut call.method);
    }

    fn visit_expr_call_mut(&mut self, call: &mut syn::ExprCall) {
        visit_mut::visit_expr_call_mut(self, call);
        if let callee @ Expr::Path(_) = bare(&call.func) {
            *call.func = callee.clone();
        }
        if let Expr::Path(callee) = &mut *call.func
            && is_associated(callee)
            && let Some(last) = callee.path.segments.last_mut()
        {
            replace(&mut last.ident);
        }
    }

    // What rustc evaluates at compile time stays as it is.
    fn visit_expr_repeat_mut(&mut self, repeat: &mut syn::ExprRepeat) {
        self.visit_expr_mut(&mut repeat.expr);
    }

    fn visit_generic_argument_mut(&mut self, _: &mut syn::GenericArgument) {}

    fn visit_pat_mut(&mut self, _: &mut syn::Pat) {}

    fn visit_type_mut(&mut self, _: &mut syn::Type) {}

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}

fn replace(method: &mut syn::Ident) {
    if names::is_replaced(method) {
        *method = names::native(method);
    }
}

fn replacement(expr: &Expr) -> Option<TokenStream> {
    match expr {
        Expr::Binary(syn::ExprBinary { left, op, right, .. }) => {
            let (left, right, span) = (bare(left), bare(right), hygienic(op.span()));
            let Some(op) = assigned_operator(op) else {
                return operation(left, op, right);
            };
            let (old, b) = (quote_spanned!(span=> __old), quote_spanned!(span=> __b));
            let new =
                operation(&old, &op, &b).unwrap_or_else(|| quote_spanned!(span=> #old #op #b));
            // With `*__place` on both sides, clippy would ask the user for the very operator they wrote.
            Some(quote_spanned!(span=> (match (#right, &mut #left) {
                (__b, __place) => { let __old = *__place; *__place = #new }
            })))
        }
        Expr::Unary(syn::ExprUnary { op: op @ UnOp::Neg(_), expr, .. }) => {
            let (operand, span) = (bare(expr), hygienic(op.span()));
            Some(quote_spanned!(span=> (match (#operand,) {
                (__a,) => if false { -__a } else { __skel::operators::Neg::__native_neg(__a) }
            })))
        }
        // The target type must not flow into the operand, since in the staged body it cannot.
        Expr::Cast(syn::ExprCast { expr, as_token, ty, .. }) if !is_literal(expr) => {
            let (operand, span) = (bare(expr), hygienic(as_token.span));
            Some(quote_spanned!(span=> (match (#operand,) {
                (__a,) => __skel::operators::Castable::__native_cast(__a, __a as #ty)
            })))
        }
        _ => None,
    }
}

fn operation(left: impl ToTokens, op: &BinOp, right: impl ToTokens) -> Option<TokenStream> {
    let span = hygienic(op.span());
    match op {
        BinOp::Shl(_) => Some(quote_spanned!(span=> __skel::operators::native_shl(#left, #right))),
        BinOp::Shr(_) => Some(quote_spanned!(span=> __skel::operators::native_shr(#left, #right))),
        _ => {
            let (operator, method) = overloadable(op)?;
            let method = names::native(&method);
            // The dead branch brings in rustc's own rules for typing operators and literals.
            Some(quote_spanned!(span=> (match (#left, #right) {
                (__a, __b) => if false {
                    __a #op __b
                } else {
                    __skel::operators::#operator::#method(__a, __b)
                }
            })))
        }
    }
}
