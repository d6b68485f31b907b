//! Finds the loop over a window's rows, which must be unrolled for a stencil to vectorise.

use proc_macro2::{Ident, TokenStream};
use quote::quote_spanned;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Expr, ExprForLoop, ExprIndex};

use crate::names::hygienic;
use crate::syntax::{as_ident, bare};

/// Whether `for_loop` holds one more level of loops, which read one of `windows`.
pub fn is_over_rows(for_loop: &ExprForLoop, windows: &[Ident]) -> bool {
    let mut nest = Nest { windows, depth: 0, deepest: 0, reads_window: false };
    nest.visit_block(&for_loop.body);
    nest.deepest == 1 && nest.reads_window
}

/// The same loop, if it is over `a..b` and has no jumps. The body is written out each time, since a closure
/// could not assign a variable that has no value yet.
pub fn in_stretches(ExprForLoop { pat, expr, body, .. }: &ExprForLoop) -> TokenStream {
    quote_spanned! {hygienic(expr.span())=>
        {
            let (__steps, [__first, __second, __rest]) = __skel::stretches(#expr);
            for __n in __first { let #pat = __steps.at(__n); #body }
            for __n in __second { let #pat = __steps.at(__n); #body }
            for __n in __rest { let #pat = __steps.at(__n); #body }
        }
    }
}

struct Nest<'a> {
    windows: &'a [Ident],
    depth: usize,
    deepest: usize,
    reads_window: bool,
}

impl Visit<'_> for Nest<'_> {
    fn visit_expr_for_loop(&mut self, for_loop: &ExprForLoop) {
        self.depth += 1;
        self.deepest = self.deepest.max(self.depth);
        visit::visit_expr_for_loop(self, for_loop);
        self.depth -= 1;
    }

    fn visit_expr_index(&mut self, indexing: &ExprIndex) {
        // No element takes an array for an index.
        self.reads_window |= self.depth > 0
            && matches!(bare(&indexing.index), Expr::Array(_))
            && as_ident(&indexing.expr).is_some_and(|name| self.windows.contains(name));
        visit::visit_expr_index(self, indexing);
    }
}
