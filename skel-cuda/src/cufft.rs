//! cuFFT, if it is installed. Whatever it cannot plan is left to Skel's own kernel.

use std::ffi::{c_int, c_longlong};
use std::ptr::null_mut;
use std::sync::{Arc, LazyLock, Mutex};

use cudarc::driver::sys::{CUdeviceptr, CUstream};
use libloading::Library;
use skel_core::transform::{Direction, Transform};
use skel_core::{Result, bail, error, lock};

use crate::locate;
use crate::stream::Stream;

/// Each plan holds a work area, so only the latest are kept.
const KEPT_PLANS: usize = 16;

const CUFFT_ALLOC_FAILED: c_int = 2;

type Handle = c_int;
type Len = c_longlong;
#[rustfmt::skip]
type MakePlan = unsafe extern "C" fn(
    Handle, c_int, *mut Len, *mut Len, Len, Len, *mut Len, Len, Len, c_int, Len, *mut usize,
) -> c_int;

struct Api {
    create: unsafe extern "C" fn(*mut Handle) -> c_int,
    make_plan: MakePlan,
    set_stream: unsafe extern "C" fn(Handle, CUstream) -> c_int,
    execute: unsafe extern "C" fn(Handle, CUdeviceptr, CUdeviceptr, c_int) -> c_int,
    destroy: unsafe extern "C" fn(Handle) -> c_int,
    _library: Library,
}

static API: LazyLock<Option<Api>> = LazyLock::new(|| {
    locate::cufft().into_iter().find_map(|file| {
        // SAFETY: cuFFT's initialisers have no preconditions, and these are its signatures.
        unsafe {
            let library = Library::new(&file).ok()?;
            Some(Api {
                create: *library.get(b"cufftCreate").ok()?,
                make_plan: *library.get(b"cufftMakePlanMany64").ok()?,
                set_stream: *library.get(b"cufftSetStream").ok()?,
                execute: *library.get(b"cufftXtExec").ok()?,
                destroy: *library.get(b"cufftDestroy").ok()?,
                _library: library,
            })
        }
    })
});

pub(crate) struct Plan {
    api: &'static Api,
    handle: Handle,
    stream: Stream,
}

/// A stream's plans, the last used first, and the transforms that have none.
#[derive(Default)]
pub(crate) struct Plans(Mutex<Vec<(Transform, Option<Arc<Plan>>)>>);

impl Plans {
    /// A lack of memory does not count, or free memory would decide how a result is rounded.
    pub(crate) fn has(&self, transform: &Transform, stream: &Stream) -> bool {
        self.with(transform, stream, |plan| Ok(plan.is_some())).unwrap_or(true)
    }

    /// Frees every work area.
    pub(crate) fn clear(&self) {
        lock(&self.0).clear();
    }

    /// Queues a transform on `queue`, and gives its plan.
    ///
    /// # Safety
    /// `from` holds the transform's input, and `to`, another buffer, has room for its results. `queue` is `stream`,
    /// or is captured for it.
    pub(crate) unsafe fn execute(
        &self,
        transform: &Transform,
        stream: &Stream,
        queue: CUstream,
        [from, to]: [CUdeviceptr; 2],
    ) -> Result<Arc<Plan>> {
        self.with(transform, stream, |plan| {
            let plan = plan.ok_or_else(|| error!(Device, "cuFFT cannot plan {transform:?}"))?;
            let Plan { api, handle, .. } = &**plan;
            let own = stream.enter()?;
            let sign = if transform.direction == Direction::Inverse { 1 } else { -1 };
            // SAFETY: the plan is for this transform, and the caller vouches for the rest.
            let statuses = unsafe {
                let switch = |to| if queue == own { 0 } else { (api.set_stream)(*handle, to) };
                match switch(queue) {
                    0 => [(api.execute)(*handle, from, to, sign), switch(own)],
                    status => [status, 0],
                }
            };
            match statuses.into_iter().find(|&status| status != 0) {
                None => Ok(plan.clone()),
                Some(status) => {
                    Err(error!(Device, "cuFFT failed to run {transform:?} (error {status})"))
                }
            }
        })
    }

    /// Lends the plan under the lock, since one plan cannot run on two threads.
    fn with<R>(
        &self,
        transform: &Transform,
        stream: &Stream,
        lend: impl FnOnce(Option<&Arc<Plan>>) -> Result<R>,
    ) -> Result<R> {
        let mut plans = lock(&self.0);
        match plans.iter().position(|(known, _)| known == transform) {
            Some(n) => plans[..=n].rotate_right(1),
            None => {
                plans.truncate(KEPT_PLANS - 1);
                let plan = match Plan::new(transform, stream) {
                    Some(Err(CUFFT_ALLOC_FAILED)) => {
                        plans.clear();
                        bail!(OutOfMemory, "cuFFT has no memory for {transform:?}");
                    }
                    outcome => outcome.and_then(Result::ok).map(Arc::new),
                };
                plans.insert(0, (*transform, plan));
            }
        }
        lend(plans[0].1.as_ref())
    }
}

impl Plan {
    /// The plan or cuFFT's error, if it was asked.
    fn new(
        &Transform { lines, direction, is_double }: &Transform,
        stream: &Stream,
    ) -> Option<Result<Self, c_int>> {
        // Lines that lie across memory would take a call for each plane.
        let api = API.as_ref().filter(|_| lines.inner == 1 && lines.len > 1)?;
        let kind = match (direction, is_double) {
            (Direction::Real, false) => 0x2a,
            (Direction::Real, true) => 0x6a,
            (_, false) => 0x29,
            (_, true) => 0x69,
        };
        let (mut len, batch) = (Len::try_from(lines.len).ok()?, Len::try_from(lines.outer).ok()?);
        let raw = stream.enter().ok()?;
        let mut handle = 0;
        let mut work_bytes = 0;
        let check = |status| if status == 0 { Ok(()) } else { Err(status) };
        // SAFETY: the context is current, and null layouts ask for contiguous lines.
        let mut make = || unsafe {
            check((api.create)(&mut handle))?;
            let plan = Self { api, handle, stream: stream.clone() };
            check((api.make_plan)(
                handle,
                1,
                &mut len,
                null_mut(),
                1,
                0,
                null_mut(),
                1,
                0,
                kind,
                batch,
                &mut work_bytes,
            ))?;
            check((api.set_stream)(handle, raw)).map(|()| plan)
        };
        Some(make())
    }
}

impl Drop for Plan {
    fn drop(&mut self) {
        self.stream.drain();
        // SAFETY: the handle is alive, and no queued work uses it any more.
        unsafe { (self.api.destroy)(self.handle) };
    }
}
