//! Moves whole arrays to and from a cluster's processes.

use skel_core::layout::{Layout, count};
use skel_core::{Result, bail, error};
use skel_gpu::{Buffer, Gpu};
use skel_lang::Element;

use crate::array::{Backing, Memory, Residency, Split, Storage};
use crate::engine::Engine;
use crate::run::{Effect, Invocation};
use crate::source::Whole;
use crate::{Array, Cluster, Source, View, split};

/// Every process calls each of these, in the same order. Within one process they have little to do, since any array can be
/// run on a cluster and read.
impl<T: Element, const N: usize> Array<T, N> {
    /// Joins each process's own `block`, in order of rank. A block may have any number of rows.
    ///
    /// # Errors
    /// If the blocks differ on another axis.
    pub fn from_local(block: Self, cluster: &Cluster) -> Result<Self> {
        const { assert!(N > 0, "a scalar has no rows") };
        let own = match block.storage.local() {
            Some(_) => Err(error!(InvalidArgument, "a rank's own block cannot be split itself")),
            None => Ok(&[block.shape][..]),
        };
        let shapes = cluster.team.collect("from_local", own)?;
        if shapes.iter().any(|shape| shape[1..] != shapes[0][1..]) {
            bail!(Shape, "blocks of the shapes {shapes:?} make no array");
        }
        let mut shape = block.shape;
        shape[0] = shapes.iter().fold(0, |rows, shape| shape[0].saturating_add(rows));
        if count(&shape)? == 0 || cluster.ranks() == 1 {
            return block.reshape(shape);
        }
        let split = cluster.team.split(&shape, shapes.iter().map(|it| it.iter().product()));
        Ok(Self { storage: Storage::of_blocks(split, vec![block.storage]), shape })
    }

    /// Deals out the array that one process has, while all others pass `None`.
    ///
    /// # Errors
    /// If no process or several have one, or as [`Source::run`].
    pub fn scatter(whole: Option<&Self>, cluster: &Cluster) -> Result<Self> {
        let own = whole.map(|whole| (cluster.rank(), whole.shape));
        let offers = cluster.team.collect("scatter", Ok(own.as_slice()))?;
        let [(root, shape)] = offers[..] else {
            bail!(InvalidArgument, "{} ranks scatter, not one", offers.len());
        };
        if let Some(whole) = whole.filter(|_| cluster.ranks() == 1) {
            return whole.run(cluster);
        }
        let lens =
            (0..cluster.ranks()).map(|rank| if rank == root { shape.iter().product() } else { 0 });
        let none = Storage::<T>::new(Vec::new());
        let offer = Offer(cluster.team.split(&shape, lens), whole.map_or(&none, |it| &it.storage));
        // SAFETY: the root's block has all the items.
        let offer = unsafe { View::from_parts(Backing::Stored(&offer), Layout::row_major(shape)) };
        let mut dealt = cluster.full(shape, T::placeholder())?;
        offer.run_into(&mut dealt, cluster).map(|()| dealt)
    }

    /// The whole array in the process `root`, and `None` in the others.
    ///
    /// # Errors
    /// If there is no such process, its memory runs out, or a fault has spoilt any block.
    pub fn gather(&self, root: usize, cluster: &Cluster) -> Result<Option<Self>> {
        if root >= cluster.ranks() {
            bail!(InvalidArgument, "there is no rank {root} to gather on");
        }
        let whole = self.gather_on(root..root + 1, cluster)?;
        Ok((cluster.rank() == root).then_some(whole))
    }

    /// The whole array in every process.
    ///
    /// # Errors
    /// As [`gather`](Self::gather).
    pub fn all_gather(&self, cluster: &Cluster) -> Result<Self> {
        self.gather_on(0..cluster.ranks(), cluster)
    }

    /// On other `ranks`, what it gives must not be read.
    fn gather_on(&self, ranks: std::ops::Range<usize>, cluster: &Cluster) -> Result<Self> {
        let team = &cluster.team;
        let is_wanted = ranks.contains(&cluster.rank());
        let whole = Self::created(|array| {
            let request = &Whole(&self);
            let targets = &mut [array];
            let invocation = Invocation { request, targets, rank: N, effect: Effect::Create };
            Ok(split::run(invocation, team, cluster, Some(ranks))?.shape)
        });
        let is_good = |whole: &Self| if is_wanted { whole.read().map(drop) } else { Ok(()) };
        let own = whole.as_ref().map_err(Clone::clone).and_then(is_good);
        team.agree("gather", own).and(whole)
    }
}

/// A borrowed block, as a part of a split array.
struct Offer<'a>(Split, &'a dyn Memory);

impl Memory for Offer<'_> {
    fn host(&self) -> Result<*const u8> {
        unreachable!("only its cluster reads it")
    }

    fn device(&self, _: &Engine) -> Result<Buffer> {
        unreachable!("only its cluster reads it")
    }

    fn residency(&self, gpu: Option<&Gpu>) -> Residency {
        self.1.residency(gpu)
    }

    fn split(&self) -> Option<&Split> {
        Some(&self.0)
    }

    fn block(&self, _: usize) -> &dyn Memory {
        self.1
    }
}
