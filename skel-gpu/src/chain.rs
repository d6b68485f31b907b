//! A fused chain of loads, user functions and stores, as data.

use skel_core::ir::Recipe;
use skel_core::layout::{Dims, Layout, RANK};
use skel_core::ty::Type;
use skel_core::{Result, facts};
use skel_lang::AnyElement;
use smallvec::SmallVec;

use crate::Buffer;

/// The value of one step of a [`Chain`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StepId(pub(crate) usize);

/// Chains are built anew for each run, so short lists stay off the heap.
type StepIds = SmallVec<[StepId; 4]>;

/// An array on the device, or a view of one.
#[derive(Clone)]
pub struct Operand {
    /// Its memory.
    pub buffer: Buffer,
    /// Where its items lie.
    pub layout: Layout,
    /// Their type.
    pub item: &'static Type,
    /// Whether the kernel writes it.
    pub is_target: bool,
}

/// Steps name arrays by number and hold no values, so a kernel depends on nothing that changes
/// from run to run.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Step {
    /// What the kernel passes as argument number so-and-so.
    Argument(usize),
    /// The current position.
    Position,
    /// An array's item at the current position.
    Load(usize),
    /// The one item of an array of rank 0.
    Scalar(usize),
    /// An array, for a user function to index.
    Capture(usize),
    /// A value from the host, at an offset in [`Chain::values`].
    Value(usize),
    Aggregate(StepIds),
    Field(StepId, usize),
    /// An earlier step's value again.
    Copy(StepId),
    Call(Recipe, StepIds),
    /// Writes to an array at the current position.
    Store(usize, StepId),
}

/// A function that a kernel calls. It gives the value of its last step, unless that stores.
#[derive(Clone, Default)]
pub struct Chain {
    /// The shape of the positions that it takes, if it takes one.
    pub(crate) shape: Option<Dims>,
    pub(crate) steps: Vec<(Step, &'static Type)>,
    pub(crate) arrays: Vec<Operand>,
    pub(crate) values: Vec<u8>,
    /// The operations of one call.
    pub(crate) cost: u32,
    /// Whether one of its functions checks anything.
    pub(crate) has_checks: bool,
    /// The span of the window that it takes, if it takes one. The kernel is compiled for that anyway.
    pub(crate) window: Option<Dims>,
}

impl Chain {
    /// An empty chain that takes a position in `shape`. The default one takes no position.
    pub fn over(shape: Dims) -> Self {
        Self { shape: Some(shape), steps: Vec::with_capacity(12), ..Self::default() }
    }

    /// The same chain, whose argument is a window of this `span`.
    pub fn of_windows(self, span: Dims) -> Self {
        Self { window: Some(span), ..self }
    }

    /// A chain that gives `value`.
    pub fn constant(value: &dyn AnyElement) -> Self {
        let mut chain = Self::default();
        chain.value(value);
        chain
    }

    pub(crate) fn push(&mut self, step: Step, ty: &'static Type) -> StepId {
        self.steps.push((step, ty));
        StepId(self.steps.len() - 1)
    }

    fn push_array(
        &mut self,
        array: Operand,
        ty: &'static Type,
        step: impl FnOnce(usize) -> Step,
    ) -> StepId {
        self.arrays.push(array);
        self.push(step(self.arrays.len() - 1), ty)
    }

    /// The next argument.
    pub fn argument(&mut self, ty: &'static Type) -> StepId {
        let count = self.steps.iter().filter(|(step, _)| matches!(step, Step::Argument(_))).count();
        self.push(Step::Argument(count), ty)
    }

    /// The current position, as a `[usize; N]`.
    pub fn position(&mut self, ty: &'static Type) -> StepId {
        self.push(Step::Position, ty)
    }

    /// The item of `array`, which has this chain's shape, at the current position.
    pub fn load(&mut self, array: Operand) -> StepId {
        let item = array.item;
        self.push_array(array, item, Step::Load)
    }

    /// The only item of `array`.
    pub fn scalar(&mut self, array: Operand) -> StepId {
        let item = array.item;
        self.push_array(array, item, Step::Scalar)
    }

    /// `array` as a `Captured` of the type `ty`.
    pub fn capture(&mut self, array: Operand, ty: &'static Type) -> StepId {
        self.push_array(array, ty, Step::Capture)
    }

    /// A value that may change from run to run.
    pub fn value(&mut self, value: &dyn AnyElement) -> StepId {
        let offset = self.values.len();
        value.append_bytes(&mut self.values);
        self.push(Step::Value(offset), value.ty())
    }

    /// A tuple or an array, from its parts.
    pub fn aggregate(&mut self, ty: &'static Type, parts: &[StepId]) -> StepId {
        self.push(Step::Aggregate(StepIds::from_slice(parts)), ty)
    }

    /// Field number `n` of a tuple, which has the type `ty`.
    pub fn field(&mut self, tuple: StepId, n: usize, ty: &'static Type) -> StepId {
        self.push(Step::Field(tuple, n), ty)
    }

    /// A function's result. Only the plans' own functions take no `captures`.
    pub fn call(
        &mut self,
        function: Recipe,
        captures: Option<StepId>,
        arguments: &[StepId],
    ) -> StepId {
        let mut operands = StepIds::new();
        captures.iter().chain(arguments).for_each(|&step| operands.push(step));
        let facts = function.facts();
        self.cost = self.cost.saturating_add(facts.cost);
        self.has_checks |= facts.can_fault;
        self.push(Step::Call(function, operands), function.returns)
    }

    /// Writes `value` to `array`, which has this chain's shape, at the current position.
    pub fn store(&mut self, array: Operand, value: StepId) {
        let item = array.item;
        self.push_array(array, item, |array| Step::Store(array, value));
    }

    /// Makes `value` what it gives.
    pub fn give(&mut self, value: StepId) {
        if value.0 + 1 < self.steps.len() {
            self.push(Step::Copy(value), self.steps[value.0].1);
        }
    }

    /// Whether one call may take long.
    pub(crate) fn is_costly(&self) -> bool {
        facts::is_costly(self.cost)
    }

    /// Whether it spends its time in captured arrays, where neighbouring positions tend to read
    /// neighbouring items.
    pub(crate) fn gathers_by_position(&self) -> bool {
        self.is_costly()
            && self.captures().next().is_some()
            && self.steps.iter().any(|(step, _)| *step == Step::Position)
    }

    /// The type that it gives or stores.
    pub(crate) fn result(&self) -> &'static Type {
        self.steps.last().expect("a chain has a step").1
    }

    /// The type that a sink or a stencil takes.
    pub(crate) fn parameter(&self) -> &'static Type {
        self.steps.first().expect("it starts with its argument").1
    }

    /// The number of positions.
    pub(crate) fn items(&self) -> usize {
        self.shape.iter().flatten().product()
    }

    /// The length of the last axis.
    pub(crate) fn width(&self) -> usize {
        self.shape.map_or(1, |shape| shape[RANK - 1])
    }

    /// The arrays that it loads or stores at the current position, each with its step.
    pub(crate) fn streams(&self) -> impl Iterator<Item = (usize, &Operand)> {
        self.steps.iter().enumerate().filter_map(|(n, (step, _))| match step {
            Step::Load(array) | Step::Store(array, _) => Some((n, &self.arrays[*array])),
            _ => None,
        })
    }

    /// The arrays that its functions index.
    pub(crate) fn captures(&self) -> impl Iterator<Item = &Operand> {
        self.steps.iter().filter_map(|(step, _)| match step {
            Step::Capture(array) => Some(&self.arrays[*array]),
            _ => None,
        })
    }

    /// Whether it stores anything.
    pub(crate) fn stores(&self) -> bool {
        self.steps.iter().any(|(step, _)| matches!(step, Step::Store(..)))
    }

    /// Whether it stores to array number `n`.
    pub(crate) fn stores_to(&self, n: usize) -> bool {
        self.steps.iter().any(|(step, _)| matches!(*step, Step::Store(array, _) if array == n))
    }

    /// The same chain, storing to a `spare` in place of each buffer.
    pub(crate) fn diverted(&self, spare: impl Fn(&Buffer) -> Result<Buffer>) -> Result<Self> {
        let mut chain = self.clone();
        for (step, _) in &self.steps {
            if let Step::Store(array, _) = *step {
                chain.arrays[array].buffer = spare(&self.arrays[array].buffer)?;
            }
        }
        Ok(chain)
    }

    /// The bytes of the arrays that it reads and writes, however often it touches them.
    pub(crate) fn bytes(&self) -> usize {
        self.arrays.iter().map(|array| array.layout.distinct_items() * array.item.size()).sum()
    }

    /// The size of the largest item that it loads or stores.
    pub(crate) fn widest_item(&self) -> usize {
        self.streams().map(|(_, array)| array.item.size()).max().unwrap_or(0)
    }
}
