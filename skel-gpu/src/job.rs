//! One `run` on a device: its launches, and the faults that its result depends on.

use std::cell::RefCell;
use std::sync::{Arc, Mutex};

use skel_core::counters::Tally;
use skel_core::{Result, lock};

use crate::command::Command;
use crate::gpu::{Gpu, Program};
use crate::tuning::Tuning;
use crate::{Plan, Recorder, Tuner, Verdict};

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
        if !programs.contains(program) {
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
    /// Who takes note of the launches, to replay them.
    pub recorder: Option<Arc<Recorder>>,
    /// Whether the launches are none of the user's, and stay out of the profile.
    is_hidden: bool,
}

impl Options {
    /// The same kernels, with nobody taking note of them.
    pub(crate) fn unobserved(&self) -> Self {
        Self { has_fast_math: self.has_fast_math, is_hidden: true, ..Self::default() }
    }
}

/// One `run` on a device. It queues skeletons, and does not wait for them.
pub struct Job<'a> {
    pub(crate) gpu: &'a Gpu,
    pub(crate) tally: &'a Tally,
    pub(crate) options: &'a Options,
    /// The open verdicts that all it has queued depends on.
    pub(crate) pending: RefCell<Vec<Verdict>>,
    /// Who takes note of this run alone, to remember it.
    pub(crate) recorder: RefCell<Option<Recorder>>,
}

impl<'a> Job<'a> {
    /// Starts a run that counts into `tally`.
    pub fn new(gpu: &'a Gpu, tally: &'a Tally, options: &'a Options) -> Self {
        let (pending, recorder) = Default::default();
        Self { gpu, tally, options, pending, recorder }
    }

    /// Whether a [`Recorder`] notes its launches.
    #[inline]
    pub fn is_recorded(&self) -> bool {
        self.options.recorder.as_deref().is_some_and(Recorder::is_open)
    }

    /// Makes the result depend on `verdict`, which is on an array of this device.
    pub fn depend_on(&self, verdict: &Verdict) -> Result<()> {
        verdict.known().unwrap_or_else(|| {
            if !verdict.is_in(&self.gpu.faults) {
                return verdict.wait();
            }
            let mut pending = self.pending.borrow_mut();
            if !pending.iter().any(|input| input.is(verdict)) {
                pending.push(verdict.clone());
            }
            Ok(())
        })
    }

    /// The verdict on all that it has queued, if that could be anything but good.
    pub fn verdict(&self) -> Result<Option<Verdict>> {
        match &self.pending.borrow()[..] {
            [only] => Ok(Some(only.clone())),
            // A launch would have left one, so there was nothing to compute.
            _ => self.wait().map(|()| None),
        }
    }

    /// Waits for the verdicts that it depends on, and gives the first that is bad.
    pub fn wait(&self) -> Result<()> {
        self.pending.borrow().iter().try_for_each(Verdict::wait)
    }

    /// Queues the skeleton that `make` plans. It may be asked again, for smaller blocks.
    pub fn queue(&self, make: &dyn Fn(&Plan) -> Result<()>) -> Result<()> {
        self.queue_with(&self.gpu.tuning, make)
    }

    fn queue_with(&self, tuning: &Tuning, make: &dyn Fn(&Plan) -> Result<()>) -> Result<()> {
        let plan = Plan::new(self, tuning);
        match (make(&plan), plan.thread_limit.get()) {
            (Ok(()), _) => self.submit(&plan),
            (Err(_), Some(limit @ 1..)) if limit < tuning.max_threads => {
                drop(plan);
                self.queue_with(&Tuning::new(self.gpu.info(), limit), make)
            }
            (failure, _) => failure,
        }
    }

    /// Queues what `plan` has so far.
    pub(crate) fn submit(&self, plan: &Plan) -> Result<()> {
        let mut commands = plan.commands.borrow_mut();
        for command in commands.iter_mut() {
            self.tally.launches.add(1);
            let (name, bytes) = command.summary;
            if self.options.is_hidden {
                self.submit_one(command)?;
            } else {
                self.gpu.profiled(("kernel", name), || bytes, || self.submit_one(command))?;
            }
            let own = self.recorder.borrow();
            for recorder in self.options.recorder.as_deref().into_iter().chain(&*own) {
                recorder.note(command, &self.pending.borrow());
            }
        }
        commands.clear();
        Ok(())
    }

    fn submit_one(&self, command: &mut Command) -> Result<()> {
        let Some(kernel) = command.kernel_mut() else { return command.queue(self.gpu) };
        self.options.transcript.as_ref().inspect(|it| it.add(&kernel.program));
        let can_fault = kernel.program.source.can_fault;
        self.gpu.faults.watch(&mut self.pending.borrow_mut(), can_fault, |slots| {
            command.kernel_mut().into_iter().for_each(|kernel| kernel.set_slots(slots));
            command.queue(self.gpu)
        })
    }
}
