//! Arithmetic on whole sources, as the maps that it stands for.

use std::marker::PhantomData;

use skel_core::Result;
use skel_lang::Element;
use skel_lang::stage::Sym;

use super::zip::zip;
use crate::func::{Body, Copied};
use crate::graph::tree::{Mapped, Tree};
use crate::graph::{Graph, Node};
use crate::{Complex, Source};

/// An operator on the items `T` of a source `S`, and on `B`: a number, or another source of the same shape.
///
/// `+ - * / %` and negation give it, for arrays, views and skeletons. It is lazy, and fuses as a map does.
///
/// ```
/// # use skel::prelude::*;
/// # let backend = Backend::auto()?;
/// let (x, y) = (Vector::from(vec![1.0_f32, 2.0]), Vector::from(vec![10.0, 20.0]));
/// assert_eq!((&x * 2.0 + &y).run(&backend)?.read()?, [12.0, 24.0]);
/// assert_eq!((1.0 / -&x).sum().run(&backend)?.get()?, -1.5);
/// # Ok::<(), skel::Error>(())
/// ```
#[derive(Clone, Copy)]
#[must_use = "a skeleton does nothing until it is run"]
pub struct Operation<O, S, B, T>(S, B, PhantomData<(O, T)>);

impl<O, S, B, T> Operation<O, S, B, T> {
    pub(super) fn new(source: S, other: B) -> Self {
        Self(source, other, PhantomData)
    }
}

impl<O, S, B, T: Element, const N: usize> Source<N> for Operation<O, S, B, T>
where
    S: Source<N, Item = T>,
    B: Rhs<T, N>,
    O: Operator<T, B::Item>,
{
    type Item = T;
    type Tree = B::Tree<O, S::Tree>;

    fn lower<'g, const SHARED: bool>(&self, graph: &mut Graph<'g>) -> Result<Node<Self::Tree, N>>
    where
        Self: 'g,
    {
        let results = self.1.apply::<O, S, SHARED>(self.0, graph)?;
        if const { SHARED } {
            graph.operand(results);
        }
        Ok(results)
    }
}

/// An operator's two bodies, for an item `T` and a `U`.
pub trait Operator<T, U>: Copy + Send + Sync + 'static {
    fn native(item: T, other: U) -> T;

    fn staged(item: Sym<T>, other: Sym<U>) -> Sym<T>;
}

/// The other side of an operator on items `T`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is neither a `{T}` nor a source of rank {N}",
    note = "borrow an array, as in `&x`; for a source of a lower rank, use `broadcast`"
)]
pub trait Rhs<T: Element, const N: usize>: Copy + Send + Sync {
    type Item: Element;
    type Tree<O: Operator<T, Self::Item>, R: Tree<Item = T>>: Tree<Item = T>;

    fn apply<'g, O: Operator<T, Self::Item>, S: Source<N, Item = T> + 'g, const SHARED: bool>(
        self,
        source: S,
        graph: &mut Graph<'g>,
    ) -> Result<Node<Self::Tree<O, S::Tree>, N>>
    where
        Self: 'g;
}

impl<B: Source<N>, T: Element, const N: usize> Rhs<T, N> for B {
    type Item = B::Item;
    type Tree<O: Operator<T, B::Item>, R: Tree<Item = T>> = Mapped<(R, B::Tree), OfPair<O>, T>;

    fn apply<'g, O: Operator<T, B::Item>, S: Source<N, Item = T> + 'g, const SHARED: bool>(
        self,
        source: S,
        graph: &mut Graph<'g>,
    ) -> Result<Node<Self::Tree<O, S::Tree>, N>>
    where
        Self: 'g,
    {
        let pairs = zip((source, self)).lower::<SHARED>(graph)?;
        Ok(graph.map(pairs, &OfPair((), PhantomData)))
    }
}

/// The function `|(item, other)| item O other`.
#[derive(Clone, Copy)]
pub struct OfPair<O>((), PhantomData<O>);

impl<O: Operator<T, U>, T: Element, U: Element> Body<((T, U),), T> for OfPair<O> {
    type Held = ();

    fn held(&self) -> &() {
        &self.0
    }

    fn held_mut(&mut self) -> &mut () {
        &mut self.0
    }

    #[inline(always)]
    fn native((): (), ((item, other),): ((T, U),)) -> T {
        O::native(item, other)
    }

    fn staged(_: Sym<()>, arguments: Sym<((T, U),)>) -> Sym<T> {
        let (item, other) = arguments.spread().0.spread();
        O::staged(item, other)
    }
}

/// The function `|item| item O number`.
#[derive(Clone, Copy)]
pub struct WithNumber<O, U>(Copied<U>, PhantomData<O>);

impl<O: Operator<T, U>, T: Element, U: Element> Body<(T,), T> for WithNumber<O, U> {
    type Held = Copied<U>;

    fn held(&self) -> &Copied<U> {
        &self.0
    }

    fn held_mut(&mut self) -> &mut Copied<U> {
        &mut self.0
    }

    #[inline(always)]
    fn native(number: U, (item,): (T,)) -> T {
        O::native(item, number)
    }

    fn staged(number: Sym<U>, arguments: Sym<(T,)>) -> Sym<T> {
        O::staged(arguments.spread().0, number)
    }
}

macro_rules! numbers {
    ($([$($param:ident)?] $T:ty: $U:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($param: Element,)? const N: usize> Rhs<$T, N> for $U {
            type Item = Self;
            type Tree<O: Operator<$T, Self>, R: Tree<Item = $T>> = Mapped<R, WithNumber<O, Self>, $T>;

            fn apply<'g, O: Operator<$T, Self>, S: Source<N, Item = $T> + 'g, const SHARED: bool>(
                self,
                source: S,
                graph: &mut Graph<'g>,
            ) -> Result<Node<Self::Tree<O, S::Tree>, N>> {
                let items = source.lower::<SHARED>(graph)?;
                let body = graph.keep(WithNumber(Copied(self), PhantomData));
                Ok(graph.map(items, body))
            }
        }
    )*};
    ($($T:ty),*) => { numbers!($([] $T: $T;)*); };
}
numbers!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, f32, f64, Complex<f32>, Complex<f64>);
numbers!([] Complex<f32>: f32; [] Complex<f64>: f64; [T] T: (););
