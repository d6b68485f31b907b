//! The inverse of a transform of reals.

use std::marker::PhantomData;

use num_complex::Complex;
use skel_core::layout::Lines;
use skel_core::transform::{Direction, Transform};
use skel_core::{Result, bail};
use skel_lang::Float;

use super::fft::Axes;
use crate::graph::tree::Leaf;
use crate::graph::{Graph, Node, RoutineContext, Skeleton, Way};
use crate::{Source, f, indices};

/// The reals `T` whose transform is a source of rank `N`. See [`Source::irfft`].
#[derive(Clone, Copy)]
#[must_use = "a skeleton does nothing until it is run"]
pub struct InverseRealFft<S, T, const N: usize> {
    source: S,
    len: usize,
    axes: Axes<N>,
    real: PhantomData<T>,
}

impl<S, T, const N: usize> InverseRealFft<S, T, N> {
    pub(crate) fn new(source: S, len: usize) -> Self {
        Self { source, len, axes: Axes::LAST, real: PhantomData }
    }

    /// Transforms the lines along `axis`, and not along the last.
    pub fn along(self, axis: usize) -> Self {
        self.axes([axis])
    }

    /// Transforms along each of `axes`, of which the last is the one that was halved.
    pub fn axes<const K: usize>(self, axes: [usize; K]) -> Self {
        Self { axes: Axes::new(axes), ..self }
    }
}

impl<S: Source<N, Item = Complex<T>>, T: Float, const N: usize> Source<N>
    for InverseRealFft<S, T, N>
{
    type Item = T;
    type Tree = Leaf<T>;

    fn lower<'g, const SHARED: bool>(&self, graph: &mut Graph<'g>) -> Result<Node<Self::Tree, N>>
    where
        Self: 'g,
    {
        let mut halves = self.source.operand::<SHARED>(graph)?;
        let (last, others) = self.axes.split()?;
        for &axis in others {
            halves = halves.ifft().along(axis).operand::<false>(graph)?;
        }
        let mut shape = graph.shape(halves);
        let len = self.len;
        let Lines { outer, len: bins, inner } = Lines::along(&shape, last)?;
        if len == 0 || bins != len / 2 + 1 {
            bail!(Shape, "{bins} bins along axis {last} are not the transform of {len} reals");
        }
        shape[last] = len;
        let routine = graph.keep(move |context: &dyn RoutineContext| {
            let (Transform { lines: Lines { outer, inner, .. }, .. }, shape) =
                context.transform::<N>();
            let halves =
                context.temporary(context.input(0, halves))?.reshape([outer, bins, inner])?;
            let whole = indices([outer, len, inner]).map(f!(|[o, k, i]| {
                if k < bins { halves[[o, k, i]] } else { halves[[o, len - k, i]].conj() }
            }));
            context.give(whole.ifft().along(1).map(f!(|z| z.re)).reshape(shape))
        });
        let lines = Lines { outer, len, inner };
        let is_double = size_of::<T>() == 8;
        let transform = Transform { lines, direction: Direction::Inverse, is_double };
        graph.skeleton_by(Way::Routine(routine), Skeleton::Fft(transform), &[halves.id], shape)
    }
}
