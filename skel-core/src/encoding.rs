//! How an enum with fields lies in memory.

use std::hash::{Hash, Hasher};
use std::ptr;

use crate::ty::Field;

/// What a [`Record`](crate::ty::Record) knows of an enum before the program runs.
#[derive(Debug)]
pub struct Variants {
    /// The fields of all its variants, without their offsets.
    pub fields: &'static [Field],
    /// Finds out where they lie.
    pub find: fn() -> &'static Encoding,
}

impl PartialEq for Variants {
    fn eq(&self, other: &Self) -> bool {
        self.fields == other.fields
    }
}

impl Eq for Variants {}

impl Hash for Variants {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.fields.hash(state);
    }
}

/// How the variants of an enum lie in memory.
#[derive(Debug)]
pub struct Encoding {
    /// The integer that tells them apart, unless there is only one.
    pub tag: Option<Tag>,
    /// In the order of their declaration.
    pub variants: Vec<Variant>,
}

/// The place of an unsigned integer.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Tag {
    pub offset: usize,
    pub bytes: usize,
}

/// One variant of an [`Encoding`].
#[derive(Debug)]
pub struct Variant {
    /// Its tag. One variant may have a field in that place, and then it is any value that no other has.
    pub tag: Option<u64>,
    /// Its fields.
    pub fields: Vec<Field>,
}

impl Tag {
    /// Its value.
    ///
    /// # Safety
    /// Its bytes are initialised, counted from `value`.
    pub unsafe fn read(self, value: *const u8) -> u64 {
        let mut word = [0; 8];
        // SAFETY: as promised, and it has at most 8 bytes.
        unsafe { ptr::copy(value.add(self.offset), word.as_mut_ptr(), self.bytes) };
        u64::from_le_bytes(word)
    }
}

impl Encoding {
    /// The number of a value's variant.
    ///
    /// # Safety
    /// `value` points to an enum with this encoding.
    pub unsafe fn variant_at(&self, value: *const u8) -> usize {
        // SAFETY: every variant has something in the tag's place.
        let tag = self.tag.map(|tag| unsafe { tag.read(value) });
        let find = |tag| self.variants.iter().position(|variant| variant.tag == tag);
        find(tag).or_else(|| find(None)).expect("a value is one of the variants")
    }
}
