//! A run as data. Lowering a chain checks its shapes and adds a node for each of its parts, and computes
//! nothing. Equal nodes are one, and every node comes after its inputs.

mod arena;
mod host;
mod node;
mod skeleton;
pub mod tree;
mod view;

use std::mem;
use std::ops::Index;

use skel_core::Result;
use skel_core::layout::{Dims, Layout};
use skel_core::ty::Type;
use skel_gpu::Gpu;
use skel_lang::Element;
use skel_lang::library::Arguments;
use smallvec::SmallVec;

use crate::array::{AnyView, Gathered};
use crate::func::{Body, Func, Function, Held, body};
pub use arena::Arena;
pub use host::{Binary, Call, Routine, RoutineContext, Stage, Work, binary};
pub use node::{Node, Operand};
pub use skeleton::{
    Comparator, Frame, Product, Reducer, Repeat, Route, Scatter, Skeleton, Way, Windows,
};
use tree::Inlined;
pub use view::{Reindex, Views, indices_of};

/// What a run is asked to compute.
pub trait Request {
    /// Adds it to `graph`, and gives the node of its results.
    fn lower<'g>(&'g self, graph: &mut Graph<'g>) -> Result<Id>;
}

/// Nobody else can name this type, which seals the traits whose methods take it.
pub struct Graph<'g> {
    arena: &'g Arena,
    entries: SmallVec<[&'g Entry<'g>; 16]>,
    /// The device that it is for. Some skeletons are other compositions there.
    pub(crate) gpu: Option<&'static Gpu>,
    /// The arrays that the run writes.
    pub(crate) targets: &'g [Layout],
    /// Whether a cluster will run it in parts. It then has the same skeletons on every machine.
    pub(crate) is_split: bool,
    /// The copies that functions see in place of what they have captured.
    #[expect(clippy::vec_box, reason = "views point to them")]
    pub(crate) gathered: Vec<Box<Gathered<'static>>>,
}

// SAFETY: the arena is used only through `&mut self`, and the entries are `Sync`.
unsafe impl<'g> Sync for Graph<'g> where Entry<'g>: Sync {}

/// A node's number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(pub usize);

/// A node: items in some shape, and how they come of other nodes.
#[derive(Clone, Copy)]
pub struct Entry<'g> {
    pub op: Op<'g>,
    pub inputs: &'g [Id],
    pub shape: Dims,
    pub item: &'static Type,
    /// The CPU's loop over a map or a zip, if that is ever computed by itself.
    pub inlined: Option<&'g dyn Inlined>,
}

#[derive(Clone, Copy, PartialEq, Hash)]
pub enum Op<'g> {
    Array(&'g AnyView<'g>),
    /// The items of the run's target of this number, which are about to be replaced.
    Target(usize),
    /// Each position itself.
    Positions,
    Map(Function<'g>),
    Zip,
    /// A zip of two views, which spread one vector along the rows and another along the columns.
    Pairs,
    View(&'g Reindex),
    Skeleton(&'g Skeleton<'g>, Way<'g>),
}

impl<'g> Graph<'g> {
    #[inline]
    pub(crate) fn new(arena: &'g Arena, gpu: Option<&'static Gpu>, targets: &'g [Layout]) -> Self {
        Self {
            arena,
            entries: SmallVec::new(),
            gpu,
            targets,
            is_split: false,
            gathered: Vec::new(),
        }
    }

    #[inline]
    pub(crate) fn keep<T: Copy>(&mut self, value: T) -> &'g T {
        self.arena.keep(value)
    }

    /// Asks `function` for its body, once.
    pub(crate) fn body<F: Func<In, Out> + 'g, In: Arguments + 'g, Out: Element>(
        &mut self,
        function: &F,
    ) -> &'g F::Body {
        let mut body = body(function);
        let takes_slices = self.gpu.is_none()
            && <F::Body as Body<_, _>>::Held::HAS_ARRAYS
            && Function::new(&body).facts().takes_slices;
        if takes_slices || self.is_split {
            // SAFETY: each has the same items, and the graph keeps it.
            unsafe { body.held_mut().replace_arrays(&mut |it| self.captured(it, takes_slices)) };
        }
        self.keep(body)
    }

    /// What a function sees for `array`: all of it, and with adjacent items in each row if it `takes_slices`.
    ///
    /// # Safety
    /// Neither `array` nor this graph ends while the result is used.
    unsafe fn captured<'a>(&mut self, array: AnyView<'a>, takes_slices: bool) -> AnyView<'a> {
        let is_split = self.is_split && array.backing.split().is_some();
        if !(is_split || takes_slices && array.has_gaps_in_rows()) {
            return array;
        }
        // SAFETY: as promised.
        let array = unsafe { mem::transmute::<AnyView<'a>, AnyView<'static>>(array) };
        let known = self.gathered.iter().position(|it| it.source == array).unwrap_or_else(|| {
            self.gathered.push(Box::new(Gathered::of(array)));
            self.gathered.len() - 1
        });
        // SAFETY: as promised.
        unsafe { mem::transmute::<AnyView<'_>, AnyView<'a>>(self.gathered[known].view()) }
    }

    pub(crate) fn nodes(&self) -> &Nodes<'g> {
        &self.entries
    }

    /// Its nodes, each after its inputs.
    #[inline]
    pub(crate) fn entries(
        &self,
    ) -> impl DoubleEndedIterator<Item = (Id, &'g Entry<'g>)> + ExactSizeIterator {
        self.entries.iter().enumerate().map(|(n, &entry)| (Id(n), entry))
    }

    /// For each node, whether the items of `root` come of it.
    pub(crate) fn needed_by(&self, root: Id) -> SmallVec<[bool; 32]> {
        let mut is_needed = SmallVec::from_elem(false, self.entries.len());
        is_needed[root.0] = true;
        for (id, entry) in self.entries().rev() {
            if is_needed[id.0] {
                entry.inputs.iter().for_each(|input| is_needed[input.0] = true);
            }
        }
        is_needed
    }

    /// The node for `op`, which is added unless it is there.
    #[inline]
    fn node(&mut self, op: Op<'g>, inputs: &[Id], shape: Dims, item: &'static Type) -> Id {
        let inputs = self.arena.keep_all(inputs);
        self.intern(self.arena.keep(Entry { op, inputs, shape, item, inlined: None }))
    }

    /// Adds a node that has been checked in another graph.
    pub(crate) fn push(&mut self, entry: Entry<'g>, inputs: &[Id]) -> Id {
        self.entries.push(self.arena.keep(Entry { inputs: self.arena.keep_all(inputs), ..entry }));
        Id(self.entries.len() - 1)
    }

    #[inline]
    fn intern(&mut self, new: &'g Entry<'g>) -> Id {
        let first = new.inputs.last().map_or(0, |input| input.0 + 1);
        if first < self.entries.len()
            && let Some(id) = self.find(new, first)
        {
            return id;
        }
        self.entries.push(new);
        Id(self.entries.len() - 1)
    }

    /// The node that equals `new`, from number `first` on.
    fn find(&self, new: &Entry<'g>, first: usize) -> Option<Id> {
        let is_same = |old: &&Entry<'g>| {
            old.inputs == new.inputs
                && old.op == new.op
                && (old.shape, old.item) == (new.shape, new.item)
                && (!new.is_zip() || old.inlined.is_some() == new.inlined.is_some())
        };
        self.entries[first..].iter().position(is_same).map(|later| Id(first + later))
    }

    /// The node `id`, with a loop of its own.
    fn inline(&mut self, id: Id, inlined: &'g dyn Inlined) -> Id {
        let entry = self.arena.keep(Entry { inlined: Some(inlined), ..self[id] });
        // A loop cannot read a zip within it from memory, so one that a schedule may store is another node.
        if entry.is_zip() {
            return self.intern(entry);
        }
        self.entries[id.0] = entry;
        id
    }
}

impl<'g> Index<Id> for Graph<'g> {
    type Output = Entry<'g>;

    #[inline]
    fn index(&self, id: Id) -> &Entry<'g> {
        self.entries[id.0]
    }
}

/// A graph's nodes, by their numbers.
pub type Nodes<'g> = [&'g Entry<'g>];

impl<'g> Index<Id> for Nodes<'g> {
    type Output = Entry<'g>;

    fn index(&self, id: Id) -> &Entry<'g> {
        self[id.0]
    }
}

impl<'g> Entry<'g> {
    /// The number of its items.
    #[inline]
    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    /// The bytes of its items, as a float, which no shape overflows.
    pub fn bytes(&self) -> f64 {
        self.len() as f64 * self.item.size() as f64
    }

    #[inline]
    pub fn is_zip(&self) -> bool {
        matches!(self.op, Op::Zip | Op::Pairs)
    }

    /// Whether each of its items comes of its inputs' items at the same position.
    #[inline]
    pub fn is_pointwise(&self) -> bool {
        matches!(self.op, Op::Map(_) | Op::Zip | Op::Pairs)
    }

    #[inline]
    pub fn skeleton(&self) -> Option<&'g Skeleton<'g>> {
        if let Op::Skeleton(skeleton, _) = self.op { Some(skeleton) } else { None }
    }

    /// If its items are its positions: for each axis, the layout whose offsets are the indices along it.
    pub fn indices(&self) -> impl Iterator<Item = Layout> + use<> {
        view::indices_of(self.shape, self.item.size() / size_of::<usize>())
    }

    /// The user functions that it calls.
    pub fn functions(&self) -> impl Iterator<Item = Function<'g>> + use<'g> {
        let functions = match self.op {
            Op::Map(function) => [Some(function), None],
            Op::Skeleton(skeleton, _) => skeleton.functions(),
            _ => [None; 2],
        };
        functions.into_iter().flatten()
    }

    /// Calls `visit` with the array that it is, or with those that its functions have captured.
    #[inline]
    pub fn for_each_array(&self, mut visit: impl FnMut(&AnyView<'g>) -> Result<()>) -> Result<()> {
        match self.op {
            Op::Array(array) => visit(array),
            _ => self.functions().try_for_each(|function| function.for_each_array(&mut visit)),
        }
    }
}
