//! What a device can do.

use ocl_core::{DeviceId, PlatformId};
use skel_core::{Result, bail, error};
use skel_device::{DeviceInfo, Dialect, Warps};

use crate::api::{cl, query, text};
use crate::discover::{Driver, ListedDevice};

// From the cl_nv_device_attribute_query and cl_intel_required_subgroup_size extensions.
const COMPUTE_CAPABILITY_MAJOR_NV: u32 = 0x4000;
const COMPUTE_CAPABILITY_MINOR_NV: u32 = 0x4001;
const REGISTERS_PER_BLOCK_NV: u32 = 0x4002;
const SUB_GROUP_SIZES_INTEL: u32 = 0x4108;

/// NVIDIA's compiler adds a few bytes of its own to a kernel's local memory.
const NVIDIA_RESERVED_SHARED: usize = 128;
/// Every Intel GPU has sub-groups of this width. Wider ones leave a thread too few registers.
const INTEL_SUB_GROUP: usize = 16;
const INTEL_THREAD_REGISTERS: usize = 64;
/// Intel's compute units are vector engines, of which about so many share a block's memory.
const INTEL_ENGINES_PER_UNIT: usize = 16;

pub(crate) fn is_gpu(device: DeviceId) -> bool {
    // A simulator claims to be of every type.
    let kinds = cl::CL_DEVICE_TYPE_GPU | cl::CL_DEVICE_TYPE_CPU;
    number(device, cl::CL_DEVICE_TYPE).is_ok_and(|it| it & kinds == cl::CL_DEVICE_TYPE_GPU)
}

fn fact(device: DeviceId, which: u32) -> Result<Vec<u8>> {
    // SAFETY: the device is valid, and `query` passes as much room as it says.
    query("describe a device", |room, value, size| unsafe {
        cl::clGetDeviceInfo(device.as_raw(), which, room, value, size)
    })
}

/// A fact that is an integer, of either width.
fn number(device: DeviceId, which: u32) -> Result<u64> {
    let bytes = fact(device, which)?;
    let narrow = bytes[..].try_into().map(|four| u32::from_ne_bytes(four).into());
    let either = narrow.or_else(|_| bytes[..].try_into().map(u64::from_ne_bytes));
    either
        .map_err(|_| error!(Device, "OpenCL gave {} bytes for the number {which:#x}", bytes.len()))
}

/// A fact that is a list of sizes, if the device has it.
fn sizes(device: DeviceId, which: u32) -> Vec<usize> {
    let bytes = fact(device, which).unwrap_or_default();
    bytes.as_chunks().0.iter().copied().map(usize::from_ne_bytes).collect()
}

pub(crate) fn describe(
    platform: PlatformId,
    platform_name: &str,
    device: DeviceId,
) -> Result<ListedDevice> {
    let words = |which| fact(device, which).map(text);
    let count = |which| number(device, which).map(|value| value as usize);
    let has = |which, flag| number(device, which).is_ok_and(|flags| flags & flag != 0);

    let (name, version) = (words(cl::CL_DEVICE_NAME)?, words(cl::CL_DEVICE_VERSION)?);
    let extensions = words(cl::CL_DEVICE_EXTENSIONS)?;
    let offers = |extension| extensions.split(' ').any(|it| it == extension);
    if version.starts_with("OpenCL 1.0") || version.starts_with("OpenCL 1.1") {
        bail!(Unavailable, "{name} has {version}, and Skel needs 1.2 or later");
    }
    if !has(cl::CL_DEVICE_AVAILABLE, 1) || !has(cl::CL_DEVICE_COMPILER_AVAILABLE, 1) {
        bail!(Unavailable, "{name} is switched off, or has no compiler");
    }
    // Every kernel has 64-bit arguments, and shares the host's layout of items.
    if words(cl::CL_DEVICE_PROFILE)? == "EMBEDDED_PROFILE" && !offers("cles_khr_int64") {
        bail!(Unavailable, "{name} has no 64-bit integers");
    }
    if has(cl::CL_DEVICE_ENDIAN_LITTLE, 1) != cfg!(target_endian = "little") {
        bail!(Unavailable, "{name} has another byte order than the host");
    }
    let driver = Driver::of(platform_name);
    let is_gpu = is_gpu(device);
    let wanted = if is_gpu {
        (driver == Driver::Intel).then_some(INTEL_SUB_GROUP)
    } else {
        posed_sub_group()?
    };
    let sub_group = wanted.filter(|&width| {
        let extensions = [
            "cl_khr_subgroup_shuffle",
            "cl_khr_subgroup_ballot",
            "cl_intel_required_subgroup_size",
        ];
        version.starts_with("OpenCL 3")
            && extensions.into_iter().all(offers)
            && sizes(device, SUB_GROUP_SIZES_INTEL).contains(&width)
    });
    let mut options = format!("-cl-std=CL{} -w", if sub_group.is_some() { "3.0" } else { "1.2" });
    if has(cl::CL_DEVICE_SINGLE_FP_CONFIG, cl::CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) {
        options += " -cl-fp32-correctly-rounded-divide-sqrt";
    }
    if driver == Driver::Oclgrind {
        // It misreads some optimised code, such as a switch on a two-bit integer.
        options += " -cl-opt-disable";
    }

    let release = words(cl::CL_DRIVER_VERSION)?;
    let threads = count(cl::CL_DEVICE_MAX_WORK_GROUP_SIZE)?;
    let first_axis =
        sizes(device, cl::CL_DEVICE_MAX_WORK_ITEM_SIZES).first().copied().unwrap_or(threads);
    let shared = count(cl::CL_DEVICE_LOCAL_MEM_SIZE)?;
    let mut info = DeviceInfo {
        compiler: format!("{platform_name}, {name}, {version}, driver {release}, {options}"),
        name,
        dialect: Dialect::OpenCl,
        is_gpu,
        has_gpu_shapes: is_gpu,
        warps: None,
        blocks_may_wait: false,
        has_long_atomics: offers("cl_khr_int64_base_atomics"),
        is_nvidia: driver == Driver::Nvidia,
        has_f64: has(cl::CL_DEVICE_DOUBLE_FP_CONFIG, u64::MAX),
        memory: number(device, cl::CL_DEVICE_GLOBAL_MEM_SIZE)?,
        max_allocation: number(device, cl::CL_DEVICE_MAX_MEM_ALLOC_SIZE)?,
        units: count(cl::CL_DEVICE_MAX_COMPUTE_UNITS)?,
        max_block_threads: threads.min(first_axis),
        max_block_shared: shared,
        // OpenCL does not tell. No GPU holds fewer.
        unit_threads: threads.max(1024),
        unit_shared: shared,
        unit_registers: None,
        thread_registers: if wanted == Some(INTEL_SUB_GROUP) {
            INTEL_THREAD_REGISTERS
        } else {
            256
        },
        max_argument_bytes: count(cl::CL_DEVICE_MAX_PARAMETER_SIZE)?,
    };
    match driver {
        _ if !is_gpu && wanted.is_some() => {
            info = DeviceInfo { max_block_shared: shared.min(64 << 10), ..info.portable() };
        }
        // Other platforms offer this extension too, but do not take inline PTX.
        Driver::Nvidia if offers("cl_nv_device_attribute_query") => {
            let architecture =
                10 * count(COMPUTE_CAPABILITY_MAJOR_NV)? + count(COMPUTE_CAPABILITY_MINOR_NV)?;
            info.unit_registers = Some(count(REGISTERS_PER_BLOCK_NV)?);
            info.max_block_shared = shared.saturating_sub(NVIDIA_RESERVED_SHARED);
            if architecture >= 70 {
                (info.warps, info.blocks_may_wait) = (Some(Warps::Nvidia), true);
                (info.unit_threads, info.unit_shared) = nvidia_unit(architecture);
            }
        }
        Driver::Amd if is_gpu => {
            (info.warps, info.unit_threads) = (Some(Warps::SubGroups(32)), 2048)
        }
        Driver::Intel if is_gpu => info.units = info.units.div_ceil(INTEL_ENGINES_PER_UNIT),
        _ => {}
    }
    info.warps = sub_group.map(Warps::SubGroups).or(info.warps);
    Ok(ListedDevice { platform, device, info, options, driver })
}

/// With this variable, a driver on the CPU stands in for a GPU that has sub-groups of that width.
fn posed_sub_group() -> Result<Option<usize>> {
    let Some(text) = std::env::var_os("SKEL_TEST_SUB_GROUP") else { return Ok(None) };
    let width = [16, 32, 64].into_iter().find(|width| text == *width.to_string());
    width
        .map(Some)
        .ok_or_else(|| error!(InvalidArgument, "SKEL_TEST_SUB_GROUP must be 16, 32 or 64"))
}

/// The resident threads and the shared bytes of a multiprocessor, which OpenCL does not tell.
fn nvidia_unit(architecture: usize) -> (usize, usize) {
    match architecture {
        70 | 72 => (2048, 96 << 10),
        75 => (1024, 64 << 10),
        80 => (2048, 164 << 10),
        87 => (1536, 164 << 10),
        90..=103 => (2048, 228 << 10),
        _ => (1536, 100 << 10),
    }
}
