//! The typed, structured IR of one user function, with every call inlined.

use std::any::TypeId;
use std::hash::{Hash, Hasher};

use crate::Result;
use crate::fault::Site;
use crate::ty::Type;

/// A value or a variable: an index into [`Function::types`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(pub usize);

/// The end of a [`Stmt::Scope`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(pub usize);

/// A value or a variable, or a part of one.
#[derive(Clone, Debug)]
pub struct Place {
    /// The whole.
    pub root: Id,
    /// The way from the whole to the part.
    pub path: Vec<Part>,
}

/// One step of a [`Place`].
#[derive(Clone, Copy, Debug)]
pub enum Part {
    /// A record's field or an array's item, by number.
    Nth(usize),
    /// An array's item, at an index that is known to be in range.
    At(Id),
}

/// An operator with Rust's meaning, except that integers wrap, shift counts are masked and an
/// integer division by zero gives zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

/// A computation without effects.
#[derive(Clone, Debug)]
pub enum Expr {
    /// A constant, as the host's bytes.
    Const(Vec<u8>),
    /// A record or an array, from its parts in order.
    Aggregate(Vec<Id>),
    /// What a place holds now.
    Read(Place),
    /// Arithmetic negation.
    Neg(Id),
    /// Logical or bitwise negation.
    Not(Id),
    /// An operator on two primitives.
    Binary(Operator, Id, Id),
    /// The second if the first is true, else the third.
    Select(Id, Id, Id),
    /// Rust's `as`.
    Cast(Id),
    /// The same bits as another primitive type.
    Transmute(Id),
    /// A function of the kernel prelude, named as Rust names the method.
    Intrinsic(&'static str, Vec<Id>),
    /// The item at a signed offset from a pointer.
    Load(Id, Id),
}

/// One step of a function.
#[derive(Clone, Debug)]
pub enum Stmt {
    /// Defines a value.
    Let(Id, Expr),
    /// Declares a variable, zeroed.
    Var(Id),
    /// Changes a variable or a part of one.
    Assign(Place, Id),
    /// Runs one of two blocks.
    If(Id, Vec<Stmt>, Vec<Stmt>),
    /// Repeats a block, for each integer of a range or until an exit.
    Loop(Option<Counter>, Vec<Stmt>),
    /// A block that [`Stmt::Exit`] can leave.
    Scope(Label, Vec<Stmt>),
    /// Leaves a scope.
    Exit(Label),
    /// Records a fault unless `ok`, and goes on. Loops end once a fault is recorded.
    Require {
        /// Whether all is well.
        ok: Id,
        /// What it means if not.
        site: Site,
        /// The fault's value and bound.
        facts: [Id; 2],
    },
}

/// Visits the statements of `block` in the order of their text, those of nested blocks included.
pub fn for_each_stmt(block: &[Stmt], visit: &mut impl FnMut(&Stmt)) {
    for stmt in block {
        visit(stmt);
        match stmt {
            Stmt::If(_, then, otherwise) => {
                for_each_stmt(then, visit);
                for_each_stmt(otherwise, visit);
            }
            Stmt::Loop(_, body) | Stmt::Scope(_, body) => for_each_stmt(body, visit),
            Stmt::Let(..)
            | Stmt::Var(_)
            | Stmt::Assign(..)
            | Stmt::Exit(_)
            | Stmt::Require { .. } => {}
        }
    }
}

/// The counter of a loop over `start..end`.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Counter {
    pub id: Id,
    pub start: Id,
    pub end: Id,
    /// How often the loop runs, if its bounds are constants.
    pub trips: Option<u64>,
}

/// A staged user function.
#[derive(Clone, Debug)]
pub struct Function {
    /// The type of every [`Id`].
    pub types: Vec<Type>,
    /// For every [`Id`], whether fast math must leave its computation alone.
    pub is_exact: Vec<bool>,
    /// Its captures, then its arguments.
    pub params: Vec<Id>,
    /// What it does.
    pub body: Vec<Stmt>,
    /// What it returns.
    pub result: Id,
    /// Whether its native twin sees a captured array as a slice, whose items must be adjacent.
    pub takes_slices: bool,
}

/// Names a user function cheaply, so that it is staged only when a kernel must be built.
#[derive(Clone, Copy, Debug)]
pub struct Recipe {
    /// Differs between call sites, and between the types that a generic one is used with.
    pub id: TypeId,
    /// The type that the function returns.
    pub returns: &'static Type,
    /// Stages the function.
    pub stage: fn() -> Result<Function>,
}

impl Recipe {
    /// The recipe of the function whose body has the type `Body`.
    pub fn new<Body>(returns: &'static Type, stage: fn() -> Result<Function>) -> Self {
        Self { id: typeid::of::<Body>(), returns, stage }
    }
}

impl PartialEq for Recipe {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Recipe {}

impl Hash for Recipe {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}
