//! The device interface, on a GPU.

use std::any::Any;
use std::ffi::CString;
use std::mem::MaybeUninit;
use std::ptr::null_mut;
use std::sync::OnceLock;

use cudarc::driver::sys;
use skel_core::transform::Transform;
use skel_core::{Result, bail, error};
use skel_device::raw::Raw;
use skel_device::staging::{SMALL_SLOT, Staging, check_fit};
use skel_device::{
    Aside, Compiled, Device, DeviceInfo, Download, ENTRY_POINT, Graph, Launch, LoadedKernel,
    Memory, Queue,
};

use crate::aside::SideStream;
use crate::cufft::Plans;
use crate::discover::Gpu;
use crate::mailbox::{self, Mailbox};
use crate::nvrtc::Compiler;
use crate::stream::{Buffer, Module, Stream, check};

pub(crate) struct Cuda {
    info: &'static DeviceInfo,
    pub(crate) compiler: Compiler,
    reads_pageable: bool,
    pub(crate) plans: Plans,
    mailbox: Mailbox,
    staging: Staging<Stream>,
    pub(crate) side: OnceLock<Result<SideStream>>,
    pub(crate) stream: Stream,
}

impl Cuda {
    pub(crate) fn open(gpu: &'static Gpu) -> Result<Self> {
        Ok(Self {
            info: &gpu.info,
            compiler: gpu.compiler.clone()?,
            reads_pageable: gpu.reads_pageable,
            plans: Plans::default(),
            mailbox: Mailbox::default(),
            staging: Staging::default(),
            side: OnceLock::new(),
            stream: Stream::new(gpu.handle)?,
        })
    }

    /// `memory` as one of this device's buffers, of at least `bytes`.
    pub(crate) fn buffer<'a>(&self, memory: &'a dyn Memory, bytes: usize) -> Result<&'a Buffer> {
        let buffer = (memory as &dyn Any)
            .downcast_ref::<Buffer>()
            .filter(|buffer| buffer.stream.is(&self.stream))
            .ok_or_else(|| error!(InvalidArgument, "the memory belongs to another device"))?;
        check_fit(bytes, buffer.bytes)?;
        Ok(buffer)
    }

    pub(crate) fn module<'a>(&self, kernel: &'a dyn LoadedKernel) -> Result<&'a Module> {
        (kernel as &dyn Any)
            .downcast_ref::<Module>()
            .filter(|module| module.stream.is(&self.stream))
            .ok_or_else(|| error!(InvalidArgument, "the kernel belongs to another device"))
    }
}

impl Device for Cuda {
    fn info(&self) -> &DeviceInfo {
        self.info
    }

    fn allocate(&self, bytes: usize) -> Result<Box<dyn Memory>> {
        let DeviceInfo { name, memory, .. } = self.info;
        // The driver calls some absurd sizes invalid, not too large.
        if bytes as u64 > *memory {
            bail!(OutOfMemory, "cannot allocate {bytes} bytes: {name} has {memory}");
        }
        self.stream.enter()?;
        let mut address = 0;
        // SAFETY: the context is current.
        let status = unsafe { sys::cuMemAlloc_v2(&mut address, bytes) };
        // The plans' work areas make room for the caller's next try.
        check(status, format_args!("allocate {bytes} bytes on {name}"))
            .inspect_err(|_| self.plans.clear())?;
        Ok(Box::new(Buffer { address, bytes, stream: self.stream.clone(), is_ours: true }))
    }

    fn upload(&self, to: &dyn Memory, from: &[MaybeUninit<u8>]) -> Result<()> {
        let to = self.buffer(to, from.len())?;
        if from.len() <= SMALL_SLOT && !self.reads_pageable {
            // SAFETY: `buffer` checked the length.
            return unsafe { mailbox::send(&self.stream, to, from) };
        }
        // SAFETY: `buffer` checked the length.
        unsafe { self.staging.upload(&self.stream, to, from) }
    }

    fn download(&self, from: &dyn Memory, to: &mut [MaybeUninit<u8>]) -> Result<()> {
        self.download_all(&mut [(from, to)])
    }

    fn download_all(&self, copies: &mut [Download<'_>]) -> Result<()> {
        let source = |(from, to): &Download| self.buffer(*from, to.len()).map(|it| it.address);
        if copies.iter().map(|(_, to)| to.len()).sum::<usize>() <= SMALL_SLOT {
            // SAFETY: `buffer` checks each length.
            return unsafe { self.mailbox.fetch(&self.stream, copies, source) };
        }
        copies.iter_mut().try_for_each(|(from, to)| {
            // SAFETY: `buffer` checks the length.
            unsafe { self.staging.download(&self.stream, self.buffer(*from, to.len())?, to) }
        })
    }

    fn aside(&self) -> Option<&dyn Aside> {
        Some(self)
    }

    fn is_peer_of(&self, other: &DeviceInfo) -> bool {
        other.dialect == self.info.dialect
    }

    fn copy_from_peer(&self, to: &dyn Memory, from: &dyn Memory, bytes: usize) -> Result<()> {
        let from = (from as &dyn Any).downcast_ref::<Buffer>();
        let from = from.ok_or_else(|| error!(InvalidArgument, "the memory is not CUDA's"))?;
        check_fit(bytes, from.bytes)?;
        let to = self.buffer(to, bytes)?;
        let stream = self.stream.enter()?;
        let (own, other) = (self.stream.raw().0, from.stream.raw().0);
        // SAFETY: the context is current, and both lengths are checked.
        let status = unsafe {
            // Where this is refused, the driver copies by way of the host.
            if own != other {
                sys::cuCtxEnablePeerAccess(other, 0);
            }
            sys::cuMemcpyPeerAsync(to.address, own, from.address, other, bytes, stream)
        };
        check(status, "copy from another device")?;
        self.stream.finish()
    }

    fn zero(&self, memory: &dyn Memory, bytes: usize) -> Result<()> {
        // SAFETY: the context is current.
        unsafe { self.zero_on(self.stream.enter()?, memory, bytes) }
    }

    fn compile(&self, source: &str) -> Result<Compiled> {
        let (binary, ptx) = self.compiler.compile(source)?;
        // SAFETY: this device has just compiled it.
        let kernel = unsafe { self.load(&binary) }?;
        Ok(Compiled { kernel, binary: Some(binary), ptx: Some(ptx) })
    }

    unsafe fn load(&self, binary: &[u8]) -> Result<Box<dyn LoadedKernel>> {
        // The driver reads a cubin's headers in place, so they must be aligned, and PTX up to a NUL.
        let mut image = vec![0_u128; binary.len() / size_of::<u128>() + 1];
        // SAFETY: `image` is longer than `binary`, and any bytes make a `u128`.
        unsafe { binary.as_ptr().copy_to_nonoverlapping(image.as_mut_ptr().cast(), binary.len()) };

        self.stream.enter()?;
        let mut raw = null_mut();
        // SAFETY: the context is current, and the caller vouches for the image.
        check(unsafe { sys::cuModuleLoadData(&mut raw, image.as_ptr().cast()) }, "load a kernel")?;
        let mut module = Module { raw, function: null_mut(), stream: self.stream.clone() };
        let name = CString::new(ENTRY_POINT).unwrap_or_default();
        // SAFETY: the module is loaded, and the name is terminated.
        let status = unsafe { sys::cuModuleGetFunction(&mut module.function, raw, name.as_ptr()) };
        check(status, format_args!("find {ENTRY_POINT} in a kernel"))?;
        Ok(Box::new(module))
    }

    unsafe fn launch(&self, kernel: &dyn LoadedKernel, launch: &Launch<'_>) -> Result<()> {
        // SAFETY: as promised.
        unsafe { self.launch_on(self.stream.enter()?, kernel, launch) }
    }

    fn has_fft(&self, transform: &Transform) -> bool {
        self.plans.has(transform, &self.stream)
    }

    unsafe fn fft(&self, transform: &Transform, from: &dyn Memory, to: &dyn Memory) -> Result<()> {
        // SAFETY: as promised.
        unsafe { self.fft_on(self.stream.enter()?, transform, from, to) }.map(drop)
    }

    unsafe fn graph(&self, write: &dyn Fn(Queue) -> Result<()>) -> Option<Box<dyn Graph>> {
        // SAFETY: as promised.
        let graph = unsafe { self.capture(write) };
        Some(Box::new(graph.inspect_err(|why| tracing::debug!(%why, "cannot make a graph")).ok()?))
    }

    fn raw(&self) -> Option<&dyn Raw> {
        Some(self)
    }

    fn finish(&self) -> Result<()> {
        self.stream.finish()
    }
}
