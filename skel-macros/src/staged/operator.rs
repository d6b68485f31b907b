//! Operators.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{BinOp, UnOp};

use super::{Stager, unit};
use crate::names::{self, hygienic};
use crate::syntax::{assigned_operator, operator_call};

impl Stager {
    /// `!` or `-`.
    pub fn unary(&mut self, unary: &syn::ExprUnary, span: Span) -> syn::Result<TokenStream> {
        let operand = self.value(&unary.expr)?;
        Ok(match unary.op {
            UnOp::Not(_) => quote_spanned!(span=> __skel::operators::not(#operand)),
            _ => quote_spanned!(span=> (match #operand {
                __a => if false {
                    __skel::Sym::declare_like(-__a.ghost())
                } else {
                    __skel::operators::Neg::__staged_neg(__a)
                }
            })),
        })
    }

    pub fn binary(
        &mut self,
        syn::ExprBinary { left, op, right, .. }: &syn::ExprBinary,
    ) -> syn::Result<TokenStream> {
        let span = hygienic(op.span());
        if let Some(op) = assigned_operator(op) {
            let value = self.value(right)?;
            let place = self.place(left)?;
            let unit = unit();
            let old = quote_spanned!(span=> __place.read());
            let new = operation(old, &op, quote_spanned!(span=> __value));
            return Ok(quote_spanned!(span=> ({
                let (__value, __place) = (#value, #place);
                __place.assign(#new);
                #unit
            })));
        }
        let left = self.value(left)?;
        let has_left = self.has_left;
        let right = self.value(right)?;
        let (then, otherwise) = match op {
            BinOp::And(_) => (right, quote!(__skel::constant(false))),
            BinOp::Or(_) => (quote!(__skel::constant(true)), right),
            _ => return Ok(operation(left, op, right)),
        };
        self.has_left = has_left;
        Ok(quote_spanned!(span=> __skel::Branch::on(#left).then(#then).otherwise(#otherwise)))
    }
}

fn operation(left: TokenStream, op: &BinOp, right: TokenStream) -> TokenStream {
    let span = hygienic(op.span());
    if let Some(call) = operator_call(op, names::staged) {
        // The dead branch makes rustc infer the very types that it does in the native body.
        return quote_spanned!(span=> (match (#left, #right) {
            (__a, __b) => if false {
                __skel::Sym::declare_like(__a.ghost() #op __b.ghost())
            } else {
                #call
            }
        }));
    }
    let name = match op {
        BinOp::BitAnd(_) => "and",
        BinOp::BitOr(_) => "or",
        BinOp::BitXor(_) => "xor",
        BinOp::Shl(_) => "shl",
        BinOp::Shr(_) => "shr",
        BinOp::Eq(_) => "eq",
        BinOp::Ne(_) => "ne",
        BinOp::Lt(_) => "lt",
        BinOp::Le(_) => "le",
        BinOp::Gt(_) => "gt",
        BinOp::Ge(_) => "ge",
        _ => unreachable!("the caller handles assignments, `&&` and `||`"),
    };
    let name = Ident::new(name, span);
    quote_spanned!(span=> __skel::operators::#name(#left, #right))
}
