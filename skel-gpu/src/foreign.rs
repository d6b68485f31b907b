//! Memory that is shared with the user's own device code.

use skel_core::{Result, error};
use skel_device::raw::Raw;

use crate::{Buffer, Gpu};

impl Gpu {
    /// The driver's handles.
    pub fn raw(&self) -> Result<&dyn Raw> {
        self.device.raw().ok_or_else(|| error!(Unsupported, "{} has no driver", self.info().name))
    }

    /// The driver's handle for `buffer`.
    pub fn handle(&self, buffer: &Buffer) -> Result<u64> {
        self.raw()?.handle(buffer.used())
    }

    /// Somebody else's memory, which never joins the pool. `keeper` is dropped after its last use.
    ///
    /// # Safety
    /// As [`Raw::adopt`], for as long as `keeper` lives.
    pub unsafe fn adopt(
        &self,
        handle: u64,
        bytes: usize,
        keeper: Box<dyn Send + Sync>,
    ) -> Result<Buffer> {
        // SAFETY: the caller vouches for the memory, and the buffer holds its keeper.
        let memory = unsafe { self.raw()?.adopt(handle, bytes) }?;
        Ok(self.pool.adopt(memory, bytes, Some(keeper)))
    }
}
