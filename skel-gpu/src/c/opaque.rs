//! Finds the integer operations that NVIDIA's compiler would wrongly believe not to overflow.
//!
//! - Where two branches end in *twin* operations, it does one in place of both. If the results go into a record or an
//!   array, it keeps what it had proven of the later one. So `if c { [x << 32] } else { [small << 32] }`, shifted
//!   back, keeps the upper half of `x`.
//! - Where both `x` and `x + constant` are widened from `i32`, it may add the constant to the wide `x`.
//! - It may widen an `i32` counter without its sign, if it knows that the loop starts at `i32::MIN`.

use rustc_hash::{FxHashMap, FxHashSet};
use skel_core::ir::{Expr, Function, Id, Operator, Stmt};
use skel_core::ty::{Prim, Type};

use super::liveness::inputs;
use super::ranges::Findings;

const I32: Type = Type::Prim(Prim::Int { signed: true, bytes: 4 });

/// The operations whose results must be hidden from the compiler, and the counters whose starts must be.
pub fn results(function: &Function, findings: &Findings) -> FxHashSet<Id> {
    let mut search = Search { types: &function.types, ..Search::default() };
    search.block(&function.body);
    let sums: Vec<_> = search.widened_sums().filter(|it| !findings.narrow.contains(it)).collect();
    search.twins.into_iter().chain(sums).chain(search.counters).collect()
}

/// An operand, as far as the compiler can tell that two are the same.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Operand<'f> {
    Constant(&'f [u8]),
    /// A value, or any part of a variable.
    Named(Id),
}

#[derive(Default)]
struct Search<'f> {
    types: &'f [Type],
    /// Counts statements. A block is known by the count at its start.
    clock: usize,
    /// When each value was defined, and as what.
    values: FxHashMap<Id, (usize, &'f Expr)>,
    /// The values that come of constants alone.
    constants: FxHashSet<Id>,
    /// When each variable was assigned, and what.
    assignments: FxHashMap<Id, Vec<(usize, Id)>>,
    /// For a variable, the first operation on an operand that went into it, and its branch.
    firsts: FxHashMap<(Id, Operator, Operand<'f>), (Id, usize)>,
    /// The later one of each pair.
    twins: FxHashSet<Id>,
    /// The `i32` values that are cast to 64 bits.
    widened: FxHashSet<Operand<'f>>,
    /// The `i32` counters of the loops whose bounds are not both constants.
    counters: Vec<Id>,
}

impl<'f> Search<'f> {
    fn block(&mut self, block: &'f [Stmt]) {
        for stmt in block {
            self.clock += 1;
            match stmt {
                Stmt::Let(id, expr) => {
                    let is_pure = !matches!(expr, Expr::Load(..));
                    if is_pure && inputs(expr).iter().all(|it| self.constants.contains(it)) {
                        self.constants.insert(*id);
                    }
                    if let Expr::Cast(from) = *expr
                        && self.types[from.0] == I32
                        && matches!(self.types[id.0], Type::Prim(Prim::Int { bytes: 8, .. }))
                    {
                        self.widened.insert(self.operand(from));
                    }
                    self.values.insert(*id, (self.clock, expr));
                }
                Stmt::Assign(place, value) => {
                    self.assignments.entry(place.root).or_default().push((self.clock, *value));
                }
                Stmt::If(_, then, otherwise) => {
                    self.branch(then);
                    self.branch(otherwise);
                }
                // Its end joins the branches that left it early.
                Stmt::Scope(_, body) => self.branch(body),
                Stmt::Loop(counter, body) => {
                    let counter =
                        counter.filter(|it| it.trips.is_none() && self.types[it.id.0] == I32);
                    self.counters.extend(counter.map(|it| it.id));
                    self.block(body);
                }
                Stmt::Var(_) | Stmt::Exit(_) | Stmt::Require { .. } => {}
            }
        }
    }

    fn branch(&mut self, block: &'f [Stmt]) {
        self.clock += 1;
        let start = self.clock;
        self.block(block);
        let mut seen = FxHashSet::default();
        for stmt in block {
            if let Stmt::Assign(place, value) = stmt
                && !matches!(self.types[place.root.0], Type::Prim(_))
            {
                self.trace(place.root, *value, start, &mut seen);
            }
        }
    }

    /// Notes the operations since `start` that lead to `value`, which goes into `variable`.
    fn trace(&mut self, variable: Id, value: Id, start: usize, seen: &mut FxHashSet<(Id, Id)>) {
        let mut pending = vec![value];
        while let Some(id) = pending.pop() {
            if self.constants.contains(&id) || !seen.insert((variable, id)) {
                continue;
            }
            let assigned = self.assignments.get(&id).into_iter().flatten().rev();
            pending.extend(assigned.take_while(|(time, _)| *time > start).map(|&(_, it)| it));
            let Some(&(_, expr)) = self.values.get(&id).filter(|(time, _)| *time > start) else {
                continue;
            };
            // Only the integer arithmetic at a branch's end is merged, and not what leads to a load, an index or a float.
            if matches!(expr, Expr::Load(..) | Expr::Intrinsic(..))
                || matches!(self.types[id.0], Type::Prim(Prim::F32 | Prim::F64))
            {
                continue;
            }
            match expr {
                Expr::Read(place) => pending.push(place.root),
                _ => pending.extend(inputs(expr)),
            }
            use Operator::{Add, Mul, Shl, Shr, Sub};
            if let Expr::Binary(op @ (Add | Sub | Mul | Shl | Shr), a, b) = *expr {
                for operand in [a, b].map(|it| self.operand(it)) {
                    let (first, branch) =
                        *self.firsts.entry((variable, op, operand)).or_insert((id, start));
                    if first != id && branch != start {
                        self.twins.insert(id);
                    }
                }
            }
        }
    }

    /// The widened sums of a constant and a value that is widened too.
    fn widened_sums(&self) -> impl Iterator<Item = Id> {
        let is_offset = |value, constant| {
            !self.constants.contains(&value)
                && self.constants.contains(&constant)
                && self.widened.contains(&self.operand(value))
        };
        self.widened.iter().filter_map(move |&widened| {
            let Operand::Named(id) = widened else { return None };
            let Expr::Binary(Operator::Add | Operator::Sub, a, b) = *self.values.get(&id)?.1 else {
                return None;
            };
            (is_offset(a, b) || is_offset(b, a)).then_some(id)
        })
    }

    fn operand(&self, id: Id) -> Operand<'f> {
        match self.values.get(&id) {
            Some((_, Expr::Const(bytes))) => Operand::Constant(bytes),
            Some((_, Expr::Read(place))) => self.operand(place.root),
            Some((_, Expr::Cast(value))) => self.operand(*value),
            _ => Operand::Named(id),
        }
    }
}
