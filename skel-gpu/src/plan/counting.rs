//! Counts and places, for the skeletons that move items.

use skel_core::Result;
use skel_core::ir::Recipe;
use skel_core::layout::{Lines, ScanOrder};
use skel_core::ty::Type;
use skel_lang::library::operators::Add;
use skel_lang::{Integer, Value, stage};

use super::Reducer;
use crate::{Buffer, Chain, Plan, Workspace};

/// A table of counts on the device.
pub(super) struct Counts {
    table: Workspace,
    /// Whether they need 64 bits.
    is_wide: bool,
}

impl Counts {
    /// Room for `len` counts, which add up to at most `total`.
    pub fn new(plan: &Plan, len: usize, total: usize) -> Result<Self> {
        let is_wide = u32::try_from(total).is_err();
        let mut table = plan.workspace(len, if is_wide { &u64::TYPE } else { &u32::TYPE })?;
        // It is scanned in place.
        table.source.arrays[0].is_target = true;
        Ok(Self { table, is_wide })
    }

    pub fn buffer(&self) -> &Buffer {
        self.table.buffer()
    }

    /// The type of one.
    pub fn item(&self) -> &'static Type {
        self.table.source.result()
    }

    /// Makes every count 0.
    pub fn clear(&self, plan: &Plan) -> Result<()> {
        let zero = if self.is_wide { Chain::constant(&0_u64) } else { Chain::constant(&0_u32) };
        plan.fill(zero, &self.table.sink)
    }

    /// Replaces each count by the sum of those before it.
    pub fn scan(&self, plan: &Plan) -> Result<()> {
        let reducer = if self.is_wide { sum::<u64>() } else { sum::<u32>() };
        let Workspace { source, sink } = &self.table;
        let order = ScanOrder { exclusive: true, backward: false };
        plan.scan(source, Lines::whole(source.items()), order, &reducer, sink)
    }
}

fn sum<T: Integer>() -> Reducer {
    let mut combine = Chain::default();
    let operands = [combine.argument(const { &T::TYPE }), combine.argument(const { &T::TYPE })];
    let stage = || stage::function(|| <T as Add>::__staged_add(stage::param(), stage::param()));
    combine.call(Recipe::new::<(Counts, T)>(const { &T::TYPE }, stage), None, &operands);
    Reducer {
        start: Some(Chain::constant(&T::zero())),
        combine,
        commutes: true,
        is_segmented: false,
    }
}
