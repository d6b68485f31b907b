//! Lazy coherence. Every copy that exists is current: through `&self` a copy can only be added,
//! and whoever writes through `&mut self` drops the others.

mod blocks;
mod sharing;
mod spare;

use std::any::Any;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use skel_core::counters::Tally;
use skel_core::{Error, ErrorKind, Result, lock};
use skel_gpu::{Buffer, Gpu, Verdict};
use skel_lang::Element;

use super::any_view::bytes_of;
use super::{Ending, Memory, Opened, Residency, Writable, unrecorded};
use crate::engine::{Engine, Machine};
pub use blocks::Split;
use blocks::{Blocks, DevicePart};
use spare::Spare;

/// The limit on a user's arrays. A temporary's items may be larger, by a segment's flags for one.
pub const fn assert_storable<T>() {
    assert!(0 < size_of::<T>() && size_of::<T>() <= 512, "an array's items take 1 to 512 bytes");
}

pub struct Storage<T> {
    len: usize,
    host: OnceLock<Vec<T>>,
    spare: Spare<T>,
    devices: Mutex<Vec<DeviceCopy>>,
    blocks: Option<Box<Blocks<T>>>,
    parts: Mutex<Vec<DevicePart>>,
    /// Whether the items are good, if a fault could have spoilt them.
    verdict: Option<Verdict>,
    /// See [`Residency::age`].
    age: AtomicU64,
    /// What a run is writing, between `open` and `close`.
    claim: Option<Claim<T>>,
}

#[derive(Clone)]
struct DeviceCopy {
    gpu: &'static Gpu,
    buffer: Buffer,
    /// Where its download counts.
    tally: Arc<Tally>,
}

enum Claim<T> {
    /// The host's copy.
    Host,
    /// Room on the host that is not yet a copy.
    Room(Vec<T>),
    /// A buffer, and how often it had been written.
    Device(Buffer, usize),
}

impl<T: Element> Storage<T> {
    pub fn new(items: Vec<T>) -> Self {
        const { assert_storable::<T>() };
        let unwritten = Self::unwritten(items.len());
        Self { host: items.into(), ..unwritten }
    }

    pub fn unwritten(len: usize) -> Self {
        let (host, devices, blocks, parts, verdict, age, claim) = Default::default();
        Self { len, host, spare: Spare::new(), devices, blocks, parts, verdict, age, claim }
    }

    fn devices(&self) -> MutexGuard<'_, Vec<DeviceCopy>> {
        lock(&self.devices)
    }

    fn devices_mut(&mut self) -> &mut Vec<DeviceCopy> {
        self.devices.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    fn buffer(&self, gpu: &Gpu) -> Option<Buffer> {
        self.devices()
            .iter()
            .find(|copy| std::ptr::eq(copy.gpu, gpu))
            .map(|copy| copy.buffer.clone())
    }

    #[inline]
    pub fn on_host(&self) -> Result<&[T]> {
        unrecorded::count_use();
        self.host_copy()
    }

    #[inline]
    fn host_copy(&self) -> Result<&[T]> {
        if let Some(items) = self.host.get() {
            return self.verdict.as_ref().map_or(Ok(()), Verdict::wait).map(|()| &items[..]);
        }
        self.download()
    }

    #[cold]
    fn download(&self) -> Result<&[T]> {
        // Held throughout, so that threads which ask at once share one download.
        let devices = self.devices();
        if let Some(items) = self.host.get() {
            return Ok(items);
        }
        let Some(DeviceCopy { gpu, buffer, tally }) = devices.first() else {
            self.verdict.as_ref().map_or(Ok(()), Verdict::wait)?;
            let items = self.blocks.as_ref().expect("some copy is current").join(self.len)?;
            return Ok(self.host.get_or_init(|| items));
        };
        let mut items = self.spare.for_download(self.len)?;
        let room = &mut items.spare_capacity_mut()[..self.len];
        gpu.download(buffer, room, self.verdict.as_ref(), tally)?;
        // SAFETY: the download filled them, with values that kernels wrote without a fault.
        unsafe { items.set_len(self.len) };
        Ok(self.host.get_or_init(|| items))
    }

    /// The host's copy, as the only one.
    pub fn on_host_alone(&mut self) -> Result<&mut Vec<T>> {
        self.on_host()?;
        self.devices().clear();
        self.drop_pieces();
        self.age = 0.into();
        Ok(self.host.get_mut().expect("made current above"))
    }

    fn settle(&mut self, engine: &Engine, ending: Ending) {
        let Some(claim) = self.claim.take() else { return };
        let (copy, verdict) = match (claim, ending, &engine.machine) {
            (Claim::Host, Ending::Written, _) => (None, None),
            (Claim::Host, Ending::Failed { why, was_writing: true }, _)
                if why.kind() == ErrorKind::Fault =>
            {
                (None, Some(Verdict::failed(why.clone())))
            }
            (Claim::Room(mut items), Ending::Written, _) => {
                // SAFETY: the run has written every item.
                unsafe { items.set_len(self.len) };
                items.shrink_to_fit();
                self.host = items.into();
                (None, None)
            }
            (Claim::Device(buffer, writes), Ending::Shuffled, _) if buffer.writes() == writes => {
                return;
            }
            (
                Claim::Device(buffer, _),
                Ending::Written | Ending::Shuffled,
                Machine::Gpu(gpu, job),
            ) => {
                if let Some(stale) = self.host.take() {
                    self.spare.offer(stale);
                }
                let verdict = job.verdict().unwrap_or_else(|error| Some(Verdict::failed(error)));
                (Some(DeviceCopy { gpu, buffer, tally: engine.tally.clone() }), verdict)
            }
            (Claim::Device(buffer, writes), Ending::Failed { why, .. }, Machine::Gpu(gpu, _))
                if buffer.writes() != writes =>
            {
                self.devices().retain(|copy| !std::ptr::eq(copy.gpu, *gpu));
                if self.host.get().is_some() || self.blocks.is_some() || !self.devices().is_empty()
                {
                    return;
                }
                let spoilt = DeviceCopy { gpu, buffer, tally: engine.tally.clone() };
                (Some(spoilt), Some(Verdict::failed(why.clone())))
            }
            // Nothing that was current has been touched.
            _ => return,
        };
        (self.verdict, self.age) = (verdict, engine.age.into());
        self.drop_pieces();
        let devices = self.devices_mut();
        devices.clear();
        devices.extend(copy);
    }
}

impl<T: Element> Memory for Storage<T> {
    fn host(&self) -> Result<*const u8> {
        Ok(self.on_host()?.as_ptr().cast())
    }

    fn device(&self, engine: &Engine) -> Result<Buffer> {
        let (gpu, job) = engine.device();
        if let Some(buffer) = self.buffer(gpu) {
            self.verdict.as_ref().map_or(Ok(()), |verdict| job.depend_on(verdict))?;
            return Ok(buffer);
        }
        let items = self.host_copy()?;
        let mut devices = self.devices();
        if let Some(copy) = devices.iter().find(|copy| std::ptr::eq(copy.gpu, gpu)) {
            return Ok(copy.buffer.clone());
        }
        let buffer = gpu.upload(bytes_of(items), size_of::<T>(), engine.tally)?;
        devices.push(DeviceCopy { gpu, buffer: buffer.clone(), tally: engine.tally.clone() });
        Ok(buffer)
    }

    fn residency(&self, gpu: Option<&Gpu>) -> Residency {
        Residency {
            bytes: self.len as f64 * size_of::<T>() as f64,
            is_on_host: self.host.get().is_some(),
            is_on_device: gpu.is_some_and(|gpu| self.buffer(gpu).is_some()),
            age: self.age.load(Relaxed),
        }
    }

    fn check_unspoilt(&self) -> Result<()> {
        self.verdict.as_ref().and_then(Verdict::known).transpose()?;
        self.blocks.iter().flat_map(|blocks| &blocks.own).try_for_each(Self::check_unspoilt)
    }

    fn grow_older(&self) {
        self.age.fetch_add(1, Relaxed);
    }

    fn device_part(&self, engine: &Engine, range: Range<usize>) -> Result<(Buffer, usize)> {
        self.part(engine, range)?.map_or_else(|| Ok((self.device(engine)?, 0)), Ok)
    }

    fn split(&self) -> Option<&Split> {
        self.blocks.as_ref().map(|blocks| &blocks.split)
    }

    fn block(&self, member: usize) -> &dyn Memory {
        let Blocks { split, own } = self.blocks.as_deref().expect("it is split");
        &own[member - split.own.start]
    }
}

impl<T: Element> Writable for Storage<T> {
    fn len(&self) -> usize {
        self.len
    }

    fn set_len(&mut self, len: usize) {
        assert!(self.host.get().is_none() && (self.claim.is_none() || len <= self.len));
        self.len = len;
    }

    fn open(&mut self, engine: &Engine, keeps: bool) -> Result<Opened> {
        if !engine.is_recorded() {
            unrecorded::count_use();
        }
        let claim = match engine.gpu() {
            None if keeps => self.on_host().map(|_| Claim::Host)?,
            None if self.host.get().is_some() => Claim::Host,
            None => Claim::Room(self.spare.for_run(self.len)?),
            Some(gpu) => {
                let is_shared = self.is_shared(gpu);
                let buffer = match self.buffer(gpu) {
                    _ if is_shared => self.detached(engine, keeps)?,
                    _ if keeps => self.device(engine)?,
                    Some(buffer) => buffer,
                    None => gpu.allocate(self.len, size_of::<T>(), engine.tally)?,
                };
                let writes = buffer.writes();
                Claim::Device(buffer, writes)
            }
        };
        Ok(match self.claim.insert(claim) {
            Claim::Host => {
                Opened::Host(self.host.get_mut().expect("checked above").as_mut_ptr().cast())
            }
            Claim::Room(room) => Opened::Host(room.as_mut_ptr().cast()),
            Claim::Device(buffer, _) => Opened::Device(buffer.clone()),
        })
    }

    fn close(&mut self, engine: &Engine, ending: Ending) {
        // A small run on the CPU would notice the general case, which here has nothing to do.
        let is_alone = self.devices.get_mut().is_ok_and(|devices| devices.is_empty())
            && self.parts.get_mut().is_ok_and(|parts| parts.is_empty())
            && self.blocks.is_none();
        match (&self.claim, ending, &self.verdict) {
            (Some(Claim::Host), Ending::Written, None) if is_alone => {
                (self.claim, self.age) = (None, engine.age.into())
            }
            _ => self.settle(engine, ending),
        }
    }

    fn spoil(&mut self, why: Error) {
        self.blocks
            .iter_mut()
            .flat_map(|it| &mut it.own)
            .for_each(|block| block.spoil(why.clone()));
        self.verdict = Some(Verdict::failed(why));
    }

    fn blocks_mut(&mut self) -> Vec<&mut dyn Writable> {
        *self = Self { blocks: self.blocks.take(), ..Self::unwritten(self.len) };
        let blocks = self.blocks.iter_mut().flat_map(|blocks| &mut blocks.own);
        blocks.map(|block| block as &mut dyn Writable).collect()
    }

    fn new_block(&self) -> Box<dyn Writable> {
        Box::new(Self::unwritten(0))
    }

    fn become_blocks(&mut self, split: Split, blocks: Vec<Box<dyn Writable>>) {
        let typed = |block: Box<dyn Any>| *block.downcast().expect("it has made them");
        *self = Self::of_blocks(split, blocks.into_iter().map(|block| typed(block)).collect());
    }
}
