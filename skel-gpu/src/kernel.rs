//! One launch: a template, and all that is plugged into it.

use skel_core::fault::{Cause, Site};
use skel_core::layout::Dims;
use skel_core::ty::Type;

use crate::c::ranges::{self, Variant};
use crate::template::{Name, Template};
use crate::{Buffer, Chain, StepId};

/// A number that a kernel is compiled for, or gets at run time.
#[derive(Clone, Copy, Hash)]
pub(crate) enum Parameter {
    One(usize),
    PerAxis(Dims),
}

impl From<usize> for Parameter {
    fn from(value: usize) -> Self {
        Self::One(value)
    }
}

impl From<bool> for Parameter {
    fn from(value: bool) -> Self {
        Self::One(value.into())
    }
}

impl From<Dims> for Parameter {
    fn from(values: Dims) -> Self {
        Self::PerAxis(values)
    }
}

/// A chain, under the name that the template calls it by.
#[derive(Clone)]
pub(crate) struct Port<'a> {
    pub name: Name,
    pub chain: &'a Chain,
    /// The items that `NAME_packet` takes at once, if the template calls that.
    pub packet: Option<usize>,
    /// The positions that `NAME_cell` takes, if the template calls that.
    pub cell: Option<usize>,
    /// The calls that are compiled for what this launch's values prove. They count on the template to
    /// pass only positions inside the chain's shape.
    pub variants: Vec<(StepId, Variant)>,
}

#[derive(Clone)]
pub(crate) struct Kernel<'a> {
    pub template: &'static Template,
    pub blocks: usize,
    pub threads: usize,
    pub defines: Vec<(Name, Parameter)>,
    pub aliases: Vec<(Name, &'static Type)>,
    pub uniforms: Vec<(Name, Parameter)>,
    /// Memory that the template uses by itself: a name, and the C type of its items.
    pub buffers: Vec<(&'static str, &'static str, &'a Buffer)>,
    pub ports: Vec<Port<'a>>,
    /// Whether the template itself can record a fault.
    pub can_fault: bool,
    /// The bytes of tile states that it uses. If there are any, they are its first buffer, and their epoch is its first
    /// uniform.
    pub state_bytes: usize,
    pub reach: usize,
    pub has_fast_math: bool,
    /// How often the template's sections are repeated.
    pub stages: u8,
    /// Whether new names are the last stage's own.
    is_in_stage: bool,
}

// Unless these are inlined, each moves the whole kernel, which a small run notices.
impl<'a> Kernel<'a> {
    #[inline(always)]
    pub fn new(template: &'static Template, blocks: usize, threads: usize) -> Self {
        Self {
            template,
            blocks,
            threads,
            defines: Vec::with_capacity(8),
            aliases: Vec::new(),
            uniforms: Vec::new(),
            buffers: Vec::new(),
            ports: Vec::new(),
            can_fault: false,
            state_bytes: 0,
            reach: 0,
            has_fast_math: false,
            stages: 0,
            is_in_stage: false,
        }
    }

    /// Adds a stage, for which the template's sections are repeated. It owns the names that `plug` adds.
    pub fn stage(self, plug: impl FnOnce(Self) -> Self) -> Self {
        let plugged = plug(Self { stages: self.stages + 1, is_in_stage: true, ..self });
        Self { is_in_stage: false, ..plugged }
    }

    #[inline(always)]
    fn name(&self, text: &'static str) -> Name {
        Name { text, stage: self.is_in_stage.then(|| self.stages - 1) }
    }

    /// The template's text, for its stages.
    pub fn text(&self) -> String {
        let parameters = self.defines.iter().chain(&self.uniforms).map(|(name, _)| name);
        let names = parameters.chain(self.aliases.iter().map(|(name, _)| name));
        let own = |name: &Name| name.stage.map(|_| name.text);
        let ports: Vec<_> = self.ports.iter().filter_map(|port| own(&port.name)).collect();
        self.template.expanded(self.stages, names.filter_map(own).collect(), &ports)
    }

    /// A compile-time constant: `NAME`, or `NAME(axis)`.
    #[inline(always)]
    pub fn define(mut self, name: &'static str, value: impl Into<Parameter>) -> Self {
        self.defines.push((self.name(name), value.into()));
        self
    }

    /// Has `plug` add an optional `part`, if there is one.
    #[inline(always)]
    pub fn with<T>(self, part: Option<T>, plug: impl FnOnce(Self, T) -> Self) -> Self {
        match part {
            Some(part) => plug(self, part),
            None => self,
        }
    }

    /// Holds its registers down so that so many `blocks` share a unit, where the compiler can be told.
    pub fn resident(self, blocks: impl Into<Option<usize>>) -> Self {
        self.with(blocks.into(), |kernel, blocks| kernel.define("LEAST_BLOCKS", blocks))
    }

    /// The number of a fault that the template itself can record.
    pub fn fault(self, name: &'static str, cause: Cause) -> Self {
        Self { can_fault: true, ..self.define(name, Site::from(cause).code() as usize) }
    }

    /// Makes indices wide enough for `len` items that none of its chains has.
    pub fn reaching(self, len: usize) -> Self {
        Self { reach: len, ..self }
    }

    /// A name for a type.
    #[inline(always)]
    pub fn alias(mut self, name: &'static str, ty: &'static Type) -> Self {
        self.aliases.push((self.name(name), ty));
        self
    }

    /// A run-time number: `u->name`, or `u->name[axis]`.
    #[inline(always)]
    pub fn uniform(mut self, name: &'static str, value: impl Into<Parameter>) -> Self {
        self.uniforms.push((self.name(name), value.into()));
        self
    }

    /// A pointer to global memory.
    #[inline(always)]
    pub fn buffer(mut self, name: &'static str, item: &'static str, buffer: &'a Buffer) -> Self {
        self.buffers.push((name, item, buffer));
        self
    }

    /// A function `name(ENV, [position,] arguments..)`.
    #[inline(always)]
    pub fn function(mut self, name: &'static str, chain: &'a Chain) -> Self {
        self.ports.push(self.port(name, chain));
        self
    }

    /// That, and `name_packet(ENV, position, arguments.., results)` for `name_PACKET` items from a multiple of
    /// it. The first argument is an array too, with one for each item.
    #[inline(always)]
    pub fn stream(mut self, name: &'static str, chain: &'a Chain, packet: usize) -> Self {
        self.ports.push(Port { packet: Some(packet), ..self.port(name, chain) });
        self
    }

    /// The function `name`, and for several positions `name_cell(ENV, positions, results)`, which
    /// computes `len` items side by side.
    pub fn cell(mut self, name: &'static str, chain: &'a Chain, len: usize) -> Self {
        self.ports.push(Port { cell: (len > 1).then_some(len), ..self.port(name, chain) });
        self
    }

    #[inline(always)]
    fn port(&self, name: &'static str, chain: &'a Chain) -> Port<'a> {
        let variants = ranges::variants(chain, self.blocks.saturating_mul(self.threads));
        Port { name: self.name(name), chain, packet: None, cell: None, variants }
    }
}
