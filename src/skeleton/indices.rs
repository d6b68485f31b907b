//! Positions as items.

use skel_core::layout::{Dims, RANK, count};
use skel_core::{Result, Value};
use skel_cpu::{Access, Reader};
use skel_gpu::{Chain, Node};

use crate::Source;
use crate::backend::demand::Demand;
use crate::run::Run;

/// A source whose item at each position of `shape` is that position. It takes no memory.
///
/// ```
/// # use skel::prelude::*;
/// # let backend = Backend::auto()?;
/// let table = indices([2, 3]).map(f!(|[row, column]| 10 * row + column)).run(&backend)?;
/// assert_eq!(table.read()?, [0, 1, 2, 10, 11, 12]);
/// # Ok::<(), skel::Error>(())
/// ```
pub fn indices<const N: usize>(shape: [usize; N]) -> impl Source<N, Item = [usize; N]> {
    Indices(shape)
}

#[derive(Clone, Copy)]
struct Indices<const N: usize>([usize; N]);

impl<const N: usize> Source<N> for Indices<N> {
    type Item = [usize; N];

    fn shape(&self) -> Result<[usize; N]> {
        count(&self.0).map(|_| self.0)
    }

    fn weigh(&self, _: &mut Demand) {}

    fn reader(self, _: &Run) -> Result<impl Reader<Item = [usize; N]>> {
        Ok(self)
    }

    fn load(self, _: &Run, chain: &mut Chain) -> Result<Node> {
        Ok(chain.position(const { &<[usize; N]>::TYPE }))
    }
}

impl<const N: usize> Reader for Indices<N> {
    type Item = [usize; N];

    fn access(&self) -> Access {
        if N <= 1 { Access::Flat } else { Access::Rows }
    }

    #[inline(always)]
    unsafe fn get(&self, at: Dims, _: bool) -> [usize; N] {
        *at[RANK - N..].first_chunk().expect("N items are left")
    }
}
