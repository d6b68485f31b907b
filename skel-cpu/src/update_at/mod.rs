//! Folds `(index, value)` pairs into a target. How an index's values are grouped depends on the sizes
//! alone, so the bits are the same on any number of threads.

mod operator;
mod owners;
mod parts;
mod totals;

use std::sync::Mutex;

use skel_core::{Result, fault};
use skel_lang::Element;

use crate::Reader;
use crate::inlined::Inlined;
use crate::pieces::{Output, cut, piece_len};
use crate::pool::{Cpu, GRAIN};
use crate::sort::Workspace;
pub use operator::Operator;
use owners::{Owner, RANGES_PER_THREAD};
use parts::Parts;
use totals::FIRST_FAN_IN;

impl Cpu {
    /// Folds `pairs`, whose indices are in range, into a `target` of so many `indices`, as if in order.
    pub fn update_at<T: Element>(
        &self,
        pairs: &Inlined<impl Reader<Item = (usize, T)>>,
        combine: impl Fn(T, T) -> T + Sync,
        operator: Operator,
        (target, indices): (Workspace<T>, usize),
    ) -> Result<()> {
        if let Some(totals) = (Parts { cpu: self, pairs, indices }).totals(operator, &combine)? {
            let mut owner = Owner::new(target, 0..indices, false, &combine);
            return Ok(fault::catch(|| owner.fold(&totals[..]))?);
        }
        let regroups = operator.rounds::<T>() && pairs.len > FIRST_FAN_IN.into();
        let owner = |range| Owner::new(target, range, regroups, &combine);
        if self.threads() == 1 || pairs.len < 4 * GRAIN && !pairs.input.is_costly() {
            return Ok(fault::catch(|| {
                let mut owner = owner(0..indices);
                owner.fold((pairs, 0..pairs.len));
                owner.finish();
            })?);
        }
        let range_len = indices.div_ceil(RANGES_PER_THREAD * self.threads()).next_power_of_two();
        let owners = cut(0..indices.max(1), range_len).map(|range| Mutex::new(owner(range)));
        self.by_owners(pairs, &owners.collect::<Vec<_>>(), range_len)
    }

    /// Makes `value` each of the `len` items of `target`.
    pub fn fill<T: Element>(&self, target: &dyn Output<T>, len: usize, value: T) -> Result<()> {
        let piece = vec![value; piece_len::<T>().min(len)];
        self.share(len, GRAIN, &|share| {
            for range in cut(share, piece_len::<T>()) {
                // SAFETY: the shares do not overlap.
                unsafe { target.deliver(range.start, &piece[..range.len()]) }
            }
        })
    }
}
