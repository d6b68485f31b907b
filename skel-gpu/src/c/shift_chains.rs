//! Finds where to cut the chains of integer arithmetic on which NVIDIA's compiler would hang.
//!
//! It follows every path from a value back through sums, products and right shifts. Each unrolled trip of
//! `v = v * 33 + (v >> 9)` doubles those paths, so 24 trips take it a second, and 40 would take hours.

use rustc_hash::FxHashSet;
use skel_core::ir::{Expr, Function, Id, Operator, Place, Stmt, for_each_stmt};
use skel_core::ty::{Prim, Type};

use super::liveness::inputs;

/// Within so many rounds, paths that multiply pass [`MOST_PATHS`], and those of a running sum do not.
const ROUNDS: usize = 64;
const MOST_PATHS: u32 = 1 << 10;

/// The operations whose results must be hidden, so that no value has many paths to a shift.
///
/// Any variable may be carried round a loop, and a kernel may pass the result back in, as a sweep does.
pub fn cuts(function: &Function) -> FxHashSet<Id> {
    let counts = vec![0; function.types.len()];
    let mut paths = Paths { function, counts, cuts: FxHashSet::default() };
    for _ in 0..ROUNDS {
        let before = paths.counts.clone();
        for_each_stmt(&function.body, &mut |stmt| paths.follow(stmt));
        for param in &function.params {
            paths.counts[param.0] = paths.counts[function.result.0];
        }
        if paths.counts == before {
            break;
        }
    }
    paths.cuts
}

struct Paths<'f> {
    function: &'f Function,
    /// For each [`Id`], how many paths lead from it to a shift.
    counts: Vec<u32>,
    cuts: FxHashSet<Id>,
}

impl Paths<'_> {
    fn follow(&mut self, stmt: &Stmt) {
        match stmt {
            Stmt::Let(id, expr) => self.counts[id.0] = self.count(*id, expr),
            Stmt::Assign(place, value) => {
                self.counts[place.root.0] = self.counts[place.root.0].max(self.counts[value.0]);
            }
            _ => {}
        }
    }

    /// The paths from `id`, which `expr` defines. It is cut if they are too many.
    fn count(&mut self, id: Id, expr: &Expr) -> u32 {
        use Operator::{Add, Div, Mul, Shl, Shr, Sub};
        if matches!(self.function.types[id.0], Type::Prim(Prim::F32 | Prim::F64 | Prim::Bool)) {
            return 0;
        }
        match *expr {
            Expr::Binary(Add | Sub | Mul, a, b) => {
                let count = self.counts[a.0] + self.counts[b.0];
                self.cuts.extend((count > MOST_PATHS).then_some(id));
                if self.cuts.contains(&id) { 0 } else { count }
            }
            // Division by a power of two is a shift.
            Expr::Binary(Shr | Div, a, _) => self.counts[a.0] + 1,
            Expr::Binary(Shl, a, _) | Expr::Read(Place { root: a, .. }) => self.counts[a.0],
            Expr::Binary(..) | Expr::Load(..) | Expr::Intrinsic(..) => 0,
            _ => inputs(expr).iter().map(|it| self.counts[it.0]).max().unwrap_or(0),
        }
    }
}
