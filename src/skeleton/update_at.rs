//! Folds values into computed places.

use skel_core::Result;
use skel_core::layout::{Layout, Lines, ScanOrder, count};
use skel_core::ty::has_niche;
use skel_cpu::Operator;
use skel_gpu::{Feed, Plan};
use skel_lang::{Address, AnyElement, Element};

use super::reducer::Reducer;
use super::update::Change;
use crate::func::{Body, Function};
use crate::graph::tree::Tree;
use crate::graph::{Graph, Node, Operand, Route, Scatter, Skeleton};
use crate::{Func, Source, f};

#[derive(Clone, Copy)]
pub struct FoldedAt<S, F, const M: usize>(pub(crate) S, pub(crate) F);

impl<A: Address<N>, T: Element, S, F: Func<(T, T), T>, const M: usize, const N: usize> Change<T, N>
    for FoldedAt<S, F, M>
where
    S: Source<M, Item = (A, T)>,
{
    fn lower<'g, R: Tree<Item = T> + 'g>(
        &'g self,
        target: Node<R, N>,
        graph: &mut Graph<'g>,
    ) -> Result<Operand<T, N>> {
        let shape = graph.shape(target);
        let pairs = self.0.lower::<false>(graph)?;
        scatter(pairs, self.1, None, shape, graph)
    }
}

/// Folds `pairs` into the run's target. With a `start`, it folds them into a new array of that value, and
/// `combine` is associative.
pub(super) fn scatter<'g, R, A: Address<N>, T: Element, const M: usize, const N: usize>(
    pairs: Node<R, M>,
    combine: impl Func<(T, T), T> + 'g,
    start: Option<T>,
    shape: [usize; N],
    graph: &mut Graph<'g>,
) -> Result<Operand<T, N>>
where
    R: Tree<Item = (A, T)> + 'g,
{
    // The type of this function depends on `R`, so no other tree can stand for the node that it makes.
    let indices = count(&shape)?;
    let located =
        pairs.map(f!(|(address, value): (A, T)| (address.__index(shape, indices), value)));
    let located = located.lower::<false>(graph)?;
    let pairs = graph.operand(located);

    let body = graph.body(&combine);
    let fields = Function::new(body).facts().fieldwise;
    let unknown = if start.is_some() { Operator::Associative } else { Operator::InOrder };
    let operator = fields.map_or(unknown, Operator::Fieldwise);
    let target =
        || start.map_or_else(|| graph.targets[0], |_| Layout::row_major([1, 1, 1, indices]));
    let sizes = [graph[pairs.id].len(), size_of::<(usize, T)>(), size_of::<T>()];
    let feed = fields
        .zip(graph.gpu)
        .and_then(|(fields, gpu)| Plan::scatter_feed(gpu, fields, sizes, &target()));
    let (route, input) = match fields.zip(feed) {
        Some((fields, Feed::AsTheyCome)) => (Route::Atomic(fields), pairs.id),
        Some((fields, Feed::ByRegion)) => {
            (Route::Atomic(fields), by_region(pairs, indices, graph)?.id)
        }
        None if graph.gpu.is_none() => (Route::InOrder, pairs.id),
        None if operator == Operator::InOrder => {
            (Route::InOrder, sorted(pairs, indices, graph)?.id)
        }
        None => (Route::Scanned, scanned(sorted(pairs, indices, graph)?, combine, graph)?.id),
    };

    let start = start.map(|start| graph.keep(start));
    let scatter = Scatter {
        combine: Function::new(body),
        start: start.map(|start| start as &dyn AnyElement),
        route,
        pairs: pairs.id,
        has_niche: has_niche::<T>(),
    };
    graph.skeleton(Skeleton::Scatter(scatter), &[input], shape, move |call| {
        let target = call.workspace();
        let indices = call.results.len;
        call.start().map_or(Ok(()), |start| call.cpu.fill(target.output, indices, start))?;
        // SAFETY: on the CPU that is the input, and has no other tree.
        let pairs = unsafe { call.inlined(located) };
        call.cpu.update_at(&pairs, body.on_host()?.binary(), operator, (target, indices))
    })
}

/// Orders `pairs` stably by the top byte of their index, which takes one pass.
fn by_region<T: Element, const M: usize>(
    pairs: Operand<(usize, T), M>,
    indices: usize,
    graph: &mut Graph,
) -> Result<Operand<(u32, T), M>> {
    let shift = indices.div_ceil(256).next_power_of_two().ilog2();
    let narrow = pairs.map(f!(|(index, value): (usize, T)| (index as u32, value)));
    narrow
        .partition(256, f!(|(index, _): (u32, T)| (index >> shift) as usize))
        .operand::<false>(graph)
}

fn sorted<T: Element, const M: usize>(
    pairs: Operand<(usize, T), M>,
    indices: usize,
    graph: &mut Graph,
) -> Result<Operand<(usize, T), M>> {
    pairs.partition(indices, f!(|(index, _): (usize, T)| index)).operand::<false>(graph)
}

/// Gives each of `pairs`, which are sorted, the total of its index so far.
fn scanned<'g, T: Element, const M: usize>(
    pairs: Operand<(usize, T), M>,
    combine: impl Func<(T, T), T> + 'g,
    graph: &mut Graph<'g>,
) -> Result<Operand<(usize, T), M>> {
    let within_index = f!(|a: (usize, T), b: (usize, T)| {
        if a.0 == b.0 { (b.0, combine.call((a.1, b.1))) } else { b }
    });
    let reducer = Reducer::new("scan", (usize::MAX, T::placeholder()), within_index).lower(graph);
    let order = ScanOrder { exclusive: false, backward: false };
    let scan = Skeleton::Scan(reducer.erased(), Lines::whole(graph[pairs.id].len()), order);
    // Not `Source::scan`, which would have every `update_at` compile the CPU's scan too.
    graph.skeleton(scan, &[pairs.id], graph.shape(pairs), |_| unreachable!("only a device sorts"))
}
