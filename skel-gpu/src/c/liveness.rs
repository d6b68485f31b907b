//! Finds the values that a function's result, branches or faults depend on.
//!
//! The C compiler would drop the rest too, but people read kernels, and an unused `f64` must not
//! bar a device that has none.

use skel_core::ir::{Expr, Function, Id, Part, Place, Stmt};

/// For each [`Id`], how often what is needed mentions it.
pub fn uses(function: &Function) -> Vec<usize> {
    let ids = function.types.len();
    let mut marks = Marks { live: vec![false; ids], uses: vec![0; ids], has_changed: true };
    // A loop may read a variable before the text assigns it.
    while std::mem::take(&mut marks.has_changed) {
        marks.uses.fill(0);
        marks.mark(function.result);
        marks.block(&function.body);
    }
    marks.uses
}

struct Marks {
    live: Vec<bool>,
    uses: Vec<usize>,
    has_changed: bool,
}

impl Marks {
    fn mark(&mut self, id: Id) {
        self.has_changed |= !std::mem::replace(&mut self.live[id.0], true);
        self.uses[id.0] += 1;
    }

    fn all(&mut self, ids: &[Id]) {
        ids.iter().for_each(|&id| self.mark(id));
    }

    fn block(&mut self, block: &[Stmt]) {
        for stmt in block.iter().rev() {
            match stmt {
                Stmt::Let(id, expr) if self.live[id.0] => self.all(&inputs(expr)),
                Stmt::Assign(place, value) if self.live[place.root.0] => {
                    self.all(&root_and_indices(place));
                    self.mark(*value);
                }
                Stmt::If(condition, then, otherwise) => {
                    self.mark(*condition);
                    self.block(then);
                    self.block(otherwise);
                }
                Stmt::Loop(counter, body) => {
                    counter.inspect(|counter| self.all(&[counter.start, counter.end]));
                    self.block(body);
                }
                Stmt::Scope(_, body) => self.block(body),
                Stmt::Require { ok, facts: [value, bound], .. } => self.all(&[*ok, *value, *bound]),
                Stmt::Let(..) | Stmt::Assign(..) | Stmt::Var(_) | Stmt::Exit(_) => {}
            }
        }
    }
}

/// The values that `expr` is computed from.
pub fn inputs(expr: &Expr) -> Vec<Id> {
    match *expr {
        Expr::Const(_) => Vec::new(),
        Expr::Read(ref place) => root_and_indices(place),
        Expr::Aggregate(ref ids) | Expr::Intrinsic(_, ref ids) => ids.clone(),
        Expr::Neg(a) | Expr::Not(a) | Expr::Cast(a) | Expr::Transmute(a) => vec![a],
        Expr::Binary(_, a, b) | Expr::Load(a, b) => vec![a, b],
        Expr::Select(a, b, c) => vec![a, b, c],
    }
}

fn root_and_indices(place: &Place) -> Vec<Id> {
    let indices = place.path.iter().filter_map(|part| match part {
        Part::At(index) => Some(*index),
        Part::Nth(_) => None,
    });
    [place.root].into_iter().chain(indices).collect()
}
