//! Staged values.

use std::marker::PhantomData;

use skel_core::fault::Site;
use skel_core::ir::{Expr, Id, Operator, Stmt};
use skel_core::ty::{Prim, Type};

use super::builder::{Origin, with};
use super::handle::Handle;
use crate::Value;
use crate::element::bytes_of;
use crate::enums::field_within;

/// A `T` that will exist when the kernel runs: a value, a variable or a part of one.
pub struct Sym<T>(Handle, PhantomData<fn() -> T>);

impl<T> Clone for Sym<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Sym<T> {}

/// A method's receiver. Only the method knows whether it takes the place or the value.
pub struct Receiver<T> {
    /// For `&mut self`.
    pub place: Sym<T>,
    /// For `self` and `&self`, as it was before the arguments were evaluated.
    pub value: Sym<T>,
}

impl<T: Value> Sym<T> {
    /// `handle` must be a `T`.
    pub(crate) fn at(handle: Handle) -> Self {
        Self(handle, PhantomData)
    }

    pub(crate) fn handle(self) -> Handle {
        self.0
    }

    pub(super) fn whole(root: Id) -> Self {
        Self::at(Handle::whole(root))
    }

    /// The value of `expr`, which must be a `T`.
    pub(crate) fn new(expr: Expr) -> Self {
        Self::at(Handle::new(T::TYPE, expr))
    }

    /// The value that this holds now.
    pub fn id(self) -> Id {
        self.0.id()
    }

    /// A copy that later assignments leave alone. A `&mut` stays one.
    pub fn read(self) -> Self {
        Self::at(self.0.read())
    }

    /// A native value of this type, for rustc to reason with.
    pub fn ghost(self) -> T {
        T::placeholder()
    }

    /// A new variable, not yet assigned.
    pub fn declare() -> Self {
        Self::at(Handle::declare(T::TYPE))
    }

    /// What `let mut` makes of this value.
    pub fn variable(self) -> Self {
        if self.0.is_reference() { self } else { T::__variable(self) }
    }

    /// A new variable that starts as this value.
    pub(crate) fn stored(self) -> Self {
        Self::at(self.0.stored())
    }

    /// `&mut self`. A temporary becomes a variable.
    pub fn borrow_mut(self) -> Self {
        let place = if self.0.is_variable() { self } else { self.variable() };
        Self::at(place.0.as_reference(true))
    }

    /// `*self`
    pub fn deref(self) -> Self {
        Self::at(self.0.as_reference(false))
    }

    /// This as the receiver of a method.
    pub fn receiver(self) -> Receiver<T> {
        Receiver { place: self, value: self.deref().read() }
    }

    /// `self = value`.
    pub fn assign(self, value: Self) {
        self.0.assign(value.0);
    }

    /// The field that `select` borrows.
    pub fn field<U: Value>(self, select: fn(&T) -> &U) -> Sym<U> {
        self.deref().part(select)
    }

    /// The same in a pattern, where a `&mut` gives a `&mut`.
    pub fn part<U: Value>(self, select: fn(&T) -> &U) -> Sym<U> {
        let whole = T::placeholder();
        Sym::at(self.0.field(field_within(&whole, "", select(&whole)).offset, U::TYPE))
    }

    /// A tuple like `_ghost`, from its fields.
    pub fn aggregate(_ghost: T, parts: &[Id]) -> Self {
        Self::new(Expr::Aggregate(parts.to_vec()))
    }

    /// A variable of the type of `_ghost`.
    pub fn declare_like(_ghost: T) -> Self {
        Self::declare()
    }

    /// The same place as a type with the same [`Value::TYPE`].
    pub fn retype<U: Value>(self) -> Sym<U> {
        assert_eq!(T::TYPE, U::TYPE);
        Sym::at(self.0)
    }

    pub(crate) fn binary<B: Value, U: Value>(self, operator: Operator, other: Sym<B>) -> Sym<U> {
        match operator {
            // A device takes special care with a negation, so it must know one.
            Operator::Sub if self.integer() == Some(0) => Sym::new(Expr::Neg(other.id())),
            Operator::Mul if self.integer() == Some(-1) => Sym::new(Expr::Neg(other.id())),
            Operator::Mul if other.integer() == Some(-1) => Sym::new(Expr::Neg(self.id())),
            _ => Sym::new(Expr::Binary(operator, self.id(), other.id())),
        }
    }

    /// The bytes of a constant of this size.
    pub(crate) fn literal<const SIZE: usize>(self) -> Option<[u8; SIZE]> {
        self.0.literal()?.try_into().ok()
    }

    /// The value of a constant integer.
    pub(crate) fn integer(self) -> Option<i128> {
        self.0.integer()
    }

    pub(crate) fn convert<U: Value>(self) -> Sym<U> {
        match (self.literal(), U::TYPE) {
            _ if T::TYPE == U::TYPE => self.deref().read().retype(),
            // Folded here, so that `T::of(0.5)` works on a device without `f64`.
            (Some(bytes), Type::Prim(Prim::F32)) if T::TYPE == f64::TYPE => {
                constant(f64::from_ne_bytes(bytes) as f32).retype()
            }
            _ => Sym::new(Expr::Cast(self.id())),
        }
    }
}

impl Sym<bool> {
    pub(crate) fn select<T: Value>(self, yes: Sym<T>, no: Sym<T>) -> Sym<T> {
        match self.literal::<1>() {
            Some([0]) => no.read(),
            Some(_) => yes.read(),
            None => Sym::new(Expr::Select(self.id(), yes.id(), no.id())),
        }
    }

    /// Whether all of `tests` hold. Each is evaluated.
    pub(crate) fn all(tests: impl IntoIterator<Item = Self>) -> Self {
        let open = tests.into_iter().filter(|test| test.literal() != Some([1]));
        open.reduce(|a, b| a.binary(Operator::And, b)).unwrap_or_else(|| constant(true))
    }
}

/// The next parameter of the function being staged.
pub fn param<T: Value>() -> Sym<T> {
    let id = with(|builder| builder.fresh(T::TYPE, Origin::Value));
    with(|builder| builder.params.push(id));
    Sym::whole(id)
}

/// A value that is known now.
pub fn constant<T: Value>(value: T) -> Sym<T> {
    Sym::new(Expr::Const(bytes_of(&value)))
}

/// A fixed array.
pub fn array<T: Value, const K: usize>(items: [Sym<T>; K]) -> Sym<[T; K]> {
    Sym::new(Expr::Aggregate(items.map(Sym::id).to_vec()))
}

/// The value of an expression that has already left, such as `break`.
pub fn never<T: Value>() -> Sym<T> {
    Sym::declare()
}

/// A call of the kernel prelude's function `name`.
pub fn intrinsic<T: Value>(name: &'static str, arguments: &[Id]) -> Sym<T> {
    Sym::new(Expr::Intrinsic(name, arguments.to_vec()))
}

/// Records a fault unless `ok`.
pub fn require(ok: Sym<bool>, site: Site, value: Sym<u64>, bound: Sym<u64>) {
    if ok.literal() != Some([1]) {
        let stmt = Stmt::Require { ok: ok.id(), site, facts: [value.id(), bound.id()] };
        with(|builder| builder.emit(stmt));
    }
}
