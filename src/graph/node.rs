//! Nodes with their types. Each way of making one gives it the tree that fits.

use std::marker::PhantomData;

use skel_core::layout::{Dims, count, narrow, widen};
use skel_core::{Result, error};
use skel_lang::{Element, Value};

use super::tree::{Leaf, Mapped, Paired, Positions, Tree};
use super::{Graph, Id, Op};
use crate::array::{AnyView, View};
use crate::func::{Body, Function};

/// A node of rank `N`, for which `R` is a tree. Only a graph makes one, and that ties the two together.
pub struct Node<R, const N: usize> {
    pub(crate) id: Id,
    tree: PhantomData<fn() -> R>,
}

/// A node that a skeleton or a view can take, since it can be computed by itself.
pub type Operand<T, const N: usize> = Node<Leaf<T>, N>;

impl<R, const N: usize> Node<R, N> {
    pub(super) fn new(id: Id) -> Self {
        Self { id, tree: PhantomData }
    }
}

impl<R, const N: usize> Clone for Node<R, N> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R, const N: usize> Copy for Node<R, N> {}

/// A tuple of nodes of rank `N`.
pub trait Zipped<const N: usize> {
    type Trees: Tree;

    fn with_ids<R>(self, take: impl FnOnce(&[Id]) -> R) -> R;
}

macro_rules! tuple {
    ($($n:tt $R:ident)*) => {
        impl<$($R: Tree,)* const N: usize> Zipped<N> for ($(Node<$R, N>,)*) {
            type Trees = ($($R,)*);

            fn with_ids<R>(self, take: impl FnOnce(&[Id]) -> R) -> R {
                take(&[$(self.$n.id),*])
            }
        }
    };
}
skel_lang::for_each_tuple!(tuple);

impl<'g> Graph<'g> {
    pub(crate) fn shape<R, const N: usize>(&self, node: Node<R, N>) -> [usize; N] {
        narrow(self[node.id].shape)
    }

    #[inline]
    pub(crate) fn array<T: Element, const N: usize>(
        &mut self,
        view: &View<'g, T, N>,
    ) -> Result<Operand<T, N>> {
        let view @ &AnyView { ref layout, item, .. } = self.keep(view.erased()?);
        Ok(Node::new(self.node(Op::Array(view), &[], layout.shape, item)))
    }

    /// # Safety
    /// The run's target number `n` has items of the type `T`.
    pub(crate) unsafe fn target<T: Element, const N: usize>(
        &mut self,
        n: usize,
    ) -> Node<Leaf<T, true>, N> {
        Node::new(self.node(Op::Target(n), &[], self.targets[n].shape, const { &T::TYPE }))
    }

    pub(crate) fn positions<const N: usize>(
        &mut self,
        shape: [usize; N],
    ) -> Result<Node<Positions<N>, N>> {
        count(&shape)?;
        Ok(Node::new(self.node(Op::Positions, &[], widen(shape, 1), const { &<[usize; N]>::TYPE })))
    }

    pub(crate) fn map<R: Tree, B: Body<(R::Item,), U>, U: Element, const N: usize>(
        &mut self,
        input: Node<R, N>,
        body: &'g B,
    ) -> Node<Mapped<R, B, U>, N> {
        let op = Op::Map(Function::new(body));
        Node::new(self.node(op, &[input.id], self[input.id].shape, const { &U::TYPE }))
    }

    pub(crate) fn zip<Z: Zipped<N>, const N: usize>(
        &mut self,
        inputs: Z,
    ) -> Result<Node<Z::Trees, N>> {
        inputs.with_ids(|inputs| {
            let shape = self.common::<N>(inputs)?;
            let item = const { &<Z::Trees as Tree>::Item::TYPE };
            Ok(Node::new(self.node(Op::Zip, inputs, shape, item)))
        })
    }

    fn common<const N: usize>(&self, inputs: &[Id]) -> Result<Dims> {
        let shape = self[inputs[0]].shape;
        let Some(&other) = inputs.iter().find(|&&other| self[other].shape != shape) else {
            return Ok(shape);
        };
        let [shape, other]: [[usize; N]; 2] = [shape, self[other].shape].map(narrow);
        Err(error!(Shape, "the shapes of zipped sources differ: {shape:?} and {other:?}"))
    }

    pub(crate) fn pairs<A: Element, B: Element>(
        &mut self,
        rows: Operand<A, 1>,
        columns: Operand<B, 1>,
    ) -> Result<Node<Paired<A, B>, 2>> {
        let shape = [self.shape(rows)[0], self.shape(columns)[0]];
        count(&shape)?;
        let rows = self.view(rows, &|it| it.insert_axis::<2>(1).broadcast(shape))?;
        let columns = self.view(columns, &|it| it.broadcast(shape))?;
        let item = const { &<(A, B)>::TYPE };
        Ok(Node::new(self.node(Op::Pairs, &[rows.id, columns.id], widen(shape, 1), item)))
    }

    /// Compiles a loop for `node`, so that it can be computed by itself.
    pub(crate) fn operand<R: Tree + 'g, const N: usize>(
        &mut self,
        node: Node<R, N>,
    ) -> Operand<R::Item, N> {
        Node::new(if const { R::COMPUTES } {
            self.inline(node.id, &PhantomData::<fn() -> R>)
        } else {
            node.id
        })
    }
}
