//! Records IR while a staged body runs.

mod builder;
mod control;
mod handle;
mod pattern;
mod sym;

pub(crate) use builder::nest_exact;
pub use builder::{Call, function};
pub use control::{Branch, Repeat, Scope};
pub use pattern::pattern;
pub use sym::{Receiver, Sym, array, constant, intrinsic, never, param, require};
