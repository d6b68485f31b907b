//! The function under construction, one for each thread.

use std::any::Any;
use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use std::thread;

use skel_core::ir::{Expr, Function, Id, Part, Place, Stmt};
use skel_core::ty::Type;
use skel_core::{Error, Result, error};

use super::handle::{Handle, Spot};
use super::{Scope, Sym};
use crate::Value;

/// Calls nest no deeper than this unless they recurse.
const MAX_CALL_DEPTH: usize = 64;
/// Staging a large array takes many times its size, so it has a thread of its own with this stack.
const STACK: usize = 64 << 20;

#[derive(Default)]
pub(super) struct Builder {
    pub types: Vec<Type>,
    origins: Vec<Origin>,
    is_exact: Vec<bool>,
    /// The exact stretches that are open.
    exact_depth: isize,
    pub params: Vec<Id>,
    /// What each `Sym` stands for.
    pub spots: Vec<Spot>,
    /// The blocks that are open, innermost last.
    pub blocks: Vec<Vec<Stmt>>,
    /// For each label, whether anything exits to it.
    pub exited: Vec<bool>,
    call_depth: usize,
    takes_slices: bool,
}

/// What is known about an [`Id`].
pub(super) enum Origin {
    Variable,
    Value,
    Const(Vec<u8>),
    Aggregate(Vec<Id>),
    /// A `&mut`. Like the next, it exists only while staging, so no variable can hold it.
    Reference(Handle),
    /// An iterator, or a slice of a fixed array.
    Object(Rc<dyn Any>),
}

thread_local!(static BUILDER: RefCell<Option<Builder>> = const { RefCell::new(None) });

pub(super) fn with<R>(edit: impl FnOnce(&mut Builder) -> R) -> R {
    BUILDER.with_borrow_mut(|builder| edit(builder.as_mut().expect("no function is being staged")))
}

/// Runs a staged body, which declares its own [`param`](super::param)s, and gives its IR.
pub fn function<T: Value>(body: impl Fn() -> Sym<T> + Sync) -> Result<Function> {
    // The first scope is the one that a panic leaves.
    record_apart(&|| Scope::open().close(body()).id())
}

/// Not generic, so that it is compiled once and not for each `f!`.
fn record_apart(body: &(dyn Fn() -> Id + Sync)) -> Result<Function> {
    thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(STACK).spawn_scoped(scope, || record(body));
        let thread = thread.map_err(|why| error!(Unavailable, "cannot start a thread: {why}"))?;
        thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
    })
}

fn record(body: &dyn Fn() -> Id) -> Result<Function> {
    BUILDER.set(Some(Builder { blocks: vec![Vec::new()], ..Builder::default() }));
    let result = panic::catch_unwind(AssertUnwindSafe(body));
    let mut builder = BUILDER.take().expect("set above");
    let result = result.map_err(|payload| match payload.downcast::<Error>() {
        Ok(error) => *error,
        Err(other) => panic::resume_unwind(other),
    })?;
    let body = builder.close();
    let Builder { types, is_exact, params, takes_slices, .. } = builder;
    Ok(Function { types, is_exact, params, body, result, takes_slices })
}

/// Ends the staging, so that [`function`] gives an error with this `message`.
pub(crate) fn unsupported(message: &str) -> ! {
    panic::resume_unwind(Box::new(error!(Unsupported, "{message}")))
}

/// Sets [`Function::takes_slices`].
pub(crate) fn note_slice() {
    with(|builder| builder.takes_slices = true);
}

/// Opens an exact stretch with 1, or closes one with -1.
pub(crate) fn nest_exact(by: isize) {
    with(|builder| builder.exact_depth += by);
}

/// Marks a call that is being inlined, so that recursion ends in an error.
pub struct Call(());

impl Call {
    /// Enters the function `name`.
    pub fn enter(name: &str) -> Self {
        if with(|builder| builder.call_depth) == MAX_CALL_DEPTH {
            unsupported(&format!("`{name}` is recursive; on a device, write a loop"));
        }
        with(|builder| builder.call_depth += 1);
        Self(())
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        with(|builder| builder.call_depth -= 1);
    }
}

impl Builder {
    pub fn fresh(&mut self, ty: Type, origin: Origin) -> Id {
        self.types.push(ty);
        self.origins.push(origin);
        self.is_exact.push(self.exact_depth > 0);
        Id(self.types.len() - 1)
    }

    pub fn origin(&self, id: Id) -> &Origin {
        &self.origins[id.0]
    }

    /// Whether a variable can hold it.
    pub fn is_storable(&self, id: Id) -> bool {
        match self.origin(id) {
            Origin::Reference(_) | Origin::Object(_) => false,
            Origin::Aggregate(parts) => parts.iter().all(|&part| self.is_storable(part)),
            Origin::Variable | Origin::Value | Origin::Const(_) => true,
        }
    }

    pub fn emit(&mut self, stmt: Stmt) {
        self.blocks.last_mut().expect("a block is open").push(stmt);
    }

    pub fn close(&mut self) -> Vec<Stmt> {
        self.blocks.pop().expect("a block is open")
    }

    pub fn define(&mut self, ty: Type, expr: Expr) -> Id {
        let origin = match &expr {
            Expr::Const(bytes) => Origin::Const(bytes.clone()),
            Expr::Aggregate(parts) => Origin::Aggregate(parts.clone()),
            _ => Origin::Value,
        };
        self.define_as(ty, expr, origin)
    }

    /// Defines a value that stands for more than `expr` tells.
    pub fn define_as(&mut self, ty: Type, expr: Expr, origin: Origin) -> Id {
        let id = self.fresh(ty, origin);
        self.emit(Stmt::Let(id, expr));
        id
    }

    /// The value that `place` holds now.
    pub fn read(&mut self, place: Place, ty: Type) -> Id {
        let is_value =
            place.path.is_empty() && !matches!(self.origin(place.root), Origin::Variable);
        if is_value { place.root } else { self.define(ty, Expr::Read(place)) }
    }

    /// A part of `whole`. The parts of constants and aggregates are known, which keeps kernels short.
    pub fn part(&mut self, mut whole: Place, part: Part) -> Place {
        let root = match (&whole.path[..], self.origin(whole.root), part) {
            ([], Origin::Const(bytes), Part::Nth(n)) => {
                let (offset, ty) = self.types[whole.root.0].part(n);
                self.define(ty, Expr::Const(bytes[offset..][..ty.size()].to_vec()))
            }
            ([], Origin::Aggregate(parts), Part::Nth(n)) => parts[n],
            _ => {
                whole.path.push(part);
                return whole;
            }
        };
        Place { root, path: Vec::new() }
    }
}
