//! The discrete Fourier transform.

use num_complex::Complex;
use skel_core::layout::{Lines, RANK, narrow};
use skel_core::transform::{Direction, Transform};
use skel_core::{Result, bail};
use skel_lang::{Element, Float};

use super::bluestein::bluestein;
use crate::graph::tree::Leaf;
use crate::graph::{Graph, Node, Operand, RoutineContext, Skeleton, Way};
use crate::{Func, Source, f};

/// The transform of each line of a source of rank `N`, with results of `Complex<T>`. See
/// [`Source::fft`].
#[derive(Clone, Copy)]
#[must_use = "a skeleton does nothing until it is run"]
pub struct Fft<S, T, const N: usize> {
    source: S,
    direction: Direction,
    axes: Axes<N>,
    is_scaled: bool,
    real: std::marker::PhantomData<T>,
}

/// What a transform over the reals `T` takes.
pub trait Sample<T>: Element {
    fn complex<const N: usize>(
        source: impl Source<N, Item = Self>,
    ) -> impl Source<N, Item = Complex<T>>;
}

impl<T: Float> Sample<T> for T {
    fn complex<const N: usize>(
        source: impl Source<N, Item = T>,
    ) -> impl Source<N, Item = Complex<T>> {
        source.map(f!(|re| Complex::new(re, T::zero())))
    }
}

impl<T: Float> Sample<T> for Complex<T> {
    fn complex<const N: usize>(source: impl Source<N, Item = Self>) -> impl Source<N, Item = Self> {
        source
    }
}

impl<S, T, const N: usize> Fft<S, T, N> {
    pub(crate) fn new(source: S, direction: Direction) -> Self {
        Self {
            source,
            direction,
            axes: Axes::LAST,
            is_scaled: direction == Direction::Inverse,
            real: std::marker::PhantomData,
        }
    }

    /// Does not divide an inverse by its length.
    pub(super) fn unscaled(self) -> Self {
        Self { is_scaled: false, ..self }
    }

    /// Transforms the lines along `axis`, and not along the last.
    pub fn along(self, axis: usize) -> Self {
        self.axes([axis])
    }

    /// Transforms along each of `axes`, as NumPy's `fftn` does. For `rfft`, the last of them is the one that is halved.
    ///
    /// ```
    /// # use skel::prelude::*;
    /// # let backend = Backend::auto()?;
    /// let image = Matrix::from([[1.0_f32, 2.0], [3.0, 4.0]]);
    /// let spectrum = image.rfft().axes([0, 1]).run(&backend)?;
    /// assert_eq!(spectrum.read()?[0], Complex::new(10.0, 0.0));
    /// assert_eq!(spectrum.irfft(2).axes([0, 1]).run(&backend)?.read()?, image.read()?);
    /// # Ok::<(), skel::Error>(())
    /// ```
    pub fn axes<const K: usize>(self, axes: [usize; K]) -> Self {
        Self { axes: Axes::new(axes), ..self }
    }
}

/// The axes of a transform: the first `len` of `all`.
#[derive(Clone, Copy)]
pub(super) struct Axes<const N: usize> {
    all: [usize; RANK],
    len: usize,
}

impl<const N: usize> Axes<N> {
    pub const LAST: Self = Self { all: [N.saturating_sub(1); RANK], len: 1 };

    pub fn new<const K: usize>(axes: [usize; K]) -> Self {
        const { assert!(0 < K && K <= RANK, "a transform takes 1 to 4 axes") };
        Self { all: std::array::from_fn(|n| axes[n.min(K - 1)]), len: K }
    }

    /// The last, and the others.
    pub fn split(&self) -> Result<(usize, &[usize])> {
        let axes = &self.all[..self.len];
        if (1..self.len).any(|n| axes[..n].contains(&axes[n])) {
            bail!(Shape, "a transform takes each axis once, and not {axes:?}");
        }
        Ok((axes[self.len - 1], &axes[..self.len - 1]))
    }
}

impl<S: Source<N, Item: Sample<T>>, T: Float, const N: usize> Source<N> for Fft<S, T, N> {
    type Item = Complex<T>;
    type Tree = Leaf<Complex<T>>;

    fn lower<'g, const SHARED: bool>(&self, graph: &mut Graph<'g>) -> Result<Node<Self::Tree, N>>
    where
        Self: 'g,
    {
        let items = self.source.operand::<SHARED>(graph)?;
        let (last, others) = self.axes.split()?;
        let direction =
            if self.direction == Direction::Real { Direction::Forward } else { self.direction };
        let mut sums = transform(items, self.direction, last, graph)?;
        for &axis in others {
            sums = transform(sums, direction, axis, graph)?;
        }
        if !self.is_scaled {
            return Ok(sums);
        }
        let shape = graph.shape(items);
        let len = others.iter().fold(shape[last], |len, &axis| len.saturating_mul(shape[axis]));
        sums.map(scaled(len)).operand::<false>(graph)
    }
}

impl dyn RoutineContext + '_ {
    /// The transform that the routine is to compute, and the shape of its results.
    pub(super) fn transform<const N: usize>(&self) -> (Transform, [usize; N]) {
        let Some(&Skeleton::Fft(transform)) = self.node().skeleton() else { unreachable!() };
        (transform, narrow(self.node().shape))
    }
}

fn scaled<T: Float>(len: usize) -> impl Func<(Complex<T>,), Complex<T>> {
    let scale = T::of(1.0 / len as f64);
    f!(|sum| sum * scale)
}

fn transform<I: Sample<T>, T: Float, const N: usize>(
    items: Operand<I, N>,
    direction: Direction,
    axis: usize,
    graph: &mut Graph,
) -> Result<Operand<Complex<T>, N>> {
    let mut shape = graph.shape(items);
    let lines = Lines::along(&shape, axis)?;
    if lines.len == 0 {
        bail!(Shape, "cannot transform axis {axis} of the shape {shape:?}, which is empty");
    }
    let transform = Transform { lines, direction, is_double: size_of::<T>() == 8 };
    shape[axis] = transform.results().len;
    let fft = Skeleton::Fft(transform);
    if lines.count() > 0 && graph.gpu.is_some_and(|gpu| !gpu.can_transform(&transform)) {
        let routine = graph.keep(move |context: &dyn RoutineContext| {
            let (transform, shape) = context.transform::<N>();
            bluestein(I::complex(context.input(0, items)), transform, shape, context)
        });
        return graph.skeleton_by(Way::Routine(routine), fft, &[items.id], shape);
    }
    graph.skeleton(fft, &[items.id], shape, move |call| {
        let transform = Transform { lines: call.lines, ..transform };
        call.cpu.fft(call.input(items).0, &transform, call.output())
    })
}
