//! MapOverlap: what stencils and convolutions have in common.

use skel_core::layout::{RANK, count, widen};
use skel_core::overlap::{Axis, Overlap};
use skel_core::{Edge, Result, bail};
use skel_cpu::overlap::Extended;
use skel_lang::Element;

use smallvec::SmallVec;

use super::Weights;
use crate::Source;
use crate::graph::tree::Leaf;
use crate::graph::{self, Call, Graph, Id, Node, Operand, Skeleton, Work};

/// A function of the window around each item. See [`Source::map_overlap`] and [`Source::convolve`].
#[derive(Clone, Copy)]
#[must_use = "a skeleton does nothing until it is run"]
pub struct MapOverlap<S, T, W, const N: usize> {
    pub(super) source: S,
    pub(super) windows: W,
    pub(super) options: Options<T, N>,
}

#[derive(Clone, Copy)]
pub struct Options<T, const N: usize> {
    edges: [Edge<T>; N],
    stride: [usize; N],
    tiling: Option<usize>,
    pub(super) is_direct: bool,
}

/// A window along one axis.
#[derive(Clone, Copy)]
pub struct Span {
    pub(super) len: usize,
    /// How much of it lies before its offset 0.
    pub(super) before: usize,
}

/// What is computed from each window.
pub trait Windows<T, const N: usize>: Copy + Send + Sync {
    type Result: Element;

    /// Gives a result for each window of `items`.
    fn lower<'g>(
        &self,
        items: Operand<T, N>,
        options: &Options<T, N>,
        graph: &mut Graph<'g>,
    ) -> Result<Operand<Self::Result, N>>
    where
        Self: 'g;
}

/// [`Windows`] that are one pass, and so can be [repeated](MapOverlap::repeat).
pub trait OnePass<T, const N: usize>: Windows<T, N> {
    /// Makes them ready for a source of this `shape`.
    fn prepare<'g>(
        &self,
        shape: [usize; N],
        options: &Options<T, N>,
        graph: &mut Graph<'g>,
    ) -> Result<Prepared<'g, T, impl OnHost<T, Self::Result> + 'g>>
    where
        Self: 'g;
}

#[derive(Clone, Copy)]
pub struct Prepared<'g, T, H> {
    pub(super) frame: &'g Frame<T>,
    pub(super) windows: graph::Windows<'g>,
    pub(super) weights: Option<Id>,
    pub(super) on_host: H,
    /// Whether a run by itself would compute them as they are.
    pub(super) is_direct: bool,
}

/// Is lent the CPU's form of some windows.
pub type Take<'a, T, U> = &'a dyn Fn(&dyn skel_cpu::overlap::Windows<T, U>) -> Result<()>;

/// Lends that form, given the work that has the windows' operands.
pub trait OnHost<T, U>: Fn(&Work, Take<T, U>) -> Result<()> + Copy + Sync {}

impl<T, U, F: Fn(&Work, Take<T, U>) -> Result<()> + Copy + Sync> OnHost<T, U> for F {}

impl<'g, T: Element, H> Prepared<'g, T, H> {
    /// The result for each window of `items`.
    pub(super) fn lower<U: Element, const N: usize>(
        self,
        items: Operand<T, N>,
        graph: &mut Graph<'g>,
    ) -> Result<Operand<U, N>>
    where
        H: OnHost<T, U> + 'g,
    {
        let Self { frame, windows, weights, on_host, .. } = self;
        let inputs: SmallVec<[_; 2]> = [items.id].into_iter().chain(weights).collect();
        let overlap = Skeleton::Overlap(frame.erased(), windows);
        graph.skeleton(overlap, &inputs, frame.shape(), move |call| {
            let cpu = call.cpu;
            let source = frame.on_host(items, &call);
            let output = call.output();
            on_host(&call, &|windows| cpu.map_overlap(&source, windows, output))
        })
    }
}

/// The windows over a source, checked.
#[derive(Clone, Copy)]
pub struct Frame<T> {
    pub(super) overlap: Overlap,
    pub(super) constants: [T; RANK],
    tiling: Option<usize>,
}

impl<S, T, W, const N: usize> MapOverlap<S, T, W, N> {
    pub(crate) fn new(source: S, windows: W, edges: [Edge<T>; N]) -> Self {
        Self {
            source,
            windows,
            options: Options { edges, stride: [1; N], tiling: None, is_direct: false },
        }
    }

    /// Keeps only every `stride`th result along each axis, from the first.
    pub fn stride(mut self, stride: [usize; N]) -> Self {
        self.options.stride = stride;
        self
    }

    /// Has each GPU thread compute `factor` rows of results from its block's tile: 2 to 16, or 1
    /// for no such reuse. It changes the speed, and never a result. By default the factor comes
    /// from [tuning](crate::Backend::tune), or else from the device's registers and shared memory.
    /// The CPU checks it, and needs none.
    pub fn tiling(mut self, factor: usize) -> Self {
        self.options.tiling = Some(factor);
        self
    }
}

impl<S, T, W, const N: usize> MapOverlap<S, T, Weights<W>, N> {
    /// Sums each window directly however large the filter is, and never goes through the Fourier
    /// transform. Every backend then gives the same bits.
    pub fn direct(mut self) -> Self {
        self.options.is_direct = true;
        self
    }
}

impl<T: Element, const N: usize> Options<T, N> {
    /// These windows over a source of this `shape`.
    pub(super) fn frame(&self, shape: [usize; N], spans: [Span; N]) -> Result<Frame<T>> {
        let Self { edges, stride, tiling, .. } = *self;
        let window = spans.map(|span| span.len);
        if let Some(factor @ (0 | 17..)) = tiling {
            bail!(InvalidArgument, "the tiling factor must be from 1 to 16, not {factor}");
        }
        if !count(&window).is_ok_and(|items| (1..=i32::MAX as usize).contains(&items)) {
            bail!(Shape, "a window or filter of shape {window:?} is empty or too large");
        }
        if stride.contains(&0) {
            bail!(InvalidArgument, "every stride must be at least 1, but they are {stride:?}");
        }
        let axes: [Axis; N] = std::array::from_fn(|n| {
            // Any stride past the end gives one result, as this one does.
            let stride = stride[n].min(shape[n].max(1));
            Axis::new(shape[n], spans[n].len, spans[n].before, stride, &edges[n])
        });
        let constants = edges
            .map(|edge| if let Edge::Constant(value) = edge { value } else { T::placeholder() });
        Ok(Frame {
            overlap: Overlap(widen(axes, Axis::UNIT)),
            constants: widen(constants, T::placeholder()),
            tiling,
        })
    }
}

impl<S: Source<N, Item = T>, T: Element, W: Windows<T, N>, const N: usize> Source<N>
    for MapOverlap<S, T, W, N>
{
    type Item = W::Result;
    type Tree = Leaf<W::Result>;

    fn lower<'g, const SHARED: bool>(&self, graph: &mut Graph<'g>) -> Result<Node<Self::Tree, N>>
    where
        Self: 'g,
    {
        self.windows.lower(self.source.operand::<SHARED>(graph)?, &self.options, graph)
    }
}

impl<T: Element> Frame<T> {
    /// The shape of the result.
    pub(super) fn shape<const N: usize>(&self) -> [usize; N] {
        std::array::from_fn(|axis| self.overlap.0[RANK - N + axis].output)
    }

    /// The pass along one axis: those before it are done, and those after it are yet to come.
    pub(super) fn along<const N: usize>(mut self, axis: usize) -> Self {
        let axis = RANK - N + axis;
        for (n, other) in self.overlap.0.iter_mut().enumerate().filter(|(n, _)| *n != axis) {
            let len = if n < axis { other.output } else { other.input };
            *other = Axis { input: len, output: len, ..Axis::UNIT };
        }
        self
    }

    pub(super) fn erased(&self) -> graph::Frame<'_> {
        graph::Frame { overlap: self.overlap, constants: &self.constants, tiling: self.tiling }
    }

    /// The windows over `items` that `call` wants.
    pub(super) fn on_host<'c, U: Element, const N: usize>(
        &self,
        items: Operand<T, N>,
        call: &Call<'c, U>,
    ) -> Extended<'c, T> {
        Extended {
            input: call.input(items).0,
            overlap: *call.overlap(),
            constants: self.constants,
            wanted: call.wanted,
        }
    }
}
