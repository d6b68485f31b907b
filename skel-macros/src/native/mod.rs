//! The body for the CPU: the user's own, but with a device's arithmetic and faults.

mod window_rows;
mod written_place;

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Expr, ExprPath, Pat, UnOp, parse_quote};

use crate::desugar::half_open;
use crate::names::{self, hygienic, is_numbered};
use crate::staged::Param;
use crate::syntax::{
    as_function, as_ident, assigned_operator, bare, index_conversion, is_associated,
    is_capitalised, is_literal, jumps, last_name, operator_call, without_generics,
};

/// `windows` are the parameters that may be windows.
pub fn rewrite(expr: &Expr, params: &[Param], windows: Vec<Ident>) -> Expr {
    let mut expr = expr.clone();
    let closures = params.iter().filter_map(Param::closure_name).collect();
    Native { closures, windows }.visit_expr_mut(&mut expr);
    expr
}

struct Native {
    /// The names of the local closures so far.
    closures: Vec<Ident>,
    windows: Vec<Ident>,
}

impl Native {
    /// What replaces `expr`, if it calls a function.
    fn call(&self, expr: &Expr) -> Option<TokenStream> {
        let Expr::Call(syn::ExprCall { func, args, paren_token, .. }) = expr else { return None };
        let Expr::Path(path) = bare(func) else { return None };
        let is_closure = as_ident(func).is_some_and(|it| self.closures.contains(it));
        (!is_closure).then(|| call(path, quote_spanned!(paren_token.span=> (#args))))
    }
}

impl VisitMut for Native {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if is_literal(expr) || matches!(expr, Expr::Const(_)) {
            return;
        }
        written_place::find_indices_first(expr);
        let rewrite_loop: Option<fn(&_) -> _> = match expr {
            Expr::ForLoop(it) if jumps(&it.body) => None,
            Expr::ForLoop(it) if half_open(&it.expr).is_none() => Some(walk),
            Expr::ForLoop(it) if window_rows::is_over_rows(it, &self.windows) => {
                Some(window_rows::in_stretches)
            }
            _ => None,
        };
        visit_mut::visit_expr_mut(self, expr);
        let tokens = match (&*expr, rewrite_loop) {
            (Expr::ForLoop(for_loop), Some(rewrite_loop)) => Some(rewrite_loop(for_loop)),
            _ => self.call(expr).or_else(|| replacement(expr)),
        };
        if let Some(tokens) = tokens {
            *expr = Expr::Verbatim(tokens);
        }
    }

    fn visit_expr_index_mut(&mut self, indexing: &mut syn::ExprIndex) {
        visit_mut::visit_expr_index_mut(self, indexing);
        // As in the staged body, so that a capitalised variable gives one error.
        if let Some(name) = as_ident(&indexing.expr).filter(|name| is_capitalised(name)) {
            *indexing.expr =
                Expr::Verbatim(quote_spanned!(hygienic(name.span())=> (*const { &#name })));
        }
        let index = bare(&indexing.index);
        // With the user's span, a fault shows the user's line.
        let span = indexing.bracket_token.span.open();
        let conversion = index_conversion(&indexing.expr);
        *indexing.index = Expr::Verbatim(match index {
            Expr::Range(_) => quote_spanned!(span=> __skel::Sliced::here(#index)),
            _ => quote_spanned!(span=> __skel::Checked::here(#index).#conversion()),
        });
    }

    fn visit_expr_method_call_mut(&mut self, call: &mut syn::ExprMethodCall) {
        visit_mut::visit_expr_method_call_mut(self, call);
        call.args.iter_mut().for_each(argument);
        if call.method == "zip" {
            call.args.iter_mut().for_each(count);
        }
        if call.method != "contains" {
            count(&mut call.receiver);
        }
        replace(&mut call.method);
    }

    fn visit_expr_call_mut(&mut self, call: &mut syn::ExprCall) {
        visit_mut::visit_expr_call_mut(self, call);
        call.args.iter_mut().for_each(argument);
    }

    fn visit_local_mut(&mut self, local: &mut syn::Local) {
        visit_mut::visit_local_mut(self, local);
        if let (Pat::Ident(name), Some(init)) = (&local.pat, &mut local.init)
            && let Expr::Closure(_) = bare(&init.expr)
        {
            self.closures.push(name.ident.clone());
            argument(&mut init.expr);
            // Only an argument can have an attribute.
            let closure = &init.expr;
            *init.expr = Expr::Verbatim(quote!(::core::convert::identity(#closure)));
        }
    }

    fn visit_expr_for_loop_mut(&mut self, for_loop: &mut syn::ExprForLoop) {
        visit_mut::visit_expr_for_loop_mut(self, for_loop);
        // A captured reference to a fixed array has become a copy of the array.
        if let (Pat::Reference(_), Some(items)) = (&*for_loop.pat, as_ident(&for_loop.expr))
            && is_numbered(items, "captured")
        {
            *for_loop.expr = Expr::Verbatim(quote!(#items.iter()));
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

/// Only code inlined into a skeleton's loop gets that loop's SIMD instructions.
fn argument(argument: &mut Expr) {
    if let Expr::Closure(closure) = argument {
        closure.attrs.push(parse_quote!(#[inline(always)]));
    } else if let Some(path) = as_function(argument) {
        *argument = Expr::Verbatim(call(path, quote!()));
    }
}

/// The function that stands for `path` in a native body, and then `arguments`.
pub fn call(path: &ExprPath, arguments: TokenStream) -> TokenStream {
    let name = last_name(path);
    let mut path = path.clone();
    if is_associated(&path) {
        replace(&mut path.path.segments.last_mut().expect("a path has a segment").ident);
    } else if names::is_standard(name) {
        let import = without_generics(&path).0;
        return quote_spanned!(hygienic(name.span())=> ({
            #[allow(unused_imports)]
            use {#import as __Callee, __skel::standard::#name::*};
            __Callee::__checked(#path, __std, __Example) #arguments
        }));
    }
    quote!(#path #arguments)
}

/// `for_each` can be nested loops, where `for` is one.
fn walk(syn::ExprForLoop { pat, expr, body, .. }: &syn::ExprForLoop) -> TokenStream {
    quote_spanned! {hygienic(expr.span())=>
        { ::core::iter::IntoIterator::into_iter(#expr).__inlined().for_each(#[inline(always)] |#pat| #body); }
    }
}

/// Makes a range the library's iterator.
fn count(items: &mut Expr) {
    if let Expr::Range(range) = bare(items) {
        *items = Expr::Verbatim(quote_spanned!(hygienic(range.span())=> __skel::counted(#range)));
    }
}

fn replace(method: &mut syn::Ident) {
    if names::is_replaced(method) {
        *method = names::native(method);
    }
}

fn replacement(expr: &Expr) -> Option<TokenStream> {
    match expr {
        Expr::Binary(syn::ExprBinary { left, op, right, .. }) => {
            let left = bare(left);
            let right = bare(right);
            let span = hygienic(op.span());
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
            let operand = bare(expr);
            let span = hygienic(op.span());
            Some(quote_spanned!(span=> (match (#operand,) {
                (__a,) => if false { -__a } else { __skel::operators::Neg::__native_neg(__a) }
            })))
        }
        Expr::MethodCall(call)
            if ["iter", "iter_mut", "into_iter"].iter().any(|it| call.method == it) =>
        {
            Some(quote_spanned!(hygienic(call.method.span())=> #call.__inlined()))
        }
        // The target type must not flow into the operand, since in the staged body it cannot.
        Expr::Cast(cast) if !is_literal(&cast.expr) => Some(self::cast(bare(&cast.expr), cast)),
        _ => None,
    }
}

/// `operand` as the type of `cast`.
pub fn cast(
    operand: impl ToTokens,
    syn::ExprCast { as_token, ty, .. }: &syn::ExprCast,
) -> TokenStream {
    quote_spanned!(hygienic(as_token.span)=> (match (#operand,) {
        (__a,) => __skel::operators::native_cast::<_, #ty>(__a)
    }))
}

fn operation(left: impl ToTokens, op: &BinOp, right: impl ToTokens) -> Option<TokenStream> {
    let span = hygienic(op.span());
    match op {
        BinOp::Shl(_) => Some(quote_spanned!(span=> __skel::operators::native_shl(#left, #right))),
        BinOp::Shr(_) => Some(quote_spanned!(span=> __skel::operators::native_shr(#left, #right))),
        _ => {
            let call = operator_call(op, names::native)?;
            // The dead branch brings in rustc's own rules for typing operators and literals.
            Some(quote_spanned!(span=> (match (#left, #right) {
                (__a, __b) => if false {
                    __a #op __b
                } else {
                    #call
                }
            })))
        }
    }
}
