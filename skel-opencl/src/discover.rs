//! Finds the devices of every platform.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::OnceLock;

use ocl_core::{DeviceId, PlatformId};
use skel_core::{Error, Result, bail, error};
use skel_device::DeviceInfo;

use crate::api::{self, call, cl, query, text};
use crate::describe::{describe, is_gpu};
use crate::environment::keeping_driver_list;

/// A device that a platform lists.
pub(crate) struct ListedDevice {
    pub(crate) platform: PlatformId,
    pub(crate) device: DeviceId,
    pub(crate) info: DeviceInfo,
    pub(crate) options: String,
    pub(crate) driver: Driver,
}

/// The platforms that need their own treatment.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Driver {
    Nvidia,
    Amd,
    Intel,
    Pocl,
    Oclgrind,
    Other,
}

impl Driver {
    pub(crate) fn of(platform_name: &str) -> Self {
        match platform_name {
            "NVIDIA CUDA" => Self::Nvidia,
            "AMD Accelerated Parallel Processing" => Self::Amd,
            name if name.starts_with("Intel(R) OpenCL") => Self::Intel,
            "Portable Computing Language" => Self::Pocl,
            "Oclgrind" => Self::Oclgrind,
            _ => Self::Other,
        }
    }
}

/// What the platforms list.
struct Found {
    /// The usable devices, GPUs first.
    devices: Vec<ListedDevice>,
    /// Why each other device or platform is left out, and whether it is a GPU.
    refusals: Vec<(Error, bool)>,
}

fn found() -> Result<&'static Found> {
    static FOUND: OnceLock<Result<Found>> = OnceLock::new();
    FOUND.get_or_init(|| keeping_driver_list(search)).as_ref().map_err(Error::clone)
}

/// The usable devices of this machine: at least one, and GPUs first.
pub(crate) fn devices() -> Result<&'static [ListedDevice]> {
    let Found { devices, refusals } = found()?;
    if devices.is_empty() {
        let reasons: Vec<_> = refusals.iter().map(|(why, _)| why.to_string()).collect();
        bail!(Unavailable, "no OpenCL device can be used: {}", reasons.join("; "));
    }
    Ok(devices)
}

/// Why GPUs are missing from [`devices`].
pub(crate) fn unusable_gpus() -> impl Iterator<Item = Error> {
    let refusals = found().into_iter().flat_map(|found| &found.refusals);
    refusals.filter(|(_, is_gpu)| *is_gpu).map(|(why, _)| why.clone())
}

fn search() -> Result<Found> {
    #[cfg(loader)]
    if !crate::loader::is_present() {
        let name = crate::loader::NAMES[0];
        bail!(Unavailable, "the OpenCL library, {name}, was not found");
    }
    // SAFETY: `list` passes room for as many handles as it says.
    let platforms =
        list("list its platforms", cl::CL_PLATFORM_NOT_FOUND_KHR, |room, ids, count| unsafe {
            cl::clGetPlatformIDs(room, ids, count)
        });
    let platforms = platforms.map_err(|cause| error!(Unavailable, "{cause}"))?;
    if platforms.is_empty() {
        bail!(Unavailable, "no OpenCL platform is installed");
    }

    let (mut devices, mut refusals) = (Vec::new(), Vec::new());
    for platform in platforms {
        for outcome in devices_of(platform).unwrap_or_else(|why| vec![Err((why, false))]) {
            match outcome {
                Ok(listed) => devices.push(listed),
                Err(refusal) => refusals.push(refusal),
            }
        }
    }
    devices.sort_by_key(|listed| !listed.info.is_gpu);
    Ok(Found { devices, refusals })
}

/// The handles from a `clGet*IDs` call, which answers `none` when there are none.
fn list(
    action: &str,
    none: cl::cl_int,
    get: impl Fn(u32, *mut *mut c_void, *mut u32) -> cl::cl_int,
) -> Result<Vec<*mut c_void>> {
    let mut count = 0;
    call(action, || match get(0, null_mut(), &mut count) {
        status if status == none => cl::CL_SUCCESS,
        status => status,
    })?;
    let mut handles = vec![null_mut(); count as usize];
    if count > 0 {
        call(action, || get(count, handles.as_mut_ptr(), null_mut()))?;
    }
    handles.retain(|handle| !handle.is_null());
    Ok(handles)
}

fn devices_of(platform: cl::cl_platform_id) -> Result<Vec<Result<ListedDevice, (Error, bool)>>> {
    // SAFETY: the library handed out `platform`, and `query` passes as much room as it says.
    let name = text(query("name a platform", |room, value, size| unsafe {
        cl::clGetPlatformInfo(platform, cl::CL_PLATFORM_NAME, room, value, size)
    })?);
    let action = format!("list the devices of {name}");
    // SAFETY: as above.
    let devices = list(&action, cl::CL_DEVICE_NOT_FOUND, |room, ids, count| unsafe {
        cl::clGetDeviceIDs(platform, cl::CL_DEVICE_TYPE_ALL, room, ids, count)
    })?;
    if devices.is_empty() {
        bail!(Unavailable, "the platform {name} has no device");
    }
    if Driver::of(&name) == Driver::Oclgrind {
        api::take_turns();
    }
    // SAFETY: the library handed out the handles, and none is null.
    let typed = |device| unsafe { (PlatformId::from_raw(platform), DeviceId::from_raw(device)) };
    let described =
        |(platform, device)| describe(platform, &name, device).map_err(|why| (why, is_gpu(device)));
    Ok(devices.into_iter().map(typed).map(described).collect())
}
