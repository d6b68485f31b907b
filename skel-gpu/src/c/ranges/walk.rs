//! Runs a function on ranges, with one visit to each statement.
//!
//! A thread goes on after a fault, and the ranges must hold then too. So a check tells nothing of
//! what follows it, and any loop may end before any trip.

use rustc_hash::FxHashMap;
use skel_core::ir::{
    Counter, Expr, Function, Id, Label, Operator, Part, Place, Stmt, for_each_stmt,
};
use skel_core::ty::{Prim, Type};

use super::findings::{Findings, Notes};
use super::interval::{Interval, opposite};
use super::path::{Path, either};
use super::symbols::{Definition, Symbol, Symbols};
use super::tree::Tree;

/// What holds in `function`, and the ranges of its result, if its parameters lie in `operands`. Those
/// that are left out may be anything. A loop of up to `short_trips` is short.
pub fn walk(
    function: &Function,
    operands: &[Tree<Interval>],
    short_trips: u64,
) -> (Findings, Tree<Interval>) {
    let mut walk = Walk {
        function,
        symbols: Symbols::default(),
        values: vec![Tree::Opaque; function.types.len()],
        exits: FxHashMap::default(),
        notes: Notes::new(short_trips),
    };
    for (n, &param) in function.params.iter().enumerate() {
        let mut symbol = |range| walk.symbols.fresh(Definition::Unknown, range);
        let given = operands.get(n).map_or(Tree::Opaque, |it| it.map(&mut symbol));
        walk.values[param.0] = walk.or_unknown(given, param);
    }
    let end = walk.block(&function.body, Path::default());
    let Walk { symbols, values, notes, .. } = walk;
    let result =
        end.map(|end| values[function.result.0].map(&mut |it| symbols.range(it, &end.bounds)));
    (notes.findings(&symbols), result.unwrap_or_default())
}

struct Walk<'f> {
    function: &'f Function,
    symbols: Symbols,
    /// For each [`Id`] but the variables.
    values: Vec<Tree<Symbol>>,
    /// The paths that have left each open scope, joined.
    exits: FxHashMap<Label, Path>,
    notes: Notes,
}

impl Walk<'_> {
    /// The path at the end of `block`, if that can be reached.
    fn block(&mut self, block: &[Stmt], path: Path) -> Option<Path> {
        block.iter().try_fold(path, |path, stmt| self.stmt(stmt, path))
    }

    fn stmt(&mut self, stmt: &Stmt, mut path: Path) -> Option<Path> {
        match *stmt {
            Stmt::Let(id, ref expr) => {
                let value = self.expr(id, expr, &mut path).unwrap_or_default();
                self.values[id.0] = self.or_unknown(value, id);
                if let Some(symbol) = self.symbol(id).filter(|_| !matches!(expr, Expr::Const(_))) {
                    self.notes.value(id, symbol, self.symbols.range(symbol, &path.bounds));
                }
            }
            Stmt::Var(id) => {
                let zeros =
                    Tree::of(self.function.types[id.0], &mut |_, _| self.symbols.constant(0));
                path.variables.extend((!zeros.is_opaque()).then_some((id, zeros)));
            }
            Stmt::Assign(Place { root, path: ref parts }, value) => {
                if let Some(variable) = path.variables.get_mut(&root) {
                    *variable = replaced(variable, parts, &self.values[value.0]);
                }
            }
            Stmt::If(condition, ref then, ref otherwise) => {
                let condition = self.integer(condition);
                let ends = [(true, then), (false, otherwise)].map(|(truth, block)| {
                    self.block(block, path.clone().given(condition, truth, &self.symbols)?)
                });
                return Path::join(ends, Some(condition), &mut self.symbols);
            }
            Stmt::Loop(counter, ref body) => {
                self.forget_assigned(body, &mut path);
                if counter.is_none_or(|counter| self.count(counter, &path).is_some()) {
                    self.block(body, path.clone());
                }
            }
            Stmt::Scope(label, ref body) => {
                let ends = [self.block(body, path), self.exits.remove(&label)];
                return Path::join(ends, None, &mut self.symbols);
            }
            Stmt::Exit(label) => {
                let paths = [self.exits.remove(&label), Some(path)];
                self.exits.insert(label, Path::join(paths, None, &mut self.symbols)?);
                return None;
            }
            Stmt::Require { ok, .. } => self.notes.check(ok, self.integer(ok)),
        }
        Some(path)
    }

    /// Gives a loop's counter its range, unless the loop never runs.
    fn count(&mut self, Counter { id, start, end, .. }: Counter, path: &Path) -> Option<()> {
        let ends = [start, end].map(|it| self.integer(it));
        let ranges = ends.map(|it| self.symbols.range(it, &path.bounds));
        self.notes.counter(id, ends, ranges);
        let range = ranges[0].hull(ranges[1]).within(ranges[0].low, ranges[1].high - 1)?;
        self.values[id.0] = Tree::Leaf(self.symbols.fresh(Definition::Unknown, range));
        Some(())
    }

    /// A trip of a loop may find anything in the variables that its `block` assigns.
    fn forget_assigned(&mut self, block: &[Stmt], path: &mut Path) {
        for_each_stmt(block, &mut |stmt| {
            if let Stmt::Assign(Place { root, .. }, _) = *stmt
                && let Some(variable) = path.variables.get_mut(&root)
            {
                *variable = self.or_unknown(Tree::Opaque, root);
            }
        });
    }

    /// The value of `expr`, which defines `id`, if anything is known of it.
    fn expr(&mut self, id: Id, expr: &Expr, path: &mut Path) -> Option<Tree<Symbol>> {
        let ty = self.function.types[id.0];
        let symbol = match (expr, ty) {
            (Expr::Const(bytes), _) => {
                let mut constant = |prim: Prim, at| self.symbols.constant(prim.read(&bytes[at..]));
                return Some(Tree::of(ty, &mut constant));
            }
            (Expr::Aggregate(parts), _) => {
                return Some(Tree::aggregate(ty, |n| self.values[parts[n].0].clone()));
            }
            (Expr::Read(place), _) => return self.read(place, path),
            (&Expr::Load(_, offset), _) => {
                self.notes.index(self.integer(offset));
                return None;
            }
            (_, Type::Prim(Prim::F32 | Prim::F64)) => return None,
            (&Expr::Select(test, a, b), _) => {
                let test = self.integer(test);
                let [a, b] = [self.symbol(a)?, self.symbol(b)?];
                let given = |truth| {
                    let mut bounds = path.bounds.clone();
                    self.symbols.assume(test, truth, &mut bounds).map(|()| bounds)
                };
                match [true, false].map(given) {
                    [Some(yes), Some(no)] => {
                        either([a, b], [&yes, &no], Some(test), &mut self.symbols)
                    }
                    [Some(_), None] => a,
                    [None, _] => b,
                }
            }
            (&Expr::Cast(a) | &Expr::Transmute(a), Type::Prim(prim)) => {
                self.symbols.cast(self.symbol(a)?, prim, &mut path.bounds)
            }
            (&Expr::Not(a), Type::Prim(Prim::Bool)) => {
                let operands = [self.integer(a), self.symbols.constant(0)];
                self.symbols.binary((Operator::Eq, Prim::Bool), operands, &mut path.bounds)
            }
            (&Expr::Neg(a), Type::Prim(prim)) => {
                let operands = [self.symbols.constant(0), self.integer(a)];
                self.binary(id, (Operator::Sub, prim), operands, path)
            }
            (&Expr::Binary(op, a, b), Type::Prim(prim)) => match self.symbol(a).zip(self.symbol(b))
            {
                Some(operands) => self.binary(id, (op, prim), operands.into(), path),
                // A comparison of floats.
                None => opposite(op)
                    .map(|_| self.symbols.fresh(Definition::Unknown, Interval::TRUTH))?,
            },
            _ => return None,
        };
        Some(Tree::Leaf(symbol))
    }

    fn binary(
        &mut self,
        id: Id,
        operation @ (op, prim): (Operator, Prim),
        operands: [Symbol; 2],
        path: &mut Path,
    ) -> Symbol {
        let [a, b] = operands.map(|it| self.symbols.operand(it, op, prim, &path.bounds));
        let result = self.symbols.unwrapped(operation, operands, &path.bounds);
        let symbol = self.symbols.binary(operation, operands, &mut path.bounds);
        // A negation stays hidden if it may meet the least integer of any type. See `OPAQUE_ZERO`.
        let is_negation = op == Operator::Sub && a.only() == Some(0);
        if !is_negation || b.magnitude() <= i8::MAX.into() {
            self.notes.operation(id, symbol, a.hull(b).hull(result));
        }
        symbol
    }

    fn read(&mut self, place: &Place, path: &Path) -> Option<Tree<Symbol>> {
        let whole = path.variables.get(&place.root).unwrap_or(&self.values[place.root.0]);
        let mut any = |a, b| either([a, b], [&path.bounds; 2], None, &mut self.symbols);
        place.path.iter().try_fold(whole.clone(), |whole, part| match *part {
            Part::Nth(n) => Some(whole.part(n)),
            Part::At(_) => whole.parts().iter().cloned().reduce(|a, b| a.zip(&b, &mut any)),
        })
    }

    /// `value`, or if that is opaque, new symbols for all that the type of `id` can hold.
    fn or_unknown(&mut self, value: Tree<Symbol>, id: Id) -> Tree<Symbol> {
        let mut unknown = |prim, _| self.symbols.fresh(Definition::Unknown, Interval::of(prim));
        if value.is_opaque() { Tree::of(self.function.types[id.0], &mut unknown) } else { value }
    }

    fn symbol(&self, id: Id) -> Option<Symbol> {
        self.values[id.0].leaf()
    }

    fn integer(&self, id: Id) -> Symbol {
        self.symbol(id).expect("an integer is defined before it is used")
    }
}

/// `whole`, with `new` at the end of `parts`.
fn replaced(whole: &Tree<Symbol>, parts: &[Part], new: &Tree<Symbol>) -> Tree<Symbol> {
    match (whole, parts) {
        (_, []) => new.clone(),
        (Tree::Parts(old), &[Part::Nth(n), ref rest @ ..]) => {
            let mut old = old.to_vec();
            old[n] = replaced(&old[n], rest, new);
            Tree::Parts(old.into())
        }
        _ => Tree::Opaque,
    }
}
