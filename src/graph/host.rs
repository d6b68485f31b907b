//! The host's code for a skeleton. It needs types, so a node carries it.

use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ops::Deref;
use std::ptr::{with_exposed_provenance, with_exposed_provenance_mut};
use std::sync::LazyLock;
use std::sync::atomic::AtomicUsize;

use skel_core::layout::{Dims, Lines};
use skel_core::overlap::Overlap;
use skel_core::{Result, fault};
use skel_cpu::{Cpu, Inlined, Input, Output, Results, Workspace};
use skel_lang::Element;

use super::tree::Tree;
use super::{Entry, Node, Operand, Request, Skeleton};
use crate::array::{AnyTarget, AnyView, View};
use crate::func::Function;

/// Runs a skeleton on the CPU.
pub type Stage<'g> = dyn Fn(&Work) -> Result<()> + Sync + 'g;

/// What a [`Stage`] is to do. In a fused pass, that is a band of its skeleton's results at a time.
pub struct Work<'a> {
    pub cpu: &'a Cpu,
    /// A cluster runs parts of a skeleton, so its sizes and its start value are these, and not those it was lowered with.
    pub skeleton: &'a Skeleton<'a>,
    /// The items of each input, which have their nodes' types.
    pub operands: &'a [skel_cpu::Operand<'a>],
    pub results: Results<'a>,
    /// A sort's second array, or the total of a measured update.
    pub spare: Option<Results<'a>>,
    /// The lines of its first operand.
    pub lines: Lines,
    /// Whether those are parts of longer lines, and so take no start value.
    pub is_partial: bool,
    /// The first of a MapOverlap's results that are wanted, and their shape.
    pub wanted: [Dims; 2],
    /// Takes the number of items that a filter keeps.
    pub kept: &'a AtomicUsize,
}

impl<'a> Work<'a> {
    /// The items of the skeleton's first input, and their number.
    #[inline]
    pub fn input<T: Element, const N: usize>(
        &self,
        input: Operand<T, N>,
    ) -> (&'a dyn Input<T>, usize) {
        self.nth_input(0, input)
    }

    /// The same for input number `n`. The node that it was lowered with gives its type.
    #[inline]
    pub fn nth_input<T: Element, const N: usize>(
        &self,
        n: usize,
        _: Operand<T, N>,
    ) -> (&'a dyn Input<T>, usize) {
        // SAFETY: the node's items are of the type `T`.
        (unsafe { self.operands[n].typed() }, self.operands[n].len)
    }

    /// The windows of a MapOverlap.
    pub fn overlap(&self) -> &'a Overlap {
        &self.skeleton.frame().expect("it has windows").overlap
    }
}

/// A function of two items, for a cluster to call on the host without knowing their type.
pub trait Binary: Sync {
    /// Applies it to `len` pairs of adjacent items.
    ///
    /// # Safety
    /// There are so many of its operands, and room for so many of its results.
    unsafe fn apply(&self, operands: [*const u8; 2], results: *mut u8, len: usize) -> Result<()>;
}

/// It follows from the functions beside it.
impl PartialEq for dyn Binary + '_ {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Hash for dyn Binary + '_ {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

/// The [`Binary`] that a closure makes ready.
#[derive(Clone, Copy)]
pub struct Readied<'g, F, T> {
    function: Function<'g>,
    ready: F,
    item: PhantomData<T>,
}

/// What `ready` gives calls no user function but `function`.
pub fn binary<T, U, G: Fn(T, T) -> U, F: Fn() -> Result<G>>(
    function: Function<'_>,
    ready: F,
) -> Readied<'_, F, T> {
    Readied { function, ready, item: PhantomData }
}

impl<T: Element, U, G: Fn(T, T) -> U, F: Fn() -> Result<G> + Sync> Binary for Readied<'_, F, T> {
    unsafe fn apply(&self, [a, b]: [*const u8; 2], results: *mut u8, len: usize) -> Result<()> {
        // Addresses, since the work may go to a thread with a deeper stack.
        let [a, b, results] = [a, b, results.cast_const()].map(<*const u8>::expose_provenance);
        on_stack_for(self.function, &|_| {
            let (a, b) = (with_exposed_provenance::<T>(a), with_exposed_provenance::<T>(b));
            let function = (self.ready)()?;
            let results = with_exposed_provenance_mut::<U>(results);
            // SAFETY: as promised.
            let apply = |n: usize| unsafe { results.add(n).write(function(*a.add(n), *b.add(n))) };
            Ok(fault::catch(|| (0..len).for_each(apply))?)
        })
    }
}

/// If it were inlined, its caller's frame could have the large values too.
#[inline(never)]
fn on_stack_for(function: Function, work: &(dyn Fn(&Cpu) -> Result<()> + Sync)) -> Result<()> {
    static HOST: LazyLock<Result<Cpu>> = LazyLock::new(|| Cpu::new(Some(1)));
    HOST.as_ref().map_err(Clone::clone)?.with_stacks_for(function.facts().largest_value, &work)
}

/// [`Work`] whose results are of the type `U`.
pub struct Call<'a, U>(&'a Work<'a>, PhantomData<U>);

impl<'a, U: Element> Call<'a, U> {
    /// # Safety
    /// The operands and the results of `work` are all there, and have their nodes' types.
    pub(super) unsafe fn new(work: &'a Work) -> Self {
        Self(work, PhantomData)
    }

    /// An [`input`](Work::input), with its maps to be compiled into the skeleton's loop.
    ///
    /// # Safety
    /// No tree but `R` has been made for the node.
    pub unsafe fn inlined<R: Tree, const N: usize>(
        &self,
        input: Node<R, N>,
    ) -> Inlined<'a, R::Reader> {
        // SAFETY: as promised.
        unsafe { Inlined::new(self.input(Operand::<_, N>::new(input.id))) }
    }

    /// The start value that its skeleton has.
    pub fn start(&self) -> Option<U> {
        self.skeleton.start().map(|start| {
            let mut value = U::placeholder();
            // SAFETY: a start value is of the results' type.
            unsafe { start.write_to((&raw mut value).cast()) };
            value
        })
    }

    #[inline]
    pub fn output(&self) -> &'a dyn Output<U> {
        // SAFETY: by `new`.
        unsafe { self.0.results.typed() }
    }

    /// Where a measured update's total goes.
    ///
    /// # Safety
    /// It is of the type `V`.
    pub unsafe fn total<V: Element>(&self) -> &'a dyn Output<V> {
        // SAFETY: as promised.
        unsafe { self.0.spare.as_ref().expect("the run has a total").typed() }
    }

    /// Its results' memory, to read and to write.
    pub fn workspace(&self) -> Workspace<'a, U> {
        assert!(self.0.results.epilogue.is_none());
        // SAFETY: by `new`, and nothing is fused after it (checked above).
        unsafe { self.0.results.workspace() }
    }

    /// That, and the spare of a skeleton that moves its items between the two.
    pub fn sides(&self) -> [Workspace<'a, U>; 2] {
        let spare = self.0.spare.as_ref().expect("the skeleton has a spare");
        // SAFETY: by `new`, and `workspace` has checked that nothing is fused after it.
        [self.workspace(), unsafe { spare.workspace() }]
    }
}

impl<'a, U> Deref for Call<'a, U> {
    type Target = Work<'a>;

    fn deref(&self) -> &Work<'a> {
        self.0
    }
}

/// Computes a skeleton by others, in a way that may depend on the data. So it runs graphs of its own.
pub type Routine<'g> = dyn Fn(&dyn RoutineContext) -> Result<()> + Sync + 'g;

/// What a [`Routine`] can do, on the machine of the run that it is part of.
pub trait RoutineContext {
    /// Its skeleton's node, which on a cluster is a part of the one that was lowered.
    fn node(&self) -> &Entry<'_>;

    /// The items of that node's input number `n`.
    fn operand(&self, n: usize) -> AnyView<'_>;

    /// Computes `request` into a new temporary array, and gives its shape.
    fn create(&self, request: &dyn Request, array: AnyTarget) -> Result<Dims>;

    /// Computes its skeleton's results as `request`.
    fn finish(&self, request: &dyn Request) -> Result<()>;
}

impl dyn RoutineContext + '_ {
    /// Input number `n`. The node that it was lowered with gives its type.
    pub fn input<T: Element, const N: usize>(&self, n: usize, _: Operand<T, N>) -> View<'_, T, N> {
        let AnyView { backing, layout, .. } = self.operand(n);
        // SAFETY: the node's items are of the type `T`.
        unsafe { View::from_parts(backing, layout.narrow()) }
    }
}
