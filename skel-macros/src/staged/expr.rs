//! Values and places.

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, Member, UnOp};

use super::constant::{constant, is_none};
use super::{Stager, staged_name, unit};
use crate::names::{hidden, hygienic};
use crate::syntax::{as_ident, bare, reject};

impl Stager {
    /// The value of an expression, as it is at this point.
    pub fn value(&mut self, expr: &Expr) -> syn::Result<TokenStream> {
        let (expr, span) = (bare(expr), hygienic(expr.span()));
        if self.is_constant(expr) {
            return Ok(constant(expr, span));
        }
        match expr {
            Expr::Path(_) if is_none(expr) => Ok(quote_spanned!(span=> __skel::none(#expr))),
            Expr::Path(_) if self.is_mut_reference(expr) => reject(
                expr,
                "on a device, a `&mut` can be passed on but not stored; for its value, write `*`",
            ),
            Expr::Path(_)
            | Expr::Field(_)
            | Expr::Index(_)
            | Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), .. }) => {
                let place = self.place(expr)?;
                Ok(quote_spanned!(span=> #place.read()))
            }
            Expr::Reference(reference) if reference.mutability.is_none() => {
                self.value(&reference.expr)
            }
            Expr::Const(syn::ExprConst { block, .. }) => {
                Ok(quote_spanned!(span=> __skel::constant(#block)))
            }
            Expr::Unary(unary) => self.unary(unary, span),
            Expr::Binary(binary) => self.binary(binary),
            Expr::Cast(syn::ExprCast { expr, ty, .. }) => {
                let operand = self.value(expr)?;
                Ok(quote_spanned!(span=> __skel::operators::cast::<_, #ty>(#operand)))
            }
            Expr::Assign(assign) => {
                let (value, unit) = (self.value(&assign.right)?, unit());
                let assignment = self.assign(&assign.left, quote_spanned!(span=> __value))?;
                Ok(quote_spanned!(span=> ({ let __value = #value; #assignment #unit })))
            }
            Expr::Array(array) => {
                let items = self.values(&array.elems)?;
                Ok(quote_spanned!(span=> __skel::array([#(#items),*])))
            }
            Expr::Repeat(syn::ExprRepeat { expr, len, .. }) => {
                let item = self.value(expr)?;
                Ok(quote_spanned!(span=> __skel::array([#item; #len])))
            }
            Expr::Tuple(tuple) => self.construct(None, &tuple.elems),
            Expr::Struct(literal) => self.struct_literal(literal),
            Expr::Call(call) => self.call(call),
            Expr::MethodCall(call) => self.method_call(call),
            _ => self.control(expr),
        }
    }

    pub fn values<'a>(
        &mut self,
        exprs: impl IntoIterator<Item = &'a Expr>,
    ) -> syn::Result<Vec<TokenStream>> {
        exprs.into_iter().map(|expr| self.value(expr)).collect()
    }

    /// The place that an expression names, without reading it.
    pub fn place(&mut self, expr: &Expr) -> syn::Result<TokenStream> {
        let span = hygienic(expr.span());
        match bare(expr) {
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => self.place(&unary.expr),
            Expr::Field(access) if !self.is_constant(expr) => {
                Ok(field(self.place(&access.base)?, &access.member))
            }
            Expr::Index(indexing) => {
                let (items, index) = (self.place(&indexing.expr)?, self.value(&indexing.index)?);
                Ok(quote_spanned!(span=> __skel::index(#items, #index)))
            }
            _ => match as_ident(expr).map(staged_name) {
                Some(name) if self.variable(expr).is_some() => Ok(quote!(#name)),
                _ => self.value(expr),
            },
        }
    }

    pub fn is_mut_reference(&self, expr: &Expr) -> bool {
        self.variable(expr).is_some_and(|it| it.is_mut_reference)
    }

    /// Statements that assign `value` to a place, or its parts to several.
    fn assign(&mut self, target: &Expr, value: TokenStream) -> syn::Result<TokenStream> {
        match bare(target) {
            Expr::Infer(_) => Ok(quote!()),
            Expr::Tuple(tuple) => {
                let parts = tuple.elems.iter().enumerate();
                parts.map(|(n, part)| self.assign(part, field(value.clone(), &n.into()))).collect()
            }
            Expr::Array(array) => {
                let parts = array.elems.iter().zip(0_isize..);
                parts.map(|(part, n)| self.assign(part, quote!(__skel::nth(#value, #n)))).collect()
            }
            Expr::Struct(_) | Expr::Call(_) => {
                reject(target, "on a device, take a struct apart with `let`, then assign")
            }
            _ => {
                let place = self.place(target)?;
                Ok(quote_spanned!(hygienic(target.span())=> #place.assign(#value);))
            }
        }
    }

    /// A tuple or, after `name`, a tuple struct.
    pub fn construct<'a>(
        &mut self,
        name: Option<&syn::ExprPath>,
        parts: impl IntoIterator<Item = &'a Expr>,
    ) -> syn::Result<TokenStream> {
        let values = self.values(parts)?;
        let parts = numbered(values.len());
        let members = (0..parts.len()).map(syn::Index::from);
        let ghost = match name {
            // With braces, rustc refuses a function that only looks like a struct.
            Some(name) => quote!(#name { #(#members: #parts.ghost()),* }),
            None => quote!((#(#parts.ghost(),)*)),
        };
        Ok(quote!((match (#(#values,)*) {
            (#(#parts,)*) => __skel::Sym::aggregate(#ghost, &[#(#parts.id()),*])
        })))
    }

    fn struct_literal(&mut self, literal: &syn::ExprStruct) -> syn::Result<TokenStream> {
        let values = self.values(literal.fields.iter().map(|field| &field.expr))?;
        let (parts, whole, name) = (numbered(values.len()), hidden("whole"), &literal.path);
        let members: Vec<_> = literal.fields.iter().map(|field| &field.member).collect();
        let start = match &literal.rest {
            Some(base) => self.value(base).map(|base| quote!(#base.variable()))?,
            None => quote!(__skel::Sym::declare_like(#name { #(#members: #parts.ghost()),* })),
        };
        let fields = members.iter().map(|member| field(quote!(#whole), member));
        Ok(quote!(({
            let (#(#parts,)*) = (#(#values,)*);
            let #whole = #start;
            #(#fields.assign(#parts);)*
            #whole.read()
        })))
    }
}

fn numbered(count: usize) -> Vec<Ident> {
    (0..count).map(|n| hidden(&format!("part_{n}"))).collect()
}

pub fn field(whole: TokenStream, member: &Member) -> TokenStream {
    quote_spanned!(hygienic(member.span())=> #whole.field(|__whole| &__whole.#member))
}
