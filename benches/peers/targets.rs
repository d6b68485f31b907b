//! What each case aims for. A miss is reported, and is not a failure.

use std::fmt;
use std::ops::RangeInclusive;

use serde_derive::{Deserialize, Serialize};

use crate::report::Entry;
use Goal::{Microseconds, OfCuda, Speed, SpeedAtMost};

/// The peer that is a bound and not a program.
pub const FLOOR: &str = "floor";

const ANY: RangeInclusive<usize> = 0..=usize::MAX;
const SMALL: RangeInclusive<usize> = 0..=1 << 20;
const TINY: RangeInclusive<usize> = 0..=1 << 10;
const FULL: RangeInclusive<usize> = 1 << 28..=usize::MAX;

/// How the cases' names start, their number of items, how the peer's name starts, and the goal.
type Requirement = (&'static [&'static str], RangeInclusive<usize>, &'static str, Goal);

/// For CUDA. Through OpenCL, the same cases aim for [`THROUGH_OPENCL`].
const KERNELS: &[Requirement] = &[
    (&["saxpy", "map", "sum", "argmin"], FULL, "CUB", Speed(0.98)),
    (&["reduce in order"], ANY, "CUB", Speed(0.9)),
    (&["reproducible sum"], ANY, "our sum", Speed(0.5)),
    (&["scan"], FULL, "CUB", Speed(1.15)),
    (&["compact"], ANY, "CUB", Speed(1.2)),
    (&["segmented scan"], ANY, "CUB", Speed(1.15)),
    (&["histogram u8"], ANY, "CUB", Speed(1.0)),
    (&["radix sort keys"], ANY, "CUB", Speed(1.15)),
    (&["radix sort pairs"], ANY, "CUB", Speed(1.1)),
    (&["merge sort"], ANY, "CUB", Speed(1.2)),
    (&["spmv grid"], ANY, "cuSPARSE", Speed(1.1)),
    (&["spmv uniform", "spmv power"], ANY, "cuSPARSE", Speed(1.0)),
    (&["our own fft"], ANY, "cuFFT", Speed(0.85)),
    (&["convolve"], ANY, FLOOR, Speed(1.0 / 1.2)),
    (&["convolve"], ANY, "NPP", Speed(1.0)),
    (&["convolve"], ANY, "cuDNN", Speed(1.0)),
    (&["convolve"], ANY, "CuPy", Speed(1.0)),
    (&["stencil 5x5"], ANY, "our convolve", Speed(1.0 / 1.25)),
    (&["squared distance"], ANY, "CUB", Speed(1.0 / 1.05)),
    (&["softmax"], ANY, "our copy", Speed(1.0 / 1.5)),
    (&["grey, blur"], ANY, "", Microseconds(280.0)),
    (&["min with max", "mean with variance"], ANY, "our sum", Speed(1.0 / 1.1)),
    (&["repeat heat"], ANY, "loop of runs", Speed(3.0)),
    (&["repeat small heat"], ANY, "", Microseconds(96.0 * 2.0)),
    (&["repeat 3D"], ANY, "loop of runs", Speed(1.6)),
];
const THROUGH_OPENCL: Goal = OfCuda(0.9);

/// For CUDA and OpenCL alike.
const OVERHEADS: &[Requirement] = &[
    (&["saxpy", "sum", "argmin", "scan"], SMALL, "CUB", Speed(1.0)),
    (&["saxpy"], TINY, "", Microseconds(5.0)),
    (&["sum read back"], TINY, "", Microseconds(15.0)),
    (&["upload", "download"], ANY, "cudaMemcpy", Speed(2.0)),
    (&["iterate"], ANY, "loop of runs", Speed(2.0)),
    (&["iterator"], ANY, "its loop", Speed(1.0 / 1.05)),
    // No factor should be much faster than the one that Skel picks.
    (&["convolve"], ANY, "default tiling", SpeedAtMost(1.15)),
];

const ON_THE_CPU: &[Requirement] = &[
    (&["saxpy"], ANY, "Rayon", Speed(1.0)),
    (&["sum f32"], SMALL, "Rayon", Speed(2.0)),
    (&["scan"], ANY, "Rayon copy", Speed(1.0 / 1.5)),
    (&["exp", "ln", "sin", "cos"], ANY, "Rayon", Speed(2.0)),
    (&["convolve"], ANY, "OpenCV", Speed(1.0)),
    (&["convolve 3x3", "convolve 5x5"], ANY, "OpenCV", Speed(1.2)),
    (&["merge sort"], ANY, "par_sort", Speed(1.2)),
    (&["map"], ANY, "plain loop", Speed(0.7)),
    (&["softmax"], ANY, "plain Rust", Speed(2.0)),
    (&["repeat"], ANY, "loop of runs", Speed(2.0)),
    (&["iterator"], ANY, "its loop", Speed(1.0 / 1.05)),
    (&[""], ANY, "plain loop", Speed(0.5)),
];

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Goal {
    /// At least this many times the peer's speed.
    Speed(f64),
    SpeedAtMost(f64),
    /// At least this many times our speed on CUDA.
    OfCuda(f64),
    /// At most this long a call.
    Microseconds(f64),
}

#[derive(Serialize, Deserialize)]
pub struct Verdict {
    pub goal: Goal,
    /// `None` if the figure could not be had.
    pub met: Option<bool>,
}

pub fn judge(entry: &Entry) -> Vec<Verdict> {
    let goals = |targets: &[Requirement]| {
        let applies = |(cases, items, peer, _): &&Requirement| {
            cases.iter().any(|start| entry.case.starts_with(start))
                && items.contains(&entry.items.unwrap_or(usize::MAX))
                && entry.peer.as_deref().unwrap_or_default().starts_with(peer)
        };
        Vec::from_iter(targets.iter().filter(applies).map(|&(.., goal)| goal))
    };
    let goals = match entry.backend.split(':').next() {
        Some("cpu") if !entry.on_gpu => goals(ON_THE_CPU),
        Some("cuda") => [goals(KERNELS), goals(OVERHEADS)].concat(),
        Some("opencl") => [vec![THROUGH_OPENCL; goals(KERNELS).len()], goals(OVERHEADS)].concat(),
        _ => Vec::new(),
    };
    goals.into_iter().map(|goal| Verdict { goal, met: goal.is_met_by(entry) }).collect()
}

impl Goal {
    fn is_met_by(self, entry: &Entry) -> Option<bool> {
        Some(match self {
            _ if entry.failed => false,
            Speed(least) => entry.speed? >= least,
            SpeedAtMost(most) => entry.speed? <= most,
            OfCuda(least) => entry.of_cuda? >= least,
            Microseconds(most) => entry.seconds? * 1e6 <= most,
        })
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.goal {
            Speed(least) => write!(out, "{least:.2}"),
            SpeedAtMost(most) => write!(out, "at most {most:.2}"),
            OfCuda(least) => write!(out, "{least:.2} of CUDA"),
            Microseconds(most) => write!(out, "{most} us"),
        }?;
        out.write_str(self.met.map_or(" unmeasured", |met| if met { " met" } else { " MISSED" }))
    }
}
