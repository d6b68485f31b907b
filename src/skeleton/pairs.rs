//! The Cartesian product.

use skel_core::Result;

use crate::graph::tree::Paired;
use crate::graph::{Graph, Node};
use crate::{IntoSource, Source};

/// A matrix with `(rows[i], columns[j])` at `[i, j]`: SkePU's MapPairs.
///
/// Mapped and reduced along an axis, the product is never stored, and a device takes one side
/// through shared memory.
///
/// ```
/// # use skel::prelude::*;
/// # let backend = Backend::auto()?;
/// let (x, y) = (Vector::from(vec![1_i32, 9]), Vector::from(vec![4, 6, 7]));
/// let nearest = pairs(&x, &y).map(f!(|(x, y)| (x - y).abs())).min().along(1).run(&backend)?;
/// assert_eq!(nearest.read()?, [3, 2]);
/// # Ok::<(), skel::Error>(())
/// ```
pub fn pairs<A: IntoSource<1>, B: IntoSource<1>>(
    rows: A,
    columns: B,
) -> impl Source<2, Item = (A::Item, B::Item)> {
    Pairs(rows.into_source(), columns.into_source())
}

#[derive(Clone, Copy)]
struct Pairs<A, B>(A, B);

impl<A: Source<1>, B: Source<1>> Source<2> for Pairs<A, B> {
    type Item = (A::Item, B::Item);
    type Tree = Paired<A::Item, B::Item>;

    fn lower<'g, const SHARED: bool>(&self, graph: &mut Graph<'g>) -> Result<Node<Self::Tree, 2>>
    where
        Self: 'g,
    {
        let (rows, columns) = (self.0.operand::<SHARED>(graph)?, self.1.operand::<SHARED>(graph)?);
        graph.pairs(rows, columns)
    }
}
