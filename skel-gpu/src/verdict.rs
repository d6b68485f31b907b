//! Whether a kernel faulted, found out only when somebody asks.
//!
//! Each launch that can fault gets a slot of a table on the device, and a [`Verdict`] that also
//! depends on those of its inputs. A kernel looks at its inputs' slots first, and does nothing if they
//! hold a fault. Reading the table settles every open verdict at once.

use std::mem::MaybeUninit;
use std::sync::{Arc, Mutex, OnceLock};

use skel_core::counters::Tally;
use skel_core::fault::{Fault, Site};
use skel_core::{Error, Result, lock};
use skel_device::{Device, Download, Memory};

use crate::Buffer;
use crate::memory::Pool;

/// The launches between two waits, when nothing is read. Slot 0 stands for none, and stays empty.
pub(crate) const SLOTS: usize = 4096;
/// The open verdicts that a launch can depend on without a wait.
const MAX_INPUTS: usize = 8;
/// A site's code, a value and a bound, as `announce` in the kernel prelude writes them.
const SLOT_BYTES: usize = 24;

/// Whether an array's contents are good.
#[derive(Clone)]
pub struct Verdict {
    outcome: Arc<OnceLock<Result<()>>>,
    /// Where to find out, unless the outcome was known from the start.
    log: Option<Arc<FaultLog>>,
    /// Its place in the table, while it is open.
    slot: usize,
}

/// A launch's own slot, and then those of its inputs in 16 bits each, as `Uniforms` starts.
#[derive(Clone, Copy, Default)]
pub(crate) struct Slots(pub [u64; 1 + MAX_INPUTS / 4]);

impl Slots {
    /// How many a table needs for launches that take them in turn.
    pub const IN_TURN: usize = 2;

    /// Those of a launch that depends on all before it, of which so many `could_fault`. If a launch looked at
    /// its own slot, some of its threads might leave and others wait for them.
    pub fn in_turn(could_fault: usize, can_fault: bool) -> Self {
        let own = 1 + could_fault as u64 % 2;
        Self([if can_fault { own } else { 0 }, 3 - own, 0])
    }
}

pub(crate) struct FaultLog {
    device: Arc<dyn Device>,
    table: Buffer,
    /// One for each slot in use, so in the order of the launches.
    open: Mutex<Vec<OpenVerdict>>,
}

struct OpenVerdict {
    outcome: Arc<OnceLock<Result<()>>>,
    inputs: Vec<Verdict>,
}

impl Verdict {
    /// The verdict on an array that `error` left half written.
    pub fn failed(error: Error) -> Self {
        Self { outcome: Arc::new(Err(error).into()), log: None, slot: 0 }
    }

    /// The outcome, if it takes no waiting.
    pub fn known(&self) -> Option<Result<()>> {
        self.outcome.get().cloned()
    }

    /// The outcome, after waiting for the device if need be.
    pub fn wait(&self) -> Result<()> {
        if let (None, Some(log)) = (self.outcome.get(), &self.log) {
            log.settle(&mut lock(&log.open), None)?;
        }
        self.known().expect("settling closes every verdict")
    }

    /// The same, and carries out `download` in that wait, unless the outcome is known to be bad.
    pub(crate) fn wait_with(&self, device: &dyn Device, (from, to): Download) -> Result<()> {
        match (self.known(), &self.log) {
            (None, Some(log)) => log.settle(&mut lock(&log.open), Some((from, to)))?,
            _ => self.wait().and_then(|()| device.download(from, to))?,
        }
        self.wait()
    }

    /// Whether a launch that `log` watches can look it up.
    pub(crate) fn is_in(&self, log: &Arc<FaultLog>) -> bool {
        self.log.as_ref().is_some_and(|own| Arc::ptr_eq(own, log))
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.outcome, &other.outcome)
    }
}

impl FaultLog {
    pub fn new(pool: &Arc<Pool>, slots: usize) -> Result<Arc<Self>> {
        let device = pool.device.clone();
        let table = pool.take(1 + slots, SLOT_BYTES, &Tally::default())?;
        device.zero(table.memory(), (1 + slots) * SLOT_BYTES)?;
        Ok(Arc::new(Self { device, table, open: Mutex::default() }))
    }

    pub fn table(&self) -> &dyn Memory {
        self.table.memory()
    }

    /// Calls `launch` for a kernel that depends on `pending`, and leaves in them at most one verdict,
    /// on the kernel and all its inputs.
    pub fn watch(
        self: &Arc<Self>,
        pending: &mut Vec<Verdict>,
        can_fault: bool,
        launch: impl FnOnce(Slots) -> Result<()>,
    ) -> Result<()> {
        let mut slots = Slots::default();
        if pending.is_empty() && !can_fault {
            return launch(slots);
        }
        // Held until the kernel is queued, since settling hands the slots out anew.
        let mut open = lock(&self.open);
        if open.len() == SLOTS || pending.len() > MAX_INPUTS {
            self.settle(&mut open, None)?;
        }
        pending.iter().filter_map(Verdict::known).collect::<Result<()>>()?;
        pending.retain(|input| input.outcome.get().is_none());
        for (n, input) in pending.iter().enumerate() {
            slots.0[1 + n / 4] |= (input.slot as u64) << (16 * (n % 4));
        }
        if pending.len() <= 1 && !can_fault {
            return launch(slots);
        }
        slots.0[0] = 1 + open.len() as u64;
        launch(slots)?;
        *pending = vec![self.open_verdict(&mut open, std::mem::take(pending))];
        Ok(())
    }

    /// Calls `replay`, whose launches have [`Slots::in_turn`] of a table that is clear. Gives the verdict on them all.
    pub fn watch_in_turn<R>(
        self: &Arc<Self>,
        replay: impl FnOnce() -> Result<R>,
    ) -> Result<(R, Verdict)> {
        let mut open = lock(&self.open);
        if !open.is_empty() {
            self.settle(&mut open, None)?;
        }
        // A log that nobody settles must not keep itself alive.
        let first = Verdict { log: None, ..self.open_verdict(&mut open, Vec::new()) };
        let both = self.open_verdict(&mut open, vec![first]);
        Ok((replay()?, both))
    }

    fn open_verdict(
        self: &Arc<Self>,
        open: &mut Vec<OpenVerdict>,
        inputs: Vec<Verdict>,
    ) -> Verdict {
        let outcome = Arc::new(OnceLock::new());
        open.push(OpenVerdict { outcome: outcome.clone(), inputs });
        Verdict { outcome, log: Some(self.clone()), slot: open.len() }
    }

    fn settle(&self, open: &mut Vec<OpenVerdict>, also: Option<Download>) -> Result<()> {
        let mut table = vec![MaybeUninit::new(0); (1 + open.len()) * SLOT_BYTES];
        match also {
            Some((from, to)) => {
                self.device.download_all(&mut [(self.table(), &mut table), (from, to)])?
            }
            None => self.device.download(self.table(), &mut table)?,
        }
        let word = |bytes: &[MaybeUninit<u8>; 8]| {
            // SAFETY: the bytes started as zeros, and the device wrote whole integers over them.
            u64::from_le_bytes(bytes.map(|byte| unsafe { byte.assume_init() }))
        };
        let words: Vec<u64> = table.as_chunks().0.iter().map(word).collect();
        if words.iter().any(|&word| word != 0) {
            self.device.zero(self.table(), table.len())?;
        }
        for (verdict, &[code, value, bound]) in open.drain(..).zip(&words.as_chunks().0[1..]) {
            let inherited = verdict.inputs.iter().find_map(|input| input.known()?.err());
            let own = Site::from_code(code).map(|site| Fault { site, value, bound }.into());
            verdict.outcome.get_or_init(|| inherited.or(own).map_or(Ok(()), Err));
        }
        Ok(())
    }
}
