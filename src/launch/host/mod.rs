//! A pass on the CPU.

mod bands;
mod bind;

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use skel_core::layout::{Dims, Layout, Lines, RANK};
use skel_core::ty::Type;
use skel_core::{Result, facts};
use skel_cpu::{Cpu, Destination, Place, Results};

use super::rooms::{Room, Rooms, share_out};
use crate::graph::{Arena, Entry, Id, Op, Skeleton, Views, Way, Work};
use crate::schedule::{Fusion, Origin, Schedule, Step, Visited};
use bind::Binder;

/// Fewer items stay in the cache, in whatever order they are read.
const WORTH_TILES: usize = 1024;

pub struct HostPass<'l, 'g> {
    pub schedule: &'l Schedule<'l, 'g>,
    pub rooms: &'l Rooms<'l>,
    pub extra: &'l [Room],
    pub is_writing: &'l AtomicBool,
    pub kept: AtomicUsize,
}

/// The part of a step that is computed at once.
#[derive(Default)]
struct Portion<'p> {
    /// The numbers of its results, and of its first operand's items. By default they are all.
    results: Option<Range<usize>>,
    items: Option<Range<usize>>,
    /// See [`Work`].
    lines: Option<Lines>,
    wanted: Option<[Dims; 2]>,
    /// Where the results of this pass are that have no other room. Only some of their items are there.
    rooms: &'p [(Id, Room)],
    /// Where a reduction's totals go as they are, if its lines are parts of longer ones.
    to_partials: Option<&'p Room>,
    /// Those, in place of its operand.
    from_partials: Option<&'p Room>,
}

impl HostPass<'_, '_> {
    /// Gives the number of items that a filter has kept.
    #[inline]
    pub fn run(self, cpu: &Cpu, steps: &[Step], fusion: Fusion) -> Result<usize> {
        let run = |cpu: &Cpu| match fusion {
            Fusion::None => self.step(cpu, steps[0], &Portion::default()),
            Fusion::Siblings | Fusion::Rows => self.lines_in_bands(cpu, steps, fusion),
            Fusion::Windows => self.windows_in_bands(cpu, steps),
        };
        cpu.with_stacks_for(self.schedule.stack_bytes, &run)?;
        Ok(self.kept.into_inner())
    }

    fn step(&self, cpu: &Cpu, step: Step, portion: &Portion) -> Result<()> {
        let schedule = self.schedule;
        let graph = self.schedule.graph;
        let arena = &Arena::new();
        let binder = Binder { pass: self, portion, step, arena };
        let (rooms, item) =
            match (portion.to_partials, portion.rooms.iter().find(|(id, _)| *id == step.result)) {
                (Some(room), _) | (_, Some((_, room))) => (std::slice::from_ref(room), room.item),
                _ => (self.rooms.of(step.result).expect("it is wanted"), graph[step.result].item),
            };
        let destination = destination(rooms, item, arena)?;
        let range = portion.results.clone().unwrap_or(0..rooms[0].layout.items());
        let has_epilogue = step.driver != Some(step.result) && portion.to_partials.is_none();
        let epilogue = has_epilogue.then(|| binder.items(step.result, &Views::NONE)).transpose()?;
        let begin = || {
            if step.result == schedule.root && portion.to_partials.is_none() {
                self.is_writing.store(true, Relaxed);
            }
        };
        let Some(driver) = step.driver.map(|driver| &graph[driver]) else {
            begin();
            let items = epilogue.expect("all is epilogue");
            let is_costly = facts::is_costly(schedule.note(step.result).cost);
            let may_take_tiles =
                portion.results.is_none() && range.len() >= WORTH_TILES && self.has_views(rooms);
            // SAFETY: the room has the node's shape and type, and has the portion's items.
            return unsafe {
                if let Some(arrays) = may_take_tiles.then(|| self.arrays(step, rooms))
                    && cpu.map_in_tiles(items, &arrays, is_costly, &destination)?
                {
                    return Ok(());
                }
                cpu.map(items, range, is_costly, &destination)
            };
        };

        let Op::Skeleton(skeleton, Way::Pass(stage)) = driver.op else {
            unreachable!("routines run by themselves")
        };
        let operand = |n: usize| binder.operand(driver.inputs[n], skeleton);
        let operands: &[_] = match driver.inputs.len() {
            1 => &[operand(0)?],
            len => &(0..len).map(operand).collect::<Result<Vec<_>>>()?,
        };
        // An array that is spoilt must be found before the target is.
        driver
            .functions()
            .try_for_each(|it| it.for_each_array(&mut |array| array.backing.host().map(drop)))?;
        let results = Results { destination, epilogue, first: range.start, len: range.len() };
        let spare = match (skeleton, self.extra) {
            (_, []) => None,
            (Skeleton::Measured(..), [total]) => {
                let destination = self::destination(self.extra, total.item, arena)?;
                Some(Results { destination, len: 1, ..results })
            }
            _ => Some(Results {
                destination: self::destination(self.extra, item, arena)?,
                ..results
            }),
        };
        begin();
        stage(&Work {
            cpu,
            skeleton,
            operands,
            results,
            spare,
            lines: portion.lines.or(skeleton.lines()).unwrap_or(Lines::whole(0)),
            is_partial: portion.to_partials.is_some() || skeleton.start().is_none(),
            wanted: portion.wanted.unwrap_or([[0; RANK], driver.shape]),
            kept: &self.kept,
        })
    }

    /// Whether the run reads anything out of order, or writes `rooms` so. It is quicker to ask than [`arrays`](Self::arrays).
    fn has_views(&self, rooms: &[Room]) -> bool {
        let is_view = |(_, entry): (Id, &Entry)| match entry.op {
            Op::Array(array) => !array.layout.is_contiguous(),
            op => matches!(op, Op::View(_)),
        };
        rooms.iter().any(|it| !it.layout.is_contiguous())
            || self.schedule.graph.entries().any(is_view)
    }

    /// The layout and the item size of each array that a map reads, and of the `rooms` that it writes.
    fn arrays(&self, step: Step, rooms: &[Room]) -> Vec<(Layout, usize)> {
        let mut arrays: Vec<_> = rooms.iter().map(|it| (it.layout, it.item.size())).collect();
        self.schedule.walk_result(step, &mut |Visited { id, entry, origin, views }| {
            let layout = match origin {
                Origin::Array(array) => array.layout,
                Origin::Stored => self.rooms.stored(id).layout,
                Origin::Computed | Origin::Target(_) | Origin::Positions => return,
            };
            arrays.push((views.apply(&layout), entry.item.size()));
        });
        arrays
    }
}

/// Where items of this type go, given the `rooms` of their fields or of the whole.
#[inline(always)]
fn destination<'a>(
    rooms: &[Room],
    item: &'static Type,
    arena: &'a Arena,
) -> Result<Destination<'a>> {
    let fields = match rooms {
        [room] => arena.keep([(0, room.view().on_host()?)]),
        _ => arena.keep_all(&fields(rooms, item)?),
    };
    Ok(Destination { fields, item: item.layout() })
}

/// The offset of each field that has one of `rooms`, and its place.
fn fields(mut rooms: &[Room], item: &'static Type) -> Result<Vec<(usize, Place)>> {
    let mut fields = Vec::new();
    share_out(
        &mut fields,
        &mut rooms,
        (0, item),
        &|_, offset, _, field| offset + field.offset,
        &|fields, offset, room| {
            fields.push((offset, room.view().on_host()?));
            Ok(())
        },
    )?;
    Ok(fields)
}
