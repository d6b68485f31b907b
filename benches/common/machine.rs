//! What the backends run on.

use std::fs;

use skel::Backend;

pub fn is_cpu(backend: &Backend) -> bool {
    backend.memory().is_none()
}

/// Not an OpenCL device that is a CPU: those take too long at these sizes.
pub fn is_gpu(backend: &Backend) -> bool {
    let name = backend.to_string();
    let name = name.split('+').next().unwrap_or_default();
    let Some(Ok(ordinal)) = name.strip_prefix("opencl:").map(str::parse::<usize>) else {
        return name.starts_with("cuda");
    };
    skel_opencl::probe().is_ok_and(|devices| devices[ordinal].is_gpu)
}

/// Peers run on the first CUDA device among `backends`.
pub fn cuda_ordinal(backends: &[Backend]) -> i32 {
    let ordinal = |backend: &Backend| backend.to_string().strip_prefix("cuda:")?.parse().ok();
    backends.iter().find_map(ordinal).unwrap_or(0)
}

/// The processor's name, where Linux tells it.
pub fn processor() -> Option<String> {
    let facts = fs::read_to_string("/proc/cpuinfo").ok()?;
    let line = facts.lines().find(|line| line.starts_with("model name"))?;
    Some(line.split_once(':')?.1.trim().into())
}
