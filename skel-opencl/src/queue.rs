//! A context with its in-order queue, and the memory that belongs to it.

use std::mem::MaybeUninit;
use std::ptr::{NonNull, null, null_mut};
use std::sync::Arc;

use skel_core::{Result, error};
use skel_device::Memory;
use skel_device::staging::Bus;

use crate::api::{Object, call, cl};
use crate::discover::ListedDevice;

/// A device's queue. Clones share it.
#[derive(Clone)]
pub(crate) struct Queue(Arc<Objects>);

struct Objects {
    work: Object,
    /// For setting memory up, which then need not wait for the work.
    setup: Object,
    context: Object,
}

/// Device memory.
pub(crate) struct Buffer {
    pub(crate) object: Object,
    pub(crate) bytes: usize,
    pub(crate) queue: Queue,
}

impl Memory for Buffer {}

/// A buffer in host memory, kept mapped: OpenCL's way to pin.
pub(crate) struct Pinned {
    buffer: Buffer,
    start: NonNull<MaybeUninit<u8>>,
}

// SAFETY: a mapping is valid on every thread.
unsafe impl Send for Pinned {}

impl Queue {
    pub(crate) fn new(listed: &ListedDevice) -> Result<Self> {
        let device = listed.device.as_raw();
        let properties = [cl::CL_CONTEXT_PLATFORM as isize, listed.platform.as_ptr() as isize, 0];
        // SAFETY: the device belongs to the platform, and the properties end with 0.
        let context = unsafe {
            Object::new("create a context", cl::clReleaseContext, |status| {
                cl::clCreateContext(properties.as_ptr(), 1, &device, None, null_mut(), status)
            })
        }?;
        // SAFETY: the context holds the device.
        let queue = || unsafe {
            Object::new("create a queue", cl::clReleaseCommandQueue, |status| {
                cl::clCreateCommandQueue(context.raw(), device, 0, status)
            })
        };
        Ok(Self(Arc::new(Objects { work: queue()?, setup: queue()?, context })))
    }

    pub(crate) fn raw(&self) -> cl::cl_command_queue {
        self.0.work.raw()
    }

    pub(crate) fn context(&self) -> cl::cl_context {
        self.0.context.raw()
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Has the driver start on the queued work. That stays queued if this fails, so the caller must
    /// not take it for refused, and queue it again. A wait reports any failure.
    pub(crate) fn flush(&self) {
        // SAFETY: the queue is alive.
        let _ = call("start the queued work", || unsafe { cl::clFlush(self.raw()) });
    }

    pub(crate) fn finish(&self) -> Result<()> {
        finish(&self.0.work)
    }

    /// Allocates now: a driver may put that off until a buffer's first use, so this uses it.
    pub(crate) fn allocate(&self, bytes: usize) -> Result<Buffer> {
        let buffer = self.create_buffer(cl::CL_MEM_READ_WRITE, bytes)?;
        zero(&self.0.setup, &buffer, bytes.min(4), "reserve memory")?;
        finish(&self.0.setup)?;
        Ok(buffer)
    }

    pub(crate) fn zero(&self, buffer: &Buffer, bytes: usize) -> Result<()> {
        zero(&self.0.work, buffer, bytes, "zero memory")
    }

    fn create_buffer(&self, flags: cl::cl_mem_flags, bytes: usize) -> Result<Buffer> {
        // SAFETY: the context is alive, and no flag asks for a host pointer.
        let object = unsafe {
            Object::new("create a buffer", cl::clReleaseMemObject, |status| {
                cl::clCreateBuffer(self.context(), flags, bytes, null_mut(), status)
            })
        }?;
        Ok(Buffer { object, bytes, queue: self.clone() })
    }

    /// Starts a `copy`, which stores its event through its argument.
    fn fenced(&self, action: &str, copy: impl FnOnce(&mut cl::cl_event) -> i32) -> Result<Object> {
        // SAFETY: the object is an event.
        let event = unsafe {
            Object::new(action, cl::clReleaseEvent, |status| {
                let mut event = null_mut();
                *status = copy(&mut event);
                event
            })
        }?;
        self.flush();
        Ok(event)
    }
}

fn finish(queue: &Object) -> Result<()> {
    // SAFETY: the queue is alive.
    call("finish the queued work", || unsafe { cl::clFinish(queue.raw()) })
}

fn zero(queue: &Object, buffer: &Buffer, bytes: usize, action: &str) -> Result<()> {
    let queue = queue.raw();
    let buffer = buffer.object.raw();
    let pattern = 0_u32;
    let pattern = (&raw const pattern).cast();
    let width = if bytes.is_multiple_of(4) { 4 } else { 1 };
    // SAFETY: the driver copies the pattern before it returns, and checks the range.
    call(action, || unsafe {
        cl::clEnqueueFillBuffer(queue, buffer, pattern, width, 0, bytes, 0, null(), null_mut())
    })
}

impl Bus for Queue {
    type Memory = Buffer;
    type Pinned = Pinned;
    type Fence = Object;

    fn pin(&self, bytes: usize) -> Result<(Pinned, NonNull<MaybeUninit<u8>>)> {
        let buffer =
            self.create_buffer(cl::CL_MEM_READ_WRITE | cl::CL_MEM_ALLOC_HOST_PTR, bytes)?;
        let (queue, raw) = (self.0.setup.raw(), buffer.object.raw());
        let access = cl::CL_MAP_READ | cl::CL_MAP_WRITE;
        let wait = cl::CL_TRUE;
        let mut start = null_mut();
        let mut status = cl::CL_INVALID_OPERATION;
        // SAFETY: the range is the whole buffer.
        let map = |out: &mut _| unsafe {
            cl::clEnqueueMapBuffer(queue, raw, wait, access, 0, bytes, 0, null(), null_mut(), out)
        };
        call(format_args!("pin {bytes} bytes of host memory"), || {
            start = map(&mut status);
            status
        })?;
        let start =
            NonNull::new(start.cast()).ok_or_else(|| error!(Device, "OpenCL mapped nothing"))?;
        Ok((Pinned { buffer, start }, start))
    }

    unsafe fn send(
        &self,
        to: &Buffer,
        at: usize,
        from: *const [MaybeUninit<u8>],
    ) -> Result<Object> {
        let queue = self.raw();
        let to = to.object.raw();
        let bytes = from.len();
        let wait = cl::CL_FALSE;
        // SAFETY: the caller vouches for both ranges.
        self.fenced("copy to the device", |event| unsafe {
            cl::clEnqueueWriteBuffer(queue, to, wait, at, bytes, from.cast(), 0, null(), event)
        })
    }

    unsafe fn fetch(&self, from: &Buffer, at: usize, to: *mut [MaybeUninit<u8>]) -> Result<Object> {
        let queue = self.raw();
        let from = from.object.raw();
        let bytes = to.len();
        let wait = cl::CL_FALSE;
        // SAFETY: the caller vouches for both ranges.
        self.fenced("copy from the device", |event| unsafe {
            cl::clEnqueueReadBuffer(queue, from, wait, at, bytes, to.cast(), 0, null(), event)
        })
    }

    fn wait(&self, event: &Object) -> Result<()> {
        // SAFETY: the event is alive.
        call("finish the queued work", || unsafe { cl::clWaitForEvents(1, &event.raw()) })
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        let Buffer { object, queue, .. } = &self.buffer;
        let start = self.start.as_ptr().cast();
        // SAFETY: this is the buffer's mapping, and the queue ends the copies that use it first.
        let _ = call("unpin host memory", || unsafe {
            cl::clEnqueueUnmapMemObject(queue.raw(), object.raw(), start, 0, null(), null_mut())
        });
        let _ = queue.finish();
    }
}
