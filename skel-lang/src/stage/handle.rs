//! Staged values without their static types. Programs use many types, and need only one copy of this.

use std::any::Any;
use std::rc::Rc;

use skel_core::ir::{Expr, Id, Operator, Part, Place, Stmt};
use skel_core::ty::{Prim, Record, Type};

use super::Count;
use super::builder::{Origin, unsupported, with};
use super::packed::Packed;

/// The number of one of the builder's spots.
#[derive(Clone, Copy)]
pub struct Handle(usize);

/// What a handle stands for.
#[derive(Clone)]
pub(super) struct Spot {
    location: Location,
    ty: Type,
    /// Whether it is a `&mut` to the location. A `&` is staged as the value, since nothing can change that.
    is_reference: bool,
}

#[derive(Clone)]
enum Location {
    Place(Place),
    Packed(Packed),
}

const NOT_STORABLE: &str = "on a device, an iterator, a `&mut` or a slice of a fixed array cannot be \
    assigned, or come out of a branch or an `Option`; keep an index or the value instead";

impl Handle {
    fn of(spot: Spot) -> Self {
        with(|builder| {
            builder.spots.push(spot);
            Self(builder.spots.len() - 1)
        })
    }

    fn spot(self) -> Spot {
        with(|builder| builder.spots[self.0].clone())
    }

    /// A part of this, which is a reference if this is.
    fn within(self, location: Location, ty: Type) -> Self {
        if let Location::Place(Place { root, path }) = &location
            && path.is_empty()
        {
            return Self::whole(*root);
        }
        Self::of(Spot { location, ty, is_reference: self.is_reference() })
    }

    pub fn whole(root: Id) -> Self {
        let (ty, reference) = with(|builder| match builder.origin(root) {
            Origin::Reference(handle) => (builder.types[root.0], Some(*handle)),
            _ => (builder.types[root.0], None),
        });
        let location = Location::Place(Place { root, path: Vec::new() });
        reference.unwrap_or_else(|| Self::of(Spot { location, ty, is_reference: false }))
    }

    pub fn new(ty: Type, expr: Expr) -> Self {
        Self::whole(with(|builder| builder.define(ty, expr)))
    }

    pub fn declare(ty: Type) -> Self {
        let id = with(|builder| builder.fresh(ty, Origin::Variable));
        with(|builder| builder.emit(Stmt::Var(id)));
        Self::whole(id)
    }

    /// The unsigned integer of so many `bytes` that has the low bits of `value`.
    pub fn word(bytes: usize, value: u64) -> Self {
        Self::new(Type::word(bytes), Expr::Const(value.to_le_bytes()[..bytes].to_vec()))
    }

    /// A `ty` that stands for `object`.
    pub fn of_object(ty: Type, object: impl Any) -> Self {
        let zeros = Expr::Const(vec![0; ty.size()]);
        let origin = Origin::Object(Rc::new(object));
        Self::whole(with(|builder| builder.define_as(ty, zeros, origin)))
    }

    /// What it stands for, if that is a `T`.
    pub fn object<T: Any>(self) -> Option<Rc<T>> {
        let Location::Place(Place { root, .. }) = self.spot().location else { return None };
        with(|builder| match builder.origin(root) {
            Origin::Object(object) => object.clone().downcast().ok(),
            _ => None,
        })
    }

    pub fn ty(self) -> Type {
        self.spot().ty
    }

    pub fn is_reference(self) -> bool {
        self.spot().is_reference
    }

    /// The same location, as a `&mut` or as itself.
    pub fn as_reference(self, is_reference: bool) -> Self {
        let spot = self.spot();
        if spot.is_reference == is_reference {
            self
        } else {
            Self::of(Spot { is_reference, ..spot })
        }
    }

    /// The value that it holds now.
    pub fn id(self) -> Id {
        let Spot { location, ty, is_reference } = self.spot();
        let value = match location {
            Location::Place(place) => with(|builder| builder.read(place, ty)),
            Location::Packed(packed) => packed.read(ty).id(),
        };
        if !is_reference {
            return value;
        }
        let copy = Expr::Read(Place { root: value, path: Vec::new() });
        with(|builder| builder.define_as(ty, copy, Origin::Reference(self)))
    }

    /// A copy that later assignments leave alone. A reference stays one.
    pub fn read(self) -> Self {
        if self.is_reference() { self } else { Self::whole(self.id()) }
    }

    pub fn is_variable(self) -> bool {
        match self.spot().location {
            Location::Place(Place { root, .. }) => {
                with(|builder| matches!(builder.origin(root), Origin::Variable))
            }
            Location::Packed(packed) => packed.words.is_variable(),
        }
    }

    /// A new variable that starts as this value.
    pub fn stored(self) -> Self {
        let variable = Self::declare(self.ty());
        variable.assign(self);
        variable
    }

    /// `self = value`. A temporary takes no notice.
    pub fn assign(self, value: Self) {
        let is_storable = |id| with(|builder| builder.is_storable(id));
        let value = value.id();
        let is_variable = self.is_variable();
        if !is_storable(value) || !is_variable && !is_storable(self.id()) {
            unsupported(NOT_STORABLE);
        }
        match self.spot().location {
            _ if !is_variable => {}
            Location::Place(place) => with(|builder| builder.emit(Stmt::Assign(place, value))),
            Location::Packed(packed) => packed.write(Self::whole(value)),
        }
    }

    /// Its field or item number `n`.
    pub fn nth(self, n: usize) -> Self {
        let Spot { location, ty, .. } = self.spot();
        let (offset, part) = ty.part(n);
        let location = match location {
            Location::Place(place) => {
                Location::Place(with(|builder| builder.part(place, Part::Nth(n))))
            }
            Location::Packed(packed) => Location::Packed(packed.at(offset.into())),
        };
        self.within(location, part)
    }

    /// The item of this array at an `index` that is in range.
    pub fn item(self, index: Count) -> Self {
        let Spot { location, ty: Type::Array(&item, len), .. } = self.spot() else {
            unreachable!("only arrays are indexed");
        };
        let location = match (index.known(), location) {
            // One that is out of range comes after a fault, or in a loop without trips.
            (Some(n), _) if len > 0 => return self.nth(n.min(len - 1)),
            _ if len == 0 => return Self::declare(item).as_reference(self.is_reference()),
            (_, Location::Place(place)) => {
                let index = index.sym().id();
                if !self.is_variable() && !with(|builder| builder.is_storable(place.root)) {
                    unsupported(NOT_STORABLE);
                }
                Location::Place(with(|builder| builder.part(place, Part::At(index))))
            }
            (_, Location::Packed(packed)) => {
                Location::Packed(packed.at(index * item.size().into()))
            }
        };
        self.within(location, item)
    }

    /// The `field` that lies at `offset` in this struct, or in a variant of this enum.
    pub fn field(self, offset: usize, field: Type) -> Self {
        let whole = self.ty();
        let nth = || whole.parts().iter().position(|&part| part == (offset, field));
        let packed = match (self.spot().location, whole) {
            (Location::Packed(packed), _) => packed,
            (_, Type::Record(Record { fields: [_], variants: Some(_), .. })) => {
                Packed { words: self.as_reference(false).nth(0), offset: 0.into() }
            }
            _ => return self.nth(nth().expect("`Value` describes every field")),
        };
        self.within(Location::Packed(packed.at(offset.into())), field)
    }

    /// `self operator other`, which is a `ty`.
    pub fn binary(self, operator: Operator, other: Self, ty: Type) -> Self {
        Self::new(ty, Expr::Binary(operator, self.id(), other.id()))
    }

    /// The bytes of a constant.
    pub fn literal(self) -> Option<Vec<u8>> {
        let id = self.id();
        with(|builder| match builder.origin(id) {
            Origin::Const(bytes) => Some(bytes.clone()),
            _ => None,
        })
    }

    /// The value of a constant integer.
    pub fn integer(self) -> Option<i128> {
        let Type::Prim(prim @ Prim::Int { .. }) = self.ty() else { return None };
        Some(prim.read(&self.literal()?))
    }
}
