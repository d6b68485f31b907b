//! Finds the places that a closure captures, and gives each a name of its own.

use proc_macro2::Ident;
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::visit_mut::{self, VisitMut};
use syn::{Error, Expr, Pat, parse_quote};

use crate::desugar::is_steps;
use crate::names::{have_same_hygiene, hidden, hygienic};
use crate::syntax::{as_ident, assigned_operator, bare, is_capitalised, root};

/// A variable, or a field of one, from outside the closure.
pub struct Capture {
    /// How the user wrote it.
    pub place: Expr,
    /// What the body calls it now.
    pub name: Ident,
    /// Whether a range mentions it.
    pub bounds_a_loop: bool,
    /// Whether the body says `name.call(..)`, as it does of another user function.
    pub is_called: bool,
}

/// Replaces every captured place in `body` by a name, and lists them.
pub fn extract<'a>(
    params: impl Iterator<Item = &'a Pat>,
    body: &mut Expr,
) -> syn::Result<Vec<Capture>> {
    let mut finder = Finder::default();
    params.for_each(|param| finder.visit_pat(param));
    finder.visit_expr_mut(body);
    finder.error.map_or(Ok(finder.captures), Err)
}

#[derive(Default)]
struct Finder {
    locals: Vec<Ident>,
    captures: Vec<Capture>,
    in_range: bool,
    error: Option<Error>,
}

impl Finder {
    fn scoped(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = self.locals.len();
        visit(self);
        self.locals.truncate(outer);
    }

    fn is_free(&self, name: &Ident) -> bool {
        !is_capitalised(name) && !self.locals.contains(name)
    }

    fn is_captured(&self, expr: &Expr) -> bool {
        match bare(expr) {
            Expr::Field(field) => self.is_captured(&field.base),
            _ => as_ident(expr).is_some_and(|name| self.is_free(name)),
        }
    }

    fn capture(&mut self, place: &Expr) -> Ident {
        let known = self.captures.iter().position(|other| is_same_place(&other.place, place));
        let n = known.unwrap_or_else(|| {
            let mut name = hidden(&format!("captured_{}", self.captures.len()));
            name.set_span(hygienic(place.span()));
            let place = bare(place).clone();
            self.captures.push(Capture { place, name, bounds_a_loop: false, is_called: false });
            self.captures.len() - 1
        });
        self.captures[n].bounds_a_loop |= self.in_range;
        let mut name = self.captures[n].name.clone();
        name.set_span(hygienic(place.span()));
        name
    }

    fn forbid_write(&mut self, target: &Expr) {
        if let Some(name) = root(target).filter(|name| self.is_free(name)) {
            let message = "a user function cannot change what it captures; return the new value, \
                           or write to computed places with `update_at`";
            self.error.get_or_insert(Error::new_spanned(name, message));
        }
    }
}

fn is_same_place(a: &Expr, b: &Expr) -> bool {
    match (bare(a), bare(b)) {
        (Expr::Field(a), Expr::Field(b)) => a.member == b.member && is_same_place(&a.base, &b.base),
        _ => (as_ident(a).zip(as_ident(b)))
            .is_some_and(|(a, b)| a == b && have_same_hygiene(a.span(), b.span())),
    }
}

impl Visit<'_> for Finder {
    fn visit_pat_ident(&mut self, pat: &syn::PatIdent) {
        self.locals.push(pat.ident.clone());
        syn::visit::visit_pat_ident(self, pat);
    }
}

impl VisitMut for Finder {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if self.is_captured(expr) {
            let name = self.capture(expr);
            *expr = parse_quote!(#name);
            return;
        }
        match expr {
            Expr::Assign(assign) => self.forbid_write(&assign.left),
            Expr::Binary(op) if assigned_operator(&op.op).is_some() => self.forbid_write(&op.left),
            Expr::Reference(it) if it.mutability.is_some() => self.forbid_write(&it.expr),
            _ => {}
        }
        visit_mut::visit_expr_mut(self, expr);
    }

    fn visit_expr_call_mut(&mut self, call: &mut syn::ExprCall) {
        let outer = self.in_range;
        self.in_range |= is_steps(call);
        call.args.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
        self.in_range = outer;
    }

    fn visit_expr_range_mut(&mut self, range: &mut syn::ExprRange) {
        let outer = std::mem::replace(&mut self.in_range, true);
        visit_mut::visit_expr_range_mut(self, range);
        self.in_range = outer;
    }

    fn visit_expr_method_call_mut(&mut self, call: &mut syn::ExprMethodCall) {
        visit_mut::visit_expr_method_call_mut(self, call);
        let is_receiver = |capture: &&mut Capture| as_ident(&call.receiver) == Some(&capture.name);
        if let Some(capture) = self.captures.iter_mut().find(is_receiver) {
            capture.is_called |= call.method == "call";
        }
    }

    fn visit_field_value_mut(&mut self, field: &mut syn::FieldValue) {
        // `Point { x }` must be spelt out if `x` is renamed.
        if self.is_captured(&field.expr) {
            field.colon_token.get_or_insert_default();
        }
        self.visit_expr_mut(&mut field.expr);
    }

    fn visit_block_mut(&mut self, block: &mut syn::Block) {
        self.scoped(|this| visit_mut::visit_block_mut(this, block));
    }

    fn visit_local_mut(&mut self, local: &mut syn::Local) {
        if let Some(init) = &mut local.init {
            self.visit_local_init_mut(init);
        }
        self.visit_pat(&local.pat);
    }

    fn visit_expr_for_loop_mut(&mut self, for_loop: &mut syn::ExprForLoop) {
        self.visit_expr_mut(&mut for_loop.expr);
        self.scoped(|this| {
            this.visit_pat(&for_loop.pat);
            this.visit_block_mut(&mut for_loop.body);
        });
    }

    fn visit_arm_mut(&mut self, arm: &mut syn::Arm) {
        self.scoped(|this| {
            this.visit_pat(&arm.pat);
            visit_mut::visit_arm_mut(this, arm);
        });
    }

    fn visit_expr_repeat_mut(&mut self, repeat: &mut syn::ExprRepeat) {
        self.visit_expr_mut(&mut repeat.expr);
    }

    fn visit_expr_closure_mut(&mut self, closure: &mut syn::ExprClosure) {
        self.scoped(|this| {
            closure.inputs.iter().for_each(|param| this.visit_pat(param));
            this.visit_expr_mut(&mut closure.body);
        });
    }

    fn visit_pat_mut(&mut self, _: &mut Pat) {}

    fn visit_type_mut(&mut self, _: &mut syn::Type) {}

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_range_marks_its_captured_bounds() {
        for range in ["0..r", "-r..=r", "(0..r).rev()", "(-r..=r).step_by(2)"] {
            let mut body = syn::parse_str(&format!("for n in {range} {{ g(n, gain); }}")).unwrap();
            crate::desugar::desugar(&mut body);
            let captures = extract([].iter(), &mut body).unwrap();
            let marks: Vec<_> = captures.iter().map(|capture| capture.bounds_a_loop).collect();
            assert_eq!(marks, [true, false], "{range}");
        }
    }
}
