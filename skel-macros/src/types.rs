//! The user's types as a staged body has them: without references, and with closures over staged values.

use proc_macro2::Ident;
use syn::visit_mut::{self, VisitMut};
use syn::{
    Generics, ParenthesizedGenericArguments, PathArguments, ReturnType, TraitBound, Type,
    TypeParamBound, WherePredicate, parse_quote,
};

/// A copy of some syntax, with each type in it staged.
pub fn staged<T: Clone>(syntax: &T, visit: fn(&mut Staging, &mut T)) -> T {
    let mut copy = syntax.clone();
    visit(&mut Staging, &mut copy);
    copy
}

/// The same for a type.
pub fn staged_type(ty: &Type) -> Type {
    staged(ty, Staging::visit_type_mut)
}

pub struct Staging;

impl VisitMut for Staging {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        visit_mut::visit_type_mut(self, ty);
        match ty {
            Type::Reference(reference) => *ty = (*reference.elem).clone(),
            Type::Slice(syn::TypeSlice { elem, .. }) => {
                *ty = parse_quote!(::skel::__private::Slice<#elem>);
            }
            Type::ImplTrait(it) if it.bounds.iter().any(is_closure_bound) => {
                it.bounds.push(parse_quote!(::core::marker::Copy));
            }
            _ => {}
        }
    }

    /// A staged closure takes one tuple. It changes variables through their handles, so it is always `Fn`.
    fn visit_trait_bound_mut(&mut self, bound: &mut TraitBound) {
        visit_mut::visit_trait_bound_mut(self, bound);
        if let Some(ParenthesizedGenericArguments { inputs, output, .. }) = closure_signature(bound)
        {
            let (inputs, output) = (inputs.iter(), returned(output));
            *bound = parse_quote! {
                ::core::ops::Fn((#(::skel::__private::Sym<#inputs>,)*)) -> ::skel::__private::Sym<#output>
            };
        }
    }
}

pub fn returned(output: &ReturnType) -> Type {
    match output {
        ReturnType::Type(_, ty) => (**ty).clone(),
        ReturnType::Default => parse_quote!(()),
    }
}

/// The type behind any references.
fn referent(ty: &Type) -> &Type {
    match ty {
        Type::Reference(reference) => referent(&reference.elem),
        Type::Group(group) => referent(&group.elem),
        Type::Paren(inner) => referent(&inner.elem),
        _ => ty,
    }
}

pub fn is_mut(ty: &Type) -> bool {
    match ty {
        Type::Reference(reference) => reference.mutability.is_some(),
        Type::Group(group) => is_mut(&group.elem),
        _ => false,
    }
}

/// The staged type of its items, if it is a reference to a slice.
pub fn slice_item(ty: &Type) -> Option<Type> {
    let Type::Slice(slice) = referent(ty) else { return None };
    Some(staged_type(&slice.elem))
}

/// Whether it is `impl Fn`, or one of `generics` with such a bound.
pub fn is_closure(ty: &Type, generics: &Generics) -> bool {
    match referent(ty) {
        Type::ImplTrait(it) => it.bounds.iter().any(is_closure_bound),
        Type::Path(it) => closures(generics).any(|name| it.path.is_ident(name)),
        _ => false,
    }
}

/// The staged `generics`.
pub fn staged_generics(generics: &Generics) -> Generics {
    let mut copy = staged(generics, Staging::visit_generics_mut);
    for name in closures(generics) {
        copy.make_where_clause().predicates.push(parse_quote!(#name: ::core::marker::Copy));
    }
    copy
}

/// The parameters that have a bound like `Fn`.
fn closures(generics: &Generics) -> impl Iterator<Item = &Ident> {
    let inline = generics.type_params().map(|param| (&param.ident, &param.bounds));
    let predicates = generics.where_clause.iter().flat_map(|it| &it.predicates);
    let apart = predicates.filter_map(|predicate| match predicate {
        WherePredicate::Type(syn::PredicateType { bounded_ty: Type::Path(ty), bounds, .. }) => {
            Some((ty.path.get_ident()?, bounds))
        }
        _ => None,
    });
    inline.chain(apart).filter(|(_, bounds)| bounds.iter().any(is_closure_bound)).map(|it| it.0)
}

fn is_closure_bound(bound: &TypeParamBound) -> bool {
    matches!(bound, TypeParamBound::Trait(bound) if closure_signature(bound).is_some())
}

fn closure_signature(bound: &TraitBound) -> Option<&ParenthesizedGenericArguments> {
    match &bound.path.segments.last()?.arguments {
        PathArguments::Parenthesized(signature) => Some(signature),
        _ => None,
    }
}
