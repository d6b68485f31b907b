//! Ties the loops of a step to the memory that they read.

use skel_core::layout::{Dims, Layout};
use skel_core::{Result, facts};
use skel_cpu::{Feed, Items, Operand, Place};
use smallvec::SmallVec;

use super::{HostPass, Portion};
use crate::array::AnyView;
use crate::graph::tree::Leaves;
use crate::graph::{Arena, Entry, Id, Op, Skeleton, Views};
use crate::schedule::{Origin, Step};

pub struct Binder<'a, 'l, 'g> {
    pub pass: &'a HostPass<'l, 'g>,
    pub portion: &'a Portion<'a>,
    pub step: Step,
    pub arena: &'a Arena,
}

impl<'a> Binder<'a, '_, '_> {
    /// The items of an input of the step's driver, which is `skeleton`.
    pub fn operand(&self, input: Id, skeleton: &Skeleton) -> Result<Operand<'a>> {
        let schedule = self.pass.schedule;
        let portion = self.portion;
        let entry = &schedule.graph[input];
        let note = schedule.note(input);
        if let Some(partials) = portion.from_partials {
            let items = self.arena.keep(Items::Stored(partials.view().on_host()?));
            return Ok(Operand::new(items, partials.layout.items()));
        }
        let is_first = input == schedule.operands(self.step)[0];
        let range = portion.items.clone().filter(|_| is_first).unwrap_or(0..entry.len());
        let shortcut =
            skeleton.reducer().and_then(|it| it.shortcut).filter(|_| is_first && !note.is_stored);
        let shortcut = shortcut.map(|shortcut| {
            self.items(entry.inputs[0], &Views::NONE).map(|items| (shortcut, items))
        });
        Ok(Operand {
            items: self.items(input, &Views::NONE)?,
            first: range.start,
            len: range.len(),
            is_costly: !note.is_stored && facts::is_costly(note.cost),
            is_volatile: note.reads_target
                || portion.wanted.is_some() && portion.rooms.iter().any(|(id, _)| *id == input),
            shortcut: shortcut.transpose()?,
        })
    }

    fn origin(&self, id: Id) -> Origin<'a> {
        let schedule = self.pass.schedule;
        if id == self.step.result { schedule.own_origin(id) } else { schedule.origin(id) }
    }

    /// The items of `id`, as `views` show them.
    pub fn items(&self, id: Id, views: &Views) -> Result<&'a Items<'a>> {
        let graph = self.pass.schedule.graph;
        let rooms = self.pass.rooms;
        let stored = |array: &AnyView| {
            let first = array.backing.host()?;
            let size = array.item.size();
            let layout =
                if views.depth() == 0 { &array.layout } else { &views.apply(&array.layout) };
            Ok(self.arena.keep(Items::Stored(Place::new(first, layout, size))))
        };
        let entry = &graph[id];
        match (self.origin(id), entry.op) {
            (Origin::Array(array), _) => stored(array),
            (Origin::Target(n), _) => stored(&rooms.targets[n].view()),
            (Origin::Stored, _) => {
                let own = self.portion.rooms.iter().find(|(own, _)| *own == id);
                stored(&own.map_or_else(|| rooms.stored(id), |(_, room)| room.view()))
            }
            (Origin::Positions, _) => {
                let indices: Vec<_> = entry.indices().map(|index| views.apply(&index)).collect();
                Ok(self.arena.keep(Items::Positions(self.arena.keep_all(&indices))))
            }
            (Origin::Computed, Op::View(view)) => self.items(entry.inputs[0], &views.under(view)),
            (Origin::Computed, _) => {
                let shape = views.shape().unwrap_or(entry.shape);
                let mut leaves = Loop {
                    binder: self,
                    head: id,
                    views,
                    shape,
                    feeds: SmallVec::new(),
                    fed: SmallVec::new(),
                };
                let inlined = entry.inlined.expect("what is computed by itself has a loop");
                // SAFETY: it is the node's own.
                let reader = unsafe { inlined.reader(&mut leaves, id, self.arena) }?;
                let feeds = self.arena.keep_all(&leaves.feeds);
                Ok(self.arena.keep(Items::Computed(reader, shape, feeds)))
            }
        }
    }
}

/// One loop, while its leaves are being found.
struct Loop<'b, 'a, 'l, 'g> {
    binder: &'b Binder<'a, 'l, 'g>,
    head: Id,
    views: &'b Views<'b>,
    shape: Dims,
    feeds: SmallVec<[Feed<'a>; 1]>,
    /// The node of each feed.
    fed: SmallVec<[Id; 2]>,
}

impl Leaves for Loop<'_, '_, '_, '_> {
    fn entry(&self, id: Id) -> &Entry<'_> {
        &self.binder.pass.schedule.graph[id]
    }

    fn is_cut(&self, id: Id) -> bool {
        let entry = self.entry(id);
        let note = self.binder.pass.schedule.note(id);
        // A loop computes a node once for each way to it, but a feed serves them all.
        let is_repeated = || {
            note.is_shared
                && facts::is_costly(note.cost)
                && entry.inlined.is_some()
                && self.ways_to(id) > 1
        };
        id != self.head
            && (note.is_stored
                // A cluster puts these in the place of positions.
                || matches!(entry.op, Op::View(_) | Op::Array(_))
                || is_repeated()
                || entry.inputs.is_empty() && self.views.depth() > 0)
    }

    fn place(&mut self, id: Id, wants_adjacent: bool) -> Result<(Place, Option<u32>)> {
        let item = self.entry(id).item;
        let known = self.fed.iter().position(|&fed| fed == id);
        if known.is_none() {
            let feed = match self.binder.step.driver == Some(id) {
                true => Feed::Results,
                false => match *self.binder.items(id, self.views)? {
                    Items::Stored(place) if !(wants_adjacent && place.is_worth_gathering()) => {
                        return Ok((place, None));
                    }
                    items => Feed::Items(items, item.layout()),
                },
            };
            self.feeds.push(feed);
            self.fed.push(id);
        }
        let dense = Place::new(std::ptr::null(), &Layout::row_major(self.shape), item.size());
        Ok((dense, Some(known.unwrap_or(self.fed.len() - 1) as u32)))
    }
}

impl Loop<'_, '_, '_, '_> {
    fn ways_to(&self, id: Id) -> usize {
        let schedule = self.binder.pass.schedule;
        let mut ways = 0;
        for &input in schedule.graph[self.head].inputs {
            schedule.walk(input, &Views::NONE, &mut |node| {
                ways += usize::from(node.id == id && node.views.depth() == 0)
            });
        }
        ways
    }
}
