//! Types as data, so that a device can lay a value out exactly as the host does.

use std::sync::Mutex;

use crate::encoding::{Encoding, Variants};
use crate::lock;

/// A type that a device has built in. `usize` and `isize` are the integers of their width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Prim {
    /// One byte, 0 or 1.
    Bool,
    /// An integer.
    Int {
        /// Whether it is two's complement.
        signed: bool,
        /// 1, 2, 4 or 8.
        bytes: usize,
    },
    /// `f32`.
    F32,
    /// `f64`.
    F64,
}

/// Where a pointer points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    /// Into an array.
    Global,
    /// Into a stencil's tile, wherever the kernel keeps that.
    Tile,
}

/// The type of a value in a user function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// A number, a `bool` or an enum's discriminant.
    Prim(Prim),
    /// So many items of one type.
    Array(&'static Type, usize),
    /// A struct, a tuple, or an enum with fields.
    Record(&'static Record),
    /// A read-only pointer. No element holds one.
    Pointer(&'static Type, Space),
}

/// A struct or a tuple, as rustc laid it out.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Record {
    /// Its name, for people who read kernels.
    pub name: &'static str,
    /// Its size in bytes.
    pub size: usize,
    /// Its alignment in bytes.
    pub align: usize,
    /// Its fields, in the order of their declaration.
    pub fields: &'static [Field],
    /// What those mean, if it is an enum with fields.
    pub variants: Option<&'static Variants>,
}

/// One field of a [`Record`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    /// Its name or number.
    pub name: &'static str,
    /// Bytes from the start of the record.
    pub offset: usize,
    /// Its type.
    pub ty: Type,
}

/// Whether some bits are no value of `T`. Its [`Type`] does not tell, since there a discriminant is an integer like any other.
pub const fn has_niche<T>() -> bool {
    size_of::<Option<T>>() == size_of::<T>()
}

impl Prim {
    /// Its size in bytes, which is also its alignment on a device.
    #[inline]
    pub const fn size(self) -> usize {
        match self {
            Self::Bool => 1,
            Self::Int { bytes, .. } => bytes,
            Self::F32 => 4,
            Self::F64 => 8,
        }
    }

    /// The integer at the start of `bytes`, or the bits of another primitive.
    pub fn read(self, bytes: &[u8]) -> i128 {
        let bytes = &bytes[..self.size()];
        let is_negative =
            matches!(self, Self::Int { signed: true, .. }) && bytes[bytes.len() - 1] >= 0x80;
        bytes.iter().rfold(-i128::from(is_negative), |value, &byte| value << 8 | i128::from(byte))
    }
}

impl Type {
    /// Its size in bytes.
    #[inline]
    pub const fn size(self) -> usize {
        match self {
            Self::Prim(prim) => prim.size(),
            Self::Array(item, len) => item.size_of_many(len),
            Self::Record(record) => record.size,
            Self::Pointer(..) => size_of::<usize>(),
        }
    }

    /// Apart, so that `size` does not recurse and can be inlined.
    #[inline(never)]
    const fn size_of_many(self, len: usize) -> usize {
        self.size() * len
    }

    /// Its alignment in bytes.
    #[inline]
    pub const fn align(self) -> usize {
        match self {
            Self::Prim(_) | Self::Pointer(..) => self.size(),
            Self::Array(item, _) => item.align(),
            Self::Record(record) => record.align,
        }
    }

    /// Whether it holds a float, so that its arithmetic may round.
    pub const fn has_floats(self) -> bool {
        self.holds(Prim::F32) || self.holds(Prim::F64)
    }

    /// Whether it holds, or points to, a float of this kind.
    pub const fn holds(self, float: Prim) -> bool {
        match self {
            Self::Prim(prim) => {
                matches!((prim, float), (Prim::F32, Prim::F32) | (Prim::F64, Prim::F64))
            }
            Self::Array(item, _) | Self::Pointer(item, _) => item.holds(float),
            Self::Record(&Record { fields, variants, .. }) => {
                let fields = if let Some(variants) = variants { variants.fields } else { fields };
                let mut n = 0;
                while n < fields.len() && !fields[n].ty.holds(float) {
                    n += 1;
                }
                n < fields.len()
            }
        }
    }

    /// The offset and type of its item or field number `n`.
    pub fn part(self, n: usize) -> (usize, Type) {
        match self {
            Self::Array(item, _) => (n * item.size(), *item),
            Self::Record(record) => (record.fields[n].offset, record.fields[n].ty),
            Self::Prim(_) | Self::Pointer(..) => unreachable!("{self:?} has no parts"),
        }
    }

    /// The offsets and types of its items or fields, in order.
    pub fn parts(self) -> Vec<(usize, Type)> {
        match self {
            Self::Prim(_) | Self::Pointer(..) => Vec::new(),
            Self::Array(item, len) => (0..len).map(|i| (i * item.size(), *item)).collect(),
            Self::Record(record) => record.fields.iter().map(|f| (f.offset, f.ty)).collect(),
        }
    }

    /// How its variants lie in memory, if it is an enum with fields.
    pub fn encoding(self) -> Option<&'static Encoding> {
        let Self::Record(record) = self else { return None };
        record.variants.map(|variants| (variants.find)())
    }

    /// Calls `visit` with the offset and size of every primitive, or array of them, in the value at
    /// `offset` from `base`. So it never visits padding.
    ///
    /// # Safety
    /// A value of this type lies there.
    pub unsafe fn for_each_prim(
        self,
        base: *const u8,
        offset: usize,
        visit: &mut impl FnMut(usize, usize),
    ) {
        let fields = match self {
            Self::Prim(_) | Self::Array(Self::Prim(_), _) => return visit(offset, self.size()),
            Self::Pointer(..) => return,
            Self::Array(item, len) => {
                // SAFETY: these are its items.
                let each = |n| unsafe { item.for_each_prim(base, offset + n * item.size(), visit) };
                return (0..len).for_each(each);
            }
            Self::Record(record) => self.encoding().map_or(record.fields, |encoding| {
                encoding.tag.inspect(|tag| visit(offset + tag.offset, tag.bytes));
                // SAFETY: as promised.
                &encoding.variants[unsafe { encoding.variant_at(base.add(offset)) }].fields
            }),
        };
        for field in fields {
            // SAFETY: the value has this field.
            unsafe { field.ty.for_each_prim(base, offset + field.offset, visit) };
        }
    }

    /// The unsigned integer of so many `bytes`.
    pub const fn word(bytes: usize) -> Self {
        Self::Prim(Prim::Int { signed: false, bytes })
    }

    /// A record of these fields, for values that only a device holds.
    pub fn tuple(fields: &[&'static Type]) -> &'static Type {
        static KNOWN: Mutex<Vec<(Vec<&Type>, &Type)>> = Mutex::new(Vec::new());
        let mut known = lock(&KNOWN);
        let is_same = |others: &[&Type]| {
            others.len() == fields.len()
                && others.iter().zip(fields).all(|(a, b)| std::ptr::eq(*a, *b))
        };
        if let Some(&(_, tuple)) = known.iter().find(|(others, _)| is_same(others)) {
            return tuple;
        }
        let mut end = 0_usize;
        let align = fields.iter().map(|it| it.align()).max().unwrap_or(1);
        let place = |&&ty: &&Type| {
            let offset = end.next_multiple_of(ty.align());
            end = offset + ty.size();
            Field { name: "", offset, ty }
        };
        let placed = fields.iter().map(place).collect::<Vec<_>>().leak();
        let size = end.next_multiple_of(align);
        let record = Record { name: "Tuple", size, align, fields: placed, variants: None };
        // Kernels are never unloaded either.
        let tuple = Box::leak(Box::new(Self::Record(Box::leak(Box::new(record)))));
        known.push((fields.to_vec(), tuple));
        tuple
    }

    /// Its size and alignment.
    #[inline]
    pub fn layout(self) -> std::alloc::Layout {
        std::alloc::Layout::from_size_align(self.size(), self.align()).expect("it is a type's")
    }
}
