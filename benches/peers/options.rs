//! The command line.

use std::time::Duration;

use bench_support::machine::is_cpu;
use bench_support::options::Basics;
use skel::Backend;

use crate::cases::Case;
use crate::timing::Clock;

/// Times Skel's primitives beside their peers.
#[derive(clap::Parser)]
pub struct Options {
    #[command(flatten)]
    pub basics: Basics,
    /// Shrink the GPU cases, to try them out
    #[arg(long)]
    pub small: bool,
    /// Run the GPU cases on the CPU too
    #[arg(long)]
    everywhere: bool,
    /// Report the least time and not the median, for a busy machine
    #[arg(long)]
    pub least: bool,
}

impl Options {
    pub fn backends_for(&self, case: &Case) -> Vec<Backend> {
        let is_named = self.basics.picks(&case.name);
        let suits =
            |it: &&Backend| if is_cpu(it) { !case.on_gpu || self.everywhere } else { case.on_gpu };
        self.basics.backends.iter().filter(|it| is_named && suits(it)).cloned().collect()
    }

    /// A GPU's batches are long, to hide the wait at their end. A CPU's are many, as it is noisier.
    pub fn clock_for(&self, case: &Case) -> Clock {
        let (milliseconds, rounds) = if case.on_gpu { (10, 7) } else { (2, 31) };
        Clock { batch: Duration::from_millis(milliseconds), rounds, least: self.least }
    }
}
