//! Work for a device's queue, with all that it needs.

use std::mem::MaybeUninit;
use std::sync::Arc;

use skel_core::transform::Transform;
use skel_core::{ErrorKind, Result};
use skel_device::{Launch, Memory, Work};
use smallvec::SmallVec;

use crate::gpu::Program;
use crate::kernel::Kernel;
use crate::verdict::Slots;
use crate::{Buffer, Gpu, Plan, profile};

/// A recording names memory by something other than a [`Buffer`].
#[derive(Clone, PartialEq)]
pub(crate) struct Command<M = Buffer> {
    pub action: Action,
    /// Its pointer parameters, each with whether it may store there.
    pub memory: SmallVec<[(M, bool); 8]>,
    /// Where the uniforms go, if they are too large for an argument.
    pub spill: Option<M>,
    /// Its name in the profile, and the bytes that it moves.
    pub summary: (&'static str, usize),
}

#[derive(Clone, PartialEq)]
pub(crate) enum Action {
    Launch(Bound),
    /// A transform by the vendor's library, from the first memory to the second.
    Fft(Transform),
}

/// A kernel with its uniforms.
#[derive(Clone, PartialEq)]
pub(crate) struct Bound {
    pub program: Arc<Program>,
    /// See [`Kernel::state_bytes`].
    pub state_bytes: usize,
    blocks: usize,
    threads: usize,
    uniforms: Vec<u8>,
}

impl Bound {
    pub fn set_slots(&mut self, slots: Slots) {
        self.uniforms[..size_of::<Slots>()].copy_from_slice(bytemuck::cast_slice(&slots.0));
    }

    pub fn set_epoch(&mut self, epoch: u64) {
        if self.state_bytes > 0 {
            self.uniforms[size_of::<Slots>()..][..8].copy_from_slice(&epoch.to_ne_bytes());
        }
    }
}

impl<M> Command<M> {
    /// The same, with what `change` makes of each piece of its memory.
    pub fn with_memory<N>(&self, change: impl Fn(&M) -> N) -> Command<N> {
        Command {
            action: self.action.clone(),
            memory: self.memory.iter().map(|(it, stores)| (change(it), *stores)).collect(),
            spill: self.spill.as_ref().map(&change),
            summary: self.summary,
        }
    }

    pub fn kernel(&self) -> Option<&Bound> {
        if let Action::Launch(kernel) = &self.action { Some(kernel) } else { None }
    }

    pub fn kernel_mut(&mut self) -> Option<&mut Bound> {
        if let Action::Launch(kernel) = &mut self.action { Some(kernel) } else { None }
    }

    /// Hands it to `queue`, given where to `find` its memory, and the table of faults.
    pub fn work<'m>(
        &'m self,
        find: impl Fn(&'m M) -> &'m dyn Memory,
        faults: &'m dyn Memory,
        queue: impl FnOnce(Work) -> Result<()>,
    ) -> Result<()> {
        let mut buffers: SmallVec<[_; 12]> = self.memory.iter().map(|(it, _)| find(it)).collect();
        let &Bound { ref program, blocks, threads, ref uniforms, .. } = match &self.action {
            Action::Launch(kernel) => kernel,
            Action::Fft(transform) => return queue(Work::Fft(transform, buffers[0], buffers[1])),
        };
        buffers.extend(program.tables.as_ref().map(Buffer::memory));
        buffers.push(faults);
        buffers.extend(self.spill.as_ref().map(find));
        let uniforms = if self.spill.is_some() { &uniforms[..8] } else { uniforms };
        let launch = Launch { blocks, threads, buffers: &buffers, uniforms, awaits_earlier: true };
        queue(Work::Launch(&*program.kernel, launch))
    }
}

impl Command {
    pub fn launch(kernel: &Kernel, program: Arc<Program>, plan: &Plan) -> Result<Self> {
        let &Kernel { template, blocks, threads, state_bytes, .. } = kernel;
        let uniforms = kernel.pack();
        let spill = program.source.spills.then(|| plan.gpu.allocate(uniforms.len(), 1, plan.tally));
        let ports = kernel.ports.iter().filter(|_| profile::is_on());
        Ok(Self {
            action: Action::Launch(Bound { program, state_bytes, blocks, threads, uniforms }),
            memory: kernel.pointers().map(|(buffer, stores)| (buffer.clone(), stores)).collect(),
            spill: spill.transpose()?,
            summary: (template.name, ports.map(|port| port.chain.bytes()).sum()),
        })
    }

    /// `from` holds the input of `transform`, and `to`, another buffer, has room for its results.
    pub fn fft(transform: Transform, from: Buffer, to: Buffer, bytes: usize) -> Self {
        let memory = [(from, false), (to, true)].into_iter().collect();
        Self { action: Action::Fft(transform), memory, spill: None, summary: ("vendor_fft", bytes) }
    }

    pub fn queue(&self, gpu: &Gpu) -> Result<()> {
        if let (Action::Launch(Bound { uniforms, .. }), Some(spill)) = (&self.action, &self.spill) {
            let bytes: Vec<_> = uniforms.iter().copied().map(MaybeUninit::new).collect();
            gpu.device.upload(spill.memory(), &bytes)?;
        }
        // SAFETY: a source and its arguments both come from one `Kernel`, whose layouts lie inside their buffers, and
        // user functions check every index. A transform's buffers are as `fft` asks.
        let queue = |work: Work| unsafe { gpu.device.queue(work) };
        let queued = gpu.pool.making_room(|| self.work(Buffer::used, gpu.faults.table(), queue));
        // Only a lack of memory is known to stop a transform before it writes.
        let has_begun = |why: &skel_core::Error| {
            matches!(self.action, Action::Fft(_)) && why.kind() != ErrorKind::OutOfMemory
        };
        if queued.as_ref().err().is_none_or(has_begun) {
            self.memory.iter().filter(|(_, stores)| *stores).for_each(|(it, _)| it.count_write());
        }
        queued
    }
}
