//! Parts a launch into what its kernel is specialised for, and what that kernel gets at run time.

use std::fmt::Arguments;
use std::hash::Hash;

use skel_core::layout::{Layout, RANK};
use skel_core::ty::Type;

use crate::chain::Step;
use crate::kernel::{Kernel, Parameter, Port};
use crate::template::Name;
use crate::{Buffer, Chain, Key, Operand};

/// Below this, 32-bit indices leave room for halos, reflections and ragged tiles.
const NARROW_LIMIT: usize = 1 << 30;

/// What is known of a stride when compiling.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Stride {
    Zero,
    One,
    Any,
}

/// How a chain finds an array's item at the current position.
#[derive(Clone, Copy, Hash)]
pub(crate) struct Addressing {
    /// `None` if the item number is all it takes.
    pub strides: Option<[Stride; RANK]>,
    /// Whether every packet is adjacent in memory, and aligned.
    pub is_wide: bool,
}

impl Port<'_> {
    /// Whether every packet lies within one row.
    pub fn packets_stay_in_rows(&self) -> bool {
        self.chain.width().is_multiple_of(self.packet.unwrap_or(1))
    }

    /// The axes before this one have length 1.
    pub fn first_axis(&self) -> usize {
        self.chain.shape.iter().flatten().take(RANK - 1).take_while(|&&len| len == 1).count()
    }

    pub fn addressing(&self, layout: &Layout) -> Addressing {
        let packet = self.packet.unwrap_or(1);
        let is_aligned = layout.offset.is_multiple_of(packet);
        if layout.is_contiguous() {
            return Addressing { strides: None, is_wide: is_aligned };
        }
        let strides = std::array::from_fn(|axis| match layout.strides[axis] {
            _ if layout.shape[axis] == 1 => Stride::Zero,
            0 => Stride::Zero,
            1 => Stride::One,
            _ => Stride::Any,
        });
        let rows_are_aligned = (0..RANK - 1).all(|axis| {
            strides[axis] == Stride::Zero
                || layout.strides[axis].unsigned_abs().is_multiple_of(packet)
        });
        let is_dense = strides[RANK - 1] == Stride::One && self.packets_stay_in_rows();
        Addressing { strides: Some(strides), is_wide: is_aligned && rows_are_aligned && is_dense }
    }
}

/// The axis of a captured array whose stride of 1 is compiled in.
pub(crate) fn dense_axis(layout: &Layout) -> Option<usize> {
    layout.strides.iter().rposition(|&stride| stride == 1)
}

/// Receives the fields of the `Uniforms` struct in order: to declare them, or to pack them.
pub(crate) trait Fields {
    fn words(&mut self, name: Arguments, words: &[u64]);
    fn value(&mut self, name: Arguments, ty: Type, bytes: &[u8]);
}

/// What a value in `Uniforms` is aligned to.
pub(crate) fn field_align(ty: Type) -> usize {
    ty.align().max(8)
}

impl Kernel<'_> {
    pub fn needs_wide_indices(&self) -> bool {
        let is_large =
            |array: &Operand| array.buffer.bytes() / array.item.size().max(1) > NARROW_LIMIT;
        let reaches_far =
            |chain: &Chain| chain.items() > NARROW_LIMIT || chain.arrays.iter().any(is_large);
        self.reach > NARROW_LIMIT || self.ports.iter().any(|port| reaches_far(port.chain))
    }

    /// Two are equal exactly when two launches can share a kernel.
    pub fn key(&self) -> Key {
        let mut key = Key::default();
        // The address of a type or a name is quicker to take than its contents. It may have several.
        let address = |ty: &'static Type| std::ptr::from_ref(ty).addr();
        (self.template.name, self.threads, self.needs_wide_indices(), self.has_fast_math)
            .hash(&mut key);
        let name = |Name { text, stage }| {
            (text.as_ptr().addr(), text.len() as u8, stage.unwrap_or(u8::MAX))
        };
        self.defines.iter().for_each(|&(it, parameter)| (name(it), parameter).hash(&mut key));
        self.aliases.iter().for_each(|&(it, ty)| (name(it), address(ty)).hash(&mut key));
        for port in &self.ports {
            (name(port.name), port.packet, port.packets_stay_in_rows()).hash(&mut key);
            (port.first_axis(), port.chain.steps.len()).hash(&mut key);
            port.chain.steps.iter().for_each(|(step, ty)| (step, address(ty)).hash(&mut key));
            port.chain.arrays.iter().for_each(|array| array.is_target.hash(&mut key));
            port.chain.streams().for_each(|(_, it)| port.addressing(&it.layout).hash(&mut key));
            port.chain.captures().for_each(|it| dense_axis(&it.layout).hash(&mut key));
            (port.cell, &port.variants).hash(&mut key);
        }
        key
    }

    /// The kernel's pointer parameters, in order, each with whether it may store there.
    pub fn pointers(&self) -> impl Iterator<Item = (&Buffer, bool)> {
        let arrays = self.ports.iter().flat_map(|Port { chain, .. }| {
            chain.arrays.iter().enumerate().map(|(n, array)| (&array.buffer, chain.stores_to(n)))
        });
        self.buffers.iter().map(|&(.., buffer)| (buffer, true)).chain(arrays)
    }

    pub fn fields(&self, fields: &mut impl Fields) {
        let wide = |dims: [usize; RANK]| dims.map(|it| it as u64);
        // First, so that they can be filled in last.
        fields.words(format_args!("fault_slot"), &[0]);
        fields.words(format_args!("input_slots"), &[0; 2]);
        for (name, parameter) in &self.uniforms {
            match *parameter {
                Parameter::One(value) => fields.words(format_args!("{name}"), &[value as u64]),
                Parameter::PerAxis(values) => fields.words(format_args!("{name}"), &wide(values)),
            }
        }
        for Port { name, chain, .. } in &self.ports {
            if let Some(shape) = chain.shape {
                fields.words(format_args!("{name}_shape"), &wide(shape));
            }
            for (n, (step, ty)) in chain.steps.iter().enumerate() {
                let array = match *step {
                    Step::Value(offset) if ty.size() > 0 => {
                        let bytes = &chain.values[offset..][..ty.size()];
                        fields.value(format_args!("{name}_{n}"), **ty, bytes);
                        continue;
                    }
                    Step::Load(array) | Step::Store(array, _) => array,
                    Step::Scalar(array) | Step::Capture(array) => array,
                    _ => continue,
                };
                let Layout { shape, strides, offset } = chain.arrays[array].layout;
                fields.words(format_args!("{name}_{array}_offset"), &[offset as u64]);
                fields.words(format_args!("{name}_{array}_strides"), &strides.map(|it| it as u64));
                if let Step::Capture(_) = step {
                    fields.words(format_args!("{name}_{array}_shape"), &wide(shape));
                }
            }
        }
    }

    /// The `Uniforms` struct, with no fault slots.
    pub fn pack(&self) -> Vec<u8> {
        let mut packed = Packed { bytes: Vec::with_capacity(512), align: 8 };
        self.fields(&mut packed);
        packed.pad_to(packed.align);
        packed.bytes
    }
}

struct Packed {
    bytes: Vec<u8>,
    align: usize,
}

impl Packed {
    fn pad_to(&mut self, align: usize) {
        self.align = self.align.max(align);
        self.bytes.resize(self.bytes.len().next_multiple_of(align), 0);
    }
}

impl Fields for Packed {
    fn words(&mut self, _: Arguments, words: &[u64]) {
        self.bytes.extend_from_slice(bytemuck::cast_slice(words));
    }

    fn value(&mut self, _: Arguments, ty: Type, bytes: &[u8]) {
        self.pad_to(field_align(ty));
        self.bytes.extend(bytes);
        self.pad_to(8);
    }
}
