//! Operators that treat each field of their operands by a rule of its own, such as a sum beside a
//! maximum. They are associative, and a device can apply them atomically.

mod meaning;
mod reading;

use std::sync::Mutex;

use crate::ir::Function;
use crate::lock;
use crate::ty::{Prim, Type};
use meaning::Meaning;

/// What an operator makes of one field of its two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Rule {
    Sum,
    /// It ignores NaN, as does `Max`.
    Min(Zeros),
    Max(Zeros),
    And,
    Or,
    Xor,
    /// It keeps the left operand's.
    First,
    Last,
}

/// Which of -0 and 0 a minimum or a maximum gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Zeros {
    /// It takes -0 to be below 0, or has only one zero.
    BySign,
    /// The left one.
    First,
    /// The right one.
    Last,
}

/// Primitives of one type that lie side by side in an item, and follow one rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Fields {
    /// The bytes before the first.
    pub offset: usize,
    pub count: usize,
    pub ty: Type,
    pub rule: Rule,
}

impl Fields {
    /// Whether its rule rounds.
    pub fn is_float_sum(&self) -> bool {
        self.rule == Rule::Sum && self.ty.has_floats()
    }

    /// The bits of a left operand that gives the right one back, if its rule has one.
    fn identity(&self, has_niche: bool) -> Option<u64> {
        let ones = u64::MAX >> (64 - 8 * self.ty.size());
        let Type::Prim(prim) = self.ty else { return None };
        Some(match (self.rule, prim) {
            (Rule::First | Rule::Last, _) => return None,
            // It may be a discriminant, and the end of its integer's range no variant.
            (Rule::Min(_) | Rule::Max(_), Prim::Int { .. }) if has_niche => return None,
            // That is a NaN.
            (Rule::Min(_) | Rule::Max(_), Prim::F32 | Prim::F64) => ones,
            // And that is -0.
            (Rule::Sum, Prim::F32 | Prim::F64) => !(ones >> 1),
            (_, Prim::F32 | Prim::F64) => return None,
            (Rule::Min(_) | Rule::And, Prim::Bool) => 1,
            (Rule::Min(_), Prim::Int { signed: true, .. }) => ones >> 1,
            (Rule::Max(_), Prim::Int { signed: true, .. }) => !(ones >> 1),
            (Rule::Min(_) | Rule::And, _) => ones,
            _ => 0,
        })
    }
}

/// The bytes of an item of this `size` that an operator with these `fields` ignores, on either side. They are a
/// value of its type, given whether that [`has_niche`](crate::ty::has_niche).
pub fn identity(fields: &[Fields], size: usize, has_niche: bool) -> Option<Vec<u8>> {
    let mut identity = vec![0; size];
    for group @ &Fields { offset, count, ty, .. } in fields {
        let bits = group.identity(has_niche)?;
        for field in identity[offset..].chunks_mut(ty.size()).take(count) {
            field.copy_from_slice(&bits.to_le_bytes()[..ty.size()]);
        }
    }
    Some(identity)
}

/// Whether `fields` are a lone integer that is summed.
pub fn is_integer_sum(fields: &[Fields]) -> bool {
    matches!(fields, [Fields { count: 1, ty: Type::Prim(Prim::Int { .. }), rule: Rule::Sum, .. }])
}

impl Function {
    /// The rules of all its result's fields, if it is such an operator.
    pub(crate) fn fieldwise(&self) -> Option<&'static [Fields]> {
        let mut fields = Vec::new();
        list(&reading::result(self)?, 0, self.types[self.result.0], &mut fields)?;
        fields.sort_by_key(|it| it.offset);
        fields.dedup_by(|next, group| {
            let goes_on = (next.ty, next.rule) == (group.ty, group.rule)
                && next.offset == group.offset + group.count * group.ty.size();
            group.count += usize::from(goes_on);
            goes_on
        });
        Some(interned(fields))
    }
}

/// Adds each primitive of the part of a result that lies at `offset`.
fn list(meaning: &Meaning, offset: usize, ty: Type, fields: &mut Vec<Fields>) -> Option<()> {
    if let Type::Prim(_) = ty {
        fields.push(Fields { offset, count: 1, ty, rule: meaning.rule(offset, ty)? });
        return Some(());
    }
    (ty.parts().into_iter().enumerate())
        .try_for_each(|(n, (within, ty))| list(meaning.part(n), offset + within, ty, fields))
}

fn interned(fields: Vec<Fields>) -> &'static [Fields] {
    static KNOWN: Mutex<Vec<&[Fields]>> = Mutex::new(Vec::new());
    let mut known = lock(&KNOWN);
    known.iter().copied().find(|&it| it == fields).unwrap_or_else(|| {
        let new = &*fields.leak();
        known.push(new);
        new
    })
}
