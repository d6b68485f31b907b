//! The fields of an enum, as bits of the words that hold it.

use skel_core::ir::{Expr, Operator};
use skel_core::ty::{Prim, Type};

use super::builder::unsupported;
use super::{Count, Handle};

/// A place in an array of unsigned `words`. No primitive is wider than a word, or lies in two.
#[derive(Clone, Copy)]
pub(super) struct Packed {
    pub words: Handle,
    /// In bytes.
    pub offset: Count,
}

const NO_POINTERS: &str =
    "on a device, this enum cannot hold a captured array or a window; keep that outside it";

impl Packed {
    pub fn at(self, offset: Count) -> Self {
        Self { offset: self.offset + offset, ..self }
    }

    /// The word that it lies in, and the number of its lowest bit there.
    fn word(self) -> (Handle, Count) {
        let bytes = Count::from(self.words.ty().align());
        (self.words.item(self.offset / bytes), self.offset % bytes * 8.into())
    }

    pub fn read(self, ty: Type) -> Handle {
        let prim = match ty {
            Type::Prim(prim) => prim,
            Type::Pointer(..) => unsupported(NO_POINTERS),
            _ => {
                let part = |(offset, ty): (usize, _)| self.at(offset.into()).read(ty).id();
                let parts = ty.parts().into_iter().map(part).collect();
                return Handle::new(ty, Expr::Aggregate(parts));
            }
        };
        let (word, bit) = self.word();
        let bits = cast(shifted(word, Operator::Shr, bit), Type::word(prim.size()));
        match prim {
            // It may be another variant's byte.
            Prim::Bool => bits.binary(Operator::Ne, Handle::word(1, 0), ty),
            Prim::Int { .. } => cast(bits, ty),
            Prim::F32 | Prim::F64 => Handle::new(ty, Expr::Transmute(bits.id())),
        }
    }

    pub fn write(self, value: Handle) {
        let size = value.ty().size();
        let bits = match value.ty() {
            Type::Prim(Prim::F32 | Prim::F64) => {
                Handle::new(Type::word(size), Expr::Transmute(value.id()))
            }
            Type::Prim(_) => cast(value, Type::word(size)),
            Type::Pointer(..) => unsupported(NO_POINTERS),
            whole => {
                let parts = whole.parts().into_iter().enumerate();
                return parts
                    .for_each(|(n, (offset, _))| self.at(offset.into()).write(value.nth(n)));
            }
        };
        let (word, bit) = self.word();
        let ty = word.ty();
        if size == ty.size() {
            return word.assign(bits);
        }
        let mask = shifted(Handle::word(ty.size(), (1 << (8 * size)) - 1), Operator::Shl, bit);
        let others = word.binary(Operator::And, Handle::new(ty, Expr::Not(mask.id())), ty);
        word.assign(others.binary(Operator::Or, shifted(cast(bits, ty), Operator::Shl, bit), ty));
    }
}

fn cast(value: Handle, to: Type) -> Handle {
    if value.ty() == to { value.read() } else { Handle::new(to, Expr::Cast(value.id())) }
}

fn shifted(word: Handle, shift: Operator, by: Count) -> Handle {
    if by.known() == Some(0) { word } else { word.binary(shift, by.sym().handle(), word.ty()) }
}
