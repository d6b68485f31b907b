//! Queues work on the device's own stream, or on one that is being captured.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::Arc;

use cudarc::driver::sys::CUlaunchAttributeID::CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
use cudarc::driver::sys::{self, CUstream};
use skel_core::transform::Transform;
use skel_core::{Result, bail};
use skel_device::{Launch, LoadedKernel, Memory};
use smallvec::SmallVec;

use crate::cufft::Plan;
use crate::device::Cuda;
use crate::stream::check;

/// A launch with up to this many parameters allocates nothing.
const INLINE_PARAMETERS: usize = 32;

// Each is unsafe as the `Device`'s method is, and needs a stream of the current context.
impl Cuda {
    pub(crate) unsafe fn launch_on(
        &self,
        stream: CUstream,
        kernel: &dyn LoadedKernel,
        launch: &Launch<'_>,
    ) -> Result<()> {
        let &Launch { blocks, threads, buffers, uniforms, awaits_earlier } = launch;
        let function = self.module(kernel)?.function;
        let (Ok(grid), Ok(block)) = (u32::try_from(blocks), u32::try_from(threads)) else {
            bail!(InvalidArgument, "cannot launch {blocks} blocks of {threads} threads");
        };

        // The driver takes the address of each argument, and copies them before it returns.
        let mut arguments = SmallVec::<[*mut c_void; INLINE_PARAMETERS]>::new();
        for &memory in buffers {
            arguments.push((&raw const self.buffer(memory, 0)?.address).cast_mut().cast());
        }
        arguments.push(uniforms.as_ptr().cast_mut().cast());

        // An early start is cheaper for the host, and closes the gap between two kernels.
        // SAFETY: zeros are a valid attribute, which is ignored.
        let mut early: sys::CUlaunchAttribute = unsafe { std::mem::zeroed() };
        early.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
        early.value.programmaticStreamSerializationAllowed = 1;
        let config = sys::CUlaunchConfig {
            gridDimX: grid,
            gridDimY: 1,
            gridDimZ: 1,
            blockDimX: block,
            blockDimY: 1,
            blockDimZ: 1,
            sharedMemBytes: 0,
            hStream: stream,
            attrs: &mut early,
            numAttrs: (awaits_earlier && self.compiler.can_await).into(),
        };
        // SAFETY: the context is current, and the caller vouches for the arguments.
        let status =
            unsafe { sys::cuLaunchKernelEx(&config, function, arguments.as_mut_ptr(), null_mut()) };
        check(status, format_args!("launch {blocks} blocks of {threads} threads"))
    }

    pub(crate) unsafe fn zero_on(
        &self,
        stream: CUstream,
        memory: &dyn Memory,
        bytes: usize,
    ) -> Result<()> {
        let buffer = self.buffer(memory, bytes)?;
        if bytes == 0 {
            return Ok(());
        }
        // SAFETY: `buffer` checked the length.
        check(unsafe { sys::cuMemsetD8Async(buffer.address, 0, bytes, stream) }, "zero memory")
    }

    /// Gives the plan, whose work area the transform uses.
    pub(crate) unsafe fn fft_on(
        &self,
        stream: CUstream,
        transform: &Transform,
        from: &dyn Memory,
        to: &dyn Memory,
    ) -> Result<Arc<Plan>> {
        let buffers = [self.buffer(from, 0)?.address, self.buffer(to, 0)?.address];
        // SAFETY: the caller vouches for the buffers and the stream.
        unsafe { self.plans.execute(transform, &self.stream, stream, buffers) }
    }
}
