//! Who runs against whom: the GPUs' backends share one track, and each CPU backend has its own.

use bench_support::Result;
use bench_support::machine::{cuda_ordinal, is_cpu};
use bench_support::python::Interpreters;
use rayon::{ThreadPool, ThreadPoolBuilder};
use serde_json::json;
use skel::Backend;

use crate::options::Options;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
#[value(rename_all = "lower")]
pub enum Peer {
    #[value(name = "torch")]
    PyTorch,
    #[value(name = "compile")]
    TorchCompile,
    Jax,
    NumPy,
    #[value(name = "rust")]
    PlainRust,
    Rayon,
}

impl Peer {
    pub fn name(self) -> &'static str {
        match self {
            Self::PyTorch => "PyTorch",
            Self::TorchCompile => "torch.compile",
            Self::Jax => "JAX",
            Self::NumPy => "NumPy",
            Self::PlainRust => "plain Rust",
            Self::Rayon => "Rayon",
        }
    }
}

pub struct Track {
    /// At least one. The first makes the inputs.
    pub backends: Vec<Backend>,
    pub peers: Vec<Peer>,
    /// What each program's work is divided by.
    pub shrink: usize,
    pub interpreters: Interpreters,
    /// Rayon's threads, as many as a CPU backend has.
    pub pool: ThreadPool,
}

impl Track {
    /// Each is made when it is wanted, so that the last one's peers have gone.
    pub fn all(options: &Options) -> impl Iterator<Item = Result<Self>> {
        let (cpus, devices): (Vec<_>, _) =
            options.basics.backends.iter().cloned().partition(is_cpu);
        let groups = [devices].into_iter().chain(cpus.into_iter().map(|cpu| vec![cpu]));
        groups.filter(|it| !it.is_empty()).map(|backends| Self::new(backends, options))
    }

    fn new(backends: Vec<Backend>, options: &Options) -> Result<Self> {
        let on_cpu = is_cpu(&backends[0]);
        let threads = backends[0].to_string().strip_prefix("cpu:").and_then(|it| it.parse().ok());
        let pool = ThreadPoolBuilder::new().num_threads(threads.unwrap_or_default()).build()?;
        let threads = pool.current_num_threads();

        let peers = match (on_cpu, threads) {
            _ if options.alone || !options.peers.is_empty() => options.peers.clone(),
            (false, _) => vec![Peer::PyTorch, Peer::TorchCompile, Peer::Jax],
            (true, 1) => vec![Peer::PlainRust, Peer::NumPy],
            (true, _) => vec![Peer::PlainRust, Peer::Rayon, Peer::NumPy],
        };
        let ordinal = (!on_cpu).then(|| cuda_ordinal(&backends));
        Ok(Self {
            backends,
            peers,
            shrink: options.shrink.map_or(if on_cpu { 16 } else { 1 }, usize::from),
            interpreters: Interpreters::new(json!({ "ORDINAL": ordinal, "THREADS": threads })),
            pool,
        })
    }
}
