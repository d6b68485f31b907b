//! MapOverlap as plain loops, over a padded copy of the input.

use std::array::from_fn;

use skel::prelude::*;

use crate::reference::{flat, item, tabulate};

/// Every edge mode.
pub fn edges<T>(constant: T) -> [Edge<T>; 6] {
    [Edge::Constant(constant), Edge::Clamp, Edge::Wrap, Edge::Reflect, Edge::Mirror, Edge::Valid]
}

/// The windows over an array.
#[derive(Clone, Copy, Debug)]
pub struct Windows<T, const N: usize> {
    pub size: [usize; N],
    /// How much of a window lies before its centre.
    pub before: [usize; N],
    pub stride: [usize; N],
    pub edges: [Edge<T>; N],
}

/// One of [`Windows`].
pub struct Seen<'a, T, const N: usize> {
    /// Where its centre lies in the input.
    pub position: [usize; N],
    padded: &'a [T],
    offsets: &'a [usize],
}

impl<T: Copy, const N: usize> Seen<'_, T, N> {
    /// Its items, in row-major order.
    pub fn items(&self) -> impl Iterator<Item = T> {
        self.offsets.iter().map(|&offset| self.padded[offset])
    }

    /// Its first, middle and last items.
    pub fn diagonal(&self) -> [T; 3] {
        let len = self.offsets.len();
        [0, len / 2, len - 1].map(|n| self.padded[self.offsets[n]])
    }
}

impl<T: Element, const N: usize> Windows<T, N> {
    /// Windows of this size, whose centre is the middle item or the later of the middle two.
    pub fn new(size: [usize; N], edges: impl Into<[Edge<T>; N]>) -> Self {
        Self { size, before: size.map(|len| len / 2), stride: [1; N], edges: edges.into() }
    }

    pub fn around(radius: [usize; N], edges: impl Into<[Edge<T>; N]>) -> Self {
        Self::new(radius.map(|radius| 2 * radius + 1), edges)
    }

    /// `function` of each window of `input`.
    pub fn map<U: Element>(
        &self,
        input: &Array<T, N>,
        function: impl Fn(Seen<T, N>) -> U,
    ) -> Array<U, N> {
        let Self { size, before, stride, edges } = *self;
        let margins: [_; N] = from_fn(|n| match edges[n] {
            Edge::Valid => (0, 0),
            _ => (before[n], size[n] - 1),
        });
        let extent: [_; N] = from_fn(|n| input.shape()[n] + margins[n].1);
        let shape = from_fn(|n| (extent[n] + 1).saturating_sub(size[n]).div_ceil(stride[n]));
        if shape.contains(&0) {
            return Array::from_vec(shape, Vec::new()).unwrap();
        }
        let padded = tabulate(extent, |at| {
            extended(input, from_fn(|n| at[n] as isize - margins[n].0 as isize), edges)
        });
        let offsets = tabulate(size, |at| flat(at, extent));
        let results = tabulate(shape, |at| {
            let corner = from_fn(|n| at[n] * stride[n]);
            let position = from_fn(|n| corner[n] + before[n] - margins[n].0);
            function(Seen { position, padded: &padded[flat(corner, extent)..], offsets: &offsets })
        });
        Array::from_vec(shape, results).unwrap()
    }
}

/// The item at a position that may lie outside. In a corner, the last axis's constant wins.
fn extended<T: Element, const N: usize>(
    input: &Array<T, N>,
    at: [isize; N],
    edges: [Edge<T>; N],
) -> T {
    let mut inside = [0; N];
    for axis in (0..N).rev() {
        match folded(at[axis], input.shape()[axis], edges[axis]) {
            Ok(index) => inside[axis] = index,
            Err(constant) => return constant,
        }
    }
    item(input, inside)
}

/// The index that stands at `index` of an axis, by the definition of each mode, or else its constant.
pub fn folded<T: Copy>(mut index: isize, len: usize, edge: Edge<T>) -> Result<usize, T> {
    let len = len as isize;
    while index < 0 || index >= len {
        index = match (edge, index < 0) {
            (Edge::Constant(value), _) => return Err(value),
            (Edge::Wrap, _) => index.rem_euclid(len),
            (Edge::Reflect, true) => -1 - index,
            (Edge::Reflect, false) => 2 * len - 1 - index,
            (Edge::Mirror, true) if len > 1 => -index,
            (Edge::Mirror, false) if len > 1 => 2 * len - 2 - index,
            _ => index.clamp(0, len - 1),
        };
    }
    Ok(index as usize)
}
