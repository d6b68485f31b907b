//! Finds where to cut the chains of integer minima and maxima on which NVIDIA's compiler would hang.
//!
//! It moves the `!` of `(x - 1).min(y - 1).min(!z)` out of the chain and back in, without end. It also makes
//! such complements itself, to count the trips of `for i in x.min(y - 1).min(z - 1)..n`.
//!
//! That takes three operands that are not constants, two of them *offsets*: sums with a constant. A chain
//! is cut even if it shows only one offset, since a position may be the other.

use rustc_hash::FxHashSet;
use skel_core::ir::{Expr, Function, Id, Operator, Stmt, for_each_stmt};
use skel_core::ty::{Prim, Type};

use super::liveness::inputs;
use super::loops::unrolled_len_within;

/// One finds the origins, one the chains, and one those that go round a loop.
const ROUNDS: usize = 3;
const MOST_OPERANDS: u32 = 2;

/// What a value is the least or the greatest of.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Extremum {
    /// Constants do not count.
    operands: u32,
    has_offset: bool,
}

impl Extremum {
    /// A value that is its own only operand, as most are.
    pub const PLAIN: Self = Self { operands: 1, has_offset: false };
    const CONSTANT: Self = Self { operands: 0, has_offset: false };

    /// Of a value that may be either.
    pub fn or(self, other: Self) -> Self {
        Self { operands: self.operands.max(other.operands), ..self.and(other) }
    }

    /// Of the lesser or the greater of the two. Past the limit, the count no longer matters.
    fn and(self, other: Self) -> Self {
        Self {
            operands: (self.operands + other.operands).min(MOST_OPERANDS + 1),
            has_offset: self.has_offset || other.has_offset,
        }
    }
}

/// The chains of one function.
pub struct MinChains {
    /// The comparisons to hide, so that the compiler takes their choices for no minimum or maximum.
    pub cuts: FxHashSet<Id>,
    /// A fused function may go on with it.
    pub result: Extremum,
}

impl MinChains {
    pub fn find(function: &Function, arguments: Extremum, most_unrolled_trips: u64) -> Self {
        let ids = function.types.len();
        let mut search = Search {
            types: &function.types,
            most_unrolled_trips,
            origins: (0..ids).map(|id| Some(Id(id))).collect(),
            comparisons: vec![None; ids],
            extrema: vec![Extremum::PLAIN; ids],
            cuts: FxHashSet::default(),
        };
        for param in &function.params {
            search.extrema[param.0] = arguments;
        }
        for _ in 0..ROUNDS {
            for_each_stmt(&function.body, &mut |stmt| search.follow(stmt));
        }
        Self { cuts: search.cuts, result: search.extrema[function.result.0] }
    }
}

/// A test of the order of two integers.
#[derive(Clone, Copy)]
struct Comparison {
    id: Id,
    sides: [Id; 2],
}

/// Each list has an entry for every [`Id`].
struct Search<'f> {
    types: &'f [Type],
    most_unrolled_trips: u64,
    /// The first parameter or variable that a value comes of. A constant has none.
    origins: Vec<Option<Id>>,
    /// The first comparison that a condition comes of.
    comparisons: Vec<Option<Comparison>>,
    extrema: Vec<Extremum>,
    cuts: FxHashSet<Id>,
}

impl Search<'_> {
    fn follow(&mut self, stmt: &Stmt) {
        match stmt {
            Stmt::Let(id, expr) => {
                let inputs = inputs(expr);
                self.origins[id.0] = inputs.iter().find_map(|it| self.origins[it.0]);
                self.comparisons[id.0] = self.comparison(*id, expr, &inputs);
                self.extrema[id.0] = self.extremum(*id, expr, &inputs);
            }
            Stmt::Assign(place, value) => {
                self.comparisons[place.root.0] = self.comparisons[value.0];
                self.assign(place.root, self.extrema[value.0]);
            }
            Stmt::If(condition, then, otherwise) => {
                for stmt in then.iter().chain(otherwise) {
                    if let Stmt::Assign(place, value) = stmt
                        && let Some(extremum) = self.choice(*condition, &[*value])
                    {
                        self.assign(place.root, extremum);
                    }
                }
            }
            Stmt::Loop(Some(counter), _)
                if unrolled_len_within(stmt, self.most_unrolled_trips).is_some() =>
            {
                self.origins[counter.id.0] = None;
                self.extrema[counter.id.0] = Extremum::CONSTANT;
            }
            _ => {}
        }
    }

    fn assign(&mut self, variable: Id, extremum: Extremum) {
        self.extrema[variable.0] = self.extrema[variable.0].or(extremum);
    }

    fn is_integer(&self, id: Id) -> bool {
        matches!(self.types[id.0], Type::Prim(Prim::Int { .. }))
    }

    fn comparison(&self, id: Id, expr: &Expr, inputs: &[Id]) -> Option<Comparison> {
        use Operator::{Ge, Gt, Le, Lt};
        match *expr {
            Expr::Binary(Lt | Le | Gt | Ge, a, b) if self.is_integer(a) => {
                Some(Comparison { id, sides: [a, b] })
            }
            _ if self.types[id.0] == Type::Prim(Prim::Bool) => {
                inputs.iter().find_map(|it| self.comparisons[it.0])
            }
            _ => None,
        }
    }

    fn extremum(&mut self, id: Id, expr: &Expr, inputs: &[Id]) -> Extremum {
        use Operator::{Add, Mul, Shl, Sub};
        if self.origins[id.0].is_none() {
            return Extremum::CONSTANT;
        }
        let parts = || inputs.iter().map(|it| self.extrema[it.0]);
        let any = parts().fold(Extremum::PLAIN, Extremum::or);
        let offset_if = |has_offset| Extremum { has_offset, ..Extremum::PLAIN };
        match *expr {
            Expr::Select(condition, a, b) => self.choice(condition, &[a, b]).unwrap_or(any),
            Expr::Binary(Add | Sub, ..) if self.is_integer(id) => {
                offset_if(any.has_offset || parts().any(|it| it == Extremum::CONSTANT))
            }
            Expr::Neg(_) => offset_if(self.is_integer(id)),
            Expr::Binary(Mul | Shl, ..) => offset_if(any.has_offset),
            Expr::Binary(..) | Expr::Load(..) | Expr::Intrinsic(..) => Extremum::PLAIN,
            Expr::Read(ref place) => self.extrema[place.root.0],
            _ => any,
        }
    }

    /// What `condition` makes of the `values` that it picks from, if that may be a minimum or a maximum.
    fn choice(&mut self, condition: Id, values: &[Id]) -> Option<Extremum> {
        let Comparison { id, sides: [a, b] } = self.comparisons[condition.0]?;
        let origins = [self.origins[a.0], self.origins[b.0]];
        if !values.iter().all(|it| origins.contains(&self.origins[it.0])) {
            return None;
        }
        let whole = self.extrema[a.0].and(self.extrema[b.0]);
        if whole.has_offset && whole.operands > MOST_OPERANDS {
            self.cuts.insert(id);
        }
        (!self.cuts.contains(&id)).then_some(whole)
    }
}
