//! Several sources as one, and several targets as one.

use skel_core::layout::Dims;
use skel_core::{Element, Result, Value, error};
use skel_cpu::{Access, Reader, Writer};
use skel_gpu::{Chain, Node};

use super::map::mapping;
use crate::backend::demand::Demand;
use crate::run::Run;
use crate::sink::{Sink, Store};
use crate::{Source, Target, f};

/// Sources of one shape, whose items come as tuples. See [`zip`].
#[derive(Clone, Copy)]
#[must_use = "a skeleton does nothing until it is run"]
pub struct Zip<Sources>(Sources);

/// Joins a tuple of up to six sources of one shape. Only the first can be a skeleton and still
/// fuse with what follows.
///
/// ```
/// # use skel::prelude::*;
/// # let backend = Backend::auto()?;
/// let x = Vector::from(vec![2, 3]);
/// let y = zip((&x, &x, &x)).map(f!(|(a, b, c)| a * b + c)).run(&backend)?;
/// assert_eq!(y.read()?, [6, 12]);
/// # Ok::<(), skel::Error>(())
/// ```
pub fn zip<Sources>(sources: Sources) -> Zip<Sources> {
    Zip(sources)
}

fn common<const N: usize>(what: &str, shapes: &[[usize; N]]) -> Result<[usize; N]> {
    match shapes.iter().find(|&shape| *shape != shapes[0]) {
        Some(other) => {
            Err(error!(Shape, "the shapes of {what} differ: {:?} and {other:?}", shapes[0]))
        }
        None => Ok(shapes[0]),
    }
}

macro_rules! tuples {
    ($(($($n:tt $T:ident $K:ident $item:ident),*))*) => {$(
        impl<A: Source<N>, $($T: Source<N>,)* const N: usize> Source<N> for Zip<(A, $($T,)*)> {
            type Item = (A::Item, $($T::Item,)*);
            const IS_POINTWISE: bool = A::IS_POINTWISE;

            fn shape(&self) -> Result<[usize; N]> {
                common("zipped sources", &[self.0.0.shape()?, $(self.0.$n.shape()?),*])
            }

            fn weigh(&self, demand: &mut Demand) {
                self.0.0.weigh(demand);
                $(self.0.$n.weigh(demand);)*
            }

            fn reader(self, run: &Run) -> Result<impl Reader<Item = Self::Item>> {
                Ok((self.0.0.reader(run)?, $(self.0.$n.reader(run)?,)*))
            }

            fn load(self, run: &Run, chain: &mut Chain) -> Result<Node> {
                let parts = [self.0.0.load(run, chain)?, $(self.0.$n.load(run, chain)?),*];
                Ok(chain.aggregate(const { &Self::Item::TYPE }, &parts))
            }

            fn drive(self, run: &Run, sink: impl Sink<Self::Item>) -> Result<()> {
                if const { A::IS_POINTWISE } {
                    return run.map(self, sink);
                }
                let flatten = f!(|(a, ($($item,)*)): (A::Item, ($($T::Item,)*))| (a, $($item,)*));
                self.0.0.drive(run, Beside::<_, _, N>(Others(($(self.0.$n,)*)), mapping(flatten, sink)))
            }
        }

        impl<$($T: Source<N>,)* const N: usize> Rest<N> for Others<($($T,)*)> {
            type Item = ($($T::Item,)*);

            fn reader(self, run: &Run) -> Result<impl Reader<Item = Self::Item>> {
                let ($($item,)*) = self.0;
                Ok(($($item.reader(run)?,)*))
            }

            fn load(self, run: &Run, chain: &mut Chain) -> Result<Node> {
                let ($($item,)*) = self.0;
                let parts = [$($item.load(run, chain)?),*];
                Ok(chain.aggregate(const { &Self::Item::TYPE }, &parts))
            }
        }

        targets!(0 A Z, $($n $T $K),*);
    )*};
}

macro_rules! targets {
    ($($n:tt $T:ident $K:ident),*) => {
        impl<$($T: Target<N>,)* const N: usize> Target<N> for ($($T,)*) {
            type Item = ($($T::Item,)*);

            fn target_shape(&self) -> Result<[usize; N]> {
                common("the targets", &[$(self.$n.target_shape()?),*])
            }

            fn weigh_target(&self, demand: &mut Demand, reads: bool) {
                $(self.$n.weigh_target(demand, reads);)*
            }

            fn open(&mut self, run: &Run, reads: bool) -> Result<impl Store<N, Self::Item>> {
                Ok(Zip(($(self.$n.open(run, reads)?,)*)))
            }

            fn close(&mut self, run: &Run, outcome: &Result<()>) {
                $(self.$n.close(run, outcome);)*
            }
        }

        impl<$($T: Element, $K: Sink<$T>),*> Sink<($($T,)*)> for Zip<($($K,)*)> {
            fn dims(&self) -> Dims {
                self.0.0.dims()
            }

            fn writer(self, run: &Run) -> Result<impl Writer<($($T,)*)>> {
                Ok(Zip(($(self.0.$n.writer(run)?,)*)))
            }

            fn store(self, run: &Run, chain: &mut Chain, item: Node) -> Result<()> {
                $(let part = chain.field(item, $n, const { &$T::TYPE });
                self.0.$n.store(run, chain, part)?;)*
                Ok(())
            }
        }

        impl<$($T: Element, $K: Store<N, $T>,)* const N: usize> Store<N, ($($T,)*)> for Zip<($($K,)*)> {
            fn spare(self, run: &Run) -> Result<impl Store<N, ($($T,)*)>> {
                Ok(Zip(($(self.0.$n.spare(run)?,)*)))
            }
        }

        impl<$($T, $K: Writer<$T>),*> Writer<($($T,)*)> for Zip<($($K,)*)> {
            fn access(&self) -> Access {
                Access::Flat$(.max(self.0.$n.access()))*
            }

            #[inline(always)]
            unsafe fn put(&self, at: Dims, dense: bool, item: ($($T,)*)) {
                // SAFETY: the parts have one shape, and none is less regular than the whole.
                unsafe { $(self.0.$n.put(at, dense, item.$n);)* }
            }
        }
    };
}

tuples! {
    (1 B V b)
    (1 B V b, 2 C W c)
    (1 B V b, 2 C W c, 3 D X d)
    (1 B V b, 2 C W c, 3 D X d, 4 E Y e)
    (1 B V b, 2 C W c, 3 D X d, 4 E Y e, 5 G U g)
}

/// A zip's sources after the first.
#[derive(Clone, Copy)]
struct Others<Sources>(Sources);

trait Rest<const N: usize>: Copy {
    type Item: Element;

    fn reader(self, run: &Run) -> Result<impl Reader<Item = Self::Item>>;

    fn load(self, run: &Run, chain: &mut Chain) -> Result<Node>;
}

/// A sink or a writer that pairs what it takes with an item that it reads.
#[derive(Clone, Copy)]
struct Beside<R, K, const N: usize>(R, K);

impl<T: Element, R: Rest<N>, K: Sink<(T, R::Item)>, const N: usize> Sink<T> for Beside<R, K, N> {
    fn dims(&self) -> Dims {
        self.1.dims()
    }

    fn writer(self, run: &Run) -> Result<impl Writer<T>> {
        Ok(Beside::<_, _, N>(self.0.reader(run)?, self.1.writer(run)?))
    }

    fn store(self, run: &Run, chain: &mut Chain, item: Node) -> Result<()> {
        let parts = [item, self.0.load(run, chain)?];
        let pair = chain.aggregate(const { &<(T, R::Item)>::TYPE }, &parts);
        self.1.store(run, chain, pair)
    }
}

impl<T, R: Reader, W: Writer<(T, R::Item)>, const N: usize> Writer<T> for Beside<R, W, N> {
    const IS_COSTLY: bool = R::IS_COSTLY || W::IS_COSTLY;

    fn access(&self) -> Access {
        self.0.access().max(self.1.access())
    }

    #[inline(always)]
    unsafe fn put(&self, at: Dims, dense: bool, item: T) {
        // SAFETY: both have one shape, and neither is less regular than the whole.
        unsafe { self.1.put(at, dense, (item, self.0.get(at, dense))) }
    }
}
