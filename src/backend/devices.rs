//! Opens each device once, for the life of the process.

use std::sync::Mutex;

use skel_core::{Error, Result, lock};
use skel_device::DeviceInfo;
use skel_gpu::{Gpu, KernelSet};

/// Stands in for the crate of a backend whose feature is off.
macro_rules! left_out {
    ($name:ident, $feature:literal) => {
        #[cfg(not(feature = $feature))]
        mod $name {
            use skel_core::{Error, Result, error};
            use skel_device::{Device, DeviceInfo};

            fn refusal() -> Error {
                error!(Unavailable, "Skel was built without its `{}` feature", $feature)
            }

            pub fn probe() -> Result<Vec<DeviceInfo>> {
                Err(refusal())
            }

            pub fn open(_: usize) -> Result<Box<dyn Device>> {
                Err(refusal())
            }

            pub fn unlisted() -> Vec<Error> {
                Vec::new()
            }
        }
    };
}
left_out!(skel_cuda, "cuda");
left_out!(skel_opencl, "opencl");

/// A family, a number in it, and the kernels that it was opened for.
type DeviceKey = (Family, usize, KernelSet);

static OPEN: Mutex<Vec<(DeviceKey, &Gpu)>> = Mutex::new(Vec::new());

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Family {
    Cuda,
    OpenCl,
}

impl Family {
    /// In order of preference.
    pub const ALL: [Self; 2] = [Self::Cuda, Self::OpenCl];

    pub fn name(self) -> &'static str {
        match self {
            Self::Cuda => "cuda",
            Self::OpenCl => "opencl",
        }
    }

    pub fn probe(self) -> Result<Vec<DeviceInfo>> {
        match self {
            Self::Cuda => skel_cuda::probe(),
            Self::OpenCl => skel_opencl::probe(),
        }
    }

    /// Why GPUs that the machine has are missing from what [`probe`](Self::probe) gives.
    pub fn unlisted(self) -> Vec<Error> {
        match self {
            Self::Cuda => skel_cuda::unlisted(),
            Self::OpenCl => skel_opencl::unlisted(),
        }
    }

    /// The number of `gpu`, if it is of this family.
    pub fn ordinal_of(self, gpu: &Gpu) -> Option<usize> {
        let open = lock(&OPEN);
        let &((family, ordinal, _), _) = open.iter().find(|(_, it)| std::ptr::eq(*it, gpu))?;
        (family == self).then_some(ordinal)
    }

    pub fn open(self, ordinal: usize, kernels: KernelSet) -> Result<&'static Gpu> {
        let mut open = lock(&OPEN);
        if let Some(&(_, gpu)) = open.iter().find(|(key, _)| *key == (self, ordinal, kernels)) {
            return Ok(gpu);
        }
        let device = match self {
            Self::Cuda => skel_cuda::open(ordinal)?,
            Self::OpenCl => skel_opencl::open(ordinal)?,
        };
        let gpu = &*Box::leak(Box::new(Gpu::new(device, kernels)?));
        open.push(((self, ordinal, kernels), gpu));
        Ok(gpu)
    }
}
