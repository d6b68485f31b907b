//! Copies between ordinary host memory and a device, by way of pinned memory.
//!
//! A GPU reaches only pinned memory at full speed, and one core cannot fill that memory as fast as
//! the bus drains it. So a large copy is split into lanes, a thread each, and a lane works on one
//! of its slots while the device works on the other.

use std::mem::MaybeUninit;
use std::ptr::NonNull;
use std::sync::Mutex;
use std::{slice, thread};

use skel_core::{Result, bail, error, lock};

/// The bytes in a slot of a lane, and the fewest that are worth a thread.
pub const LARGE_SLOT: usize = 2 << 20;
/// Copies up to this size have slots of their own, enough that an upload rarely waits for one.
pub const SMALL_SLOT: usize = 16 << 10;
const SMALL_SLOTS: usize = 64;
/// A piece smaller than this costs more to queue than overlapping it saves.
const LEAST_PIECE: usize = 256 << 10;
const MOST_LANES: usize = 16;

type Byte = MaybeUninit<u8>;

/// The asynchronous copies of a device's in-order queue.
pub trait Bus: Sync {
    /// An allocation on the device.
    type Memory: Sync;
    /// Owns pinned host memory. Dropping it waits for the copies that use it.
    type Pinned: Send;
    /// Stands for the end of one copy.
    type Fence: Send;

    /// Allocates `bytes` of pinned memory, and returns its owner and its address.
    fn pin(&self, bytes: usize) -> Result<(Self::Pinned, NonNull<Byte>)>;

    /// Queues a copy of `from` to byte `at` of `to`.
    ///
    /// # Safety
    /// `from` fits there, and stays valid and unchanged until the fence has been waited for.
    unsafe fn send(&self, to: &Self::Memory, at: usize, from: *const [Byte])
    -> Result<Self::Fence>;

    /// Queues a copy from byte `at` of `from` that fills `to`.
    ///
    /// # Safety
    /// `from` is long enough, and `to` stays valid and unused until the fence has been waited for.
    unsafe fn fetch(&self, from: &Self::Memory, at: usize, to: *mut [Byte]) -> Result<Self::Fence>;

    /// Waits until a copy has finished.
    fn wait(&self, fence: &Self::Fence) -> Result<()>;
}

/// Fails unless `bytes` fit in an allocation of `capacity` bytes.
pub fn check_fit(bytes: usize, capacity: usize) -> Result<()> {
    if bytes > capacity {
        bail!(InvalidArgument, "{bytes} bytes do not fit an allocation of {capacity}");
    }
    Ok(())
}

/// The pinned memory of one device, allocated as copies come to need it.
pub struct Staging<B: Bus> {
    // Apart, so that a download that waits for the queue holds up no upload.
    small_uploads: Lane<B>,
    small_downloads: Lane<B>,
    large: Vec<Lane<B>>,
}

impl<B: Bus> Default for Staging<B> {
    fn default() -> Self {
        let lanes = thread::available_parallelism().map_or(1, usize::from).min(MOST_LANES);
        Self {
            small_uploads: Lane::new(SMALL_SLOTS, SMALL_SLOT),
            small_downloads: Lane::new(2, SMALL_SLOT),
            large: (0..lanes).map(|_| Lane::new(2, LARGE_SLOT)).collect(),
        }
    }
}

impl<B: Bus> Staging<B> {
    /// Queues a copy of `from` to the start of `to`. `from` is free again on return.
    ///
    /// # Safety
    /// `from` fits in `to`, and every call has the same `bus`.
    pub unsafe fn upload(&self, bus: &B, to: &B::Memory, from: &[Byte]) -> Result<()> {
        // SAFETY: each part keeps its place in `from`, which fits.
        let send =
            |lane: &Lane<B>, at, part| lane.with(bus, |r| unsafe { r.send(bus, to, at, part) });
        if from.len() <= SMALL_SLOT {
            return send(&self.small_uploads, 0, from);
        }
        let share = self.share(from.len());
        side_by_side(from.chunks(share), |i, part| send(&self.large[i], i * share, part))
    }

    /// Fills `to` from the start of `from`, after the work already queued.
    ///
    /// # Safety
    /// `from` is at least as long as `to`, and every call has the same `bus`.
    pub unsafe fn download(&self, bus: &B, from: &B::Memory, to: &mut [Byte]) -> Result<()> {
        let fetch = |lane: &Lane<B>, at, part: &mut [Byte]| {
            // SAFETY: each part keeps its place in `to`, which `from` covers.
            lane.with(bus, |ring| unsafe { ring.fetch(bus, from, at, part) })
        };
        if to.len() <= SMALL_SLOT {
            return fetch(&self.small_downloads, 0, to);
        }
        let share = self.share(to.len());
        side_by_side(to.chunks_mut(share), |i, part| fetch(&self.large[i], i * share, part))
    }

    /// How many of a copy's bytes each lane takes: whole pages.
    fn share(&self, bytes: usize) -> usize {
        let lanes = (bytes / LARGE_SLOT).clamp(1, self.large.len());
        bytes.div_ceil(lanes).next_multiple_of(4096)
    }
}

/// Runs `copy` on the first part in this thread, and on each other part in a thread of its own.
fn side_by_side<P: Send>(
    parts: impl Iterator<Item = P>,
    copy: impl Fn(usize, P) -> Result<()> + Sync,
) -> Result<()> {
    let copy = &copy;
    let mut parts = parts.enumerate();
    let first = parts.next();
    thread::scope(|scope| {
        let others = parts
            .map(|(i, part)| thread::Builder::new().spawn_scoped(scope, move || copy(i, part)))
            .collect::<Result<Vec<_>, _>>()
            .map_err(|cause| error!(OutOfMemory, "cannot start a thread for a copy: {cause}"))?;
        first.map_or(Ok(()), |(i, part)| copy(i, part))?;
        others
            .into_iter()
            .try_for_each(|other| other.join().unwrap_or_else(|p| std::panic::resume_unwind(p)))
    })
}

/// A ring that one thread uses at a time.
struct Lane<B: Bus> {
    slots: usize,
    slot_bytes: usize,
    ring: Mutex<Option<Ring<B>>>,
}

impl<B: Bus> Lane<B> {
    fn new(slots: usize, slot_bytes: usize) -> Self {
        Self { slots, slot_bytes, ring: Mutex::new(None) }
    }

    fn with(&self, bus: &B, copy: impl FnOnce(&mut Ring<B>) -> Result<()>) -> Result<()> {
        match &mut *lock(&self.ring) {
            Some(ring) => copy(ring),
            empty => copy(empty.insert(Ring::new(bus, self.slots, self.slot_bytes)?)),
        }
    }
}

/// Two or more slots of pinned memory, used in turn.
struct Ring<B: Bus> {
    /// For each slot, the copy that may still be using it.
    fences: Vec<Option<B::Fence>>,
    turn: usize,
    slot_bytes: usize,
    start: NonNull<Byte>,
    _pinned: B::Pinned,
}

// SAFETY: `start` points into `_pinned`, which is `Send`, as the fences are.
unsafe impl<B: Bus> Send for Ring<B> {}

impl<B: Bus> Ring<B> {
    fn new(bus: &B, slots: usize, slot_bytes: usize) -> Result<Self> {
        let (_pinned, start) = bus.pin(slots * slot_bytes)?;
        let fences = (0..slots).map(|_| None).collect();
        Ok(Self { fences, turn: 0, slot_bytes, start, _pinned })
    }

    /// The bytes to queue at a time: several pieces, so that even a short copy overlaps.
    fn piece_bytes(&self, bytes: usize) -> usize {
        (bytes / 4).next_multiple_of(4096).max(LEAST_PIECE).min(self.slot_bytes)
    }

    fn next_slot(&mut self) -> usize {
        self.turn = (self.turn + 1) % self.fences.len();
        self.turn
    }

    /// The first `bytes` of a slot, once the device has done with it.
    fn claim(&mut self, bus: &B, slot: usize, bytes: usize) -> Result<&mut [Byte]> {
        if let Some(fence) = &self.fences[slot] {
            bus.wait(fence)?;
            self.fences[slot] = None;
        }
        // SAFETY: the slot lies in the pinned block, and no copy is using it.
        let whole = unsafe {
            let start = self.start.as_ptr().add(slot * self.slot_bytes);
            slice::from_raw_parts_mut(start, self.slot_bytes)
        };
        Ok(&mut whole[..bytes])
    }

    /// # Safety
    /// `from` fits at byte `at` of `to`.
    unsafe fn send(&mut self, bus: &B, to: &B::Memory, mut at: usize, from: &[Byte]) -> Result<()> {
        for piece in from.chunks(self.piece_bytes(from.len())) {
            let slot = self.next_slot();
            let pinned = self.claim(bus, slot, piece.len())?;
            pinned.copy_from_slice(piece);
            // SAFETY: the piece fits, and the fence guards the slot until it is claimed again.
            self.fences[slot] = Some(unsafe { bus.send(to, at, pinned) }?);
            at += piece.len();
        }
        Ok(())
    }

    /// # Safety
    /// `from` has `to.len()` bytes from byte `at` on.
    unsafe fn fetch(
        &mut self,
        bus: &B,
        from: &B::Memory,
        mut at: usize,
        to: &mut [Byte],
    ) -> Result<()> {
        let mut pieces = to.chunks_mut(self.piece_bytes(to.len()));
        let mut arriving: Option<(usize, &mut [Byte])> = None;
        loop {
            // Ask for the next piece before emptying the one that was asked for last.
            let last = arriving.take();
            if let Some(piece) = pieces.next() {
                let slot = self.next_slot();
                let pinned = self.claim(bus, slot, piece.len())?;
                // SAFETY: `from` covers the piece, and the fence guards the slot until it is claimed.
                self.fences[slot] = Some(unsafe { bus.fetch(from, at, pinned) }?);
                at += piece.len();
                arriving = Some((slot, piece));
            }
            if let Some((slot, piece)) = last {
                piece.copy_from_slice(self.claim(bus, slot, piece.len())?);
            }
            if arriving.is_none() {
                return Ok(());
            }
        }
    }
}
