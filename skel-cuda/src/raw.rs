//! Shares the stream and its memory with the user's own CUDA code.

use std::ffi::c_void;

use skel_core::{Result, bail};
use skel_device::Memory;
use skel_device::raw::{ALIGNMENT, Raw};

use crate::device::Cuda;
use crate::stream::Buffer;

impl Raw for Cuda {
    fn context(&self) -> *mut c_void {
        self.stream.raw().0.cast()
    }

    fn queue(&self) -> *mut c_void {
        self.stream.raw().1.cast()
    }

    fn handle(&self, memory: &dyn Memory) -> Result<u64> {
        Ok(self.buffer(memory, 0)?.address)
    }

    unsafe fn adopt(&self, address: u64, bytes: usize) -> Result<Box<dyn Memory>> {
        if address == 0 || !address.is_multiple_of(ALIGNMENT) {
            bail!(
                InvalidArgument,
                "cannot adopt the address {address:#x}: it is null, or not a multiple of {ALIGNMENT}"
            );
        }
        Ok(Box::new(Buffer { address, bytes, stream: self.stream.clone(), is_ours: false }))
    }
}
