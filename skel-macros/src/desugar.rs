//! Spells what it can in fewer forms: `while` as `loop`, `if let` and `?` as `match`, a `for` over a stepped range
//! as one over `a..b`, and std's macros as what they stand for. It also takes the sign off a zero in a pattern.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{
    Expr, ExprForLoop, ExprIf, ExprRange, Lit, LitFloat, Pat, RangeLimits, Stmt,
    parse_quote_spanned,
};

use crate::names::hygienic;
use crate::std_macros;
use crate::syntax::bare;

pub fn desugar(body: &mut Expr) {
    Desugar.visit_expr_mut(body);
}

struct Desugar;

impl VisitMut for Desugar {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if let Some(simpler) = spelt_out(expr) {
            *expr = simpler;
        }
        visit_mut::visit_expr_mut(self, expr);
        let simpler = match expr {
            Expr::ForLoop(for_loop) => counted(for_loop),
            Expr::If(branch) => as_match(branch),
            _ => None,
        };
        if let Some(simpler) = simpler {
            *expr = simpler;
        }
    }

    fn visit_stmt_mut(&mut self, stmt: &mut Stmt) {
        if let Stmt::Macro(call) = stmt
            && let Some(expr) = std_macros::expand(&call.mac)
        {
            *stmt = Stmt::Expr(expr, call.semi_token);
        }
        visit_mut::visit_stmt_mut(self, stmt);
    }

    fn visit_pat_mut(&mut self, pat: &mut Pat) {
        UnsignZeros.visit_pat_mut(pat);
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}

/// The forms that stand for others, which may need more work.
fn spelt_out(expr: &Expr) -> Option<Expr> {
    let unwrap_or = |option, span, otherwise| {
        Some(parse_quote_spanned!(hygienic(span)=> (match (#option) {
            ::core::option::Option::Some(__value) => __value,
            ::core::option::Option::None => #otherwise,
        })))
    };
    match expr {
        Expr::While(syn::ExprWhile { label, while_token, cond, body, .. }) => {
            let span = hygienic(while_token.span);
            Some(parse_quote_spanned!(span=> #label loop { if #cond #body else { break; } }))
        }
        Expr::Try(syn::ExprTry { expr, question_token, .. }) => {
            let span = question_token.span;
            let leave = parse_quote_spanned!(hygienic(span)=> return ::core::option::Option::None);
            unwrap_or(expr, span, leave)
        }
        Expr::MethodCall(call) if call.method == "expect" => {
            let Expr::Lit(syn::ExprLit { lit: Lit::Str(message), .. }) = call.args.first()? else {
                return None;
            };
            let span = call.method.span();
            unwrap_or(&call.receiver, span, std_macros::panic(&message.value(), span))
        }
        Expr::Macro(call) => std_macros::expand(&call.mac),
        _ => None,
    }
}

/// `0.0` and `-0.0` match the same values. But once one of them has matched, and the rest of its arm
/// has not, rustc may skip the other. With one spelling, it takes the first arm that fits.
struct UnsignZeros;

impl VisitMut for UnsignZeros {
    fn visit_lit_mut(&mut self, literal: &mut Lit) {
        let digits = match &*literal {
            Lit::Float(float) => float.base10_digits(),
            // As syn reads `-0f32`.
            Lit::Int(int) if int.suffix().starts_with('f') => int.base10_digits(),
            _ => return,
        };
        if digits.parse() == Ok(0.0) {
            *literal = LitFloat::new(&format!("0.0{}", literal.suffix()), literal.span()).into();
        }
    }
}

/// The bounds of `a..b`.
pub fn half_open(expr: &Expr) -> Option<(&Expr, &Expr)> {
    match bare(expr) {
        Expr::Range(ExprRange { start, limits: RangeLimits::HalfOpen(_), end, .. }) => {
            Some((start.as_ref()?, end.as_ref()?))
        }
        _ => None,
    }
}

fn counted(for_loop: &ExprForLoop) -> Option<Expr> {
    let ExprForLoop { label, pat, expr, body: syn::Block { stmts, .. }, .. } = for_loop;
    let steps = steps(expr).filter(|_| half_open(expr).is_none())?;
    Some(parse_quote_spanned!(hygienic(expr.span())=> {
        let __items = #steps;
        #label for __n in 0..__items.count {
            let #pat = __items.at(__n);
            #(#stmts)*
        }
    }))
}

/// A range with any `rev` and `step_by`, as `Steps`.
fn steps(expr: &Expr) -> Option<TokenStream> {
    let span = hygienic(expr.span());
    match bare(expr) {
        Expr::Range(ExprRange { start: Some(start), limits, end, .. }) => {
            Some(match (limits, end) {
                (_, None) => quote_spanned!(span=> __skel::Steps::unbounded(#start)),
                (RangeLimits::Closed(_), _) => {
                    quote_spanned!(span=> __skel::Steps::inclusive(#start, #end))
                }
                _ => quote_spanned!(span=> __skel::Steps::exclusive(#start, #end)),
            })
        }
        Expr::MethodCall(call) if call.method == "rev" || call.method == "step_by" => {
            let steps = steps(&call.receiver)?;
            let method = &call.method;
            let arguments = &call.args;
            // With the user's span, a fault shows the user's line.
            Some(quote_spanned!(method.span()=> #steps.#method(#arguments)))
        }
        _ => None,
    }
}

/// Whether `call` is what [`steps`] made of a range.
pub fn is_steps(call: &syn::ExprCall) -> bool {
    let Expr::Path(callee) = &*call.func else { return false };
    callee.path.segments.iter().map(|segment| &segment.ident).take(2).eq(["__skel", "Steps"])
}

fn as_match(ExprIf { cond, then_branch, else_branch, .. }: &ExprIf) -> Option<Expr> {
    let Expr::Let(syn::ExprLet { pat, expr, .. }) = bare(cond) else { return None };
    let otherwise = else_branch.as_ref().map_or(quote!({}), |(_, otherwise)| quote!(#otherwise));
    let span = hygienic(cond.span());
    Some(parse_quote_spanned!(span=> match #expr { #pat => #then_branch, _ => #otherwise }))
}
