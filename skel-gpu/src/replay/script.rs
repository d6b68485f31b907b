//! Recorded steps, as a batch that is queued again and again.

use std::mem::MaybeUninit;
use std::sync::Arc;

use skel_core::counters::Tally;
use skel_core::{Error, Result};
use skel_device::{Graph, Queue, Work};
use skel_lang::Value;

use super::{Claim, Recording};
use crate::command::Command;
use crate::kernel::Kernel;
use crate::memory::Allocation;
use crate::template::template;
use crate::verdict::{FaultLog, Slots};
use crate::{Buffer, Gpu, Job, Plan, Verdict, Workspace};

/// A batch of about so many launches makes the gap between two graphs small.
const BATCH_LAUNCHES: usize = 64;
/// Making a graph takes as long as it saves on about so many batches.
const GRAPH_BATCHES: usize = 4;
/// A loop that may stop is looked at whenever it has grown by one part in so many.
const LOOKS: usize = 8;

/// The commands of some steps.
pub struct Script {
    gpu: &'static Gpu,
    steps: Vec<Vec<Command<Allocation>>>,
    faults: Arc<FaultLog>,
    can_fault: bool,
    /// Its tile states, and the bytes of them that each batch clears, since epochs come again.
    states: Option<(Buffer, usize)>,
    /// If its steps can stop the loop: how many have ended, and whether the last one did.
    progress: Option<Buffer>,
    /// The whole batch, once the driver has been asked for that.
    graph: Option<Option<Box<dyn Graph>>>,
}

/// What a replay has done.
pub struct Replayed {
    /// The steps that it has taken.
    pub steps: usize,
    /// That on all that they have written, if it could be anything but good.
    pub verdict: Option<Verdict>,
}

impl Script {
    /// For one step at a time.
    pub fn of_step(gpu: &'static Gpu, job: &Job, step: &Recording, claim: &Claim) -> Option<Self> {
        let mut script = Self::new(gpu, job, &[step], claim).inspect_err(tell_why).ok()?;
        script.graph = Some(script.make_graph(claim));
        Some(script)
    }

    /// For a loop, of which `cycle` ends with the memory that it begins with.
    pub fn of_cycle(
        gpu: &'static Gpu,
        job: &Job,
        cycle: &[&Recording],
        claim: &Claim,
    ) -> Option<Self> {
        let launches = cycle.iter().map(|it| it.commands.len().max(1)).sum::<usize>();
        // With an even number, the slots of one batch lead on to those of the next.
        let batch = cycle.repeat(BATCH_LAUNCHES.div_ceil(launches).next_multiple_of(2));
        Self::new(gpu, job, &batch, claim).inspect_err(tell_why).ok()
    }

    fn new(gpu: &'static Gpu, job: &Job, recordings: &[&Recording], claim: &Claim) -> Result<Self> {
        let progress =
            recordings[0].stop.map(|_| gpu.allocate(2, size_of::<u64>(), job.tally)).transpose()?;
        let step = |recording: &&Recording| {
            let stop = recording.stop.zip(progress.as_ref());
            let until = stop.map(|(stop, progress)| until(job, &claim.get(stop).buffer, progress));
            Ok(recording.commands.iter().cloned().chain(until.transpose()?).collect())
        };
        let mut steps: Vec<Vec<_>> = recordings.iter().map(step).collect::<Result<_>>()?;

        let (mut could_fault, mut state_bytes) = (0, 0);
        for (kernel, epoch) in steps.iter_mut().flatten().filter_map(Command::kernel_mut).zip(1..) {
            let can_fault = kernel.program.source.can_fault;
            kernel.set_slots(Slots::in_turn(could_fault, can_fault));
            kernel.set_epoch(epoch);
            could_fault += usize::from(can_fault);
            state_bytes = kernel.state_bytes.max(state_bytes);
        }
        let states =
            (state_bytes > 0).then(|| gpu.allocate(state_bytes, 1, job.tally)).transpose()?;
        let faults = FaultLog::new(&gpu.pool, Slots::IN_TURN)?;
        let states = states.map(|states| (states, state_bytes));
        Ok(Self { gpu, steps, faults, can_fault: could_fault > 0, states, progress, graph: None })
    }

    /// Queues so many `steps`, or up to the one that stops the loop. It waits for the device only to find that one.
    pub fn replay(&mut self, steps: usize, claim: &Claim, tally: &Tally) -> Result<Replayed> {
        claim.count_replay();
        let faults = self.faults.clone();
        if !self.can_fault {
            return Ok(Replayed { steps: self.queue_batches(steps, claim, tally)?, verdict: None });
        }
        let (steps, verdict) = faults.watch_in_turn(|| self.queue_batches(steps, claim, tally))?;
        Ok(Replayed { steps, verdict: Some(verdict) })
    }

    fn queue_batches(&mut self, steps: usize, claim: &Claim, tally: &Tally) -> Result<usize> {
        let gpu = self.gpu;
        let batch_len = self.steps.len();
        let mut done = 0;
        let mut next_look = 0;
        self.progress.iter().try_for_each(|it| gpu.device.zero(it.memory(), it.bytes()))?;
        while done < steps {
            let len = batch_len.min(steps - done);
            // A loop that may stop is expected to go on for as long again.
            let ahead = if self.progress.is_some() { done.min(steps - done) } else { steps - done };
            if self.graph.is_none() && done > 0 && ahead / batch_len >= GRAPH_BATCHES {
                self.graph = Some(self.make_graph(claim));
            }
            // SAFETY: it is the work that the recorded steps queued, and `claim` has its memory.
            unsafe {
                match &self.graph {
                    Some(Some(graph)) if len == batch_len => {
                        gpu.pool.making_room(|| graph.launch())?
                    }
                    _ => self.write(len, claim, &mut |work| gpu.device.queue(work))?,
                }
            }
            tally.launches.add(self.steps[..len].iter().map(Vec::len).sum());
            done += len;
            if let Some(progress) = &self.progress
                && (done >= next_look || done == steps)
            {
                let [ended, has_stopped] = read(gpu, progress)?;
                // Only a fault ends fewer without stopping.
                if has_stopped > 0 || ended < done as u64 {
                    return Ok(ended as usize);
                }
                next_look = done + done / LOOKS;
            }
        }
        Ok(steps)
    }

    fn make_graph(&self, claim: &Claim) -> Option<Box<dyn Graph>> {
        // SAFETY: it is the work that the recorded steps queued, and `claim` has its memory.
        unsafe { self.gpu.device.graph(&|queue| self.write(self.steps.len(), claim, queue)) }
    }

    /// Hands `queue` the work of the first so many `steps`.
    fn write(&self, steps: usize, claim: &Claim, queue: Queue) -> Result<()> {
        if let Some((states, bytes)) = &self.states {
            queue(Work::Zero(states.memory(), *bytes))?;
        }
        let find = |&allocation: &Allocation| match (&self.states, &self.progress) {
            (Some((states, _)), _) if allocation == Allocation::TILE_STATES => states.memory(),
            (_, Some(progress)) if allocation == progress.allocation() => progress.memory(),
            _ => claim.get(allocation).buffer.memory(),
        };
        let mut commands = self.steps[..steps].iter().flatten();
        commands.try_for_each(|it| it.work(find, self.faults.table(), &mut *queue))
    }
}

/// The launch that counts a step in `progress`, and ends the loop if `stop` says so.
fn until(job: &Job, stop: &Buffer, progress: &Buffer) -> Result<Command<Allocation>> {
    let plan = Plan::new(job, &job.gpu.tuning);
    let stop = Workspace::vector(stop, 1, &bool::TYPE).source;
    let kernel = Kernel::new(template!("until"), 1, 1).buffer("progress", "u64", progress);
    let mut kernel = kernel.function("load", &stop);
    kernel.can_fault = true;
    plan.launch(kernel)?;
    let command = plan.commands.borrow()[0].with_memory(Buffer::allocation);
    Ok(command)
}

/// The plain loop is always a valid fallback.
fn tell_why(error: &Error) {
    tracing::debug!("a loop is not replayed: {error}");
}

fn read(gpu: &Gpu, progress: &Buffer) -> Result<[u64; 2]> {
    let mut words = [MaybeUninit::new(0); 2];
    gpu.download(progress, &mut words, None, &Tally::default())?;
    // SAFETY: they started as zeros, and the device wrote whole integers over them.
    Ok(words.map(|word| unsafe { word.assume_init() }))
}
