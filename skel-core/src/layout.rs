//! Shapes, and where a view's items lie in memory.

use std::array;

use crate::{Result, bail, error};

/// The highest rank. Backends see every array at this rank, with leading axes of length 1.
pub const RANK: usize = 4;

/// A shape or a position at the highest rank.
pub type Dims = [usize; RANK];

/// Raises per-axis values to the highest rank, with `fill` for the new leading axes.
#[inline(always)]
pub fn widen<T: Copy, const N: usize>(values: [T; N], fill: T) -> [T; RANK] {
    const { assert!(N <= RANK, "arrays have at most 4 axes") };
    array::from_fn(|axis| if axis < RANK - N { fill } else { values[axis - (RANK - N)] })
}

/// The values of the last `N` axes.
#[inline(always)]
pub fn narrow<T: Copy, const N: usize>(values: [T; RANK]) -> [T; N] {
    array::from_fn(|axis| values[RANK - N + axis])
}

/// The number of items in a shape, unless it is more than memory could ever hold.
pub fn count(shape: &[usize]) -> Result<usize> {
    // An empty shape must pass too, or its strides would overflow.
    let span = shape.iter().try_fold(1_usize, |n, &len| n.checked_mul(len.max(1)));
    match span {
        Some(span) if isize::try_from(span).is_ok() => Ok(shape.iter().product()),
        _ => Err(error!(Shape, "the shape {shape:?} has too many items to count")),
    }
}

/// The position of item number `flat`, in row-major order, of a shape that has such an item.
#[inline]
pub fn unravel(mut flat: usize, shape: &Dims) -> Dims {
    let mut at = [0; RANK];
    for axis in (0..RANK).rev() {
        if flat < shape[axis] {
            at[axis] = flat;
            break;
        }
        (flat, at[axis]) = (flat / shape[axis], flat % shape[axis]);
    }
    at
}

/// A shape seen as lines along one axis: item `j` of line `(o, i)` is `(o * len + j) * inner + i`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lines {
    /// The product of the axes before.
    pub outer: usize,
    /// The length of each line.
    pub len: usize,
    /// The product of the axes after.
    pub inner: usize,
}

impl Lines {
    /// All `len` items as one line.
    pub fn whole(len: usize) -> Self {
        Self { outer: 1, len, inner: 1 }
    }

    /// The lines of `shape` along `axis`.
    pub fn along(shape: &[usize], axis: usize) -> Result<Self> {
        let Some((before, [len, after @ ..])) = shape.split_at_checked(axis) else {
            bail!(Shape, "the shape {shape:?} has no axis {axis}");
        };
        Ok(Self { outer: before.iter().product(), len: *len, inner: after.iter().product() })
    }

    /// The lines of `shape` along `axis`, or with none all its items as one.
    #[inline]
    pub fn of(shape: &[usize], axis: Option<usize>) -> Result<Self> {
        axis.map_or(Ok(Self::whole(shape.iter().product())), |axis| Self::along(shape, axis))
    }

    /// The number of lines.
    pub fn count(self) -> usize {
        self.outer * self.inner
    }

    /// The number of items on all lines.
    pub fn items(self) -> usize {
        self.count() * self.len
    }
}

/// Which way a scan runs along a line, and whether a result includes its own item.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct ScanOrder {
    pub exclusive: bool,
    pub backward: bool,
}

/// Maps positions to items of an allocation: `offset + Σ at[axis] * strides[axis]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layout<const N: usize = RANK> {
    /// The length of each axis.
    pub shape: [usize; N],
    /// Items from one position to the next along each axis.
    pub strides: [isize; N],
    /// The item at position zero.
    pub offset: usize,
}

impl<const N: usize> Layout<N> {
    /// The layout of a whole array, whose shape has passed [`count`].
    #[inline]
    pub fn row_major(shape: [usize; N]) -> Self {
        let mut strides = [1; N];
        for axis in (1..N).rev() {
            strides[axis - 1] = strides[axis] * shape[axis].cast_signed();
        }
        Self { shape, strides, offset: 0 }
    }

    /// The number of items.
    #[inline]
    pub fn items(&self) -> usize {
        self.shape.iter().product()
    }

    /// The number of items, without the repeats of a broadcast.
    pub fn distinct_items(&self) -> usize {
        let axes = self.shape.into_iter().zip(self.strides);
        axes.map(|(len, stride)| if stride == 0 { len.min(1) } else { len }).product()
    }

    /// Whether item number `i`, in row-major order, lies at `offset + i`.
    #[inline]
    pub fn is_contiguous(&self) -> bool {
        let dense = Self::row_major(self.shape).strides;
        (0..N).all(|axis| self.shape[axis] <= 1 || self.strides[axis] == dense[axis])
    }

    /// The same items in a `shape` that has as many, if strides can pick them. Axes can always be split,
    /// but only evenly spaced ones can be joined.
    pub fn reshaped<const M: usize>(&self, shape: [usize; M]) -> Option<Layout<M>> {
        let mut strides = [0; M];
        if self.items() > 0 {
            let mut axes = (0..N).rev().filter(|&axis| self.shape[axis] > 1);
            // So many items of the old axes are not yet given out, so far apart.
            let (mut left, mut spacing) = (1_usize, 1);
            for axis in (0..M).rev() {
                while !left.is_multiple_of(shape[axis]) {
                    let old = axes.next()?;
                    if left == 1 {
                        spacing = self.strides[old];
                    } else if self.strides[old] != spacing * left.cast_signed() {
                        return None;
                    }
                    left *= self.shape[old];
                }
                strides[axis] = spacing;
                (left, spacing) = (left / shape[axis], spacing * shape[axis].cast_signed());
            }
        }
        Some(Layout { shape, strides, offset: self.offset })
    }

    /// The same items at the rank `M`, before which all axes have the length 1.
    #[inline]
    pub fn narrow<const M: usize>(&self) -> Layout<M> {
        let Layout { shape, strides, offset } = self.widen();
        Layout { shape: narrow(shape), strides: narrow(strides), offset }
    }

    /// The same items at the highest rank.
    #[inline]
    pub fn widen(&self) -> Layout {
        Layout { shape: widen(self.shape, 1), strides: widen(self.strides, 0), offset: self.offset }
    }
}
