//! Records IR while a staged body runs.

mod builder;
mod control;
mod count;
mod effects;
mod handle;
mod packed;
mod pattern;
mod sym;
mod variant;

pub use builder::{Call, function};
pub(crate) use builder::{nest_exact, note_slice, unsupported};
pub use control::{Branch, Repeat, Scope};
pub(crate) use control::{abort, when};
pub(crate) use count::Count;
pub(crate) use effects::Effects;
pub(crate) use handle::Handle;
pub use pattern::{either, equals, pattern};
pub use sym::{Receiver, Sym, array, constant, intrinsic, never, param, require};
