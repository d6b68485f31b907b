//! A stable partition, in one pass for each digit of the bucket's number.

use skel_core::Result;
use skel_core::digits::Digits;
use skel_lang::Element;
use skel_lang::library::bounds::check_bucket;

use super::update::Change;
use crate::func::{Body, Function};
use crate::graph::tree::{Leaf, Tree};
use crate::graph::{Comparator, Graph, Node, Operand, Skeleton, binary};
use crate::{Func, Source, f};

/// Without a `source`, it is a change of a target.
#[derive(Clone, Copy)]
pub struct Partition<S, F> {
    pub(crate) source: S,
    pub(crate) buckets: usize,
    pub(crate) bucket: F,
}

impl<S: Source<N>, F: Func<(S::Item,), usize>, const N: usize> Source<N> for Partition<S, F> {
    type Item = S::Item;
    type Tree = Leaf<S::Item>;

    fn lower<'g, const SHARED: bool>(&self, graph: &mut Graph<'g>) -> Result<Node<Self::Tree, N>>
    where
        Self: 'g,
    {
        let items = self.source.operand::<SHARED>(graph)?;
        partition(items, self.buckets, self.bucket, Digits::of(self.buckets, 1), graph)
    }
}

impl<T: Element, F: Func<(T,), usize>, const N: usize> Change<T, N> for Partition<(), F> {
    fn lower<'g, R: Tree<Item = T> + 'g>(
        &'g self,
        target: Node<R, N>,
        graph: &mut Graph<'g>,
    ) -> Result<Operand<T, N>> {
        // The items go to the spare and back.
        let digits = Digits::of(self.buckets, 2);
        partition(graph.operand(target), self.buckets, self.bucket, digits, graph)
    }
}

fn partition<'g, T: Element, const N: usize>(
    items: Operand<T, N>,
    buckets: usize,
    bucket: impl Func<(T,), usize> + 'g,
    digits: Digits,
    graph: &mut Graph<'g>,
) -> Result<Operand<T, N>> {
    // Each bucket is found to count and again to move, and only needs checking once. Asked twice,
    // the user's `Func` could give two functions, so this copies the one that it gives.
    let bucket = f!(|item: T| bucket.call((item,)));
    let checked = f!(|item: T| {
        let number = bucket.call((item,));
        check_bucket(number, buckets);
        number
    });
    let (checked, plain) = (graph.body(&checked), graph.body(&bucket));
    let functions = [Function::new::<_, (T,), _>(checked), Function::new::<_, (T,), _>(plain)];
    let less = graph.keep(binary(functions[1], move || {
        let bucket = plain.on_host()?.unary();
        Ok(move |a: T, b: T| bucket(a) < bucket(b))
    }));
    let partition = Skeleton::Partition(functions, digits, Comparator { less, lists: None });
    graph.skeleton(partition, &[items.id], graph.shape(items), move |call| {
        let (items, len) = call.input(items);
        let buckets = (checked.on_host()?.unary(), plain.on_host()?.unary());
        let sides = call.skeleton.has_spare().then(|| call.sides());
        call.cpu.partition(items, len, buckets, digits, sides, call.output())
    })
}
