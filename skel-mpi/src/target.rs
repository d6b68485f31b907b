//! What skeletons write.

use skel::{Element, Func, Result, Target as _, f};

use crate::source::{Rows, fit};
use crate::{Array, Cluster, Source, ViewMut, indices};

/// Where results go: `&mut Array`, or a [`ViewMut`]. This trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a distributed target of rank {N}",
    note = "borrow a `skel_mpi::Array` mutably, as in `&mut y`"
)]
pub trait Target<const N: usize>: Sized + Sealed {
    /// The type of its items.
    type Item: Element;

    /// Replaces each item by `function(item)`.
    #[allow(clippy::type_complexity)]
    fn update(
        mut self,
        function: impl Func<(Self::Item,), Self::Item>,
    ) -> Update<
        Self,
        impl Source<N, Item = [usize; N]>,
        impl Func<(Self::Item, [usize; N]), Self::Item>,
        N,
    > {
        // If there is no shape, the run reports why.
        let shape = self.open().layout().map_or([0; N], |layout| layout.0);
        self.update_with(indices(shape), f!(|item, _| function.call((item,))))
    }

    /// Replaces each item by `function(item, other)`, with the item of `source` at its position.
    fn update_with<S: Source<N>, F>(self, source: S, function: F) -> Update<Self, S, F, N>
    where
        F: Func<(Self::Item, S::Item), Self::Item>,
    {
        Update { target: self, source, function }
    }

    #[doc(hidden)]
    fn open(&mut self) -> ViewMut<'_, Self::Item, N>;
}

pub trait Sealed {}

impl<T, const N: usize> Sealed for &mut Array<T, N> {}
impl<T, const N: usize> Sealed for ViewMut<'_, T, N> {}

impl<T: Element, const N: usize> Target<N> for &mut Array<T, N> {
    type Item = T;

    fn open(&mut self) -> ViewMut<'_, T, N> {
        self.slice_mut([..; N])
    }
}

impl<T: Element, const N: usize> Target<N> for ViewMut<'_, T, N> {
    type Item = T;

    fn open(&mut self) -> ViewMut<'_, T, N> {
        ViewMut(self.0, self.1)
    }
}

/// A change to a target. See [`Target::update`].
#[must_use = "a skeleton does nothing until it is run"]
pub struct Update<D, S, F, const N: usize> {
    target: D,
    source: S,
    function: F,
}

impl<D: Target<N>, S: Source<N>, F, const N: usize> Update<D, S, F, N>
where
    F: Func<(D::Item, S::Item), D::Item>,
{
    /// Makes the change.
    ///
    /// # Errors
    /// As [`Source::run_into`].
    pub fn run(mut self, cluster: &Cluster) -> Result<()> {
        cluster.collective(("update", self.source.shape().ok()), || {
            let mut target = self.target.open();
            let split = fit(self.source, target.layout()?)?;
            let (source, block) =
                (self.source.ready(&split, cluster)?, split.block(cluster.rank()));
            let update = target.rows(block.clone()).update_with(source.rows(block), self.function);
            update.run(cluster.backend())
        })
    }
}
