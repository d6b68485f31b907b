//! Joins steps into passes, each into the last that the [rules](super::rules) let it.

use skel_core::layout::Layout;

use super::{Fusion, Origin, Pass, Schedule, Step, Visited};
use crate::graph::{Arena, Id, Views};

/// One way in which a step reads an earlier one's result.
pub(super) struct Read {
    pub result: Id,
    /// The number of the driver's input that reads it, unless it is read at the positions of the step's result.
    pub operand: Option<usize>,
    /// Where it finds the items, if they are stored densely.
    pub layout: Layout,
    pub is_viewed: bool,
}

/// A pass that may still grow.
pub(super) struct Group {
    pub steps: Vec<Step>,
    pub fusion: Fusion,
}

impl Schedule<'_, '_> {
    pub(super) fn fuse<'a>(&mut self, steps: &[Step], arena: &'a Arena) -> &'a [Pass<'a>] {
        let reads: Vec<_> = steps.iter().map(|&step| self.reads(step)).collect();
        let reads_of =
            |step: &Step| &reads[steps.iter().position(|it| it == step).expect("it is a step")];
        let depends =
            |step: &Step, on: &Group| reads_of(step).iter().any(|read| on.gives(read.result));
        let readers = |result: Id| {
            reads.iter().filter(|reads| reads.iter().any(|it| it.result == result)).count()
        };
        let mut passes: Vec<Group> = Vec::new();
        for step in steps {
            // A step can move up to a pass if it needs none after that. Or the pass can wait, if none after needs it.
            let can_meet = |n: usize| {
                let pass = &passes[n];
                let later = &passes[n + 1..];
                let moves_up = !later.iter().any(|later| depends(step, later));
                (moves_up || !later.iter().flat_map(|it| &it.steps).any(|it| depends(it, pass)))
                    .then_some(moves_up)
            };
            let found = (0..passes.len()).rev().find_map(|n| {
                let own: Vec<_> =
                    reads_of(step).iter().filter(|read| passes[n].gives(read.result)).collect();
                let is_only_reader = own.iter().all(|read| readers(read.result) == 1);
                Some((n, self.fusion(&passes[n], *step, &own, is_only_reader)?, can_meet(n)?))
            });
            let Some((n, fusion, moves_up)) = found else {
                passes.push(Group { steps: vec![*step], fusion: Fusion::None });
                continue;
            };
            passes[n].steps.push(*step);
            passes[n].fusion = fusion;
            if !moves_up {
                passes[n..].rotate_left(1);
            }
        }
        for (n, pass) in passes.iter().enumerate() {
            for read in pass.steps.iter().flat_map(reads_of) {
                self.notes[read.result.0].last_pass = n;
            }
        }
        arena.tabulate(passes.len(), |n| Pass {
            steps: arena.keep_all(&passes[n].steps),
            fusion: passes[n].fusion,
        })
    }

    fn reads(&self, step: Step) -> Vec<Read> {
        let mut reads = Vec::new();
        let mut note = |operand, Visited { id, entry, origin, views }: Visited| {
            if let Origin::Stored = origin {
                let layout = views.apply(&Layout::row_major(entry.shape));
                reads.push(Read { result: id, operand, layout, is_viewed: views.depth() > 0 });
            }
        };
        for (n, &operand) in self.operands(step).iter().enumerate() {
            self.walk(operand, &Views::NONE, &mut |node| note(Some(n), node));
        }
        self.walk_result(step, &mut |node| note(None, node));
        reads
    }
}

impl Group {
    fn gives(&self, result: Id) -> bool {
        self.steps.iter().any(|step| step.result == result)
    }
}
