//! Runs an operator's IR on [`Meaning`]s in place of values. It gives up at whatever may fault, leaves a block
//! early, or loops for as long as the operands say.

use std::rc::Rc;

use super::meaning::{Meaning, Outcome};
use crate::ir::{Counter, Expr, Function, Id, Part, Place, Stmt};
use crate::ty::{Prim, Type};

/// Enough for a loop over the fields of the largest item.
const MAX_STATEMENTS: usize = 1 << 15;

/// What `function` gives, if it takes two operands of that type.
pub fn result(function: &Function) -> Option<Meaning> {
    let Function { types, params, body, result, .. } = function;
    let (&[_captures, left, right], ty) = (&params[..], types[result.0]) else { return None };
    if (types[left.0], types[right.0]) != (ty, ty) {
        return None;
    }
    let mut meanings = vec![Meaning::Unknown; types.len()];
    meanings[left.0] = Meaning::operand(Outcome::Left, 0, ty);
    meanings[right.0] = Meaning::operand(Outcome::Right, 0, ty);
    let mut reader = Reader { types, meanings, statements_left: MAX_STATEMENTS };
    reader.block(body)?;
    Some(reader.meanings.swap_remove(result.0))
}

struct Reader<'f> {
    types: &'f [Type],
    meanings: Vec<Meaning>,
    statements_left: usize,
}

impl Reader<'_> {
    fn of(&self, id: Id) -> &Meaning {
        &self.meanings[id.0]
    }

    fn constant(&self, id: Id) -> Option<u64> {
        if let Meaning::Constant(value) = *self.of(id) { Some(value) } else { None }
    }

    fn block(&mut self, block: &[Stmt]) -> Option<()> {
        self.statements_left = self.statements_left.checked_sub(1 + block.len())?;
        block.iter().try_for_each(|stmt| self.statement(stmt))
    }

    fn statement(&mut self, stmt: &Stmt) -> Option<()> {
        match *stmt {
            Stmt::Let(id, ref expr) => {
                self.meanings[id.0] = self.expr(expr, self.types[id.0]).unwrap_or(Meaning::Unknown);
            }
            Stmt::Var(id) => self.meanings[id.0] = Meaning::Unknown,
            Stmt::Assign(ref place, value) => self.assign(place, self.of(value).clone())?,
            Stmt::If(condition, ref then, ref otherwise) => {
                let before = self.meanings.clone();
                self.block(then)?;
                let after_then = std::mem::replace(&mut self.meanings, before);
                self.block(otherwise)?;
                let condition = self.of(condition).clone();
                for (meaning, then) in self.meanings.iter_mut().zip(&after_then) {
                    *meaning = condition.select(then, meaning);
                }
            }
            Stmt::Loop(Some(Counter { id, start, end, .. }), ref body) => {
                for n in self.constant(start)?..self.constant(end)? {
                    self.meanings[id.0] = Meaning::Constant(n);
                    self.block(body)?;
                }
            }
            Stmt::Require { ok, .. } if self.constant(ok) == Some(1) => {}
            _ => return None,
        }
        Some(())
    }

    fn expr(&self, expr: &Expr, ty: Type) -> Option<Meaning> {
        Some(match *expr {
            Expr::Const(ref bytes) => constant(bytes, ty),
            Expr::Aggregate(ref parts) => {
                Meaning::Parts(Rc::new(parts.iter().map(|&id| self.of(id).clone()).collect()))
            }
            Expr::Read(ref place) => {
                self.path(place)?.into_iter().fold(self.of(place.root), Meaning::part).clone()
            }
            Expr::Binary(operator, a, b) => {
                Meaning::binary(operator, self.types[a.0], self.of(a), self.of(b))?
            }
            Expr::Not(id) => self.of(id).negated()?,
            Expr::Select(condition, then, otherwise) => {
                self.of(condition).select(self.of(then), self.of(otherwise))
            }
            Expr::Transmute(id) if self.constant(id).is_none() => self.of(id).clone(),
            _ => return None,
        })
    }

    fn path(&self, place: &Place) -> Option<Vec<usize>> {
        let number = |part: &Part| match *part {
            Part::Nth(n) => Some(n),
            Part::At(id) => self.constant(id)?.try_into().ok(),
        };
        place.path.iter().map(number).collect()
    }

    fn assign(&mut self, place: &Place, value: Meaning) -> Option<()> {
        let path = self.path(place)?;
        let (mut meaning, mut ty) = (&mut self.meanings[place.root.0], self.types[place.root.0]);
        for n in path {
            if *meaning == Meaning::Unknown {
                *meaning = Meaning::Parts(Rc::new(vec![Meaning::Unknown; ty.parts().len()]));
            }
            let Meaning::Parts(parts) = meaning else { return None };
            (meaning, ty) = (Rc::make_mut(parts).get_mut(n)?, ty.part(n).1);
        }
        *meaning = value;
        Some(())
    }
}

fn constant(bytes: &[u8], ty: Type) -> Meaning {
    match ty {
        Type::Prim(prim @ (Prim::Bool | Prim::Int { signed: false, .. })) => {
            Meaning::Constant(prim.read(bytes) as u64)
        }
        _ => Meaning::Unknown,
    }
}
