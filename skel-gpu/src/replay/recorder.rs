//! Notes the launches of a step, and tells whether they are all that the step did.

use std::sync::Mutex;

use skel_core::lock;

use super::other_shares;
use crate::command::Command;
use crate::memory::{Allocation, Trace};
use crate::{Buffer, Verdict};

/// A step of more launches gains too little to be worth their memory.
const MOST_COMMANDS: usize = 1024;

/// Records one step. It has nothing once the step has done what cannot be replayed.
pub struct Recorder(Mutex<Option<Recording>>);

/// The launches of a step that did nothing else with its arrays.
#[derive(Default)]
pub struct Recording {
    pub(super) commands: Vec<Command<Allocation>>,
    pub(super) seen: Vec<Seen>,
    /// The `bool` that ends the loop, if it has one.
    pub(super) stop: Option<Allocation>,
    /// Those on the launches, and so on all that they read.
    pub(super) verdicts: Vec<Verdict>,
}

/// A buffer that the step has had.
pub(super) struct Seen {
    pub trace: Trace,
    /// Whether it was there before the step, and is no part of its state.
    pub is_constant: bool,
    pub is_stored: bool,
    /// How often it had been written when the step first had it.
    pub writes: usize,
    /// Those of arrays outside the state, when the step began.
    other_shares: usize,
    /// Its uses, if there are none but the recorded ones.
    uses: usize,
}

impl Recorder {
    /// For a step that begins with this `state`.
    pub fn new(state: &[Buffer]) -> Self {
        let mut recording = Recording::default();
        for buffer in state {
            let seen = recording.seen(buffer, 0);
            (seen.is_constant, seen.other_shares) = (false, other_shares(buffer, state));
        }
        Self(Mutex::new(Some(recording)))
    }

    /// Whether it still takes notes.
    pub(crate) fn is_open(&self) -> bool {
        lock(&self.0).is_some()
    }

    /// Takes a command that has just been queued, and the `verdicts` on it.
    pub(crate) fn note(&self, command: &Command, verdicts: &[Verdict]) {
        let mut recording = lock(&self.0);
        recording.take_if(|it| it.commands.len() == MOST_COMMANDS || command.spill.is_some());
        let Some(recording) = &mut *recording else { return };
        let memory = &command.memory;
        let mut note = command.with_memory(Buffer::allocation);
        // Slots and tile states are handed out anew for a replay.
        let has_states = note.kernel_mut().is_some_and(|kernel| {
            kernel.set_slots(Default::default());
            kernel.set_epoch(0);
            kernel.state_bytes > 0
        });
        if has_states {
            note.memory[0].0 = Allocation::TILE_STATES;
        }
        for (n, (buffer, stores)) in memory.iter().enumerate().skip(has_states.into()) {
            let uses = memory[n..].iter().filter(|(it, _)| it.allocation() == buffer.allocation());
            let seen = recording.seen(buffer, uses.count());
            seen.uses += 1;
            seen.is_stored |= stores;
        }
        recording.commands.push(note);
        recording.verdicts.extend_from_slice(verdicts);
    }

    /// The recording of a step that has ended with these buffers: those of its state, and if it `can_stop`, that of its
    /// `bool`. There is none unless its launches alone would take the state there again.
    pub fn finish(&self, buffers: &[Buffer], can_stop: bool) -> Option<Recording> {
        let mut recording = lock(&self.0).take()?;
        let stop = buffers.last().filter(|_| can_stop);
        let is_accounted_for = |seen: &Seen| {
            let is_alive = seen.trace.buffer().is_some();
            let is_kept = buffers.iter().any(|it| seen.trace.is_of(it));
            if seen.is_constant {
                // One that has gone was made during the step, by an upload or by some other backend.
                is_alive && !is_kept && !seen.is_stored
            } else {
                // Any other use was a download, a loan or some other backend's, and a buffer that lives on has escaped.
                seen.trace.uses() == seen.uses && is_alive == is_kept
            }
        };
        // One that has gained a share has been cloned, and the clone has escaped.
        let is_known = |buffer| {
            let shares = other_shares(buffer, buffers);
            let is_it = |seen: &Seen| seen.trace.is_of(buffer) && shares <= seen.other_shares;
            recording.seen.iter().any(is_it)
        };
        let is_whole = recording.seen.iter().all(is_accounted_for) && buffers.iter().all(is_known);
        // The vendor's transform would go on after the loop has stopped.
        let is_skippable = !recording.has_vendor_fft();
        recording.stop = stop.map(Buffer::allocation);
        (is_whole && (stop.is_none() || is_skippable)).then_some(recording)
    }
}

impl Recording {
    /// Whether its step tells if the loop has ended.
    pub fn can_stop(&self) -> bool {
        self.stop.is_some()
    }

    /// Whether any of its commands is the vendor's transform, and no kernel of Skel's.
    pub(super) fn has_vendor_fft(&self) -> bool {
        self.commands.iter().any(|it| it.kernel().is_none())
    }

    /// Its constants, each with how often it had been written.
    fn constants(&self) -> impl Iterator<Item = (&Trace, usize)> {
        self.seen.iter().filter(|it| it.is_constant).map(|it| (&it.trace, it.writes))
    }

    /// The note on `buffer`, whose latest `uses` are about to be recorded.
    fn seen(&mut self, buffer: &Buffer, uses: usize) -> &mut Seen {
        let known = self.seen.iter().rposition(|seen| seen.trace.is_of(buffer));
        let n = known.unwrap_or_else(|| {
            let trace = buffer.trace();
            let uses = trace.uses() - uses;
            let writes = buffer.writes();
            // A buffer that the step has allocated has had no earlier use.
            let is_constant = uses > 0;
            let seen = Seen { trace, is_constant, is_stored: false, writes, other_shares: 0, uses };
            self.seen.push(seen);
            self.seen.len() - 1
        });
        &mut self.seen[n]
    }
}

/// Whether they launch the same on the same memory, and no constant was uploaded or written in between.
impl PartialEq for Recording {
    fn eq(&self, other: &Self) -> bool {
        (&self.commands, self.stop) == (&other.commands, other.stop)
            && self.constants().eq(other.constants())
    }
}
