//! Defines the `cl*` symbols that we call through `ocl`, and forwards them to the system's library.

use std::sync::{LazyLock, OnceLock};

use libloading::Library;
use ocl_core::ffi::*;

pub(crate) const NAMES: &[&str] =
    if cfg!(windows) { &["OpenCL.dll"] } else { &["libOpenCL.so.1", "libOpenCL.so"] };

static LIBRARY: LazyLock<Option<Library>> = LazyLock::new(|| {
    // SAFETY: the library's initialisers have no preconditions, and it is never unloaded.
    let open = |name| unsafe { Library::new(name) }.ok();
    NAMES.iter().copied().find_map(open)
});

pub(crate) fn is_present() -> bool {
    LIBRARY.is_some()
}

/// A function of any signature, so that one copy of [`find`] serves all.
type Symbol = unsafe extern "system" fn();

#[inline(never)]
fn find(found: &OnceLock<Option<Symbol>>, name: &str) -> Option<Symbol> {
    // SAFETY: each name is a function's, which is called only once it has its signature back.
    *found.get_or_init(|| unsafe { LIBRARY.as_ref()?.get(name) }.ok().map(|symbol| *symbol))
}

/// What a call returns when the library lacks it.
trait Missing {
    const VALUE: Self;
}

impl Missing for cl_int {
    const VALUE: Self = CL_INVALID_OPERATION;
}

impl Missing for Ptr {
    const VALUE: Self = std::ptr::null_mut();
}

macro_rules! forward {
    ($($name:ident($($argument:ident: $type:ty),*) -> $result:ty;)*) => {$(
        // Keeps a `cdylib` from exporting the forwarder to the rest of the process.
        #[cfg(target_os = "linux")]
        std::arch::global_asm!(concat!(".hidden ", stringify!($name)));

        #[unsafe(no_mangle)]
        unsafe extern "system" fn $name($($argument: $type),*) -> $result {
            type Call = unsafe extern "system" fn($($type),*) -> $result;
            // The signature is the one that `ocl` declares, or this does not compile.
            const _: Call = ocl_core::ffi::$name;
            // On Windows, a call into a library goes through a pointer of this name.
            #[cfg(windows)]
            #[unsafe(export_name = concat!("__imp_", stringify!($name)))]
            static IMPORT: Call = $name;
            static REAL: OnceLock<Option<Symbol>> = OnceLock::new();
            let Some(real) = find(&REAL, stringify!($name)) else { return Missing::VALUE };
            // SAFETY: the symbol has this signature, and the caller upholds its contract.
            unsafe { std::mem::transmute::<Symbol, Call>(real)($($argument),*) }
        }
    )*};
}

mod for_users;

/// Every OpenCL object is one of these.
type Ptr = *mut c_void;
type ContextCallback = Option<extern "C" fn(*const c_char, *const c_void, usize, Ptr)>;
type BuildCallback = Option<extern "C" fn(Ptr, Ptr)>;

forward! {
    clGetPlatformIDs(room: u32, platforms: *mut Ptr, count: *mut u32) -> i32;
    clGetPlatformInfo(platform: Ptr, name: u32, room: usize, value: Ptr, size: *mut usize) -> i32;
    clGetDeviceIDs(platform: Ptr, kind: u64, room: u32, devices: *mut Ptr, count: *mut u32) -> i32;
    clGetDeviceInfo(device: Ptr, name: u32, room: usize, value: Ptr, size: *mut usize) -> i32;
    clCreateContext(properties: *const isize, count: u32, devices: *const Ptr,
        notify: ContextCallback, data: Ptr, status: *mut i32) -> Ptr;
    clCreateCommandQueue(context: Ptr, device: Ptr, properties: u64, status: *mut i32) -> Ptr;
    clCreateBuffer(context: Ptr, flags: u64, size: usize, host: Ptr, status: *mut i32) -> Ptr;
    clGetMemObjectInfo(buffer: Ptr, name: u32, room: usize, value: Ptr, size: *mut usize) -> i32;
    clRetainMemObject(buffer: Ptr) -> i32;
    clCreateProgramWithSource(context: Ptr, count: u32, texts: *const *const c_char,
        lengths: *const usize, status: *mut i32) -> Ptr;
    clCreateProgramWithBinary(context: Ptr, count: u32, devices: *const Ptr, lengths: *const usize,
        binaries: *const *const u8, statuses: *mut i32, status: *mut i32) -> Ptr;
    clBuildProgram(program: Ptr, count: u32, devices: *const Ptr, options: *const c_char,
        notify: BuildCallback, data: Ptr) -> i32;
    clGetProgramInfo(program: Ptr, name: u32, room: usize, value: Ptr, size: *mut usize) -> i32;
    clGetProgramBuildInfo(program: Ptr, device: Ptr, name: u32, room: usize, value: Ptr,
        size: *mut usize) -> i32;
    clCreateKernel(program: Ptr, name: *const c_char, status: *mut i32) -> Ptr;
    clSetKernelArg(kernel: Ptr, index: u32, size: usize, value: *const c_void) -> i32;
    clEnqueueNDRangeKernel(queue: Ptr, kernel: Ptr, axes: u32, offset: *const usize,
        global: *const usize, local: *const usize, waits: u32, after: *const Ptr,
        event: *mut Ptr) -> i32;
    clEnqueueReadBuffer(queue: Ptr, buffer: Ptr, blocking: u32, at: usize, size: usize, to: Ptr,
        waits: u32, after: *const Ptr, event: *mut Ptr) -> i32;
    clEnqueueWriteBuffer(queue: Ptr, buffer: Ptr, blocking: u32, at: usize, size: usize,
        from: *const c_void, waits: u32, after: *const Ptr, event: *mut Ptr) -> i32;
    clEnqueueFillBuffer(queue: Ptr, buffer: Ptr, pattern: *const c_void, width: usize, at: usize,
        size: usize, waits: u32, after: *const Ptr, event: *mut Ptr) -> i32;
    clEnqueueMapBuffer(queue: Ptr, buffer: Ptr, blocking: u32, flags: u64, at: usize, size: usize,
        waits: u32, after: *const Ptr, event: *mut Ptr, status: *mut i32) -> Ptr;
    clEnqueueUnmapMemObject(queue: Ptr, buffer: Ptr, mapped: Ptr, waits: u32, after: *const Ptr,
        event: *mut Ptr) -> i32;
    clWaitForEvents(count: u32, events: *const Ptr) -> i32;
    clFlush(queue: Ptr) -> i32;
    clFinish(queue: Ptr) -> i32;
    clReleaseCommandQueue(queue: Ptr) -> i32;
    clReleaseContext(context: Ptr) -> i32;
    clReleaseEvent(event: Ptr) -> i32;
    clReleaseKernel(kernel: Ptr) -> i32;
    clReleaseMemObject(buffer: Ptr) -> i32;
    clReleaseProgram(program: Ptr) -> i32;
}
