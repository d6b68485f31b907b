//! What a user function holds of its surroundings.
//!
//! `f!` calls `place.__capture()`. Auto-deref sees through references, values are copied, and only
//! arrays are borrowed, so a lazy value can outlive the function whose locals it mentions.

use skel_core::lang::Captured;
use skel_core::{Element, Result, Value, for_each_tuple};
use skel_gpu::{Chain, Node};

use crate::backend::demand::Demand;
use crate::run::Run;
use crate::{Array, View};

/// What can be captured.
pub trait Capture {
    /// What is kept of it.
    type Held<'a>: Held
    where
        Self: 'a;

    /// Copies or borrows it.
    fn __capture(&self) -> Self::Held<'_>;
}

/// The same for fixed arrays of arrays, which coherence keeps out of [`Capture`].
pub trait CaptureEach<T, const N: usize, const K: usize> {
    /// Borrows each.
    fn __capture(&self) -> [View<'_, T, N>; K];
}

/// A capture between `f!` and `run`.
pub trait Held: Copy + Send + Sync {
    /// What the function sees.
    type Native: Value + Send + Sync;
    /// Whether it holds a [`LoopBound`].
    const HAS_BOUND: bool = false;
    /// Whether it holds a user function that may take long.
    const IS_COSTLY: bool = false;

    /// Adds the arrays that it holds to `demand`.
    fn weigh(self, demand: &mut Demand);

    fn on_host(self) -> Result<Self::Native>;

    fn on_device(self, run: &Run, chain: &mut Chain) -> Result<Node>;

    /// `native` with the constant `bound` for each [`LoopBound`], if that is their value.
    #[inline(always)]
    fn pinned(native: Self::Native, _bound: u8) -> Option<Self::Native> {
        Some(native)
    }
}

#[derive(Clone, Copy)]
pub struct Copied<T>(T);

impl<T: Element> Capture for T {
    type Held<'a> = Copied<T>;

    fn __capture(&self) -> Copied<T> {
        Copied(*self)
    }
}

impl<T: Element> Held for Copied<T> {
    type Native = T;

    fn weigh(self, _: &mut Demand) {}

    fn on_host(self) -> Result<T> {
        Ok(self.0)
    }

    fn on_device(self, _: &Run, chain: &mut Chain) -> Result<Node> {
        Ok(chain.value(&self.0))
    }
}

impl<T: Element> Capture for [T] {
    type Held<'a> = View<'a, T, 1>;

    fn __capture(&self) -> View<'_, T, 1> {
        View::from(self)
    }
}

/// A `Scalar` reads as a plain value.
impl<T: Element> Held for View<'_, T, 0> {
    type Native = T;

    fn weigh(self, demand: &mut Demand) {
        self.weigh_reading(demand);
    }

    fn on_host(self) -> Result<T> {
        let (items, layout) = self.on_host_with_layout()?;
        // SAFETY: a view's layout lies inside its items.
        Ok(unsafe { *items.add(layout.offset) })
    }

    fn on_device(self, run: &Run, chain: &mut Chain) -> Result<Node> {
        Ok(chain.scalar(self.operand(run)?))
    }
}

// One `impl` for each rank, since only rank 0 is not indexed.
macro_rules! ranks {
    ($($N:literal)*) => {$(
        impl<'a, T: Element> Held for View<'a, T, $N> {
            type Native = Captured<'a, T, $N>;

            fn weigh(self, demand: &mut Demand) {
                self.weigh_reading(demand);
            }

            fn on_host(self) -> Result<Self::Native> {
                let (items, layout) = self.on_host_with_layout()?;
                // SAFETY: a view's layout lies inside its items.
                Ok(unsafe { Captured::new(items, layout) })
            }

            fn on_device(self, run: &Run, chain: &mut Chain) -> Result<Node> {
                Ok(chain.capture(self.operand(run)?, const { &Self::Native::TYPE }))
            }
        }
    )*};
}
ranks!(1 2 3 4);

impl<T: Element, const N: usize> Capture for Array<T, N>
where
    for<'a> View<'a, T, N>: Held,
{
    type Held<'a> = View<'a, T, N>;

    fn __capture(&self) -> View<'_, T, N> {
        self.view()
    }
}

impl<'v, T: Element, const N: usize> Capture for View<'v, T, N>
where
    Self: Held,
{
    type Held<'a>
        = Self
    where
        Self: 'a;

    fn __capture(&self) -> Self {
        *self
    }
}

impl<T: Element, const N: usize, const K: usize> CaptureEach<T, N, K> for [Array<T, N>; K] {
    fn __capture(&self) -> [View<'_, T, N>; K] {
        self.each_ref().map(Array::view)
    }
}

impl<H: Held, const K: usize> Held for [H; K] {
    type Native = [H::Native; K];

    fn weigh(self, demand: &mut Demand) {
        self.into_iter().for_each(|held| held.weigh(demand));
    }

    fn on_host(self) -> Result<Self::Native> {
        let mut natives = Self::Native::placeholder();
        for (native, held) in natives.iter_mut().zip(self) {
            *native = held.on_host()?;
        }
        Ok(natives)
    }

    fn on_device(self, run: &Run, chain: &mut Chain) -> Result<Node> {
        let parts =
            self.into_iter().map(|held| held.on_device(run, chain)).collect::<Result<Vec<_>>>()?;
        Ok(chain.aggregate(const { &Self::Native::TYPE }, &parts))
    }
}

/// A capture that the range of a `for` mentions.
#[derive(Clone, Copy)]
pub struct LoopBound<H>(pub H);

impl<H: Held> Held for LoopBound<H> {
    type Native = H::Native;
    const HAS_BOUND: bool = true;

    fn weigh(self, demand: &mut Demand) {
        self.0.weigh(demand);
    }

    fn on_host(self) -> Result<H::Native> {
        self.0.on_host()
    }

    fn on_device(self, run: &Run, chain: &mut Chain) -> Result<Node> {
        self.0.on_device(run, chain)
    }

    #[inline(always)]
    fn pinned(native: H::Native, bound: u8) -> Option<H::Native> {
        native.pinned(bound)
    }
}

macro_rules! tuple {
    ($($n:tt $H:ident)*) => {
        #[allow(unused_variables)]
        impl<$($H: Held),*> Held for ($($H,)*) {
            type Native = ($($H::Native,)*);
            const HAS_BOUND: bool = false $(|| $H::HAS_BOUND)*;
            const IS_COSTLY: bool = false $(|| $H::IS_COSTLY)*;

            fn weigh(self, demand: &mut Demand) {
                $(self.$n.weigh(demand);)*
            }

            fn on_host(self) -> Result<Self::Native> {
                Ok(($(self.$n.on_host()?,)*))
            }

            fn on_device(self, run: &Run, chain: &mut Chain) -> Result<Node> {
                let parts = [$(self.$n.on_device(run, chain)?),*];
                Ok(chain.aggregate(const { &Self::Native::TYPE }, &parts))
            }

            #[inline(always)]
            fn pinned(native: Self::Native, bound: u8) -> Option<Self::Native> {
                Some(($($H::pinned(native.$n, bound)?,)*))
            }
        }
    };
}
tuple!();
for_each_tuple!(tuple);
