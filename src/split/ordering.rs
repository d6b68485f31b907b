//! Skeletons that move items to places which depend on all of them: filters, sorts and partitions.
//!
//! In a sort, each member orders its part. Evenly spaced samples of those tell where to cut them, so that each member gets
//! about its share of the order. It merges the lists that it gets. Of equal items, an earlier member's come first.

use std::mem::MaybeUninit;
use std::ops::Range;

use skel_core::Result;
use skel_core::layout::{Layout, Lines, RANK};

use super::cut::{Cut, adjacent, first_long};
use super::local::{Local, Place};
use super::splitter::{Splitter, vector};
use super::spread::{Holdings, Spread, Stretch};
use crate::engine::Engine;
use crate::graph::{Comparator, Entry, Skeleton};

/// A member's share is off by at most one part in so many, unless that takes too many samples.
const PRECISION: usize = 32;
const MOST_SAMPLES: usize = 1 << 18;
const ITEMS_FOR_EACH_SAMPLE: usize = 4;

/// An item of a member's sorted part, on the host.
#[derive(Clone, Copy)]
struct Sample<'s> {
    item: &'s [MaybeUninit<u8>],
    member: usize,
    index: usize,
}

impl<'a> Splitter<'a> {
    /// This member's part of the input of `entry`, and the row-major numbers of each member's.
    fn items_in_order(&mut self, entry: &Entry) -> Result<(Local<'a>, Cut)> {
        let input = entry.inputs[0];
        let shape = &self.graph[entry.inputs[0]].shape;
        let cut = self.plan.in_order(input, shape, first_long(shape));
        Ok((self.part(input, &cut)?, cut.flat(shape).expect("it is along the first axis")))
    }

    /// The items that a filter keeps, each with the member that had it.
    pub fn kept(&mut self, entry: &Entry<'a>) -> Result<Spread<'a>> {
        let (items, _) = self.items_in_order(entry)?;
        let room = self.worker.allocate(vector(items.len()), entry.item);
        self.worker.catch_up();
        let count = self.worker.or_default(|engine| {
            let filter = Local::like(entry, [items], room.layout.shape);
            let kept = filter.launch(engine, std::slice::from_ref(&room), None)?;
            kept.map_or(Ok(0), |kept| kept.get())
        });
        let counts = self.worker.share_numbers(&[count])?;
        let layout = Layout::row_major(vector(counts.iter().sum()));
        let holdings = Holdings { layout, item: entry.item, held: adjacent(counts).collect() };
        Ok(Spread { holdings, own: Stretch::Parcel(room.parcel) })
    }

    pub fn sorted(&mut self, entry: &Entry<'a>, order: &Comparator<'a>) -> Result<Spread<'a>> {
        let me = self.worker.member;
        let members = self.worker.members;
        let size = entry.item.size();
        let ordered = |items: Local<'a>, lists: Option<&'a [usize]>| {
            let shape = items.shape;
            let order = Comparator { lists, ..*order };
            let skeleton = match *entry.skeleton().expect("it is a skeleton") {
                Skeleton::Sort(less, ..) => Skeleton::Sort(less, Lines::whole(items.len()), order),
                partition => partition,
            };
            Local::skeleton(entry, skeleton, [items], shape)
        };
        let (items, parts) = self.items_in_order(entry)?;
        let own = self.worker.store(&ordered(items, None)).parcel;
        let own = Place::dense(own, vector(parts.of(me).len()), entry.item);

        // Every member merges all the samples, which must take it less than its own items do.
        let most = MOST_SAMPLES.min(entry.len() / members / ITEMS_FOR_EACH_SAMPLE);
        let spacing = entry.len().div_ceil(most.min(PRECISION * members * members).max(members));
        let sampled = |member: usize| (spacing / 2..parts.of(member).len()).step_by(spacing);
        let layout = Layout {
            shape: vector(sampled(me).len()),
            strides: [0, 0, 0, spacing.cast_signed()],
            offset: spacing / 2,
        };
        let samples = self.worker.download(&Place { layout, ..own.clone() }.local());
        let all = self.worker.concatenate(samples)?;
        let mut items = all.contents().chunks(size);
        let mut of = |member: usize| {
            sampled(member)
                .zip(&mut items)
                .map(|(index, item)| Sample { item, member, index })
                .collect()
        };
        let samples: Vec<Vec<_>> = (0..members).map(&mut of).collect();

        let shares = self.plan.by_weights(&vector(entry.len()), RANK - 1);
        let counts = self.worker.or_default(|engine| {
            let samples = merged(&samples, order)?;
            let len = own.layout.items();
            let mut done = 0;
            let count = |share: Range<usize>| {
                let splitter = samples.get(share.end / spacing).filter(|_| share.end < entry.len());
                let end =
                    splitter.map_or(Ok(len), |it| place_of(it, (&own, me), done, order, engine))?;
                let end = if share.is_empty() { done } else { end.max(done) };
                Ok(end - std::mem::replace(&mut done, end))
            };
            shares.ranges.iter().cloned().map(count).collect::<Result<Vec<_>>>()
        });
        let counts = self.worker.share_numbers(&counts)?;
        let counts = &counts;
        let arriving = |to: usize| (0..members).map(move |from| counts[from * members + to]);

        let leaving: Vec<_> = adjacent(counts[me * members..][..members].iter().copied()).collect();
        for (to, list) in
            leaving.iter().enumerate().filter(|(to, list)| *to != me && !list.is_empty())
        {
            let list = own.slice(RANK - 1, list.clone());
            match list.stretch() {
                Some(stretch) => self.worker.send(to, stretch),
                None => self.worker.send_items(to, &list.local()),
            }
        }
        let lists = self.worker.allocate(vector(arriving(me).sum()), entry.item);
        let mut bounds = vec![0];
        for (from, list) in adjacent(arriving(me)).enumerate().filter(|(_, list)| !list.is_empty())
        {
            bounds.push(list.end);
            match lists.slice(RANK - 1, list) {
                place if from == me => {
                    self.worker.copy_later(own.slice(RANK - 1, leaving[me].clone()).local(), place)
                }
                place => self.worker.expect(from, place),
            }
        }
        drop(own);
        let merged = self.worker.store(&ordered(lists.local(), Some(self.arena.keep_all(&bounds))));
        let held = adjacent((0..members).map(|to| arriving(to).sum())).collect();
        let holdings = Holdings { layout: Layout::row_major(entry.shape), item: entry.item, held };
        Ok(Spread { holdings, own: Stretch::Parcel(merged.parcel) })
    }
}

fn is_less(a: &[MaybeUninit<u8>], b: &[MaybeUninit<u8>], order: &Comparator) -> Result<bool> {
    let mut is_less = false;
    // SAFETY: each is an item of the sort, and a comparison gives a `bool`.
    unsafe { order.less.apply([a, b].map(|it| it.as_ptr().cast()), (&raw mut is_less).cast(), 1) }?;
    Ok(is_less)
}

/// Merges sorted lists, stably. It is not std's sort, since a comparison may fault or be no order.
fn merged<'s>(lists: &[Vec<Sample<'s>>], order: &Comparator) -> Result<Vec<Sample<'s>>> {
    if let [only] = lists {
        return Ok(only.clone());
    }
    let (left, right) = lists.split_at(lists.len() / 2);
    let mut all = Vec::new();
    let mut right = merged(right, order)?.into_iter().peekable();
    for sample in merged(left, order)? {
        while right.peek().map_or(Ok(false), |next| is_less(next.item, sample.item, order))? {
            all.extend(right.next());
        }
        all.push(sample);
    }
    all.extend(right);
    Ok(all)
}

/// How many of a member's `sorted` items go before `splitter`. At least so many do as are `done`.
fn place_of(
    splitter: &Sample,
    (sorted, member): (&Place, usize),
    done: usize,
    order: &Comparator,
    engine: &Engine,
) -> Result<usize> {
    if splitter.member == member {
        return Ok(splitter.index);
    }
    let mut low = done;
    let mut high = sorted.layout.items();
    while low < high {
        let probe = low.midpoint(high);
        let item = sorted.slice(RANK - 1, probe..probe + 1);
        let item = item.stretch().map_or_else(|| item.local().download(engine), Ok)?;
        let goes_before = match member < splitter.member {
            true => !is_less(splitter.item, item.contents(), order)?,
            false => is_less(item.contents(), splitter.item, order)?,
        };
        if goes_before { low = probe + 1 } else { high = probe }
    }
    Ok(low)
}
