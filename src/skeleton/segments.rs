//! Reduce, over the segments between offsets.

use skel_core::{Result, bail};
use skel_lang::{Element, Integer, Number};

use super::{Lazy, lazy};
use crate::graph::tree::Leaf;
use crate::graph::{Graph, Node, Skeleton};
use crate::{Func, IntoSource, Reduce, Source, f};

impl<S: Source<1, Item = T>, T: Element, F: Func<(T, T), T>> Reduce<S, T, F, 1> {
    /// Folds the items between each two neighbouring `offsets`, as the rows of a CSR matrix lie.
    /// The work is balanced however uneven the segments are, and an empty one gives the start value.
    ///
    /// Offsets that fall, or that pass the last item, are a fault.
    ///
    /// ```
    /// # use skel::prelude::*;
    /// # let backend = Backend::auto()?;
    /// let (x, offsets) = (Vector::from(vec![1, 2, 3, 4]), Vector::from(vec![0_u32, 3, 3, 4]));
    /// assert_eq!(x.sum().segments(&offsets).run(&backend)?.read()?, [6, 0, 4]);
    /// # Ok::<(), skel::Error>(())
    /// ```
    pub fn segments<I: Integer>(
        self,
        offsets: impl IntoSource<1, Item = I>,
    ) -> Lazy<impl Source<1, Item = T>, T> {
        lazy(Segments(self, offsets.into_source().map(f!(|offset| usize::of(offset)))))
    }
}

#[derive(Clone, Copy)]
struct Segments<R, O>(R, O);

impl<S, T: Element, F: Func<(T, T), T>, O> Source<1> for Segments<Reduce<S, T, F, 1>, O>
where
    S: Source<1, Item = T>,
    O: Source<1, Item = usize>,
{
    type Item = T;
    type Tree = Leaf<T>;

    fn lower<'g, const SHARED: bool>(&self, graph: &mut Graph<'g>) -> Result<Node<Self::Tree, 1>>
    where
        Self: 'g,
    {
        let Self(Reduce { source, reducer }, offsets) = self;
        let items = source.operand::<SHARED>(graph)?;
        let offsets = offsets.operand::<SHARED>(graph)?;
        let Some(segments) = graph.shape(offsets)[0].checked_sub(1) else {
            bail!(Shape, "there are no offsets; n segments take n + 1");
        };
        let reducer = reducer.lower(graph);
        let fold = Skeleton::Segments(reducer.erased());
        graph.skeleton(fold, &[items.id, offsets.id], [segments], move |call| {
            let offsets = (call.nth_input(1, offsets).0, call.results.len);
            let reducer = reducer.on_host(&call)?;
            call.cpu.reduce_segments(call.input(items), offsets, reducer, call.output())
        })
    }
}
