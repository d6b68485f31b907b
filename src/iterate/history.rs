//! What the steps of a loop have done so far, by where the state lay before each.
//!
//! Swapping and replacing arrays moves the state to other memory, but the pool soon hands out the same again. Once a step
//! has begun in the same place as an earlier one, and has launched the same, steps are replayed.

use std::sync::Arc;

use skel_core::Result;
use skel_core::layout::Dims;
use skel_gpu::{
    Allocation, Buffer, Claim, Claimed, Gpu, Recorder, Recording, Replayed, Script, Verdict,
    profile,
};

use super::backoff::Backoff;
use super::state::StateArray;
use crate::array::unrecorded;
use crate::backend::Processor;
use crate::engine::Engine;
use crate::{Backend, Scalar};

/// A loop's state and step, with their types erased.
pub trait Stepper {
    fn step(&mut self, backend: &Backend) -> Result<Option<Scalar<bool>>>;

    fn arrays(&mut self) -> Vec<&mut dyn StateArray>;
}

/// Where each array of a state lies, and its shape.
type Places = Vec<(Allocation, Dims)>;

struct RecordedStep {
    before: Places,
    after: Places,
    recording: Recording,
    /// For replaying it by itself.
    script: Option<Script>,
}

pub struct History {
    gpu: &'static Gpu,
    steps: Vec<RecordedStep>,
    /// Whether the last step that could be compared was the same as before.
    is_steady: bool,
    backoff: Backoff,
}

impl History {
    /// `None` on the CPU, which has no launches, on a cluster, whose exchanges are none, and within another loop's
    /// recording, which wants them all.
    pub fn new(backend: &Backend) -> Option<Self> {
        let gpu = backend
            .processor
            .gpu()
            .filter(|_| backend.options.recorder.is_none() && backend.team.is_none())?;
        Some(Self { gpu, steps: Vec::new(), is_steady: false, backoff: Backoff::NEW })
    }

    /// Takes a step, and notes what it does.
    pub fn record(
        &mut self,
        stepper: &mut dyn Stepper,
        backend: &Backend,
    ) -> Result<Option<Scalar<bool>>> {
        if self.backoff.skips_step() {
            return stepper.step(backend);
        }
        let engine = &backend.on_device(self.gpu);
        let Some((before, buffers)) = locate(&stepper.arrays(), engine, moves_state(backend))
        else {
            self.add(None);
            return stepper.step(backend);
        };
        stepper.arrays().into_iter().for_each(|array| array.keep_only_device(engine));
        let recorder = Arc::new(Recorder::new(&buffers));
        let mut lent = backend.clone();
        lent.options.recorder = Some(recorder.clone());
        // A step would copy a buffer that is shared.
        drop(buffers);

        let unrecorded_uses = unrecorded::uses();
        let mut stop = stepper.step(&lent)?;
        let is_all_recorded = unrecorded::uses() == unrecorded_uses;
        let mut arrays = stepper.arrays();
        let len = arrays.len();
        arrays.extend(stop.as_mut().map(|stop| stop as &mut dyn StateArray));
        let step = locate(&arrays, engine, false).and_then(|(mut after, buffers)| {
            after.truncate(len);
            let recording = recorder.finish(&buffers, buffers.len() > len)?;
            Some(RecordedStep { before, after, recording, script: None })
        });
        self.add(step.filter(|_| is_all_recorded));
        Ok(stop)
    }

    fn add(&mut self, step: Option<RecordedStep>) {
        let pauses = self.backoff.count_try(step.is_none());
        let Some(step) = step.filter(|_| !pauses) else {
            // It may do that only now and then, so the steps before prove nothing.
            (self.steps, self.is_steady) = (Vec::new(), false);
            return;
        };
        match self.steps.iter_mut().find(|known| known.before == step.before) {
            Some(known) => {
                self.is_steady = known.after == step.after && known.recording == step.recording;
                *known = step;
            }
            None => self.steps.push(step),
        }
    }

    /// Replays so many `steps`, or until one stops the loop, and gives their number. `None` if it cannot yet.
    pub fn replay_loop(
        &mut self,
        stepper: &mut dyn Stepper,
        steps: usize,
        backend: &Backend,
    ) -> Result<Option<usize>> {
        let engine = &backend.on_device(self.gpu);
        let arrays = stepper.arrays();
        let Some((first, buffers)) = self.next(&arrays, backend, engine) else { return Ok(None) };
        let mut cycle = vec![&self.steps[first]];
        while cycle[cycle.len() - 1].after != cycle[0].before {
            let next = self.steps.iter().find(|it| it.before == cycle[cycle.len() - 1].after);
            let Some(next) = next.filter(|_| cycle.len() < self.steps.len()) else {
                return Ok(None);
            };
            cycle.push(next);
        }
        let recordings: Vec<_> = cycle.iter().map(|step| &step.recording).collect();
        let Some(claim) = Claim::new(self.gpu, &recordings, &buffers) else { return Ok(None) };
        let script = Script::of_cycle(self.gpu, engine.device().1, &recordings, &claim);
        let Some(mut script) = script else { return Ok(None) };

        let replayed = script.replay(steps, &claim, engine.tally);
        let taken = replayed.as_ref().map_or(0, |it| it.steps);
        let verdict = settle(arrays, &cycle[taken % cycle.len()].before, &claim, replayed, engine)?;
        if recordings[0].can_stop() {
            verdict.as_ref().map_or(Ok(()), Verdict::wait)?;
        }
        Ok(Some(taken))
    }

    /// Replays one step, and tells whether it could.
    pub fn replay_step(&mut self, stepper: &mut dyn Stepper, backend: &Backend) -> Result<bool> {
        let engine = &backend.on_device(self.gpu);
        let arrays = stepper.arrays();
        let Some((n, buffers)) = self.next(&arrays, backend, engine) else { return Ok(false) };
        let RecordedStep { after, recording, script, .. } = &mut self.steps[n];
        let Some(claim) = Claim::new(self.gpu, &[recording], &buffers) else { return Ok(false) };
        if script.is_none() {
            *script = Script::of_step(self.gpu, engine.device().1, recording, &claim);
        }
        let Some(script) = script else { return Ok(false) };
        self.backoff = Backoff::NEW;
        let replayed = script.replay(1, &claim, engine.tally);
        settle(arrays, after, &claim, replayed, engine).map(|_| true)
    }

    /// The number of the step that begins where `arrays` lie, and their buffers, if it may be replayed.
    fn next(
        &self,
        arrays: &[&mut dyn StateArray],
        backend: &Backend,
        engine: &Engine,
    ) -> Option<(usize, Vec<Buffer>)> {
        // A profile times each launch.
        if !self.is_steady || profile::is_on() {
            return None;
        }
        let (places, buffers) = locate(arrays, engine, moves_state(backend))?;
        let n = self.steps.iter().position(|step| step.before == places)?;
        // A replay does not look at the faults of other launches.
        engine.device().1.wait().ok()?;
        Some((n, buffers))
    }
}

/// An adaptive backend may want the state on the host.
fn moves_state(backend: &Backend) -> bool {
    matches!(backend.processor, Processor::Gpu(_))
}

/// Where `arrays` lie on the device. Those that are not there are uploaded, if it `may_move` them.
fn locate(
    arrays: &[&mut dyn StateArray],
    engine: &Engine,
    may_move: bool,
) -> Option<(Places, Vec<Buffer>)> {
    let place = |array: &&mut dyn StateArray| {
        let buffer =
            (may_move || array.is_on_device(engine)).then(|| array.buffer(engine))?.ok()?;
        Some(((buffer.allocation(), array.shape()), buffer))
    };
    arrays.iter().map(place).collect()
}

/// Tells `arrays` that a replay has left them at these `places`, and gives its verdict.
fn settle(
    arrays: Vec<&mut dyn StateArray>,
    places: &Places,
    claim: &Claim,
    replayed: Result<Replayed>,
    engine: &Engine,
) -> Result<Option<Verdict>> {
    let verdict = replayed.map(|it| it.verdict);
    for (array, &(allocation, shape)) in arrays.into_iter().zip(places) {
        let &Claimed { ref buffer, is_stored } = claim.get(allocation);
        let has_stayed = array.shape() == shape
            && array.buffer(engine).is_ok_and(|it| it.allocation() == allocation);
        if is_stored || !has_stayed {
            let verdict = verdict.clone().unwrap_or_else(|why| Some(Verdict::failed(why)));
            array.become_of(buffer.clone(), shape, verdict.filter(|_| is_stored), engine);
        }
    }
    verdict
}
