//! An array in blocks.

use std::ops::Range;

use skel::f;
use skel_core::{Element, Result, error};

use crate::split::{Split, row_len, with_rows};
use crate::{Cluster, Source, indices};

/// An array that is split among the ranks, in one block of rows each. A row is an index of the
/// first axis. Each block is an ordinary [`skel::Array`], which stays on its rank's device.
pub struct Array<T, const N: usize> {
    pub(crate) local: skel::Array<T, N>,
    pub(crate) split: Split,
    pub(crate) rank: usize,
}

/// An [`Array`] with one axis.
pub type Vector<T> = Array<T, 1>;
/// An [`Array`] with two axes.
pub type Matrix<T> = Array<T, 2>;
/// An [`Array`] with three axes.
pub type Tensor3<T> = Array<T, 3>;
/// An [`Array`] with four axes.
pub type Tensor4<T> = Array<T, 4>;

impl<T: Element, const N: usize> Array<T, N> {
    /// An array with `value` throughout.
    ///
    /// # Errors
    /// If a rank's memory runs out.
    pub fn full(shape: [usize; N], value: T, cluster: &Cluster) -> Result<Self> {
        indices(shape).map(f!(|_| value)).run(cluster)
    }

    /// Joins each rank's own `block`, in order of rank. A block may have any number of rows.
    ///
    /// # Errors
    /// If the blocks differ on another axis.
    pub fn from_local(block: skel::Array<T, N>, cluster: &Cluster) -> Result<Self> {
        cluster.collective("from_local", || {
            let shapes = cluster.all_gather("shapes", block.shape())?;
            if shapes.iter().any(|shape| shape[1..] != shapes[0][1..]) {
                return Err(error!(Shape, "blocks of the shapes {shapes:?} make no array"));
            }
            let split = Split::of_lengths(shapes.iter().map(|shape| shape[0]));
            Ok(Self { local: block, split, rank: cluster.rank() })
        })
    }

    /// Deals out the array that one rank has, while all others pass `None`.
    ///
    /// # Errors
    /// If no rank or several have one, or memory runs out.
    pub fn scatter(whole: Option<&skel::Array<T, N>>, cluster: &Cluster) -> Result<Self> {
        cluster.collective("scatter", || {
            let offer = whole.map_or((false, [0; N]), |whole| (true, whole.shape()));
            let offers = cluster.all_gather("offers", offer)?.into_iter().enumerate();
            let roots: Vec<_> = offers.filter(|(_, (has_one, _))| *has_one).collect();
            let [(root, (_, shape))] = roots[..] else {
                return Err(error!(InvalidArgument, "{} ranks scatter, not one", roots.len()));
            };
            let (split, rank, width) = (cluster.split(shape[0]), cluster.rank(), row_len(shape));
            let mut parcels = Vec::new();
            if let Some(items) = whole.map(skel::Array::read).transpose()? {
                let part = |rows: Range<usize>| &items[rows.start * width..rows.end * width];
                parcels.extend(split.blocks().map(|(rank, rows)| (rank, part(rows))));
            }
            let rows = split.block(rank).len();
            let items = cluster.exchange(&split, &parcels, &[(root, rows * width)], || Ok(()))?;
            Ok(Self { local: skel::Array::from_vec(with_rows(shape, rows), items)?, split, rank })
        })
    }

    /// The whole array on the rank `root`, and `None` on the others.
    ///
    /// # Errors
    /// If there is no such rank, its memory runs out, or a fault has spoilt any block.
    pub fn gather(&self, root: usize, cluster: &Cluster) -> Result<Option<skel::Array<T, N>>> {
        cluster.collective(("gather", root), || {
            if root >= cluster.ranks() {
                return Err(error!(InvalidArgument, "there is no rank {root} to gather on"));
            }
            self.collect_on(root..root + 1, cluster)
        })
    }

    /// The whole array, on each of `ranks`.
    pub(crate) fn collect_on(
        &self,
        ranks: Range<usize>,
        cluster: &Cluster,
    ) -> Result<Option<skel::Array<T, N>>> {
        let (own, shape, receives) = (self.local.read()?, self.shape(), ranks.contains(&self.rank));
        let parcels: Vec<_> = ranks.clone().map(|rank| (rank, own)).collect();
        let senders = self.split.blocks().map(|(rank, rows)| (rank, rows.len() * row_len(shape)));
        let senders: Vec<_> = senders.filter(|_| receives).collect();
        let items = cluster.exchange((shape, &self.split, ranks), &parcels, &senders, || Ok(()))?;
        receives.then(|| skel::Array::from_vec(shape, items)).transpose()
    }

    /// The shape of the whole.
    pub fn shape(&self) -> [usize; N] {
        with_rows(self.local.shape(), self.split.rows())
    }

    /// The rows that this rank holds.
    pub fn rows(&self) -> Range<usize> {
        self.split.block(self.rank)
    }

    /// This rank's block, to read or to give to any of Skel's skeletons.
    pub fn local(&self) -> &skel::Array<T, N> {
        &self.local
    }

    /// This rank's block, to write to.
    pub fn local_mut(&mut self) -> skel::ViewMut<'_, T, N> {
        self.local.view_mut()
    }

    /// This rank's block.
    pub fn into_local(self) -> skel::Array<T, N> {
        self.local
    }
}

/// Clones this rank's block, as [`skel::Array`] does. No other rank takes part.
impl<T: Element, const N: usize> Clone for Array<T, N> {
    fn clone(&self) -> Self {
        Self { local: self.local.clone(), split: self.split.clone(), rank: self.rank }
    }
}

impl<T: Element, const N: usize> std::fmt::Debug for Array<T, N> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Array").field("shape", &self.shape()).field("rows", &self.rows()).finish()
    }
}
