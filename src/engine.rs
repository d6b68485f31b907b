//! Where one run computes.

use std::sync::Arc;

use skel_core::Result;
use skel_core::counters::Tally;
use skel_cpu::Cpu;
use skel_gpu::{Gpu, Job};

/// A machine, for the length of one run.
pub struct Engine<'b> {
    pub machine: Machine<'b>,
    pub tally: &'b Arc<Tally>,
    /// The adaptive runs that the data of its results has been through.
    pub age: u64,
}

pub enum Machine<'b> {
    Cpu(&'b Cpu),
    Gpu(&'static Gpu, Job<'b>),
}

impl<'b> Engine<'b> {
    /// Its device, if it is not the CPU.
    #[inline]
    pub fn gpu(&self) -> Option<&'static Gpu> {
        match self.machine {
            Machine::Cpu(_) => None,
            Machine::Gpu(gpu, _) => Some(gpu),
        }
    }

    /// Whether its launches are noted, to be replayed.
    #[inline]
    pub fn is_recorded(&self) -> bool {
        matches!(&self.machine, Machine::Gpu(_, job) if job.is_recorded())
    }

    /// Gives the first fault in what it has queued. It waits only if there could be one.
    pub fn wait_for_faults(&self) -> Result<()> {
        if let Machine::Gpu(_, job) = &self.machine { job.wait() } else { Ok(()) }
    }

    /// The device that it is known to be.
    pub fn device(&self) -> (&'static Gpu, &Job<'b>) {
        let Machine::Gpu(gpu, job) = &self.machine else { unreachable!("the CPU has no buffers") };
        (gpu, job)
    }
}
