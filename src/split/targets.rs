//! Which member writes which of a run's results, and what becomes of its targets.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use skel_core::layout::{Dims, RANK};
use skel_core::{ErrorKind, Result};

use super::cut::{Cut, adjacent, first_long};
use super::member::{Share, Written};
use super::plan::{Plan, refusal, viewed};
use super::spread::Holdings;
use crate::Backend;
use crate::array::{AnyTarget, Ending, Opened, Parcel, Split, Writable};
use crate::cluster::Team;
use crate::graph::{Graph, Id, Op, Skeleton};
use crate::launch::Effect;
use crate::run::Invocation;

#[derive(Hash)]
pub struct Destination {
    pub effect: Effect,
    /// A filter's own is known only later.
    pub shape: Dims,
    pub cut: Cut,
    rank: usize,
    fates: Vec<Fate>,
}

/// What a run does to one target.
#[derive(Clone, Copy, PartialEq, Hash)]
enum Fate {
    /// The first member of each process writes it as any run would.
    StaysWhole,
    /// Each member writes its block.
    StaysSplit,
    /// New blocks replace it.
    IsDealt,
}

impl Destination {
    /// If `ranks` are given, each of those gets all the results.
    pub fn choose(
        invocation: &Invocation,
        (graph, root, plan): (&Graph, Id, &Plan),
        team: &Team,
        ranks: Option<Range<usize>>,
    ) -> Result<Self> {
        let &Invocation { rank, effect, .. } = invocation;
        let targets = &invocation.targets[..effect.results(invocation.targets.len())];
        let shape = graph.targets.first().map_or(graph[root].shape, |target| target.shape);
        let split_of = |target: &AnyTarget| super::of(viewed(target).backing, team).is_some();
        let cut_of = |target: &AnyTarget| Holdings::of_array(&viewed(target), team).cut();
        let can_deal = |it: &AnyTarget| {
            effect == Effect::Create || !it.is_partial() && it.layout.is_contiguous()
        };
        let has_section = |split: &Split| split.has_section(&shape[RANK - rank..]);
        let is_section = match graph[root].op {
            Op::Array(array) => array.backing.split().is_some_and(has_section),
            _ => false,
        };

        let is_whole = rank == 0
            || shape.contains(&0)
            || is_section
            || plan[root].is_folded
            || !targets.iter().all(can_deal);
        let processes = if team.spans_processes() { team.members() } else { 1 };
        let whole_in = |takers: Range<usize>| {
            let cut =
                Cut::whole(&shape, (0..team.members()).map(|member| takers.contains(&member)));
            Self { effect, shape, cut, rank, fates: vec![Fate::StaysWhole; targets.len()] }
        };
        if ranks.is_some() || is_whole && !targets.iter().any(split_of) {
            return Ok(whole_in(ranks.unwrap_or(0..processes)));
        }
        // Under MPI a block is of whole rows, which `Array::rows` tells.
        let axis = if team.spans_processes() { RANK - rank.max(1) } else { first_long(&shape) };
        let given = targets.iter().filter(|it| split_of(it)).find_map(cut_of);
        let cut = given.unwrap_or_else(|| match graph[root].skeleton() {
            // Its node has the shape of its items.
            Some(Skeleton::Filter) => plan.by_weights(&shape, axis),
            _ => plan.in_order(root, &shape, axis),
        });
        let is_flat = cut.flat(&shape).is_some_and(|flat| flat.is_in_order());
        let keeps_blocks = |it: &AnyTarget| split_of(it) && cut_of(it).as_ref() == Some(&cut);
        let fate = |target: &AnyTarget| match keeps_blocks(target) {
            true => Ok(Fate::StaysSplit),
            false if can_deal(target) && is_flat => Ok(Fate::IsDealt),
            false => Err(
                "a write to views whose blocks differ, or whose rows lie on two members; run it into a new array",
            ),
        };
        let fates = match graph[root].skeleton() {
            Some(Skeleton::Scatter(_)) if cut.flat(&shape).is_none() => {
                Err("an `update_at` of a view that permutes the axes")
            }
            Some(Skeleton::Measured(_, reducer)) if !(reducer.commutes || is_flat) => {
                Err("the `reduce` of an update through a view that reorders the blocks")
            }
            _ => targets.iter().map(fate).collect(),
        };
        match fates {
            Ok(fates) => Ok(Self { effect, shape, cut, rank, fates }),
            // One process can join the blocks.
            Err(_) if processes == 1 => Ok(whole_in(0..1)),
            Err(what) => Err(refusal(what)),
        }
    }

    pub fn is_whole(&self) -> bool {
        self.fates[0] == Fate::StaysWhole
    }

    /// Has `members` write their shares of `targets`, given those of each member in this process. If they fail once one
    /// `has_written`, old items lie beside new ones, and the targets are spoilt.
    pub fn write(
        &self,
        targets: &mut [AnyTarget],
        team: &Team,
        has_written: &AtomicBool,
        members: impl FnOnce(Vec<Vec<Share>>) -> Result<Vec<Written>>,
    ) -> Result<Written> {
        let own = team.own.len();
        let is_new = self.effect == Effect::Create;
        let blocks_for = |(target, fate): (&AnyTarget, &Fate)| -> Vec<Box<dyn Writable>> {
            let count = if *fate == Fate::IsDealt { own } else { 0 };
            (0..count).map(|_| target.memory.new_block()).collect()
        };
        let mut blocks: Vec<_> = targets.iter().zip(&self.fates).map(blocks_for).collect();
        let mut shares: Vec<Vec<Share>> = (0..own).map(|_| Vec::new()).collect();
        for ((target, fate), blocks) in targets.iter_mut().zip(&self.fates).zip(&mut blocks) {
            let item = target.item;
            if *fate == Fate::IsDealt {
                let old = self.effect.reads().then(|| viewed(target));
                shares.iter_mut().zip(blocks).for_each(|(shares, block)| {
                    shares.push(Share::New { block: &mut **block, item, old })
                });
                continue;
            }
            if is_new {
                target.set_shape(self.shape)?;
            }
            let mut holdings = Holdings::of_array(&viewed(target), team);
            if *fate == Fate::StaysWhole && !team.spans_processes() {
                let lens = (0..own).map(|member| if member == 0 { target.memory.len() } else { 0 });
                holdings.held = adjacent(lens).collect();
            }
            let mut memories = match fate {
                Fate::StaysWhole => vec![&mut *target.memory].into_iter(),
                _ => target.memory.blocks_mut().into_iter(),
            };
            shares.iter_mut().for_each(|shares| {
                shares.push(Share::Kept { memory: memories.next(), holdings: holdings.clone() })
            });
        }

        let written = match members(shares) {
            Ok(mut all) => all.swap_remove(0),
            Err(why) => {
                for (target, fate) in targets.iter_mut().zip(&self.fates).filter(|_| !is_new) {
                    let is_mixed = *fate != Fate::IsDealt && has_written.load(Relaxed);
                    if why.kind() == ErrorKind::Fault || is_mixed {
                        target.memory.spoil(why.clone());
                    }
                }
                return Err(why);
            }
        };
        let dealt = targets.iter_mut().zip(blocks).filter(|(_, blocks)| !blocks.is_empty());
        for (target, blocks) in dealt {
            let flat = written.cut.flat(&written.shape).expect("it was checked");
            let lens = flat.ranges.iter().map(Range::len);
            let split = team.split(&written.shape[RANK - self.rank..], lens);
            target.memory.become_blocks(split, blocks);
        }
        Ok(written)
    }
}

/// Makes `items` from the host all that a new `target` holds.
pub fn write_on_host(target: &mut dyn Writable, items: &Parcel, backend: &Backend) -> Result<()> {
    let cpu = skel_cpu::Cpu::new(Some(1))?;
    let engine = backend.on_cpu(&cpu);
    let Opened::Host(first) = target.open(&engine, false)? else {
        unreachable!("the CPU has opened it")
    };
    // SAFETY: it has room for its items.
    unsafe { first.copy_from_nonoverlapping(items.first(), items.bytes) };
    target.close(&engine, Ending::Written);
    Ok(())
}
