//! Finds where to cut the chains of integer minima and maxima on which NVIDIA's compiler would hang.
//!
//! It moves the `!` of `(x - 1).min(y - 1).min(!z)` out of the chain and back in, without end. It also makes
//! such complements itself, to count the trips of `for i in x.min(y - 1).min(z - 1)..n`.
//!
//! That takes three operands that are not constants, two of them *offsets*: sums with a constant. A chain
//! is cut even if it shows only one offset, since an argument may be the other.

use rustc_hash::FxHashSet;
use skel_core::ir::{Expr, Function, Id, Operator, Stmt, for_each_stmt};
use skel_core::ty::{Prim, Type};

use super::liveness::inputs;
use super::loops::unrolled_len_within;

/// One finds the origins, one the chains, and one those that go round a loop.
const ROUNDS: usize = 3;
const MOST_OPERANDS: u32 = 2;

/// The minima and maxima that must be hidden from the next in their chain.
pub fn cuts(function: &Function, most_unrolled_trips: u64) -> FxHashSet<Id> {
    let ids = function.types.len();
    let mut chains = Chains {
        types: &function.types,
        most_unrolled_trips,
        origins: (0..ids).map(|id| Some(Id(id))).collect(),
        comparisons: vec![None; ids],
        chains: vec![Chain::default(); ids],
        cuts: FxHashSet::default(),
    };
    for _ in 0..ROUNDS {
        for_each_stmt(&function.body, &mut |stmt| chains.follow(stmt));
    }
    chains.cuts
}

/// What a value is the least or the greatest of. Most values are their own only operand.
#[derive(Clone, Copy)]
struct Chain {
    operands: u32,
    has_offset: bool,
}

impl Default for Chain {
    fn default() -> Self {
        Self { operands: 1, has_offset: false }
    }
}

impl Chain {
    const CONSTANT: Self = Self { operands: 0, has_offset: false };

    /// A chain that is one of the two.
    fn or(self, other: Self) -> Self {
        Self { operands: self.operands.max(other.operands), ..self.then(other) }
    }

    /// The two in a row.
    fn then(self, other: Self) -> Self {
        let operands = self.operands.saturating_add(other.operands);
        Self { operands, has_offset: self.has_offset || other.has_offset }
    }
}

/// Each list has an entry for every [`Id`].
struct Chains<'f> {
    types: &'f [Type],
    most_unrolled_trips: u64,
    /// The first parameter or variable that a value comes of. A constant has none.
    origins: Vec<Option<Id>>,
    /// The two integers whose order a condition tests.
    comparisons: Vec<Option<[Id; 2]>>,
    chains: Vec<Chain>,
    cuts: FxHashSet<Id>,
}

impl Chains<'_> {
    fn follow(&mut self, stmt: &Stmt) {
        match stmt {
            Stmt::Let(id, expr) => {
                let inputs = inputs(expr);
                self.origins[id.0] = inputs.iter().find_map(|it| self.origins[it.0]);
                self.comparisons[id.0] = self.comparison(*id, expr, &inputs);
                self.chains[id.0] = self.chain(*id, expr, &inputs);
            }
            Stmt::Assign(place, value) => {
                self.comparisons[place.root.0] = self.comparisons[value.0];
                self.assign(place.root, self.chains[value.0]);
            }
            Stmt::If(condition, then, otherwise) => {
                for stmt in then.iter().chain(otherwise) {
                    if let Stmt::Assign(place, value) = stmt
                        && let Some(chain) = self.choice(*condition, &[*value])
                    {
                        self.assign(place.root, chain);
                    }
                }
            }
            Stmt::Loop(Some(counter), _)
                if unrolled_len_within(stmt, self.most_unrolled_trips).is_some() =>
            {
                self.origins[counter.id.0] = None;
                self.chains[counter.id.0] = Chain::CONSTANT;
            }
            _ => {}
        }
    }

    fn assign(&mut self, variable: Id, chain: Chain) {
        self.chains[variable.0] = self.chains[variable.0].or(chain);
    }

    fn is_integer(&self, id: Id) -> bool {
        matches!(self.types[id.0], Type::Prim(Prim::Int { .. }))
    }

    fn comparison(&self, id: Id, expr: &Expr, inputs: &[Id]) -> Option<[Id; 2]> {
        use Operator::{Ge, Gt, Le, Lt};
        match *expr {
            Expr::Binary(Lt | Le | Gt | Ge, a, b) if self.is_integer(a) => Some([a, b]),
            _ if self.types[id.0] == Type::Prim(Prim::Bool) => {
                inputs.iter().find_map(|it| self.comparisons[it.0])
            }
            _ => None,
        }
    }

    fn chain(&mut self, id: Id, expr: &Expr, inputs: &[Id]) -> Chain {
        use Operator::{Add, Mul, Shl, Sub};
        if self.origins[id.0].is_none() {
            return Chain::CONSTANT;
        }
        let parts = || inputs.iter().map(|it| self.chains[it.0]);
        let any = parts().fold(Chain::default(), Chain::or);
        let offset_if = |has_offset| Chain { operands: 1, has_offset };
        match *expr {
            Expr::Select(condition, a, b) => self.choice(condition, &[a, b]).unwrap_or(any),
            Expr::Binary(Add | Sub, ..) if self.is_integer(id) => {
                offset_if(any.has_offset || parts().any(|it| it.operands == 0))
            }
            Expr::Neg(_) => offset_if(self.is_integer(id)),
            Expr::Binary(Mul | Shl, ..) => offset_if(any.has_offset),
            Expr::Binary(..) | Expr::Load(..) | Expr::Intrinsic(..) => Chain::default(),
            Expr::Read(ref place) => self.chains[place.root.0],
            _ => any,
        }
    }

    /// The chain of a choice of `values` by `condition`, if that may be a minimum or a maximum.
    /// What it compares is cut if the chain would be too long.
    fn choice(&mut self, condition: Id, values: &[Id]) -> Option<Chain> {
        let compared = self.comparisons[condition.0]?;
        let origins = compared.map(|it| self.origins[it.0]);
        if !values.iter().all(|it| origins.contains(&self.origins[it.0])) {
            return None;
        }
        let [a, b] = compared.map(|it| self.chains[it.0]);
        let whole = a.then(b);
        if whole.has_offset && whole.operands > MOST_OPERANDS {
            self.cuts.extend(compared.iter().filter(|it| self.chains[it.0].operands > 1));
        }
        let [a, b] = compared
            .map(|it| if self.cuts.contains(&it) { Chain::default() } else { self.chains[it.0] });
        Some(a.then(b))
    }
}
