//! Lending and adopting, alike for both drivers.

use skel_core::layout::count;
use skel_core::{Result, error};
use skel_device::raw::Raw;
use skel_gpu::Gpu;
use skel_lang::Element;

use crate::array::Storage;
use crate::backend::Processor;
use crate::backend::devices::Family;
use crate::{Array, Backend};

/// A backend's device. Handles to memory are as [`Raw`] has them.
#[derive(Clone)]
pub struct Lender {
    /// It runs everything on `gpu`, even if it came from an adaptive one.
    pub backend: Backend,
    pub ordinal: usize,
    pub raw: &'static dyn Raw,
    gpu: &'static Gpu,
}

impl Lender {
    pub fn new(backend: &Backend, family: Family) -> Result<Self> {
        let found = backend.processor.gpu().and_then(|gpu| Some((gpu, family.ordinal_of(gpu)?)));
        let (gpu, ordinal) = found.ok_or_else(|| {
            error!(InvalidArgument, "the backend {backend} has no {} device", family.name())
        })?;
        let mut backend = backend.clone();
        (backend.processor, backend.team) = (Processor::Gpu(gpu), None);
        Ok(Self { backend, ordinal, raw: gpu.raw()?, gpu })
    }

    pub fn lend<T: Element, const N: usize>(&self, array: &Array<T, N>) -> Result<u64> {
        self.gpu.handle(&array.storage.lend(&self.backend.on_device(self.gpu))?)
    }

    pub fn lend_mut<T: Element, const N: usize>(&self, array: &mut Array<T, N>) -> Result<u64> {
        self.gpu.handle(&array.storage.lend_mut(&self.backend.on_device(self.gpu))?)
    }

    /// # Safety
    /// As [`Cuda::adopt`](super::Cuda::adopt).
    pub unsafe fn adopt<T: Element, const N: usize>(
        &self,
        shape: [usize; N],
        handle: u64,
        owner: Box<dyn Send + Sync>,
    ) -> Result<Array<T, N>> {
        let len = count(&shape)?;
        // A kernel that faults reads item 0, for which an empty buffer may have no room.
        if len == 0 {
            return Array::from_vec(shape, Vec::new());
        }
        let bytes = count(&[len, size_of::<T>()])?;
        // SAFETY: the caller vouches for the memory.
        let buffer = unsafe { self.gpu.adopt(handle, bytes, owner) }?;
        let storage = Storage::adopted(len, self.gpu, buffer, self.backend.tally.clone());
        Ok(Array { storage, shape })
    }
}
