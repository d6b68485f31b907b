//! MapOverlap with weights.

use skel_core::ty::{Prim, Type};
use skel_core::{ErrorKind, Result, fault};
use skel_cpu::overlap::{Sums, correlation};
use skel_lang::Arithmetic;

use super::builtin::multiply_add;
use super::map_overlap::{Frame, OnHost, OnePass, Options, Prepared, Span, Take, Windows};
use super::overlap_save::{TileSums, Tiles};
use crate::func::{Body, Function};
use crate::graph::tree::Leaf;
use crate::graph::{self, Graph, Node, Operand, RoutineContext, Skeleton, Way, Work};
use crate::{Array, Func, IntoSource, Matrix, Source, View};

#[derive(Clone, Copy)]
pub struct Weights<W> {
    pub(crate) weights: W,
    /// Whether this is a convolution, and not a correlation.
    pub(crate) flips: bool,
}

/// SciPy's centre, which for an even filter is the later of the middle two weights.
fn span(len: usize, flips: bool) -> Span {
    Span { len, before: len.saturating_sub(usize::from(flips)) / 2 }
}

impl<T: Arithmetic> Frame<T> {
    /// Folds each window of `items` with `add(weight, item, sums)`. The weights may have any rank, since only
    /// their row-major order counts.
    pub(super) fn weighted<'g, U: Sums<T, K>, const K: usize, const N: usize, const M: usize>(
        self,
        items: Operand<T, N>,
        filter: Weights<Operand<T, M>>,
        add: impl Func<(T, T, U), U> + 'g,
        graph: &mut Graph<'g>,
    ) -> Result<Operand<U, N>> {
        self.prepared(filter, add, graph).lower(items, graph)
    }

    fn prepared<'g, U: Sums<T, K>, F: Func<(T, T, U), U> + 'g, const K: usize, const M: usize>(
        self,
        Weights { weights, flips }: Weights<Operand<T, M>>,
        add: F,
        graph: &mut Graph<'g>,
    ) -> Prepared<'g, T, impl OnHost<T, U> + use<'g, T, U, F, K, M>> {
        let frame = graph.keep(self);
        let add = graph.body(&add);
        let on_host = move |work: &Work, take: Take<T, U>| {
            let (source, len) = work.nth_input(1, weights);
            let mut weights = Array::full([len], T::zero())?.into_vec()?;
            fault::catch(|| source.fill(0, &mut weights))?;
            if flips {
                weights.reverse();
            }
            take(&correlation(work.overlap(), &weights, add.on_host()?.ternary()))
        };
        let windows = graph::Windows::Weighted { add: Function::new(add), flips };
        Prepared { frame, windows, weights: Some(weights.id), on_host, is_direct: true }
    }

    /// The tiles, if the Fourier transform is to compute these windows.
    fn tiles<const N: usize>(&self, options: &Options<T, N>, graph: &Graph) -> Option<Tiles> {
        let [.., rows, columns] = self.overlap.0;
        let may = is_transformable::<T, N>() && !options.is_direct && !graph.is_split;
        may.then(|| Tiles::if_faster([rows, columns], graph.gpu.is_some()))?
    }

    /// The same sums by way of the Fourier transform, unless that fails.
    fn transformed<const N: usize>(
        self,
        items: Operand<T, N>,
        filter: Weights<Operand<T, N>>,
        tiles: Tiles,
        graph: &mut Graph,
    ) -> Result<Operand<T, N>> {
        let frame = graph.keep(self);
        let add = graph.body(&multiply_add::<T>());
        let Weights { weights, flips } = filter;
        let routine = graph.keep(move |context: &dyn RoutineContext| {
            let items = context.input(0, items);
            let filter = Weights { weights: context.input(1, weights), flips };
            match frame.tiled(items, filter, tiles, context) {
                Ok(Some(sums)) => context.give(sums.results()),
                Err(why) if why.kind() != ErrorKind::OutOfMemory => Err(why),
                _ => context.give(Direct(*frame, items, filter)),
            }
        });
        let sums = Skeleton::Overlap(
            frame.erased(),
            graph::Windows::Weighted { add: Function::new(add), flips },
        );
        graph.skeleton_by(Way::Routine(routine), sums, &[items.id, weights.id], frame.shape())
    }

    fn tiled<const N: usize>(
        &self,
        items: View<T, N>,
        filter: Weights<View<T, N>>,
        tiles: Tiles,
        context: &dyn RoutineContext,
    ) -> Result<Option<TileSums<T>>> {
        let [.., rows, columns] = self.overlap.0;
        let [.., above, beside] = self.constants;
        let mut weights = context.temporary(filter.weights)?.into_vec()?;
        if filter.flips {
            weights.reverse();
        }
        let items = items.broadcast([rows.input, columns.input]);
        let filter = Matrix::from_vec([rows.span, columns.span], weights)?;
        tiles.correlate(tiles.gather(items, [above, beside], context)?, filter, context)
    }
}

/// The sums over the windows of a view, each taken directly.
#[derive(Clone, Copy)]
struct Direct<'a, T, const N: usize>(Frame<T>, View<'a, T, N>, Weights<View<'a, T, N>>);

impl<T: Arithmetic, const N: usize> Source<N> for Direct<'_, T, N> {
    type Item = T;
    type Tree = Leaf<T>;

    fn lower<'g, const SHARED: bool>(&self, graph: &mut Graph<'g>) -> Result<Node<Self::Tree, N>>
    where
        Self: 'g,
    {
        let Self(frame, items, Weights { weights, flips }) = self;
        let (items, weights) = (graph.array(items)?, graph.array(weights)?);
        frame.weighted(items, Weights { weights, flips: *flips }, multiply_add(), graph)
    }
}

impl<T: Arithmetic, W: Source<N, Item = T>, const N: usize> Windows<T, N> for Weights<W> {
    type Result = T;

    fn lower<'g>(
        &self,
        items: Operand<T, N>,
        options: &Options<T, N>,
        graph: &mut Graph<'g>,
    ) -> Result<Operand<T, N>>
    where
        Self: 'g,
    {
        let (frame, filter) = self.framed(graph.shape(items), options, graph)?;
        if const { is_transformable::<T, N>() }
            && let Some(tiles) = frame.tiles(options, graph)
        {
            return frame.transformed(items, filter, tiles, graph);
        }
        frame.weighted(items, filter, multiply_add(), graph)
    }
}

impl<T: Arithmetic, W: Source<N, Item = T>, const N: usize> OnePass<T, N> for Weights<W> {
    fn prepare<'g>(
        &self,
        shape: [usize; N],
        options: &Options<T, N>,
        graph: &mut Graph<'g>,
    ) -> Result<Prepared<'g, T, impl OnHost<T, T> + 'g>>
    where
        Self: 'g,
    {
        let (frame, filter) = self.framed(shape, options, graph)?;
        let is_direct = frame.tiles(options, graph).is_none();
        Ok(Prepared { is_direct, ..frame.prepared(filter, multiply_add(), graph) })
    }
}

impl<W> Weights<W> {
    /// Its windows over a source of this `shape`, and itself as an operand.
    fn framed<'g, T: Arithmetic, const N: usize>(
        &self,
        shape: [usize; N],
        options: &Options<T, N>,
        graph: &mut Graph<'g>,
    ) -> Result<(Frame<T>, Weights<Operand<T, N>>)>
    where
        W: Source<N, Item = T> + 'g,
    {
        let weights = self.weights.operand::<false>(graph)?;
        let spans = graph.shape(weights).map(|len| span(len, self.flips));
        Ok((options.frame(shape, spans)?, Weights { weights, flips: self.flips }))
    }
}

const fn is_transformable<T: Arithmetic, const N: usize>() -> bool {
    N <= 2 && matches!(T::TYPE, Type::Prim(Prim::F32 | Prim::F64))
}

/// A filter for each axis.
#[derive(Clone, Copy)]
pub struct Separable<W, const N: usize>(pub(crate) [W; N]);

impl<T: Arithmetic, W: Source<1, Item = T>, const N: usize> Windows<T, N> for Separable<W, N> {
    type Result = T;

    fn lower<'g>(
        &self,
        items: Operand<T, N>,
        options: &Options<T, N>,
        graph: &mut Graph<'g>,
    ) -> Result<Operand<T, N>>
    where
        Self: 'g,
    {
        let filters = self
            .0
            .iter()
            .map(|filter| filter.operand::<false>(graph))
            .collect::<Result<Vec<_>>>()?;
        let spans = std::array::from_fn(|axis| span(graph.shape(filters[axis])[0], true));
        let frame = options.frame(graph.shape(items), spans)?;
        filters.into_iter().enumerate().try_fold(items, |items, (axis, weights)| {
            let filter = Weights { weights, flips: true };
            frame.along::<N>(axis).weighted(items, filter, multiply_add(), graph)
        })
    }
}

/// Items that weights of the type `W` suit: only a `W`. As a trait, it can say what to write instead.
#[diagnostic::on_unimplemented(
    message = "these weights are `{W}`, but the items are `{Self}`",
    note = "convert one side first, as in `x.map(f!(|v| v as {W}))`"
)]
pub trait Weighed<W> {
    type Weights<S>;

    fn weights<S>(weights: S) -> Self::Weights<S>;
}

impl<T> Weighed<T> for T {
    type Weights<S> = S;

    fn weights<S>(weights: S) -> S {
        weights
    }
}

/// The source that `W` becomes. If its items are not `T` it is no type, and rustc reports nothing more of the chain.
pub type Alike<W, T, const N: usize> =
    <T as Weighed<<W as IntoSource<N>>::Item>>::Weights<<W as IntoSource<N>>::Source>;
