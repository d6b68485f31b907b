//! Which launches share a winner, and which shapes they may take.

use std::fmt;

use skel_core::layout::{Dims, RANK};
use skel_device::DeviceInfo;

use crate::tuning::{FUSED_STEPS, MAX_FACTOR, MAX_MAP_PACKETS};

/// Larger blocks leave a thread too few registers.
const MAX_THREADS: usize = 512;
const MIN_THREADS: usize = 32;

/// See [`Trial`](super::Trial).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shape {
    pub threads: usize,
    pub factor: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Work {
    /// It loads and stores so many arrays.
    Map { arrays: usize, is_costly: bool },
    /// The axes before the last `rank` have length 1.
    Overlap { name: &'static str, rank: usize, span: Dims, stride: Dims },
    /// Several steps with windows of this span.
    Repeat { span: Dims },
}

/// It names no user function, so that what one program has tuned serves the others.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Case {
    pub work: Work,
    pub size: usize,
    pub has_fast_math: bool,
}

impl Case {
    fn max_factor(&self) -> usize {
        match self.work {
            Work::Map { .. } => MAX_MAP_PACKETS,
            Work::Overlap { .. } => MAX_FACTOR,
            Work::Repeat { .. } => FUSED_STEPS[FUSED_STEPS.len() - 1],
        }
    }

    pub fn allows(&self, Shape { threads, factor }: Shape, max_threads: usize) -> bool {
        threads.is_power_of_two()
            && (MIN_THREADS..=MAX_THREADS.min(max_threads)).contains(&threads)
            && (1..=self.max_factor()).contains(&factor)
    }

    /// The shapes that are worth compiling, around the model's `threads`.
    pub fn candidates(&self, threads: usize, device: &DeviceInfo) -> Vec<Shape> {
        let powers = (0..=self.max_factor().ilog2()).map(|power| 1 << power);
        let factors: Vec<_> = match self.work {
            Work::Repeat { .. } => FUSED_STEPS.to_vec(),
            Work::Overlap { .. } if device.is_gpu => (1..=MAX_FACTOR).collect(),
            _ => powers.collect(),
        };
        // A CPU hardly tells neighbouring factors apart.
        let step = if device.is_gpu { 1 } else { 2 };
        let blocks = [threads / 2, threads, 2 * threads];
        let with_blocks = |factor| blocks.map(|threads| Shape { threads, factor });
        let shapes = factors.into_iter().step_by(step).flat_map(with_blocks);
        shapes.filter(|&shape| self.allows(shape, device.max_block_threads)).collect()
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.work {
            Work::Map { arrays, is_costly } => {
                let cost = if is_costly { "costly " } else { "" };
                let plural = if arrays == 1 { "" } else { "s" };
                write!(f, "{cost}map of {arrays} array{plural}")?;
            }
            Work::Overlap { name, rank, span, stride } => {
                let spell = |dims: Dims| dims.map(|len| len.to_string())[RANK - rank..].join(" x ");
                write!(f, "{name} {}", spell(span))?;
                if stride != [1; RANK] {
                    write!(f, ", stride {}", spell(stride))?;
                }
            }
            Work::Repeat { span } => {
                let first = span.iter().position(|&len| len > 1).unwrap_or(RANK - 1);
                write!(f, "repeat {}", span.map(|len| len.to_string())[first..].join(" x "))?;
            }
        }
        let mode = if self.has_fast_math { ", fast math" } else { "" };
        write!(f, ", {}-byte items{mode}", self.size)
    }
}
