//! What the macros' output calls: operators, indexing and methods, each native and staged.
//!
//! Most of it is written in the language itself. `#[library]` gives a method its staged twin, and
//! leaves the native side to std unless std's could panic, differ from a device's, or not vectorise.
//!
//! The twin of a function is `staged`, on a struct of the function's name, so that one `use` imports both.
#![allow(non_camel_case_types)]

mod arguments;
mod array;
pub mod bounds;
mod bytes;
mod captured;
mod checked;
mod complex;
mod convert;
mod equality;
pub mod exact;
mod float;
mod half;
mod index;
mod integer;
mod iterator;
mod mixed;
mod number;
pub mod operators;
mod option;
mod ordering;
mod overflow;
pub mod panics;
pub mod range;
mod search;
mod slice;
mod sort;
pub mod standard;
mod steps;
pub mod unmarked;
mod unrolled;
mod window;

pub use arguments::{Argument, Arguments, Spread};
pub use captured::Captured;
pub use equality::Equal;
pub use index::{Checked, index, nth};
pub use iterator::{counted, each};
pub use slice::{Sequence, Slice, Sliced, as_slice, slice};
pub use steps::Steps;
pub use unrolled::stretches;
pub use window::Window;

pub use crate::enums::Enum;
pub use crate::stage::*;
pub use crate::{Element, Value, enumeration, record};
pub use skel_core::ty;

/// The traits that carry the twins of methods on foreign types.
pub mod methods {
    pub use super::array::ArrayMethods as _;
    pub use super::bytes::{FloatBytes as _, IntegerBytes as _};
    pub use super::checked::CheckedMethods as _;
    pub use super::complex::ComplexMethods as _;
    pub use super::float::{FloatBits as _, FloatMethods as _};
    pub use super::half::{BrainMethods as _, HalfMethods as _};
    pub use super::index::{CaptureIndex as _, Converted as _, OtherIndex as _};
    pub use super::integer::IntegerMethods as _;
    pub use super::iterator::{
        Adaptors as _, AnyIterator as _, Consumers as _, NotAnIterator as _, Sources as _,
    };
    pub use super::mixed::MixedMethods as _;
    pub use super::number::{ArithmeticMethods as _, BoolMethods as _, NumberMethods as _};
    pub use super::option::{
        NativeOptionMap as _, NativeUnwrap as _, OptionMethods as _, ResultMethods as _,
    };
    pub use super::ordering::{
        FloatOrder as _, OrderingMethods as _, PartialOrder as _, TotalOrder as _,
    };
    pub use super::overflow::OverflowMethods as _;
    pub use super::search::SearchMethods as _;
    pub use super::slice::{NativeSwap as _, SliceLength as _, SliceMethods as _};
    pub use super::sort::{NativeArraySort as _, NativeSort as _, SortMethods as _};
}

/// Compiles only for elements. `derive(Element)` calls it for each field.
pub const fn is_element<T: Element>() {}
