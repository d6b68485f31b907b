//! What the ranges of a function's integers let its C leave out.

use std::collections::{BTreeMap, BTreeSet};

use skel_core::ir::{Expr, Function, Id, Stmt};
use skel_core::ty::Type;

use super::interval::Interval;
use super::symbols::{Symbol, Symbols};
use crate::c::loops::MAX_BRIEF_TRIPS;

/// They hold few of the numbers that they follow from, so many launches have the same.
#[derive(Clone, Default, PartialEq)]
pub struct Findings {
    /// The conditions of the checks that always pass.
    pub(super) proven: BTreeSet<Id>,
    /// The values that make the bounds of short loops.
    pub(super) pinned: BTreeMap<Id, i128>,
    /// The counters of the loops that make at most [`MAX_BRIEF_TRIPS`].
    pub brief: BTreeSet<Id>,
    /// The counters of the loops that make the same trips in every call.
    pub uniform: BTreeSet<Id>,
    /// The counters, and the operations on indices, that never leave [`Interval::NARROW`].
    pub narrow: BTreeSet<Id>,
}

impl Findings {
    /// Drops the proven checks from `function`, and makes constants of what is pinned.
    pub fn apply(&self, function: &mut Function) {
        self.rewrite(&mut function.body, &function.types, &mut BTreeMap::new());
    }

    fn rewrite(&self, block: &mut Vec<Stmt>, types: &[Type], constants: &mut BTreeMap<Id, i128>) {
        block.retain(|stmt| !matches!(stmt, Stmt::Require { ok, .. } if self.proven.contains(ok)));
        for stmt in block {
            match stmt {
                Stmt::Let(id, expr) => {
                    let Type::Prim(prim) = types[id.0] else { continue };
                    let known = self.pinned.get(id).or(self.proven.contains(id).then_some(&1));
                    if let Some(value) = known {
                        *expr = Expr::Const(value.to_le_bytes()[..prim.size()].to_vec());
                    }
                    if let Expr::Const(bytes) = expr {
                        constants.insert(*id, prim.read(bytes));
                    }
                }
                Stmt::If(_, then, otherwise) => {
                    self.rewrite(then, types, constants);
                    self.rewrite(otherwise, types, constants);
                }
                Stmt::Loop(counter, body) => {
                    if let Some(counter) = counter {
                        let ends = constants.get(&counter.start).zip(constants.get(&counter.end));
                        counter.trips = ends.map(|(start, end)| (end - start).max(0) as u64);
                    }
                    self.rewrite(body, types, constants);
                }
                Stmt::Scope(_, body) => self.rewrite(body, types, constants),
                Stmt::Var(_) | Stmt::Assign(..) | Stmt::Exit(_) | Stmt::Require { .. } => {}
            }
        }
    }
}

/// What a walk has seen so far.
#[derive(Default)]
pub(super) struct Notes {
    findings: Findings,
    /// The integers that can have only one value.
    known: BTreeMap<Id, (Symbol, i128)>,
    narrow: Vec<(Id, Symbol)>,
    /// What addresses, checks and loops depend on.
    indices: Vec<Symbol>,
    short_trips: u64,
    short_loops_ends: Vec<Symbol>,
}

impl Notes {
    pub fn new(short_trips: u64) -> Self {
        Self { short_trips, ..Self::default() }
    }

    pub fn value(&mut self, id: Id, symbol: Symbol, range: Interval) {
        self.known.extend(range.only().map(|value| (id, (symbol, value))));
    }

    /// `range` holds the operands and the result.
    pub fn operation(&mut self, id: Id, symbol: Symbol, range: Interval) {
        self.narrow.extend(Interval::NARROW.holds(range).then_some((id, symbol)));
    }

    pub fn index(&mut self, symbol: Symbol) {
        self.indices.push(symbol);
    }

    pub fn check(&mut self, ok: Id, symbol: Symbol) {
        self.index(symbol);
        if matches!(self.known.get(&ok), Some((_, 1))) {
            self.findings.proven.insert(ok);
        }
    }

    pub fn counter(&mut self, id: Id, ends: [Symbol; 2], [start, end]: [Interval; 2]) {
        let trips = end.high - start.low;
        self.indices.extend(ends);
        self.findings.narrow.extend(Interval::NARROW.holds(start.hull(end)).then_some(id));
        self.findings.brief.extend((trips <= MAX_BRIEF_TRIPS.into()).then_some(id));
        if start.only().and(end.only()).is_some() {
            self.findings.uniform.insert(id);
            if trips <= self.short_trips.into() {
                self.short_loops_ends.extend(ends);
            }
        }
    }

    /// Only what indices and loops depend on counts, so a new seed or threshold changes nothing.
    pub fn findings(self, symbols: &Symbols) -> Findings {
        let Self { mut findings, known, narrow, indices, short_loops_ends, .. } = self;
        let [indices, ends] = [indices, short_loops_ends].map(|roots| symbols.sources(roots));
        let narrow = narrow.into_iter().filter(|(_, symbol)| indices.contains(symbol));
        findings.narrow.extend(narrow.map(|(id, _)| id));
        let pinned = known.into_iter().filter(|(_, (symbol, _))| ends.contains(symbol));
        findings.pinned.extend(pinned.map(|(id, (_, value))| (id, value)));
        findings
    }
}
