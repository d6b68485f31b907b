//! Calls the peers in a compiled file. `cuda/peer.cuh` is the other side of this.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::path::Path;
use std::ptr::{null, null_mut};

use bench_support::Runner;

use crate::Result;
use crate::check::Outcome;
use crate::foreign::Input;
use crate::timing::Restoring;

/// A loaded file of peers. It is never unloaded, as its CUDA runtime has handlers to run at exit.
#[derive(Clone, Copy)]
pub struct Library {
    code: &'static libloading::Library,
    ordinal: c_int,
    select: unsafe extern "C" fn(c_int) -> c_int,
    allocate: unsafe extern "C" fn(*mut *mut c_void, usize) -> c_int,
    free: unsafe extern "C" fn(*mut c_void) -> c_int,
    copy: unsafe extern "C" fn(*mut c_void, *const c_void, usize) -> c_int,
    finish: unsafe extern "C" fn() -> c_int,
    explain: unsafe extern "C" fn(c_int) -> *const c_char,
}

impl Library {
    /// Loads what `Nvcc::compile` made, to run on the device of this `ordinal`.
    pub fn load(path: &Path, ordinal: c_int) -> Result<Self> {
        // SAFETY: the library is built on peer.cuh, which declares these functions so.
        unsafe {
            let code = &*Box::leak(Box::new(libloading::Library::new(path)?));
            Ok(Self {
                code,
                ordinal,
                select: *code.get("device_select")?,
                allocate: *code.get("device_allocate")?,
                free: *code.get("device_free")?,
                copy: *code.get("device_copy")?,
                finish: *code.get("device_finish")?,
                explain: *code.get("device_explain")?,
            })
        }
    }

    fn check(&self, status: c_int) -> Result<()> {
        if status == 0 {
            return Ok(());
        }
        // SAFETY: any status gives a static string.
        let cause = unsafe { CStr::from_ptr((self.explain)(status)) };
        Err(format!("{} ({status})", cause.to_string_lossy()).into())
    }
}

#[repr(C)]
struct Call {
    inputs: [*const c_void; 4],
    sizes: [usize; 4],
    output: *mut c_void,
    scratch: *mut c_void,
    scratch_bytes: usize,
}

type Function = unsafe extern "C" fn(*mut Call) -> c_int;

/// One peer, with its inputs, output and scratch on the device.
pub struct Peer {
    library: Library,
    function: Function,
    restore: Option<Function>,
    call: Call,
    allocations: Vec<*mut c_void>,
}

impl Peer {
    /// Readies `PEER(name)` and runs it once. Gives it with its `len` results.
    pub fn start<T: Outcome>(
        library: Library,
        name: &str,
        inputs: &[Input],
        sizes: &[usize],
        len: usize,
    ) -> Result<(Self, Vec<T>)> {
        // SAFETY: `PEER` and `RESTORE` declare this signature.
        let find =
            |kind| unsafe { library.code.get(format!("{kind}_{name}").as_str()).map(|it| *it) };
        let (function, restore) = (find("peer")?, find("restore").ok());
        let (output, scratch) = (null_mut(), null_mut());
        let call = Call { inputs: [null(); 4], sizes: [0; 4], output, scratch, scratch_bytes: 0 };
        let mut peer = Self { library, function, restore, call, allocations: Vec::new() };
        peer.call.sizes[..sizes.len()].copy_from_slice(sizes);
        peer.run(function, 0)?;

        for (n, Input { bytes, .. }) in inputs.iter().enumerate() {
            let memory = peer.allocate(bytes.len())?;
            // SAFETY: both sides have that many bytes.
            library.check(unsafe { (library.copy)(memory, bytes.as_ptr().cast(), bytes.len()) })?;
            peer.call.inputs[n] = memory;
        }
        let mut results = vec![T::default(); len];
        let bytes = size_of_val(&*results);
        peer.call.output = peer.allocate(bytes)?;
        peer.run(function, 1)?;
        peer.call.scratch = peer.allocate(peer.call.scratch_bytes.max(1))?;
        peer.restore()?;
        peer.run(function, 1)?;
        // SAFETY: both sides have that many bytes, and any bits make an `Outcome`.
        let status =
            unsafe { (library.copy)(results.as_mut_ptr().cast(), peer.call.output, bytes) };
        library.check(status).map(|()| (peer, results))
    }

    fn allocate(&mut self, bytes: usize) -> Result<*mut c_void> {
        let mut memory = null_mut();
        // SAFETY: it writes one pointer.
        self.library.check(unsafe { (self.library.allocate)(&mut memory, bytes) })?;
        self.allocations.push(memory);
        Ok(memory)
    }

    pub fn into_runner(mut self) -> Box<dyn Runner> {
        let function = self.function;
        if self.restore.is_none() {
            return Box::new(move |times| self.run(function, times));
        }
        let call = move |peer: &mut Self| peer.run(function, 1);
        Box::new(Restoring { state: self, restore: Self::restore, call })
    }

    fn restore(&mut self) -> Result<()> {
        self.restore.map_or(Ok(()), |restore| self.run(restore, 1))
    }

    fn run(&mut self, function: Function, times: usize) -> Result<()> {
        let library = self.library;
        // SAFETY: the call's pointers are to device memory, which lives as long as `self`.
        unsafe {
            library.check((library.select)(library.ordinal))?;
            (0..times).try_for_each(|_| library.check(function(&mut self.call)))?;
            library.check((library.finish)())
        }
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        for &memory in &self.allocations {
            // SAFETY: it came from `allocate`, and freeing waits for the device.
            unsafe { (self.library.free)(memory) };
        }
    }
}
