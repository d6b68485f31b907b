//! The raw handles of a device, in each driver's own types.

use std::ffi::c_void;
use std::fmt;
use std::marker::PhantomData;
use std::ptr::with_exposed_provenance_mut;

use skel_core::Result;
use skel_lang::Element;

use super::lender::Lender;
use crate::backend::devices::Family;
use crate::{Array, Backend};

/// A backend's CUDA device, for your own calls to the driver.
///
/// Skel's work is on one stream in the device's primary context. What you queue on that stream
/// runs in order with it, so nothing need wait. The handles live as long as the process.
#[derive(Clone)]
pub struct Cuda(Lender);

/// A backend's OpenCL device, for your own calls to the driver.
///
/// Skel's work is on one in-order queue. What you queue there runs in order with it, so nothing
/// need wait. The handles live as long as the process; retain any that you will release.
#[derive(Clone)]
pub struct OpenCl(Lender);

/// An array's buffer on a device: its items in row-major order, as Rust lays them out.
///
/// Queue all work on the buffer while the loan lives, on the device's own stream or queue. That
/// work need not have finished when the loan ends. The buffer may be larger than the items, and
/// the next loan may be of another buffer.
#[derive(Debug)]
#[must_use]
pub struct Loan<'a, H>(H, PhantomData<&'a ()>);

impl<H: Copy> Loan<'_, H> {
    /// The `CUdeviceptr` or `cl_mem`.
    pub fn raw(&self) -> H {
        self.0
    }
}

impl Cuda {
    /// The device's number, as `cuDeviceGet` takes it.
    pub fn ordinal(&self) -> usize {
        self.0.ordinal
    }

    /// The `CUcontext`. It may not be current on this thread.
    pub fn context(&self) -> *mut c_void {
        self.0.raw.context()
    }

    /// The `CUstream`. It does not wait for the default stream.
    pub fn stream(&self) -> *mut c_void {
        self.0.raw.queue()
    }
}

impl OpenCl {
    /// The `cl_context`, which holds one device.
    pub fn context(&self) -> *mut c_void {
        self.0.raw.context()
    }

    /// The `cl_command_queue`.
    pub fn queue(&self) -> *mut c_void {
        self.0.raw.queue()
    }
}

macro_rules! driver {
    ($name:ident, $Handle:ty, from: $from:expr, to: $to:expr, refuses: $refuses:literal) => {
        impl $name {
            /// The device of `backend`, which may be an adaptive one.
            ///
            /// # Errors
            /// If it has no device of this kind.
            pub fn of(backend: &Backend) -> Result<Self> {
                Lender::new(backend, Family::$name).map(Self)
            }

            /// Lends the buffer of `array` to be read, and never written.
            ///
            /// It uploads the items if the device lacks them. It waits only if a kernel that led
            /// to them may have faulted.
            ///
            /// # Errors
            /// If one did, or the upload fails.
            pub fn lend<'a, T: Element, const N: usize>(
                &self,
                array: &'a Array<T, N>,
            ) -> Result<Loan<'a, $Handle>> {
                Ok(Loan($from(self.0.lend(array)?), PhantomData))
            }

            /// Lends the buffer of `array` to be read and written. Its other copies become stale,
            /// and its clones keep their items. Every item must be left a valid `T`.
            ///
            /// # Errors
            /// As [`lend`](Self::lend). The array is then unchanged.
            pub fn lend_mut<'a, T: Element, const N: usize>(
                &self,
                array: &'a mut Array<T, N>,
            ) -> Result<Loan<'a, $Handle>> {
                Ok(Loan($from(self.0.lend_mut(array)?), PhantomData))
            }

            /// Makes an array of the items at the start of your `buffer`, without a copy.
            ///
            /// Skel never frees the buffer. Once no array needs it, Skel waits for the device and
            /// drops `owner`, which is whatever frees it.
            ///
            /// # Errors
            #[doc = $refuses]
            /// `owner` is then dropped, so pass a clone or an `Arc` to keep the buffer.
            ///
            /// # Safety
            /// - `buffer` is memory of this device's context, and lives as long as `owner`.
            /// - It holds a valid `T` for each position of `shape`, or will once the work that is
            ///   already on Skel's stream or queue has run.
            /// - Nothing else uses it until `owner` is dropped, except through a [`Loan`].
            pub unsafe fn adopt<T: Element, const N: usize>(
                &self,
                shape: [usize; N],
                buffer: $Handle,
                owner: impl Send + Sync + 'static,
            ) -> Result<Array<T, N>> {
                // SAFETY: the caller's promises are the same.
                unsafe { self.0.adopt(shape, $to(buffer), Box::new(owner)) }
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_tuple(stringify!($name)).field(&self.0.backend).finish()
            }
        }
    };
}

driver!(
    Cuda,
    u64,
    from: u64::from,
    to: u64::from,
    refuses: "If the address is null or not a multiple of 128, as those of whole allocations are."
);
driver!(
    OpenCl,
    *mut c_void,
    from: |handle| with_exposed_provenance_mut(handle as usize),
    to: |buffer: *mut c_void| buffer.expose_provenance() as u64,
    refuses: "If the buffer is too small, is of another context, has flags that restrict access, \
              or uses host memory that is not aligned to 128 bytes."
);
