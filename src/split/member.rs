//! One member's whole run: it opens its shares of the targets, writes them, and closes them.

use std::sync::atomic::AtomicBool;

use skel_core::Result;
use skel_core::layout::{Dims, Layout, RANK};
use skel_core::ty::Type;

use super::cut::{Cut, common};
use super::plan::{Method, Plan};
use super::splitter::{Parts, Splitter};
use super::spread::{Holdings, Spread, Stretch};
use super::targets::{Destination, write_on_host};
use super::worker::Worker;
use crate::Backend;
use crate::array::{AnyView, Ending, Gathered, Parcel, Writable};
use crate::cluster::{Post, Team};
use crate::graph::{Arena, Id, Nodes, Skeleton};
use crate::launch::Effect;

pub struct Task<'t> {
    pub team: &'t Team,
    pub backend: &'t Backend,
    pub graph: &'t Nodes<'t>,
    pub captured: &'t [Box<Gathered<'static>>],
    pub root: Id,
    pub plan: &'t Plan,
    pub destination: &'t Destination,
    pub shares: Vec<Share<'t>>,
    pub has_written: &'t AtomicBool,
}

/// A member's share of one target.
pub enum Share<'t> {
    /// A block with no length yet. It starts as its part of the `old` items, if the run reads those.
    New {
        block: &'t mut dyn Writable,
        item: &'static Type,
        old: Option<AnyView<'t>>,
    },
    Kept {
        memory: Option<&'t mut dyn Writable>,
        holdings: Holdings,
    },
}

/// What a run has made.
pub struct Written {
    pub shape: Dims,
    pub cut: Cut,
    pub kept: Option<usize>,
    /// That of a measured update, on the host.
    pub total: Option<Parcel>,
}

impl Task<'_> {
    /// Under MPI, a failure of this member alone spoils its blocks, and is no error yet. So all ranks go on alike, until one
    /// result depends on them all.
    pub fn perform(self, post: &mut dyn Post) -> Result<Written> {
        let Self { team, backend, graph, root, plan, destination, mut shares, .. } = self;
        let engine = &backend.as_member();
        let arena = &Arena::new();
        let worker = Worker::new(engine, post, self.has_written);
        let (targets, stored, parts) = Default::default();
        let mut splitter =
            Splitter { team, backend, graph, plan, arena, worker, targets, stored, parts };
        splitter.gather(self.captured);
        plan.partly_seen.iter().try_for_each(|&id| splitter.spread(id).map(drop))?;
        // No result depends on the items that are left out, so none would tell of their faults.
        if !plan.partly_seen.is_empty() {
            splitter.worker.agree()?;
        }

        // A total is on the host, and is most often read there.
        let is_total = plan[root].method == Method::Stored && plan[root].home.is_none();
        if let [Share::Kept { memory, .. }] = &mut shares[..]
            && is_total
            && destination.effect == Effect::Create
        {
            let totals = splitter.totals(root)?;
            memory.as_mut().map_or(Ok(()), |memory| write_on_host(*memory, &totals, backend))?;
            let cut = destination.cut.clone();
            return Ok(Written { shape: destination.shape, cut, kept: None, total: None });
        }

        let mut opened = Vec::new();
        let written = splitter.write_root(root, destination, shares, &mut opened);
        let failure = written.as_ref().err().or(splitter.worker.failure.as_ref());
        // Other ranks go on, so what this one has not written must not pass for good.
        let is_alone = team.spans_processes() && written.is_ok();
        for (memory, is_open) in opened {
            if is_open {
                let failed = |why| Ending::Failed { why, was_writing: true };
                memory.close(engine, failure.map_or(Ending::Written, failed));
            }
            failure.filter(|_| is_alone).inspect(|&why| memory.spoil(why.clone()));
        }
        let is_shared = !team.spans_processes() || destination.is_whole();
        let failure = splitter.worker.breakdown().or(failure.filter(|_| is_shared).cloned());
        failure.map_or(written, Err)
    }
}

impl<'a> Splitter<'a> {
    /// Gives each member all of each split array that a function has captured.
    fn gather(&mut self, captured: &[Box<Gathered<'static>>]) {
        for captured in captured.iter().filter(|it| it.source.backing.split().is_some()) {
            let array = captured.wanted();
            let everyone = Cut::whole(&array.layout.shape, vec![true; self.worker.members]);
            let items = self
                .worker
                .read(&Spread::of_array(&array, self.team, self.worker.member), &everyone);
            captured.provide(self.worker.store(&items).parcel);
        }
    }

    /// `opened` gets the memory that it was to write, and whether that could be opened.
    fn write_root<'t: 'a>(
        &mut self,
        root: Id,
        destination: &Destination,
        shares: Vec<Share<'t>>,
        opened: &mut Vec<(&'t mut dyn Writable, bool)>,
    ) -> Result<Written> {
        let entry = &self.graph[root];
        let me = self.worker.member;
        let kept = matches!(entry.skeleton(), Some(Skeleton::Filter))
            .then(|| self.kept(entry))
            .transpose()?;
        let is_created = destination.effect == Effect::Create;
        let (shape, cut) =
            match kept.as_ref().filter(|_| is_created).map(|it| it.holdings.layout.shape) {
                Some(shape) if destination.is_whole() => {
                    (shape, destination.cut.widened_to(&shape))
                }
                Some(shape) => (shape, self.plan.by_weights(&shape, RANK - 1)),
                None => (destination.shape, destination.cut.clone()),
            };

        let own: usize = cut.shape_of(me, shape).iter().product();
        for share in shares {
            let (mut memory, holdings, old, is_new) = match share {
                Share::New { block, item, old } => {
                    let held = cut.flat(&shape).expect("it was checked").ranges;
                    let layout = Layout::row_major(shape);
                    (Some(block), Holdings { layout, item, held }, old, true)
                }
                Share::Kept { memory, holdings } if is_created => {
                    (memory, Holdings { layout: Layout::row_major(shape), ..holdings }, None, true)
                }
                Share::Kept { memory, holdings } => {
                    // An empty block is written too, or it would stay spoilt.
                    (memory.filter(|it| own > 0 || it.len() == 0), holdings, None, false)
                }
            };
            let parcel = memory.as_mut().and_then(|memory| {
                if is_new {
                    memory.set_len(own);
                }
                let len = memory.len();
                let size = holdings.item.size();
                let keeps = !is_new && (destination.effect.reads() || own < len);
                let open =
                    |engine| Ok(Parcel::lent(memory.open(engine, keeps)?, len * size, engine));
                self.worker.attempt(open)
            });
            opened.extend(memory.map(|memory| (memory, parcel.is_some())));
            let target = Spread { holdings, own: Stretch::Parcel(parcel.unwrap_or_default()) };
            if let Some(old) = old {
                let old = Spread::of_array(&old, self.team, me);
                self.copy(&old, &cut, std::slice::from_ref(&target))?;
            }
            self.targets.push(target);
        }

        let targets = self.targets.clone();
        let mut total = None;
        match (&kept, entry.skeleton()) {
            (Some(kept), _) => {
                let filled = 0..kept.holdings.layout.items();
                self.copy(kept, &cut.map(|it| common(&it, &filled)), &targets)?
            }
            (_, Some(Skeleton::Measured(..))) => {
                total = Some(self.measured(entry, &cut, &targets)?)
            }
            _ => self.write(root, &cut, &targets)?,
        }
        Ok(Written { shape, cut, kept: kept.map(|kept| kept.holdings.layout.items()), total })
    }

    fn copy(&mut self, items: &Spread<'a>, cut: &Cut, targets: &[Spread<'a>]) -> Result<()> {
        let inner = items.holdings.home().map(|home| home.inner);
        let parts: Parts = &|this, cut| Ok(this.worker.read(items, cut));
        self.write_parts(parts, inner.as_ref(), cut, targets)
    }
}
