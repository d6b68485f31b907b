//! The copy of an array that is split among a cluster's members, and the parts of a whole one that they read.

use std::ops::Range;
use std::sync::Arc;

use skel_core::{Result, bail, lock};
use skel_gpu::{Buffer, Gpu};
use skel_lang::Element;

use super::Storage;
use crate::array::any_view::bytes_of;
use crate::engine::Engine;

/// Which items each member holds.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Split {
    /// The row-major number of each member's first item, and then the number of all.
    pub bounds: Arc<[usize]>,
    /// The members that are in this process.
    pub own: Range<usize>,
    /// That of the array.
    pub shape: Arc<[usize]>,
}

impl Split {
    pub fn members(&self) -> usize {
        self.bounds.len() - 1
    }

    /// The items that this process holds.
    pub fn held(&self) -> Range<usize> {
        self.bounds[self.own.start]..self.bounds[self.own.end]
    }

    /// Whether `shape` is the array's without one axis.
    pub fn has_section(&self, shape: &[usize]) -> bool {
        (0..self.shape.len())
            .any(|axis| [&self.shape[..axis], &self.shape[axis + 1..]].concat() == shape)
    }

    pub fn spans_processes(&self) -> bool {
        self.own.len() < self.members()
    }
}

pub struct Blocks<T> {
    pub split: Split,
    /// One for each member in this process.
    pub own: Vec<Storage<T>>,
}

/// Some of the host's items, on a device.
#[derive(Clone)]
pub struct DevicePart {
    gpu: &'static Gpu,
    items: Range<usize>,
    buffer: Buffer,
}

impl<T: Element> Blocks<T> {
    /// All the items, if this process has them.
    #[cold]
    pub(super) fn join(&self, len: usize) -> Result<Vec<T>> {
        if self.split.spans_processes() {
            bail!(
                Cluster,
                "this array is split among {} ranks; `gather` it, or take its `local` part",
                self.split.members()
            );
        }
        let mut items = skel_cpu::reserve(len)?;
        for block in &self.own {
            items.extend_from_slice(block.on_host()?);
        }
        Ok(items)
    }
}

impl<T: Element> Storage<T> {
    pub fn of_blocks(split: Split, own: Vec<Self>) -> Self {
        let unwritten = Self::unwritten(split.bounds[split.members()]);
        Self { blocks: Some(Box::new(Blocks { split, own })), ..unwritten }
    }

    /// This process's block, if others have the rest.
    pub fn local(&self) -> Option<&Self> {
        self.blocks.as_ref().filter(|it| it.split.spans_processes()).map(|it| &it.own[0])
    }

    /// That block, or else itself.
    pub fn local_mut(&mut self) -> &mut Self {
        match self.local() {
            Some(_) => &mut self.blocks.as_mut().expect("it has a block").own[0],
            None => self,
        }
    }

    /// Notes that its array has taken this `shape`.
    pub fn reshape(&mut self, shape: &[usize]) -> Result<()> {
        let Some(Blocks { split, .. }) = self.blocks.as_deref_mut() else { return Ok(()) };
        let row: usize = shape.iter().skip(1).product();
        if split.spans_processes() && split.bounds.iter().any(|it| !it.is_multiple_of(row)) {
            let cause = "would lie on two ranks; reshape a view of the array, and run that";
            bail!(Shape, "a row of the shape {shape:?} {cause}");
        }
        split.shape = shape.into();
        Ok(())
    }

    /// A part that holds `items`, or `None` if the device had better have them all.
    pub(super) fn part(
        &self,
        engine: &Engine,
        items: Range<usize>,
    ) -> Result<Option<(Buffer, usize)>> {
        let gpu = engine.device().0;
        if self.buffer(gpu).is_some() {
            return Ok(None);
        }
        let all = self.on_host()?;
        let mut parts = lock(&self.parts);
        let is_there = |part: &DevicePart| std::ptr::eq(part.gpu, gpu);
        let holds = |a: &Range<usize>, b: &Range<usize>| a.start <= b.start && b.end <= a.end;
        if let Some(part) = parts.iter().find(|it| is_there(it) && holds(&it.items, &items)) {
            return Ok(Some((part.buffer.clone(), part.items.start)));
        }
        parts.retain(|it| !(is_there(it) && holds(&items, &it.items)));
        let held: usize = parts.iter().filter(|it| is_there(it)).map(|it| it.items.len()).sum();
        if held + items.len() >= self.len - self.len / 4 {
            parts.retain(|it| !is_there(it));
            return Ok(None);
        }
        let buffer = gpu.upload(bytes_of(&all[items.clone()]), size_of::<T>(), engine.tally)?;
        parts.push(DevicePart { gpu, items: items.clone(), buffer: buffer.clone() });
        Ok(Some((buffer, items.start)))
    }

    /// Drops the copies that only clusters use.
    pub(super) fn drop_pieces(&mut self) {
        self.blocks = None;
        self.parts = Default::default();
    }
}
