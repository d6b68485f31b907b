//! The layout of a view, or why it has none. That error waits for `run`, so that views chain.

use std::ops::{Bound, RangeBounds};

use skel_core::layout::{Dims, Layout, RANK, count, widen};
use skel_core::{Result, error};

use super::Ranges;

#[derive(Clone, Copy)]
pub struct Geometry<const N: usize>(Result<Layout<N>, Misfit>);

#[derive(Clone, Copy)]
enum Misfit {
    Axis { axis: usize, rank: usize },
    NewAxis { axis: usize, rank: usize },
    Range { start: usize, end: usize, axis: usize, len: usize },
    Index { index: usize, axis: usize, len: usize },
    ZeroStep,
    Permutation(Short),
    Broadcast { from: Short, to: Short },
    Reshape { from: Short, to: Short },
    Scattered,
}

/// Up to four numbers.
#[derive(Clone, Copy)]
struct Short(Dims, usize);

impl<const N: usize> From<[usize; N]> for Short {
    fn from(values: [usize; N]) -> Self {
        Self(widen(values, 0), N)
    }
}

impl std::fmt::Display for Short {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:?}", &self.0[RANK - self.1..])
    }
}

impl<const N: usize> Geometry<N> {
    pub fn whole(shape: [usize; N]) -> Self {
        Self::of(Layout::row_major(shape))
    }

    pub fn of(layout: Layout<N>) -> Self {
        Self(Ok(layout))
    }

    #[inline]
    pub fn layout(&self) -> Result<Layout<N>> {
        match self.0 {
            // Even an empty view starts inside its allocation.
            Ok(layout) if layout.items() == 0 => {
                Ok(Layout { offset: 0, strides: [0; N], ..layout })
            }
            Ok(layout) => Ok(layout),
            Err(misfit) => Err(misfit.explain()),
        }
    }

    /// Edits one axis, given its length, its stride and the view's offset.
    fn axis(
        self,
        axis: usize,
        edit: impl FnOnce(&mut usize, &mut isize) -> Result<isize, Misfit>,
    ) -> Self {
        Self(self.0.and_then(|mut layout| {
            let len = layout.shape.get_mut(axis).ok_or(Misfit::Axis { axis, rank: N })?;
            layout.offset =
                layout.offset.wrapping_add_signed(edit(len, &mut layout.strides[axis])?);
            Ok(layout)
        }))
    }

    pub fn slice(self, ranges: impl Ranges<N>) -> Self {
        ranges
            .bounds()
            .into_iter()
            .enumerate()
            .fold(self, |this, (axis, range)| this.slice_axis(axis, range))
    }

    pub fn slice_axis(self, axis: usize, range: impl RangeBounds<usize>) -> Self {
        self.axis(axis, |len, stride| {
            let start = match range.start_bound() {
                Bound::Included(&start) => start,
                Bound::Excluded(&before) => before.saturating_add(1),
                Bound::Unbounded => 0,
            };
            let end = match range.end_bound() {
                Bound::Included(&last) => last.saturating_add(1),
                Bound::Excluded(&end) => end,
                Bound::Unbounded => *len,
            };
            if start > end || end > *len {
                return Err(Misfit::Range { start, end, axis, len: *len });
            }
            *len = end - start;
            Ok(start.cast_signed().wrapping_mul(*stride))
        })
    }

    pub fn step(self, axis: usize, step: usize) -> Self {
        self.axis(axis, |len, stride| {
            if step == 0 {
                return Err(Misfit::ZeroStep);
            }
            *len = len.div_ceil(step);
            if *len > 1 {
                *stride *= step.cast_signed();
            }
            Ok(0)
        })
    }

    pub fn reverse(self, axis: usize) -> Self {
        self.axis(axis, |len, stride| {
            Ok((len.cast_signed() - 1) * std::mem::replace(stride, -*stride))
        })
    }

    pub fn transpose(self) -> Self {
        self.permute(std::array::from_fn(|axis| N - 1 - axis))
    }

    pub fn permute(self, axes: [usize; N]) -> Self {
        Self(self.0.and_then(|Layout { shape, strides, offset }| {
            if !(0..N).all(|axis| axes.contains(&axis)) {
                return Err(Misfit::Permutation(axes.into()));
            }
            Ok(Layout {
                shape: axes.map(|it| shape[it]),
                strides: axes.map(|it| strides[it]),
                offset,
            })
        }))
    }

    /// `M` is `N - 1`.
    pub fn index_axis<const M: usize>(self, axis: usize, index: usize) -> Geometry<M> {
        let moved = self.axis(axis, |&mut len, stride| {
            (index < len).then(|| index.cast_signed() * *stride).ok_or(Misfit::Index {
                index,
                axis,
                len,
            })
        });
        let kept: [usize; M] = std::array::from_fn(|n| n + usize::from(n >= axis));
        Geometry(moved.0.map(|Layout { shape, strides, offset }| Layout {
            shape: kept.map(|it| shape[it]),
            strides: kept.map(|it| strides[it]),
            offset,
        }))
    }

    /// `M` is `N + 1`.
    pub fn insert_axis<const M: usize>(self, axis: usize) -> Geometry<M> {
        Geometry(self.0.and_then(|Layout { shape, strides, offset }| {
            let old: [_; M] =
                std::array::from_fn(|n| (n != axis).then(|| n - usize::from(n > axis)));
            if axis > N {
                return Err(Misfit::NewAxis { axis, rank: N });
            }
            Ok(Layout {
                shape: old.map(|it| it.map_or(1, |it| shape[it])),
                strides: old.map(|it| it.map_or(0, |it| strides[it])),
                offset,
            })
        }))
    }

    pub fn broadcast<const M: usize>(self, shape: [usize; M]) -> Geometry<M> {
        Geometry(self.0.and_then(|layout| {
            let misfit = Misfit::Broadcast { from: layout.shape.into(), to: shape.into() };
            let new_axes = M.checked_sub(N).filter(|_| count(&shape).is_ok()).ok_or(misfit)?;
            let mut strides = [0; M];
            for axis in (0..N).filter(|&axis| layout.shape[axis] != 1) {
                if layout.shape[axis] != shape[new_axes + axis] {
                    return Err(misfit);
                }
                strides[new_axes + axis] = layout.strides[axis];
            }
            Ok(Layout { shape, strides, offset: layout.offset })
        }))
    }

    pub fn reshape<const M: usize>(self, shape: [usize; M]) -> Geometry<M> {
        Geometry(self.0.and_then(|layout| {
            if count(&shape) != Ok(layout.items()) {
                return Err(Misfit::Reshape { from: layout.shape.into(), to: shape.into() });
            }
            layout.reshaped(shape).ok_or(Misfit::Scattered)
        }))
    }
}

impl Misfit {
    #[cold]
    fn explain(self) -> skel_core::Error {
        match self {
            Self::Axis { axis, rank } => error!(Shape, "a view of rank {rank} has no axis {axis}"),
            Self::NewAxis { axis, rank } => error!(
                Shape,
                "a new axis of a view of rank {rank} goes at 0 to {rank}, not at {axis}"
            ),
            Self::Range { start, end, axis, len } => {
                error!(
                    Shape,
                    "the range {start}..{end} does not lie in axis {axis}, of length {len}"
                )
            }
            Self::Index { index, axis, len } => {
                error!(Shape, "index {index} does not lie in axis {axis}, of length {len}")
            }
            Self::ZeroStep => error!(InvalidArgument, "a view's step must be at least 1"),
            Self::Permutation(axes) => error!(Shape, "{axes} does not name every axis once"),
            Self::Broadcast { from, to } => {
                error!(Shape, "cannot broadcast the shape {from} to {to}")
            }
            Self::Reshape { from, to } => {
                error!(Shape, "cannot reshape {from} to {to}: the item counts differ")
            }
            Self::Scattered => {
                error!(
                    Shape,
                    "cannot reshape a view whose items are unevenly spaced; run it into an array first"
                )
            }
        }
    }
}
