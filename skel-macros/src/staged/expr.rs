//! Values and places.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, Member, UnOp};

use super::constant::constant;
use super::{Stager, staged_name, unit};
use crate::names::{hidden, hygienic, numbered};
use crate::native;
use crate::syntax::{as_ident, bare, index_conversion, reject};

const NO_ESCAPE: &str = "on a device, a closure can only be called, or be the argument of a call";

impl Stager {
    /// The value of an expression, as it is at this point.
    pub fn value(&mut self, expr: &Expr) -> syn::Result<TokenStream> {
        let span = hygienic(expr.span());
        let expr = bare(expr);
        if self.is_constant(expr) {
            return Ok(constant(expr, span));
        }
        match expr {
            Expr::Path(_) if self.is_closure(expr) => reject(expr, NO_ESCAPE),
            Expr::Closure(_) => reject(expr, NO_ESCAPE),
            Expr::Path(_)
            | Expr::Field(_)
            | Expr::Index(_)
            | Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), .. }) => {
                let place = self.place(expr)?;
                Ok(quote_spanned!(span=> #place.read()))
            }
            Expr::Reference(reference) if reference.mutability.is_none() => {
                let place = self.place(&reference.expr)?;
                Ok(quote_spanned!(span=> #place.deref().read()))
            }
            Expr::Range(range) => self.range(range),
            Expr::Const(syn::ExprConst { block, .. }) => {
                Ok(quote_spanned!(span=> __skel::constant(#block)))
            }
            Expr::Unary(unary) => self.unary(unary, span),
            Expr::Binary(binary) => self.binary(binary),
            Expr::Cast(cast) => {
                let ghost = native::cast(quote_spanned!(span=> __operand.ghost()), cast);
                let operand = self.value(&cast.expr)?;
                let cast = quote_spanned!(span=> __skel::operators::cast(__operand, #ghost));
                Ok(quote_spanned!(span=> (match #operand { __operand => #cast })))
            }
            Expr::Assign(assign) => {
                let value = self.value(&assign.right)?;
                let unit = unit();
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
            Expr::Tuple(tuple) => self.tuple(&tuple.elems),
            Expr::Struct(syn::ExprStruct { path, fields, rest, .. }) => {
                let fields = fields.iter().map(|field| (field.member.clone(), &field.expr));
                self.literal(path, fields.collect(), rest.as_deref())
            }
            Expr::Call(call) => self.call(call),
            Expr::MethodCall(call) => self.method_call(call),
            _ => self.control(expr),
        }
    }

    /// The same where a `&mut` may stand, since no variable will have to hold it.
    pub fn lent(&mut self, expr: &Expr) -> syn::Result<TokenStream> {
        match bare(expr) {
            Expr::Reference(reference) if reference.mutability.is_some() => {
                let place = self.place(&reference.expr)?;
                Ok(quote_spanned!(hygienic(expr.span())=> #place.borrow_mut()))
            }
            _ => self.value(expr),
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
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
                let reference = self.place(&unary.expr)?;
                Ok(quote_spanned!(span=> #reference.deref()))
            }
            Expr::Field(access) if !self.is_constant(expr) => {
                Ok(field(self.place(&access.base)?, &access.member))
            }
            Expr::Index(indexing) => {
                let items = self.place(&indexing.expr)?;
                let index = self.value(&indexing.index)?;
                // With the user's span, a fault shows the user's line.
                let span = indexing.bracket_token.span.open();
                let conversion = index_conversion(&indexing.expr);
                Ok(match bare(&indexing.index) {
                    Expr::Range(_) => quote_spanned!(span=> __skel::slice(#items, #index)),
                    _ => quote_spanned!(span=> __skel::index(#items, #index.#conversion())),
                })
            }
            _ => match as_ident(expr).map(staged_name) {
                Some(name) if self.variable(expr).is_some() && !self.is_closure(expr) => {
                    Ok(quote!(#name))
                }
                _ => self.lent(expr),
            },
        }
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

    fn range(&mut self, range: &syn::ExprRange) -> syn::Result<TokenStream> {
        let (has_start, has_end) = (range.start.is_some(), range.end.is_some());
        let is_inclusive = matches!(range.limits, syn::RangeLimits::Closed(_));
        let mut end = |end: &Option<Box<Expr>>| match end {
            Some(end) => self.value(end).map(|end| quote!(::core::option::Option::Some(#end))),
            None => Ok(quote!(::core::option::Option::None)),
        };
        let (start, end) = (end(&range.start)?, end(&range.end)?);
        Ok(quote_spanned! {hygienic(range.span())=>
            __skel::range::new::<_, #has_start, #has_end, #is_inclusive>(#start, #end)
        })
    }

    fn tuple<'a>(&mut self, parts: impl IntoIterator<Item = &'a Expr>) -> syn::Result<TokenStream> {
        let values = self.values(parts)?;
        let parts = numbered("part", values.len());
        Ok(quote!((match (#(#values,)*) {
            (#(#parts,)*) => __skel::Sym::aggregate((#(#parts.ghost(),)*), &[#(#parts.id()),*])
        })))
    }

    /// A struct or a variant. With braces, rustc refuses a function that only looks like one.
    pub fn literal(
        &mut self,
        name: &impl ToTokens,
        fields: Vec<(Member, &Expr)>,
        base: Option<&Expr>,
    ) -> syn::Result<TokenStream> {
        let values = self.values(fields.iter().map(|(_, value)| *value))?;
        let parts = numbered("part", values.len());
        let members: Vec<_> = fields.iter().map(|it| &it.0).collect();
        let texts = members.iter().map(|member| match member {
            Member::Named(name) => name.unraw().to_string(),
            Member::Unnamed(number) => number.index.to_string(),
        });
        let ids = quote!(&[#((#texts, #parts.id())),*]);
        let whole = hidden("whole");
        let ghosts = quote!(#(#members: #parts.ghost(),)*);
        let made = match base.map(|base| self.value(base)).transpose()? {
            Some(base) => {
                quote!(__skel::Sym::update(#base, |#whole| #name { #ghosts ..#whole }, #ids))
            }
            None => quote!(__skel::Sym::construct(#name { #ghosts }, #ids)),
        };
        Ok(quote!((match (#(#values,)*) { (#(#parts,)*) => #made })))
    }
}

fn field(whole: TokenStream, member: &Member) -> TokenStream {
    quote_spanned!(hygienic(member.span())=> #whole.field(|__whole| &__whole.#member))
}
