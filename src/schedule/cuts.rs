//! Chooses the nodes that are stored.
//!
//! A *region* is a node, its *head*, with the maps, zips and other nodes that reach the root only by way of
//! maps and zips in it. They are all computed at the same positions. Only a head or a skeleton is ever stored.

use skel_core::layout::Layout;

use super::need::Need;
use super::{Origin, Schedule, Step};
use crate::graph::{Arena, Entry, Id, Op, Skeleton, Views, Way};

/// The operations that take as long as storing and loading one byte.
const COST_OF_BYTE: f64 = 20.0;
/// Fewer operations hide behind the memory traffic of any pass, however often they are repeated.
const FREE_COST: u32 = 16;
/// To save arithmetic, a temporary may take so many bytes, or so many times those of the run's largest array.
const SPARE_BYTES: f64 = (64 << 20) as f64;
const SPARE_SHARE: f64 = 4.0;

/// What the choices for a node depend on.
#[derive(Clone, Copy, Default)]
struct Use {
    /// The head of its region, unless the root does not need it.
    head: Option<Id>,
    /// The operations of its own function.
    own_cost: u32,
    /// Those, and the operations of the nodes under it that nothing else uses.
    sole_cost: u32,
    /// Whether it can fault, or a map under it with no view between.
    can_fault: bool,
    /// If it is a head: the last skeleton in its region that takes an epilogue, and the bytes of an item of each.
    driver: Option<Id>,
    driven_bytes: usize,
}

impl Schedule<'_, '_> {
    /// The steps, each after those that it reads.
    pub(super) fn cut<'a>(&mut self, arena: &'a Arena) -> &'a [Step] {
        let uses = arena.tabulate(self.notes.len(), |_| Use::default());
        let is_short = self.find_regions(uses);
        self.weigh(uses);
        self.notes[self.root.0].is_stored = true;
        if !is_short {
            self.choose(uses, arena);
            while let Some(input) = self.unfit_for_reshape(uses) {
                self.notes[input.0].is_stored = true;
            }
        }
        self.settle(uses);

        let is_stored = |n: &usize| self.notes[*n].is_stored;
        let mut stored = (0..uses.len()).filter(is_stored);
        arena.tabulate(stored.clone().count(), |_| {
            let result = Id(stored.next().expect("they were counted"));
            let driver =
                self.graph[result].skeleton().map_or(uses[result.0].driver, |_| Some(result));
            Step { result, driver }
        })
    }

    /// Tells whether there is no choice to make, since all but arrays lie in the root's region.
    fn find_regions(&mut self, uses: &mut [Use]) -> bool {
        let mut is_short = true;
        uses[self.root.0].head = Some(self.root);
        for (id, entry) in self.graph.entries().take(uses.len()).rev() {
            let Some(head) = uses[id.0].head else { continue };
            is_short &= match entry.op {
                Op::Array(_) | Op::Target(_) => true,
                op => head == self.root && !matches!(op, Op::View(_)),
            };
            for &input in entry.inputs {
                let used = &mut uses[input.0];
                let joins = entry.is_pointwise() && used.head.is_none_or(|other| other == head);
                self.notes[input.0].is_shared = used.head.is_some();
                used.head = Some(if joins { head } else { input });
            }
        }
        is_short
    }

    /// Notes what each node's functions do, from the leaves up.
    fn weigh(&mut self, uses: &mut [Use]) {
        for (id, entry) in self.graph.entries().take(uses.len()) {
            let (under, [used, ..]) = uses.split_at_mut(id.0) else { continue };
            let Some(head) = used.head else { continue };
            if entry.skeleton().is_some() {
                self.stack_bytes +=
                    entry.functions().map(|it| it.facts().largest_value).sum::<usize>();
                if takes_epilogue(entry) {
                    uses[head.0].driver = Some(id);
                    uses[head.0].driven_bytes += entry.item.size();
                }
                continue;
            }
            if let Op::Map(function) = entry.op {
                let facts = function.facts();
                self.stack_bytes += facts.largest_value;
                (used.own_cost, used.sole_cost, used.can_fault) =
                    (facts.cost, facts.cost, facts.can_fault);
            }
            for &input in entry.inputs {
                let other = &under[input.0];
                if other.head != Some(input) || !self.note(input).is_shared {
                    used.sole_cost = used.sole_cost.saturating_add(other.sole_cost);
                }
                used.can_fault |= entry.is_pointwise() && other.can_fault;
            }
        }
    }

    /// Stores the heads that must be, and those for which it pays, from the root down.
    fn choose(&mut self, uses: &[Use], arena: &Arena) {
        let graph = self.graph;
        let needs = arena.tabulate(uses.len(), |_| Need::default());
        for (id, entry) in graph.entries().take(uses.len()).rev() {
            let Some(head) = uses[id.0].head else { continue };
            if head == id && entry.inlined.is_some() {
                // A fault in an item that nobody sees is a fault all the same.
                let hides_fault = uses[id.0].can_fault && !needs[id.0].is_whole;
                self.notes[id.0].is_stored |=
                    hides_fault || self.pays_to_store(entry, uses[id.0], needs[id.0]);
            }
            let own = if self.note(head).is_stored { Need::all_of(entry) } else { needs[head.0] };
            for (n, &input) in entry.inputs.iter().enumerate() {
                needs[input.0].add(own.of_input(graph, entry, n));
                match (entry.op, graph[input].op) {
                    (Op::Skeleton(_, Way::Routine(_)), _) => self.bring_to_memory(input),
                    // Each item of a side is used many times.
                    (Op::Pairs, Op::View(_)) => self.bring_to_memory(graph[input].inputs[0]),
                    _ => {}
                }
            }
        }
    }

    /// Whether the head of a region is better stored than computed wherever it is needed.
    fn pays_to_store(&self, head: &Entry, used: Use, need: Need) -> bool {
        let len = head.len() as f64;
        let size = head.item.size();
        let repeats = need.items() - len;
        let bytes = len * size as f64;
        // Its skeletons would be stored otherwise.
        let replaces_skeletons =
            used.driver.is_some() && (size <= used.driven_bytes || repeats > len);
        let saves_time = used.sole_cost >= FREE_COST
            && repeats * f64::from(used.sole_cost) > bytes * COST_OF_BYTE;
        replaces_skeletons
            || saves_time && bytes <= SPARE_BYTES.max(SPARE_SHARE * self.largest_array())
    }

    /// The bytes of the largest array that the run reads or writes.
    fn largest_array(&self) -> f64 {
        let bytes = |(id, entry): (Id, &Entry)| match entry.op {
            Op::Array(array) => array.bytes(),
            _ if id == self.root => entry.bytes(),
            _ => 0.0,
        };
        self.graph.entries().map(bytes).fold(0.0, f64::max)
    }

    /// Stores `id`, unless it is an array or a skeleton, or a view of one.
    fn bring_to_memory(&mut self, id: Id) {
        let mut under = &self.graph[id];
        while let Op::View(_) = under.op {
            under = &self.graph[under.inputs[0]];
        }
        self.notes[id.0].is_stored |= !matches!(under.op, Op::Array(_) | Op::Skeleton(..));
    }

    /// Stores the skeletons that drive no head, and notes what each node then takes.
    fn settle(&mut self, uses: &[Use]) {
        for (id, entry) in self.graph.entries().take(uses.len()) {
            let Use { head: Some(head), own_cost, .. } = uses[id.0] else { continue };
            if entry.skeleton().is_some() {
                self.notes[id.0].is_stored =
                    head == id || !self.note(head).is_stored || uses[head.0].driver != Some(id);
                continue;
            }
            let mut cost = own_cost;
            let mut reads_target = matches!(entry.op, Op::Target(_));
            let inputs = entry.inputs.iter().map(|&input| self.note(input));
            for input in inputs.filter(|it| !it.is_stored) {
                cost = cost.saturating_add(input.cost);
                reads_target |= input.reads_target;
            }
            let note = &mut self.notes[id.0];
            (note.cost, note.reads_target) = (cost, reads_target);
        }
    }

    /// The input of a view that is not yet stored, though the strides of some array in it cannot spell that view.
    fn unfit_for_reshape(&self, uses: &[Use]) -> Option<Id> {
        self.graph.entries().take(uses.len()).find_map(|(id, entry)| {
            let (Op::View(view), Some(_)) = (entry.op, uses[id.0].head) else { return None };
            let input = entry.inputs[0];
            let mut fits = true;
            self.walk(input, &Views::NONE.under(view), &mut |node| {
                let fit = |layout: Layout| node.views.try_apply(&layout).is_some();
                fits &= match node.origin {
                    Origin::Computed => true,
                    Origin::Stored => fit(Layout::row_major(node.entry.shape)),
                    Origin::Array(array) => fit(array.layout),
                    Origin::Target(n) => fit(self.graph.targets[n]),
                    Origin::Positions => node.entry.indices().all(fit),
                };
            });
            (!fits).then_some(input)
        })
    }
}

/// Whether it is a skeleton that can hand each result to a function. Those with a spare, and scatters, read their results back.
fn takes_epilogue(entry: &Entry) -> bool {
    matches!(entry.op, Op::Skeleton(skeleton, Way::Pass(_)) if !skeleton.has_spare() && !matches!(skeleton, Skeleton::Scatter(_)))
}
