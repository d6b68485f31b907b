//! One `run` on a device: its launches, and the faults that its result depends on.

use std::cell::RefCell;
use std::mem::MaybeUninit;
use std::sync::{Arc, Mutex};

use skel_core::counters::Tally;
use skel_core::device::Launch;
use skel_core::ty::Type;
use skel_core::{Result, error};

use crate::gpu::{Gpu, Program};
use crate::kernel::Kernel;
use crate::tuning::Tuning;
use crate::{Buffer, Chain, Tuner, Verdict, lock};

/// The kernels that some runs have launched, each once.
#[derive(Default)]
pub struct Transcript(Mutex<Vec<Arc<Program>>>);

impl Transcript {
    /// Their sources, in the order of their first launch.
    pub fn sources(&self) -> Vec<String> {
        lock(&self.0).iter().map(|program| program.source.text.clone()).collect()
    }

    fn add(&self, program: &Arc<Program>) {
        let mut programs = lock(&self.0);
        if !programs.iter().any(|known| Arc::ptr_eq(known, program)) {
            programs.push(program.clone());
        }
    }
}

/// What a backend asks of all its jobs.
#[derive(Clone, Default)]
pub struct Options {
    /// Whether user functions may trade accuracy for speed.
    pub has_fast_math: bool,
    /// Where to note the kernels that are launched.
    pub transcript: Option<Arc<Transcript>>,
    /// Who wants the kernels tuned.
    pub tuner: Option<Arc<Tuner>>,
    /// Whether the launches are none of the user's, and stay out of the profile.
    is_hidden: bool,
}

impl Options {
    /// The same kernels, with nobody taking note of them.
    pub(crate) fn unobserved(&self) -> Self {
        Self { has_fast_math: self.has_fast_math, is_hidden: true, ..Self::default() }
    }
}

/// One `run` on a device. Its methods queue skeletons, and do not wait for them.
pub struct Job<'a> {
    pub(crate) gpu: &'a Gpu,
    pub(crate) tuning: &'a Tuning,
    pub(crate) tally: &'a Tally,
    pub(crate) options: &'a Options,
    /// The open verdicts that all it has queued depends on.
    doubts: RefCell<Vec<Verdict>>,
    is_shadow: bool,
}

impl<'a> Job<'a> {
    /// Starts a run that counts into `tally`.
    pub fn new(gpu: &'a Gpu, tally: &'a Tally, options: &'a Options) -> Self {
        Self {
            gpu,
            tuning: &gpu.tuning,
            tally,
            options,
            doubts: RefCell::default(),
            is_shadow: false,
        }
    }

    /// Makes the result depend on `verdict`, which is on an array of this device.
    pub fn depend_on(&self, verdict: &Verdict) -> Result<()> {
        verdict.known().unwrap_or_else(|| {
            let mut doubts = self.doubts.borrow_mut();
            if !doubts.iter().any(|doubt| doubt.is(verdict)) {
                doubts.push(verdict.clone());
            }
            Ok(())
        })
    }

    /// The verdict on all that it has queued, if that could be anything but good.
    pub fn verdict(&self) -> Result<Option<Verdict>> {
        if self.doubts.borrow().len() > 1 {
            self.doubt(|_| Ok(()))?;
        }
        Ok(self.doubts.borrow().first().cloned())
    }

    fn doubt(&self, launch: impl FnOnce(usize) -> Result<()>) -> Result<()> {
        let verdict = self.gpu.faults.open(self.doubts.take(), launch)?;
        self.doubts.borrow_mut().push(verdict);
        Ok(())
    }

    /// Carries out `plan` here, and on the shadow if there is one.
    pub(crate) fn plan(&self, plan: impl Fn(&Job) -> Result<()>) -> Result<()> {
        plan(self)?;
        let Some(shadow) = &self.gpu.shadow else { return Ok(()) };
        plan(&Job {
            is_shadow: true,
            ..Job::new(shadow, &Tally::default(), &self.options.unobserved())
        })
    }

    pub(crate) fn scratch(&self, len: usize, item: &Type) -> Result<Buffer> {
        self.gpu.allocate(len, item.size(), self.tally)
    }

    /// Queues the kernel `name` with `launch`, as a step of the profile.
    pub(crate) fn profiled<'c>(
        &self,
        name: &'static str,
        chains: impl IntoIterator<Item = &'c Chain>,
        launch: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let bytes = || chains.into_iter().map(Chain::bytes).sum();
        if self.options.is_hidden {
            launch()
        } else {
            self.gpu.profiled(("kernel", name), bytes, launch)
        }
    }

    pub(crate) fn launch(&self, mut kernel: Kernel) -> Result<()> {
        let Kernel { blocks, threads, .. } = kernel;
        if blocks == 0 {
            return Ok(());
        }
        if i32::try_from(blocks).is_err() {
            return Err(error!(
                Unsupported,
                "this run takes {blocks} blocks, too many for one launch"
            ));
        }
        kernel.has_fast_math = self.options.has_fast_math;
        let program = self.gpu.program(&kernel, self.tally)?;
        self.options.transcript.as_ref().inspect(|transcript| transcript.add(&program));
        self.tally.launches.add(1);

        let device = &*self.gpu.device;
        let mut uniforms = kernel.pack();
        let spill = program
            .source
            .spills
            .then(|| self.gpu.allocate(uniforms.len(), 1, self.tally))
            .transpose()?;
        let mut buffers = kernel.memories();
        buffers.push(self.gpu.faults.table());
        buffers.extend(spill.as_ref().map(Buffer::memory));
        let mut launch = |fault_slot: usize| {
            uniforms[..8].copy_from_slice(&(fault_slot as u64).to_ne_bytes());
            if let Some(spill) = &spill {
                let bytes: Vec<_> = uniforms.drain(..).map(MaybeUninit::new).collect();
                device.upload(spill.memory(), &bytes)?;
                uniforms.resize(8, 0);
            }
            let (buffers, uniforms) = (&buffers, &uniforms);
            let launch = Launch { blocks, threads, buffers, uniforms, awaits_earlier: true };
            // SAFETY: the source and the arguments both come from `kernel`, whose layouts lie
            // inside their buffers, and user functions check every index.
            self.gpu.making_room(|| unsafe { device.launch(&*program.kernel, &launch) })
        };
        self.profiled(kernel.template.name, kernel.ports.iter().map(|port| port.chain), || {
            if program.source.can_fault && !self.is_shadow { self.doubt(launch) } else { launch(0) }
        })?;
        kernel
            .ports
            .iter()
            .flat_map(|port| port.chain.stores())
            .for_each(|it| it.buffer.count_write());
        Ok(())
    }
}
