//! What every `Device` must do, below all skeletons.

use std::mem::MaybeUninit;
use std::sync::LazyLock;
use std::thread;

use skel_core::{ErrorKind, Result};
use skel_device::staging::{LARGE_SLOT, SMALL_SLOT};
use skel_device::{Device, DeviceInfo, Dialect, Launch, LoadedKernel, Memory};
use support::{assert_error, assert_fails, child};

const THREADS: usize = 64;

/// Kernel bodies: one adds its uniform through shared memory, one does exactly rounded arithmetic.
const BODIES: [&str; 2] = [
    "SHARED float tile[64]; tile[i % 64] = a0[i]; a1[i] += tile[i % 64] + u.value;",
    "float x = a0[i]; a1[i] = i % 4 == 0 ? x * x - u.value : i % 4 == 1 ? u.value / x
         : i % 4 == 2 ? sqrt(x) : x * 1e-20f * 1e-20f;",
];

/// A driver's name, and its crate's `probe` and `open`.
type Driver = (&'static str, fn() -> Result<Vec<DeviceInfo>>, fn(usize) -> Result<Box<dyn Device>>);

const DRIVERS: [Driver; 2] = [
    ("cuda", skel_cuda::probe, skel_cuda::open),
    ("opencl", skel_opencl::probe, skel_opencl::open),
];

/// A driver's devices. To have none is a failure if `SKEL_REQUIRE` names it.
fn listed((name, probe, _): Driver) -> Vec<DeviceInfo> {
    probe().unwrap_or_else(|why| {
        assert!(
            !support::list_in("SKEL_REQUIRE").contains(&name.into()),
            "{name} is required: {why}"
        );
        assert_eq!(why.kind(), ErrorKind::Unavailable);
        Vec::new()
    })
}

/// For each device, a function that opens it anew.
fn openers() -> impl Iterator<Item = impl Fn() -> Box<dyn Device>> {
    DRIVERS.into_iter().flat_map(|driver @ (_, _, open)| {
        (0..listed(driver).len()).map(move |ordinal| move || open(ordinal).unwrap())
    })
}

fn devices() -> impl Iterator<Item = &'static dyn Device> {
    static DEVICES: LazyLock<Vec<Box<dyn Device>>> =
        LazyLock::new(|| openers().map(|open| open()).collect());
    DEVICES.iter().map(|device| &**device)
}

fn source(device: &dyn Device, body: &str) -> String {
    let (shared, entry, global, index) = match device.info().dialect {
        Dialect::Cuda => {
            ("__shared__", "extern \"C\" __global__", "", "blockIdx.x * 64 + threadIdx.x")
        }
        Dialect::OpenCl => ("__local", "__kernel", "__global", "get_global_id(0)"),
    };
    format!(
        "#define SHARED {shared}
         typedef struct {{ float value; }} Uniforms;
         {entry} void skel_main({global} float* a0, {global} float* a1, const Uniforms u) {{
             unsigned i = {index};
             {body}
         }}"
    )
}

fn build(device: &dyn Device, body: &str) -> Box<dyn LoadedKernel> {
    let binary = device.compile(&source(device, body)).unwrap().binary.unwrap();
    // SAFETY: this device has just compiled it.
    unsafe { device.load(&binary) }.unwrap()
}

/// Runs `kernel` once for each of `values`, from `input` into an output that starts as zeros.
fn run(device: &dyn Device, kernel: &dyn LoadedKernel, input: &[f32], values: &[f32]) -> Vec<f32> {
    let bytes: Vec<u8> = input.iter().flat_map(|x| x.to_ne_bytes()).collect();
    let (from, to) = (uploaded(device, &bytes), uploaded(device, &bytes));
    device.zero(&*to, bytes.len()).unwrap();
    for value in values {
        let buffers = &[&*from, &*to];
        let uniforms = &value.to_ne_bytes();
        let blocks = input.len() / THREADS;
        let threads = THREADS;
        let launch = Launch { blocks, threads, buffers, uniforms, awaits_earlier: false };
        // SAFETY: the arguments are as `source` declares them, with an item for each thread.
        unsafe { device.launch(kernel, &launch) }.unwrap();
    }
    // Memory must outlast the work that is queued on it.
    drop(from);
    let output = downloaded(device, &*to, bytes.len());
    output.as_chunks().0.iter().copied().map(f32::from_ne_bytes).collect()
}

fn uploaded(device: &dyn Device, bytes: &[u8]) -> Box<dyn Memory> {
    let memory = device.allocate(bytes.len().max(1)).unwrap();
    // SAFETY: the two types have one layout, and nothing is written through the view.
    let view = unsafe { std::slice::from_raw_parts(bytes.as_ptr().cast(), bytes.len()) };
    device.upload(&*memory, view).unwrap();
    memory
}

fn downloaded(device: &dyn Device, memory: &dyn Memory, len: usize) -> Vec<u8> {
    let mut bytes = vec![0xEE_u8; len];
    // SAFETY: the two types have one layout, and the tests read back only bytes that they set.
    let view = unsafe { std::slice::from_raw_parts_mut(bytes.as_mut_ptr().cast(), len) };
    device.download(memory, view).unwrap();
    bytes
}

/// Bytes whose period is prime, so that a piece in the wrong place shows.
fn pattern(len: usize) -> Vec<u8> {
    let period: Vec<u8> = (0..65_521_usize).map(|i| ((i * i + len) % 251) as u8).collect();
    let mut bytes = period.repeat(len.div_ceil(period.len()));
    bytes.truncate(len);
    bytes
}

#[test]
fn copies_round_trip_around_every_staging_edge() {
    let edges = [1, SMALL_SLOT, 256 << 10, LARGE_SLOT, 2 * LARGE_SLOT];
    for device in devices() {
        // The last size fills the slots of every lane more than twice on a GPU.
        let slots = if device.info().is_gpu { 37 } else { 5 };
        let sizes = edges.into_iter().flat_map(|edge| [edge - 1, edge, edge + 1]);
        for len in sizes.chain([slots * LARGE_SLOT + 13]) {
            let bytes = pattern(len);
            let memory = uploaded(device, &bytes);
            assert!(downloaded(device, &*memory, len) == bytes, "{len} bytes");
        }
    }
}

#[test]
fn small_uploads_keep_their_bytes_when_slots_are_reused() {
    for device in devices() {
        let memories: Vec<_> = (0..200).map(|_| device.allocate(3).unwrap()).collect();
        for (i, memory) in memories.iter().enumerate() {
            device.upload(&**memory, &[MaybeUninit::new(i as u8); 3]).unwrap();
        }
        for (i, memory) in memories.iter().enumerate() {
            assert_eq!(downloaded(device, &**memory, 3), [i as u8; 3]);
        }
    }
}

#[test]
fn zero_clears_only_the_start() {
    for device in devices() {
        for len in [0, 1, 4, 7, 4096, 4999] {
            let mut bytes = vec![9; 5000];
            let memory = uploaded(device, &bytes);
            device.zero(&*memory, len).unwrap();
            bytes[..len].fill(0);
            assert!(downloaded(device, &*memory, 5000) == bytes, "{len} bytes");
        }
    }
}

#[test]
fn threads_launch_one_kernel_with_their_own_arguments() {
    for device in devices() {
        let kernel = &*build(device, BODIES[0]);
        thread::scope(|scope| {
            for value in (0..8).map(|i| i as f32) {
                scope.spawn(move || {
                    let input: Vec<f32> = (0..3 * THREADS).map(|i| i as f32 * value).collect();
                    let expected: Vec<f32> = input.iter().map(|x| 20.0 * (x + value)).collect();
                    assert_eq!(run(device, kernel, &input, &[value; 20]), expected);
                });
            }
        });
    }
}

#[test]
fn arithmetic_is_unfused_and_exact_and_keeps_subnormals() {
    let input: Vec<f32> = (1..=16 * THREADS).map(|i| 1.0 + i as f32 / 1021.0).collect();
    let exact = |(i, &x): (usize, &f32)| [x * x - 1.5, 1.5 / x, x.sqrt(), x * 1e-20 * 1e-20][i % 4];
    let expected: Vec<f32> = input.iter().enumerate().map(exact).collect();
    for device in devices() {
        let output = run(device, &*build(device, BODIES[1]), &input, &[1.5]);
        for (i, (got, expected)) in output.iter().zip(&expected).enumerate() {
            let case = ["multiply-add", "division", "square root", "subnormal"][i % 4];
            assert_eq!(got, expected, "{case} of {} on {}", input[i], device.info().name);
        }
    }
}

#[test]
fn a_compile_error_carries_the_log() {
    for device in devices() {
        let compiled = device.compile(&source(device, "a1[i] = no_such_name;"));
        assert_error(compiled, ErrorKind::Device, "no_such_name");
    }
}

#[test]
fn an_absurd_allocation_is_out_of_memory_and_harmless() {
    for device in devices() {
        for bytes in [device.info().memory as usize + 1, usize::MAX] {
            let error = device.allocate(bytes).map(drop).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::OutOfMemory, "{error}");
        }
        assert_eq!(downloaded(device, &*uploaded(device, &[7]), 1), [7]);
    }
}

#[test]
fn foreign_memory_and_overlong_ranges_are_errors() {
    struct Foreign;
    impl Memory for Foreign {}

    for device in devices() {
        let mut five = [MaybeUninit::new(0); 5];
        for memory in [&*device.allocate(4).unwrap(), &Foreign] {
            let upload = device.upload(memory, &five);
            for result in [upload, device.download(memory, &mut five), device.zero(memory, 5)] {
                assert_eq!(result.unwrap_err().kind(), ErrorKind::InvalidArgument);
            }
        }
    }
}

#[test]
fn memory_and_kernels_outlive_their_device_and_drop_on_another_thread() {
    for (open, other) in openers().zip(devices()) {
        let device = open();
        let owned = (uploaded(&*device, &pattern(1 << 20)), build(&*device, BODIES[0]));
        assert!(other.zero(&*owned.0, 1).is_err());
        thread::spawn(move || drop(device)).join().unwrap();
        thread::spawn(move || drop(owned)).join().unwrap();
        assert_eq!(downloaded(other, &*uploaded(other, &[7]), 1), [7]);
    }
}

#[test]
fn an_absent_ordinal_is_unavailable() {
    for driver @ (name, _, open) in DRIVERS {
        assert_fails(name, open(listed(driver).len()), ErrorKind::Unavailable, &[]);
    }
}

#[test]
fn gpus_come_first() {
    for infos in DRIVERS.map(listed) {
        assert!(infos.is_sorted_by_key(|info| !info.is_gpu), "{infos:?}");
    }
}

/// Only some loaders split the list in place, CUDA's among them.
#[test]
fn probing_leaves_the_list_of_opencl_drivers_whole() {
    const LIST: &str = "first-absent.so:second-absent.so";
    if child::is_child() {
        let _ = skel_opencl::probe();
        assert_eq!(std::env::var("OCL_ICD_FILENAMES").as_deref(), Ok(LIST));
    } else {
        child::passed(child::command().env("OCL_ICD_FILENAMES", LIST).spawn());
    }
}
