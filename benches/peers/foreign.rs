//! Peers that are not in Rust. They get copies of the inputs.

use bench_support::Runner;
use bench_support::python::PythonFile;
use bytemuck::NoUninit;

use crate::check::Outcome;
use crate::race::Bench;
use crate::timing::AtLeast;
use crate::{Result, cuda, python};

/// Host memory that a peer reads.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub bytes: &'a [u8],
    pub items: usize,
}

impl<'a, T: NoUninit> From<&'a [T]> for Input<'a> {
    fn from(items: &'a [T]) -> Self {
        Self { bytes: bytemuck::cast_slice(items), items: items.len() }
    }
}

#[derive(Clone, Copy)]
pub enum Foreign<'a> {
    /// `PEER(function)` in the case's CUDA file.
    Cuda(&'a str),
    /// A function in a Python file.
    Python(PythonFile, &'a str),
    /// A bound that no program can beat: a CUDA peer that only moves the same bytes, or the
    /// `seconds` that the arithmetic needs if that is longer.
    Floor { function: &'a str, seconds: f64 },
}

/// A peer that has run once, and what it computed, unless it is a floor.
type Started<T> = (Box<dyn Runner>, Option<Vec<T>>);

impl Foreign<'_> {
    /// `None` if this machine lacks it. The result has `len` items.
    pub fn start<T: Outcome>(
        self,
        bench: &Bench,
        inputs: &[Input],
        sizes: &[usize],
        len: usize,
    ) -> Option<Result<Started<T>>> {
        let in_cuda =
            |function| Some(cuda::Peer::start(bench.library?, function, inputs, sizes, len));
        Some(match self {
            Self::Cuda(function) => {
                in_cuda(function)?.map(|(peer, results)| (peer.into_runner(), Some(results)))
            }
            Self::Python(file, function) => {
                python::start(bench.interpreters.get(file)?, function, inputs, sizes, len)
                    .map(|(peer, results)| (Box::new(peer) as _, Some(results)))
            }
            Self::Floor { function, seconds } => in_cuda(function)?
                .map(|(peer, _)| (Box::new(AtLeast(peer.into_runner(), seconds)) as _, None)),
        })
    }
}
