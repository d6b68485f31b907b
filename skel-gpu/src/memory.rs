//! Device memory, pooled.
//!
//! A device is one in-order queue, so a buffer may be handed out again as soon as its last use
//! has been queued.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Acquire, Ordering::Relaxed, fence};
use std::sync::{Arc, Mutex, Weak};

use skel_core::counters::Tally;
use skel_core::{ErrorKind, Result, error, lock};
use skel_device::{Device, DeviceInfo, Memory};

/// A share in one allocation, which goes back to its pool when the last share is dropped.
#[derive(Clone)]
pub struct Buffer(Arc<Lease>);

/// Names a piece of a device's memory, whoever has it now.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Allocation {
    pub(crate) bytes: usize,
    number: usize,
}

impl Allocation {
    /// Stands in a recording for the tile states, of which each replay has its own.
    pub(crate) const TILE_STATES: Self = Self { bytes: 0, number: usize::MAX };
}

/// Keeps adopted memory alive.
type Owner = Box<dyn Send + Sync>;

struct Lease {
    memory: Option<Box<dyn Memory>>,
    allocation: Allocation,
    writes: AtomicUsize,
    uses: Arc<AtomicUsize>,
    pool: Arc<Pool>,
    /// Who takes the memory back instead, if it was adopted.
    owner: Option<Owner>,
}

/// Tells what has become of a buffer, and has no share in it.
pub(crate) struct Trace {
    pub allocation: Allocation,
    lease: Weak<Lease>,
    uses: Arc<AtomicUsize>,
}

pub(crate) struct Pool {
    idle: Mutex<Idle>,
    /// The most bytes that it keeps idle, so that other programs are not starved.
    limit: usize,
    allocations: AtomicUsize,
    pub device: Arc<dyn Device>,
}

#[derive(Default)]
struct Idle {
    memory: BTreeMap<Allocation, Box<dyn Memory>>,
    bytes: usize,
}

impl Trace {
    /// The launches, transfers and loans that it has been in.
    pub fn uses(&self) -> usize {
        self.uses.load(Relaxed)
    }

    /// The buffer, if somebody still has it.
    pub fn buffer(&self) -> Option<Buffer> {
        self.lease.upgrade().map(Buffer)
    }

    pub fn is_of(&self, buffer: &Buffer) -> bool {
        Arc::ptr_eq(&self.uses, &buffer.0.uses)
    }
}

impl PartialEq for Trace {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.uses, &other.uses)
    }
}

impl Buffer {
    pub(crate) fn memory(&self) -> &dyn Memory {
        self.0.memory.as_deref().expect("taken only on drop")
    }

    /// Its memory, for a launch, a transfer or a loan.
    pub(crate) fn used(&self) -> &dyn Memory {
        self.0.uses.fetch_add(1, Relaxed);
        self.memory()
    }

    /// How many shares there are in it.
    pub fn shares(&self) -> usize {
        let shares = Arc::strong_count(&self.0);
        // Whoever has given up a share has then queued all its work.
        fence(Acquire);
        shares
    }

    /// Which memory it is.
    pub fn allocation(&self) -> Allocation {
        self.0.allocation
    }

    pub(crate) fn trace(&self) -> Trace {
        let Lease { allocation, ref uses, .. } = *self.0;
        Trace { allocation, lease: Arc::downgrade(&self.0), uses: uses.clone() }
    }

    /// How many launches have stored to it. A run that fails halfway tells by this what it spoilt.
    pub fn writes(&self) -> usize {
        self.0.writes.load(Relaxed)
    }

    pub(crate) fn count_write(&self) {
        self.0.writes.fetch_add(1, Relaxed);
    }

    /// Its size, which may be more than was asked for.
    pub(crate) fn bytes(&self) -> usize {
        self.0.allocation.bytes
    }
}

impl Pool {
    pub fn new(device: Arc<dyn Device>) -> Arc<Self> {
        let limit = usize::try_from(device.info().memory / 4).unwrap_or(usize::MAX);
        Arc::new(Self { idle: Mutex::default(), limit, allocations: 0.into(), device })
    }

    /// Room for `len` items of `size` bytes, and for one at least: a faulting kernel reads item 0.
    pub fn take(self: &Arc<Self>, len: usize, size: usize, tally: &Tally) -> Result<Buffer> {
        let DeviceInfo { name, memory: all, .. } = self.device.info();
        let wanted = len.max(1) as u128 * size as u128;
        let exhausted = |cause: &dyn std::fmt::Display| {
            error!(OutOfMemory, "out of memory on {name}: cannot allocate {wanted} bytes ({cause})")
        };
        let bytes = match usize::try_from(wanted) {
            Ok(bytes) if wanted <= u128::from(*all) => size_class(bytes),
            _ => return Err(exhausted(&format_args!("it has {all} in all"))),
        };
        let reused = lock(&self.idle).take_oldest(bytes);
        if let Some((allocation, memory)) = reused {
            return Ok(self.lease(memory, allocation, None));
        }
        tally.allocations.add(1);
        tally.bytes_allocated.add(bytes);
        let allocated = self.making_room(|| self.device.allocate(bytes));
        let memory = allocated.map_err(|error| match error.kind() {
            ErrorKind::OutOfMemory => exhausted(&error),
            _ => error,
        })?;
        Ok(self.adopt(memory, bytes, None))
    }

    /// That very memory, if it is idle.
    pub fn claim(self: &Arc<Self>, allocation: Allocation) -> Option<Buffer> {
        let memory = lock(&self.idle).take(allocation)?;
        Some(self.lease(memory, allocation, None))
    }

    /// A buffer of memory that is new to it.
    pub fn adopt(
        self: &Arc<Self>,
        memory: Box<dyn Memory>,
        bytes: usize,
        owner: Option<Owner>,
    ) -> Buffer {
        let number = self.allocations.fetch_add(1, Relaxed);
        self.lease(memory, Allocation { bytes, number }, owner)
    }

    fn lease(
        self: &Arc<Self>,
        memory: Box<dyn Memory>,
        allocation: Allocation,
        owner: Option<Owner>,
    ) -> Buffer {
        let memory = Some(memory);
        let pool = self.clone();
        // Somebody else has filled memory that has an owner.
        let uses = Arc::new(usize::from(owner.is_some()).into());
        Buffer(Arc::new(Lease { memory, allocation, writes: 0.into(), uses, pool, owner }))
    }

    /// Makes a `call` to the driver, and if memory runs out, again with the pool emptied. The driver takes memory of its
    /// own for code, stacks and plans, and may put off an allocation until a launch.
    pub fn making_room<R>(&self, mut call: impl FnMut() -> Result<R>) -> Result<R> {
        match call() {
            Err(error) if error.kind() == ErrorKind::OutOfMemory => {
                let idle = std::mem::take(&mut *lock(&self.idle));
                drop(idle);
                self.device.finish()?;
                call()
            }
            outcome => outcome,
        }
    }
}

/// Rounds up by at most a quarter and at most 2 MiB, so that near sizes share buffers.
fn size_class(bytes: usize) -> usize {
    bytes.max(1).next_multiple_of((bytes.next_power_of_two() / 8).clamp(256, 2 << 20))
}

impl Idle {
    /// The order in which memory came back does not matter, so a loop soon repeats its buffers.
    fn take_oldest(&mut self, bytes: usize) -> Option<(Allocation, Box<dyn Memory>)> {
        let of_this_size =
            Allocation { bytes, number: 0 }..=Allocation { bytes, number: usize::MAX };
        let (&oldest, _) = self.memory.range(of_this_size).next()?;
        Some((oldest, self.take(oldest)?))
    }

    fn take(&mut self, allocation: Allocation) -> Option<Box<dyn Memory>> {
        self.memory.remove(&allocation).inspect(|_| self.bytes -= allocation.bytes)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if self.owner.is_some() {
            // The owner must outlive the queued work. A device that fails here runs nothing more.
            let _ = self.pool.device.finish();
            return;
        }
        let mut idle = lock(&self.pool.idle);
        let bytes = self.allocation.bytes;
        // Over the limit, what is idle now is likelier to be of a size that is no longer used.
        let stale = (idle.bytes + bytes > self.pool.limit).then(|| std::mem::take(&mut *idle));
        if bytes <= self.pool.limit {
            idle.bytes += bytes;
            idle.memory.extend(self.memory.take().map(|memory| (self.allocation, memory)));
        }
        // Freeing waits for the device, which must not happen under the lock.
        drop((idle, stale));
    }
}
