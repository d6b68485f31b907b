//! Enums with fields, which a device holds in the host's own bytes.
//!
//! Rust does not say how it lays an enum out, so `Encoding::probe` finds out from a value of each variant.

use std::any::TypeId;
use std::hash::{Hash, Hasher};
use std::mem::{self, MaybeUninit};
use std::ptr;
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

use crate::Value;
use crate::ty::{Field, Record, Type};

/// An enum with fields. [`enumeration!`](crate::enumeration) implements this.
pub trait Enum: Value {
    /// Its name.
    const NAME: &str;
    /// The fields of all its variants, without their offsets.
    const FIELDS: &[Field];
    /// The size of its tag, if a `repr` states it.
    const TAG_BYTES: Option<usize>;

    /// Its type as whole words, since fields of several types may share a place.
    const WORDS: Record = Record {
        name: Self::NAME,
        size: size_of::<Self>(),
        align: align_of::<Self>(),
        fields: const {
            &[Field {
                name: "words",
                offset: 0,
                ty: Type::Array(
                    const { &Type::word(word_bytes(align_of::<Self>())) },
                    size_of::<Self>() / word_bytes(align_of::<Self>()),
                ),
            }]
        },
        variants: Some(&Variants { fields: Self::FIELDS, find: Encoding::of::<Self> }),
    };

    /// The fields of this value's variant.
    fn fields(&self) -> Vec<Field>;
}

/// The widest integer that a device has at this alignment.
pub const fn word_bytes(align: usize) -> usize {
    if align < 8 { align } else { 8 }
}

/// What a [`Record`] knows of an enum before the program runs.
#[derive(Debug)]
pub struct Variants {
    /// See [`Enum::FIELDS`].
    pub fields: &'static [Field],
    find: fn() -> &'static Encoding,
}

impl Variants {
    pub(crate) fn encoding(&self) -> &'static Encoding {
        (self.find)()
    }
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
    /// # Safety
    /// Its bytes are initialised, counted from `value`.
    unsafe fn read(self, value: *const u8) -> u64 {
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

    fn of<E: Enum>() -> &'static Self {
        type Known = FxHashMap<TypeId, &'static Encoding>;
        static KNOWN: Mutex<Option<Known>> = Mutex::new(None);
        let known = || KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        let id = typeid::of::<E>();
        // The lock is not held while probing, which asks about the enums in its fields.
        let found = known().get_or_insert_default().get(&id).copied();
        found.unwrap_or_else(|| {
            let encoding = Box::leak(Box::new(Self::probe::<E>()));
            known().get_or_insert_default().insert(id, encoding);
            encoding
        })
    }

    fn probe<E: Enum>() -> Self {
        let samples: Vec<E> = (0..).map_while(E::__variant).collect();
        let fields: Vec<_> = samples.iter().map(E::fields).collect();
        let niche = (0..samples.len()).find_map(|n| {
            let other = samples.iter().enumerate().find(|&(other, _)| other != n)?.1;
            let mut places = fields[n].iter().flat_map(|field| niches(field.ty, field.offset));
            places.find(|&place| tells_apart(place, &samples[n], other)).map(|place| (n, place))
        });
        let leading = (samples.len() > 1).then(|| leading_tag::<E>(&fields));
        let tag = niche.map(|(_, place)| place).or(leading);
        let variant = |(n, (sample, fields))| {
            let own = tag.filter(|_| niche.is_none_or(|(host, _)| host != n));
            // SAFETY: it is the tag.
            let tag = own.map(|tag| unsafe { tag.read(ptr::from_ref::<E>(sample).cast()) });
            Variant { tag, fields }
        };
        Self { tag, variants: samples.iter().zip(fields).enumerate().map(variant).collect() }
    }
}

/// The integers in a field that may have values to spare, in which rustc would hide a tag.
fn niches(ty: Type, offset: usize) -> Vec<Tag> {
    let within = |fields: &[Field]| {
        fields.iter().flat_map(|field| niches(field.ty, offset + field.offset)).collect()
    };
    match (ty, ty.encoding()) {
        (_, Some(&Encoding { tag: Some(tag), .. })) => {
            vec![Tag { offset: offset + tag.offset, ..tag }]
        }
        (_, Some(only)) => within(&only.variants[0].fields),
        (Type::Record(record), _) => within(record.fields),
        (Type::Array(item, 1..), _) => niches(*item, offset),
        (Type::Prim(prim), _) => vec![Tag { offset, bytes: prim.size() }],
        _ => Vec::new(),
    }
}

/// Whether `other` becomes another variant if it takes the bytes of `host` at `place`.
fn tells_apart<E: Copy>(place: Tag, host: &E, other: &E) -> bool {
    let mut mixed = MaybeUninit::new(*other);
    // SAFETY: `place` is a whole integer in `host`. If it is the tag, it is a valid one, and only the tag is read.
    unsafe {
        let from = ptr::from_ref(host).cast::<u8>().add(place.offset);
        ptr::copy(from, mixed.as_mut_ptr().cast::<u8>().add(place.offset), place.bytes);
        mem::discriminant(&*mixed.as_ptr()) != mem::discriminant(other)
    }
}

/// A tag that has a place of its own comes first, and rustc widens it up to the nearest field.
fn leading_tag<E: Enum>(variants: &[Vec<Field>]) -> Tag {
    let takes_room = |field: &&Field| field.ty.size() > 0 || field.ty.align() > 1;
    let nearest = variants.iter().flatten().filter(takes_room).map(|field| field.offset).min();
    Tag { offset: 0, bytes: E::TAG_BYTES.unwrap_or(word_bytes(nearest.unwrap_or(size_of::<E>()))) }
}

impl Field {
    /// Describes the `field` of `whole`.
    pub fn within<T, U: Value>(whole: &T, name: &'static str, field: &U) -> Self {
        Self {
            name,
            offset: ptr::from_ref(field).addr() - ptr::from_ref(whole).addr(),
            ty: U::TYPE,
        }
    }
}

/// Implements [`Value`] and [`Enum`]. Each field comes with a name to bind it by.
#[macro_export]
macro_rules! enumeration {
    (
        [$($generics:tt)*] $ty:ty where [$($bounds:tt)*], $name:expr, $tag_bytes:expr, $record:expr;
        $($Variant:ident { $($field:tt $binding:ident: $Field:ty),* })*
    ) => {
        impl $($generics)* $crate::Value for $ty $($bounds)* {
            const TYPE: $crate::ty::Type = $crate::ty::Type::Record($record);

            fn placeholder() -> Self {
                <Self as $crate::Value>::__variant(0).expect("it has a variant")
            }

            fn __variant(n: ::core::primitive::usize) -> ::core::option::Option<Self> {
                let makers: &[fn() -> Self] =
                    &[$(|| Self::$Variant { $($field: <$Field as $crate::Value>::placeholder()),* }),*];
                makers.get(n).map(|make| make())
            }
        }

        impl $($generics)* $crate::enums::Enum for $ty $($bounds)* {
            const NAME: &'static ::core::primitive::str = $name;
            const FIELDS: &'static [$crate::ty::Field] = &[$($($crate::ty::Field {
                name: ::core::stringify!($field),
                offset: 0,
                ty: <$Field as $crate::Value>::TYPE,
            },)*)*];
            const TAG_BYTES: ::core::option::Option<::core::primitive::usize> = $tag_bytes;

            fn fields(&self) -> ::std::vec::Vec<$crate::ty::Field> {
                match self {$(
                    Self::$Variant { $($field: $binding),* } => ::std::vec![$(
                        $crate::ty::Field::within(self, ::core::stringify!($field), $binding)
                    ),*],
                )*}
            }
        }
    };
}
