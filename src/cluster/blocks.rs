//! Lets a program treat each member's block in a way of its own.

use skel_core::Result;
use skel_core::layout::Layout;
use skel_lang::Element;

use crate::array::{Backing, Split};
use crate::{Backend, Source, Vector, View, split};

impl Backend {
    /// How many backends share its runs, in all processes. That is 1, unless it is a [`Cluster`](crate::Cluster)'s.
    pub fn members(&self) -> usize {
        self.team.as_ref().map_or(1, |team| team.members())
    }

    /// Has each member call `work` with its block of `items`, the row-major number of the first of those, and its own backend.
    /// Gives every process all that they give, in order. It is for what is found block by block, such as candidates.
    ///
    /// ```
    /// # use skel::prelude::*;
    /// let cluster = Cluster::new(["cpu:1".parse()?, "cpu:1".parse()?])?;
    /// let x = Vector::from(vec![1, 2, 3, 4]);
    /// let firsts = cluster.flat_map_blocks(x.view(), |block, _, own| block.slice([..1]).run(own))?;
    /// assert_eq!(firsts, [1, 3]);
    /// # Ok::<(), skel::Error>(())
    /// ```
    ///
    /// # Errors
    /// The first that `work` gives, or as [`Source::run`].
    pub fn flat_map_blocks<T: Element, R: Element, const N: usize>(
        &self,
        items: View<T, N>,
        work: impl Fn(View<T, 1>, usize, &Self) -> Result<Vector<R>> + Sync,
    ) -> Result<Vec<R>> {
        let array = items.erased()?;
        let copy = &mut None;
        let len = array.layout.items();
        let split_of = |backing| split::of(backing, self.team.as_ref()?);
        let is_all =
            |split: &Split| split.bounds[split.members()] == len && array.layout.is_contiguous();
        let backing = match split_of(array.backing).is_some_and(is_all) {
            true => array.backing,
            false => copy.insert(Source::reshape(items, [len]).run(self)?).view().erased()?.backing,
        };
        // SAFETY: it is called with memory that has so many of the items.
        let flat = |backing, len| unsafe { View::from_parts(backing, Layout::row_major([len])) };
        let (Some(team), Backing::Stored(memory), Some(split)) =
            (&self.team, backing, split_of(backing))
        else {
            let own = self.team.as_ref().map_or(self, |team| &team.own[0]);
            return work(flat(backing, len), 0, own)?.into_vec();
        };
        let found = team.each("blocks", team.members_of(self), |own, post| {
            let [first, end] = [0, 1].map(|n| split.bounds[post.member() + n]);
            let block = Backing::Stored(memory.block(post.member()));
            work(flat(block, end - first), first, &own)?.into_vec()
        });
        let own = found.map(|found| found.concat());
        team.collect("blocks", own.as_deref().map_err(Clone::clone))
    }
}
