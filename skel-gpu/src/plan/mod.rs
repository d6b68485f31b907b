//! Launch plans: which kernels a skeleton takes, and how their work is cut.

mod accumulators;
mod columns;
mod counting;
mod fft;
mod filter;
mod fused_rows;
mod fused_windows;
mod map;
mod map_patches;
mod overlap;
mod pairs;
mod partition;
mod patches;
mod product;
mod reduce;
mod repeat;
mod scan;
mod segments;
mod sort;
mod stockham;
mod sweep;
mod tile;
mod tile_states;
mod transpose;
mod tree;
mod unit;
mod update_at;
mod workspace;

pub use fused_rows::{FusedRows, RowStage};
pub use fused_windows::WindowStage;
pub use overlap::{Extended, Windows};
pub use patches::Stepping;
pub use product::{LEAST_SIDE, Product};
pub use repeat::Repeated;
pub use sweep::Recurrence;
pub(crate) use tile_states::TileStates;
pub use update_at::Feed;
pub use workspace::Workspace;

use std::cell::{Cell, RefCell};

use skel_core::counters::Tally;
use skel_core::ty::Type;
use skel_core::{Result, bail};
use smallvec::SmallVec;

use crate::command::Command;
use crate::kernel::Kernel;
use crate::tuning::{Tuning, packet_len};
use crate::{Buffer, Chain, Gpu, Job};

/// The most totals that a thread folds one after another. See `FAN_IN` in `reducer.h`.
const MAX_FAN_IN: usize = 64;

/// An associative operator. It need not have an identity.
pub struct Reducer {
    /// Gives the leftmost operand of each result. Partial results have none, and are never empty.
    pub start: Option<Chain>,
    /// Takes two operands.
    pub combine: Chain,
    /// Whether operands may be reordered.
    pub commutes: bool,
    /// Whether values are pairs `(mark, item)` that fold as in a segmented scan: the marks, 0 or 1 in a `u32`, are
    /// joined by `|`, and a marked value on the right hides the item on its left.
    pub is_segmented: bool,
}

impl Reducer {
    /// The same operator, for partial results.
    fn partial(&self) -> Self {
        Self { start: None, combine: self.combine.clone(), ..*self }
    }
}

impl<'a> Kernel<'a> {
    /// What `reducer.h` needs.
    fn reducer(self, reducer: &'a Reducer) -> Self {
        self.alias("Value", reducer.combine.result())
            .define("STARTS", reducer.start.is_some())
            .function("combine", &reducer.combine)
            .with(reducer.start.as_ref(), |kernel, start| kernel.function("initial", start))
    }
}

/// The launches of one skeleton. All are compiled and have their memory before the first is queued,
/// so a skeleton that a device cannot run leaves its target alone.
pub struct Plan<'a> {
    pub(crate) job: &'a Job<'a>,
    pub(crate) gpu: &'a Gpu,
    pub(crate) tally: &'a Tally,
    pub(crate) tuning: &'a Tuning,
    pub(crate) commands: RefCell<SmallVec<[Command; 2]>>,
    /// The threads that a kernel's block can have, if that was too few for the plan.
    pub(crate) thread_limit: Cell<Option<usize>>,
}

impl<'a> Plan<'a> {
    pub(crate) fn new(job: &'a Job, tuning: &'a Tuning) -> Self {
        let (commands, thread_limit) = Default::default();
        Self { job, gpu: job.gpu, tally: job.tally, tuning, commands, thread_limit }
    }

    pub(crate) fn scratch(&self, len: usize, item: &Type) -> Result<Buffer> {
        self.gpu.allocate(len, item.size(), self.tally)
    }

    pub(crate) fn push(&self, command: Command) {
        self.commands.borrow_mut().push(command);
    }

    pub(crate) fn launch(&self, mut kernel: Kernel) -> Result<()> {
        let Kernel { blocks, threads, .. } = kernel;
        if blocks == 0 {
            return Ok(());
        }
        if i32::try_from(blocks).is_err() {
            bail!(Unsupported, "this run takes {blocks} blocks, too many for one launch");
        }
        kernel.has_fast_math = self.job.options.has_fast_math;
        let program = self.gpu.program(&kernel, self.tally)?;
        if let Some(limit) = program.kernel.max_threads().filter(|&limit| limit < threads) {
            self.thread_limit.set(Some(limit));
            let device = &self.gpu.info().name;
            bail!(
                Unsupported,
                "{device} runs this kernel in blocks of {limit} threads, and it takes {threads}"
            );
        }
        self.push(Command::launch(&kernel, program, self)?);
        Ok(())
    }

    /// Whether `chains` are so slow and so short that every item deserves a thread.
    fn is_scarce(&self, chains: &[&Chain]) -> bool {
        chains.iter().any(|chain| chain.is_costly() && chain.items() < 16 * self.tuning.resident)
    }

    /// The items in a packet, such that the widest array of `chains` moves in one wide load.
    fn packet_len(&self, chains: &[&Chain]) -> usize {
        let widest = chains.iter().map(|chain| chain.widest_item()).max().unwrap_or(0);
        if self.is_scarce(chains) { 1 } else { packet_len(widest) }
    }
}

/// The longest packet, up to `packet`, that `len` is a multiple of.
fn dividing(packet: usize, len: usize) -> usize {
    1 << (packet | len).trailing_zeros()
}
