//! Where each node is best computed, and how. It follows from shapes and splits alone, so all members agree on it.

mod home;

use std::hash::{DefaultHasher, Hash, Hasher};

use skel_core::layout::Layout;
use skel_core::overlap::Axis;
use skel_core::{Error, Result, error};

use super::cut::runs_across;
use super::spread::Holdings;
use crate::array::{AnyTarget, AnyView, Backing};
use crate::cluster::Team;
use crate::graph::{Entry, Graph, Id, Op, Scatter, Skeleton};
pub use home::Home;

pub struct Plan {
    nodes: Vec<NodePlan>,
    weights: Vec<u32>,
    /// The nodes that could fault on an item that no other node takes. That is a fault all the same, so they are stored.
    pub partly_seen: Vec<Id>,
    /// Of all that the members' exchanges depend on.
    pub digest: u64,
}

#[derive(Clone, Default)]
pub struct NodePlan {
    /// With none, it is the same to every member which part it takes.
    pub home: Option<Home>,
    pub method: Method,
    /// Whether it comes of folds across the members, and of no other array that is split. Such a result is whole.
    pub is_folded: bool,
    pub can_fault: bool,
    is_needed: bool,
    reads_target: bool,
}

/// How the members come by their parts of a node.
#[derive(Clone, Copy, Default, PartialEq, Hash)]
pub enum Method {
    /// Each computes whatever part it takes.
    #[default]
    Anywhere,
    /// The same, if that is near its home. Otherwise it is stored there, and fetched.
    NearHome,
    /// Each computes just its part of the home, after an exchange.
    AtHome,
    /// They store it together.
    Stored,
    /// Each that takes any of it computes all.
    Whole,
}

/// The inputs that the members compute parts of.
fn inputs<'e>(entry: &Entry<'e>) -> &'e [Id] {
    match entry.skeleton() {
        Some(Skeleton::Scatter(Scatter { pairs, .. })) => std::slice::from_ref(pairs),
        _ => entry.inputs,
    }
}

/// Whether parts of `entry` may leave out some items of its `input`, which can be computed by itself.
fn hides_items(entry: &Entry, input: &Entry) -> bool {
    let hides = |view: Layout| view.distinct_items() < input.len();
    match entry.op {
        _ if input.len() == 0 => false,
        Op::View(view) => view.apply(&Layout::row_major(input.shape)).is_some_and(hides),
        Op::Skeleton(Skeleton::Overlap(frame, _), _) => !frame.overlap.0.iter().all(Axis::sees_all),
        Op::Skeleton(..) => entry.len() == 0,
        _ => false,
    }
}

/// All that ranks must agree on for a node, which leaves out values and addresses.
fn hash_call(entry: &Entry, digest: &mut DefaultHasher) {
    (entry.shape, entry.item.size()).hash(digest);
    entry.functions().for_each(|function| function.recipe().hash(digest));
    if let Some(it) = entry.skeleton() {
        (it.kind(), it.lines(), it.frame().map(|frame| frame.overlap)).hash(digest);
    }
    match entry.op {
        Op::View(view) => view.hash(digest),
        Op::Skeleton(Skeleton::Scan(.., order), _) => order.hash(digest),
        Op::Skeleton(Skeleton::Repeat(repeat), _) => repeat.steps.hash(digest),
        _ => {}
    }
}

pub fn refusal(what: impl std::fmt::Display) -> Error {
    error!(Unsupported, "a cluster cannot split {what}")
}

impl Plan {
    pub fn new(graph: &Graph, root: Id, targets: &[AnyTarget], team: &Team) -> Result<Self> {
        let mut is_needed = vec![false; root.0 + 1];
        is_needed[root.0] = true;
        for (id, entry) in graph.entries().take(root.0 + 1).rev() {
            inputs(entry).iter().for_each(|input| is_needed[input.0] |= is_needed[id.0]);
        }
        let nodes = vec![NodePlan::default(); root.0 + 1];
        let weights = team.weights();
        let mut plan = Self { nodes, weights, partly_seen: Vec::new(), digest: 0 };
        let mut digest = DefaultHasher::new();
        for (id, entry) in graph.entries().take(root.0 + 1).filter(|(id, _)| is_needed[id.0]) {
            let of_array = |array: &AnyView, digest: &mut DefaultHasher| {
                let split = super::of(array.backing, team);
                split.map(|split| (&split.bounds, array.layout)).hash(digest);
                (Holdings::of_array(array, team).home(), Method::Anywhere)
            };
            let (home, method) = match entry.op {
                _ if entry.len() == 0 => (None, Method::Anywhere),
                Op::Array(array) => of_array(array, &mut digest),
                Op::Target(n) => of_array(&viewed(&targets[n]), &mut digest),
                Op::Positions => (None, Method::Anywhere),
                Op::Map(_) | Op::Zip | Op::Pairs => (plan.of_zip(entry.inputs), Method::Anywhere),
                Op::View(view) => (plan.of_view(graph, entry, view), Method::Anywhere),
                Op::Skeleton(skeleton, _) => plan.of_skeleton(graph, entry, skeleton)?,
            };
            // Along an axis of one item, all would be one member's work.
            let is_long = |home: &Home| entry.shape[home.owned.axis] > 1;
            let home = home.map(|it| if is_long(&it) { it } else { plan.even(&entry.shape) });
            let reads = |input: &Id| plan[*input].reads_target;
            let reads_target = matches!(entry.op, Op::Target(_))
                || method != Method::Stored && inputs(entry).iter().any(reads);
            let is_folded = plan.is_folded(graph, entry, method);
            method.hash(&mut digest);
            hash_call(entry, &mut digest);
            let fallible = inputs(entry).iter().filter(|&&input| plan[input].can_fault);
            let has_checks = entry.functions().any(|function| function.facts().can_fault);
            let can_fault = has_checks || fallible.clone().next().is_some();
            let is_hidden = |input: &&Id| !reads(input) && hides_items(entry, &graph[**input]);
            let hidden: Vec<_> = fallible.filter(is_hidden).collect();
            plan.partly_seen.extend(hidden);
            plan.nodes[id.0] =
                NodePlan { home, method, is_folded, is_needed: true, reads_target, can_fault };
        }
        let captured = graph.gathered.iter().map(|it| &it.source);
        let splits = captured.filter_map(|it| Some((&it.backing.split()?.bounds, it.layout)));
        splits.for_each(|array| array.hash(&mut digest));
        Ok(Self { digest: digest.finish(), ..plan })
    }

    /// The nodes of `graph` that the root comes of.
    pub fn needed<'g>(
        &self,
        graph: &Graph<'g>,
    ) -> impl Iterator<Item = (&NodePlan, &'g Entry<'g>)> {
        self.nodes.iter().zip(graph.nodes().iter().copied()).filter(|(node, _)| node.is_needed)
    }

    /// The skeletons for which members exchange items.
    pub fn collectives(&self, graph: &Graph) -> Vec<&'static str> {
        let exchanges = |(node, entry): (&NodePlan, &Entry)| {
            let skeleton = entry.skeleton()?;
            let split_axis =
                |n: usize| self[inputs(entry)[n]].home.as_ref().map(|it| it.owned.axis);
            let exchanges = match (skeleton, skeleton.frame(), skeleton.lines()) {
                (Skeleton::Product(_), ..) => split_axis(1).is_some(),
                (_, Some(frame), _) => {
                    node.home.as_ref().is_some_and(|it| frame.overlap.0[it.owned.axis].span > 1)
                }
                (.., Some(lines)) if matches!(node.method, Method::NearHome | Method::Whole) => {
                    let shape = &graph[entry.inputs[0]].shape;
                    split_axis(0).is_some_and(|axis| !runs_across(shape, axis, lines))
                }
                _ => true,
            };
            exchanges.then_some(skeleton.kind())
        };
        self.needed(graph).filter_map(exchanges).collect()
    }

    fn is_folded(&self, graph: &Graph, entry: &Entry, method: Method) -> bool {
        let passes_on = |input: &Id| self[*input].is_folded && graph[*input].len() >= entry.len();
        let is_unsplit = |input: &Id| self[*input].is_folded || self[*input].home.is_none();
        let folds = match entry.skeleton() {
            // Along the first axis, that holds however few rows there are.
            Some(Skeleton::Reduce(_, lines)) => method == Method::Stored || lines.outer == 1,
            Some(Skeleton::Scatter(scatter)) => scatter.start.is_some(),
            other => matches!(other, Some(Skeleton::Reproducible(_))),
        };
        folds || inputs(entry).iter().any(passes_on) && inputs(entry).iter().all(is_unsplit)
    }
}

impl std::ops::Index<Id> for Plan {
    type Output = NodePlan;

    fn index(&self, id: Id) -> &NodePlan {
        &self.nodes[id.0]
    }
}

/// The items that `target` has before the run.
pub fn viewed<'t>(target: &'t AnyTarget) -> AnyView<'t> {
    AnyView { backing: Backing::Stored(&*target.memory), layout: target.layout, item: target.item }
}
