//! Unroll and jam: several calls of a function as one, whose loops they share.
//!
//! The calls' loads then stand side by side, and the C compiler makes those that are equal only once.

use skel_core::ir::{Counter, Expr, Function, Id, Label, Part, Place, Stmt};
use skel_core::ty::Type;

use super::loops::{stays_within, unrolled_len};
use super::ranges::Findings;

/// Longer functions have enough to do between loads, and larger variables would not fit in registers.
const MAX_STATEMENTS: u64 = 400;
const MAX_VARIABLE: usize = 32;

/// Whether `function` is small, and has a loop that its calls could share.
pub fn pays(function: &Function, findings: &Findings) -> bool {
    let is_rolled = |stmt| unrolled_len(stmt).is_none() && shared(stmt, findings).is_some();
    function.types[function.result.0].size() > 0
        && function.body.iter().any(is_rolled)
        && len(&function.body, &function.types).is_some_and(|len| len <= MAX_STATEMENTS)
}

/// The statements that `block` comes to in C, unless it has a large variable.
fn len(block: &[Stmt], types: &[Type]) -> Option<u64> {
    let each = |stmt: &Stmt| match stmt {
        Stmt::Var(id) => (types[id.0].size() <= MAX_VARIABLE).then_some(1),
        Stmt::If(_, then, otherwise) => Some(len(then, types)? + len(otherwise, types)?),
        Stmt::Loop(_, body) | Stmt::Scope(_, body) => {
            Some(len(body, types)?.max(unrolled_len(stmt).unwrap_or(0)))
        }
        _ => Some(1),
    };
    block.iter().map(each).sum()
}

/// A loop that makes the same trips in every call.
fn shared<'a>(stmt: &'a Stmt, findings: &Findings) -> Option<(Counter, &'a [Stmt])> {
    let Stmt::Loop(Some(counter), body) = stmt else { return None };
    (findings.uniform.contains(&counter.id) && stays_within(body, &[])).then_some((*counter, body))
}

/// Makes `function` take the parameters of so many `calls`, and give their results in the array that it `returns`.
pub fn jam(function: &mut Function, findings: &mut Findings, returns: Type, calls: usize) {
    let ids = function.types.len();
    let calls: Vec<_> = (0..calls).map(|number| Call { number, ids, calls }).collect();
    let mut body = interleaved(&function.body, &calls, findings);
    let result = Id(ids * calls.len());
    let results = calls.iter().map(|call| call.id(function.result)).collect();
    body.push(Stmt::Let(result, Expr::Aggregate(results)));
    let mut types = function.types.repeat(calls.len());
    types.push(returns);
    let is_exact = [function.is_exact.repeat(calls.len()), vec![false]].concat();
    let params = calls.iter().flat_map(|call| call.all(&function.params)).collect();
    *function = Function { types, is_exact, params, body, result, ..*function };
    for set in [&mut findings.brief, &mut findings.narrow] {
        *set = calls.iter().flat_map(|call| set.iter().map(|&id| call.id(id))).collect();
    }
}

fn interleaved(block: &[Stmt], calls: &[Call], findings: &Findings) -> Vec<Stmt> {
    let mut jammed = Vec::new();
    for stmt in block {
        let Some((counter, body)) = shared(stmt, findings) else {
            jammed.extend(calls.iter().map(|call| call.stmt(stmt)));
            continue;
        };
        let first = Expr::Read(Place { root: counter.id, path: Vec::new() });
        let others = calls[1..].iter().map(|call| Stmt::Let(call.id(counter.id), first.clone()));
        let body = others.chain(interleaved(body, calls, findings)).collect();
        jammed.push(Stmt::Loop(Some(counter), body));
    }
    jammed
}

/// Gives one of the calls names of its own. The first keeps the function's ids.
struct Call {
    number: usize,
    calls: usize,
    /// How many each has.
    ids: usize,
}

impl Call {
    fn id(&self, Id(id): Id) -> Id {
        Id(id + self.number * self.ids)
    }

    fn all(&self, ids: &[Id]) -> Vec<Id> {
        ids.iter().map(|&id| self.id(id)).collect()
    }

    fn label(&self, Label(label): Label) -> Label {
        Label(label * self.calls + self.number)
    }

    fn block(&self, block: &[Stmt]) -> Vec<Stmt> {
        block.iter().map(|stmt| self.stmt(stmt)).collect()
    }

    fn stmt(&self, stmt: &Stmt) -> Stmt {
        match *stmt {
            Stmt::Let(id, ref expr) => Stmt::Let(self.id(id), self.expr(expr)),
            Stmt::Var(id) => Stmt::Var(self.id(id)),
            Stmt::Assign(ref place, value) => Stmt::Assign(self.place(place), self.id(value)),
            Stmt::If(condition, ref then, ref otherwise) => {
                Stmt::If(self.id(condition), self.block(then), self.block(otherwise))
            }
            Stmt::Loop(counter, ref body) => {
                let counter = counter.map(|Counter { id, start, end, trips }| {
                    let [id, start, end] = [id, start, end].map(|it| self.id(it));
                    Counter { id, start, end, trips }
                });
                Stmt::Loop(counter, self.block(body))
            }
            Stmt::Scope(label, ref body) => Stmt::Scope(self.label(label), self.block(body)),
            Stmt::Exit(label) => Stmt::Exit(self.label(label)),
            Stmt::Require { ok, site, facts } => {
                Stmt::Require { ok: self.id(ok), site, facts: facts.map(|it| self.id(it)) }
            }
        }
    }

    fn place(&self, Place { root, path }: &Place) -> Place {
        let part = |&part| if let Part::At(index) = part { Part::At(self.id(index)) } else { part };
        Place { root: self.id(*root), path: path.iter().map(part).collect() }
    }

    fn expr(&self, expr: &Expr) -> Expr {
        match *expr {
            Expr::Const(_) => expr.clone(),
            Expr::Aggregate(ref parts) => Expr::Aggregate(self.all(parts)),
            Expr::Read(ref place) => Expr::Read(self.place(place)),
            Expr::Neg(a) => Expr::Neg(self.id(a)),
            Expr::Not(a) => Expr::Not(self.id(a)),
            Expr::Binary(op, a, b) => Expr::Binary(op, self.id(a), self.id(b)),
            Expr::Select(test, a, b) => Expr::Select(self.id(test), self.id(a), self.id(b)),
            Expr::Cast(a) => Expr::Cast(self.id(a)),
            Expr::Transmute(a) => Expr::Transmute(self.id(a)),
            Expr::Intrinsic(name, ref arguments) => Expr::Intrinsic(name, self.all(arguments)),
            Expr::Load(pointer, offset) => Expr::Load(self.id(pointer), self.id(offset)),
        }
    }
}
