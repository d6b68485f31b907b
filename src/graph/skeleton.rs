//! The nodes whose items depend on more than one position.

use std::hash::{Hash, Hasher};

use skel_core::Result;
use skel_core::digits::Digits;
use skel_core::fieldwise::Fields;
use skel_core::layout::{Dims, Lines, ScanOrder, count, widen};
use skel_core::overlap::Overlap;
use skel_core::transform::Transform;
use skel_cpu::shortcut::Shortcut;
use skel_gpu::Stepping;
use skel_lang::{AnyElement, Element};

use super::{Binary, Call, Graph, Id, Node, Nodes, Op, Operand, Routine, Stage, Work};
use crate::func::Function;

/// The first input of each is its items.
#[derive(Clone, Copy, PartialEq, Hash)]
pub enum Skeleton<'g> {
    Reduce(Reducer<'g>, Lines),
    /// A reduction of all items, as a perfect binary tree.
    Reproducible(Reducer<'g>),
    /// Its second input is the offsets.
    Segments(Reducer<'g>),
    Product(Product<'g>),
    Scan(Reducer<'g>, Lines, ScanOrder),
    /// Along each line, `step` takes a state and an item to the next state and a result.
    Sweep {
        start: &'g dyn AnyElement,
        step: Function<'g>,
        lines: Lines,
        backward: bool,
    },
    Overlap(Frame<'g>, Windows<'g>),
    Repeat(Repeat<'g>),
    Fft(Transform),
    /// Both functions give an item's bucket. The first checks it too.
    Partition([Function<'g>; 2], Digits, Comparator<'g>),
    /// Each line by itself.
    Sort(Function<'g>, Lines, Comparator<'g>),
    /// It takes `(keep, item)`, and writes only the start of the run's target.
    Filter,
    Scatter(Scatter<'g>),
    /// Its results are its items, and the run's total is the fold of what the function makes of those.
    Measured(Function<'g>, Reducer<'g>),
}

/// What a cluster needs to know of a skeleton that puts items in order.
#[derive(Clone, Copy, PartialEq, Hash)]
pub struct Comparator<'g> {
    /// Whether its first item goes before its second.
    pub less: &'g dyn Binary,
    /// The bounds of stretches of the items that are known to be in order.
    pub lists: Option<&'g [usize]>,
}

/// Folds what `pair` makes of two inputs, of the shapes `[batch, rows, depth, 1]` and
/// `[batch, 1, depth, columns]`, along their depth.
#[derive(Clone, Copy, PartialEq, Hash)]
pub struct Product<'g> {
    /// `[batch, rows, depth, columns]`.
    pub shape: Dims,
    pub pair: Function<'g>,
    pub reducer: Reducer<'g>,
    /// Takes two items and a total, and does the work of both functions with one rounding.
    pub multiply_add: Option<Function<'g>>,
}

/// Folds `(index, value)` pairs into an array.
#[derive(Clone, Copy, PartialEq, Hash)]
pub struct Scatter<'g> {
    pub combine: Function<'g>,
    /// What each item begins as. With none, the array is the run's target.
    pub start: Option<&'g dyn AnyElement>,
    pub route: Route,
    /// The pairs as they come. The nodes from there to its input only prepare them for the route.
    pub pairs: Id,
    /// Whether some bits are no value of its items' type.
    pub has_niche: bool,
}

/// How a device takes the pairs of a [`Scatter`].
#[derive(Clone, Copy, PartialEq, Hash)]
pub enum Route {
    /// In any order, by the rules of its operator's fields.
    Atomic(&'static [Fields]),
    /// They are sorted by index, and one thread folds those of each.
    InOrder,
    /// They are sorted and scanned, so that the last of each index has its total.
    Scanned,
}

/// An associative operator, and the leftmost operand of each result.
#[derive(Clone, Copy)]
pub struct Reducer<'g> {
    /// What `explain` calls it.
    pub name: &'static str,
    /// With none, no fold may be empty.
    pub start: Option<&'g dyn AnyElement>,
    pub combine: Function<'g>,
    pub commutes: bool,
    /// See [`skel_gpu::Reducer::is_segmented`]. It follows from `combine`.
    pub is_segmented: bool,
    /// A quicker way for the CPU, from the first input of the node that it folds.
    pub shortcut: Option<Shortcut>,
    pub on_host: &'g dyn Binary,
}

impl PartialEq for Reducer<'_> {
    fn eq(&self, other: &Self) -> bool {
        (self.combine, self.start, self.commutes) == (other.combine, other.start, other.commutes)
    }
}

impl Hash for Reducer<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.combine, self.start, self.commutes).hash(state);
    }
}

/// The windows over an input.
#[derive(Clone, Copy, PartialEq, Hash)]
pub struct Frame<'g> {
    pub overlap: Overlap,
    /// An item for each of the four axes, which stands beyond it if its boundary is a constant.
    pub constants: &'g dyn AnyElement,
    pub tiling: Option<usize>,
}

/// What is made of each window.
#[derive(Clone, Copy, PartialEq, Hash)]
pub enum Windows<'g> {
    Stencil(Function<'g>),
    /// `add(weight, item, sum)` over its items. The second input is the weights.
    Weighted {
        add: Function<'g>,
        flips: bool,
    },
}

impl<'g> Windows<'g> {
    fn function(self) -> Function<'g> {
        let (Self::Stencil(function) | Self::Weighted { add: function, .. }) = self;
        function
    }
}

/// A MapOverlap that keeps the shape, and is applied to its own results.
#[derive(Clone, Copy, PartialEq, Hash)]
pub struct Repeat<'g> {
    pub frame: Frame<'g>,
    pub windows: Windows<'g>,
    /// Makes the next item of a window's result, and of the item of the last input.
    pub combine: Option<Function<'g>>,
    /// At least one.
    pub steps: usize,
    /// On a cluster, the last node of one step by itself: the MapOverlap, or a map of a zip of that.
    pub step: Option<Id>,
}

impl Repeat<'_> {
    /// What a step costs, given the skeleton's `inputs`.
    pub fn stepping(&self, inputs: &[Id], graph: &Nodes) -> Stepping {
        let overlap = self.frame.overlap;
        let size = |n: usize| graph[inputs[n]].item.size();
        let windows = match self.windows {
            Windows::Stencil(function) => overlap.operations(function.facts().cost),
            Windows::Weighted { .. } => graph[inputs[1]].len() as f64,
        };
        let (combining, other) =
            self.combine.map_or((0, 0), |it| (it.facts().cost, size(inputs.len() - 1)));
        Stepping { overlap, sizes: [size(0), other], operations: windows + f64::from(combining) }
    }
}

/// How a skeleton is computed.
#[derive(Clone, Copy)]
pub enum Way<'g> {
    /// In one pass: by this on the CPU, and by its own plan on a device.
    Pass(&'g Stage<'g>),
    /// By other skeletons.
    Routine(&'g Routine<'g>),
}

/// The code follows from the skeleton.
impl PartialEq for Way<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
    }
}

impl Hash for Way<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self).hash(state);
    }
}

/// Matches the skeletons that take each line by itself.
macro_rules! with_lines {
    ($lines:ident) => {
        Self::Reduce(_, $lines)
            | Self::Scan(_, $lines, _)
            | Self::Sweep { lines: $lines, .. }
            | Self::Fft(Transform { lines: $lines, .. })
            | Self::Sort(_, $lines, _)
    };
}

/// Matches those that fold.
macro_rules! with_reducer {
    ($reducer:ident) => {
        Self::Reduce($reducer, _)
            | Self::Reproducible($reducer)
            | Self::Segments($reducer)
            | Self::Measured(_, $reducer)
            | Self::Product(Product { reducer: $reducer, .. })
            | Self::Scan($reducer, ..)
    };
}

impl<'g> Skeleton<'g> {
    pub fn reducer(&self) -> Option<&Reducer<'g>> {
        if let with_reducer!(reducer) = self { Some(reducer) } else { None }
    }

    pub fn reducer_mut(&mut self) -> Option<&mut Reducer<'g>> {
        if let with_reducer!(reducer) = self { Some(reducer) } else { None }
    }

    pub fn start(&self) -> Option<&'g dyn AnyElement> {
        match self {
            Self::Scatter(scatter) => scatter.start,
            _ => self.reducer()?.start,
        }
    }

    pub fn frame(&self) -> Option<&Frame<'g>> {
        match self {
            Self::Overlap(frame, _) | Self::Repeat(Repeat { frame, .. }) => Some(frame),
            _ => None,
        }
    }

    /// The lines of its first input, if it takes each by itself.
    #[inline]
    pub fn lines(&self) -> Option<Lines> {
        match *self {
            with_lines!(lines) => Some(lines),
            _ => None,
        }
    }

    /// The same along other lines, if it has any.
    pub fn along(mut self, other: Lines) -> Self {
        if let with_lines!(lines) = &mut self {
            *lines = other;
        }
        self
    }

    pub(super) fn functions(&self) -> [Option<Function<'g>>; 2] {
        match *self {
            Self::Partition(buckets, ..) => buckets.map(Some),
            Self::Product(Product { pair, reducer, .. }) => [Some(pair), Some(reducer.combine)],
            Self::Measured(measure, reducer) => [Some(measure), Some(reducer.combine)],
            Self::Overlap(_, windows) => [Some(windows.function()), None],
            Self::Repeat(Repeat { windows, combine, .. }) => [Some(windows.function()), combine],
            Self::Sweep { step: function, .. }
            | Self::Sort(function, ..)
            | Self::Scatter(Scatter { combine: function, .. }) => [Some(function), None],
            Self::Reduce(reducer, _)
            | Self::Reproducible(reducer)
            | Self::Segments(reducer)
            | Self::Scan(reducer, ..) => [Some(reducer.combine), None],
            Self::Fft(_) | Self::Filter => [None, None],
        }
    }

    /// The steps that the adaptive backend expects it to take for each of so many `items`, beside its user functions.
    pub fn steps(&self, items: f64) -> f64 {
        match self {
            Self::Reduce(..) | Self::Reproducible(_) | Self::Segments(_) | Self::Measured(..) => {
                1.0
            }
            Self::Product(_) => 0.0,
            Self::Scan(..) | Self::Sweep { .. } | Self::Scatter(_) => 20.0,
            Self::Filter | Self::Partition(..) => 50.0 * self.passes() as f64,
            Self::Sort(..) => 20.0 * items.max(1.0).log2(),
            Self::Fft(transform) => 5.0 * (transform.lines.len as f64).log2(),
            Self::Overlap(frame, _) | Self::Repeat(Repeat { frame, .. }) => {
                frame.overlap.0.iter().map(|axis| axis.span as f64).product()
            }
        }
    }

    /// The passes that it counts as.
    pub fn passes(&self) -> usize {
        if let Self::Partition(_, digits, _) = self { digits.count } else { 1 }
    }

    /// Whether its items go back and forth between its results and a spare.
    pub fn has_spare(&self) -> bool {
        matches!(self, Self::Sort(..) | Self::Partition(_, Digits { count: 2.., .. }, _))
    }

    /// Its kind, as a profile names it.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Reduce(..) | Self::Reproducible(_) | Self::Segments(_) | Self::Measured(..) => {
                "reduce"
            }
            Self::Product(_) => "product",
            Self::Scan(..) => "scan",
            Self::Sweep { .. } => "sweep",
            Self::Overlap(..) => "map_overlap",
            Self::Repeat(_) => "repeat",
            Self::Fft(_) => "fft",
            Self::Partition(..) => "partition",
            Self::Sort(..) => "sort",
            Self::Filter => "filter",
            Self::Scatter(Scatter { start: None, .. }) => "update_at",
            Self::Scatter(_) => "by_label",
        }
    }
}

impl<'g> Graph<'g> {
    /// A skeleton that is one pass, which `stage` makes on the CPU.
    pub(crate) fn skeleton<U: Element, const N: usize>(
        &mut self,
        skeleton: Skeleton<'g>,
        inputs: &[Id],
        shape: [usize; N],
        stage: impl Fn(Call<U>) -> Result<()> + Copy + Sync + 'g,
    ) -> Result<Operand<U, N>> {
        // SAFETY: a stage is given the results of its own node, whose items are of the type `U`.
        let stage = self.keep(move |work: &Work| stage(unsafe { Call::new(work) }));
        self.skeleton_by(Way::Pass(stage), skeleton, inputs, shape)
    }

    pub(crate) fn skeleton_by<U: Element, const N: usize>(
        &mut self,
        way: Way<'g>,
        skeleton: Skeleton<'g>,
        inputs: &[Id],
        shape: [usize; N],
    ) -> Result<Operand<U, N>> {
        count(&shape)?;
        let op = Op::Skeleton(self.keep(skeleton), way);
        Ok(Node::new(self.node(op, inputs, widen(shape, 1), const { &U::TYPE })))
    }
}
