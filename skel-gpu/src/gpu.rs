//! A device, with the pool and the caches that every run on it shares.

use std::mem::MaybeUninit;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::{env, fs};

use rustc_hash::FxHashMap;
use skel_core::counters::Tally;
use skel_core::{Result, error, lock};
use skel_device::{Compiled, Device, DeviceInfo, LoadedKernel, Warps};
use skel_lang::Element;

use crate::c::{self, Source};
use crate::disk_cache::{Entry, hash};
use crate::kernel::Kernel;
use crate::memory::{Buffer, Pool};
use crate::plan::TileStates;
use crate::replay::Memos;
use crate::tuner::Winners;
use crate::tuning::Tuning;
use crate::verdict::{FaultLog, SLOTS, Verdict};
use crate::{Key, assembler};

/// Which kernels a device gets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum KernelSet {
    /// The best that it can run.
    #[default]
    Tuned,
    /// Those that any GPU can run.
    Portable,
}

/// A CUDA or OpenCL device, ready to run skeletons.
pub struct Gpu {
    pub(crate) device: Arc<dyn Device>,
    /// The device as plans see it, which may be less than it says of itself.
    info: DeviceInfo,
    pub(crate) faults: Arc<FaultLog>,
    pub(crate) tile_states: Mutex<TileStates>,
    pub(crate) tuning: Tuning,
    pub(crate) winners: Winners,
    pub(crate) pool: Arc<Pool>,
    pub(crate) memos: Memos,
    programs: Mutex<FxHashMap<Key, Arc<Program>>>,
}

pub(crate) struct Program {
    pub source: Source,
    pub kernel: Box<dyn LoadedKernel>,
    /// The large constants of its user functions.
    pub tables: Option<Buffer>,
}

/// Each is compiled once.
impl PartialEq for Program {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Gpu {
    /// Takes charge of `device`.
    pub fn new(device: Box<dyn Device>, kernels: KernelSet) -> Result<Self> {
        let info = match kernels {
            KernelSet::Tuned => device.info().clone(),
            KernelSet::Portable => device.info().portable(),
        };
        let device: Arc<dyn Device> = device.into();
        let gpu = Self::described(device.clone(), info.clone())?;
        if matches!(info.warps, Some(Warps::SubGroups(_))) && !gpu.has_sound_warps() {
            return Self::described(device, DeviceInfo { warps: None, ..info });
        }
        Ok(gpu)
    }

    fn described(device: Arc<dyn Device>, info: DeviceInfo) -> Result<Self> {
        let pool = Pool::new(device.clone());
        Ok(Self {
            faults: FaultLog::new(&pool, SLOTS)?,
            tile_states: Mutex::default(),
            tuning: Tuning::new(&info, info.max_block_threads),
            winners: Winners::load(&info),
            pool,
            memos: Memos::default(),
            programs: Mutex::default(),
            device,
            info,
        })
    }

    /// The facts about the device.
    pub fn info(&self) -> &DeviceInfo {
        &self.info
    }

    /// Waits until all queued work has finished.
    pub fn finish(&self) -> Result<()> {
        self.device.finish()
    }

    /// Uninitialised room for `len` items of `size` bytes.
    pub fn allocate(&self, len: usize, size: usize, tally: &Tally) -> Result<Buffer> {
        self.pool.take(len, size, tally)
    }

    /// A copy on the device of `bytes`, which hold items of this `size`.
    pub fn upload(&self, bytes: &[MaybeUninit<u8>], size: usize, tally: &Tally) -> Result<Buffer> {
        let buffer = self.allocate(bytes.len() / size.max(1), size, tally)?;
        let upload = || self.pool.making_room(|| self.device.upload(buffer.used(), bytes));
        self.profiled(("transfer", "upload"), || bytes.len(), upload)?;
        tally.uploads.add(1);
        tally.bytes_uploaded.add(bytes.len());
        Ok(buffer)
    }

    /// Whether it can copy to and from the host while its queue runs.
    pub fn copies_aside(&self) -> bool {
        self.device.aside().is_some()
    }

    /// Fills `to` in that way. No queued work uses it.
    pub fn upload_aside(
        &self,
        to: &Buffer,
        bytes: &[MaybeUninit<u8>],
        tally: &Tally,
    ) -> Result<()> {
        self.device.aside().expect("it copies aside").upload(to.used(), bytes)?;
        tally.uploads.add(1);
        tally.bytes_uploaded.add(bytes.len());
        Ok(())
    }

    /// Fills `bytes` in that way. No queued work writes `from`, and no fault has spoilt it.
    pub fn download_aside(
        &self,
        from: &Buffer,
        bytes: &mut [MaybeUninit<u8>],
        tally: &Tally,
    ) -> Result<()> {
        self.device.aside().expect("it copies aside").download(from.used(), bytes)?;
        tally.downloads.add(1);
        tally.bytes_downloaded.add(bytes.len());
        Ok(())
    }

    /// Whether it can copy from the memory of `other` without the host's help.
    pub fn is_peer_of(&self, other: &Self) -> bool {
        self.device.is_peer_of(other.info())
    }

    /// A copy of the first `bytes` of a peer's buffer, which no queued work writes.
    pub fn copy_from_peer(&self, from: &Buffer, bytes: usize, tally: &Tally) -> Result<Buffer> {
        let buffer = self.allocate(bytes, 1, tally)?;
        let copy = || self.device.copy_from_peer(buffer.used(), from.used(), bytes);
        self.profiled(("transfer", "peer copy"), || bytes, copy).map(|()| buffer)
    }

    /// Fills `items` from the start of `buffer`, unless the `verdict` on them is bad.
    pub fn download<T: Element>(
        &self,
        buffer: &Buffer,
        items: &mut [MaybeUninit<T>],
        verdict: Option<&Verdict>,
        tally: &Tally,
    ) -> Result<()> {
        let len = size_of_val(items);
        // SAFETY: the items may be uninitialised, so any bytes may be written over them.
        let bytes = unsafe { std::slice::from_raw_parts_mut(items.as_mut_ptr().cast(), len) };
        let download = || match verdict {
            Some(verdict) => verdict.wait_with(&*self.device, (buffer.used(), bytes)),
            None => self.device.download(buffer.used(), bytes),
        };
        self.profiled(("transfer", "download"), || len, download)?;
        tally.downloads.add(1);
        tally.bytes_downloaded.add(len);
        Ok(())
    }

    /// The program for `kernel`: from memory, from disk, or else from the compiler.
    pub(crate) fn program(&self, kernel: &Kernel, tally: &Tally) -> Result<Arc<Program>> {
        let key = kernel.key();
        if let Some(program) = lock(&self.programs).get(&key) {
            return Ok(program.clone());
        }
        let mut source = c::source(kernel, self.info())?;
        show(kernel.template.name, &source.text)?;
        let tables = std::mem::take(&mut source.tables);
        let tables: Vec<_> = tables.into_iter().map(MaybeUninit::new).collect();
        let tables = (!tables.is_empty()).then(|| self.upload(&tables, 1, tally)).transpose()?;
        let kernel = self.load(kernel.template.name, &source.text, tally)?;
        tally.kernels_loaded.add(1);
        let program = Arc::new(Program { source, kernel, tables });
        Ok(lock(&self.programs).entry(key).or_insert(program).clone())
    }

    fn load(&self, name: &str, source: &str, tally: &Tally) -> Result<Box<dyn LoadedKernel>> {
        let entry = Entry::find(name, &self.info().compiler, source);
        if let Some(binary) = entry.as_ref().and_then(Entry::read)
            // SAFETY: its checksum shows that this compiler made it, and that it is whole.
            && let Ok(kernel) = self.pool.making_room(|| unsafe { self.device.load(&binary) })
        {
            return Ok(kernel);
        }
        let compiled = tracing::debug_span!("compile").in_scope(|| self.compile(source))?;
        tally.kernels_compiled.add(1);
        if let (Some(entry), Some(binary)) = (entry, &compiled.binary) {
            entry.write(binary);
        }
        Ok(compiled.kernel)
    }

    /// Compiles `source`, and keeps from NVIDIA's assembler what that gets wrong.
    fn compile(&self, source: &str) -> Result<Compiled> {
        let compile = |source: &str| self.pool.making_room(|| self.device.compile(source));
        let pitfalls = |it: &Compiled| it.ptx.as_deref().map_or(0, assembler::pitfalls);
        let plain = compile(source)?;
        if pitfalls(&plain) == 0 {
            return Ok(plain);
        }
        // Those that are left belong to the maths library, which knows its operands.
        let hidden = compile(&format!("#define HIDES_ARITHMETIC\n{source}"))?;
        Ok(if pitfalls(&hidden) < pitfalls(&plain) { hidden } else { plain })
    }
}

/// Writes a kernel's source into the folder that `SKEL_KERNEL_DIR` names, if it is set.
fn show(template: &str, source: &str) -> Result<()> {
    let Some(folder) = env::var_os("SKEL_KERNEL_DIR").filter(|it| !it.is_empty()) else {
        return Ok(());
    };
    let path =
        Path::new(&folder).join(format!("{template}-{:08x}.c", hash(&[source.as_bytes()]) as u32));
    let written = fs::create_dir_all(&folder).and_then(|()| fs::write(&path, source));
    written.map_err(|why| {
        error!(InvalidArgument, "SKEL_KERNEL_DIR: cannot write {}: {why}", path.display())
    })
}
