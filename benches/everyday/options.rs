//! The command line.

use std::num::NonZero;

use bench_support::options::Basics;

use crate::track::Peer;

/// Times everyday programs beside their peers.
#[derive(clap::Parser)]
pub struct Options {
    #[command(flatten)]
    pub basics: Basics,
    /// A peer, as often as you like [default: torch, compile and jax on a GPU, and the rest on the CPU]
    #[arg(long = "peer", value_name = "NAME")]
    pub peers: Vec<Peer>,
    /// Time no peer
    #[arg(long, conflicts_with = "peers")]
    pub alone: bool,
    /// Divide each program's work by N [default: 1 on a GPU, and 16 on the CPU]
    #[arg(long, value_name = "N")]
    pub shrink: Option<NonZero<usize>>,
}
