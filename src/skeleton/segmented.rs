//! Segmented scans, as plain scans of items that carry a flag.

use skel_core::layout::Lines;
use skel_core::{Result, bail};
use skel_lang::Element;

use super::reducer::Reducer;
use crate::graph::tree::Tree;
use crate::graph::{Graph, Node, Operand};
use crate::{Func, Scan, Source, f, indices};

/// Where a scan starts afresh. It is a type, so that a plain scan compiles none of this file.
pub trait Restarts<const N: usize>: Copy + Send + Sync {
    /// These restarts, and one at the start of each line.
    type Along: Restarts<N>;

    fn along(self) -> Self::Along;

    fn lower<'g, R: Tree + 'g, F: Func<(R::Item, R::Item), R::Item> + 'g>(
        scan: Scan<Node<R, N>, R::Item, F, N, Self>,
        graph: &mut Graph<'g>,
    ) -> Result<Operand<R::Item, N>>
    where
        Self: 'g;
}

#[derive(Clone, Copy)]
pub struct Never;

#[derive(Clone, Copy)]
pub struct LineStarts;

#[derive(Clone, Copy)]
pub struct Flags<G>(pub(super) G);

impl<const N: usize> Restarts<N> for Never {
    type Along = LineStarts;

    fn along(self) -> LineStarts {
        LineStarts
    }

    fn lower<'g, R: Tree + 'g, F: Func<(R::Item, R::Item), R::Item> + 'g>(
        scan: Scan<Node<R, N>, R::Item, F, N, Self>,
        graph: &mut Graph<'g>,
    ) -> Result<Operand<R::Item, N>>
    where
        Self: 'g,
    {
        scan.of(graph.operand(scan.source)).lower_lines(graph)
    }
}

impl<const N: usize> Restarts<N> for LineStarts {
    type Along = Self;

    fn along(self) -> Self {
        self
    }

    fn lower<'g, R: Tree + 'g, F: Func<(R::Item, R::Item), R::Item> + 'g>(
        scan: Scan<Node<R, N>, R::Item, F, N, Self>,
        graph: &mut Graph<'g>,
    ) -> Result<Operand<R::Item, N>>
    where
        Self: 'g,
    {
        let shape = graph.shape(scan.source);
        // The CPU takes rows as they are, but a cluster has the same skeletons on every machine.
        let wants_flags = graph.gpu.is_some() || graph.is_split;
        match scan.axis {
            Some(axis) if wants_flags && are_rows(Lines::along(&shape, axis)?) => {
                flagged(Scan { axis: None, ..scan }, line_starts(shape, axis), graph)
            }
            _ => scan.of(graph.operand(scan.source)).lower_lines(graph),
        }
    }
}

impl<G: Source<N, Item = bool>, const N: usize> Restarts<N> for Flags<G> {
    type Along = Self;

    fn along(self) -> Self {
        self
    }

    fn lower<'g, R: Tree + 'g, F: Func<(R::Item, R::Item), R::Item> + 'g>(
        scan: Scan<Node<R, N>, R::Item, F, N, Self>,
        graph: &mut Graph<'g>,
    ) -> Result<Operand<R::Item, N>>
    where
        Self: 'g,
    {
        let flags = scan.restarts.0.lower::<false>(graph)?;
        let shape = graph.shape(scan.source);
        let lines = Lines::of(&shape, scan.axis)?;
        let other = graph.shape(flags);
        if other != shape {
            bail!(Shape, "a scan of shape {shape:?} cannot take flags of shape {other:?}");
        }
        if const { N > 1 }
            && let Some(axis) = scan.axis
            && are_rows(lines)
        {
            let flags = flags.zip(line_starts(shape, axis)).map(f!(|(a, b)| a | b));
            return flagged(Scan { axis: None, ..scan }, flags, graph);
        }
        flagged(scan, flags, graph)
    }
}

/// Rows follow each other in memory, so a device scans them fastest as segments of one line, however short.
fn are_rows(lines: Lines) -> bool {
    lines.inner == 1 && lines.outer > 1
}

fn line_starts<const N: usize>(shape: [usize; N], axis: usize) -> impl Source<N, Item = bool> {
    // A mask, since indexing by `axis` would push the position out of registers.
    let mask: [usize; N] = std::array::from_fn(|n| if n == axis { usize::MAX } else { 0 });
    indices(shape).map(f!(|at| {
        let mut any = 0;
        for axis in 0..N {
            any |= at[axis] & mask[axis];
        }
        any == 0
    }))
}

/// Marks a stretch at whose first item a segment starts.
const STARTS: u32 = 1;
/// Marks a stretch in which one starts later.
const IS_CUT: u32 = 2;
/// Marks a stretch that ends where a segment starts. Only an inclusive scan's start value does not.
const STOPS: u32 = 4;

fn flagged<'g, T: Element, const N: usize, C: 'g>(
    scan: Scan<impl Source<N, Item = T> + 'g, T, impl Func<(T, T), T> + 'g, N, C>,
    flags: impl Source<N, Item = bool> + 'g,
    graph: &mut Graph<'g>,
) -> Result<Operand<T, N>> {
    let Scan { source, reducer: Reducer { name, start, combine, .. }, order, axis, .. } = scan;
    let flags = flags.lower::<false>(graph)?;
    // Marks are words, since a GPU would spend registers on packing anything narrower.
    let items = flags.zip(source);
    if order.backward {
        // A stretch is its marks, and the fold up to the first start after its first item.
        let items =
            items.map(f!(|(starts, item)| (if starts { STARTS | STOPS } else { STOPS }, item)));
        let join = f!(|a: (u32, T), b: (u32, T)| {
            if (a.0 & IS_CUT) | (b.0 & STARTS & (a.0 / STOPS)) != 0 {
                (a.0 | IS_CUT, a.1)
            } else {
                (a.0 | b.0, combine.call((a.1, b.1)))
            }
        });
        let first = (if order.exclusive { STOPS } else { 0 }, start);
        let folds = Scan { order, axis, ..items.scan(first, join) };
        return folds.map(f!(|(_, fold)| fold)).operand::<false>(graph);
    }
    // A stretch is whether a segment starts in it, and the fold from the last such start.
    let items = items.map(f!(|(starts, item)| {
        if starts { (STARTS, combine.call((start, item))) } else { (0, item) }
    }));
    let join = f!(|a: (u32, T), b: (u32, T)| (
        a.0 | b.0,
        if b.0 != 0 { b.1 } else { combine.call((a.1, b.1)) }
    ));
    let mut folds = Scan { order, axis, ..items.scan((0, start), join) };
    folds.reducer.name = name;
    folds.reducer.is_segmented = true;
    let folds = folds.operand::<false>(graph)?;
    if order.exclusive {
        folds
            .zip(flags)
            .map(f!(|((_, fold), starts)| if starts { start } else { fold }))
            .operand::<false>(graph)
    } else {
        folds.map(f!(|(_, fold)| fold)).operand::<false>(graph)
    }
}
