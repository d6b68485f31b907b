//! Skel's elements, errors, typed IR and device interface.
//!
//! This crate has no stable interface: depend on `skel-rs`.
//!
//! A user function exists twice. Its native body runs on the CPU. Its staged body runs once, over
//! [`Sym`](stage::Sym) values, and records the [`ir`] that becomes a kernel. [`lang`] holds what
//! both bodies call.

// The macros name everything through `::skel::__private`, here too.
extern crate self as skel;

mod address;
pub mod counters;
mod debug;
pub mod device;
pub mod digits;
mod edge;
mod element;
pub mod enums;
mod error;
pub mod facts;
pub mod fault;
pub mod fieldwise;
pub mod ir;
pub mod lang;
pub mod layout;
pub mod link;
mod maths;
mod number;
pub mod order;
pub mod overlap;
pub mod stage;
mod sum;
pub mod transform;
pub mod ty;

pub use address::Address;
pub use edge::Edge;
pub use element::{AnyElement, Element, Value};
pub use error::{Error, ErrorKind, Result};
#[doc(hidden)]
pub use lang as __private;
pub use number::{Arithmetic, Float, Integer, Number};
pub use sum::Summable;
