//! Source to binary, and binary to kernel.

use std::ffi::CString;
use std::ptr::null_mut;

use skel_core::{Error, Result, bail};
use skel_device::ENTRY_POINT;

use crate::api::{Object, call, cl, query, text};
use crate::discover::{Driver, ListedDevice};
use crate::queue::Queue;

/// OpenCL has no option that keeps multiplies and adds apart.
const PREAMBLE: &[u8] = b"#pragma OPENCL FP_CONTRACT OFF\n#line 1\n";

/// A program that has been built for one device.
pub(crate) struct Program(Object);

impl Program {
    pub(crate) fn from_source(queue: &Queue, listed: &ListedDevice, source: &[u8]) -> Result<Self> {
        // PoCL can fail a build while another process builds the same source into its cache.
        let retries = if listed.driver == Driver::Pocl { 2 } else { 0 };
        let attempt = || Self::try_source(queue, listed, source);
        (0..retries).fold(attempt(), |outcome, _| outcome.or_else(|_| attempt()))
    }

    fn try_source(queue: &Queue, listed: &ListedDevice, source: &[u8]) -> Result<Self> {
        let text = [PREAMBLE, source].concat();
        // SAFETY: there is one text, of the given length.
        let object = unsafe {
            Object::new("create a program", cl::clReleaseProgram, |status| {
                let start = text.as_ptr().cast();
                let len = text.len();
                cl::clCreateProgramWithSource(queue.context(), 1, &start, &len, status)
            })
        }?;
        Self::build(object, listed)
    }

    /// # Safety
    /// `binary` came whole from [`binary`](Self::binary), for such a device.
    pub(crate) unsafe fn from_binary(
        queue: &Queue,
        listed: &ListedDevice,
        binary: &[u8],
    ) -> Result<Self> {
        let context = queue.context();
        let device = listed.device.as_raw();
        // SAFETY: there is one device and one binary, which the caller vouches for.
        let object = unsafe {
            Object::new("load a kernel", cl::clReleaseProgram, |status| {
                let start = binary.as_ptr();
                let len = binary.len();
                cl::clCreateProgramWithBinary(context, 1, &device, &len, &start, null_mut(), status)
            })
        }?;
        Self::build(object, listed)
    }

    fn build(object: Object, listed: &ListedDevice) -> Result<Self> {
        let program = object.raw();
        let device = listed.device.as_raw();
        let options = CString::new(&*listed.options).unwrap_or_default();
        // SAFETY: the program's context holds the device, and the options are terminated.
        let built = call("compile a kernel", || unsafe {
            cl::clBuildProgram(program, 1, &device, options.as_ptr(), None, null_mut())
        });
        let Err(failure) = built else { return Ok(Self(object)) };
        // SAFETY: as above, and `query` passes as much room as it says.
        let log = query("give the compiler's log", |room, value, size| unsafe {
            cl::clGetProgramBuildInfo(program, device, cl::CL_PROGRAM_BUILD_LOG, room, value, size)
        });
        let log = log.map_or_else(|missing| missing.to_string(), text);
        Err(Error::new(failure.kind(), format_args!("{failure}:\n{log}")))
    }

    pub(crate) fn binary(&self) -> Result<Vec<u8>> {
        let program = self.0.raw();
        let word = size_of::<usize>();
        // SAFETY: with one device, each answer below takes one word: a size, or where to write.
        let get =
            |which, value| unsafe { cl::clGetProgramInfo(program, which, word, value, null_mut()) };
        let mut size = 0_usize;
        call("measure a binary", || get(cl::CL_PROGRAM_BINARY_SIZES, (&raw mut size).cast()))?;
        if size == 0 {
            bail!(Device, "OpenCL compiled a kernel but gave no binary");
        }
        let mut binary = vec![0_u8; size];
        let mut start = binary.as_mut_ptr();
        call("give a binary", || get(cl::CL_PROGRAM_BINARIES, (&raw mut start).cast()))?;
        Ok(binary)
    }

    pub(crate) fn entry_point(&self) -> Result<Object> {
        let name = CString::new(ENTRY_POINT).unwrap_or_default();
        let action = format_args!("find {ENTRY_POINT} in a kernel");
        // SAFETY: the program is built, and the name is terminated.
        unsafe {
            Object::new(action, cl::clReleaseKernel, |status| {
                cl::clCreateKernel(self.0.raw(), name.as_ptr(), status)
            })
        }
    }
}

/// The most threads in a block of `kernel`, which its registers may make fewer than the device's.
pub(crate) fn max_threads(kernel: &Object, listed: &ListedDevice) -> Result<usize> {
    let mut threads = 0_usize;
    let device = listed.device.as_raw();
    let which = cl::CL_KERNEL_WORK_GROUP_SIZE;
    // SAFETY: the kernel was built for the device, and the answer takes one word.
    call("tell a kernel's largest block", || unsafe {
        let room = size_of::<usize>();
        let value = (&raw mut threads).cast();
        cl::clGetKernelWorkGroupInfo(kernel.raw(), device, which, room, value, null_mut())
    })?;
    Ok(threads)
}
