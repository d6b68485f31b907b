//! The memory through which the blocks of a single-pass kernel tell each other their totals.

use skel_core::ty::Type;
use skel_core::{Result, lock};

use crate::kernel::Kernel;
use crate::{Buffer, Plan};

/// Every word in it carries the epoch of the launch that wrote it, so no launch needs it cleared.
#[derive(Default)]
pub(crate) struct TileStates {
    buffer: Option<Buffer>,
    epoch: u32,
}

impl Plan<'_> {
    /// Launches a kernel that is built on `tile_states.h`, whose tiles have totals of this type.
    pub(super) fn launch_with_states(&self, kernel: Kernel, total: &Type) -> Result<()> {
        // A slot has a 32-byte sector to itself: packed is 15% slower.
        let slot_words = total.size().div_ceil(4).next_multiple_of(4).max(4);
        // One for each node of the look-back's tree.
        let slots = kernel.blocks + kernel.blocks.div_ceil(self.tuning.warp - 1);
        let bytes = slots * slot_words * size_of::<u64>();
        let (states, epoch) = self.tile_states(bytes)?;
        let kernel = kernel.define("SLOT_WORDS", slot_words).uniform("epoch", epoch);
        let mut kernel = kernel.buffer("states", "volatile u64", &states);
        // Both come first, where a replay can find and replace them.
        kernel.uniforms.rotate_right(1);
        kernel.buffers.rotate_right(1);
        kernel.state_bytes = bytes;
        self.launch(kernel)
    }

    /// Room for so many `bytes`, and an epoch that no word of them carries.
    pub(crate) fn tile_states(&self, bytes: usize) -> Result<(Buffer, usize)> {
        let mut states = lock(&self.gpu.tile_states);
        let buffer = match &states.buffer {
            Some(buffer) if buffer.bytes() >= bytes && states.epoch < u32::MAX => buffer.clone(),
            _ => {
                let buffer = self.gpu.allocate(bytes, 1, self.tally)?;
                self.gpu.device.zero(buffer.memory(), buffer.bytes())?;
                *states = TileStates { buffer: Some(buffer.clone()), epoch: 0 };
                buffer
            }
        };
        states.epoch += 1;
        Ok((buffer, states.epoch as usize))
    }
}
