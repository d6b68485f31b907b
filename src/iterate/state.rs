//! The arrays that a loop changes.

use skel_core::Result;
use skel_core::layout::{Dims, narrow, widen};
use skel_gpu::{Buffer, Verdict};
use skel_lang::Element;

use crate::Array;
use crate::array::Memory;
use crate::engine::Engine;

/// What a step of a loop may change: `&mut Array`, or a tuple of up to twelve of those. A fixed array or a tuple of
/// arrays may be borrowed as one. See [`Backend::iterate`](crate::Backend::iterate).
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the state of a loop",
    note = "borrow each array mutably, as in `(&mut x, &mut r)`, and keep a number in a `Scalar`"
)]
pub trait State: for<'s> Lending<'s> {
    #[doc(hidden)]
    fn lend(&mut self) -> Lent<'_, Self>;

    #[doc(hidden)]
    fn gather<'s>(&'s mut self, arrays: &mut Vec<&'s mut dyn StateArray>);
}

/// A [`State`], as it is borrowed anew for one step.
pub type Lent<'s, S> = <S as Lending<'s>>::Lent;

pub trait Lending<'s> {
    type Lent;
}

/// One array of a state.
pub trait StateArray {
    fn shape(&self) -> Dims;

    /// Whether it has a copy on the engine's device.
    fn is_on_device(&self, engine: &Engine) -> bool;

    /// That copy, which is made if need be.
    fn buffer(&self, engine: &Engine) -> Result<Buffer>;

    /// Makes `buffer` its only copy.
    fn become_of(&mut self, buffer: Buffer, shape: Dims, verdict: Option<Verdict>, engine: &Engine);

    /// Drops its other copies, so that a read on any thread shows as a download.
    fn keep_only_device(&mut self, engine: &Engine);
}

impl<T: Element, const N: usize> StateArray for Array<T, N> {
    fn shape(&self) -> Dims {
        widen(self.shape, 1)
    }

    fn is_on_device(&self, engine: &Engine) -> bool {
        self.storage.residency(engine.gpu()).is_on_device
    }

    fn buffer(&self, engine: &Engine) -> Result<Buffer> {
        self.storage.device(engine)
    }

    fn become_of(
        &mut self,
        buffer: Buffer,
        shape: Dims,
        verdict: Option<Verdict>,
        engine: &Engine,
    ) {
        self.shape = narrow(shape);
        self.storage.replace(shape.iter().product(), buffer, verdict, engine);
    }

    fn keep_only_device(&mut self, engine: &Engine) {
        self.storage.keep_only(engine.device().0);
    }
}

/// An array, or a fixed array or tuple of such.
pub trait Arrays: 'static {
    fn gather<'s>(&'s mut self, arrays: &mut Vec<&'s mut dyn StateArray>);
}

impl<T: Element, const N: usize> Arrays for Array<T, N> {
    fn gather<'s>(&'s mut self, arrays: &mut Vec<&'s mut dyn StateArray>) {
        arrays.push(self);
    }
}

impl<A: Arrays, const K: usize> Arrays for [A; K] {
    fn gather<'s>(&'s mut self, arrays: &mut Vec<&'s mut dyn StateArray>) {
        self.iter_mut().for_each(|each| each.gather(arrays));
    }
}

impl<'s, A: Arrays> Lending<'s> for &mut A {
    type Lent = &'s mut A;
}

impl<A: Arrays> State for &mut A {
    fn lend(&mut self) -> Lent<'_, Self> {
        self
    }

    fn gather<'s>(&'s mut self, arrays: &mut Vec<&'s mut dyn StateArray>) {
        A::gather(self, arrays);
    }
}

macro_rules! tuple {
    ($($n:tt $S:ident)*) => {
        impl<$($S: Arrays),*> Arrays for ($($S,)*) {
            fn gather<'s>(&'s mut self, arrays: &mut Vec<&'s mut dyn StateArray>) {
                $(self.$n.gather(arrays);)*
            }
        }

        impl<'s, $($S: State),*> Lending<'s> for ($($S,)*) {
            type Lent = ($(Lent<'s, $S>,)*);
        }

        impl<$($S: State),*> State for ($($S,)*) {
            fn lend(&mut self) -> Lent<'_, Self> {
                ($(self.$n.lend(),)*)
            }

            fn gather<'s>(&'s mut self, arrays: &mut Vec<&'s mut dyn StateArray>) {
                $(self.$n.gather(arrays);)*
            }
        }
    };
}
skel_lang::for_each_tuple!(tuple);
