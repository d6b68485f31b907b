//! Matrix products: `matmul`, and on the CPU any reduction of two broadcast operands. A device finds those in
//! the graph, but the CPU's tiles need their types.

use std::marker::PhantomData;

use skel_core::layout::{Dims, RANK, count, narrow};
use skel_core::{Result, bail};
use skel_gpu::LEAST_SIDE;
use skel_lang::{Arithmetic, Element};

use super::builtin;
use super::reducer::Reducer;
use crate::func::{Body, Function};
use crate::graph::tree::Leaf;
use crate::graph::{Graph, Node, Operand, Product, Skeleton, Work};
use crate::{Func, Source, f};

/// A tile of larger items would not fit the CPU's registers.
const MOST_BYTES: usize = 16;

#[derive(Clone, Copy)]
pub struct Matmul<A, B>(pub(crate) A, pub(crate) B);

impl<A, B, T: Arithmetic, const N: usize> Source<N> for Matmul<A, B>
where
    A: Source<N, Item = T>,
    B: Source<N, Item = T>,
{
    type Item = T;
    type Tree = Leaf<T>;

    fn lower<'g, const SHARED: bool>(&self, graph: &mut Graph<'g>) -> Result<Node<Self::Tree, N>>
    where
        Self: 'g,
    {
        const {
            assert!(
                N >= 2,
                "`matmul` takes matrices; give a vector another axis with `insert_axis`"
            )
        };
        let (left, right) = (self.0.operand::<SHARED>(graph)?, self.1.operand::<SHARED>(graph)?);
        let (mut shape, other) = (graph.shape(left), graph.shape(right));
        if shape[..N - 2] != other[..N - 2] || shape[N - 1] != other[N - 2] {
            bail!(Shape, "cannot multiply matrices of the shapes {shape:?} and {other:?}");
        }
        let batch = count(&shape[..N - 2])?;
        let left = graph.reshape(left, [batch, shape[N - 2], shape[N - 1], 1])?;
        let right = graph.reshape(right, [batch, 1, other[N - 2], other[N - 1]])?;
        shape[N - 1] = other[N - 1];
        matmul(left, right, shape, graph)
    }
}

fn matmul<'g, T: Arithmetic, const N: usize>(
    left: Operand<T, RANK>,
    right: Operand<T, RANK>,
    results: [usize; N],
    graph: &mut Graph<'g>,
) -> Result<Operand<T, N>> {
    let ([batch, rows, depth, _], [.., columns]) = (graph.shape(left), graph.shape(right));
    let shape = [batch, rows, depth, columns];
    let sum = Reducer::new("matmul", T::zero(), builtin::add());
    if !has_tiles(shape)? {
        let products = left.broadcast(shape).zip(right.broadcast(shape)).map(f!(|(a, b)| a * b));
        let products = products.operand::<false>(graph)?;
        let (sums, _) =
            Reducer { commutes: true, ..sum }.fold::<RANK, 3>(products, Some(2), graph)?;
        return graph.reshape(sums, results);
    }
    let sum = sum.lower(graph);
    let multiply = graph.body(&builtin::multiply::<T>());
    let multiply_add = graph.body(&builtin::multiply_add());
    let product = Product {
        shape,
        pair: Function::new(multiply),
        reducer: sum.erased(),
        multiply_add: Some(Function::new(multiply_add)),
    };
    graph.skeleton(Skeleton::Product(product), &[left.id, right.id], results, move |call| {
        let product = skel_cpu::Product {
            sides: (call.input(left).0, call.nth_input(1, right).0),
            shape: part_shape(&call),
            pair: multiply.on_host()?.binary(),
            step: multiply_add.on_host()?.ternary(),
            reducer: sum.on_host(&call)?,
        };
        call.cpu.product(product, call.output())
    })
}

fn part_shape(work: &Work) -> Dims {
    let Skeleton::Product(product) = work.skeleton else { unreachable!() };
    product.shape
}

/// Whether `[batch, rows, depth, columns]` is worth taking in tiles.
fn has_tiles(shape: Dims) -> Result<bool> {
    Ok(count(&shape)? > 0 && shape[1].min(shape[3]) >= LEAST_SIDE)
}

/// Takes a source that is a function of a zip of two others, as those two and that function.
pub trait TakesSides<'g, T, const N: usize> {
    type Output;

    fn take<A: Source<N> + 'g, B: Source<N> + 'g>(
        self,
        sides: (A, B),
        pair: impl Func<(A::Item, B::Item), T> + 'g,
    ) -> Option<Self::Output>;
}

/// Adds a map of items of the type `T` to the function.
pub(super) struct Then<V, F, U>(pub V, pub F, pub PhantomData<U>);

impl<'g, V, F, T: Element, U: Element, const N: usize> TakesSides<'g, T, N> for Then<V, F, U>
where
    V: TakesSides<'g, U, N>,
    F: Func<(T,), U> + 'g,
{
    type Output = V::Output;

    fn take<A: Source<N> + 'g, B: Source<N> + 'g>(
        self,
        sides: (A, B),
        pair: impl Func<(A::Item, B::Item), T> + 'g,
    ) -> Option<V::Output> {
        let Self(taker, map, _) = self;
        taker.take(sides, f!(|a: A::Item, b: B::Item| map.call((pair.call((a, b)),))))
    }
}

/// Lowers a reduction along `axis` as a product, if one side is broadcast along each of the last two axes of
/// its results.
pub(super) struct AsProduct<'a, 'g, T, F, const SHARED: bool, const M: usize> {
    pub reducer: &'a Reducer<T, F>,
    pub axis: usize,
    pub graph: &'a mut Graph<'g>,
}

impl<'g, T: Element, F, const SHARED: bool, const N: usize, const M: usize> TakesSides<'g, T, N>
    for AsProduct<'_, 'g, T, F, SHARED, M>
where
    F: Func<(T, T), T> + 'g,
{
    type Output = Result<Operand<T, M>>;

    fn take<A: Source<N> + 'g, B: Source<N> + 'g>(
        self,
        (left, right): (A, B),
        pair: impl Func<(A::Item, B::Item), T> + 'g,
    ) -> Option<Self::Output> {
        if const {
            size_of::<A::Item>() > MOST_BYTES
                || size_of::<B::Item>() > MOST_BYTES
                || size_of::<T>() > MOST_BYTES
        } {
            return None;
        }
        // The plain reduction reports whatever is wrong.
        let Self { reducer, axis, graph } = self;
        let left = left.operand::<SHARED>(graph).ok()?;
        let right = right.operand::<SHARED>(graph).ok()?;
        let shape = graph[left.id].shape;
        let folded = (axis < N).then(|| RANK - N + axis)?;
        let [batch, down, across] = std::array::from_fn(|n| n + usize::from(n >= folded));
        let orders = [[batch, down, folded, across], [batch, across, folded, down]];
        let axes = orders.into_iter().find(|&axes @ [_, rows, _, columns]| {
            graph[right.id].shape == shape
                && graph.is_broadcast(left.id, columns)
                && graph.is_broadcast(right.id, rows)
                && has_tiles(axes.map(|axis| shape[axis])).unwrap_or(false)
        })?;
        let mut lower = || {
            let (left, right) = (graph.reshape(left, shape)?, graph.reshape(right, shape)?);
            let left = graph.view(left, &|it| it.permute(axes).slice_axis(3, ..1))?;
            let right = graph.view(right, &|it| it.permute(axes).slice_axis(1, ..1))?;
            let mut totals = product(left, right, pair, reducer, graph)?;
            if axes != orders[0] {
                totals = graph.view(totals, &|it| it.permute([0, 2, 1]))?;
            }
            graph.reshape(totals, narrow(graph[totals.id].shape))
        };
        Some(lower())
    }
}

fn product<'g, A: Element, B: Element, T: Element>(
    left: Operand<A, RANK>,
    right: Operand<B, RANK>,
    pair: impl Func<(A, B), T> + 'g,
    reducer: &Reducer<T, impl Func<(T, T), T> + 'g>,
    graph: &mut Graph<'g>,
) -> Result<Operand<T, 3>> {
    let ([batch, rows, depth, _], [.., columns]) = (graph.shape(left), graph.shape(right));
    let pair = graph.body(&pair);
    let reducer = reducer.lower(graph);
    let product = Product {
        shape: [batch, rows, depth, columns],
        pair: Function::new(pair),
        reducer: reducer.erased(),
        multiply_add: None,
    };
    let results = [batch, rows, columns];
    graph.skeleton(Skeleton::Product(product), &[left.id, right.id], results, move |call| {
        let (pair, reducer) = (pair.on_host()?, reducer.on_host(&call)?);
        let product = skel_cpu::Product {
            sides: (call.input(left).0, call.nth_input(1, right).0),
            shape: part_shape(&call),
            pair: move |a, b| pair.call((a, b)),
            step: move |a, b, total| (reducer.combine)(total, pair.call((a, b))),
            reducer,
        };
        call.cpu.product(product, call.output())
    })
}
