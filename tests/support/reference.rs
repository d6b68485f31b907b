//! Map, Reduce and Scan as plain loops.

use skel::prelude::*;

/// `item(position)` at every position of `shape`, in row-major order.
pub fn tabulate<T, const N: usize>(shape: [usize; N], item: impl FnMut([usize; N]) -> T) -> Vec<T> {
    let position = |mut n: usize| {
        let mut at = [0; N];
        for axis in (0..N).rev() {
            (at[axis], n) = (n % shape[axis], n / shape[axis]);
        }
        at
    };
    (0..shape.iter().product()).map(position).map(item).collect()
}

/// The same as an array.
pub fn array<T: Element, const N: usize>(
    shape: [usize; N],
    item: impl FnMut([usize; N]) -> T,
) -> Array<T, N> {
    Array::from_vec(shape, tabulate(shape, item)).unwrap()
}

/// The number of the item at a position.
pub fn flat<const N: usize>(at: [usize; N], shape: [usize; N]) -> usize {
    (0..N).fold(0, |n, axis| n * shape[axis] + at[axis])
}

/// The item at a position.
pub fn item<T: Element, const N: usize>(array: &Array<T, N>, at: [usize; N]) -> T {
    array.read().unwrap()[flat(at, array.shape())]
}

/// `function` of each item.
pub fn map<T: Element, U, const N: usize>(
    array: &Array<T, N>,
    function: impl Fn(T) -> U,
) -> Vec<U> {
    array.read().unwrap().iter().map(|&item| function(item)).collect()
}

/// The item numbers of each line along `axis`, or of the one line that holds all items.
pub fn lines(shape: &[usize], axis: Option<usize>) -> impl Iterator<Item = Vec<usize>> + use<> {
    let count = |axes: &[usize]| axes.iter().product::<usize>();
    let (outer, len, inner) = match axis {
        Some(axis) => (count(&shape[..axis]), shape[axis], count(&shape[axis + 1..])),
        None => (1, count(shape), 1),
    };
    (0..outer * inner).map(move |line| {
        let first = line / inner * len * inner + line % inner;
        (0..len).map(|n| first + n * inner).collect()
    })
}

/// Folds each line from left to right.
pub fn reduce<T: Element, const N: usize>(
    array: &Array<T, N>,
    axis: Option<usize>,
    start: T,
    combine: fn(T, T) -> T,
) -> Vec<T> {
    let items = array.read().unwrap();
    let fold = |line: Vec<usize>| line.iter().fold(start, |total, &n| combine(total, items[n]));
    lines(&array.shape(), axis).map(fold).collect()
}

/// One of the four orders of a scan.
#[derive(Clone, Copy, Debug)]
pub struct Order {
    pub exclusive: bool,
    pub backward: bool,
}

impl Order {
    pub const PLAIN: Self = Self { exclusive: false, backward: false };
    pub const OPPOSITE: Self = Self { exclusive: true, backward: true };
    pub const ALL: [Self; 4] = [
        Self::PLAIN,
        Self { exclusive: true, backward: false },
        Self { exclusive: false, backward: true },
        Self::OPPOSITE,
    ];

    /// `scan` in this order.
    pub fn of<S, T, F, const N: usize>(
        self,
        scan: skel::Scan<S, T, F, N>,
    ) -> skel::Scan<S, T, F, N> {
        let scan = if self.exclusive { scan.exclusive() } else { scan };
        if self.backward { scan.backward() } else { scan }
    }
}

/// Scans each line.
pub fn scan<T: Element, const N: usize>(
    array: &Array<T, N>,
    axis: Option<usize>,
    order: Order,
    start: T,
    combine: fn(T, T) -> T,
) -> Vec<T> {
    segmented_scan(array, &vec![false; array.len()], axis, order, start, combine)
}

/// Scans each segment of each line. A segment starts where `starts` is set.
pub fn segmented_scan<T: Element, const N: usize>(
    array: &Array<T, N>,
    starts: &[bool],
    axis: Option<usize>,
    order: Order,
    start: T,
    combine: fn(T, T) -> T,
) -> Vec<T> {
    let mut items = array.read().unwrap().to_vec();
    for mut line in lines(&array.shape(), axis) {
        for segment in line.chunk_by_mut(|_, &next| !starts[next]) {
            if order.backward {
                segment.reverse();
            }
            let mut seen = None;
            for &mut n in segment {
                let before = seen;
                let item = items[n];
                let extend =
                    |seen| if order.backward { combine(item, seen) } else { combine(seen, item) };
                seen = Some(seen.map_or(item, extend));
                let covered = if order.exclusive { before } else { seen };
                items[n] = covered.map_or(start, |fold| combine(start, fold));
            }
        }
    }
    items
}
