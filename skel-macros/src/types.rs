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
            let inputs = inputs.iter();
            let output = returned(output);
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
    bounds_of(ty, generics).into_iter().any(is_closure_bound)
}

/// Whether it is a closure that may both change its own variables and be copied.
pub fn is_copied_with_state(ty: &Type, generics: &Generics) -> bool {
    let bounds = bounds_of(ty, generics);
    let has = |name| {
        let is_it = |it: &TraitBound| it.path.segments.last().is_some_and(|it| it.ident == name);
        bounds.iter().any(|bound| matches!(bound, TypeParamBound::Trait(it) if is_it(it)))
    };
    has("Copy") && !has("Fn")
}

fn bounds_of<'a>(ty: &'a Type, generics: &'a Generics) -> Vec<&'a TypeParamBound> {
    match referent(ty) {
        Type::ImplTrait(it) => it.bounds.iter().collect(),
        Type::Path(it) => {
            bounds(generics).filter(|(name, _)| it.path.is_ident(*name)).map(|it| it.1).collect()
        }
        _ => Vec::new(),
    }
}

/// The staged `generics`.
pub fn staged_generics(generics: &Generics) -> Generics {
    let mut copy = staged(generics, Staging::visit_generics_mut);
    for (name, _) in bounds(generics).filter(|(_, bound)| is_closure_bound(bound)) {
        copy.make_where_clause().predicates.push(parse_quote!(#name: ::core::marker::Copy));
    }
    copy
}

/// Each bound on a type parameter, with that parameter.
fn bounds(generics: &Generics) -> impl Iterator<Item = (&Ident, &TypeParamBound)> {
    let inline = generics.type_params().map(|param| (&param.ident, &param.bounds));
    let predicates = generics.where_clause.iter().flat_map(|it| &it.predicates);
    let apart = predicates.filter_map(|predicate| match predicate {
        WherePredicate::Type(syn::PredicateType { bounded_ty: Type::Path(ty), bounds, .. }) => {
            Some((ty.path.get_ident()?, bounds))
        }
        _ => None,
    });
    inline.chain(apart).flat_map(|(name, bounds)| bounds.iter().map(move |bound| (name, bound)))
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

/// Whether `ty` is called `Window`, or is a reference to one that is.
pub fn is_window(ty: &Type) -> bool {
    let Type::Path(ty) = referent(ty) else { return false };
    ty.path.segments.last().is_some_and(|last| last.ident == "Window")
}
